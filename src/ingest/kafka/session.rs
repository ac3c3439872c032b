//! The life of one consumer: poll, decode, push, and check that the store agrees.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use chrono::Utc;
use rdkafka::consumer::{CommitMode, Consumer as _};
use rdkafka::error::KafkaError;
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaErrorCode;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio_util::sync::CancellationToken;

use super::assignment::{Consumer, Context};
use super::{Source, SourceState};
use crate::decode::Decoder;
use crate::ingest::file::BATCH_RECORDS;
use crate::ingest::{Batch, Ticket};
use crate::kafka::creation_error;
use crate::store::{Position, Span};

/// The longest that a record waits before it is pushed.
const TURN: Duration = Duration::from_millis(100);
const AUDIT_EVERY: Duration = Duration::from_secs(2);
/// A bad producer could otherwise fill the log.
const LOG_REJECTS_EVERY: Duration = Duration::from_secs(10);

pub(super) struct Session<'a> {
    source: &'a Source,
    consumer: &'a Consumer,
    /// By topic.
    batches: BTreeMap<String, (Decoder, Batch)>,
    last_ticket: Ticket,
    /// What the store must hold once its ticket is committed.
    expected: Option<Expectation>,
    /// Where each partition ended at the previous audit.
    backlog: Option<Vec<Position>>,
    mirrored: Vec<Position>,
    rejects_logged: Option<Instant>,
}

struct Expectation {
    ticket: Ticket,
    positions: Vec<Position>,
    is_caught_up: bool,
}

impl Session<'_> {
    /// Returns `Ok` only when asked to stop.
    pub fn run(source: &Arc<Source>, stop: &CancellationToken) -> Result<()> {
        let context = Context::new(source.clone());
        let consumer: Consumer =
            source.client.create_with_context(context).map_err(creation_error)?;
        consumer.subscribe(&source.decoders.keys().map(String::as_str).collect::<Vec<_>>())?;
        let batches = source.decoders.iter().map(|(topic, decoder)| {
            (topic.clone(), (decoder.clone(), Batch::new(decoder.format.into())))
        });
        let mut session = Session {
            source,
            consumer: &consumer,
            batches: batches.collect(),
            last_ticket: Ticket::default(),
            expected: None,
            backlog: None,
            mirrored: Vec::new(),
            rejects_logged: None,
        };
        let result = session.consume(stop);
        if result.is_err() {
            // Closing can take long with the broker down, and nobody should trust us meanwhile.
            source.metrics.kafka_up.set(0);
            source.state_tx.send_replace(SourceState::Stopped);
        }
        result
    }

    fn consume(&mut self, stop: &CancellationToken) -> Result<()> {
        let mut audited = Instant::now() - AUDIT_EVERY / 2;
        while !stop.is_cancelled() {
            let polled = self.poll();
            self.push();
            polled?;
            self.pause_while_full()?;
            if audited.elapsed() >= AUDIT_EVERY {
                self.audit()?;
                audited = Instant::now();
            }
        }
        Ok(())
    }

    fn poll(&mut self) -> Result<()> {
        let deadline = Instant::now() + TURN;
        for _ in 0..BATCH_RECORDS {
            let Some(wait) = deadline.checked_duration_since(Instant::now()) else { break };
            match self.consumer.poll(wait) {
                Some(Ok(message)) => self.decode(&message),
                Some(Err(error)) => tolerate(error)?,
                None => break,
            }
        }
        self.consumer.context().state().fault.take().map_or(Ok(()), Err)
    }

    fn decode(&mut self, message: &BorrowedMessage<'_>) {
        let mut state = self.consumer.context().state();
        let topic = message.topic();
        let cursor = state.cursor(topic, message.partition());
        let (Some(cursor), Some((decoder, batch))) = (cursor, self.batches.get_mut(topic)) else {
            return;
        };
        let record = decoder.json(message.payload().unwrap_or_default());
        batch.add(&cursor.origin, message.offset().unsigned_abs(), record);
        cursor.read.next = message.offset() + 1;
        cursor.has_read = true;
    }

    /// Transaction markers and aborted records take up offsets but never reach us. A position left
    /// before them would look like a loss once retention removed them.
    fn pass_markers(&mut self) -> Result<()> {
        let positions = self.consumer.position()?;
        let mut state = self.consumer.context().state();
        for position in positions.elements() {
            let cursor = state.cursor(position.topic(), position.partition());
            if let (Some(cursor), Offset::Offset(next)) = (cursor, position.offset())
                && cursor.has_read
            {
                cursor.read.next = cursor.read.next.max(next);
            }
        }
        Ok(())
    }

    fn push(&mut self) {
        let mut state = self.consumer.context().state();
        for (topic, (decoder, batch)) in &mut self.batches {
            decoder.now = Utc::now();
            let mut batch = std::mem::replace(batch, Batch::new(decoder.format.into()));
            let cursors = state.cursors.get_mut(topic).into_iter().flat_map(BTreeMap::values_mut);
            for cursor in cursors.filter(|cursor| cursor.read.next != cursor.pushed) {
                batch.spans.push(Span { start: cursor.pushed, end: cursor.read.clone() });
                cursor.pushed = cursor.read.next;
            }
            if let Some(reject) = batch.rejects().first()
                && self.rejects_logged.is_none_or(|logged| logged.elapsed() >= LOG_REJECTS_EVERY)
            {
                let others = batch.tally().num_rejected() - 1;
                tracing::warn!(others, "rejected {}: {}", reject.place(), reject.cause);
                self.rejects_logged = Some(Instant::now());
            }
            if batch.num_records() > 0 || !batch.spans.is_empty() {
                self.last_ticket = self.source.buffer.push(batch);
            }
        }
    }

    /// Polling goes on during a pause, or the group would take the consumer for dead.
    fn pause_while_full(&mut self) -> Result<()> {
        let source = self.source;
        // A pause throws away what was fetched ahead, so a short wait for room comes first.
        let patience =
            if self.consumer.context().state().is_paused { Duration::ZERO } else { AUDIT_EVERY };
        let _ = source
            .runtime
            .block_on(async { tokio::time::timeout(patience, source.buffer.room()).await });
        let is_full = source.buffer.is_full();
        if std::mem::replace(&mut self.consumer.context().state().is_paused, is_full) != is_full {
            let assigned = self.consumer.assignment()?;
            if is_full { self.consumer.pause(&assigned) } else { self.consumer.resume(&assigned) }?;
            source.metrics.kafka_paused.set(is_full.into());
        }
        Ok(())
    }

    /// Checks that the topics are the ones we were reading and that the store holds what we gave it.
    fn audit(&mut self) -> Result<()> {
        self.pass_markers()?;
        self.push();
        let context = self.consumer.context();
        let read = self.read_positions();
        for topic in self.source.decoders.keys() {
            let generation = context.generation(self.consumer, topic)?;
            let generation =
                generation.with_context(|| format!("the topic {topic} does not exist"))?;
            let is_same = read.iter().all(|it| it.topic != *topic || it.generation == generation);
            ensure!(is_same, "the topic {topic} was re-created; starting again");
        }
        context.state().last_error = None;
        self.source.metrics.kafka_up.set(1);

        if let Some(expected) =
            self.expected.take_if(|it| self.source.buffer.is_committed(it.ticket))
        {
            self.check_store(&expected.positions, &read)?;
            let state =
                if expected.is_caught_up { SourceState::CaughtUp } else { SourceState::CatchingUp };
            self.source.state_tx.send_replace(state);
        }
        let is_caught_up = self.measure_lag(&read);
        self.expected.get_or_insert(Expectation {
            ticket: self.last_ticket,
            positions: read,
            is_caught_up,
        });
        Ok(())
    }

    fn read_positions(&self) -> Vec<Position> {
        let state = self.consumer.context().state();
        state
            .cursors
            .values()
            .flat_map(BTreeMap::values)
            .map(|cursor| cursor.read.clone())
            .collect()
    }

    /// Whether everything that was waiting at the previous audit has now been read. Under steady
    /// traffic the lag itself is never zero.
    fn measure_lag(&mut self, read: &[Position]) -> bool {
        let state = self.consumer.context().state();
        let mut ends = Some(Vec::new()).filter(|_| state.has_joined);
        let mut is_idle = true;
        for (topic, cursors) in &state.cursors {
            let lag = cursors.values().filter_map(|cursor| cursor.lag).sum();
            self.source.metrics.kafka_lag.with_label_values(&[topic]).set(lag);
            is_idle &= lag == 0;
            for cursor in cursors.values() {
                ends = ends.zip(cursor.lag).map(|(mut ends, lag)| {
                    ends.push(Position { next: cursor.read.next + lag, ..cursor.read.clone() });
                    ends
                });
            }
        }
        let is_known = ends.is_some();
        let backlog = std::mem::replace(&mut self.backlog, ends);
        let is_cleared =
            |end: &Position| same_partition(read, end).is_none_or(|it| it.next >= end.next);
        is_known
            && (is_idle
                || backlog
                    .is_some_and(|ends| ends.len() == read.len() && ends.iter().all(is_cleared)))
    }

    fn check_store(&mut self, expected: &[Position], read: &[Position]) -> Result<()> {
        let stored = self.source.ask_store(self.source.store.positions())?;
        let mut confirmed = Vec::new();
        for position in expected.iter().filter(|it| same_partition(read, it).is_some()) {
            match same_partition(&stored, position) {
                Some(it) if it.generation == position.generation && it.next >= position.next => {
                    confirmed.push(it.clone());
                }
                _ => bail!(
                    "the store is behind on {}, partition {}, as after a restore; going back to its position",
                    position.topic,
                    position.partition
                ),
            }
        }
        self.mirror(confirmed)
    }

    /// Only lag monitors read the group's offsets, so a failure here costs nothing.
    fn mirror(&mut self, positions: Vec<Position>) -> Result<()> {
        let mut list = TopicPartitionList::new();
        for position in &positions {
            list.add_partition_offset(
                &position.topic,
                position.partition,
                Offset::Offset(position.next),
            )?;
        }
        if positions != self.mirrored && self.consumer.commit(&list, CommitMode::Async).is_ok() {
            self.mirrored = positions;
        }
        Ok(())
    }
}

fn same_partition<'a>(positions: &'a [Position], like: &Position) -> Option<&'a Position> {
    positions.iter().find(|it| it.partition == like.partition && it.topic == like.topic)
}

/// The client gets over a lost connection by itself, and the audit reports one that lasts. After
/// any other error a partition may have fallen silent or skipped a damaged batch.
fn tolerate(error: KafkaError) -> Result<()> {
    use RDKafkaErrorCode::*;
    match error {
        KafkaError::MessageConsumption(
            BrokerTransportFailure
            | AllBrokersDown
            | Resolve
            | OperationTimedOut
            | Authentication
            | SSL
            | UnknownTopicOrPartition,
        ) => Ok(()),
        KafkaError::MessageConsumption(AutoOffsetReset) => {
            bail!("a position is out of its partition's range")
        }
        KafkaError::MessageConsumptionFatal(FencedInstanceId | Fatal) => {
            bail!(
                "the group has put this consumer out; if another store uses the same kafka.group, give each its own"
            )
        }
        error => Err(error.into()),
    }
}
