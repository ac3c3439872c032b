//! The paths of the daemon's pages.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

use crate::domain::{CourseId, StudentId};

pub const LIST: &str = "/list";

pub fn course(course: &CourseId) -> String {
    format!("/courses/{}", segment(course.as_str()))
}

pub fn student(of: &CourseId, student: &StudentId) -> String {
    format!("{}/students/{}", course(of), segment(student.as_str()))
}

/// Safe as a segment of a path, and as a value in a query.
pub fn encoded(text: &str) -> PercentEncode<'_> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED)
}

/// A browser resolves `.` and `..` away, however they are encoded. A space in front keeps them: no id
/// starts with one, so it is trimmed when the id is looked up.
fn segment(id: &str) -> String {
    let space = if matches!(id, "." | "..") { "%20" } else { "" };
    format!("{space}{}", encoded(id))
}
