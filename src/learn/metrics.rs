//! The measures that the evaluation paper reports, defined as Weka defines them.

use serde::Serialize;

use super::Dataset;
use super::c45::heaviest;
use super::validation::{Fold, Score, in_row_order};

/// Counts are totals of row weights, averaged over the repeats. A rate is the mean of each class
/// against the rest, weighted by the class's rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    pub correct: f64,
    pub incorrect: f64,
    pub accuracy: f64,
    pub mean_absolute_error: f64,
    pub root_mean_squared_error: f64,
    /// Over the error of always giving the training rows' class shares.
    pub relative_absolute_error: f64,
    pub root_relative_squared_error: f64,
    /// The sum of the natural logarithms of the true classes' probabilities.
    pub log_likelihood: f64,
    /// It is also the true positive rate.
    pub recall: f64,
    pub false_positive_rate: f64,
    pub specificity: f64,
    /// None if some class was never predicted, and so is the F-measure.
    pub precision: Option<f64>,
    pub f_measure: Option<f64>,
    pub auc: f64,
    /// A row for each true class, and a column for each predicted one.
    pub confusion: Vec<Vec<f64>>,
}

/// Adds up a table's predictions over any number of repeats.
pub struct Tally<'a> {
    data: &'a Dataset,
    repeats: f64,
    confusion: Vec<Vec<f64>>,
    errors: Errors,
    prior_errors: Errors,
    log_likelihood: f64,
    auc: f64,
}

#[derive(Default)]
struct Errors {
    absolute: f64,
    squared: f64,
}

/// One class against the rest.
struct Contrast {
    actual: f64,
    predicted: f64,
    both: f64,
}

impl Metrics {
    pub fn score(&self) -> Score {
        Score { accuracy: self.accuracy, auc: self.auc }
    }
}

impl<'a> Tally<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        Self {
            data,
            repeats: 0.0,
            confusion: vec![vec![0.0; data.classes.len()]; data.classes.len()],
            errors: Errors::default(),
            prior_errors: Errors::default(),
            log_likelihood: 0.0,
            auc: 0.0,
        }
    }

    /// Adds a repeat: for each fold, the class probabilities of its test rows.
    pub fn add(&mut self, folds: &[Fold], by_fold: Vec<Vec<Vec<f64>>>) {
        let data = self.data.with_columns(&[]);
        for (fold, probabilities) in folds.iter().zip(&by_fold) {
            let counts = data.with_rows(&fold.training).class_weights();
            let total = counts.iter().sum::<f64>() + counts.len() as f64;
            let priors = Vec::from_iter(counts.iter().map(|count| (count + 1.0) / total));
            for (&row, chances) in fold.test.iter().zip(probabilities) {
                let (label, weight) = (data.labels[row], data.weights[row]);
                self.confusion[label][heaviest(chances)] += weight;
                self.errors.add(chances, label, weight);
                self.prior_errors.add(&priors, label, weight);
                // A probability of 0 counts as the least above it, which keeps the sum finite.
                self.log_likelihood += weight * chances[label].max(0_f64.next_up()).ln();
            }
        }
        let mut tested = Vec::from_iter(folds.iter().flat_map(|fold| fold.test.iter().copied()));
        tested.sort_unstable();
        self.auc += Score::of(&data.with_rows(&tested), &in_row_order(folds, by_fold)).auc;
        self.repeats += 1.0;
    }

    pub fn metrics(&self) -> Metrics {
        let contrast = |(class, row): (usize, &Vec<f64>)| Contrast {
            actual: row.iter().sum(),
            predicted: self.confusion.iter().map(|row| row[class]).sum(),
            both: row[class],
        };
        let all = self.confusion.iter().enumerate().map(contrast);
        let classes = Vec::from_iter(all.filter(|class| class.actual > 0.0));
        let total: f64 = classes.iter().map(|class| class.actual).sum();
        let correct: f64 = classes.iter().map(|class| class.both).sum();
        let mean = |rate: &dyn Fn(&Contrast) -> f64| {
            ratio(classes.iter().map(|class| class.actual * rate(class)).sum(), total)
        };
        let false_positive_rate = mean(&|it| ratio(it.predicted - it.both, total - it.actual));
        let all_predicted = classes.iter().all(|class| class.predicted > 0.0);
        let cells = total * self.confusion.len() as f64;
        let per_repeat = |total: &f64| ratio(*total, self.repeats);
        Metrics {
            correct: per_repeat(&correct),
            incorrect: per_repeat(&(total - correct)),
            accuracy: ratio(correct, total),
            mean_absolute_error: ratio(self.errors.absolute, cells),
            root_mean_squared_error: ratio(self.errors.squared, cells).sqrt(),
            relative_absolute_error: ratio(self.errors.absolute, self.prior_errors.absolute),
            root_relative_squared_error: ratio(self.errors.squared, self.prior_errors.squared)
                .sqrt(),
            log_likelihood: per_repeat(&self.log_likelihood),
            recall: mean(&|it| it.both / it.actual),
            false_positive_rate,
            specificity: 1.0 - false_positive_rate,
            precision: all_predicted.then(|| mean(&|it| it.both / it.predicted)),
            f_measure: all_predicted
                .then(|| mean(&|it| 2.0 * it.both / (it.actual + it.predicted))),
            auc: per_repeat(&self.auc),
            confusion: self.confusion.iter().map(|r| r.iter().map(per_repeat).collect()).collect(),
        }
    }
}

impl Errors {
    fn add(&mut self, chances: &[f64], label: usize, weight: f64) {
        for (class, chance) in chances.iter().enumerate() {
            let error = chance - f64::from(class == label);
            self.absolute += weight * error.abs();
            self.squared += weight * error * error;
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(chances: [f64; 4], repeats: usize) -> Metrics {
        let data = Dataset::new(Vec::new(), vec![0, 0, 0, 1], vec!["a".into(), "b".into()]);
        let mut tally = Tally::new(&data);
        for _ in 0..repeats {
            tally.add(&[Fold::whole(4)], vec![chances.map(|b| vec![1.0 - b, b]).into()]);
        }
        tally.metrics()
    }

    #[test]
    fn four_rows_worked_by_hand() {
        for repeats in [1, 3] {
            let metrics = check([0.0, 0.25, 0.75, 0.75], repeats);
            assert_eq!(metrics.confusion, [[2.0, 1.0], [0.0, 1.0]]);
            let pairs = [
                (metrics.incorrect, 1.0),
                (metrics.recall, 0.75),
                (metrics.mean_absolute_error, 1.25 / 4.0),
                (metrics.root_mean_squared_error, (11.0_f64 / 64.0).sqrt()),
                (metrics.relative_absolute_error, 1.25 / (5.0 / 3.0)),
                (metrics.log_likelihood, (9.0_f64 / 64.0).ln()),
                (metrics.specificity, 11.0 / 12.0),
                (metrics.precision.unwrap(), 3.5 / 4.0),
                (metrics.f_measure.unwrap(), (2.4 + 2.0 / 3.0) / 4.0),
                (metrics.auc, 2.5 / 3.0),
            ];
            assert!(pairs.iter().all(|(got, right)| (got - right).abs() < 1e-12), "{pairs:?}");
        }
    }

    #[test]
    fn a_class_that_is_never_predicted_has_no_precision() {
        let metrics = check([0.0; 4], 1);
        assert_eq!((metrics.precision, metrics.f_measure, metrics.auc), (None, None, 0.5));
        assert!(metrics.log_likelihood.is_finite());
    }
}
