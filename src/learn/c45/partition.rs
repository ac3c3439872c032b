//! Sends cases down the branches of a test.

use std::ops::Range;

use super::TOLERANCE;
use super::case::{Case, for_each_cell};
use super::encoded::{Encoded, EncodedColumn};

/// A test on an encoded column.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub column: u32,
    /// The highest level that takes the first of two branches.
    pub threshold: u32,
}

/// Lists of cases, end to end in one allocation. A list is a range of it.
#[derive(Default)]
pub(super) struct CaseLists<C> {
    pub cases: Vec<C>,
    /// A stack of the bounds of the partitions in use.
    bounds: Vec<usize>,
    shares: Vec<f64>,
}

/// The lists that one fork made, which lie one after another.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    first_bound: usize,
}

impl Fork {
    /// The branch for a cell whose value is known.
    #[inline]
    pub fn branch(self, column: &EncodedColumn, level: u32) -> usize {
        if column.nominal { level as usize } else { usize::from(level > self.threshold) }
    }
}

impl<C: Case> CaseLists<C> {
    /// Appends a list for each branch. Pass the result to `keep` or `discard`, latest first.
    #[inline]
    pub fn partition(&mut self, table: &Encoded, fork: Fork, list: Range<usize>) -> Partition {
        let partition = Partition { first_bound: self.bounds.len() };
        if C::WHOLE && table.columns[fork.column as usize].branches() == 2 {
            self.in_two(table, fork, list);
        } else {
            self.in_many(table, fork, list);
        }
        partition
    }

    #[inline]
    pub fn branch(&self, partition: Partition, branch: usize) -> Range<usize> {
        let bound = partition.first_bound + branch;
        self.bounds[bound]..self.bounds[bound + 1]
    }

    /// Ends the use of a partition, and leaves its lists in place.
    #[inline]
    pub fn keep(&mut self, partition: Partition) {
        self.bounds.truncate(partition.first_bound);
    }

    /// Ends the use of a partition, and frees its lists and all later ones.
    #[inline]
    pub fn discard(&mut self, partition: Partition) {
        self.cases.truncate(self.bounds[partition.first_bound]);
        self.keep(partition);
    }

    /// Adds the weight of each class in a list to `totals`.
    #[inline]
    pub fn tally(&self, labels: &[usize], list: Range<usize>, totals: &mut [f64]) {
        let cases = &self.cases[list];
        if C::WHOLE && totals.len() <= 4 && cases.len() <= u16::MAX.into() {
            // Each class counts in 16 bits of one number, which stays in a register.
            let counts: u64 = cases.iter().map(|case| 1 << (16 * labels[case.row()])).sum();
            for (class, total) in totals.iter_mut().enumerate() {
                *total += f64::from((counts >> (16 * class)) as u16);
            }
        } else {
            cases.iter().for_each(|case| totals[labels[case.row()]] += case.weight().into());
        }
    }

    /// Fills the new space from both ends, with no jump for the processor to mispredict.
    #[inline]
    fn in_two(&mut self, table: &Encoded, fork: Fork, list: Range<usize>) {
        let cells = &table.columns[fork.column as usize].cells[..];
        let first_above = (fork.threshold + 1) << table.class_bits;
        let start = self.cases.len();
        self.cases.resize(start + list.len(), C::default());
        let (old, new) = self.cases.split_at_mut(start);
        let (mut front, mut back) = (0, new.len());
        for_each_cell(cells, &old[list], |case, cell| {
            let below = usize::from(cell < first_above);
            new[front] = case;
            new[back - 1] = case;
            front += below;
            back -= 1 - below;
        });
        self.bounds.extend([start, start + front, self.cases.len()]);
    }

    /// A counting sort. A case with no value goes down every branch, in the known cases' shares.
    fn in_many(&mut self, table: &Encoded, fork: Fork, list: Range<usize>) {
        let column = &table.columns[fork.column as usize];
        let branch_of = |case: C| {
            let level = column.cells[case.row()] >> table.class_bits;
            (C::WHOLE || level as usize != column.levels).then(|| fork.branch(column, level))
        };
        let start = self.cases.len();
        self.bounds.push(start);
        let first = self.bounds.len();
        self.bounds.resize(first + column.branches(), 0);
        let (next, shares) = (&mut self.bounds[first..], &mut self.shares);
        shares.clear();
        shares.resize(if C::WHOLE { 0 } else { column.branches() }, 0.0);

        let mut missing = 0;
        for &case in &self.cases[list.clone()] {
            match branch_of(case) {
                Some(branch) if C::WHOLE => next[branch] += 1,
                Some(branch) => {
                    next[branch] += 1;
                    shares[branch] += case.weight().into();
                }
                None => missing += 1,
            }
        }
        let known: f64 = shares.iter().sum();
        for (next, share) in next.iter_mut().zip(shares.iter_mut()) {
            *share = if known > 0.0 { *share / known } else { 1.0 / column.branches() as f64 };
            *next += if *share > TOLERANCE { missing } else { 0 };
        }
        let mut end = start;
        next.iter_mut().for_each(|next| (*next, end) = (end, end + *next));

        // Each cursor finishes at the end of its branch, which makes it that branch's bound.
        self.cases.resize(end, C::default());
        for index in list {
            let case = self.cases[index];
            let mut place = |branch: usize, case: C| {
                self.cases[next[branch]] = case;
                next[branch] += 1;
            };
            if let Some(branch) = branch_of(case) {
                place(branch, case);
                continue;
            }
            for (branch, &share) in shares.iter().enumerate().filter(|(_, s)| **s > TOLERANCE) {
                place(branch, C::new(case.row(), case.weight().into() * share));
            }
        }
    }
}
