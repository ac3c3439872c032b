//! Caliper 1.1 and 1.2: events and entity descriptions, bare or in envelopes.

mod entity;
mod envelope;
mod event;
mod places;
#[cfg(test)]
mod tests;

use self::entity::{Entity, Extensions, Reference};
pub use self::envelope::{BadEnvelope, CALIPER_VERSIONS, check_envelopes};
pub(super) use self::envelope::{Data, open_envelope};
pub use self::places::CaliperPlaces;
use super::json::{Optional, Text, fields};
use super::scalar::Scalar;
use super::{Decoded, Decoder, Emit, MAX_RECORD_BYTES, Unreadable, parse};
use crate::domain::IgnoreReason;

fields! {
    /// An event's fields and an envelope's together, so that one pass reads either.
    pub(super) struct Record<'a> {
        id: Text<'a>,
        class: Text<'a> = "type",
        actor: Reference<'a>,
        action: Text<'a>,
        object: Reference<'a>,
        event_time: Scalar<'a> = "eventTime",
        generated: Reference<'a>,
        ed_app: Reference<'a> = "edApp",
        group: Reference<'a>,
        membership: Reference<'a>,
        extensions: Optional<Extensions<'a>>,
        /// Only Caliper 1.0 has it.
        old_class: Text<'a> = "@type",

        data: Data<'a>,
        data_version: Text<'a> = "dataVersion",
    }
}

/// Decodes a record, or each record of an envelope.
pub(super) fn item(decoder: &Decoder, item: &[u8], emit: Emit<'_>) {
    let read = parse(item, |record: &Record<'_>| match record.is_envelope() {
        true => open_envelope(decoder, item, &record.data, &record.data_version, emit),
        false if item.len() <= MAX_RECORD_BYTES => emit(item, record.decode(decoder, item)),
        false => emit(item, Err(Unreadable::too_large(MAX_RECORD_BYTES))),
    });
    read.unwrap_or_else(|_| emit(item, decoder.json(item)));
}

impl Record<'_> {
    /// `text` is the JSON that the record was read from.
    pub fn decode(&self, decoder: &Decoder, text: &[u8]) -> Result<Decoded, Unreadable> {
        if self.class.is_empty() && !self.old_class.is_empty() {
            return Err(Unreadable::malformed(
                "it is Caliper 1.0; have the sensor send 1.1 or 1.2",
            ));
        }
        if !self.action.is_empty() {
            return event::decode(self, decoder, &decoder.caliper.find(text)?);
        }
        let is_entity = !self.class.is_empty() && !self.class.ends_with("Event");
        if is_entity && self.event_time.is_absent() {
            return Ok(IgnoreReason::NotAnEvent.into());
        }
        Err(Unreadable::missing("action"))
    }

    /// The uuid of the Canvas account that the event comes from, or nothing.
    pub fn root_account(&self) -> &str {
        self.actor.canvas().root_account_uuid.as_str()
    }

    fn is_envelope(&self) -> bool {
        self.action.is_empty() && (self.data.is_some() || !self.data_version.is_empty())
    }

    /// The work that an attempt is at, and whose attempt it is.
    fn attempt(&self) -> &Entity<'_> {
        let holders: [&Entity<'_>; 3] = [&self.object, &self.generated.attempt, &self.generated];
        let is_attempt = |it: &&Entity<'_>| it.assignee.is_given() || it.assignable.is_given();
        holders.into_iter().find(is_attempt).unwrap_or(&self.object)
    }
}
