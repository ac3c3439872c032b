//! Hands batches to the buffer from blocking threads.

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use tokio::runtime::Handle;

use super::{Batch, Buffer, MAX_LISTED_REJECTS, Ticket, file};
use crate::decode::Decoder;
use crate::domain::Tally;
use crate::store::Reject;

/// It waits while the buffer is full.
pub struct Feed {
    buffer: Buffer,
    runtime: Handle,
    fed: Mutex<Fed>,
}

/// What a feed has handed over.
#[derive(Debug, Default)]
pub struct Fed {
    pub last_ticket: Ticket,
    /// Received, ignored and rejected. The rest is known only to the commit.
    pub tally: Tally,
    /// The first rejects, in order of place.
    pub rejects: Vec<Reject>,
}

impl Feed {
    /// Call it on the runtime; use it off the runtime.
    pub fn new(buffer: Buffer) -> Self {
        Self { buffer, runtime: Handle::current(), fed: Mutex::default() }
    }

    pub fn send(&self, batch: Batch) -> Result<()> {
        batch.held_up.clone().map_or(Ok(()), Err)?;
        self.runtime.block_on(self.buffer.room())?;
        let (tally, rejects) = (batch.tally().clone(), batch.rejects().to_vec());
        let ticket = self.buffer.push(batch);
        let mut fed = self.fed.lock().unwrap_or_else(PoisonError::into_inner);
        fed.last_ticket = fed.last_ticket.max(ticket);
        fed.tally += &tally;
        if !rejects.is_empty() {
            fed.rejects.extend(rejects);
            fed.rejects.sort_by(|a, b| (&a.source, a.number).cmp(&(&b.source, b.number)));
            fed.rejects.truncate(MAX_LISTED_REJECTS);
        }
        Ok(())
    }

    pub fn finish(self) -> Fed {
        self.fed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends all of a file, or of a request's body. `name` places any rejects.
    pub fn read(&self, name: &str, input: impl Read + Send, decoder: &Decoder) -> Result<()> {
        file::read(name, input, decoder, &|batch| self.send(batch))
    }
}
