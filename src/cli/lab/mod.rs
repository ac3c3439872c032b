//! The learners, on any table.

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _context: &Context) -> Result<()> {
    match command {}
}
