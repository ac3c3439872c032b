//! A feed-forward network with one layer of sigmoid units, trained by back-propagation.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::softmax;
use crate::learn::inputs::{Inputs, Scaling};
use crate::learn::logistic::{dot, sigmoid};
use crate::learn::{Dataset, random};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    inputs: Inputs,
    hidden: Layer,
    output: Layer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    inputs: usize,
    /// For each unit, its weights and then its bias.
    weights: Vec<f64>,
}

/// A layer's gradient over the current batch, with Adam's running means of it and of its square.
struct Descent {
    gradient: Vec<f64>,
    means: Vec<(f64, f64)>,
}

const BATCH: usize = 16;
const EPOCHS: usize = 30;
/// A small table needs more epochs, and a huge one fewer.
const STEPS: (usize, usize) = (1000, 50_000);
const RATE: f64 = 0.03;
/// The L2 penalty on the weights, against the summed log loss.
const PENALTY: f64 = 0.05;

pub fn fit(data: &Dataset, seed: u64) -> Network {
    let mut random = random(seed, 0);
    let inputs = Inputs::new(data, Scaling::Range);
    let (rows, classes) = (inputs.by_row(data), data.classes.len());
    let units = inputs.count().midpoint(classes).clamp(4, 24);
    let mut hidden = Layer::random(inputs.count(), units, &mut random);
    let mut output = Layer::random(units, classes, &mut random);
    let (mut hidden_descent, mut output_descent) = (Descent::new(&hidden), Descent::new(&output));

    let steps = (EPOCHS * rows.len() / BATCH).clamp(STEPS.0, STEPS.1);
    let total_weight: f64 = data.weights.iter().sum();
    let per_weight = rows.len() as f64 / total_weight / BATCH as f64;
    let mut order = Vec::from_iter(0..rows.len());
    for step in 0..steps {
        for place in (step * BATCH..(step + 1) * BATCH).map(|seen| seen % rows.len()) {
            if place == 0 {
                order.shuffle(&mut random);
            }
            let row = order[place];
            let activity = Vec::from_iter(hidden.sums(&rows[row]).map(sigmoid));
            let mut errors = softmax(output.sums(&activity).collect::<Vec<_>>());
            errors[data.labels[row]] -= 1.0;
            errors.iter_mut().for_each(|error| *error *= data.weights[row] * per_weight);
            output_descent.add(&activity, errors.iter().copied());
            let blame = activity.iter().enumerate().map(|(unit, active)| {
                let onward = output.units().zip(&errors).map(|(to, error)| to[unit] * error);
                active * (1.0 - active) * onward.sum::<f64>()
            });
            hidden_descent.add(&rows[row], blame);
        }
        // The rate falls to nothing, so that the last batches leave no noise in the weights.
        let rate = RATE * (1.0 - step as f64 / steps as f64);
        hidden_descent.step(&mut hidden, step, rate, PENALTY / total_weight);
        output_descent.step(&mut output, step, rate, PENALTY / total_weight);
    }
    Network { inputs, hidden, output }
}

impl Network {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let activity = Vec::from_iter(self.hidden.sums(&self.inputs.of(row)).map(sigmoid));
        softmax(self.output.sums(&activity).collect::<Vec<_>>())
    }
}

impl Layer {
    fn random(inputs: usize, units: usize, random: &mut impl Rng) -> Self {
        let limit = (6.0 / (inputs + units) as f64).sqrt();
        let weights = (0..(inputs + 1) * units).map(|_| random.random_range(-limit..limit));
        Self { inputs, weights: weights.collect() }
    }

    fn units(&self) -> impl Iterator<Item = &[f64]> {
        self.weights.chunks_exact(self.inputs + 1)
    }

    fn sums(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.units().map(|unit| dot(unit, inputs) + unit[self.inputs])
    }
}

impl Descent {
    const MEMORY: (f64, f64) = (0.9, 0.999);

    fn new(layer: &Layer) -> Self {
        let size = layer.weights.len();
        Self { gradient: vec![0.0; size], means: vec![(0.0, 0.0); size] }
    }

    /// Adds one row, given the loss's slope in each unit's sum.
    fn add(&mut self, inputs: &[f64], slopes: impl Iterator<Item = f64>) {
        for (unit, slope) in self.gradient.chunks_exact_mut(inputs.len() + 1).zip(slopes) {
            unit.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += slope * input);
            unit[inputs.len()] += slope;
        }
    }

    fn step(&mut self, layer: &mut Layer, step: usize, rate: f64, decay: f64) {
        let (short, long) = Self::MEMORY;
        let warmed = |memory: f64| 1.0 - memory.powi(step as i32 + 1);
        let rate = rate * warmed(long).sqrt() / warmed(short);
        let state = self.gradient.iter_mut().zip(&mut self.means);
        for (weight, (gradient, (mean, square))) in layer.weights.iter_mut().zip(state) {
            let slope = std::mem::take(gradient) + decay * *weight;
            *mean = short * *mean + (1.0 - short) * slope;
            *square = long * *square + (1.0 - long) * slope * slope;
            *weight -= rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}
