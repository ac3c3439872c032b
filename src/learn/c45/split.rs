//! One column's best split of the cases at a node.

use super::TOLERANCE;
use super::case::{Case, Weight, for_each_cell};
use super::encoded::{Encoded, EncodedColumn};

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub gain: f64,
    pub gain_ratio: f64,
    /// The levels on either side of a numeric cut.
    pub below: u32,
    pub above: u32,
}

/// Finds splits from a histogram of levels and classes, so that nothing is sorted.
pub(super) struct SplitFinder<'a, C: Case> {
    table: &'a Encoded<'a>,
    /// All zero between calls, as is `occupied`.
    histogram: Vec<C::Weight>,
    /// A bit for each level in the histogram.
    occupied: Vec<u64>,
    /// Room for the list of those levels.
    levels: Vec<u32>,
}

/// The most cells that `count_in_lanes` can count.
const LANES: usize = size_of::<u128>();
static ONE_IN_LANE: [u128; LANES] = {
    let (mut ones, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        ones[lane] = 1 << (8 * lane);
        lane += 1;
    }
    ones
};

impl<'a, C: Case> SplitFinder<'a, C> {
    pub fn new(table: &'a Encoded<'a>) -> Self {
        let levels = table.columns.iter().map(|column| column.levels).max().unwrap_or(0) + 1;
        Self {
            table,
            histogram: vec![C::Weight::default(); LANES.max(levels << table.class_bits)],
            occupied: vec![0; levels.div_ceil(64)],
            levels: vec![0; levels],
        }
    }

    /// `classes` holds the weight of each class among `cases`.
    #[inline(always)]
    pub fn find(&mut self, column: usize, cases: &[C], classes: &[f64]) -> Option<Split> {
        let column = &self.table.columns[column];
        let weight = C::Weight::exactly;
        // With the class weights in an array, the compiler unrolls the loops over them.
        match *classes {
            [a, b] => self.find_with(column, cases, [a, b].map(weight)),
            [a, b, c] => self.find_with(column, cases, [a, b, c].map(weight)),
            [a, b, c, d] => self.find_with(column, cases, [a, b, c, d].map(weight)),
            _ => self.find_with(column, cases, Vec::from_iter(classes.iter().copied().map(weight))),
        }
    }

    #[inline(always)]
    fn find_with<W>(&mut self, column: &EncodedColumn, cases: &[C], mut known: W) -> Option<Split>
    where
        W: AsRef<[C::Weight]> + AsMut<[C::Weight]> + Clone,
    {
        let bits = known.as_ref().len().next_power_of_two().trailing_zeros();
        let total = sum(known.as_ref());
        let mut count = self.fill(column, cases, bits);
        let mut known_cases = cases.len();
        if !C::WHOLE && self.levels[..count].last() == Some(&(column.levels as u32)) {
            count -= 1;
            let missing = &mut self.histogram[column.levels << bits..];
            for (known, missing) in known.as_mut().iter_mut().zip(missing) {
                *known = *known - std::mem::take(missing);
            }
            let is_known = |case: &&C| column.cells[case.row()] >> bits != column.levels as u32;
            known_cases = cases.iter().filter(is_known).count();
        }
        if column.nominal {
            self.by_value(count, known.as_ref(), total, bits)
        } else {
            self.best_cut(column, count, known, known_cases, total, bits)
        }
    }

    /// Counts the cases, lists the levels that they have in order, and returns how many those are.
    /// A nominal column's list may have empty levels too.
    #[inline(always)]
    fn fill(&mut self, column: &EncodedColumn, cases: &[C], bits: u32) -> usize {
        let (cells, histogram) = (&column.cells[..], &mut self.histogram[..]);
        let levels = &mut self.levels[..];
        let mut count = 0;
        if C::WHOLE && column.nominal && column.levels << bits <= LANES {
            count_in_lanes(cells, cases, &mut histogram[..LANES]);
            levels.iter_mut().zip(0..column.levels as u32).for_each(|(slot, level)| *slot = level);
            return column.levels;
        }
        if cases.len() > column.levels {
            for_each_cell(cells, cases, |case, cell| histogram[cell as usize] += case.weight());
            let used = histogram[..(column.levels + 1) << bits].chunks_exact(1 << bits);
            for (level, weights) in used.enumerate() {
                levels[count] = level as u32;
                count += usize::from(sum(weights) > C::Weight::default());
            }
            return count;
        }
        // A few cases among many levels: visit only the levels that occur.
        let occupied = &mut self.occupied[..=column.levels / 64];
        for case in cases {
            let cell = cells[case.row()] as usize;
            histogram[cell] += case.weight();
            occupied[cell >> bits >> 6] |= 1 << (cell >> bits & 63);
        }
        for (index, word) in occupied.iter_mut().enumerate() {
            let mut word = std::mem::take(word);
            while word != 0 {
                levels[count] = index as u32 * 64 + word.trailing_zeros();
                count += 1;
                word &= word - 1;
            }
        }
        count
    }

    #[inline(always)]
    fn by_value(
        &mut self,
        count: usize,
        known: &[C::Weight],
        total: C::Weight,
        bits: u32,
    ) -> Option<Split> {
        let logs = &self.table.times_log[..];
        let least = C::Weight::at_least(self.table.options.min_leaf);
        let (mut entropy, mut branch_logs, mut large_branches) = (0.0, 0.0, 0);
        for &level in &self.levels[..count] {
            let weights = &mut self.histogram[(level as usize) << bits..][..known.len()];
            entropy += scaled_entropy(weights, logs);
            branch_logs += sum(weights).times_log(logs);
            large_branches += usize::from(sum(weights) >= least);
            weights.fill(C::Weight::default());
        }
        if large_branches < 2 {
            return None;
        }
        let gain = scaled_entropy(known, logs) - entropy;
        let gain = if gain.abs() < TOLERANCE { 0.0 } else { gain };
        let gain_ratio = gain_ratio(gain, branch_logs, sum(known), total, logs);
        Some(Split { gain: gain / total.into(), gain_ratio, below: 0, above: 0 })
    }

    #[inline(always)]
    fn best_cut<W>(
        &mut self,
        column: &EncodedColumn,
        count: usize,
        known: W,
        known_cases: usize,
        total: C::Weight,
        bits: u32,
    ) -> Option<Split>
    where
        W: AsRef<[C::Weight]> + AsMut<[C::Weight]> + Clone,
    {
        let (logs, levels) = (&self.table.times_log[..], &self.levels[..count]);
        let histogram = &mut self.histogram[..];
        let mut left = known.clone();
        let (left, known) = (left.as_mut(), known.as_ref());
        left.fill(C::Weight::default());
        let known_total = sum(known);
        let least = least_side(known_total.into(), known.len(), self.table.options.min_leaf);
        let enough_cases = known_cases as f64 > 2.0 * least - TOLERANCE;
        let least = C::Weight::at_least(least);

        let before = scaled_entropy(known, logs);
        let margin = TOLERANCE * total.into();
        let (mut to_beat, mut best, mut tried) = (before - margin, None, 0_u32);
        for (index, &level) in levels.iter().enumerate() {
            let weights = &mut histogram[(level as usize) << bits..][..known.len()];
            for (left, weight) in left.iter_mut().zip(weights) {
                *left += std::mem::take(weight);
            }
            let left_total = sum(left);
            let right_total = known_total - left_total;
            if left_total < least || right_total < least {
                continue;
            }
            if column.crowded && !column.can_cut(level as usize, levels[index + 1] as usize) {
                continue;
            }
            tried += 1;
            let mut after = left_total.times_log(logs) + right_total.times_log(logs);
            for (&left, &known) in left.iter().zip(known) {
                after -= left.times_log(logs) + (known - left).times_log(logs);
            }
            if after < to_beat {
                (to_beat, best) = (after - margin, Some((index, left_total)));
            }
        }

        let (index, left_total) = best.filter(|_| enough_cases)?;
        // Trying many cuts finds some gain by luck, which release 8 charges for.
        let gain = before - (to_beat + margin) - tried.times_log(logs) / f64::from(tried);
        if gain < margin {
            return None;
        }
        let branch_logs = left_total.times_log(logs) + (known_total - left_total).times_log(logs);
        Some(Split {
            gain: gain / total.into(),
            gain_ratio: gain_ratio(gain, branch_logs, known_total, total, logs),
            below: levels[index],
            above: *levels.get(index + 1)?,
        })
    }
}

/// Counts whole cases in the bytes of one wide number. With so few cells, adding to them in
/// memory would keep waiting for the last addition to the same one.
#[inline(always)]
fn count_in_lanes<C: Case>(cells: &[u32], cases: &[C], histogram: &mut [C::Weight]) {
    for chunk in cases.chunks(u8::MAX.into()) {
        let one = |case: &C| ONE_IN_LANE[cells[case.row()] as usize % LANES];
        let counts = chunk.iter().map(one).fold(0, u128::wrapping_add).to_le_bytes();
        histogram.iter_mut().zip(counts).for_each(|(weight, count)| *weight += count.into());
    }
}

/// The weight that each side of a numeric cut needs.
#[inline]
fn least_side(known: f64, classes: usize, min_leaf: f64) -> f64 {
    let share = 0.1 * known / classes as f64;
    if share < min_leaf + TOLERANCE { min_leaf } else { share.min(25.0) }
}

/// The gain over the split's own information, in which missing values count as a branch.
#[inline]
fn gain_ratio<W: Weight>(gain: f64, branch_logs: f64, known: W, total: W, logs: &[f64]) -> f64 {
    let information = total.times_log(logs) - branch_logs - (total - known).times_log(logs);
    if information < TOLERANCE { 0.0 } else { gain / information }
}

/// The entropy in bits, times the total weight.
#[inline(always)]
fn scaled_entropy<W: Weight>(weights: &[W], logs: &[f64]) -> f64 {
    weights.iter().fold(sum(weights).times_log(logs), |rest, weight| rest - weight.times_log(logs))
}

#[inline(always)]
fn sum<W: Weight>(weights: &[W]) -> W {
    weights.iter().fold(W::default(), |total, &weight| total + weight)
}
