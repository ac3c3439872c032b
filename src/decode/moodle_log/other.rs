//! Single values from the `other` column, which is JSON or PHP's serialised text. A value that
//! can't be found is never an error.

use jiter::Peek;
use serde_json::Value;

use crate::decode::json::{Fault, Field, Raw, Reader};

/// Few rows need it, so it is read only when asked.
#[derive(Default)]
pub(super) struct Other<'a> {
    json: Raw<'a>,
    cell: &'a [u8],
}

impl Other<'_> {
    pub fn number(&self, key: &str) -> Option<f64> {
        let value = self.find(key)?;
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
    }

    pub fn is_false(&self, key: &str) -> bool {
        self.find(key) == Some(Value::Bool(false)) || self.number(key) == Some(0.0)
    }

    pub fn is_null(&self, key: &str) -> bool {
        self.find(key) == Some(Value::Null)
    }

    fn find(&self, key: &str) -> Option<Value> {
        match serde_json::from_slice(self.json.0) {
            Ok(Value::Object(object)) => find_in_json(&object, key),
            Ok(Value::String(text)) => find_in_text(&text, key),
            _ => find_in_text(str::from_utf8(self.cell).ok()?, key),
        }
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

fn find_in_text(text: &str, key: &str) -> Option<Value> {
    match text.trim_start().starts_with('{') {
        true => find_in_json(&serde_json::from_str(text).ok()?, key),
        false => find_in_php(text, key),
    }
}

fn find_in_json(object: &serde_json::Map<String, Value>, key: &str) -> Option<Value> {
    let nested = || object.values().find_map(|value| find_in_json(value.as_object()?, key));
    object.get(key).cloned().or_else(nested)
}

/// A pair is like `s:6:"itemid";i:12;`. The rows that we look into hold no text that a user
/// typed, so a search for the key cannot be misled.
fn find_in_php(text: &str, key: &str) -> Option<Value> {
    let (_, rest) = text.split_once(&format!("s:{}:\"{key}\";", key.len()))?;
    let (value, _) = rest.split_once(';')?;
    Some(match value {
        "N" => Value::Null,
        "b:0" => Value::Bool(false),
        "b:1" => Value::Bool(true),
        _ => value.rsplit(':').next()?.trim_matches('"').into(),
    })
}
