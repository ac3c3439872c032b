use std::io::Write;

use tokio_util::sync::CancellationToken;

use super::*;
use crate::decode::testing::decoder;
use crate::decode::{MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES};
use crate::domain::{Format, Tally};
use crate::ingest::{Feed, OnError, Writer};
use crate::metrics::Metrics;
use crate::store::{IfMissing, Store};

const A: &str = r#"{"student":"007","course":"C","time":"2026-03-02T10:00:00Z"}"#;
const B: &str = r#"{"student":"é}\"","course":"C","time":"2026-03-02T11:00:00Z"}"#;

struct Imported {
    tally: Tally,
    rejected_lines: Vec<u64>,
    error: Option<String>,
}

/// Reads the files in turn into one new store, through a buffer far smaller than a block.
fn import(files: &[&[u8]]) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let store = runtime.block_on(Store::open(
        path.to_str().unwrap(),
        &Default::default(),
        Some(chrono_tz::UTC),
        IfMissing::Create,
    ));
    let writer = Writer::new(store.unwrap(), 100, OnError::Fail, Metrics::default());
    let feed = runtime.block_on(async { Feed::new(writer.buffer()) });
    let stop = CancellationToken::new();
    let writing = runtime.spawn(writer.run(stop.clone()));
    let decoder = decoder(RecordFormat::Native);
    let read =
        files.iter().try_for_each(|file| feed.read("file", gunzip(*file).unwrap(), &decoder));
    stop.cancel();
    let mut written = runtime.block_on(writing).unwrap().unwrap();
    let tally = written.receipt.remove(&Format::Native).unwrap_or_default();
    let accounted =
        tally.counted + tally.facts + tally.duplicate + tally.num_ignored() + tally.num_rejected();
    assert_eq!(tally.received, accounted);
    let rejected_lines = feed.finish().rejects.iter().map(|reject| reject.number).collect();
    Imported { tally, rejected_lines, error: read.err().map(|error| format!("{error:#}")) }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn many_lines(count: usize, line_end: &str) -> String {
    (0..count).map(|id| format!(r#"{{"id":{id},{}{line_end}"#, &A[1..])).collect()
}

#[test]
fn every_layout_of_the_same_events_is_the_same_events() {
    let lines = format!("{A}\n{B}\n");
    let indented = |record: &str| format!("{:#}", record.parse::<serde_json::Value>().unwrap());
    let table = "student,course,time\n007,C,2026-03-02T10:00:00Z\n\"é}\"\"\",C,2026-03-02 11:00\n";
    let layouts = [
        format!("\u{feff}{A}\r\n\r\n{B}").into_bytes(),
        format!("{A}\r{B}\r").into_bytes(),
        format!("[{A},{B}]").into_bytes(),
        format!("[\n{A},\n{B}\n]\n").into_bytes(),
        format!("{}\n{}", indented(A), indented(B)).into_bytes(),
        [gzip(format!("{A}\n").as_bytes()), gzip(B.as_bytes())].concat(),
        format!("{{\n\"tags\": [\n{{\"k\": 1}}\n],{}\n{}", &A[1..], indented(B)).into_bytes(),
        table.replace("course,", "note,course,").replace(",C,", ",\"one\r\ntwo\",C,").into_bytes(),
        table.into(),
        format!(
            "Export\r\r{}",
            table.replace(',', ";").replace('\n', "\r").replace("student", " Student")
        )
        .into_bytes(),
        format!("\u{feff}{table},,\nstudent,course,time\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    ];
    for layout in layouts {
        let Imported { tally, error, .. } = import(&[lines.as_bytes(), &layout]);
        let text = String::from_utf8_lossy(&layout);
        assert_eq!(
            (tally.received, tally.counted, tally.duplicate, error),
            (4, 2, 2, None),
            "{text}"
        );
    }
}

#[test]
fn equal_rows_of_a_table_are_separate_events_however_often_it_is_imported() {
    let table = b"student,course,time\n1,C,2026-03-02\n1,C,2026-03-02\n";
    let tally = import(&[table, table]).tally;
    assert_eq!((tally.counted, tally.duplicate), (2, 2));
}

#[test]
fn a_bad_record_costs_only_itself_and_is_placed() {
    let check = |file: String, lines: &[u64]| {
        let imported = import(&[file.as_bytes()]);
        assert_eq!((imported.tally.counted, imported.rejected_lines.as_slice()), (2, lines));
    };
    check(format!("[INFO] started\n{{\"student\":\n{A}\n\n[1]\n{B}"), &[1, 2, 5]);
    check(format!("[\n{A},\n{{\"student\": oops}},\n7,\n{B},\n{{\"stud"), &[3, 4, 6]);
    check(format!("[\n{},\n{A},\n{{\"a\":[1}},\n{B}]", &A[..A.len() - 1]), &[2, 4]);
    check(
        "student,course,time,kind\n1,C,2026-03-02\n2,C,2026-03-02,quiz\n3,C,2026-03-02".into(),
        &[4],
    );
    check("student,course,time,note\n1,C,2026-03-02,\"open\n2,C,2026-03-02,\n3,C,2026-03-02,\"fine\"\n".into(), &[2]);
    check(format!("{A}\n{}\n{B}", "x".repeat(3 * MAX_RECORD_BYTES)), &[2]);
    check(format!("{A}\r{}\r{B}", "x".repeat(MAX_DOCUMENT_BYTES + (3 << 20))), &[2]);
    check(
        "student,course,time\n1,C,2026-03-02\n\"2,C,2026-03-02\n3,C,2026-03-02,9\n4,C,2026-03-02\n"
            .into(),
        &[3, 4],
    );
}

#[test]
fn lines_are_numbered_across_blocks() {
    for line_end in ["\n", "\r\n", "\r"] {
        let imported = import(&[format!("{}oops", many_lines(19_000, line_end)).as_bytes()]);
        assert_eq!((imported.tally.counted, imported.rejected_lines), (19_000, vec![19_001]));
    }
}

#[test]
fn a_table_of_many_blocks_keeps_its_quoted_line_ends_and_its_equal_rows() {
    // The second line of each note would be rejected if a block that began with it were read alone.
    let row =
        "007,C,2026-03-02T10:00:00Z,\"a long note, so that most blocks end inside it\n\"\"\"\n";
    let rows = [row, &row.replace("007", "008")].map(|row| row.repeat(12_000)).concat();
    let table = format!("student,course,time,note\n{rows}");
    let Imported { tally, .. } = import(&[table.as_bytes(), table.as_bytes()]);
    assert_eq!((tally.received, tally.counted, tally.duplicate), (48_000, 24_000, 24_000));
}

#[test]
fn a_cut_gzip_file_keeps_what_it_has_and_fails() {
    for count in [500, 15_000] {
        let packed = gzip(many_lines(count, "\n").as_bytes());
        let imported = import(&[&packed[..packed.len() / 2]]);
        assert!(imported.error.unwrap().starts_with("cannot read file to its end"));
        assert!(imported.tally.counted > 0 && imported.rejected_lines.is_empty());
    }
}

#[test]
fn a_file_of_something_else_is_refused_whole() {
    let error = import(&[b"name,grade\nx,1\n"]).error.unwrap();
    assert_eq!(error, "file is neither JSON nor CSV with the columns `student` and `time`");
}

#[test]
fn an_array_may_start_with_anything() {
    for start in ["[\n null,", "[null,", "[\n 7,"] {
        let file = format!("{start}\n{{\n{},\n{B}\n]", &A[1..]);
        let Imported { tally, error, .. } = import(&[file.as_bytes()]);
        assert_eq!((tally.received, tally.counted, error), (3, 2, None), "{file}");
    }
}

#[test]
fn an_array_cut_between_records_keeps_what_it_has_and_fails() {
    for end in ["", ",", ",\n"] {
        let imported = import(&[format!("[{A},\n{B}{end}").as_bytes()]);
        assert_eq!(imported.tally.counted, 2);
        assert!(
            imported.error.unwrap().ends_with("the array is cut short, with no closing bracket")
        );
    }
}
