//! CSV, with a record on each line. No field that we read holds a line end, and reading by lines
//! keeps one stray quote from swallowing every row after it.

use std::io::Read;

use anyhow::Result;
use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};

use super::{Feed, lines};
use crate::decode::{Decoded, Decoder, MAX_RECORD_BYTES, RecordFormat, Unreadable};
use crate::ingest::{Batch, Origin};
use crate::tables::Occurrences;

const MAX_COLUMNS: usize = 1024;

pub(super) struct Header {
    /// Anything above it is a title.
    line: u64,
    delimiter: u8,
    /// In lower case.
    names: Vec<String>,
}

struct Splitter {
    parser: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Header {
    /// The first line of `head` that some delimiter splits into the format's key columns.
    pub fn find(head: &[u8], format: RecordFormat) -> Option<Self> {
        let mut splitters = b",;\t|".map(|delimiter| (delimiter, Splitter::new(delimiter)));
        lines::numbered(head, 1).find_map(|(line, text)| {
            splitters.iter_mut().find_map(|(delimiter, splitter)| {
                let name = |cell| {
                    String::from_utf8_lossy(cell).trim_matches([' ', '"', '\u{a0}']).to_lowercase()
                };
                let names: Vec<String> = splitter.split(text).ok()?.into_iter().map(name).collect();
                let has_keys =
                    format.key_columns().iter().all(|key| names.iter().any(|it| it == key));
                has_keys.then_some(Self { line, delimiter: *delimiter, names })
            })
        })
    }

    fn decode(&self, cells: &[&[u8]], decoder: &Decoder) -> Result<Decoded, Unreadable> {
        if cells.iter().skip(self.names.len()).any(|cell| !is_blank(cell)) {
            return Err(Unreadable::malformed("it has more cells than the header"));
        }
        decoder.row(self.names.iter().map(String::as_str).zip(cells.iter().copied()))
    }

    /// As when two exports are joined end to end.
    fn is_repeated_in(&self, cells: &[&[u8]]) -> bool {
        self.names
            .iter()
            .zip(cells)
            .all(|(name, cell)| name.as_bytes().eq_ignore_ascii_case(cell.trim_ascii()))
    }
}

pub(super) fn read(
    input: impl Read,
    header: &Header,
    decoder: &Decoder,
    origin: &Origin,
    feed: &Feed,
) -> Result<()> {
    let mut splitter = Splitter::new(header.delimiter);
    let mut occurrences = Occurrences::default();
    for block in lines::blocks(input) {
        let mut batch = Batch::new(decoder.format.into());
        for (line, text) in block?.lines().filter(|(line, _)| *line > header.line) {
            let mut record = match splitter.split(text) {
                Ok(cells)
                    if cells.iter().all(|cell| is_blank(cell)) || header.is_repeated_in(&cells) =>
                {
                    continue;
                }
                Ok(cells) => header.decode(&cells, decoder),
                Err(unreadable) => Err(unreadable),
            };
            if let Ok(Decoded::Event { event, has_id: false, .. }) = &mut record {
                event.fingerprint = occurrences.number(event.fingerprint);
            }
            batch.add(origin, line, record);
        }
        feed.send(batch)?;
    }
    Ok(())
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let parser =
            ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        Self { parser, text: Vec::new(), ends: vec![0; MAX_COLUMNS] }
    }

    fn split(&mut self, line: &[u8]) -> Result<Vec<&[u8]>, Unreadable> {
        if line.len() > MAX_RECORD_BYTES {
            return Err(Unreadable::too_large());
        }
        self.parser.reset();
        self.text.resize(line.len() + 1, 0);
        let (_, _, written, ended) = self.parser.read_record(line, &mut self.text, &mut self.ends);
        // The empty input tells the parser that the line is over, even inside quotes.
        let (result, _, _, last) =
            self.parser.read_record(b"", &mut self.text[written..], &mut self.ends[ended..]);
        if result != ReadRecordResult::Record {
            return Err(Unreadable::malformed(format!("it has over {MAX_COLUMNS} cells")));
        }
        let ends = &self.ends[..ended + last];
        let starts = [0].into_iter().chain(ends.iter().copied());
        Ok(starts.zip(ends).map(|(start, &end)| &self.text[start..end]).collect())
    }
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}
