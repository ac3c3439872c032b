//! The table and the target, which every lab command takes alike.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;

use crate::cli::progress;
use crate::learn::Dataset;
use crate::learn::comparison::Trial;
use crate::learn::validation::check_suitable;
use crate::tables::dataset::{Source, Task};

#[derive(clap::Args)]
pub(super) struct Input {
    /// A CSV, XLSX or ARFF file
    pub table: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COL")]
    target: String,
    /// Columns to leave out
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Put a numeric target into bands that start at these values
    #[arg(long, value_name = "N[,N...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = finite)]
    cut: Vec<f64>,
}

impl Input {
    /// Refuses a table with no columns, one class or fewer than `min_rows` rows.
    pub fn read(&self, min_rows: usize) -> Result<(Source, Dataset)> {
        let source = open(&self.table, &[&self.target])?;
        let task = Task {
            target: self.target.clone(),
            ignore: self.ignore.clone(),
            cuts: self.cut.clone(),
        };
        let (data, notes) = source.dataset(&task)?;
        notes.iter().for_each(|note| eprintln!("note: {note}"));
        check_suitable(&data, min_rows).with_context(|| {
            format!("cannot learn {:?} from {}", self.target, progress::name_of(&self.table))
        })?;
        Ok((source, data))
    }
}

pub(super) fn open(path: &Path, expected_headers: &[&str]) -> Result<Source> {
    let bytes = progress::read_table(path)?;
    Ok(Source::from_bytes(&progress::name_of(path), &bytes, expected_headers)?)
}

/// Opens a table that should have the columns of `training`.
pub(super) fn open_like(path: &Path, training: &Dataset) -> Result<Source> {
    open(path, &Vec::from_iter(training.columns.iter().map(|column| column.name.as_str())))
}

/// Refuses to drop so many outliers that a trial would have nothing to train on.
pub(super) fn check_dropped(outliers: usize, trials: &[Trial]) -> Result<()> {
    let fewest = trials.iter().map(Trial::fewest_training_rows).min().unwrap_or(0);
    anyhow::ensure!(
        outliers < fewest,
        "cannot drop {outliers} outliers from {fewest} training rows; lower --drop-outliers"
    );
    Ok(())
}

/// Parses a whole number from `least` to `most`.
pub(super) fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("must be a number")
}
