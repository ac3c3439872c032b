//! LMS records in, events and facts out. Names, addresses and texts go no further than here.

mod moodle_log;
mod native;
mod scalar;
mod time;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Deserialize;
use serde::de::value::{BorrowedBytesDeserializer, MapDeserializer};

pub use moodle_log::MoodleIds;

use crate::domain::{CourseId, Event, Fact, Fingerprint, Format, IgnoreReason, RejectReason, Site};

/// The largest record. A Debezium row with its schema attached is about 8 kB.
pub const MAX_RECORD_BYTES: usize = 4 << 20;

/// A format that records arrive in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RecordFormat {
    /// Weekwise's own: student, course, time, kind, count
    #[default]
    Native,
    /// Rows of Moodle's logstore_standard_log, bare or through Debezium
    MoodleLog,
}

#[derive(Clone, Debug)]
pub struct Decoder {
    pub format: RecordFormat,
    pub site: Site,
    pub zone: Tz,
    /// The course of records that name none.
    pub course: Option<CourseId>,
    pub moodle: MoodleIds,
    /// Only for refusing times far in the future.
    pub now: DateTime<Utc>,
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
    /// The columns by which a table's header row is known.
    pub fn key_columns(self) -> &'static [&'static str] {
        match self {
            RecordFormat::Native => &["student", "time"],
            RecordFormat::MoodleLog => &["eventname", "timecreated"],
        }
    }
}

impl From<RecordFormat> for Format {
    fn from(format: RecordFormat) -> Self {
        match format {
            RecordFormat::Native => Format::Native,
            RecordFormat::MoodleLog => Format::MoodleLog,
        }
    }
}

impl Decoder {
    /// Decodes one JSON object.
    pub fn json(&self, record: &[u8]) -> Result<Decoded, Unreadable> {
        if record.len() > MAX_RECORD_BYTES {
            return Err(Unreadable::too_large());
        }
        let record = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record).trim_ascii();
        match record {
            [] | b"null" => return Ok(IgnoreReason::Empty.into()),
            [b'{', ..] => {}
            [0, ..] => {
                return Err(Unreadable::malformed(
                    "it looks like Avro or Protobuf from a schema registry; have the connector write JSON",
                ));
            }
            _ => return Err(Unreadable::malformed("it is not a JSON object")),
        }
        let mut json = serde_json::Deserializer::from_slice(record);
        let decoded = self.fields(&mut json).map_err(invalid_json)?;
        json.end().map_err(invalid_json)?;
        decoded
    }

    /// Decodes one row of a table, given as pairs of lower-case header and cell.
    pub fn row<'a>(
        &self,
        cells: impl Iterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Decoded, Unreadable> {
        let cells = cells.map(|(header, cell)| (header, BorrowedBytesDeserializer::new(cell)));
        self.fields(MapDeserializer::<_, serde::de::value::Error>::new(cells))
            .map_err(|_| Unreadable::malformed("a column is repeated or holds nested data"))?
    }

    fn fields<'a, D: serde::Deserializer<'a>>(
        &self,
        fields: D,
    ) -> Result<Result<Decoded, Unreadable>, D::Error> {
        Ok(match self.format {
            RecordFormat::Native => native::Record::deserialize(fields)?.decode(self),
            RecordFormat::MoodleLog => moodle_log::Row::deserialize(fields)?.decode(self),
        })
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_site(&self.site)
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

    pub fn too_large() -> Self {
        let cause = format!("it is over the limit of {} MiB", MAX_RECORD_BYTES >> 20);
        Self { reason: RejectReason::TooLarge, cause }
    }

    fn missing(field: &str) -> Self {
        Self { reason: RejectReason::MissingField, cause: format!("`{field}` is missing") }
    }

    fn bad_value(field: &str, problem: impl std::fmt::Display) -> Self {
        Self { reason: RejectReason::BadValue, cause: format!("`{field}` {problem}") }
    }
}

/// Serde's own text can quote a value, so only the kind of error and its column are kept.
fn invalid_json(error: serde_json::Error) -> Unreadable {
    Unreadable::malformed(match error.classify() {
        serde_json::error::Category::Eof => "the JSON is cut short".to_owned(),
        serde_json::error::Category::Data => {
            format!("a field is repeated or has the wrong shape, at column {}", error.column())
        }
        _ => format!("it is not valid JSON, at column {}", error.column()),
    })
}

#[cfg(test)]
pub(crate) mod testing {
    use super::*;

    pub fn decoder(format: RecordFormat) -> Decoder {
        Decoder {
            format,
            site: Site::default(),
            zone: chrono_tz::Europe::London,
            course: None,
            moodle: MoodleIds::default(),
            now: "2026-10-01T00:00:00Z".parse().unwrap(),
        }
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

    use super::testing::{decoder, describe};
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
        check(br#"{"student":"1"} x"#, "malformed: it is not valid JSON, at column 17");
        check(&vec![b' '; MAX_RECORD_BYTES + 1], "too_large");
        check(format!(r#"{{"student":{}"#, "[".repeat(100_000)).as_bytes(), "malformed");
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
