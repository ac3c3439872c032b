//! The objects of a JSON array, or indented objects one after another. They are found by their
//! braces and not by parsing, so that an object with bad JSON inside costs only itself.

use std::io::{self, BufRead};

use super::Chunk;
use crate::decode::{Decoder, MAX_DOCUMENT_BYTES};
use crate::ingest::{Batch, Origin};

/// Well past what the decoder accepts.
const MAX_DEPTH: usize = 1024;
const GROUP_BYTES: usize = 1 << 20;

/// Objects, each with the line it starts on.
#[derive(Default)]
pub(super) struct Group(Vec<(u64, Vec<u8>)>);

#[derive(Default)]
struct Scanner {
    lines_passed: u64,
    start_line: u64,
    record: Vec<u8>,
    /// The opening bracket of each object and array that the scan is inside.
    open: Vec<u8>,
    /// The last byte outside a string that was not white space.
    last_sign: u8,
    /// Whether an array of records has begun and not ended.
    in_array: bool,
    in_string: bool,
    is_escaped: bool,
}

pub(super) fn groups(mut input: impl BufRead) -> impl Iterator<Item = io::Result<Group>> {
    let mut scanner = Scanner::default();
    let mut ending: Option<Option<io::Error>> = None;
    std::iter::from_fn(move || {
        if let Some(error) = &mut ending {
            return error.take().map(Err);
        }
        let mut group = Group::default();
        let mut num_scanned = 0;
        while num_scanned < GROUP_BYTES && ending.is_none() {
            match input.fill_buf() {
                Ok([]) => {
                    ending = Some(scanner.unfinished().map(io::Error::other));
                    scanner.end_record(&mut group);
                }
                Ok(bytes) => {
                    let length = bytes.len();
                    scanner.scan_all(bytes, &mut group);
                    input.consume(length);
                    num_scanned += length;
                }
                Err(error) => ending = Some(Some(error)),
            }
        }
        Some(Ok(group))
    })
}

impl Scanner {
    fn scan_all(&mut self, mut bytes: &[u8], group: &mut Group) {
        while let [byte, rest @ ..] = bytes {
            self.scan(*byte, group);
            bytes = rest;
            // Most bytes are inside strings, where only these three matter.
            if self.in_string && !self.is_escaped {
                let plain = memchr::memchr3(b'"', b'\\', b'\n', bytes).unwrap_or(bytes.len());
                self.keep(&bytes[..plain]);
                bytes = &bytes[plain..];
            }
        }
    }

    fn scan(&mut self, byte: u8, group: &mut Group) {
        if byte == b'\n' {
            self.lines_passed += 1;
            // No string spans lines, so a lost quote spoils no more than its own.
            self.in_string = false;
        }
        // Where a key belongs, a brace can only start the record after one that wasn't closed.
        if byte == b'{'
            && !self.in_string
            && self.open.last() == Some(&b'{')
            && self.last_sign != b':'
        {
            self.open.clear();
        }
        if self.open.is_empty() && !self.in_string {
            let is_separator = matches!(byte, b'[' | b']' | b',') || byte.is_ascii_whitespace();
            if is_separator || byte == b'{' {
                self.end_record(group);
            }
            if is_separator {
                self.in_array = byte == b'[' || self.in_array && byte != b']';
                return;
            }
        }
        if self.record.is_empty() {
            self.start_line = self.lines_passed + 1;
        }
        self.keep(&[byte]);
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' if self.in_string => self.is_escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' if self.open.len() < MAX_DEPTH => self.open.push(byte),
            b']' => drop(self.open.pop_if(|open| *open == b'[')),
            b'}' => {
                self.open.truncate(self.open.iter().rposition(|open| *open == b'{').unwrap_or(0))
            }
            _ => {}
        }
        if !self.in_string && !byte.is_ascii_whitespace() {
            self.last_sign = byte;
        }
    }

    /// Enough of an overlong record is kept for the decoder to refuse it.
    fn keep(&mut self, bytes: &[u8]) {
        if self.record.len() <= MAX_DOCUMENT_BYTES {
            self.record.extend_from_slice(bytes);
        }
    }

    /// What the end of the input has cut short.
    fn unfinished(&self) -> Option<String> {
        if !self.open.is_empty() {
            return Some(format!("the object on line {} never ends", self.start_line));
        }
        self.in_array.then(|| "the array is cut short, with no closing bracket".to_owned())
    }

    fn end_record(&mut self, group: &mut Group) {
        if !self.record.is_empty() {
            group.0.push((self.start_line, self.record.clone()));
            self.record.clear();
        }
    }
}

impl Chunk for Group {
    fn decode(self, decoder: &Decoder, origin: &Origin) -> Batch {
        let mut batch = Batch::new(decoder.format.into());
        for (line, record) in self.0 {
            batch.decode(origin, line, decoder, &record);
        }
        batch
    }
}
