//! `lab select`: the MmGA + C4.5 selector on any table.

use std::io;

use anyhow::Result;

use super::input::{Input, count};
use super::study::{Effort, Feature, Study};
use super::{figure, p_value, score_row};
use crate::analysis::words::percent;
use crate::cli::Context;
use crate::cli::output::{print_json, print_line, print_table};
use crate::learn::selector::{self, HeldOut, Selection};
use crate::learn::significance::Direction;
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
    print_runs(&study)?;
    print_features(&study)?;
    Ok(print_front(&study)?)
}

fn print_held_out(held_out: &HeldOut) -> io::Result<()> {
    let rows = [
        ("C4.5 on the selected columns", held_out.selector),
        ("C4.5 on all columns", held_out.all_columns),
        ("majority class", held_out.majority),
    ];
    let rows = rows.map(|(name, it)| score_row(name, it));
    print_line(format_args!("On rows that the search never saw ({} folds)", held_out.folds))?;
    print_table(&["", "accuracy", "AUC"], rows)?;
    print_line("")
}

fn print_runs(study: &Study) -> io::Result<()> {
    let Selection { runs, accuracy, baseline_accuracy, features, t_test, .. } = &study.selection;
    print_line(format_args!("The search's own figures, which flatter it (runs: {})", runs.len()))?;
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

fn print_features(study: &Study) -> io::Result<()> {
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
    print_table(&header, study.features().into_iter().map(row))?;
    print_line(study.verdict())
}

fn print_front(study: &Study) -> io::Result<()> {
    let Selection { front, chosen, reason, .. } = &study.selection;
    let rows = front.iter().map(|point| {
        let mark = if point == chosen { "*" } else { "" };
        let size = format!("{}{mark}", point.columns.len());
        [size, figure(point.accuracy), study.names(&point.columns).join(", ")]
    });
    print_line("\nThe Pareto front of all the runs")?;
    print_table(&["β", "α", "columns"], rows)?;
    print_line(format_args!("* Chosen. {reason}"))
}
