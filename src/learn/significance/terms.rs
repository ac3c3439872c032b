//! A table's columns as the terms of a regression.

use crate::learn::{Column, ColumnKind, Dataset};

/// A weighted sum of coefficients, as pairs of a term and its weight.
pub(super) type Contrast = Vec<(usize, f64)>;

#[derive(Default)]
pub(super) struct Terms {
    /// Each term's values. No two terms are the same.
    pub values: Vec<Vec<f64>>,
    /// For each column, the contrasts that are zero if it adds nothing. A constant column has none.
    pub contrasts: Vec<Vec<Contrast>>,
}

/// A nominal value, or a pattern of missing values, needs this many rows to have a term.
const MIN_GROUP: usize = 10;

impl Terms {
    pub fn of(data: &Dataset) -> Self {
        let mut terms = Self::default();
        for column in &data.columns {
            let contrasts = match &column.kind {
                ColumnKind::Numeric => terms.add_numeric(column),
                ColumnKind::Nominal(names) => terms.add_nominal(column, names.len()),
            };
            terms.contrasts.push(contrasts);
            // Rows with no value, such as a shorter course's, may have a base rate of their own.
            terms.add_group(column.values.iter().map(|value| value.is_nan()));
        }
        terms
    }

    /// In deviations from the mean. A missing value sits at the mean, where it says nothing.
    fn add_numeric(&mut self, column: &Column) -> Vec<Contrast> {
        let known = || column.values.iter().copied().filter(|value| !value.is_nan());
        let count = known().count() as f64;
        let mean = known().sum::<f64>() / count;
        let deviation = (known().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        if !deviation.is_finite() || deviation <= 1e-9 * mean.abs() {
            return Vec::new();
        }
        let scale = |value: &f64| if value.is_nan() { 0.0 } else { (value - mean) / deviation };
        vec![vec![(self.add(column.values.iter().map(scale).collect()), 1.0)]]
    }

    /// Each common value against the mean of them all.
    fn add_nominal(&mut self, column: &Column, levels: usize) -> Vec<Contrast> {
        let mut rows = vec![0; levels];
        column.values.iter().filter(|v| !v.is_nan()).for_each(|&value| rows[value as usize] += 1);
        let common = (0..levels).filter(|&level| rows[level] >= MIN_GROUP);
        let groups: Vec<(usize, f64)> = common
            .filter_map(|level| {
                let term = self.add_group(column.values.iter().map(|&v| v == level as f64))?;
                Some((term, rows[level] as f64))
            })
            .collect();
        if groups.len() < 2 {
            return Vec::new();
        }
        let total: f64 = groups.iter().map(|(_, rows)| rows).sum();
        let against_mean = |&(own, _): &(usize, f64)| {
            groups
                .iter()
                .map(|&(term, rows)| (term, f64::from(term == own) - rows / total))
                .collect()
        };
        groups.iter().map(against_mean).collect()
    }

    fn add_group(&mut self, members: impl Iterator<Item = bool>) -> Option<usize> {
        let values: Vec<f64> = members.map(f64::from).collect();
        let count = values.iter().sum::<f64>() as usize;
        (count >= MIN_GROUP && count < values.len()).then(|| self.add(values))
    }

    /// Copies of a column share a term. Otherwise each would hide the other.
    fn add(&mut self, values: Vec<f64>) -> usize {
        self.values.iter().position(|held| *held == values).unwrap_or_else(|| {
            self.values.push(values);
            self.values.len() - 1
        })
    }
}
