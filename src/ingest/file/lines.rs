//! Text cut into blocks of whole lines, which threads can decode apart as JSON Lines.

use std::io::{self, Read};

use super::{BATCH_RECORDS, Chunk};
use crate::decode::{Decoder, MAX_DOCUMENT_BYTES};
use crate::ingest::{Batch, Origin};

/// A block then stays in a core's cache from being read until it is decoded.
pub(super) const BLOCK_BYTES: u64 = 256 << 10;

pub(super) struct Block {
    first_line: u64,
    num_lines: usize,
    bytes: Vec<u8>,
}

pub(super) fn blocks(mut input: impl Read) -> impl Iterator<Item = io::Result<Block>> {
    let mut unfinished_line = Vec::new();
    let mut next_line = 1;
    let mut ending: Option<Option<io::Error>> = None;
    std::iter::from_fn(move || {
        if let Some(error) = &mut ending {
            return error.take().map(Err);
        }
        let mut bytes = std::mem::take(&mut unfinished_line);
        // Only its last byte can be a line end, so a long line is not searched again and again.
        let searched = bytes.len().saturating_sub(1);
        bytes.reserve(BLOCK_BYTES as usize);
        let read = input.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes);
        if !matches!(read, Ok(0)) {
            // A final CR may be half of a CRLF, so it stays with the next block.
            let settled = bytes.trim_suffix(b"\r");
            let unsearched = settled.get(searched..).unwrap_or_default();
            unfinished_line = match memchr::memrchr2(b'\n', b'\r', unsearched) {
                Some(end) => bytes.split_off(searched + end + 1),
                None => std::mem::take(&mut bytes),
            };
            // Enough of an overlong line is kept for the decoder to refuse it, and its last byte.
            if let Some(last) =
                unfinished_line.len().checked_sub(1).filter(|it| *it > MAX_DOCUMENT_BYTES)
            {
                unfinished_line.drain(MAX_DOCUMENT_BYTES + 1..last);
            }
        }
        if !matches!(read, Ok(1..)) {
            ending = Some(read.err());
        }
        let block = Block { first_line: next_line, num_lines: count_lines(&bytes), bytes };
        next_line += block.num_lines as u64;
        Some(Ok(block))
    })
}

/// The lines that are not blank, without their ends.
pub(super) fn numbered(bytes: &[u8], first_line: u64) -> impl Iterator<Item = (u64, &[u8])> {
    let mut start = 0;
    let lines = line_ends(bytes).chain([bytes.len()]).map(move |end| {
        let line = &bytes[std::mem::replace(&mut start, end + 1)..end];
        line.trim_suffix(b"\r")
    });
    (first_line..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty())
}

impl Block {
    /// Only a file's last line can lack its end.
    pub fn is_unterminated(&self) -> bool {
        !matches!(self.bytes.last(), Some(b'\n' | b'\r'))
    }

    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        numbered(&self.bytes, self.first_line)
    }
}

impl Chunk for Block {
    fn decode(self, decoder: &Decoder, origin: &Origin) -> Batch {
        let mut batch = Batch::new(decoder.format.into());
        batch.events.reserve(self.num_lines.min(BATCH_RECORDS));
        for (number, line) in self.lines() {
            batch.decode(origin, number, decoder, line);
        }
        batch
    }
}

/// Counting one byte does not stop at each match, and few files have a CR.
fn count_lines(bytes: &[u8]) -> usize {
    match memchr::memchr(b'\r', bytes) {
        Some(_) => line_ends(bytes).count(),
        None => memchr::memchr_iter(b'\n', bytes).count(),
    }
}

/// The last byte of each LF, CRLF or bare CR.
fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
}
