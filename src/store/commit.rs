//! What ingest hands to the store, and the rules for merging it that every database shares.

use std::collections::BTreeMap;

use anyhow::Result;

use super::sql::{Value, values};
use crate::domain::{DayKey, DaySet, Entry, Fact, Format, RejectReason, Tally, Union};

pub(super) const DAYS: &str = "days (day, course, student, format, counts, entries)";

/// The account of a commit's records, by format.
pub type Receipt = BTreeMap<Format, Tally>;

#[derive(Debug, Default)]
pub struct Commit {
    /// In key order.
    pub days: Vec<(DayKey, Vec<Entry>)>,
    /// With the format to account it under, for a fact that was a record of its own.
    pub facts: Vec<(Fact, Option<Format>)>,
    pub rejects: Vec<Reject>,
    /// In the order they were read.
    pub spans: Vec<Span>,
    /// What is known before the merge: received, ignored and rejected.
    pub receipt: Receipt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reject {
    /// A file, or a topic and partition.
    pub source: String,
    /// `line` or `offset`.
    pub unit: &'static str,
    pub number: u64,
    pub reason: RejectReason,
    pub cause: String,
}

/// The next record to read from a partition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub topic: String,
    pub partition: i32,
    /// Changes when offsets stop meaning what they did, as when the topic is re-created.
    pub generation: String,
    pub next: i64,
}

/// The offsets that a batch covers. It starts where the previous batch ended, since compaction
/// and transaction markers leave honest gaps between records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: i64,
    pub end: Position,
}

impl Reject {
    pub fn place(&self) -> String {
        format!("{}, {} {}", self.source, self.unit, self.number)
    }
}

impl Position {
    /// The one of `positions` that is in the same partition.
    pub fn among<'a>(&self, positions: &'a [Position]) -> Option<&'a Position> {
        positions.iter().find(|it| it.partition == self.partition && it.topic == self.topic)
    }
}

impl Span {
    /// Where this span takes a stored position. One that would leave a hole, as after a restore
    /// from a backup, leaves it alone, and the consumer goes back to it.
    pub(super) fn advance(&self, stored: &Position) -> Option<i64> {
        let continues = stored.generation == self.end.generation && self.start <= stored.next;
        (continues && self.end.next > stored.next).then_some(self.end.next)
    }
}

/// Adds entries to a stored set. Gives the row of [`DAYS`] to save, if the set has changed.
pub(super) fn merge<'a>(
    key: &'a DayKey,
    stored: Option<&[u8]>,
    offered: &[Entry],
) -> Result<(Union, Option<[Value<'a>; 6]>)> {
    let mut set = stored.map(DaySet::decode_entries).transpose()?.unwrap_or_default();
    let union = set.add(offered);
    let row = union.has_changed.then(|| {
        let [day, course, student, format] = key_columns(key);
        [day, course, student, format, set.encode_counts().into(), set.encode_entries().into()]
    });
    Ok((union, row))
}

pub(super) fn key_columns(key: &DayKey) -> [Value<'_>; 4] {
    values![key.day.to_epoch_days(), &key.course, &key.student, key.format]
}

impl serde::Serialize for Reject {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("place", &*self.place()),
            ("reason", self.reason.name()),
            ("cause", &self.cause),
        ])
    }
}
