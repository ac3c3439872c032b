//! Sources decode records into batches, the buffer gathers them, and its writer commits them.

mod batch;
mod buffer;
mod dead_letters;
mod feed;
pub mod file;
pub mod kafka;
mod keys;
mod writer;

pub use batch::{Batch, DeadLetter, MAX_LISTED_REJECTS, Origin};
pub use buffer::{Buffer, Ticket, WriterStopped};
pub use dead_letters::DeadLetterTopic;
pub use feed::{Fed, Feed};
pub use keys::{KeyRing, KeysUnavailable};
pub use writer::{OnError, Writer, Written};
