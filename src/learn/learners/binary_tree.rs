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
    /// An array where their number is known, so that they stay in registers.
    type Sums: AsRef<[f64]> + AsMut<[f64]> + Clone;

    fn zero(&self) -> Self::Sums;
    /// Reads a row once, to add it to any number of sums.
    fn adder(&self, row: usize) -> impl Fn(&mut [f64]);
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

/// Is given each leaf's rows and values.
type AtLeaf<'a> = &'a mut dyn FnMut(&[u32], &[f32]);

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

struct Grower<'a, O: Objective, R> {
    columns: &'a [Binned],
    objective: &'a O,
    limits: Limits,
    random: &'a mut R,
    at_leaf: AtLeaf<'a>,
    tree: BinaryTree,
    order: Vec<usize>,
    /// One for each column of a batch. All zero between uses, as is `occupied`.
    histograms: [Vec<O::Sums>; BATCH],
    /// A bit for each bin.
    occupied: Vec<u64>,
    /// Room for a list of bins.
    bins: Vec<u16>,
}

/// The columns that one pass over the rows counts. With only one, each addition would keep waiting
/// for the last one to the same bin.
const BATCH: usize = 4;
const TOLERANCE: f64 = 1e-9;

impl BinaryTree {
    pub fn grow(
        columns: &[Binned],
        rows: &mut [u32],
        objective: &impl Objective,
        limits: Limits,
        random: &mut impl Rng,
        at_leaf: AtLeaf,
    ) -> Self {
        let bins = columns.iter().map(|column| column.missing).max().unwrap_or(0) + 1;
        let mut grower = Grower {
            columns,
            objective,
            limits,
            random,
            at_leaf,
            tree: Self::default(),
            order: (0..columns.len()).collect(),
            histograms: std::array::from_fn(|_| vec![objective.zero(); bins]),
            occupied: vec![0; bins.div_ceil(64)],
            bins: vec![0; bins],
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
        let mut sums = self.objective.zero();
        rows.iter().for_each(|&row| self.objective.adder(row as usize)(sums.as_mut()));
        let Some(split) = self.choose(rows, sums.as_ref(), depth) else {
            let first = self.tree.values.len();
            self.objective.leaf(sums.as_ref(), &mut self.tree.values);
            (self.at_leaf)(rows, &self.tree.values[first..]);
            return !(first as Link);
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
        let (mut tried, columns) = (0, self.order.len());
        let wanted = self.limits.columns_tried.min(columns);
        while tried < wanted || (tried < columns && best.is_none()) {
            let batch = tried..wanted.clamp(tried + 1, tried + BATCH);
            for place in batch.clone() {
                self.order.swap(place, self.random.random_range(place..columns));
            }
            match self.order[batch.clone()] {
                [a] => self.fill([a], rows),
                [a, b] => self.fill([a, b], rows),
                [a, b, c] => self.fill([a, b, c], rows),
                [a, b, c, d] => self.fill([a, b, c, d], rows),
                _ => unreachable!("a batch has one to four columns"),
            }
            tried = batch.end;
            for (histogram, place) in batch.enumerate() {
                let to_beat = best.map_or(unsplit, |best: Split| best.merit);
                best = self.scan(self.order[place], histogram, rows, sums, to_beat).or(best);
            }
        }
        best
    }

    /// Makes the first histograms those of some columns.
    fn fill<const N: usize>(&mut self, columns: [usize; N], rows: &[u32]) {
        let objective = self.objective;
        let num_rows = self.columns[0].bins.len();
        let columns = columns.map(|column| &self.columns[column].bins[..num_rows]);
        let mut histograms = self.histograms.each_mut().map(|it| &mut it[..self.bins.len()]);
        for &row in rows {
            let (add_to, bins) =
                (objective.adder(row as usize), columns.map(|it| it[row as usize]));
            for (histogram, bin) in histograms.iter_mut().zip(bins) {
                add_to(histogram[usize::from(bin)].as_mut());
            }
        }
    }

    /// Lists in order the bins that have rows, and returns how many they are.
    fn list_bins(&mut self, column: &Binned, histogram: usize, rows: &[u32]) -> usize {
        let (bins, mut count) = (&mut self.bins[..], 0);
        if rows.len() > column.missing {
            for (bin, sums) in self.histograms[histogram][..=column.missing].iter().enumerate() {
                bins[count] = bin as u16;
                count += usize::from(self.objective.weight(sums.as_ref()) > 0.0);
            }
            return count;
        }
        for &row in rows {
            let bin = usize::from(column.bins[row as usize]);
            self.occupied[bin / 64] |= 1 << (bin % 64);
        }
        for (index, word) in self.occupied[..=column.missing / 64].iter_mut().enumerate() {
            let mut word = std::mem::take(word);
            while word != 0 {
                bins[count] = (index * 64) as u16 + word.trailing_zeros() as u16;
                count += 1;
                word &= word - 1;
            }
        }
        count
    }

    /// A column's best split, if it beats `to_beat`. This empties its histogram.
    fn scan(
        &mut self,
        index: usize,
        histogram: usize,
        rows: &[u32],
        sums: &[f64],
        mut to_beat: f64,
    ) -> Option<Split> {
        let (column, objective) = (&self.columns[index], self.objective);
        let count = self.list_bins(column, histogram, rows);
        let (known, missing) = self.histograms[histogram].split_at_mut(column.missing);
        let missing = missing[0].as_mut();
        let sums = &sums[..missing.len()];
        let has_missing = self.bins[..count].ends_with(&[column.missing as u16]);
        let bins = &self.bins[..count - usize::from(has_missing)];
        let mut scratch = [(); 3].map(|()| objective.zero());
        let [running, passing, failing] = scratch.each_mut().map(AsMut::as_mut);
        let least = (self.limits.min_leaf - TOLERANCE).max(TOLERANCE);
        let mut best = None;
        for (place, &bin) in bins.iter().enumerate() {
            let bin = usize::from(bin);
            if column.ranges.is_none() {
                running.fill(0.0);
            }
            for (running, sum) in running.iter_mut().zip(known[bin].as_mut()) {
                *running += std::mem::take(sum);
            }
            for with_missing in [false, true] {
                if with_missing && !has_missing {
                    break;
                }
                for at in 0..sums.len() {
                    passing[at] =
                        if with_missing { running[at] + missing[at] } else { running[at] };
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
                        if has_missing { with_missing } else { weights.0 > weights.1 };
                    let next = bins.get(place + 1).map_or(column.missing, |&next| next.into());
                    best = Some(Split { merit, column: index, bin, next, missing_passes });
                    to_beat = merit;
                }
            }
        }
        missing.fill(0.0);
        best
    }
}

/// The rows that pass a test, found with no jump for the processor to mispredict.
pub fn rows_where(num_rows: usize, passes: impl Fn(usize) -> bool) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; num_rows], 0);
    for row in 0..num_rows {
        rows[count] = row as u32;
        count += usize::from(passes(row));
    }
    rows.truncate(count);
    rows
}
