//! Naive Bayes, with a normal curve for each class in a numeric column.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{softmax, to_log_shares};
use crate::learn::inputs::{Span, moments};
use crate::learn::{Column, ColumnKind, Dataset};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NaiveBayes {
    log_priors: Vec<f64>,
    /// None for a column that can tell nothing.
    columns: Vec<Option<Likelihood>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Likelihood {
    /// The mean and variance of a value's place in the span, for each class.
    Normal(Span, Vec<(f64, f64)>),
    /// The logarithm of each value's probability, class by class.
    Table(Vec<f64>),
}

pub fn fit(data: &Dataset) -> NaiveBayes {
    let rows = rows_by_class(data);
    let weight = |rows: &Vec<usize>| rows.iter().map(|&row| data.weights[row]).sum();
    let mut log_priors = Vec::from_iter(rows.iter().map(weight));
    to_log_shares(&mut log_priors, 1.0);
    let likelihood = |column: &Column| match &column.kind {
        ColumnKind::Numeric => normal(column, &rows, &data.weights),
        ColumnKind::Nominal(names) => {
            let mut table = vec![0.0; rows.len() * names.len()];
            for (totals, rows) in table.chunks_exact_mut(names.len().max(1)).zip(&rows) {
                for &row in rows.iter().filter(|&&row| !column.values[row].is_nan()) {
                    totals[column.values[row] as u32 as usize] += data.weights[row];
                }
                to_log_shares(totals, 1.0);
            }
            Some(Likelihood::Table(table))
        }
    };
    NaiveBayes { log_priors, columns: data.columns.iter().map(likelihood).collect() }
}

impl NaiveBayes {
    /// A missing value is left out of the product.
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let mut logs = self.log_priors.clone();
        for (likelihood, &value) in self.columns.iter().zip(row).filter(|(_, v)| !v.is_nan()) {
            match likelihood {
                Some(Likelihood::Normal(span, curves)) => {
                    let place = span.place(value);
                    for (log, (mean, variance)) in logs.iter_mut().zip(curves) {
                        *log -= ((place - mean).powi(2) / variance + variance.ln()) / 2.0;
                    }
                }
                Some(Likelihood::Table(table)) => {
                    let tables = table.chunks_exact((table.len() / logs.len()).max(1));
                    for (log, table) in logs.iter_mut().zip(tables) {
                        *log += table.get(value as usize).unwrap_or(&0.0);
                    }
                }
                None => {}
            }
        }
        softmax(logs)
    }
}

/// In the order of a hash of their content, so that sums round alike in any order of the table.
fn rows_by_class(data: &Dataset) -> Vec<Vec<usize>> {
    let mut hashed = Vec::from_iter(data.weights.iter().map(|weight| weight.to_bits()).zip(0..));
    for column in &data.columns {
        for ((hash, _), value) in hashed.iter_mut().zip(&column.values) {
            *hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ value.to_bits();
        }
    }
    hashed.sort_unstable();
    let mut rows = vec![Vec::new(); data.classes.len()];
    hashed.into_iter().for_each(|(_, row): (u64, usize)| rows[data.labels[row]].push(row));
    rows
}

fn normal(column: &Column, rows_by_class: &[Vec<usize>], weights: &[f64]) -> Option<Likelihood> {
    let mut distinct = HashSet::default();
    for value in column.values.iter().filter(|value| !value.is_nan()) {
        // Most values are repeats, and looking costs less than inserting.
        if !distinct.contains(&value.to_bits()) {
            distinct.insert(value.to_bits());
        }
    }
    let span = Span::over(distinct.iter().map(|&bits| f64::from_bits(bits)))?;
    // A value is only known to the step between values. That keeps a class with one value from
    // having a curve of no width, which would overrule every other column.
    let rounding_variance = ((distinct.len() - 1) as f64).powi(-2) / 12.0;
    let curve = |rows: &[usize]| {
        let places = rows.iter().map(|&row| (span.place(column.values[row]), weights[row]));
        let (mean, variance) = moments(places);
        (mean, variance + rounding_variance)
    };
    let or_pooled = |rows: &Vec<usize>| match rows.iter().all(|&row| column.values[row].is_nan()) {
        true => curve(&rows_by_class.concat()),
        false => curve(rows),
    };
    Some(Likelihood::Normal(span, rows_by_class.iter().map(or_pooled).collect()))
}
