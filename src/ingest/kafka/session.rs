//! The life of one consumer: poll, have decoded, push, and check that the store agrees.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use chrono::Utc;
use rdkafka::consumer::{CommitMode, Consumer as _};
use rdkafka::error::KafkaError;
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaErrorCode;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio_util::sync::CancellationToken;

use super::assignment::{Consumer, Context};
use super::backlog::offsets;
use super::fetched::Fetched;
use super::stall::{self, Waiting};
use super::{PATIENCE, Source};
use crate::decode::Decoder;
use crate::ingest::file::BATCH_RECORDS;
use crate::ingest::{Batch, Ticket};
use crate::kafka::creation_error;
use crate::store::{Position, Span};

/// A record is pushed at the end of its turn, or of the next.
const TURN: Duration = Duration::from_millis(100);
/// A turn ends sooner if it has fetched this much.
const TURN_BYTES: usize = 256 << 10;
/// The batches that may be with the decoding threads while polling goes on.
const MAX_DECODING: usize = 8;
const AUDIT_EVERY: Duration = Duration::from_secs(2);
/// A bad producer could otherwise fill the log.
const LOG_REJECTS_EVERY: Duration = Duration::from_secs(10);

pub(super) struct Session<'a> {
    source: &'a Source,
    consumer: &'a Consumer,
    /// By topic.
    fetched: BTreeMap<&'a str, Fetched>,
    /// Oldest first. They are pushed in that order, since each one's spans continue the last's.
    decoding: VecDeque<mpsc::Receiver<Batch>>,
    last_ticket: Ticket,
    /// What the store must hold once its ticket is committed.
    expected: Option<Expectation>,
    mirrored: Vec<Position>,
    rejects_logged: Option<Instant>,
    waiting: Waiting,
}

enum Turn {
    Full,
    CaughtUp,
}

struct Expectation {
    ticket: Ticket,
    positions: Vec<Position>,
}

impl Session<'_> {
    /// Returns `Ok` only when asked to stop.
    pub fn run(source: &Arc<Source>, stop: &CancellationToken) -> Result<()> {
        let context = Context::new(source.clone());
        let consumer: Consumer =
            source.client.create_with_context(context).map_err(creation_error)?;
        consumer.subscribe(&source.decoders.keys().map(String::as_str).collect::<Vec<_>>())?;
        let mut session = Session {
            source,
            consumer: &consumer,
            fetched: source.decoders.keys().map(|it| (it.as_str(), Fetched::default())).collect(),
            decoding: VecDeque::new(),
            last_ticket: Ticket::default(),
            expected: None,
            mirrored: Vec::new(),
            rejects_logged: None,
            waiting: Waiting::default(),
        };
        let result = session.consume(stop);
        source.metrics.kafka_up.set(0);
        source.metrics.kafka_paused.set(0);
        close(consumer);
        result
    }

    fn consume(&mut self, stop: &CancellationToken) -> Result<()> {
        let (mut audited, mut checked) = (Instant::now() - AUDIT_EVERY / 2, Instant::now());
        while !stop.is_cancelled() {
            self.source.liveness.beat("consumer");
            let polled = self.poll();
            self.hand_on(if matches!(polled, Ok(Turn::Full)) { MAX_DECODING } else { 0 })?;
            polled?;
            self.pause_while_full()?;
            if audited.elapsed() >= AUDIT_EVERY {
                self.audit()?;
                audited = Instant::now();
            }
            if checked.elapsed() >= stall::CHECK_EVERY {
                self.check_progress()?;
                checked = Instant::now();
            }
        }
        self.hand_on(0)
    }

    fn poll(&mut self) -> Result<Turn> {
        let deadline = Instant::now() + TURN;
        let (mut turn, mut num_records, mut num_bytes) = (Turn::Full, 0, 0);
        while num_records < BATCH_RECORDS && num_bytes < TURN_BYTES {
            // The clock is slow beside a poll, so it is read only when the queue is empty.
            let waiting = || self.consumer.poll(deadline.checked_duration_since(Instant::now())?);
            match self.consumer.poll(Duration::ZERO).or_else(waiting) {
                Some(Ok(message)) => {
                    num_bytes += message.payload_len();
                    self.keep(&message);
                }
                Some(Err(error)) => tolerate(error)?,
                None => {
                    turn = Turn::CaughtUp;
                    break;
                }
            }
            num_records += 1;
        }
        self.consumer.context().state().fault.take().map_or(Ok(turn), Err)
    }

    fn keep(&mut self, message: &BorrowedMessage<'_>) {
        let (mut state, topic) = (self.consumer.context().state(), message.topic());
        if let Some(cursor) = state.cursor(topic, message.partition())
            && let Some(fetched) = self.fetched.get_mut(topic)
        {
            fetched.add(message);
            cursor.read.next = message.offset() + 1;
        }
    }

    /// Transaction markers and aborted records take up offsets but never reach us. A position left
    /// before them would never reach the partition's end, and would look like a loss once retention
    /// removed them. The client forgets its own position when it gives a partition up, so that is
    /// never an earlier assignment's.
    fn pass_markers(&mut self) -> Result<()> {
        let positions = self.consumer.position()?;
        let mut state = self.consumer.context().state();
        for position in positions.elements() {
            let cursor = state.cursor(position.topic(), position.partition());
            if let (Some(cursor), Offset::Offset(next)) = (cursor, position.offset()) {
                cursor.read.next = cursor.read.next.max(next);
            }
        }
        Ok(())
    }

    /// Has what was fetched decoded, and pushes what is ready. It waits for all but `num_left` batches.
    fn hand_on(&mut self, num_left: usize) -> Result<()> {
        let mut state = self.consumer.context().state();
        for (&topic, fetched) in &mut self.fetched {
            let cursors = state.cursors.get_mut(topic).into_iter().flat_map(BTreeMap::values_mut);
            let moved = cursors.filter(|cursor| cursor.read.next != cursor.handed_on);
            let spans = Vec::from_iter(moved.map(|cursor| Span {
                start: std::mem::replace(&mut cursor.handed_on, cursor.read.next),
                end: cursor.read.clone(),
            }));
            if !fetched.is_empty() || !spans.is_empty() {
                let decoder = Decoder { now: Utc::now(), ..self.source.decoders[topic].clone() };
                let (fetched, topic) = (std::mem::take(fetched), topic.to_owned());
                let (batch_tx, batch_rx) = mpsc::sync_channel(1);
                let decode = move || drop(batch_tx.send(fetched.decode(&topic, decoder, spans)));
                self.source.decoding_pool.spawn(decode);
                self.decoding.push_back(batch_rx);
            }
        }
        drop(state);
        while let Some(oldest) = self.decoding.front() {
            let must_wait = self.decoding.len() > num_left;
            let batch = match oldest.try_recv() {
                Ok(batch) => batch,
                Err(_) if must_wait => oldest.recv().context("decoding broke")?,
                Err(_) => break,
            };
            self.decoding.pop_front();
            self.push(batch)?;
        }
        Ok(())
    }

    fn push(&mut self, mut batch: Batch) -> Result<()> {
        if let Some(reject) = batch.rejects().first()
            && self.rejects_logged.is_none_or(|logged| logged.elapsed() >= LOG_REJECTS_EVERY)
        {
            let others = batch.tally().num_rejected() - 1;
            tracing::warn!(others, "rejected {}: {}", reject.place(), reject.cause);
            self.rejects_logged = Some(Instant::now());
        }
        let held_up = batch.held_up.take();
        self.last_ticket = self.last_ticket.max(self.source.buffer.push(batch));
        Ok(held_up.map_or(Ok(()), Err)?)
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
        if is_full {
            self.waiting = Waiting::default();
        }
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
        self.hand_on(0)?;
        let context = self.consumer.context();
        let read = self.read_positions();
        for topic in self.source.decoders.keys() {
            context.generation(self.consumer, topic)?;
        }
        context.state().last_error = None;
        self.source.metrics.kafka_up.set(1);

        // An outage of the store is no reason to leave the group. The writer and the probe report it.
        if self.expected.as_ref().is_some_and(|it| self.source.buffer.is_committed(it.ticket))
            && let Ok(stored) = self.source.ask_store(self.source.store.positions())
            && let Some(expected) = self.expected.take()
        {
            self.check_store(&stored, &expected.positions, &read)?;
        }
        self.expected.get_or_insert(Expectation { ticket: self.last_ticket, positions: read });
        Ok(())
    }

    fn check_progress(&mut self) -> Result<()> {
        let read = self.read_positions();
        let ends_of = |topic: &String| {
            self.source.liveness.beat("consumer");
            let last = read.iter().filter(|it| it.topic == *topic).map(|it| it.partition).max()?;
            Some((topic.clone(), offsets(self.consumer, topic, last + 1, Offset::End).ok()?))
        };
        let ends: BTreeMap<_, _> = self.source.decoders.keys().filter_map(ends_of).collect();
        let end_of = |it: &Position| ends.get(&it.topic)?.get(it.partition as usize).copied();
        match self.waiting.check(read, end_of) {
            Some(Position { topic, partition, .. }) => {
                bail!(
                    "{topic}, partition {partition}, has sent nothing of its backlog; starting again"
                )
            }
            None => Ok(()),
        }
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

    fn check_store(
        &mut self,
        stored: &[Position],
        expected: &[Position],
        read: &[Position],
    ) -> Result<()> {
        let mut confirmed = Vec::new();
        for position in expected.iter().filter(|it| it.among(read).is_some()) {
            match position.among(stored) {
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

/// Closing hands the partitions over at once. With the brokers away it has no deadline, so it is
/// left to finish by itself (https://github.com/fede1024/rust-rdkafka/issues/611).
fn close(consumer: Consumer) {
    let (closed_tx, closed_rx) = mpsc::channel::<()>();
    std::thread::spawn(move || drop((consumer, closed_tx)));
    let _ = closed_rx.recv_timeout(PATIENCE);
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
                "the group has put this consumer out; give each store a kafka.group of its own, \
                 and each replica a group.instance.id of its own or none"
            )
        }
        error => Err(error.into()),
    }
}
