//! Sources decode records into batches, the buffer gathers them, and its writer commits them.

mod batch;
mod buffer;
pub mod file;
pub mod kafka;
mod writer;

pub use batch::{Batch, MAX_LISTED_REJECTS, Origin};
pub use buffer::{Buffer, Ticket, WriterStopped};
pub use writer::{OnError, Writer};
