//! The unpruned two-way trees that the forest and boosting are made of.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::binned::Binned;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BinaryTree {
    root: Link,
    forks: Vec<Fork>,
    /// The leaves' values, end to end.
    values: Vec<f32>,
}

/// What a tree is fitted to. It describes any set of rows by a few sums.
pub trait Objective {
    fn num_sums(&self) -> usize;
    fn add(&self, row: usize, sums: &mut [f64]);
    fn weight(&self, sums: &[f64]) -> f64;
    /// A split is worth what its two sides' merits add to their parent's.
    fn merit(&self, sums: &[f64]) -> f64;
    /// Whether it is plain that no split can help.
    fn is_settled(&self, sums: &[f64]) -> bool;
    fn leaf(&self, sums: &[f64], values: &mut Vec<f32>);
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub min_leaf: f64,
    pub max_depth: usize,
    /// Each node tries this many random columns, and more while it has found no split.
    pub columns_tried: usize,
}

/// The index of a fork, or the complement of the index of a leaf's first value.
type Link = i32;

/// The column, the test and its operand, and where to go if a value passes, fails or is missing.
/// A tuple, since a stored forest has many thousands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Fork(u32, Test, f64, [Link; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Test {
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = "=")]
    Is,
}

#[derive(Clone, Copy)]
struct Split {
    merit: f64,
    column: usize,
    /// The last bin that passes, or a nominal column's only one.
    bin: usize,
    /// The next bin that has rows.
    next: usize,
    missing_passes: bool,
}

struct Grower<'a, O, R> {
    columns: &'a [Binned],
    objective: &'a O,
    limits: Limits,
    random: &'a mut R,
    tree: BinaryTree,
    order: Vec<usize>,
    /// All zero between uses, as is `occupied`, which has a bit for each bin.
    histogram: Vec<f64>,
    occupied: Vec<u64>,
    bins: Vec<usize>,
    scratch: Vec<f64>,
}

const TOLERANCE: f64 = 1e-9;

impl BinaryTree {
    pub fn grow(
        columns: &[Binned],
        rows: &mut [u32],
        objective: &impl Objective,
        limits: Limits,
        random: &mut impl Rng,
    ) -> Self {
        let bins = columns.iter().map(|column| column.missing).max().unwrap_or(0) + 1;
        let mut grower = Grower {
            columns,
            objective,
            limits,
            random,
            tree: Self::default(),
            order: (0..columns.len()).collect(),
            histogram: vec![0.0; bins * objective.num_sums()],
            occupied: vec![0; bins.div_ceil(64)],
            bins: Vec::new(),
            scratch: vec![0.0; 3 * objective.num_sums()],
        };
        let root = grower.grow(rows, 0);
        Self { root, ..grower.tree }
    }

    /// A slice that starts with the values of a row's leaf.
    #[inline]
    pub fn leaf(&self, value_in: impl Fn(usize) -> f64) -> &[f32] {
        let mut link = self.root;
        while let Some(Fork(column, test, operand, links)) = self.forks.get(link as usize) {
            let value = value_in(*column as usize);
            let passes = if *test == Test::Is { value == *operand } else { value <= *operand };
            link = links[usize::from(!passes) + usize::from(value.is_nan())];
        }
        &self.values[!link as usize..]
    }
}

impl<O: Objective, R: Rng> Grower<'_, O, R> {
    fn grow(&mut self, rows: &mut [u32], depth: usize) -> Link {
        let mut sums = vec![0.0; self.objective.num_sums()];
        rows.iter().for_each(|&row| self.objective.add(row as usize, &mut sums));
        let Some(split) = self.choose(rows, &sums, depth) else {
            let link = !(self.tree.values.len() as Link);
            self.objective.leaf(&sums, &mut self.tree.values);
            return link;
        };
        let column = &self.columns[split.column];
        let first = if column.ranges.is_some() { 0 } else { split.bin };
        let mut passed = 0;
        for index in 0..rows.len() {
            let bin = usize::from(column.bins[rows[index] as usize]);
            rows.swap(index, passed);
            let passes_as_missing = (bin == column.missing) & split.missing_passes;
            passed += usize::from((first..=split.bin).contains(&bin) | passes_as_missing);
        }
        let (test, operand) = match &column.ranges {
            None => (Test::Is, split.bin as f64),
            Some(ranges) => {
                let below = ranges[split.bin].1;
                let above = ranges.get(split.next).map_or(f64::INFINITY, |range| range.0);
                // The midpoint of two neighbouring floats can be the upper one.
                let middle = below.midpoint(above).min(above.next_down());
                (Test::AtMost, middle.clamp(f64::MIN, f64::MAX))
            }
        };
        let (passing, failing) = rows.split_at_mut(passed);
        let (pass, fail) = (self.grow(passing, depth + 1), self.grow(failing, depth + 1));
        let links = [pass, fail, if split.missing_passes { pass } else { fail }];
        self.tree.forks.push(Fork(split.column as u32, test, operand, links));
        (self.tree.forks.len() - 1) as Link
    }

    fn choose(&mut self, rows: &[u32], sums: &[f64], depth: usize) -> Option<Split> {
        let too_light = self.objective.weight(sums) < 2.0 * self.limits.min_leaf - TOLERANCE;
        if depth >= self.limits.max_depth || too_light || self.objective.is_settled(sums) {
            return None;
        }
        let (mut best, unsplit) = (None, self.objective.merit(sums));
        for tried in 0..self.order.len() {
            if tried >= self.limits.columns_tried && best.is_some() {
                break;
            }
            let drawn = self.random.random_range(tried..self.order.len());
            self.order.swap(tried, drawn);
            let column = self.order[tried];
            self.fill(column, rows);
            let to_beat = best.map_or(unsplit, |best: Split| best.merit);
            best = self.scan(column, sums, to_beat).or(best);
        }
        best
    }

    /// Makes a column's histogram, and lists the bins that have rows.
    fn fill(&mut self, column: usize, rows: &[u32]) {
        let (column, objective) = (&self.columns[column], self.objective);
        let (histogram, width) = (&mut self.histogram[..], objective.num_sums());
        let mut add = |row: u32| {
            let bin = usize::from(column.bins[row as usize]);
            objective.add(row as usize, &mut histogram[bin * width..][..width]);
            bin
        };
        self.bins.clear();
        if rows.len() > column.missing {
            rows.iter().for_each(|&row| _ = add(row));
            let has_rows = |bin: &usize| objective.weight(&histogram[bin * width..][..width]) > 0.0;
            return self.bins.extend((0..=column.missing).filter(has_rows));
        }
        for &row in rows {
            let bin = add(row);
            self.occupied[bin / 64] |= 1 << (bin % 64);
        }
        for (index, word) in self.occupied[..=column.missing / 64].iter_mut().enumerate() {
            while *word != 0 {
                self.bins.push(index * 64 + word.trailing_zeros() as usize);
                *word &= *word - 1;
            }
        }
    }

    /// The histogram's best split, if it beats `to_beat`. This empties the histogram.
    fn scan(&mut self, index: usize, sums: &[f64], mut to_beat: f64) -> Option<Split> {
        let (column, objective) = (&self.columns[index], self.objective);
        let width = objective.num_sums();
        let (known, missing) = self.histogram.split_at_mut(column.missing * width);
        let (missing, sums) = (&mut missing[..width], &sums[..width]);
        let has_missing = self.bins.pop_if(|bin| *bin == column.missing).is_some();
        let (running, sides) = self.scratch.split_at_mut(width);
        let (passing, failing) = sides[..2 * width].split_at_mut(width);
        let least = (self.limits.min_leaf - TOLERANCE).max(TOLERANCE);
        let mut best = None;
        for (place, &bin) in self.bins.iter().enumerate() {
            let adds_up = f64::from(place > 0 && column.ranges.is_some());
            for (running, sum) in running.iter_mut().zip(&mut known[bin * width..][..width]) {
                *running = *running * adds_up + std::mem::take(sum);
            }
            for with_missing in 0..=u8::from(has_missing) {
                for at in 0..width {
                    passing[at] = running[at] + missing[at] * f64::from(with_missing);
                    failing[at] = sums[at] - passing[at];
                }
                let weights = (objective.weight(passing), objective.weight(failing));
                if weights.0 < least || weights.1 < least {
                    continue;
                }
                let merit = objective.merit(passing) + objective.merit(failing);
                if merit > to_beat + TOLERANCE {
                    // With no missing value to learn from, one would follow the crowd.
                    let missing_passes =
                        if has_missing { with_missing == 1 } else { weights.0 > weights.1 };
                    let next = self.bins.get(place + 1).copied().unwrap_or(column.missing);
                    best = Some(Split { merit, column: index, bin, next, missing_passes });
                    to_beat = merit;
                }
            }
        }
        missing.fill(0.0);
        best
    }
}
