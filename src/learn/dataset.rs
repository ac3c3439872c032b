//! A table of inputs with a class for each row.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub columns: Vec<Column>,
    /// Each row's class, as an index into `classes`.
    pub labels: Vec<usize>,
    pub classes: Vec<String>,
    /// Each row's weight; usually 1.
    pub weights: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
    /// A number, or the index of a nominal value. NaN is a missing value.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnKind {
    Numeric,
    Nominal(Vec<String>),
}

impl Dataset {
    /// A table in which every row weighs 1.
    pub fn new(columns: Vec<Column>, labels: Vec<usize>, classes: Vec<String>) -> Self {
        debug_assert!(columns.iter().all(|column| column.values.len() == labels.len()));
        Self { columns, weights: vec![1.0; labels.len()], labels, classes }
    }

    pub fn num_rows(&self) -> usize {
        self.labels.len()
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column.values[row]).collect()
    }

    pub fn with_rows(&self, rows: &[usize]) -> Self {
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect();
        let columns = self.columns.iter().map(|column| Column {
            name: column.name.clone(),
            kind: column.kind.clone(),
            values: pick(&column.values),
        });
        Self {
            columns: columns.collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            classes: self.classes.clone(),
            weights: pick(&self.weights),
        }
    }

    pub fn with_columns(&self, columns: &[usize]) -> Self {
        Self {
            columns: columns.iter().map(|&column| self.columns[column].clone()).collect(),
            labels: self.labels.clone(),
            classes: self.classes.clone(),
            weights: self.weights.clone(),
        }
    }

    /// A hash of everything that a learner sees, for reusing a result while its inputs stand.
    pub fn digest(&self) -> u128 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        let mut add = |values: &mut dyn Iterator<Item = u64>| {
            hasher.update(&values.flat_map(u64::to_le_bytes).collect::<Vec<u8>>());
        };
        add(&mut self.labels.iter().map(|&label| label as u64));
        add(&mut self.weights.iter().map(|weight| weight.to_bits()));
        for column in &self.columns {
            add(&mut column.values.iter().map(|value| value.to_bits()));
        }
        for column in &self.columns {
            hasher.update(format!("{:?}{:?}", column.name, column.kind).as_bytes());
        }
        hasher.update(format!("{:?}", self.classes).as_bytes());
        hasher.digest128()
    }
}

impl Column {
    pub fn numeric(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), kind: ColumnKind::Numeric, values }
    }
}
