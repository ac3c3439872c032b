//! Streams a file, or a request's body, into the buffer.

mod documents;
mod lines;
mod rows;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;
use tokio::runtime::Handle;

use super::{Batch, Buffer, MAX_LISTED_REJECTS, Origin, Ticket};
use crate::decode::Decoder;
use crate::domain::{CourseId, Tally};
use crate::store::Reject;

/// How much of a file is looked at to tell its layout.
const HEAD_BYTES: u64 = 64 << 10;
const MAX_NOTED_COURSES: usize = 10_000;
/// Records in a batch, where a source makes them one by one.
pub const BATCH_RECORDS: usize = 8192;

/// Hands batches to the buffer from blocking threads, waiting while it is full.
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
    /// The first courses that events named.
    pub courses: BTreeSet<CourseId>,
}

/// Records that have been cut from the input but not yet decoded.
trait Chunk: Send {
    fn decode(self, decoder: &Decoder, origin: &Origin) -> Batch;
}

impl Feed {
    /// Call it on the runtime; use it off the runtime.
    pub fn new(buffer: Buffer) -> Self {
        Self { buffer, runtime: Handle::current(), fed: Mutex::default() }
    }

    pub fn send(&self, batch: Batch) -> Result<()> {
        self.runtime.block_on(self.buffer.room())?;
        let (tally, rejects) = (batch.tally().clone(), batch.rejects().to_vec());
        let courses: foldhash::HashSet<&CourseId> =
            batch.events.iter().map(|event| &event.course).collect();
        let courses: Vec<CourseId> = courses.into_iter().cloned().collect();
        let ticket = self.buffer.push(batch);
        let mut fed = self.fed.lock().unwrap_or_else(PoisonError::into_inner);
        fed.last_ticket = fed.last_ticket.max(ticket);
        fed.tally += &tally;
        if fed.courses.len() < MAX_NOTED_COURSES {
            fed.courses.extend(courses);
        }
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

    /// Reads JSON Lines, a JSON array, indented JSON or CSV. `name` places any rejects.
    pub fn read(&self, name: &str, input: impl Read + Send, decoder: &Decoder) -> Result<()> {
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut head = Vec::new();
        // What came before a read error is still worth keeping, so the error waits its turn.
        let head_result = text.by_ref().take(HEAD_BYTES).read_to_end(&mut head);
        let layout = Layout::of(&head);
        let header =
            matches!(layout, Layout::Table).then(|| rows::Header::find(&head, decoder.format));
        let rest: Box<dyn Read + Send + '_> = match head_result {
            Ok(_) => Box::new(text),
            Err(error) => Box::new(Failing(Some(error))),
        };
        let input = Cursor::new(head).chain(rest);
        let origin = Origin { source: name.to_owned(), unit: "line" };
        match layout {
            Layout::Lines => self.decode_all(lines::blocks(input), decoder, &origin),
            Layout::Documents => {
                self.decode_all(documents::groups(BufReader::new(input)), decoder, &origin)
            }
            Layout::Table => {
                let header = header.flatten().with_context(|| {
                    let columns = decoder.format.key_columns().join("` and `");
                    format!("{name} is neither JSON nor CSV with the columns `{columns}`")
                })?;
                rows::read(input, &header, decoder, &origin, self)
            }
        }
        .with_context(|| format!("cannot read {name} to its end"))
    }

    fn decode_all<C: Chunk>(
        &self,
        chunks: impl Iterator<Item = io::Result<C>> + Send,
        decoder: &Decoder,
        origin: &Origin,
    ) -> Result<()> {
        chunks.par_bridge().try_for_each(|chunk| self.send(chunk?.decode(decoder, origin)))
    }
}

/// Unpacks `input` if it is gzip.
pub fn gunzip<'a>(input: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let is_gzip = input.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) })
}

enum Layout {
    Lines,
    Documents,
    Table,
}

impl Layout {
    /// A damaged first line must not decide the layout of a whole file of good ones.
    fn of(head: &[u8]) -> Self {
        let lines = head.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
        let mut lines = lines.filter(|line| !line.is_empty()).take(20);
        match head.trim_ascii_start() {
            [] => Layout::Lines,
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => {
                Layout::Documents
            }
            _ if lines.clone().next() == Some(b"{") => Layout::Documents,
            _ if lines.clone().any(|line| matches!(line, [b'{', .., b'}'])) => Layout::Lines,
            [b'{', ..] => Layout::Documents,
            _ if lines.any(|line| line.starts_with(b"{")) => Layout::Lines,
            _ => Layout::Table,
        }
    }
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
