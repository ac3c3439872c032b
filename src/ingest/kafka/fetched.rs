//! Records copied out of the client, so that other threads can decode them while polling goes on.

use chrono::DateTime;
use rdkafka::Message;

use crate::decode::Decoder;
use crate::ingest::{Batch, Origin};
use crate::store::Span;

/// Records of one topic, in the order they came.
#[derive(Default)]
pub(super) struct Fetched {
    payloads: Vec<u8>,
    records: Vec<Record>,
}

struct Record {
    partition: i32,
    offset: i64,
    arrival_millis: Option<i64>,
    payload: std::ops::Range<usize>,
}

impl Fetched {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn add(&mut self, message: &impl Message) {
        let start = self.payloads.len();
        self.payloads.extend_from_slice(message.payload().unwrap_or_default());
        self.records.push(Record {
            partition: message.partition(),
            offset: message.offset(),
            arrival_millis: message.timestamp().to_millis(),
            payload: start..self.payloads.len(),
        });
    }

    /// `spans` cover the records. If one of them is held up, the batch and its spans end before it,
    /// so that it is read again.
    pub fn decode(self, topic: &str, mut decoder: Decoder, spans: Vec<Span>) -> Batch {
        let mut batch = Batch { spans, ..Batch::new(decoder.format.into()) };
        batch.events.reserve(self.records.len());
        let mut num_decoded = 0;
        for run in self.records.chunk_by(|one, next| one.partition == next.partition) {
            let source = format!("{topic}, partition {}", run[0].partition);
            let origin = Origin { source, unit: "offset" };
            for record in run {
                decoder.arrival = record.arrival_millis.and_then(DateTime::from_timestamp_millis);
                let payload = &self.payloads[record.payload.clone()];
                batch.decode(&origin, record.offset.unsigned_abs(), &decoder, payload);
                if batch.held_up.is_some() {
                    end_before(&mut batch.spans, &self.records[num_decoded..]);
                    return batch;
                }
                num_decoded += 1;
            }
        }
        batch
    }
}

fn end_before(spans: &mut [Span], unread: &[Record]) {
    for Span { end, .. } in spans {
        let offsets = unread.iter().filter(|it| it.partition == end.partition).map(|it| it.offset);
        end.next = offsets.fold(end.next, i64::min);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rdkafka::Timestamp;
    use rdkafka::message::OwnedMessage;

    use super::*;
    use crate::decode::RecordFormat;
    use crate::decode::testing::decoder;
    use crate::ingest::KeyRing;
    use crate::store::Position;

    #[test]
    fn no_position_passes_a_record_that_is_held_up_or_comes_after_one() {
        // The header is {"alg":"RS256"}.
        let signed = "eyJhbGciOiJSUzI1NiJ9.e30.AA";
        let mut fetched = Fetched::default();
        for (partition, offset, text) in
            [(0, 5, "{}"), (1, 7, "{}"), (2, 3, "{}"), (1, 8, signed), (0, 6, "{}"), (1, 9, "{}")]
        {
            let (payload, time) = (Some(text.into()), Timestamp::NotAvailable);
            fetched.add(&OwnedMessage::new(
                payload,
                None,
                "t".into(),
                time,
                partition,
                offset,
                None,
            ));
        }
        let span = |(partition, start, next)| Span {
            start,
            end: Position { topic: "t".into(), partition, generation: "g".into(), next },
        };
        let keys = Arc::new(KeyRing::new("no-such-keys.json").unwrap());
        let decoder = Decoder { keys: Some(keys), ..decoder(RecordFormat::Canvas) };
        let batch =
            fetched.decode("t", decoder, [(0, 5, 7), (1, 7, 10), (2, 3, 4)].map(span).into());
        assert!(batch.held_up.is_some());
        assert_eq!(batch.spans, [(0, 5, 6), (1, 7, 8), (2, 3, 4)].map(span));
        let places = Vec::from_iter(batch.rejects().iter().map(|it| it.place()));
        let expected = ["0, offset 5", "1, offset 7", "2, offset 3"];
        assert_eq!(places, expected.map(|it| format!("t, partition {it}")));
    }
}
