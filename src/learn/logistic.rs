//! Logistic regression with an L2 penalty, fitted by Newton's method.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    pub intercept: f64,
    pub coefficients: Vec<f64>,
}

/// The penalised likelihood's curvature at its peak, as a Cholesky factor L. The coefficients'
/// covariance is the inverse of L·Lᵀ. The intercept comes last.
pub(super) struct Curvature {
    lower: Vec<Vec<f64>>,
}

const MAX_STEPS: usize = 50;
/// A step that promises less than this is not taken.
const LEAST_GAIN: f64 = 1e-9;
/// Keeps the intercept finite when all the rows have one class.
const INTERCEPT_PENALTY: f64 = 1e-4;

impl Logistic {
    /// Minimises the weighted log loss plus `penalty` / 2 times the squared coefficients. Each
    /// column has a finite value for every row. A positive penalty makes the answer unique and
    /// finite, even with repeated columns or classes that separate.
    pub fn fit(columns: &[Vec<f64>], positive: &[bool], weights: &[f64], penalty: f64) -> Self {
        Self::at(Problem::new(columns, positive, weights, penalty).peak())
    }

    pub fn log_odds(&self, row: &[f64]) -> f64 {
        self.intercept + dot(&self.coefficients, row)
    }

    pub fn probability(&self, row: &[f64]) -> f64 {
        sigmoid(self.log_odds(row))
    }

    pub(super) fn fit_with_curvature(
        columns: &[Vec<f64>],
        positive: &[bool],
        weights: &[f64],
        penalty: f64,
    ) -> (Self, Curvature) {
        let problem = Problem::new(columns, positive, weights, penalty);
        let peak = problem.peak();
        let curvature = problem.curvature(&peak.chances());
        (Self::at(peak), curvature)
    }

    fn at(Point { mut coefficients, .. }: Point) -> Self {
        Self { intercept: coefficients.pop().unwrap_or_default(), coefficients }
    }
}

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

struct Problem<'a> {
    /// The columns, and then ones for the intercept.
    terms: Vec<Cow<'a, [f64]>>,
    penalties: Vec<f64>,
    positive: &'a [bool],
    weights: &'a [f64],
}

struct Point {
    coefficients: Vec<f64>,
    log_odds: Vec<f64>,
    loss: f64,
}

impl Point {
    fn chances(&self) -> Vec<f64> {
        self.log_odds.iter().copied().map(sigmoid).collect()
    }
}

impl<'a> Problem<'a> {
    fn new(
        columns: &'a [Vec<f64>],
        positive: &'a [bool],
        weights: &'a [f64],
        penalty: f64,
    ) -> Self {
        let ones = vec![1.0; positive.len()];
        Self {
            terms: columns.iter().map(Cow::from).chain([ones.into()]).collect(),
            penalties: columns.iter().map(|_| penalty).chain([INTERCEPT_PENALTY]).collect(),
            positive,
            weights,
        }
    }

    fn peak(&self) -> Point {
        let (mut point, mut last) = (self.at(vec![0.0; self.terms.len()]), None);
        for _ in 0..MAX_STEPS {
            let chances = point.chances();
            let gradient = self.gradient(&point, &chances);
            let step_by = |curvature: &Curvature| {
                let step = curvature.solve_upper(curvature.solve_lower(gradient.clone()));
                (dot(&step, &gradient) >= LEAST_GAIN).then_some(step)
            };
            // A curvature is most of the work, and the last one is enough to see the peak.
            if last.as_ref().is_some_and(|last| step_by(last).is_none()) {
                break;
            }
            let Some(step) = step_by(last.insert(self.curvature(&chances))) else { break };
            // A full step can overshoot far from the peak.
            let mut trials = (0..30).map(|halvings| {
                let moved = point.coefficients.iter().zip(&step);
                self.at(moved.map(|(value, step)| value - step * 0.5_f64.powi(halvings)).collect())
            });
            let Some(better) = trials.find(|trial| trial.loss < point.loss) else { break };
            point = better;
        }
        point
    }

    fn at(&self, coefficients: Vec<f64>) -> Point {
        let (mut log_odds, mut loss) = (vec![0.0; self.positive.len()], 0.0);
        for ((term, coefficient), penalty) in
            self.terms.iter().zip(&coefficients).zip(&self.penalties)
        {
            log_odds.iter_mut().zip(&**term).for_each(|(sum, value)| *sum += coefficient * value);
            loss += penalty * coefficient * coefficient / 2.0;
        }
        for ((&log_odds, &positive), weight) in log_odds.iter().zip(self.positive).zip(self.weights)
        {
            let against = if positive { -log_odds } else { log_odds };
            loss += weight * (against.max(0.0) + (-against.abs()).exp().ln_1p());
        }
        Point { coefficients, log_odds, loss }
    }

    fn gradient(&self, point: &Point, chances: &[f64]) -> Vec<f64> {
        let rows = chances.iter().zip(self.positive).zip(self.weights);
        let residuals = rows.map(|((chance, &positive), w)| w * (chance - f64::from(positive)));
        let slopes = dot_with_each(&Vec::from_iter(residuals), &self.terms);
        let terms = slopes.iter().zip(&self.penalties).zip(&point.coefficients);
        terms.map(|((slope, penalty), coefficient)| slope + penalty * coefficient).collect()
    }

    fn curvature(&self, chances: &[f64]) -> Curvature {
        let rows = chances.iter().zip(self.weights);
        let variances =
            Vec::from_iter(rows.map(|(chance, weight)| weight * chance * (1.0 - chance)));
        let mut lower = Vec::<Vec<f64>>::new();
        for (index, (term, &penalty)) in self.terms.iter().zip(&self.penalties).enumerate() {
            let scaled = Vec::from_iter(term.iter().zip(&variances).map(|(x, v)| x * v));
            let mut row = dot_with_each(&scaled, &self.terms[..=index]);
            for (at, above) in lower.iter().enumerate() {
                row[at] = (row[at] - dot(&row[..at], above)) / above[at];
            }
            row[index] = (row[index] + penalty - dot(&row[..index], &row)).max(1e-12).sqrt();
            lower.push(row);
        }
        Curvature { lower }
    }
}

impl Curvature {
    pub fn size(&self) -> usize {
        self.lower.len()
    }

    /// L⁻¹·v. Its squared length is the variance of v's combination of the coefficients.
    pub fn solve_lower(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.lower.iter().enumerate() {
            values[index] = (values[index] - dot(&values[..index], row)) / row[index];
        }
        values
    }

    /// L⁻ᵀ·v. It turns independent standard normal values into an error of the coefficients.
    pub fn solve_upper(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.lower.iter().enumerate().rev() {
            let solved = values[index] / row[index];
            values[index] = solved;
            values[..index].iter_mut().zip(row).for_each(|(value, l)| *value -= solved * l);
        }
        values
    }
}

/// Over the shorter of the two.
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a, b) = (&a[..length], &b[..length]);
    add_up(in_lanes(a, [b])[0], a, b)
}

/// Four at a time, which keeps the processor busy and reads `a` a quarter as often.
fn dot_with_each(a: &[f64], others: &[Cow<[f64]>]) -> Vec<f64> {
    let (fours, rest) = others.as_chunks::<4>();
    let lanes = fours.iter().map(|four| in_lanes(a, four.each_ref().map(|other| &**other)));
    // Stored first, or the compiler lays its vectors across the products and shuffles every value.
    let lanes = Vec::from_iter(lanes).into_flattened();
    let products = lanes.into_iter().zip(others).map(|(lanes, other)| add_up(lanes, a, other));
    products.chain(rest.iter().map(|other| dot(a, other))).collect()
}

/// Four running sums for each product, which lets the compiler use vector instructions.
#[inline]
fn in_lanes<const N: usize>(a: &[f64], others: [&[f64]; N]) -> [[f64; 4]; N] {
    let a = a.as_chunks::<4>().0;
    let others = others.map(|other| &other.as_chunks::<4>().0[..a.len()]);
    let mut sums = [[0.0; 4]; N];
    for (index, a) in a.iter().enumerate() {
        for (sums, b) in sums.iter_mut().zip(others) {
            *sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[index][lane]);
        }
    }
    sums
}

/// A product, from its lanes and the values that were too few to fill them once more.
#[inline]
fn add_up(lanes: [f64; 4], a: &[f64], b: &[f64]) -> f64 {
    let rest = a.as_chunks::<4>().1.iter().zip(b.as_chunks::<4>().1);
    lanes.iter().sum::<f64>() + rest.map(|(a, b)| a * b).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_the_odds_of_a_two_by_two_table() {
        let (exposed, positive) = (vec![0.0, 0.0, 1.0, 1.0], [false, true, false, true]);
        let model = Logistic::fit(&[exposed], &positive, &[30.0, 10.0, 10.0, 40.0], 1e-9);
        assert!((model.coefficients[0] - 12_f64.ln()).abs() < 1e-3);
        assert!((model.probability(&[0.0]) - 0.25).abs() < 1e-3);
    }

    #[test]
    fn the_penalty_keeps_separated_classes_finite() {
        let column = vec![-1.0, -1.0, 1.0, 1.0];
        let model = Logistic::fit(&[column], &[false, false, true, true], &[1.0; 4], 1.0);
        let slope = model.coefficients[0];
        assert!((4.0 * (1.0 - sigmoid(slope)) - slope).abs() < 1e-4);
    }
}
