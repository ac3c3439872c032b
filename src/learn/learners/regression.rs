//! Logistic regression on a table: with many classes, each against the rest.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::shares;
use crate::learn::Dataset;
use crate::learn::inputs::{Inputs, Scaling};
use crate::learn::logistic::Logistic;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    inputs: Inputs,
    /// One for each class, or with two classes only the second's.
    fits: Vec<Logistic>,
}

pub fn fit(data: &Dataset, penalty: f64) -> Regression {
    let inputs = Inputs::new(data, Scaling::Standard);
    let columns = inputs.by_input(data);
    let fit = |class: usize| {
        let positive = Vec::from_iter(data.labels.iter().map(|&label| label == class));
        Logistic::fit(&columns, &positive, &data.weights, penalty)
    };
    let classes = data.classes.len();
    let fits = (usize::from(classes == 2)..classes).into_par_iter().map(fit).collect();
    Regression { inputs, fits }
}

impl Regression {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let inputs = self.inputs.of(row);
        let chances = Vec::from_iter(self.fits.iter().map(|fit| fit.probability(&inputs)));
        match chances[..] {
            [second] => vec![1.0 - second, second],
            _ => shares(chances),
        }
    }
}
