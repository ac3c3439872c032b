//! `lab select`: the MmGA + C4.5 selector on any table.

use std::io;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::figure;
use super::input::{Input, count};
use crate::analysis::words::percent;
use crate::cli::output::{print_json, print_line, print_table, printable};
use crate::cli::{Context, progress};
use crate::learn::Dataset;
use crate::learn::selector::{self, HeldOut, Selection};
use crate::learn::significance::{self, Direction, Significance};
use crate::learn::stats::Summary;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    effort: Effort,
    /// Further searches for the held-out figures, each without one fold of the rows. 0 for none
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = count(0, 1_000))]
    outer_folds: usize,
    /// The columns are in order, as weeks are, so test blocks of neighbours too
    #[arg(long)]
    ordered: bool,
}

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
    pub significance: Significance,
    search_seconds: f64,
}

#[derive(Serialize)]
struct Feature<'a> {
    name: &'a str,
    adoption: f64,
    chosen: bool,
    significant: bool,
    p_value: f64,
    direction: Option<Direction>,
    /// The class that `direction` speaks of.
    class: &'a str,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (_, data) = args.input.read(selector::MIN_ROWS)?;
    let options = args.effort.options(args.outer_folds, context);
    let study = Study::of("searching", &data, &options, args.ordered)?;
    if context.json {
        return Ok(print_json(&study.json())?);
    }
    if let Some(held_out) = &study.selection.held_out {
        print_held_out(held_out)?;
    }
    study.print_runs()?;
    study.print_features()?;
    Ok(study.print_front()?)
}

/// A p-value, with no more precision than it deserves.
pub(super) fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { figure(p) }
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

    fn features(&self) -> Vec<Feature<'a>> {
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

    fn names(&self, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().map(|&column| self.name(column)).collect()
    }

    fn print_runs(&self) -> io::Result<()> {
        let Selection { runs, accuracy, baseline_accuracy, features, t_test, .. } = &self.selection;
        print_line(format_args!(
            "The search's own figures, which flatter it (runs: {})",
            runs.len()
        ))?;
        let row = |name: &str, it: &Summary, digits: usize| {
            let box_plot = [it.min, it.lower_quartile, it.median, it.upper_quartile, it.max];
            let figures = [it.mean, it.deviation].into_iter().chain(box_plot);
            let figures = figures.map(|value| format!("{value:.digits$}"));
            Vec::from_iter([name.to_owned()].into_iter().chain(figures))
        };
        let rows = [
            row("accuracy (α), selected columns", accuracy, 3),
            row("accuracy (α), all columns", baseline_accuracy, 3),
            row("columns selected (β)", features, 1),
        ];
        print_table(&["", "mean", "deviation", "min", "25%", "median", "75%", "max"], rows)?;
        t_test.map_or(Ok(()), |test| {
            let (difference, p) = (test.mean_difference, p_value(test.p_value));
            print_line(format_args!("Paired t-test of α: difference {difference:+.3}, p-value {p}"))
        })
    }

    fn print_features(&self) -> io::Result<()> {
        let row = |feature: Feature| {
            let significant = match (feature.significant, feature.direction) {
                (false, _) => String::new(),
                (true, None) => "yes".to_owned(),
                (true, Some(Direction::Positive)) => format!("yes: higher in {:?}", feature.class),
                (true, Some(Direction::Negative)) => format!("yes: lower in {:?}", feature.class),
            };
            let adoption = percent(feature.adoption);
            [feature.name.to_owned(), adoption, p_value(feature.p_value), significant]
        };
        print_line("")?;
        let header = ["column", "adoption", "p-value", "significant"];
        print_table(&header, self.features().into_iter().map(row))?;
        print_line(self.verdict())
    }

    fn print_front(&self) -> io::Result<()> {
        let Selection { front, chosen, reason, .. } = &self.selection;
        let rows = front.iter().map(|point| {
            let mark = if point == chosen { "*" } else { "" };
            let size = format!("{}{mark}", point.columns.len());
            [size, figure(point.accuracy), self.names(&point.columns).join(", ")]
        });
        print_line("\nThe Pareto front of all the runs")?;
        print_table(&["β", "α", "columns"], rows)?;
        print_line(format_args!("* Chosen. {reason}"))
    }
}

fn print_held_out(held_out: &HeldOut) -> io::Result<()> {
    let rows = [
        ("C4.5 on the selected columns", held_out.selector),
        ("C4.5 on all columns", held_out.all_columns),
        ("majority class", held_out.majority),
    ];
    let rows = rows.map(|(name, it)| [name.to_owned(), figure(it.accuracy), figure(it.auc)]);
    print_line(format_args!("On rows that the search never saw ({} folds)", held_out.folds))?;
    print_table(&["", "accuracy", "AUC"], rows)?;
    print_line("")
}
