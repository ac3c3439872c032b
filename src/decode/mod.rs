//! LMS records in, events and facts out. Names, addresses and texts go no further than here.

mod caliper;
mod canvas;
mod course_key;
mod deed;
mod json;
mod moodle_export;
mod moodle_log;
mod native;
mod occasion;
mod openedx;
mod scalar;
mod time;
mod xapi;

use std::sync::Arc;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use compact_str::CompactString;
use serde::Deserialize;

pub use caliper::{BadEnvelope, CALIPER_VERSIONS, CaliperPlaces, check_envelopes};
pub use canvas::{CanvasSettings, KeySet, KeySource};
pub use moodle_export::{Clue, Download, DownloadOptions, FieldOrder};
pub use moodle_log::MoodleIds;
pub use xapi::IssuedId;

use self::json::{Field, List, Raw};
use crate::domain::{CourseId, Event, Fact, Fingerprint, Format, IgnoreReason, RejectReason, Site};

/// The largest record. A Debezium row with its schema attached is about 8 kB.
pub const MAX_RECORD_BYTES: usize = 4 << 20;
/// The largest batch of records that is read whole, such as an envelope of 10,000 events.
pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// Takes each record of a document: its text, and what became of it.
pub type Emit<'a> = &'a mut dyn FnMut(&[u8], Result<Decoded, Unreadable>);

/// A format that records arrive in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RecordFormat {
    /// Weekwise's own: student, course, time, kind, count
    #[default]
    Native,
    /// Rows of Moodle's logstore_standard_log, bare or through Debezium
    MoodleLog,
    /// Moodle's log download, as CSV, XLSX or JSON
    MoodleExport,
    /// xAPI 1.0.3 and 2.0 statements
    Xapi,
    /// Caliper 1.1 or 1.2 events, bare or in envelopes
    Caliper,
    /// Canvas Live Events, in the Canvas or the Caliper format, signed or not
    Canvas,
    /// Lines of Open edX tracking logs
    Openedx,
}

#[derive(Clone, Debug)]
pub struct Decoder {
    pub format: RecordFormat,
    pub site: Site,
    pub zone: Tz,
    /// The course of records that name none.
    pub course: Option<CourseId>,
    pub moodle: MoodleIds,
    pub download: DownloadOptions,
    pub caliper: CaliperPlaces,
    pub canvas: CanvasSettings,
    /// For signed bodies, which are rejected without it.
    pub keys: Option<Arc<dyn KeySource>>,
    /// Only for refusing times far in the future, and expired signatures.
    pub now: DateTime<Utc>,
    /// When the transport received the record in hand, for a format that may leave its time out.
    pub arrival: Option<DateTime<Utc>>,
}

/// What a readable record turned out to be. It is accounted for once, under its variant; a fact
/// that rides along is saved as well.
#[derive(Clone, Debug, PartialEq)]
pub enum Decoded {
    Event {
        event: Event,
        /// Without an id of its own, equal rows of a table need telling apart.
        has_id: bool,
        fact: Option<Fact>,
    },
    Fact(Fact),
    Ignored(IgnoreReason, Option<Fact>),
}

/// The cause never quotes the record, so it is safe to log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub reason: RejectReason,
    pub cause: String,
}

impl RecordFormat {
    /// The columns by which a table's header row is known. None, if it never comes as a table.
    pub fn key_columns(self) -> &'static [&'static str] {
        match self {
            RecordFormat::Native => &["student", "time"],
            RecordFormat::MoodleLog => &["eventname", "timecreated"],
            _ => &[],
        }
    }
}

impl From<RecordFormat> for Format {
    fn from(format: RecordFormat) -> Self {
        match format {
            RecordFormat::Native => Format::Native,
            RecordFormat::MoodleLog => Format::MoodleLog,
            RecordFormat::MoodleExport => Format::MoodleExport,
            RecordFormat::Xapi => Format::Xapi,
            RecordFormat::Caliper => Format::Caliper,
            RecordFormat::Canvas => Format::Canvas,
            RecordFormat::Openedx => Format::Openedx,
        }
    }
}

impl Decoder {
    /// Decodes what a sender sends as one piece: a line, a Kafka record or an object of a file.
    /// It is one record, or an array or envelope of them.
    pub fn document(&self, document: &[u8], emit: Emit<'_>) {
        let text = match self.format {
            RecordFormat::Xapi => {
                return self.statements(document, None, &mut |text, _, it| emit(text, it));
            }
            RecordFormat::Openedx => openedx::without_prefix(document),
            _ => document,
        };
        match items(text) {
            Ok(Items::One(item)) => self.item(item, emit),
            Ok(Items::Array(items)) => items.iter().for_each(|Raw(item)| self.item(item, emit)),
            Err(unreadable) => emit(document, Err(unreadable)),
        }
    }

    /// A record, or an envelope of them.
    fn item(&self, item: &[u8], emit: Emit<'_>) {
        match self.format {
            RecordFormat::Caliper => caliper::item(self, item, emit),
            RecordFormat::Canvas => canvas::item(self, item, emit),
            _ => emit(item, self.json(item)),
        }
    }

    /// Decodes one record.
    fn json(&self, record: &[u8]) -> Result<Decoded, Unreadable> {
        if record.len() > MAX_RECORD_BYTES {
            return Err(Unreadable::too_large(MAX_RECORD_BYTES));
        }
        let record = trim(record);
        if matches!(record, [] | b"null") {
            return Ok(IgnoreReason::Empty.into());
        }
        match self.format {
            RecordFormat::Native => parse(record, |it: &native::Record| it.decode(self))?,
            RecordFormat::MoodleLog => parse(record, |it: &moodle_log::Row| it.decode(self))?,
            RecordFormat::MoodleExport => Err(Unreadable::malformed("a download is read whole")),
            RecordFormat::Xapi => xapi::decode(record, self),
            RecordFormat::Caliper | RecordFormat::Canvas => {
                parse(record, |event| self.caliper_event(event, record))?
            }
            RecordFormat::Openedx => parse(record, |it: &openedx::Line| it.decode(self))?,
        }
    }

    /// Canvas sends these too.
    fn caliper_event(&self, event: &caliper::Record, text: &[u8]) -> Result<Decoded, Unreadable> {
        let decoded = event.decode(self, text)?;
        match self.format {
            RecordFormat::Canvas => canvas::check_account(self, event.root_account(), decoded),
            _ => Ok(decoded),
        }
    }

    /// Decodes one row of a table, given as pairs of lower-case header and cell.
    pub fn row<'a>(
        &self,
        cells: impl Iterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Decoded, Unreadable> {
        if self.format == RecordFormat::MoodleLog {
            let mut row = moodle_log::Row::default();
            json::read_row(cells, &mut row)?;
            return row.decode(self);
        }
        let mut row = native::Record::default();
        json::read_row(cells, &mut row)?;
        row.decode(self)
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_site(&self.site)
    }

    /// An event's own id has the limits of any other id.
    fn fingerprint_of_id(&self, id: &str) -> Result<Fingerprint, Unreadable> {
        let id = Site::default().scope::<CompactString>(id);
        Ok(self.fingerprint().and(id.map_err(|problem| Unreadable::bad_value("id", problem))?))
    }
}

impl From<IgnoreReason> for Decoded {
    fn from(reason: IgnoreReason) -> Self {
        Decoded::Ignored(reason, None)
    }
}

impl Unreadable {
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self { reason: RejectReason::Malformed, cause: cause.into() }
    }

    pub fn too_large(limit: usize) -> Self {
        let cause = format!("it is over the limit of {} MiB", limit >> 20);
        Self { reason: RejectReason::TooLarge, cause }
    }

    fn missing(field: &str) -> Self {
        Self { reason: RejectReason::MissingField, cause: format!("`{field}` is missing") }
    }

    fn bad_value(field: &str, problem: impl std::fmt::Display) -> Self {
        Self { reason: RejectReason::BadValue, cause: format!("`{field}` {problem}") }
    }
}

enum Items<'a, T> {
    One(&'a [u8]),
    Array(Vec<T>),
}

fn items<'a, T: Field<'a> + Default>(document: &'a [u8]) -> Result<Items<'a, T>, Unreadable> {
    if document.len() > MAX_DOCUMENT_BYTES {
        return Err(Unreadable::too_large(MAX_DOCUMENT_BYTES));
    }
    match trim(document) {
        array @ [b'[', ..] => Ok(Items::Array(json::read::<List<T>>(array)?.unwrap_or_default())),
        item => Ok(Items::One(item)),
    }
}

fn trim(text: &[u8]) -> &[u8] {
    text.trim_prefix("\u{feff}".as_bytes()).trim_ascii()
}

/// Reads a JSON object and lends it to `take`, since a record is too large to move about.
fn parse<'a, T: Field<'a> + Default, R>(
    object: &'a [u8],
    take: impl FnOnce(&T) -> R,
) -> Result<R, Unreadable> {
    match object {
        [b'{', ..] => {
            let mut record = T::default();
            json::read_into(object, &mut record).map(|()| take(&record))
        }
        [0, ..] => Err(Unreadable::malformed(
            "it looks like Avro or Protobuf from a schema registry; have the connector write JSON",
        )),
        _ => Err(Unreadable::malformed("it is not a JSON object")),
    }
}

#[cfg(test)]
pub(crate) mod testing {
    use serde_json::Value;

    use super::*;

    pub fn decoder(format: RecordFormat) -> Decoder {
        Decoder {
            format,
            site: Site::default(),
            zone: chrono_tz::Europe::London,
            course: None,
            moodle: MoodleIds::default(),
            caliper: CaliperPlaces::default(),
            canvas: CanvasSettings::default(),
            keys: None,
            download: DownloadOptions::default(),
            now: "2026-10-01T00:00:00Z".parse().unwrap(),
            arrival: None,
        }
    }

    /// Sets one field. `path` has its steps separated by spaces.
    pub fn with(mut record: Value, path: &str, value: impl Into<Value>) -> Value {
        *path.split(' ').fold(&mut record, |part, step| &mut part[step]) = value.into();
        record
    }

    /// What became of each record of a document.
    pub fn describe_all(decoder: &Decoder, document: impl AsRef<[u8]>) -> Vec<String> {
        let mut lines = Vec::new();
        decoder.document(document.as_ref(), &mut |_, result| lines.push(describe(result)));
        lines
    }

    /// The fingerprints of a document whose records are all events.
    pub fn fingerprints(decoder: &Decoder, document: &impl ToString) -> Vec<Fingerprint> {
        let mut found = Vec::new();
        decoder.document(document.to_string().as_bytes(), &mut |_, result| match result {
            Ok(Decoded::Event { event, .. }) => found.push(event.fingerprint),
            other => panic!("{}", describe(other)),
        });
        found
    }

    /// An object with some of its fields replaced.
    pub fn merged(mut object: Value, changes: Value) -> Value {
        let Value::Object(changes) = changes else { panic!("{changes} is not an object") };
        object.as_object_mut().unwrap().extend(changes);
        object
    }

    /// One line that says what became of a record.
    pub fn describe(result: Result<Decoded, Unreadable>) -> String {
        let fact = |fact: Fact| format!("{:?} of {}", fact.change, fact.student);
        let and =
            |extra: Option<Fact>| extra.map_or(String::new(), |it| format!(" + {}", fact(it)));
        match result {
            Ok(Decoded::Event {
                event: Event { student, course, day, kind, count, .. },
                fact,
                ..
            }) => {
                format!("{count} {} by {student} in {course} on {day}{}", kind.name(), and(fact))
            }
            Ok(Decoded::Fact(only)) => fact(only),
            Ok(Decoded::Ignored(reason, fact)) => format!("ignored {}{}", reason.name(), and(fact)),
            Err(Unreadable { reason, cause }) => format!("{}: {cause}", reason.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::testing::{decoder, describe, describe_all};
    use super::*;

    #[test]
    fn what_is_not_a_record_says_why() {
        let check = |record: &[u8], expected: &str| {
            let found = describe(decoder(RecordFormat::Native).json(record));
            assert!(found.starts_with(expected), "{found}");
        };
        check(b" null ", "ignored empty");
        check(b"[1,2,3]", "malformed: it is not a JSON object");
        check(b"\0\0\0\0\x07abc", "malformed: it looks like Avro");
        check(br#"{"student":"1""#, "malformed: the JSON is cut short");
        check(br#"{"student":"1"} x"#, "malformed: it is not valid JSON, at byte 17");
        check(&vec![b' '; MAX_RECORD_BYTES + 1], "too_large");
        check(format!(r#"{{"student":{}"#, "[".repeat(100_000)).as_bytes(), "malformed");
    }

    #[test]
    fn an_array_is_a_batch_of_records() {
        let event = r#"{"student":7,"course":"C","time":"2026-03-02"}"#;
        let check = |document: String, expected: &[&str]| {
            assert_eq!(describe_all(&decoder(RecordFormat::Native), document), expected);
        };
        let (counted, refused) =
            ("1 other by 7 in C on 2026-03-02", "malformed: it is not a JSON object");
        check(
            format!("\u{feff} [{event}, 3, [{event}], {event}]"),
            &[counted, refused, refused, counted],
        );
        check("[]".into(), &[]);
        check(format!("[{event}"), &["malformed: the JSON is cut short"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn odd_values_never_panic_and_are_never_quoted(
            values in proptest::collection::vec(
                r#"-?[1-9][0-9]{0,22}|[1-9]e[0-9]{1,3}|null|true|\[\]|\{\}|"[-0-9T:+. ]{0,26}"|"SECRET""#, 5)
        ) {
            let [a, b, c, d, e] = values.as_slice() else { unreachable!() };
            let native = format!(r#"{{"student":{a},"course":{b},"time":{c},"count":{d},"id":{e}}}"#);
            let moodle = format!(
                r#"{{"eventname":"\\core\\event\\user_graded","userid":{a},"courseid":{b},"timecreated":{c},"relateduserid":{d},"other":{e}}}"#
            );
            for (format, record) in [(RecordFormat::Native, native), (RecordFormat::MoodleLog, moodle)] {
                if let Err(unreadable) = decoder(format).json(record.as_bytes()) {
                    prop_assert!(!unreadable.cause.contains("SECRET"));
                }
            }
        }
    }
}
