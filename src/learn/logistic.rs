//! Logistic regression with an L2 penalty, fitted by Newton's method.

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
/// Keeps the intercept finite when all the rows have one class.
const INTERCEPT_PENALTY: f64 = 1e-4;

impl Logistic {
    /// Minimises the weighted log loss plus `penalty` / 2 times the squared coefficients. Each
    /// column has a finite value for every row. A positive penalty makes the answer unique and
    /// finite, even with repeated columns or classes that separate.
    pub fn fit(columns: &[Vec<f64>], positive: &[bool], weights: &[f64], penalty: f64) -> Self {
        Self::fit_with_curvature(columns, positive, weights, penalty).0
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
        let ones = vec![1.0; positive.len()];
        let problem = Problem {
            terms: columns.iter().chain([&ones]).map(Vec::as_slice).collect(),
            penalties: columns.iter().map(|_| penalty).chain([INTERCEPT_PENALTY]).collect(),
            positive,
            weights,
        };
        let mut point = problem.at(vec![0.0; columns.len() + 1]);
        let (mut gradient, mut curvature) = problem.derivatives(&point);
        for _ in 0..MAX_STEPS {
            let step = curvature.solve_upper(curvature.solve_lower(gradient.clone()));
            if dot(&step, &gradient) < 1e-9 {
                break;
            }
            // A full step can overshoot far from the peak.
            let mut trials = (0..30).map(|halvings| {
                let moved = point.coefficients.iter().zip(&step);
                problem
                    .at(moved.map(|(value, step)| value - step * 0.5_f64.powi(halvings)).collect())
            });
            let Some(better) = trials.find(|trial| trial.loss < point.loss) else { break };
            point = better;
            (gradient, curvature) = problem.derivatives(&point);
        }
        let intercept = point.coefficients.pop().unwrap_or_default();
        (Self { intercept, coefficients: point.coefficients }, curvature)
    }
}

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

struct Problem<'a> {
    terms: Vec<&'a [f64]>,
    penalties: Vec<f64>,
    positive: &'a [bool],
    weights: &'a [f64],
}

struct Point {
    coefficients: Vec<f64>,
    log_odds: Vec<f64>,
    loss: f64,
}

impl Problem<'_> {
    fn at(&self, coefficients: Vec<f64>) -> Point {
        let (mut log_odds, mut loss) = (vec![0.0; self.positive.len()], 0.0);
        for ((term, coefficient), penalty) in
            self.terms.iter().zip(&coefficients).zip(&self.penalties)
        {
            log_odds.iter_mut().zip(*term).for_each(|(sum, value)| *sum += coefficient * value);
            loss += penalty * coefficient * coefficient / 2.0;
        }
        for ((&log_odds, &positive), weight) in log_odds.iter().zip(self.positive).zip(self.weights)
        {
            let against = if positive { -log_odds } else { log_odds };
            loss += weight * (against.max(0.0) + (-against.abs()).exp().ln_1p());
        }
        Point { coefficients, log_odds, loss }
    }

    fn derivatives(&self, point: &Point) -> (Vec<f64>, Curvature) {
        let rows = point.log_odds.iter().zip(self.positive).zip(self.weights);
        let (residuals, variances): (Vec<f64>, Vec<f64>) = rows
            .map(|((&log_odds, &positive), weight)| {
                let chance = sigmoid(log_odds);
                (weight * (chance - f64::from(positive)), weight * chance * (1.0 - chance))
            })
            .unzip();
        let (mut gradient, mut lower) = (Vec::new(), Vec::<Vec<f64>>::new());
        for (index, (term, &penalty)) in self.terms.iter().zip(&self.penalties).enumerate() {
            gradient.push(dot(term, &residuals) + penalty * point.coefficients[index]);
            let scaled: Vec<f64> = term.iter().zip(&variances).map(|(x, v)| x * v).collect();
            let mut row = Vec::with_capacity(index + 1);
            for (other, above) in self.terms.iter().zip(&lower) {
                row.push((dot(&scaled, other) - dot(&row, above)) / above[row.len()]);
            }
            row.push((dot(&scaled, term) + penalty - dot(&row, &row)).max(1e-12).sqrt());
            lower.push(row);
        }
        (gradient, Curvature { lower })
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

/// Over the shorter of the two. Four running sums let the compiler use vector instructions.
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = [
            sums[0] + a[0] * b[0],
            sums[1] + a[1] * b[1],
            sums[2] + a[2] * b[2],
            sums[3] + a[3] * b[3],
        ];
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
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
