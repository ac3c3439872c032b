//! A table in the form that the grower reads: each value as its rank among the column's values.

use super::Options;
use super::case::Whole;
use super::prune::Pessimism;
use crate::learn::{Column, ColumnKind, Dataset};

/// A table made ready for growing trees. Any number of folds and threads can share one.
pub struct Encoded<'a> {
    pub(super) data: &'a Dataset,
    pub(super) options: Options,
    pub(super) columns: Vec<EncodedColumn>,
    /// The low bits of a cell, which hold the class.
    pub(super) class_bits: u32,
    /// Whether the rows can be [`Whole`] cases.
    pub(super) whole: bool,
    /// n·log2(n), up to the number of rows.
    pub(super) times_log: Vec<f64>,
    pub(super) pessimism: Pessimism,
}

pub(super) struct EncodedColumn {
    /// Each row's level and class in one number, which is its place in a histogram.
    pub cells: Vec<u32>,
    /// The number of levels. A missing value has this as its level.
    pub levels: usize,
    /// A numeric column's distinct values, in order.
    pub values: Vec<f64>,
    pub nominal: bool,
    /// Whether any two values are too close to cut between.
    pub crowded: bool,
}

/// J48 doesn't cut between values that are closer than this.
const LEAST_GAP: f64 = 1e-5;

impl<'a> Encoded<'a> {
    pub fn new(data: &'a Dataset, options: &Options) -> Self {
        let class_bits = data.classes.len().next_power_of_two().trailing_zeros();
        let encode = |column| EncodedColumn::new(column, &data.labels, class_bits);
        let whole = data.num_rows() <= Whole::MAX_ROWS
            && data.weights.iter().all(|&weight| weight == 1.0)
            && !data.columns.iter().flat_map(|column| &column.values).any(|value| value.is_nan());
        let times_log = (0..=data.num_rows()).map(|n| n as f64 * (n.max(1) as f64).log2());
        Self {
            data,
            options: *options,
            columns: data.columns.iter().map(encode).collect(),
            class_bits,
            whole,
            times_log: times_log.collect(),
            pessimism: Pessimism::new(options.confidence),
        }
    }

    #[inline]
    pub(super) fn num_classes(&self) -> usize {
        self.data.classes.len()
    }
}

impl EncodedColumn {
    #[inline]
    pub fn branches(&self) -> usize {
        if self.nominal { self.levels } else { 2 }
    }

    #[inline]
    pub fn can_cut(&self, below: usize, above: usize) -> bool {
        self.values[below] + LEAST_GAP < self.values[above]
    }

    /// A fork's threshold as the table's own value. None for a nominal column.
    pub fn threshold_value(&self, level: u32) -> Option<f64> {
        (!self.nominal).then(|| self.values[level as usize])
    }

    fn new(column: &Column, labels: &[usize], class_bits: u32) -> Self {
        let mut values = Vec::new();
        let (levels, nominal) = match &column.kind {
            ColumnKind::Nominal(names) => (names.len(), true),
            ColumnKind::Numeric => {
                values.extend(column.values.iter().filter(|value| !value.is_nan()));
                values.sort_unstable_by(f64::total_cmp);
                values.dedup();
                (values.len(), false)
            }
        };
        let cell = |(&value, &label): (&f64, &usize)| {
            let level = match value {
                _ if value.is_nan() => levels,
                _ if nominal => value as usize,
                _ => values.partition_point(|&lower| lower < value),
            };
            (level << class_bits | label) as u32
        };
        let cells = column.values.iter().zip(labels).map(cell).collect();
        let crowded = values.windows(2).any(|pair| pair[0] + LEAST_GAP >= pair[1]);
        Self { cells, levels, values, nominal, crowded }
    }
}
