//! Structs whose fields are found by name, in an object or in a table's row.

use super::Field;
use crate::decode::Unreadable;

pub(in crate::decode) trait Object<'a> {
    /// The field with this name, and a bit that is its own.
    fn field(&mut self, name: &[u8]) -> Option<(u64, &mut dyn Field<'a>)>;
}

/// Declares a struct of up to 64 fields. Each goes by its own name, or by those after its `=`.
macro_rules! fields {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident $(<$lifetime:lifetime>)? {
            $($(#[$note:meta])* $access:vis $field:ident: $type:ty $(= $($names:literal)|+)?,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Default)]
        $visibility struct $name $(<$lifetime>)? {
            $($(#[$note])* $access $field: $type,)*
        }

        impl<'a> $crate::decode::json::Object<'a> for $name $(<$lifetime>)? {
            #[inline]
            fn field(
                &mut self,
                name: &[u8],
            ) -> Option<(u64, &mut dyn $crate::decode::json::Field<'a>)> {
                #[allow(non_camel_case_types)]
                enum Place {
                    $($field,)*
                }
                $(if $crate::decode::json::goes_by!(name, $field $($($names)+)?) {
                    return Some((1 << Place::$field as u32, &mut self.$field));
                })*
                None
            }
        }

        impl<'a> $crate::decode::json::Field<'a> for $name $(<$lifetime>)? {
            fn read(
                &mut self,
                json: &mut $crate::decode::json::Reader<'a>,
                next: jiter::Peek,
            ) -> Result<(), $crate::decode::json::Fault> {
                json.object(next, self)
            }
        }
    };
}

macro_rules! goes_by {
    ($name:ident, $field:ident) => {
        $name == stringify!($field).as_bytes()
    };
    ($name:ident, $field:ident $($names:literal)+) => {
        $($name == $names.as_bytes())||+
    };
}

pub(in crate::decode) use {fields, goes_by};

/// Reads pairs of header and cell.
pub(in crate::decode) fn read_row<'a>(
    cells: impl Iterator<Item = (&'a str, &'a [u8])>,
    row: &mut impl Object<'a>,
) -> Result<(), Unreadable> {
    let mut seen = 0;
    for (header, cell) in cells {
        let Some((bit, field)) = row.field(header.as_bytes()) else { continue };
        if seen & bit != 0 {
            return Err(Unreadable::malformed(format!("the column `{header}` is repeated")));
        }
        seen |= bit;
        field.read_cell(cell);
    }
    Ok(())
}
