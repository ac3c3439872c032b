//! A table with each value as a small number, from which histograms are quick to make.

use rayon::prelude::*;

use crate::learn::{Column, ColumnKind, Dataset};

pub struct Binned {
    pub bins: Vec<u16>,
    /// The bin of a missing value, which comes after all the others.
    pub missing: usize,
    /// A numeric column's lowest and highest value in each bin. None for a nominal column.
    pub ranges: Option<Vec<(f64, f64)>>,
}

/// A column with more distinct values is cut at its quantiles.
const MAX_NUMERIC_BINS: usize = 255;

pub fn bin_columns(data: &Dataset) -> Vec<Binned> {
    data.columns.par_iter().map(Binned::new).collect()
}

impl Binned {
    pub fn new(column: &Column) -> Self {
        let (missing, ranges) = match &column.kind {
            ColumnKind::Nominal(names) => (names.len().min(u16::MAX.into()), None),
            ColumnKind::Numeric => {
                let ranges = ranges(&column.values);
                (ranges.len(), Some(ranges))
            }
        };
        let bin = |&value: &f64| match &ranges {
            _ if value.is_nan() => missing,
            Some(ranges) => ranges.partition_point(|&(_, highest)| highest < value),
            None => missing.min(value as usize),
        };
        Self { bins: column.values.iter().map(|v| bin(v) as u16).collect(), missing, ranges }
    }
}

fn ranges(values: &[f64]) -> Vec<(f64, f64)> {
    let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    sorted.sort_unstable_by(f64::total_cmp);
    let few = sorted.chunk_by(|a, b| a == b).count() <= MAX_NUMERIC_BINS;
    let rows_per_bin = if few { 1 } else { sorted.len().div_ceil(MAX_NUMERIC_BINS) };
    let (mut ranges, mut rest) = (Vec::new(), &sorted[..]);
    while let Some(&lowest) = rest.first() {
        let highest = rest[rows_per_bin.min(rest.len()) - 1];
        ranges.push((lowest, highest));
        rest = &rest[rest.partition_point(|&value| value <= highest)..];
    }
    ranges
}
