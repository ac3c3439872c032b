//! What every source produces.

use crate::decode::{Decoded, Unreadable};
use crate::domain::{Event, Fact, Format, Tally};
use crate::store::{Reject, Span};

/// Rejects past this many, in one batch or one import, are counted but not listed.
pub const MAX_LISTED_REJECTS: usize = 100;

/// Decoded records of one format.
#[derive(Debug)]
pub struct Batch {
    pub(super) format: Format,
    pub(super) events: Vec<Event>,
    pub(super) facts: Vec<(Fact, Option<Format>)>,
    pub(super) rejects: Vec<Reject>,
    pub(super) spans: Vec<Span>,
    pub(super) tally: Tally,
}

/// Where records come from, for naming the place of a bad one.
#[derive(Clone, Debug)]
pub struct Origin {
    pub source: String,
    pub unit: &'static str,
}

impl Batch {
    pub fn new(format: Format) -> Self {
        let tally = Tally::default();
        Self {
            format,
            events: Vec::new(),
            facts: Vec::new(),
            rejects: Vec::new(),
            spans: Vec::new(),
            tally,
        }
    }

    pub fn num_records(&self) -> usize {
        self.tally.received as usize
    }

    pub fn rejects(&self) -> &[Reject] {
        &self.rejects
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Takes what became of the record at `number` in `origin`.
    pub fn add(&mut self, origin: &Origin, number: u64, record: Result<Decoded, Unreadable>) {
        self.tally.received += 1;
        match record {
            Ok(Decoded::Event { event, fact, .. }) => {
                self.events.push(event);
                self.facts.extend(fact.map(|fact| (fact, None)));
            }
            Ok(Decoded::Fact(fact)) => self.facts.push((fact, Some(self.format))),
            Ok(Decoded::Ignored(reason, fact)) => {
                self.tally.ignore(reason, 1);
                self.facts.extend(fact.map(|fact| (fact, None)));
            }
            Err(Unreadable { reason, cause }) => {
                self.tally.reject(reason, 1);
                if self.rejects.len() < MAX_LISTED_REJECTS {
                    let (source, unit) = (origin.source.clone(), origin.unit);
                    self.rejects.push(Reject { source, unit, number, reason, cause });
                }
            }
        }
    }
}
