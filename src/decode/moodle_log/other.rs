//! The few values that are read from the `other` column, which is JSON or PHP's serialised text.

use jiter::Peek;

use crate::decode::Unreadable;
use crate::decode::json::{self, Fault, Field, Given, Optional, Raw, Reader, Text, fields};
use crate::decode::scalar::Scalar;

/// Each key, and how PHP writes it.
const PHP_KEYS: [(&str, &str); 4] = [
    ("itemid", r#"s:6:"itemid";"#),
    ("finalgrade", r#"s:10:"finalgrade";"#),
    ("submitterid", r#"s:11:"submitterid";"#),
    ("lastenrol", r#"s:9:"lastenrol";"#),
];

/// Few rows need it, so it is read only when asked.
#[derive(Default)]
pub(super) struct Other<'a> {
    json: Raw<'a>,
    cell: &'a [u8],
}

fields! {
    pub(super) struct Values<'a> {
        pub itemid: Scalar<'a>,
        pub finalgrade: Scalar<'a>,
        submitterid: Given<Scalar<'a>>,
        lastenrol: Scalar<'a>,
        userenrolment: Optional<Values<'a>>,
    }
}

impl Other<'_> {
    /// Values that are not there are absent. JSON that cannot be read is an error, since a lost value
    /// could make a student seem to have withdrawn.
    pub fn ask<T>(&self, question: impl FnOnce(&Values<'_>) -> T) -> Result<T, Unreadable> {
        let unreadable = |_| Unreadable::bad_value("other", "is damaged or cut short");
        let unquoted: Text<'_>;
        let text = match self.json.0 {
            [] => self.cell,
            quoted @ [b'"', ..] => {
                unquoted = json::read(quoted).map_err(unreadable)?;
                unquoted.as_bytes()
            }
            bare => bare,
        };
        let mut values = Values::default();
        if text.trim_ascii_start().starts_with(b"{") {
            json::read_into(text, &mut values).map_err(unreadable)?;
        } else {
            let pairs =
                PHP_KEYS.into_iter().filter_map(|(key, php)| Some((key, in_php(text, php)?)));
            json::read_row(pairs, &mut values)?;
        }
        Ok(question(&values))
    }
}

impl Values<'_> {
    pub fn has_another_enrolment(&self) -> bool {
        let is_last = &self.userenrolment.as_deref().unwrap_or(self).lastenrol;
        *is_last == Scalar::Boolean(false) || is_last.integer() == Some(0)
    }

    pub fn is_submitted_by_timer(&self) -> bool {
        matches!(self.submitterid, Given(Some(Scalar::Absent)))
    }
}

impl<'a> Field<'a> for Other<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        self.json.read(json, next)
    }

    fn read_cell(&mut self, cell: &'a [u8]) {
        self.cell = cell;
    }
}

/// A pair is like `s:6:"itemid";i:12;`, and a null is `N`. The rows that we look into hold no text
/// that a user typed, so a search for the key cannot be misled.
fn in_php<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let rest = &text[memchr::memmem::find(text, key.as_bytes())? + key.len()..];
    let value = str::from_utf8(&rest[..memchr::memchr(b';', rest)?]).ok()?;
    Some(value.rsplit_once(':').map_or("", |(_, value)| value.trim_matches('"')).as_bytes())
}
