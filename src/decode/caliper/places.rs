//! Other places to find ids in, for tools whose `actor` and `group` are not the LMS's own.

use serde::Deserialize;
use serde_json::Value;

use crate::decode::Unreadable;

/// JSON Pointers into an event. The first that leads to an id wins over the usual place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaliperPlaces {
    student_at: Vec<Pointer>,
    course_at: Vec<Pointer>,
}

#[derive(Default)]
pub(super) struct Found {
    pub student: Option<String>,
    pub course: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
struct Pointer(String);

impl CaliperPlaces {
    /// An event that cannot be searched is refused, or it would count for the tool's own id.
    pub(super) fn find(&self, event: &[u8]) -> Result<Found, Unreadable> {
        if self.student_at.is_empty() && self.course_at.is_empty() {
            return Ok(Found::default());
        }
        let event: Value = serde_json::from_slice(event).map_err(|_| {
            Unreadable::malformed("it must be strict JSON for `caliper.student_at` or `course_at`")
        })?;
        let first = |pointers: &[Pointer]| pointers.iter().find_map(|it| it.id_in(&event));
        Ok(Found { student: first(&self.student_at), course: first(&self.course_at) })
    }
}

impl Pointer {
    fn id_in(&self, event: &Value) -> Option<String> {
        match event.pointer(&self.0)? {
            Value::Number(id) if !id.is_f64() => Some(id.to_string()),
            // An LTI variable that the LMS did not fill in would make everyone one student.
            Value::String(id) if !id.trim().is_empty() && !id.starts_with('$') => Some(id.clone()),
            _ => None,
        }
    }
}

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !text.starts_with('/') {
            return Err(format!("{text:?} must be a JSON Pointer, such as \"/actor/name\""));
        }
        Ok(Self(text))
    }
}
