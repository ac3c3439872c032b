//! Statements of Moodle's logstore_xapi. Its verbs change between releases, but the name of the
//! Moodle event that it passes on does not.

use super::Reading;
use super::statement::Statement;
use crate::decode::MoodleIds;
use crate::decode::moodle_log::meaning::Meaning;
use crate::domain::{Change, IgnoreReason, Kind, Site};

pub(super) fn read(statement: &Statement<'_>, event_name: &str, ids: &MoodleIds) -> Reading {
    let user = &statement.actor.account.name;
    if user.text() == Some("anonymous") {
        return Reading::Ignored(IgnoreReason::Anonymous);
    }
    if user.text() == Some("guest") || user.integer().is_some_and(|id| ids.is_nobody(id)) {
        return Reading::Ignored(IgnoreReason::NoUser);
    }
    let name = event_name.rsplit('\\').next().unwrap_or_default();
    match (Meaning::of(event_name), name, statement.verb.word()) {
        (Meaning::Enrolment, ..) | (_, "user_enrolment_updated", "resumed") => {
            Reading::Underwent(Change::Enrolled)
        }
        (Meaning::Unenrolment, ..) | (_, "user_enrolment_updated", "suspended") => {
            Reading::Underwent(Change::Withdrew)
        }
        (_, "submission_graded", _) => {
            statement.marked().map_or(Reading::AUTOMATIC, Reading::Underwent)
        }
        // Each question of a submitted form has a statement, beside the form's own.
        (_, "attempt_submitted" | "response_submitted", "answered") => Reading::AUTOMATIC,
        // The actor is the one who was marked, and so must not be taken for staff.
        (_, _, "scored" | "assessed") => Reading::AUTOMATIC,
        _ if is_instructors_doing(statement) => Reading::AUTOMATIC,
        (Meaning::Activity(kind), ..) => Reading::Did(kind, None),
        (Meaning::Attempt, ..) => Reading::Did(Kind::Quiz, None),
        (Meaning::HandIn(kind), ..) => Reading::Did(kind, statement.handed_in()),
        (Meaning::Teaching, ..) => Reading::Taught,
        (Meaning::Managing, ..) => Reading::Ignored(IgnoreReason::Staff),
        // A statement gives neither the role, nor whether a grade is a total.
        (Meaning::RoleAssignment | Meaning::Grade | Meaning::Automatic, ..) => Reading::AUTOMATIC,
    }
}

/// `42`, from `<site>/course/view.php?id=42`.
pub(super) fn course_id(address: &str) -> Option<&str> {
    number_after(address, "/course/view.php?id=")
}

/// The course module id in the address of an activity, or of an attempt at it.
pub(super) fn module_id(address: &str) -> Option<&str> {
    let (_, page) = address.split_once("/mod/")?;
    number_after(page, "cmid=").or_else(|| number_after(page, "/view.php?id="))
}

/// When staff act on a student, the plug-in makes the student the actor and them the instructor.
/// A student who views feedback is the exception: the instructor there is the one who wrote it.
fn is_instructors_doing(statement: &Statement<'_>) -> bool {
    let site = Site::default();
    let is_another = |instructor| statement.actor.id(&site) != Ok(instructor);
    statement.verb.word() != "viewed"
        && statement.context.instructor.id(&site).is_ok_and(is_another)
}

fn number_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let rest = &text[memchr::memmem::find(text.as_bytes(), marker.as_bytes())? + marker.len()..];
    rest.split(|letter: char| !letter.is_ascii_digit()).next().filter(|digits| !digits.is_empty())
}
