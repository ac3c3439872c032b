//! The learners, on any table.

mod compare;
mod input;
mod paper;
mod select;
mod tree;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Grow a C4.5 tree, and predict with it
    Tree(tree::Args),
    /// Cross-validate learners side by side
    Compare(compare::Args),
    /// Find the columns that matter, with the MmGA + C4.5 selector
    Select(select::Args),
    /// Repeat the experiments of Tan et al. (2017) on public data
    Paper(paper::Args),
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Tree(args) => tree::run(&args, context),
        Command::Compare(args) => compare::run(&args, context),
        Command::Select(args) => select::run(&args, context),
        Command::Paper(args) => paper::run(&args, context),
    }
}

/// A share, an accuracy or an AUC, as the tables show it.
fn figure(value: f64) -> String {
    format!("{value:.3}")
}
