//! Canvas Live Events, in the Canvas format or the Caliper format, signed or not.

mod fields;
mod signed;
#[cfg(test)]
mod tests;

use serde::Deserialize;

use self::fields::is_staff;
pub(super) use self::fields::{Click, Fields, Score, local_id};
pub use self::signed::{KeySet, KeySource};
use super::caliper::{Data, open_envelope};
use super::deed::{Actor, Deed, Meaning, Named, Place};
use super::json::{Optional, Text, fields};
use super::scalar::Scalar;
use super::{Decoded, Decoder, Emit, MAX_RECORD_BYTES, Unreadable, parse};
use crate::domain::{IgnoreReason, Kind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CanvasSettings {
    /// The address or file of the JWK set.
    pub keys: Option<String>,
    pub signed_only: bool,
    /// Separated by commas, where there are several sites.
    pub root_account: Option<String>,
}

fields! {
    /// An event's fields and a Caliper envelope's together, so that one pass reads either.
    struct Message<'a> {
        metadata: Optional<Fields<'a>>,
        body: Optional<Fields<'a>>,
        /// Only a Caliper event has it.
        action: Text<'a>,
        data: Data<'a>,
        data_version: Text<'a> = "dataVersion",
    }
}

/// Decodes what Canvas sends in one request.
pub(super) fn item(decoder: &Decoder, item: &[u8], emit: Emit<'_>) {
    match signed::token(item).map(|token| signed::verify(token, decoder)) {
        Some(Ok(claims)) => message(decoder, &claims, emit),
        Some(Err(unreadable)) => emit(item, Err(unreadable)),
        None if decoder.canvas.signed_only && item.starts_with(b"{") => {
            let cause = "it is not signed, and `canvas.signed_only` is set; turn on Sign Payload";
            emit(item, Err(signed::refusal(cause)));
        }
        None => message(decoder, item, emit),
    }
}

fn message(decoder: &Decoder, text: &[u8], emit: Emit<'_>) {
    let read = parse(text, |message: &Message<'_>| match message {
        Message { data, data_version, .. } if data.is_some() || !data_version.is_empty() => {
            open_envelope(decoder, text, data, data_version, emit);
        }
        _ if message.action.is_empty() && text.len() <= MAX_RECORD_BYTES => {
            emit(text, message.decode(decoder));
        }
        _ => emit(text, decoder.json(text)),
    });
    read.unwrap_or_else(|_| emit(text, decoder.json(text)));
}

impl Message<'_> {
    fn decode(&self, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        let metadata = self.metadata.as_deref().ok_or_else(|| Unreadable::missing("metadata"))?;
        let body = Fields::or_empty(self.body.as_deref());
        if metadata.event_name.is_empty() {
            return Err(Unreadable::missing("metadata.event_name"));
        }
        let time = decoder.time("metadata.event_time", &metadata.event_time)?;
        let user = local_id(&metadata.user_id);
        let (meaning, object) = meaning(user, metadata, body);
        let click = Click {
            user,
            time,
            request: &metadata.request_id,
            object: local_id(object),
            part: &body.asset_subtype,
        };
        let (place, actor) = (place(metadata, body), actor(user, metadata, body));
        let deed = Deed { time, place, actor, meaning, fingerprint: click.fingerprint(decoder) };
        check_account(decoder, &metadata.root_account_uuid, deed.decode(decoder)?)
    }
}

/// What an event means, and the id of the thing that it was done to.
fn meaning<'a>(user: &str, metadata: &Fields<'_>, body: &'a Fields<'_>) -> (Meaning<'a>, &'a str) {
    let student = Named::new("body.user_id", local_id(&body.user_id));
    let assessment = Named::new("body.assignment_id", local_id(&body.assignment_id));
    let is_anothers = !student.id.is_empty() && student.id != user;
    let is_submitted =
        body.workflow_state.as_str() != "unsubmitted" && !body.submitted_at.is_empty();
    match metadata.event_name.as_str() {
        "asset_accessed" => (Meaning::Activity(body.kind_of_asset()), &body.asset_id),
        // A post made in another's name shows neither of them studying.
        "discussion_entry_created" if is_anothers => (Meaning::Incidental, ""),
        "discussion_entry_created" => (Meaning::Activity(Kind::Forum), &body.discussion_entry_id),
        "discussion_topic_created" => (Meaning::Activity(Kind::Forum), &body.discussion_topic_id),
        "quiz_submitted" => (Meaning::Activity(Kind::Quiz), &body.submission_id),
        "submission_comment_created" => {
            (Meaning::Activity(Kind::Assignment), &body.submission_comment_id)
        }
        // Marking work that is missing also makes a submission.
        "submission_created" if is_submitted => {
            let kind = body.kind_of_submission();
            (Meaning::HandIn { kind, student, assessment }, &body.submission_id)
        }
        // Until the essay questions of a quiz are marked, its score is only a part.
        "grade_change" if body.grading_complete != Scalar::Boolean(false) => {
            let marked = Named::new("body.student_id", local_id(&body.student_id));
            let student = if marked.id.is_empty() { student } else { marked };
            let (given, maximum) = (body.score.number(), body.points_possible.number());
            (Meaning::mark(student, assessment, given, maximum), "")
        }
        "enrollment_created" | "enrollment_updated" => (body.enrolment(student), ""),
        "logged_in" | "logged_out" => (Meaning::Activity(Kind::Other), ""),
        _ => (Meaning::Incidental, ""),
    }
}

/// A study group's or an account's id looks just like a course's.
fn place<'a>(metadata: &'a Fields<'_>, body: &'a Fields<'_>) -> Place<'a> {
    if metadata.event_name.starts_with("enrollment_") && !body.course_id.is_empty() {
        return Place::Course(Named::new("body.course_id", local_id(&body.course_id)));
    }
    match metadata.context_type.as_str() {
        "Course" => {
            Place::Course(Named::new("metadata.context_id", local_id(&metadata.context_id)))
        }
        "" => Place::Unnamed,
        _ => Place::Elsewhere,
    }
}

fn actor<'a>(user: &'a str, metadata: &Fields<'_>, body: &Fields<'_>) -> Actor<'a> {
    let user = Named::new("metadata.user_id", user);
    if !metadata.job_id.is_empty() {
        Actor::Other(IgnoreReason::Automatic)
    } else if user.id.is_empty() {
        Actor::Other(IgnoreReason::NoUser)
    } else if !metadata.real_user_id.is_empty() {
        Actor::Other(IgnoreReason::Impersonated)
    } else if is_staff(&metadata.context_role) || is_staff(&body.role) {
        Actor::Staff(user)
    } else {
        Actor::Learner(user)
    }
}

/// One set of keys signs for all of Instructure's customers, and their local ids collide.
pub(super) fn check_account(
    decoder: &Decoder,
    uuid: &str,
    decoded: Decoded,
) -> Result<Decoded, Unreadable> {
    let Some(ours) = &decoder.canvas.root_account else { return Ok(decoded) };
    let problem = match uuid {
        "" if matches!(decoded, Decoded::Ignored(_, None)) => return Ok(decoded),
        "" => "is missing, and `canvas.root_account` is set; the Canvas format always has it",
        _ if ours.split(',').any(|it| it.trim() == uuid) => return Ok(decoded),
        _ => "is not that of `canvas.root_account`",
    };
    Err(Unreadable::bad_value("root_account_uuid", problem))
}
