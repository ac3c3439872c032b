//! Seals the buffer and commits it, one commit at a time and in order.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::buffer::{Buffer, Progress};
use crate::domain::CourseId;
use crate::metrics::Metrics;
use crate::store::{Commit, Receipt, Store};

/// How long records may wait for company. Fewer, larger commits rewrite fewer rows.
const LINGER: Duration = Duration::from_millis(250);
const SLOW_COMMIT: Duration = Duration::from_millis(250);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
const MAX_NOTED_COURSES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    /// For a command, whose user can act and run it again.
    Fail,
    /// For the daemon: the buffer fills, and the sources pause until the store is back.
    Retry,
}

/// The account of all of a writer's commits.
#[derive(Debug, Default)]
pub struct Written {
    pub receipt: Receipt,
    /// The first courses that events named.
    pub courses: BTreeSet<CourseId>,
}

pub struct Writer {
    store: Store,
    buffer: Buffer,
    progress_tx: watch::Sender<Progress>,
    on_error: OnError,
    metrics: Metrics,
}

impl Writer {
    /// Memory holds at most `max_records` in the buffer, as many being written, and a few batches a source.
    pub fn new(store: Store, max_records: usize, on_error: OnError, metrics: Metrics) -> Self {
        let (progress_tx, progress_rx) = watch::channel(Progress::default());
        Self {
            store,
            buffer: Buffer::new(max_records, progress_rx),
            progress_tx,
            on_error,
            metrics,
        }
    }

    pub fn buffer(&self) -> Buffer {
        self.buffer.clone()
    }

    /// Commits until `stop` is cancelled and the buffer is empty.
    pub async fn run(self, stop: CancellationToken) -> Result<Written> {
        let mut total = Written::default();
        loop {
            let gathering = async {
                self.buffer.until_filled().await;
                let _ = tokio::time::timeout(LINGER, self.buffer.until_urgent()).await;
            };
            stop.run_until_cancelled(gathering).await;
            if self.buffer.num_records() == 0 {
                return Ok(total);
            }
            let buffer = self.buffer.clone();
            let (ticket, commit) = tokio::task::spawn_blocking(move || buffer.seal()).await?;
            // Sealing made room.
            self.progress_tx.send_modify(|_| {});
            let (commit, started) = (Arc::new(commit), Instant::now());
            let receipt = self.commit(commit.clone(), &stop).await?;
            self.metrics.count_events(&commit);
            for (format, tally) in receipt {
                self.metrics.count_records(format, &tally);
                *total.receipt.entry(format).or_default() += &tally;
            }
            let is_strained = started.elapsed() > SLOW_COMMIT && self.buffer.num_records() > 0;
            self.progress_tx.send_replace(Progress { committed: ticket, is_strained });
            if total.courses.len() < MAX_NOTED_COURSES {
                let classes = commit.days.chunk_by(|(a, _), (b, _)| a.course == b.course);
                total.courses.extend(classes.map(|class| class[0].0.course.clone()));
            }
        }
    }

    async fn commit(&self, commit: Arc<Commit>, stop: &CancellationToken) -> Result<Receipt> {
        let mut pause = FIRST_RETRY;
        loop {
            let started = Instant::now();
            let result = self.store.commit(commit.clone()).await;
            self.metrics.store_writable.set(result.is_ok().into());
            match result {
                Err(error) if self.on_error == OnError::Retry && !stop.is_cancelled() => {
                    tracing::error!("{error:#}; ingest waits and tries again");
                    stop.run_until_cancelled(tokio::time::sleep(pause)).await;
                    pause = (pause * 2).min(LONGEST_RETRY);
                }
                result => {
                    self.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
                    return result;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::domain::{Format, IgnoreReason};
    use crate::ingest::{Batch, Origin};
    use crate::store::IfMissing;

    #[tokio::test]
    async fn ingest_is_strained_only_while_records_wait_behind_a_slow_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.db");
        let (settings, zone) = (Default::default(), Some(chrono_tz::UTC));
        let store = Store::open(path.to_str().unwrap(), &settings, zone, IfMissing::Create).await;
        let writer = Writer::new(store.unwrap(), 100, OnError::Fail, Metrics::default());
        let (buffer, mut progress_rx) = (writer.buffer(), writer.progress_tx.subscribe());
        tokio::spawn(writer.run(CancellationToken::new()));
        let push = || {
            let mut batch = Batch::new(Format::Native);
            let origin = Origin { source: "test".into(), unit: "line" };
            batch.add(&origin, 1, Ok(IgnoreReason::Empty.into()));
            buffer.push(batch)
        };
        let rival = rusqlite::Connection::open(&path).unwrap();
        for has_more in [true, false] {
            rival.execute_batch("BEGIN IMMEDIATE").unwrap();
            let slow = push();
            while buffer.num_records() > 0 {
                tokio::time::sleep(LINGER / 10).await;
            }
            tokio::time::sleep(2 * SLOW_COMMIT).await;
            let last = if has_more { push() } else { slow };
            rival.execute_batch("COMMIT").unwrap();
            // `committed` would hurry the next commit, which could then end before we look.
            progress_rx.wait_for(|it| it.committed >= slow).await.unwrap();
            assert_eq!(buffer.until_at_ease().now_or_never().is_none(), has_more);
            buffer.committed(last).await.unwrap();
            assert!(buffer.until_at_ease().now_or_never().is_some());
        }
    }
}
