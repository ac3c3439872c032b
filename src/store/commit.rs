//! What ingest hands to the store, and the rules for merging it that every database shares.

use std::collections::BTreeMap;

use chrono::DateTime;

use crate::domain::{
    Change, DayKey, Entry, Fact, Format, IgnoreReason, RejectReason, Tally, Union,
};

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

/// A fact as columns, all of which are its key.
#[derive(Debug)]
pub struct StoredFact {
    pub course: String,
    pub student: String,
    pub microsecond: i64,
    pub change: String,
    pub assessment: String,
    pub mark: f64,
}

impl Reject {
    pub fn place(&self) -> String {
        format!("{}, {} {}", self.source, self.unit, self.number)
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

pub(super) fn account_for_events(receipt: &mut Receipt, format: Format, union: Union) {
    let tally = receipt.entry(format).or_default();
    tally.counted += union.counted;
    tally.duplicate += union.duplicate;
    tally.ignore(IgnoreReason::Robot, union.robot);
}

pub(super) fn account_for_fact(receipt: &mut Receipt, format: Option<Format>, is_new: bool) {
    if let Some(format) = format {
        let tally = receipt.entry(format).or_default();
        *(if is_new { &mut tally.facts } else { &mut tally.duplicate }) += 1;
    }
}

impl From<&Fact> for StoredFact {
    fn from(fact: &Fact) -> Self {
        let (change, assessment, mark) = match &fact.change {
            Change::Enrolled => ("enrolled", "", 0.0),
            Change::Withdrew => ("withdrew", "", 0.0),
            Change::Taught => ("taught", "", 0.0),
            Change::HandedIn(assessment) => ("handed_in", assessment.as_str(), 0.0),
            Change::Marked(assessment, mark) => ("marked", assessment.as_str(), *mark),
        };
        Self {
            course: fact.course.to_string(),
            student: fact.student.to_string(),
            microsecond: fact.time.timestamp_micros(),
            change: change.to_owned(),
            assessment: assessment.to_owned(),
            mark,
        }
    }
}

impl TryFrom<StoredFact> for Fact {
    type Error = anyhow::Error;

    fn try_from(stored: StoredFact) -> anyhow::Result<Self> {
        let assessment = stored.assessment.as_str().into();
        let change = match stored.change.as_str() {
            "enrolled" => Change::Enrolled,
            "withdrew" => Change::Withdrew,
            "taught" => Change::Taught,
            "handed_in" => Change::HandedIn(assessment),
            "marked" => Change::Marked(assessment, stored.mark),
            unknown => anyhow::bail!("a stored fact has the unknown change {unknown:?}"),
        };
        let time = DateTime::from_timestamp_micros(stored.microsecond)
            .ok_or_else(|| anyhow::anyhow!("a stored fact has an impossible time"))?;
        let (course, student) = (stored.course.as_str().into(), stored.student.as_str().into());
        Ok(Self { course, student, time, change })
    }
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
