//! Cuts a numeric column into a few levels, by Fayyad and Irani's description-length rule.

use serde::{Deserialize, Serialize};

use super::binned::Binned;
use crate::learn::Dataset;
use crate::learn::c45::heaviest;
use crate::learn::stats::entropy;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub count: usize,
    column: usize,
    /// The greatest value of each level but the last. None for a nominal column.
    cuts: Option<Vec<f64>>,
    /// A level of its own if any training value was missing, and otherwise the commonest.
    missing: usize,
}

impl Levels {
    /// Also gives each row's level. None if all the rows would have the same.
    pub fn new(data: &Dataset, column: usize) -> Option<(Self, Vec<u32>)> {
        let (binned, classes) = (Binned::new(&data.columns[column]), data.classes.len());
        let mut histogram = vec![0.0; (binned.missing + 1) * classes];
        for ((&bin, label), weight) in binned.bins.iter().zip(&data.labels).zip(&data.weights) {
            histogram[usize::from(bin) * classes + label] += weight;
        }
        let mut starts = Vec::from_iter(1..binned.missing);
        let cuts = binned.ranges.map(|ranges| {
            starts.clear();
            cut(&histogram[..binned.missing * classes], classes, 0, &mut starts);
            let between = |&bin: &usize| ranges[bin - 1].1.midpoint(ranges[bin].0);
            starts.iter().map(|bin| between(bin).clamp(f64::MIN, f64::MAX)).collect()
        });
        starts.push(binned.missing);
        let level_of = |bin| starts.partition_point(|&start| start <= bin) as u32;
        let by_bin = Vec::from_iter((0..=binned.missing).map(level_of));
        let mut weights = vec![0.0; starts.len() + 1];
        for (&level, bin) in by_bin.iter().zip(histogram.chunks_exact(classes)) {
            weights[level as usize] += bin.iter().sum::<f64>();
        }
        if weights.iter().filter(|&&weight| weight > 0.0).count() < 2 {
            return None;
        }
        let none_missing = weights.pop_if(|missing| *missing == 0.0).is_some();
        let missing = if none_missing { heaviest(&weights) } else { starts.len() };
        let rows = binned.bins.iter().map(|&bin| by_bin[usize::from(bin)]).collect();
        Some((Self { count: weights.len(), column, cuts, missing }, rows))
    }

    pub fn of(&self, row: &[f64]) -> usize {
        let value = row[self.column];
        match &self.cuts {
            _ if value.is_nan() => self.missing,
            Some(cuts) => cuts.partition_point(|&cut| cut < value),
            None if (value as usize) < self.count => value as usize,
            None => self.missing,
        }
    }
}

/// Appends the bins that start a new level, in order. The histogram begins at bin `first`.
fn cut(histogram: &[f64], classes: usize, first: usize, starts: &mut Vec<usize>) {
    let add = |sums: &mut [f64], bin: &[f64], sign: f64| {
        sums.iter_mut().zip(bin).for_each(|(sum, weight)| *sum += sign * weight);
    };
    let (mut below, mut above) = (vec![0.0; classes], vec![0.0; classes]);
    histogram.chunks_exact(classes).for_each(|bin| add(&mut above, bin, 1.0));
    let (whole, places) = (Side::of(&above), (histogram.len() / classes).saturating_sub(1));
    let sides = histogram.chunks_exact(classes).take(places).map(|bin| {
        add(&mut below, bin, 1.0);
        add(&mut above, bin, -1.0);
        [Side::of(&below), Side::of(&above)]
    });
    let bits = |sides: &[Side; 2]| sides.iter().map(|side| side.weight * side.entropy).sum::<f64>();
    let best = sides.enumerate().min_by(|(_, a), (_, b)| bits(a).total_cmp(&bits(b)));
    let Some((last, sides)) = best else { return };
    // A cut must save more bits than it takes to name its place and each side's classes.
    let coding = |side: &Side| side.classes * side.entropy;
    let naming =
        (whole.weight - 1.0).max(1.0).log2() + (3_f64.powf(whole.classes) - 2.0).max(1.0).log2();
    let cost = naming - coding(&whole) + sides.iter().map(coding).sum::<f64>();
    if whole.weight * whole.entropy - bits(&sides) > cost.max(0.0) {
        let (lower, upper) = histogram.split_at((last + 1) * classes);
        cut(lower, classes, first, starts);
        starts.push(first + last + 1);
        cut(upper, classes, first + last + 1, starts);
    }
}

struct Side {
    weight: f64,
    entropy: f64,
    classes: f64,
}

impl Side {
    fn of(class_weights: &[f64]) -> Self {
        let classes = class_weights.iter().filter(|&&weight| weight > 1e-9).count() as f64;
        Self { weight: class_weights.iter().sum(), entropy: entropy(class_weights), classes }
    }
}
