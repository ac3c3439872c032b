//! One field of a record. Senders quote numbers or leave them bare as they please.

use std::borrow::Cow;
use std::fmt::NumBuffer;

use compact_str::CompactString;
use jiter::{Jiter, NumberAny, NumberInt, Peek};

use super::Unreadable;
use super::json::{Fault, Field, Reader};
use crate::domain::Site;

/// Floats hold every whole number up to this exactly.
const MAX_EXACT_FLOAT: f64 = (1u64 << 53) as f64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Scalar<'a> {
    /// Left out, null or blank.
    #[default]
    Absent,
    /// Trimmed, and never empty.
    Text(Cow<'a, str>),
    Integer(i64),
    Float(f64),
    Boolean(bool),
    /// An object, a list, an endless number, or bytes that are not UTF-8.
    Unusable,
}

impl Scalar<'_> {
    pub fn is_absent(&self) -> bool {
        matches!(self, Scalar::Absent)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Scalar::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match self {
            Scalar::Integer(integer) => Some(*integer),
            Scalar::Text(text) if is_rounded_by_spreadsheet(text) => None,
            Scalar::Text(text) => text.parse().ok().or_else(|| whole(text.parse().ok()?)),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Scalar::Integer(integer) => Some(*integer as f64),
            Scalar::Float(float) => Some(*float),
            Scalar::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Scalar::Boolean(boolean) => *boolean,
            Scalar::Text(text) => ["1", "true", "t"].iter().any(|it| text.eq_ignore_ascii_case(it)),
            _ => self.integer() == Some(1),
        }
    }

    /// The field as an id on `site`. A number and its digits in quotes are the same id.
    pub fn id<Id: From<CompactString>>(&self, field: &str, site: &Site) -> Result<Id, Unreadable> {
        let scoped = match self {
            Scalar::Absent => return Err(Unreadable::missing(field)),
            Scalar::Text(text) if is_rounded_by_spreadsheet(text) => {
                let problem = "was rounded by a spreadsheet; save the column as text";
                return Err(Unreadable::bad_value(field, problem));
            }
            Scalar::Text(text) => site.scope(text),
            Scalar::Integer(integer) => {
                return Ok(site.tie(integer.format_into(&mut NumBuffer::new())));
            }
            _ => return Err(Unreadable::bad_value(field, "must be UTF-8 text or a whole number")),
        };
        scoped.map_err(|problem| Unreadable::bad_value(field, problem))
    }
}

/// Data frames write 4711 as 4711.0 once its column has a gap.
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < MAX_EXACT_FLOAT).then_some(number as i64)
}

/// Such as `1.23E+17`, which many students' ids would share.
fn is_rounded_by_spreadsheet(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', b'.' | b',' | b'E', .., b'+', b'1'..=b'9', b'0'..=b'9'])
}

impl<'a> Field<'a> for Scalar<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Null => json.ask(Jiter::known_null),
            Peek::String => json.string().map(|text| self.set_text(text)),
            Peek::True | Peek::False => {
                json.ask(|it| it.known_bool(next).map(|truth| *self = Scalar::Boolean(truth)))
            }
            Peek::Object | Peek::Array => json.skip(next).map(|()| *self = Scalar::Unusable),
            _ => json.ask(|it| {
                let number = it.known_number(next);
                // Moving the number out of its result would cost more than reading it did.
                if let Ok(number) = &number {
                    self.set_number(number);
                }
                number.map(drop)
            }),
        }
    }

    /// Database clients write a null in these two ways.
    fn read_cell(&mut self, cell: &'a [u8]) {
        if let [b'0'..=b'9', ..] = cell
            && let Ok(NumberInt::Int(integer)) = NumberInt::from_bytes(cell)
        {
            *self = Scalar::Integer(integer);
            return;
        }
        match str::from_utf8(cell) {
            Ok("NULL" | "\\N") => {}
            Ok(text) => self.set_text(text.into()),
            Err(_) => *self = Scalar::Unusable,
        }
    }
}

impl<'a> Scalar<'a> {
    #[inline]
    fn set_text(&mut self, text: Cow<'a, str>) {
        match text.trim() {
            "" => {}
            trimmed if trimmed.len() < text.len() => {
                *self = Scalar::Text(trimmed.to_owned().into())
            }
            _ => *self = Scalar::Text(text),
        }
    }

    #[inline]
    fn set_number(&mut self, number: &NumberAny) {
        match number {
            NumberAny::Int(NumberInt::Int(integer)) => *self = Scalar::Integer(*integer),
            NumberAny::Int(NumberInt::BigInt(big)) => *self = Scalar::Text(big.to_string().into()),
            NumberAny::Float(float) if !float.is_finite() => *self = Scalar::Unusable,
            NumberAny::Float(float) => {
                *self = whole(*float).map_or(Scalar::Float(*float), Scalar::Integer);
            }
        }
    }
}
