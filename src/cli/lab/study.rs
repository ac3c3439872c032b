//! The selector and the significance test on one table, for `lab select` and `lab paper`.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::input::count;
use crate::cli::output::printable;
use crate::cli::{Context, progress};
use crate::learn::Dataset;
use crate::learn::selector::{self, Selection};
use crate::learn::significance::{self, Direction, Significance};

#[derive(clap::Args)]
pub(super) struct Effort {
    /// Searches, each with its own folds
    #[arg(long, value_name = "N", default_value_t = selector::Options::default().runs, value_parser = count(1, 1_000))]
    runs: usize,
    /// The most subsets of columns that one search tries
    #[arg(long, value_name = "N", default_value_t = selector::Options::default().evaluations, value_parser = count(1, 1_000_000))]
    evaluations: usize,
}

/// What the selector and the significance test made of a table.
pub(super) struct Study<'a> {
    pub data: &'a Dataset,
    pub selection: Selection,
    significance: Significance,
    search_seconds: f64,
}

#[derive(Serialize)]
pub(super) struct Feature<'a> {
    pub name: &'a str,
    pub adoption: f64,
    chosen: bool,
    pub significant: bool,
    pub p_value: f64,
    pub direction: Option<Direction>,
    /// The class that `direction` speaks of.
    pub class: &'a str,
}

impl Effort {
    pub fn options(&self, outer_folds: usize, context: &Context) -> selector::Options {
        let (runs, evaluations, seed) = (self.runs, self.evaluations, context.config.seed);
        selector::Options { runs, evaluations, outer_folds, seed }
    }
}

impl<'a> Study<'a> {
    pub fn of(
        label: &str,
        data: &'a Dataset,
        options: &selector::Options,
        ordered: bool,
    ) -> Result<Self> {
        let bar = progress::bar(label, options.runs + options.outer_folds);
        let start = Instant::now();
        let mut selection = selector::search(data, options, &|| bar.inc(1))?;
        let search_seconds = start.elapsed().as_secs_f64();
        selection.held_out = selector::held_out(data, options, &|| bar.inc(1))?;
        let options = significance::Options { ordered, seed: options.seed, ..Default::default() };
        let significance = significance::test(&data.ranked(), &options);
        Ok(Self { data, selection, significance, search_seconds })
    }

    pub fn json(&self) -> serde_json::Value {
        let selection = &self.selection;
        let front = selection.front.iter().map(|point| {
            let (features, chosen) = (self.names(&point.columns), *point == selection.chosen);
            json!({ "features": features, "accuracy": point.accuracy, "chosen": chosen })
        });
        let runs = selection.runs.iter().map(|run| {
            let (features, baseline) = (self.names(&run.columns), run.baseline_accuracy);
            json!({ "features": features, "accuracy": run.accuracy, "baseline_accuracy": baseline })
        });
        let blocks = self.significance.blocks.iter().map(|block| {
            let (first, last) = (self.name(block.first), self.name(block.last));
            json!({ "first": first, "last": last, "p_value": block.p_value, "direction": block.direction })
        });
        json!({
            "features": self.features(),
            "blocks": Vec::from_iter(blocks),
            "untested": self.significance.untested.as_ref().map(ToString::to_string),
            "held_out_accuracy": selection.held_out.map(|held_out| held_out.selector.accuracy),
            "held_out": selection.held_out,
            "search_accuracy": selection.accuracy.mean,
            "baseline_accuracy": selection.baseline_accuracy.mean,
            "mean_features": selection.features.mean,
            "t_test": selection.t_test,
            "box_plots": {
                "search_accuracy": selection.accuracy,
                "baseline_accuracy": selection.baseline_accuracy,
                "features": selection.features,
            },
            "runs": Vec::from_iter(runs),
            "front": Vec::from_iter(front),
            "reason": selection.reason,
            "evaluations": selection.evaluations,
            "search_seconds": self.search_seconds,
        })
    }

    /// What the significance test found, in a sentence.
    pub fn verdict(&self) -> String {
        if let Some(why) = &self.significance.untested {
            return format!("The table is {why}.");
        }
        let singles = self.features().into_iter().filter(|feature| feature.significant);
        let blocks = self.significance.blocks.iter().map(|block| {
            format!("{} to {} together", self.name(block.first), self.name(block.last))
        });
        let named = Vec::from_iter(singles.map(|feature| feature.name.to_owned()).chain(blocks));
        if named.is_empty() {
            return "No column adds more to the others than chance would.".to_owned();
        }
        format!("Significant: {}.", printable(&named.join("; ")))
    }

    pub fn features(&self) -> Vec<Feature<'a>> {
        let feature = |(column, finding): (usize, &significance::Finding)| Feature {
            name: self.name(column),
            adoption: self.selection.adoption[column],
            chosen: self.selection.chosen.columns.contains(&column),
            significant: finding.significant,
            p_value: finding.p_value,
            direction: finding.direction,
            class: &self.data.classes[finding.class],
        };
        self.significance.columns.iter().enumerate().map(feature).collect()
    }

    fn name(&self, column: usize) -> &'a str {
        &self.data.columns[column].name
    }

    pub fn names(&self, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().map(|&column| self.name(column)).collect()
    }
}
