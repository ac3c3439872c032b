//! Single values from the `other` column, which is JSON or PHP's serialised text. A value that
//! can't be found is never an error.

use serde_json::Value;

use crate::decode::scalar::Scalar;

pub(super) fn number(other: &Scalar, key: &str) -> Option<f64> {
    let value = find(other, key)?;
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

pub(super) fn is_false(other: &Scalar, key: &str) -> bool {
    find(other, key) == Some(Value::Bool(false)) || number(other, key) == Some(0.0)
}

pub(super) fn is_null(other: &Scalar, key: &str) -> bool {
    find(other, key) == Some(Value::Null)
}

fn find(other: &Scalar, key: &str) -> Option<Value> {
    match other {
        Scalar::Object(object) => find_in_json(object, key),
        Scalar::Text(text) if text.starts_with('{') => {
            find_in_json(&serde_json::from_str(text).ok()?, key)
        }
        Scalar::Text(text) => find_in_php(text, key),
        _ => None,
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
