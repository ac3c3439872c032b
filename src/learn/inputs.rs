//! Rows as plain vectors, for the methods that add and multiply their inputs.

use serde::{Deserialize, Serialize};

use super::{Column, ColumnKind, Dataset};

/// Numbers are centred and scaled, and a nominal column becomes an input for each value. A missing
/// value is filled with the mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Inputs(Vec<Input>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scaling {
    /// Any two values of a column are at most 1 apart.
    Range,
    /// Numbers have a deviation of 1, and that a value is missing is an input too.
    Standard,
}

/// The range of a column's known values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Span {
    low: f64,
    /// Half, since the whole width can overflow.
    half_width: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Input {
    column: usize,
    reading: Reading,
    mean: f64,
    scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reading {
    Number(Span),
    Is(u32),
    Missing,
}

/// Only a column's commonest values become inputs, so that a column of names stays cheap.
const MAX_VALUES: usize = 50;

impl Inputs {
    pub fn new(data: &Dataset, scaling: Scaling) -> Self {
        let mut inputs = Vec::new();
        for (index, column) in data.columns.iter().enumerate() {
            let mut readings = match &column.kind {
                ColumnKind::Numeric => Vec::from_iter(Span::of(column).map(Reading::Number)),
                ColumnKind::Nominal(_) => {
                    let values = commonest_first(column, &data.weights);
                    values.into_iter().take(MAX_VALUES).map(|it| Reading::Is(it as u32)).collect()
                }
            };
            if scaling == Scaling::Standard && column.values.iter().any(|value| value.is_nan()) {
                readings.push(Reading::Missing);
            }
            for reading in readings {
                let values = column.values.iter().map(|&value| reading.of(value));
                let (mean, variance) = moments(values.zip(data.weights.iter().copied()));
                let scale = match (reading, scaling) {
                    (Reading::Number(_), Scaling::Standard) => variance.sqrt().recip(),
                    // Two different values differ in two inputs.
                    (Reading::Is(_), Scaling::Range) => std::f64::consts::FRAC_1_SQRT_2,
                    _ => 1.0,
                };
                if variance > 1e-12 {
                    inputs.push(Input { column: index, reading, mean, scale });
                }
            }
        }
        Self(inputs)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn of(&self, row: &[f64]) -> Vec<f64> {
        self.0.iter().map(|input| input.of(row[input.column])).collect()
    }

    pub fn by_row(&self, data: &Dataset) -> Vec<Vec<f64>> {
        (0..data.num_rows()).map(|row| self.of(&data.row(row))).collect()
    }

    pub fn by_input(&self, data: &Dataset) -> Vec<Vec<f64>> {
        let read = |input: &Input| {
            data.columns[input.column].values.iter().map(|&value| input.of(value)).collect()
        };
        self.0.iter().map(read).collect()
    }
}

impl Span {
    /// None unless the column has two different values.
    pub fn of(column: &Column) -> Option<Self> {
        Self::over(column.values.iter().copied())
    }

    pub fn over(values: impl Iterator<Item = f64>) -> Option<Self> {
        let finite = values.filter(|value| value.is_finite());
        let (low, high) = finite
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let half_width = high / 2.0 - low / 2.0;
        // Adding 0 drops the sign of a zero, which would depend on the order of the values.
        (half_width > 0.0).then_some(Self { low: low + 0.0, half_width })
    }

    /// 0 at the lowest value and 1 at the highest. It is bounded, and NaN stays NaN.
    pub fn place(&self, value: f64) -> f64 {
        ((value / 2.0 - self.low / 2.0) / self.half_width).clamp(-1e6, 1e6)
    }
}

/// The mean and variance of weighted values, without the NaNs. Both are 0 if none is left.
pub(super) fn moments(values: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (value, weight) in values.filter(|(value, _)| !value.is_nan()) {
        total += weight;
        sum += weight * value;
        squares += weight * value * value;
    }
    if total == 0.0 {
        return (0.0, 0.0);
    }
    let mean = sum / total;
    (mean, (squares / total - mean * mean).max(0.0))
}

/// The values that occur in a nominal column.
pub(super) fn commonest_first(column: &Column, weights: &[f64]) -> Vec<usize> {
    let mut totals = Vec::new();
    for (&value, weight) in column.values.iter().zip(weights).filter(|(v, _)| !v.is_nan()) {
        totals.resize(totals.len().max(value as usize + 1), 0.0);
        totals[value as usize] += weight;
    }
    let mut values = Vec::from_iter((0..totals.len()).filter(|&value| totals[value] > 0.0));
    values.sort_by(|&a, &b| f64::total_cmp(&totals[b], &totals[a]));
    values
}

impl Input {
    fn of(&self, value: f64) -> f64 {
        let read = self.reading.of(value);
        if read.is_nan() { 0.0 } else { (read - self.mean) * self.scale }
    }
}

impl Reading {
    fn of(self, value: f64) -> f64 {
        match self {
            Self::Missing => f64::from(value.is_nan()),
            _ if value.is_nan() => value,
            Self::Number(span) => span.place(value),
            Self::Is(level) => f64::from(value == f64::from(level)),
        }
    }
}
