//! Gathers batches from any number of sources until the writer seals them for one commit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use dashmap::DashMap;
use tokio::sync::{Notify, watch};

use super::{Batch, DeadLetterTopic};
use crate::domain::{DayKey, Entry};
use crate::store::Commit;

#[derive(Clone)]
pub struct Buffer {
    shared: Arc<Shared>,
    progress_rx: watch::Receiver<Progress>,
    dead_letters: Option<Arc<DeadLetterTopic>>,
}

/// Names the commit that a batch will be in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

#[derive(Debug, thiserror::Error)]
#[error("the store's writer has stopped")]
pub struct WriterStopped;

/// Changes whenever the writer seals or commits.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub committed: Ticket,
    /// The last commit was slow, and more records were waiting when it ended.
    pub is_strained: bool,
}

struct Shared {
    /// Sources hold the read side for a whole batch, so a seal never parts events from positions.
    open: RwLock<Open>,
    max_records: usize,
    /// Someone is waiting for the next commit, so it should not linger.
    is_awaited: AtomicBool,
    changed: Notify,
}

#[derive(Default)]
struct Open {
    previous: Ticket,
    num_records: AtomicUsize,
    days: DashMap<DayKey, Vec<Entry>, foldhash::fast::RandomState>,
    rest: Mutex<Commit>,
}

impl Buffer {
    pub(super) fn new(max_records: usize, progress_rx: watch::Receiver<Progress>) -> Self {
        let (open, is_awaited, changed) = Default::default();
        let shared = Arc::new(Shared { open, max_records, is_awaited, changed });
        Self { shared, progress_rx, dead_letters: None }
    }

    /// Rejected records that are pushed through this handle go to the topic too.
    pub fn with_dead_letters(self, dead_letters: Option<Arc<DeadLetterTopic>>) -> Self {
        Self { dead_letters, ..self }
    }

    /// Never blocks or refuses: a source asks [`Self::is_full`] before it reads more.
    pub fn push(&self, batch: Batch) -> Ticket {
        if let Some(topic) = &self.dead_letters {
            batch.dead_letters.iter().for_each(|letter| topic.send(letter));
        }
        let open = self.open();
        // A position can move with no record, past transaction markers, and still needs a commit.
        let size = batch.num_records().max(batch.spans.len());
        open.num_records.fetch_add(size, Relaxed);
        for event in batch.events {
            let (key, entry) = event.into_entry(batch.format);
            open.days.entry(key).or_default().push(entry);
        }
        let mut rest = open.rest.lock().unwrap_or_else(PoisonError::into_inner);
        rest.facts.extend(batch.facts);
        rest.rejects.extend(batch.rejects);
        rest.spans.extend(batch.spans);
        *rest.receipt.entry(batch.format).or_default() += &batch.tally;
        self.shared.changed.notify_one();
        // An empty batch makes no commit, so it must not wait for one.
        Ticket(open.previous.0 + u64::from(size > 0))
    }

    pub fn num_records(&self) -> usize {
        self.open().num_records.load(Relaxed)
    }

    pub fn is_full(&self) -> bool {
        self.num_records() >= self.shared.max_records
    }

    pub async fn room(&self) -> Result<(), WriterStopped> {
        let mut progress_rx = self.progress_rx.clone();
        progress_rx.has_changed().map_err(|_| WriterStopped)?;
        progress_rx.wait_for(|_| !self.is_full()).await.map(drop).map_err(|_| WriterStopped)
    }

    pub fn is_committed(&self, ticket: Ticket) -> bool {
        self.progress_rx.borrow().committed >= ticket
    }

    /// Waits until the batch with this ticket is durable.
    pub async fn committed(&self, ticket: Ticket) -> Result<(), WriterStopped> {
        if !self.is_committed(ticket) {
            self.shared.is_awaited.store(true, Relaxed);
            self.shared.changed.notify_one();
        }
        let mut progress_rx = self.progress_rx.clone();
        progress_rx.wait_for(|it| it.committed >= ticket).await.map(drop).map_err(|_| WriterStopped)
    }

    /// Waits while the store struggles to keep up.
    pub async fn until_at_ease(&self) {
        let _ = self.progress_rx.clone().wait_for(|it| !it.is_strained).await;
    }

    pub(super) async fn until_filled(&self) {
        self.until(|| self.num_records() > 0).await;
    }

    pub(super) async fn until_urgent(&self) {
        let is_half_full = || self.num_records() * 2 >= self.shared.max_records;
        self.until(|| is_half_full() || self.shared.is_awaited.swap(false, Relaxed)).await;
    }

    /// Takes everything pushed so far.
    pub(super) fn seal(&self) -> (Ticket, Commit) {
        let mut open = self.shared.open.write().unwrap_or_else(PoisonError::into_inner);
        let ticket = Ticket(open.previous.0 + 1);
        let sealed = std::mem::replace(&mut *open, Open { previous: ticket, ..Open::default() });
        drop(open);
        let mut commit = sealed.rest.into_inner().unwrap_or_else(PoisonError::into_inner);
        commit.days.extend(sealed.days);
        commit.days.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        (ticket, commit)
    }

    async fn until(&self, is_met: impl Fn() -> bool) {
        while !is_met() {
            self.shared.changed.notified().await;
        }
    }

    fn open(&self) -> RwLockReadGuard<'_, Open> {
        self.shared.open.read().unwrap_or_else(PoisonError::into_inner)
    }
}
