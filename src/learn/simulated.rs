//! Simulated tables, for tests and benchmarks.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::logistic::sigmoid;
use super::{Column, ColumnKind, Dataset};

/// Weekly counts with many zeros, which correlate as real ones do. All the rows have class 0.
pub fn weekly_counts(rows: usize, weeks: usize, random: &mut impl Rng) -> Dataset {
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let keenness: Vec<f64> = (0..rows).map(|_| normal()).collect();
    let column = |week: usize| {
        let count = |keenness: &f64| (((keenness + normal()) * 0.8 + 2.5).exp() - 6.0).max(0.0);
        Column::numeric(
            format!("week {}", week + 1),
            keenness.iter().map(count).map(f64::round).collect(),
        )
    };
    Dataset::new((0..weeks).map(column).collect(), vec![0; rows], vec!["no".into(), "yes".into()])
}

/// The table with new classes, whose log-odds rise by `effect` for each deviation of rank in each
/// of `columns`. With no columns, they are pure chance.
pub fn planted(data: &Dataset, columns: &[usize], effect: f64, random: &mut impl Rng) -> Dataset {
    let mut log_odds = vec![0.0; data.num_rows()];
    for column in &data.with_columns(columns).ranked().columns {
        let deviation = super::stats::Summary::of(column.values.iter().copied()).deviation;
        for (log_odds, rank) in log_odds.iter_mut().zip(&column.values) {
            *log_odds += effect * (rank - 0.5) / deviation;
        }
    }
    let labels = log_odds.iter().map(|&odds| random.random_bool(sigmoid(odds)).into()).collect();
    Dataset { labels, ..data.clone() }
}

/// A table that is hard on a tree learner: ties, constant and repeated columns, nominal columns
/// with unused or very many values, 2 to 6 classes, and sometimes missing values or weights.
pub fn awkward(rows: usize, random: &mut impl Rng) -> Dataset {
    let classes = random.random_range(2..=6);
    let mut labels: Vec<usize> = (0..rows).map(|_| random.random_range(0..classes)).collect();
    if random.random_bool(0.3) {
        labels.iter_mut().for_each(|label| *label *= usize::from(random.random_bool(0.4)));
    }
    let missing = *[0.0, 0.0, 0.0, 0.03, 0.3].choose(random).unwrap_or(&0.0);
    let mut columns: Vec<Column> = Vec::new();
    for index in 0..random.random_range(1..=12) {
        let (kind, mut values) = match columns.choose(random) {
            Some(earlier) if random.random_bool(0.1) => {
                (earlier.kind.clone(), earlier.values.clone())
            }
            _ => awkward_column(&labels, classes, random),
        };
        if random.random_bool(0.7) {
            values.iter_mut().filter(|_| random.random_bool(missing)).for_each(|v| *v = f64::NAN);
        }
        columns.push(Column { name: format!("x{index}"), kind, values });
    }
    let mut data = Dataset::new(columns, labels, names("c", classes));
    if random.random_bool(0.15) {
        data.weights.fill_with(|| f64::from(random.random_range(1..=12)) / 4.0);
    }
    data
}

fn awkward_column(
    labels: &[usize],
    classes: usize,
    random: &mut impl Rng,
) -> (ColumnKind, Vec<f64>) {
    let strength = random.random_range(0.0..3.0);
    let centres: Vec<f64> = (0..classes).map(|_| strength * random.random::<f64>()).collect();
    let (style, few) = (random.random_range(0..16), random.random_range(2..=6));
    let signal = labels.iter().map(|&c| centres[c] + random.sample::<f64, _>(StandardNormal));
    let numeric = |values: Vec<f64>| (ColumnKind::Numeric, values);
    let nominal = |levels: usize, values| (ColumnKind::Nominal(names("v", levels)), values);
    let level = |value: f64, levels: usize| (sigmoid(value - 1.0) * levels as f64).floor();
    match style {
        0 => numeric(vec![7.0; labels.len()]),
        1..=3 => numeric(signal.collect()),
        4..=6 => numeric(signal.map(f64::round).collect()),
        7..=8 => numeric(signal.map(|value| (value * 10.0).round() / 10.0).collect()),
        9..=10 => numeric(signal.map(|value| (value.exp() - 2.0).max(0.0).round()).collect()),
        11..=13 => nominal(few, signal.map(|value| level(value, few)).collect()),
        14 => nominal(few + 2, signal.map(|value| level(value, few)).collect()),
        _ => nominal(8 * few, signal.map(|value| level(value, 8 * few)).collect()),
    }
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}
