//! A student's days, and the weekly vectors that they add up to.

use chrono::NaiveDate;

use crate::domain::{Calendar, Format, KindCounts};

/// A day on which a student was seen. A robot's day has no events but is active all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActiveDay {
    pub day: NaiveDate,
    pub counts: KindCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WeekVector {
    pub active_days: u32,
    pub counts: KindCounts,
}

impl ActiveDay {
    pub fn events(&self) -> u64 {
        total(&self.counts)
    }

    /// Two formats usually describe the same clicks, so only the one with more events is read.
    /// An `additive` format describes other clicks, and goes on top.
    pub(super) fn from_formats(
        day: NaiveDate,
        formats: &[(Format, KindCounts)],
        additive: &[Format],
    ) -> Self {
        let rivals = formats.iter().filter(|(format, _)| !additive.contains(format));
        let fullest = rivals.max_by_key(|(format, counts)| (total(counts), *format));
        let mut counts = fullest.map(|(_, counts)| *counts).unwrap_or_default();
        for (_, extra) in formats.iter().filter(|(format, _)| additive.contains(format)) {
            add(&mut counts, extra);
        }
        Self { day, counts }
    }
}

impl WeekVector {
    pub fn events(&self) -> u64 {
        total(&self.counts)
    }

    /// One vector for each of the calendar's weeks, in order.
    pub(super) fn from_days(days: &[ActiveDay], calendar: &Calendar) -> Vec<Self> {
        let mut vectors = vec![Self::default(); calendar.weeks().count()];
        for active in days {
            let index = Calendar::index_of(calendar.week_of(active.day));
            if let Some(vector) = vectors.get_mut(index) {
                vector.active_days += 1;
                add(&mut vector.counts, &active.counts);
            }
        }
        vectors
    }
}

fn total(counts: &KindCounts) -> u64 {
    counts.iter().copied().map(u64::from).sum()
}

fn add(sum: &mut KindCounts, counts: &KindCounts) {
    for (sum, count) in sum.iter_mut().zip(counts) {
        *sum = sum.saturating_add(*count);
    }
}
