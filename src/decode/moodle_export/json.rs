//! The three JSON shapes of a download: `[[cells], ...]`, `[[[cells], ...]]` and `[[{cells}, ...]]`.

use std::fmt;

use compact_str::{CompactString, ToCompactString};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::decode::scalar::Scalar;
use crate::decode::{json, trim};
use crate::tables::{Row, TableError, bounded};

/// Moodle writes ten at most.
const MAX_COLUMNS: usize = 16;
/// In English, which a tool may since have put in another order.
const KEYS: [&str; 10] = [
    "course",
    "time",
    "userfullname",
    "affecteduser",
    "eventcontext",
    "component",
    "eventname",
    "description",
    "origin",
    "ipaddress",
];

/// `None` if the text is not a JSON array. Rows are numbered from 1, after any header of keys.
pub(super) fn rows(name: &str, bytes: &[u8]) -> Option<Result<Vec<Row>, TableError>> {
    let text = Some(trim(bytes)).filter(|text| text.starts_with(b"["))?;
    let signs: Vec<u8> =
        text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(3).collect();
    let parsed = match signs[..] {
        [b'[', b'[', b'[' | b'{' | b']'] => serde_json::from_slice(text).map(|[only]: [_; 1]| only),
        _ => serde_json::from_slice(text),
    };
    Some(match parsed {
        Ok(Rows(Some(rows))) => Ok(rows),
        Ok(Rows(None)) => Err(bounded::too_large(name)),
        Err(error) => {
            let place = format!("line {}, column {}", error.line(), error.column());
            let message = format!("is cut short or is not a log in JSON, at {place}");
            Err(TableError::new(name, message + "; download it again"))
        }
    })
}

/// `None` if there are too many.
struct Rows(Option<Vec<Row>>);

#[derive(Default)]
struct Cells {
    values: Vec<CompactString>,
    /// Those of an object, if they are in English.
    keys: Vec<&'static str>,
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Rows(None))
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let mut rows = Vec::new();
        for line in 1..=bounded::MAX_ROWS as u64 {
            let Some(Cells { values, keys }) = list.next_element()? else {
                return Ok(Rows(Some(rows)));
            };
            if line == 1 {
                rows.extend(Row::new(0, keys.into_iter()));
            }
            rows.extend(Row::new(line, values.into_iter()));
        }
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Rows(None))
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Cells::default())
    }
}

impl<'de> Visitor<'de> for Cells {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a row")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(cell) = list.next_element()? {
            self.push(cell)?;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        let mut places = Vec::new();
        while let Some((key, cell)) = object.next_entry::<CompactString, _>()? {
            places.push(KEYS.iter().position(|known| *known == key));
            self.push(cell)?;
        }
        if let Some(places) = places.into_iter().collect::<Option<Vec<_>>>() {
            let mut placed: Vec<_> = places.into_iter().zip(self.values).collect();
            placed.sort();
            (self.keys, self.values) =
                placed.into_iter().map(|(at, cell)| (KEYS[at], cell)).unzip();
        }
        Ok(self)
    }
}

impl Cells {
    fn push<E: de::Error>(&mut self, cell: &RawValue) -> Result<(), E> {
        if self.values.len() == MAX_COLUMNS {
            return Err(E::custom("too many cells"));
        }
        let cell = json::read(cell.get().as_bytes()).map_err(|it| E::custom(it.cause))?;
        self.values.push(match cell {
            Scalar::Text(text) => text.into(),
            Scalar::Integer(number) => number.to_compact_string(),
            _ => CompactString::default(),
        });
        Ok(())
    }
}
