//! K-means from farthest-first centres, and a C4.5 tree that puts the clusters into words.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::c45::{Options, Tree};
use super::inputs::{Inputs, Scaling, commonest_first};
use super::logistic::dot;
use super::{Column, ColumnKind, Dataset};

/// The clusters are numbered from the largest down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clusters {
    pub of_row: Vec<usize>,
    /// For each cluster and column: the mean, or the index of the commonest nominal value. None if
    /// the cluster has no known value there.
    pub centres: Vec<Vec<Option<f64>>>,
    /// Its classes are the clusters, named "cluster 1" and so on. [`Tree::rules`] reads it out.
    pub tree: Tree,
}

const MAX_ROUNDS: usize = 100;

impl Clusters {
    /// Finds `count` clusters, or fewer if there are fewer distinct rows, and always at least one.
    /// It ignores the labels. Each column is scaled to its range, so rank skewed ones first.
    pub fn find(data: &Dataset, count: usize) -> Self {
        Self::find_with(data, count, &Options::default())
    }

    /// A greater `min_leaf` gives fewer and shorter rules.
    pub fn find_with(data: &Dataset, count: usize, tree: &Options) -> Self {
        let mut sorted = Dataset { labels: vec![0; data.num_rows()], ..data.clone() }.sorted();
        let inputs = Inputs::new(&sorted, Scaling::Range);
        let points = inputs.by_row(&sorted);
        let means = k_means(&points, &sorted.weights, farthest_first(&points, count));
        sorted.labels = nearest(&points, &means);
        sorted.classes = (1..=means.len().max(1)).map(|n| format!("cluster {n}")).collect();
        let centre = |cluster: usize| {
            let rows = (0..sorted.num_rows()).filter(|&row| sorted.labels[row] == cluster);
            let members = sorted.with_rows(&Vec::from_iter(rows));
            members.columns.iter().map(|column| typical(column, &members.weights)).collect()
        };
        Self {
            of_row: nearest(&inputs.by_row(data), &means),
            centres: (0..sorted.classes.len()).map(centre).collect(),
            tree: Tree::fit(&sorted, tree),
        }
    }

    /// For each cluster, the weight of each class of the table that the clusters were found in.
    pub fn class_weights(&self, data: &Dataset) -> Vec<Vec<f64>> {
        let mut totals = vec![vec![0.0; data.classes.len()]; self.centres.len()];
        for ((&cluster, &label), weight) in self.of_row.iter().zip(&data.labels).zip(&data.weights)
        {
            totals[cluster][label] += weight;
        }
        totals
    }
}

/// The most central point, then each time the point that is farthest from all those chosen.
fn farthest_first(points: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
    // The inputs are centred, so the origin is their mean.
    let mut next = points.iter().min_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
    let (mut centres, mut gaps) = (Vec::new(), vec![f64::MAX; points.len()]);
    while let Some(centre) = next.filter(|_| centres.len() < count.max(1)) {
        centres.push(centre.clone());
        for (gap, point) in gaps.iter_mut().zip(points) {
            *gap = gap.min(squared_distance(point, centre));
        }
        let apart = gaps.iter().zip(points).filter(|(gap, _)| **gap > 0.0);
        next = apart.max_by(|a, b| a.0.total_cmp(b.0)).map(|(_, point)| point);
    }
    centres
}

/// Lloyd's rounds. The means come heaviest first, without any that lost all their points.
fn k_means(points: &[Vec<f64>], weights: &[f64], mut means: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for _ in 0..MAX_ROUNDS {
        let mut sums = Vec::from_iter(means.iter().map(|mean| (0.0, vec![0.0; mean.len()])));
        for ((cluster, point), weight) in nearest(points, &means).iter().zip(points).zip(weights) {
            let (total, sum) = &mut sums[*cluster];
            *total += weight;
            sum.iter_mut().zip(point).for_each(|(sum, value)| *sum += weight * value);
        }
        sums.retain(|(total, _)| *total > 0.0);
        sums.sort_by(|a, b| f64::total_cmp(&b.0, &a.0));
        let mean = |(total, sum): &(f64, Vec<f64>)| sum.iter().map(|sum| sum / total).collect();
        let moved: Vec<Vec<f64>> = sums.iter().map(mean).collect();
        if moved == means {
            break;
        }
        means = moved;
    }
    means
}

fn nearest(points: &[Vec<f64>], means: &[Vec<f64>]) -> Vec<usize> {
    let nearest = |point: &Vec<f64>| {
        let distances = means.iter().map(|mean| squared_distance(point, mean)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cluster, _)| cluster)
    };
    points.par_iter().with_min_len(1024).map(nearest).collect()
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn typical(column: &Column, weights: &[f64]) -> Option<f64> {
    if column.kind != ColumnKind::Numeric {
        return commonest_first(column, weights).first().map(|&value| value as f64);
    }
    let known = || column.values.iter().zip(weights).filter(|(value, _)| !value.is_nan());
    let total: f64 = known().map(|(_, weight)| weight).sum();
    let mean: f64 = known().map(|(value, weight)| value * (weight / total)).sum();
    (total > 0.0 && mean.is_finite()).then_some(mean)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::{random, simulated};

    #[test]
    fn finds_three_groups_largest_first_and_a_rule_for_each() {
        let mut random = random(1, 0);
        let groups = Vec::from_iter((0..120).map(|row| [2, 1, 1, 0, 0, 0][row % 6]));
        let mut around = |centres: [f64; 3]| {
            groups.iter().map(|&group| centres[group] + random.random_range(-1.0..1.0)).collect()
        };
        let x = Column::numeric("x", around([0.0, 10.0, 10.0]));
        let y = Column::numeric("y", around([0.0, 0.0, 20.0]));
        let clusters = Clusters::find(&Dataset::new(vec![x, y], vec![0; 120], Vec::new()), 3);
        assert_eq!(clusters.of_row, groups);
        assert!((clusters.centres[2][1].unwrap() - 20.0).abs() < 0.5);
        assert_eq!(clusters.tree.rules().len(), 3);
    }

    #[test]
    fn neither_the_labels_nor_the_order_of_the_rows_matter() {
        for seed in 0..20 {
            let rows = seed as usize * 3;
            let data = simulated::awkward(rows, &mut random(seed, 0));
            let reversed = data.with_rows(&Vec::from_iter((0..rows).rev()));
            let mut other = Clusters::find(&Dataset { labels: vec![0; rows], ..reversed }, 4);
            other.of_row.reverse();
            assert_eq!(Clusters::find(&data, 4), other);
        }
    }
}
