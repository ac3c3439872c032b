//! A row as it reaches a node: whole, or with a weight.
//!
//! The grower is written once over [`Case`]. Whole rows make it count in integers and look its
//! logarithms up, which is several times faster.

use std::ops::{Add, AddAssign, Sub};

use super::TOLERANCE;

pub(super) trait Case: Copy + Default {
    type Weight: Weight;
    /// Whether every case weighs 1 and no value is missing.
    const WHOLE: bool;

    fn new(row: usize, weight: f64) -> Self;
    fn row(self) -> usize;
    fn weight(self) -> Self::Weight;
}

pub(super) trait Weight:
    Copy
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + AddAssign
    + From<u8>
    + Into<f64>
{
    /// The least weight that reaches `value`.
    fn at_least(value: f64) -> Self;
    fn exactly(value: f64) -> Self;
    /// w·log2(w), given its values at the whole numbers.
    fn times_log(self, table: &[f64]) -> f64;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Whole(u16);

#[derive(Clone, Copy, Default)]
pub(super) struct Weighted {
    row: usize,
    weight: f64,
}

/// Reads several cells before it visits any, so that no read waits for a visit's writes.
#[inline(always)]
pub(super) fn for_each_cell<C: Case>(cells: &[u32], cases: &[C], mut visit: impl FnMut(C, u32)) {
    let (batches, rest) = cases.as_chunks::<4>();
    for &batch in batches {
        let read = batch.map(|case| cells[case.row()]);
        batch.into_iter().zip(read).for_each(|(case, cell)| visit(case, cell));
    }
    rest.iter().for_each(|&case| visit(case, cells[case.row()]));
}

impl Whole {
    pub const MAX_ROWS: usize = 1 << u16::BITS;
}

impl Case for Whole {
    type Weight = u32;
    const WHOLE: bool = true;

    #[inline]
    fn new(row: usize, _weight: f64) -> Self {
        Self(row as u16)
    }

    #[inline]
    fn row(self) -> usize {
        self.0.into()
    }

    #[inline]
    fn weight(self) -> u32 {
        1
    }
}

impl Case for Weighted {
    type Weight = f64;
    const WHOLE: bool = false;

    #[inline]
    fn new(row: usize, weight: f64) -> Self {
        Self { row, weight }
    }

    #[inline]
    fn row(self) -> usize {
        self.row
    }

    #[inline]
    fn weight(self) -> f64 {
        self.weight
    }
}

impl Weight for u32 {
    #[inline]
    fn at_least(value: f64) -> Self {
        (value + (1.0 - TOLERANCE)) as u32
    }

    #[inline]
    fn exactly(value: f64) -> Self {
        value as u32
    }

    #[inline]
    fn times_log(self, table: &[f64]) -> f64 {
        table[self as usize]
    }
}

impl Weight for f64 {
    #[inline]
    fn at_least(value: f64) -> Self {
        value - TOLERANCE
    }

    #[inline]
    fn exactly(value: f64) -> Self {
        value
    }

    #[inline]
    fn times_log(self, table: &[f64]) -> f64 {
        let whole = self as u32;
        match table.get(whole as usize) {
            Some(&known) if f64::from(whole) == self => known,
            _ if self < TOLERANCE => 0.0,
            _ => self * self.log2(),
        }
    }
}
