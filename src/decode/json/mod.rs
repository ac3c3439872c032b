//! Reads the wanted fields of a JSON record in place, and skips the others. This is the largest
//! cost of ingest, and jiter's cursor does it in about three quarters of serde_json's time.

mod fields;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde::de::IgnoredAny;

pub(super) use self::fields::{Object, fields, goes_by, read_row};
pub(super) use self::shapes::{Given, Item, List, Objects, Optional, Raw, Text};
use super::Unreadable;
use crate::domain::RejectReason;

const MAX_NESTING: usize = 128;
/// An item of two bytes takes many more in memory. No document holds this many real records.
const MAX_LIST_ITEMS: usize = 1_000_000;
/// A record that has been read takes hundreds of times the bytes of the shortest text.
const MAX_READ_AHEAD: usize = 1_000;
/// One record can be large too, so none is read ahead that starts later in the text than this.
const READ_AHEAD_BYTES: usize = 1 << 20;

/// A place for one value of a record. It is absent until it is read.
pub(super) trait Field<'a> {
    /// Takes the value that begins with `next`.
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault>;

    /// Takes a table's cell.
    fn read_cell(&mut self, _: &'a [u8]) {}
}

pub(super) struct Reader<'a> {
    text: &'a [u8],
    /// The same, checked at once so that strings can be cut from it. It is empty if a byte is damaged.
    checked: &'a str,
    /// Where in the text the cursor's own indexes start.
    base: usize,
    cursor: Jiter<'a>,
    depth: usize,
    /// How many more [`Item`]s may be read as they are passed.
    read_ahead: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    CutShort,
    Invalid {
        at: u32,
    },
    /// A field is repeated or has the wrong shape.
    Unfit {
        at: u32,
    },
    TooDeep,
    TooLong,
}

/// Reads a whole text as one value.
pub(super) fn read<'a, T: Field<'a> + Default>(text: &'a [u8]) -> Result<T, Unreadable> {
    let mut value = T::default();
    read_into(text, &mut value).map(|()| value)
}

/// As [`read`], with no copying of a large value.
pub(super) fn read_into<'a>(text: &'a [u8], value: &mut impl Field<'a>) -> Result<(), Unreadable> {
    let (checked, cursor) = (simdutf8::basic::from_utf8(text).unwrap_or_default(), cursor(text));
    let mut json = Reader { text, checked, base: 0, cursor, depth: 0, read_ahead: MAX_READ_AHEAD };
    let next = json.ask(Jiter::peek)?;
    value.read(&mut json, next)?;
    Ok(json.ask(Jiter::finish)?)
}

impl<'a> Reader<'a> {
    /// Moves the cursor.
    #[inline]
    pub fn ask<T>(
        &mut self,
        step: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>,
    ) -> Result<T, Fault> {
        step(&mut self.cursor).map_err(|error| Fault::of(error, self.base))
    }

    #[inline]
    pub fn skip(&mut self, next: Peek) -> Result<(), Fault> {
        let start = self.place();
        self.ask(|it| it.known_skip(next)).or_else(|fault| self.skip_awkward(start, fault))
    }

    /// Reads the string that is next. It is borrowed from the record unless it has escapes.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Fault> {
        let start = self.place() + 1;
        let string = self.cursor.known_str().map_err(|error| Fault::of(error, self.base))?;
        let in_record = self.checked.get(start..start + string.len());
        Ok(match in_record.filter(|it| it.as_ptr() == string.as_ptr()) {
            Some(in_record) => Cow::Borrowed(in_record),
            None => Cow::Owned(string.to_owned()),
        })
    }

    /// Reads an object's fields. A value of any other shape is skipped.
    pub fn object(&mut self, next: Peek, object: &mut impl Object<'a>) -> Result<(), Fault> {
        if next != Peek::Object {
            return self.skip(next);
        }
        self.descend()?;
        let mut seen = 0;
        let mut name = self.cursor.next_object_bytes();
        while let Some(known) = name.map_err(|error| Fault::of(error, self.base))? {
            let field = match object.field(known) {
                None if known.contains(&b'\\') || self.checked.is_empty() => {
                    let name = decode_name(known);
                    object.field(&name.ok_or(Fault::Invalid { at: self.place() as u32 - 1 })?)
                }
                field => field,
            };
            let next = self.ask(Jiter::peek)?;
            match field {
                Some((bit, _)) if seen & bit != 0 => return Err(self.unfit()),
                Some((bit, field)) => {
                    seen |= bit;
                    field.read(self, next)?;
                }
                None => self.skip(next)?,
            }
            name = self.cursor.next_key_bytes();
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads the array that is next.
    pub fn list<T: Field<'a> + Default>(&mut self) -> Result<Vec<T>, Fault> {
        self.descend()?;
        let mut items = Vec::new();
        let mut ahead = self.ask(Jiter::known_array)?;
        while let Some(next) = ahead {
            if items.len() == MAX_LIST_ITEMS {
                return Err(Fault::TooLong);
            }
            items.push_mut(T::default()).read(self, next)?;
            ahead = self.ask(Jiter::array_step)?;
        }
        self.depth -= 1;
        Ok(items)
    }

    pub fn unfit(&self) -> Fault {
        Fault::Unfit { at: self.place() as u32 }
    }

    /// The text of the value that `pass` moves over.
    fn text_of(
        &mut self,
        pass: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<&'a [u8], Fault> {
        let start = self.place();
        pass(self)?;
        Ok(&self.text[start..self.place()])
    }

    /// Reads an object if that is cheap and goes well, and otherwise skips it.
    fn ahead<T: Object<'a> + Default>(&mut self, next: Peek) -> Result<Option<Box<T>>, Fault> {
        if next == Peek::Object && self.read_ahead > 0 && self.place() < READ_AHEAD_BYTES {
            let (start, depth, left) = (self.place(), self.depth, self.read_ahead - 1);
            let mut object = Box::<T>::default();
            // Items inside it are only skipped, so that no text is passed more than a few times.
            self.read_ahead = 0;
            let result = self.object(next, &mut *object);
            (self.depth, self.read_ahead) = (depth, left);
            if result.is_ok() {
                return Ok(Some(object));
            }
            self.go_to(start);
        }
        self.skip(next).map(|()| None)
    }

    /// jiter refuses deep nesting and half of a surrogate pair, which is what a browser sends of a
    /// text cut inside an emoji. In a value that we skip, neither must cost the record, so
    /// serde_json passes over it. That fails only if the same value also has a `NaN`.
    #[cold]
    fn skip_awkward(&mut self, start: usize, fault: Fault) -> Result<(), Fault> {
        let rest = serde_json::Deserializer::from_slice(&self.text[start..]);
        let mut values = rest.into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => self.go_to(start + values.byte_offset()),
            Some(Err(error)) if error.is_eof() => return Err(Fault::CutShort),
            _ => return Err(fault),
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Fault::TooDeep) } else { Ok(()) }
    }

    fn place(&self) -> usize {
        self.base + self.cursor.current_index()
    }

    fn go_to(&mut self, place: usize) {
        (self.base, self.cursor) = (place, cursor(&self.text[place..]));
    }
}

impl Fault {
    #[cold]
    fn of(error: JiterError, base: usize) -> Self {
        use JsonErrorType::*;
        match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList
                | EofWhileParsingObject
                | EofWhileParsingString
                | EofWhileParsingValue,
            ) => Fault::CutShort,
            JiterErrorType::JsonError(RecursionLimitExceeded) => Fault::TooDeep,
            _ => Fault::Invalid { at: (base + error.index) as u32 },
        }
    }
}

impl From<Fault> for Unreadable {
    fn from(fault: Fault) -> Self {
        let too_large = |cause| Self { reason: RejectReason::TooLarge, cause };
        match fault {
            Fault::CutShort => Self::malformed("the JSON is cut short"),
            Fault::Invalid { at } => {
                Self::malformed(format!("it is not valid JSON, at byte {}", at + 1))
            }
            Fault::Unfit { at } => Self::malformed(format!(
                "a field is repeated or has the wrong shape, at byte {}",
                at + 1
            )),
            Fault::TooDeep => {
                too_large(format!("it is nested deeper than the limit of {MAX_NESTING}"))
            }
            Fault::TooLong => {
                too_large(format!("an array is over the limit of {MAX_LIST_ITEMS} items"))
            }
        }
    }
}

/// PHP escapes the slashes of a name that is an IRI. A damaged name may have been one that we read,
/// so it cannot be passed over.
#[cold]
fn decode_name(name: &[u8]) -> Option<Vec<u8>> {
    let quoted = [b"\"", name, b"\""].concat();
    cursor(&quoted).next_str().ok().map(Vec::from)
}

/// Python, and so Open edX, writes `NaN` and `Infinity`.
fn cursor(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}
