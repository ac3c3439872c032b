//! Parts of a record that read as absent when they have another shape. Senders put anything in the
//! fields that they extend, and that must not cost the record.

use std::borrow::Cow;
use std::ops::Deref;

use jiter::Peek;

use super::{Fault, Field, Object, Reader};
use crate::decode::scalar::Scalar;
use crate::decode::{MAX_RECORD_BYTES, Unreadable, parse};

/// A string, borrowed from the record unless it has escapes, or the digits of a whole number. It
/// is empty when absent.
#[derive(Default)]
pub(in crate::decode) struct Text<'a>(Cow<'a, str>);

/// A value's JSON, unread. It is empty when absent.
#[derive(Clone, Copy, Default)]
pub(in crate::decode) struct Raw<'a>(pub &'a [u8]);

/// An object that is large, seldom there, or holds more of its kind.
pub(in crate::decode) type Optional<T> = Option<Box<T>>;

pub(in crate::decode) type List<T> = Option<Vec<T>>;

/// A list of objects, or one object alone.
#[derive(Default)]
pub(in crate::decode) struct Objects<T>(Vec<T>);

/// Tells a field that is null from one that is left out.
#[derive(Default)]
pub(in crate::decode) struct Given<T>(pub Option<T>);

/// One of a list of records, of which a bad one costs only itself.
#[derive(Default)]
pub(in crate::decode) struct Item<'a, T> {
    pub text: &'a [u8],
    /// Spares a second pass over the text. Any record may lack it, and a bad one does.
    pub read_ahead: Option<Box<T>>,
}

impl Text<'_> {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<'a, T: Field<'a> + Default> Item<'a, T> {
    pub fn with_record<R>(&self, take: impl FnOnce(&T) -> R) -> Result<R, Unreadable> {
        match &self.read_ahead {
            Some(record) => Ok(take(record)),
            None => parse(self.text, take),
        }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<T> Deref for Objects<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'a> Field<'a> for Text<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        if next == Peek::String {
            return json.string().map(|text| self.0 = text);
        }
        let mut other = Scalar::Absent;
        other.read(json, next)?;
        match other {
            Scalar::Integer(number) => self.0 = number.to_string().into(),
            Scalar::Text(digits) => self.0 = digits,
            _ => {}
        }
        Ok(())
    }
}

impl<'a> Field<'a> for Raw<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        json.text_of(|json| json.skip(next)).map(|text| self.0 = text)
    }
}

impl<'a, T: Object<'a> + Default> Field<'a> for Optional<T> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Object => json.object(next, &mut **self.insert(Box::default())),
            _ => json.skip(next),
        }
    }
}

impl<'a, T: Field<'a> + Default> Field<'a> for List<T> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Array => json.list().map(|items| *self = Some(items)),
            _ => json.skip(next),
        }
    }
}

impl<'a, T: Field<'a> + Default> Field<'a> for Objects<T> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Array => json.list().map(|objects| self.0 = objects),
            Peek::Object => self.0.push_mut(T::default()).read(json, next),
            _ => json.skip(next),
        }
    }
}

impl<'a, T: Field<'a> + Default> Field<'a> for Given<T> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        self.0.insert(T::default()).read(json, next)
    }

    fn read_cell(&mut self, cell: &'a [u8]) {
        self.0.insert(T::default()).read_cell(cell);
    }
}

impl<'a, T: Object<'a> + Default> Field<'a> for Item<'a, T> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        self.text = json.text_of(|json| json.ahead(next).map(|it| self.read_ahead = it))?;
        self.read_ahead.take_if(|_| self.text.len() > MAX_RECORD_BYTES);
        Ok(())
    }
}
