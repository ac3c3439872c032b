//! The learners, on any table.

mod advise;
mod compare;
mod input;
mod paper;
mod select;
mod tree;

use std::io;

use anyhow::Result;
use clap::Subcommand;

use super::Context;
use super::output::print_line;
use crate::learn::c45::Tree;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Grow a C4.5 tree, and predict with it
    Tree(tree::Args),
    /// Test learners side by side
    Compare(compare::Args),
    /// Find the columns that matter, with the MmGA + C4.5 selector
    Select(select::Args),
    /// Score learning-style answers, and advise a course
    Advise(advise::Args),
    /// Repeat the experiments of Tan et al. (2017) on public data
    Paper(paper::Args),
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Tree(args) => tree::run(&args, context),
        Command::Compare(args) => compare::run(&args, context),
        Command::Select(args) => select::run(&args, context),
        Command::Advise(args) => advise::run(&args, context),
        Command::Paper(args) => paper::run(&args, context),
    }
}

/// A share, an accuracy or an AUC, as the tables show it.
fn figure(value: f64) -> String {
    format!("{value:.3}")
}

/// A number of rows, which is whole unless they have weights or it is a mean.
fn weight(value: f64) -> String {
    ((value * 10.0).round() / 10.0).to_string()
}

/// Control characters in a table's text could rewrite the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn print_rules(tree: &Tree) -> io::Result<()> {
    tree.rules().iter().try_for_each(|rule| print_line(printable(&rule.to_string())))
}
