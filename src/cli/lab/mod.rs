//! The learners, on any table.

mod advise;
mod clusters;
mod compare;
mod input;
mod outliers;
mod paper;
mod select;
mod study;
mod tree;

use std::io;

use anyhow::Result;
use clap::Subcommand;

use super::Context;
use super::output::{print_line, printable};
use crate::learn::c45::Tree;
use crate::learn::comparison::{Mode, Trial};
use crate::learn::validation::Score;
use crate::learn::{Column, ColumnKind, Dataset};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Grow a C4.5 tree, and predict with it
    Tree(tree::Args),
    /// Test learners side by side
    Compare(compare::Args),
    /// Find the columns that matter, with the MmGA + C4.5 selector
    Select(select::Args),
    /// Find the most unusual rows, by entropy
    Outliers(outliers::Args),
    /// Find clusters of rows, and rules that describe them
    Clusters(clusters::Args),
    /// Score learning-style answers, and advise a course
    Advise(advise::Args),
    /// Repeat the experiments of Tan et al. (2017) on public data
    Paper(paper::Args),
}

const SPLITS: usize = 5;
const MIN_SPLIT_ROWS: usize = 10;

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Tree(args) => tree::run(&args, context),
        Command::Compare(args) => compare::run(&args, context),
        Command::Select(args) => select::run(&args, context),
        Command::Outliers(args) => outliers::run(&args, context),
        Command::Clusters(args) => clusters::run(&args, context),
        Command::Advise(args) => advise::run(&args, context),
        Command::Paper(args) => paper::run(&args, context),
    }
}

/// The test that the papers on clusters and on course advice use.
fn repeated_split(data: &Dataset, seed: u64) -> Trial<'_> {
    Trial { data, mode: Mode::Split { training_share: 0.6 }, repeats: SPLITS, seed }
}

fn value_text(column: &Column, value: f64) -> String {
    match &column.kind {
        _ if value.is_nan() => "missing".to_owned(),
        ColumnKind::Nominal(names) => names[value as usize].clone(),
        ColumnKind::Numeric => value.to_string(),
    }
}

/// A share, an accuracy or an AUC, as the tables show it.
fn figure(value: f64) -> String {
    format!("{value:.3}")
}

/// A p-value, with no more precision than it deserves.
fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { figure(p) }
}

fn score_row(name: &str, score: Score) -> [String; 3] {
    [name.to_owned(), figure(score.accuracy), figure(score.auc)]
}

/// A number of rows, which is whole unless they have weights or it is a mean.
fn weight(value: f64) -> String {
    ((value * 10.0).round() / 10.0).to_string()
}

fn print_rules(tree: &Tree) -> io::Result<()> {
    tree.rules().iter().try_for_each(|rule| print_line(printable(&rule.to_string())))
}
