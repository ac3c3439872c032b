//! Takes and gives up partitions. These callbacks run inside `poll`, on the consumer's thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, ensure};
use rdkafka::consumer::{BaseConsumer, Consumer as _, ConsumerContext};
use rdkafka::error::KafkaError;
use rdkafka::types::{RDKafkaErrorCode, RDKafkaRespErr};
use rdkafka::{ClientContext, Offset, TopicPartitionList};

use super::start::{self, Start, decide};
use super::{PATIENCE, Source};
use crate::kafka::describe_topic;
use crate::store::Position;

pub(super) type Consumer = BaseConsumer<Context>;

pub(super) struct Context {
    pub source: Arc<Source>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// By topic and partition.
    pub cursors: BTreeMap<String, BTreeMap<i32, Cursor>>,
    /// What each topic was when this consumer first looked.
    generations: BTreeMap<String, String>,
    pub is_paused: bool,
    /// Set by a callback, which cannot return it. It ends the session.
    pub fault: Option<anyhow::Error>,
    /// librdkafka's last word on why it cannot reach a broker.
    pub last_error: Option<String>,
}

/// How far a partition has been read.
pub(super) struct Cursor {
    /// Where the records that are not yet on their way to the buffer begin.
    pub handed_on: i64,
    pub read: Position,
}

impl State {
    pub fn cursor(&mut self, topic: &str, partition: i32) -> Option<&mut Cursor> {
        self.cursors.get_mut(topic)?.get_mut(&partition)
    }
}

impl Context {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a position in `topic` is valid for. A re-created topic needs a new consumer, even if
    /// this one holds none of it: librdkafka keeps the old partitions' leader epochs, takes the new,
    /// lower ones for stale, and never fetches again.
    pub fn generation(&self, consumer: &Consumer, topic: &str) -> Result<String> {
        self.source.liveness.beat("consumer");
        let described = describe_topic(consumer.client(), topic, PATIENCE).map_err(|error| {
            let brokers = self.source.client.get("bootstrap.servers").unwrap_or_default();
            let detail =
                self.state().last_error.clone().map_or(String::new(), |it| format!(" ({it})"));
            error.context(format!("cannot reach Kafka at {brokers}{detail}"))
        })?;
        let id = described.with_context(|| format!("the topic {topic} does not exist"))?.id;
        let decoder = &self.source.decoders[topic];
        let generation = start::generation(&id, decoder.format.into(), &decoder.site);
        let mut state = self.state();
        let first = state.generations.entry(topic.to_owned()).or_insert(generation.clone());
        ensure!(*first == generation, "the topic {topic} was re-created; starting again");
        Ok(generation)
    }

    /// Every partition gets an explicit offset: an unset one would fall back on the group's.
    fn assign(&self, consumer: &Consumer, offered: &TopicPartitionList) -> Result<()> {
        let source = &self.source;
        let stored = source.ask_store(source.store.positions())?;
        let mut starts = Vec::new();
        for topic in source.decoders.keys() {
            let partitions = offered.elements_for_topic(topic);
            if partitions.is_empty() {
                continue;
            }
            let generation = self.generation(consumer, topic)?;
            for partition in partitions.iter().map(|element| element.partition()) {
                let stored =
                    stored.iter().find(|it| (&it.topic, it.partition) == (topic, partition));
                let start = self.start(consumer, topic, partition, &generation, stored);
                starts.push(start.with_context(|| format!("{topic}, partition {partition}"))?);
            }
        }
        let mut list = TopicPartitionList::new();
        for start in &starts {
            list.add_partition_offset(&start.topic, start.partition, Offset::Offset(start.next))?;
        }
        consumer.incremental_assign(&list)?;
        let mut state = self.state();
        // librdkafka remembers a pause across assignments, so either way it must be told.
        if state.is_paused { consumer.pause(&list) } else { consumer.resume(&list) }?;
        for read in starts {
            let cursors = state.cursors.entry(read.topic.clone()).or_default();
            cursors.insert(read.partition, Cursor { handed_on: read.next, read });
        }
        Ok(())
    }

    fn start(
        &self,
        consumer: &Consumer,
        topic: &str,
        partition: i32,
        generation: &str,
        stored: Option<&Position>,
    ) -> Result<Position> {
        let source = &self.source;
        source.liveness.beat("consumer");
        let range = consumer.fetch_watermarks(topic, partition, PATIENCE)?;
        let at = |next| Position {
            topic: topic.to_owned(),
            partition,
            generation: generation.to_owned(),
            next,
        };
        match decide(stored, generation, range, source.on_gap).map_err(anyhow::Error::msg)? {
            Start::Continue(next) => return Ok(at(next)),
            Start::New if range.0 > 0 => {
                tracing::warn!(
                    topic,
                    partition,
                    "starting at offset {}; earlier records are already deleted",
                    range.0
                );
            }
            Start::New => {}
            Start::Reread(reason) => {
                tracing::warn!(topic, partition, "reading from the start again: {reason}");
                source.metrics.kafka_rereads.with_label_values(&[topic]).inc();
            }
            Start::AfterGap(lost) => {
                tracing::error!(
                    topic,
                    partition,
                    "resuming at offset {}; {lost} offsets were deleted unread",
                    range.0
                );
                source
                    .metrics
                    .kafka_lost_offsets
                    .with_label_values(&[topic])
                    .inc_by(lost.unsigned_abs());
            }
        }
        let is_set = source.ask_store(source.store.set_position(stored.cloned(), at(range.0)))?;
        ensure!(is_set, "its position was changed meanwhile; starting again");
        Ok(at(range.0))
    }

    /// Records already fetched from these partitions are still saved. That is harmless, and the
    /// next owner reads them again from the stored position.
    fn revoke(&self, consumer: &Consumer, revoked: &TopicPartitionList) -> Result<()> {
        let mut state = self.state();
        let mut held = TopicPartitionList::new();
        for element in revoked.elements() {
            let cursors = state.cursors.get_mut(element.topic());
            if cursors.and_then(|cursors| cursors.remove(&element.partition())).is_some() {
                held.add_partition(element.topic(), element.partition());
            }
        }
        drop(state);
        Ok(consumer.incremental_unassign(&held)?)
    }
}

impl ConsumerContext for Context {
    fn rebalance(
        &self,
        consumer: &Consumer,
        event: RDKafkaRespErr,
        partitions: &mut TopicPartitionList,
    ) {
        let result = match event {
            RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS => {
                self.assign(consumer, partitions).inspect_err(|_| {
                    // The group waits for an answer, so take nothing and then leave.
                    let _ = consumer.incremental_assign(&TopicPartitionList::new());
                })
            }
            _ => self.revoke(consumer, partitions),
        };
        if let Err(fault) = result {
            self.state().fault.get_or_insert(fault);
        }
    }
}

impl ClientContext for Context {
    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            self.state().last_error = Some(reason.to_owned());
        }
    }
}
