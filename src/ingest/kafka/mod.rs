//! The Kafka source. The store holds the only positions that count; the consumer group only
//! shares out the partitions.

mod assignment;
mod backlog;
mod fetched;
mod inspect;
mod session;
mod stall;
mod start;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rdkafka::ClientConfig;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::backlog::Backlog;
use self::backlog::Survey;
pub use self::inspect::{Inspected, inspect};
use self::session::Session;
use super::Buffer;
use crate::config::{Config, KafkaSource, OnGap};
use crate::decode::Decoder;
use crate::kafka::{client_config, creation_error};
use crate::liveness::Liveness;
use crate::metrics::Metrics;
use crate::store::Store;

/// How long a question to a broker or the store may take.
const PATIENCE: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(10);
/// One thread cannot poll fast enough for more.
const MAX_DECODING_THREADS: usize = 4;

const DEFAULT_PROPERTIES: &[(&str, &str)] = &[
    ("group.protocol", "classic"),
    // The default of a second leaves the consumer idle whenever its queue has filled.
    ("fetch.queue.backoff.ms", "2"),
    // A fetch is unpacked all at once, to over ten times its size. A larger batch still comes alone.
    ("fetch.max.bytes", "1048576"),
    ("max.partition.fetch.bytes", "131072"),
    ("queued.max.messages.kbytes", "4096"),
    ("check.crcs", "true"),
    ("topic.metadata.refresh.interval.ms", "30000"),
];

/// Each default gives way to another property of the operator's: one that it must not be less than,
/// and its own other name.
const RIVAL_PROPERTIES: [(&str, &str); 2] = [
    ("fetch.max.bytes", "message.max.bytes"),
    ("max.partition.fetch.bytes", "fetch.message.max.bytes"),
];

const FIXED_PROPERTIES: &[(&str, &str)] = &[
    ("enable.auto.commit", "false"),
    ("auto.commit.enable", "false"),
    ("enable.auto.offset.store", "false"),
    // Either automatic choice would hide a loss.
    ("auto.offset.reset", "error"),
    ("isolation.level", "read_committed"),
    ("enable.partition.eof", "false"),
];

pub struct Source {
    client: ClientConfig,
    /// By topic.
    decoders: BTreeMap<String, Decoder>,
    on_gap: OnGap,
    store: Store,
    buffer: Buffer,
    metrics: Metrics,
    runtime: Handle,
    /// Its own, since the shared pool's threads may be waiting for room in the buffer.
    decoding_pool: ThreadPool,
    liveness: Liveness,
    /// The newest survey whose ends the store has reached.
    cleared_tx: watch::Sender<Option<Arc<Survey>>>,
}

impl Source {
    pub fn new(
        config: &Config,
        decoder: impl Fn(&KafkaSource) -> Decoder,
        store: Store,
        buffer: Buffer,
        metrics: Metrics,
        liveness: Liveness,
    ) -> Result<Self> {
        let kafka = &config.kafka;
        let mut client = client_config(kafka, DEFAULT_PROPERTIES, FIXED_PROPERTIES)?;
        client.set("group.id", &kafka.group);
        let is_given = |name: &str| kafka.properties.contains_key(name);
        for (default, rival) in RIVAL_PROPERTIES {
            if is_given(rival) && !is_given(default) {
                client.remove(default);
            }
        }
        // An SQLite store has one daemon. Under a fixed name it takes its partitions back at once
        // after a crash, and a second daemon cannot quietly take half of them.
        if !store.is_shared() && client.get("group.instance.id").is_none() {
            client.set("group.instance.id", "weekwise-embedded");
        }
        // The newer group protocol refuses a strategy, and is incremental as it is.
        if client.get("group.protocol") == Some("classic") {
            client.set("partition.assignment.strategy", "cooperative-sticky");
        }
        client.create_native_config().map_err(creation_error)?;
        let decoders = kafka.sources.iter().map(|source| (source.topic.clone(), decoder(source)));
        Ok(Self {
            client,
            decoders: decoders.collect(),
            on_gap: kafka.on_gap,
            store,
            buffer,
            metrics,
            runtime: Handle::current(),
            decoding_pool: ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads().min(MAX_DECODING_THREADS))
                .thread_name(|index| format!("decoding-{index}"))
                // The session finds its batch missing, and starts again from the store's positions.
                .panic_handler(drop)
                .build()?,
            liveness,
            cleared_tx: watch::Sender::new(None),
        })
    }

    pub fn backlog(&self) -> Backlog {
        Backlog(self.cleared_tx.subscribe())
    }

    /// Consumes until `stop`, blocking its thread. Whatever goes wrong, the cure is the same: a new
    /// consumer that starts from the store's positions.
    pub fn consume(self: &Arc<Self>, stop: &CancellationToken) {
        let mut pause = FIRST_RETRY;
        while !stop.is_cancelled() {
            self.liveness.beat("consumer");
            let started = std::time::Instant::now();
            let Err(error) = Session::run(self, stop) else { break };
            tracing::error!("not reading Kafka: {error:#}");
            pause = if started.elapsed() > LONGEST_RETRY {
                FIRST_RETRY
            } else {
                (pause * 2).min(LONGEST_RETRY)
            };
            self.rest(pause, stop);
        }
    }

    fn rest(&self, pause: Duration, stop: &CancellationToken) {
        self.runtime.block_on(stop.run_until_cancelled(async { tokio::time::sleep(pause).await }));
    }

    fn ask_store<T>(&self, question: impl Future<Output = Result<T>>) -> Result<T> {
        let answer =
            self.runtime.block_on(async { tokio::time::timeout(PATIENCE * 6, question).await });
        answer.map_err(|_| anyhow::anyhow!("the store did not answer in time"))?
    }
}
