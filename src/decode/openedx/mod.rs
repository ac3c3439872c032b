//! A line of an Open edX tracking log, or the same event in its shape before it is logged.

mod action;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use self::action::{Action, is_from_server};
use super::deed::{Actor, Deed, Meaning, Named, Place};
use super::json::{self, List, Raw, Text, fields};
use super::scalar::Scalar;
use super::{Decoded, Decoder, Unreadable, course_key};
use crate::domain::{Change, Fingerprint, IgnoreReason, Kind};

const STAFF_ROLES: [&str; 3] = ["instructor", "staff", "limited_staff"];

fields! {
    /// The fields of both shapes together, so that one pass reads either.
    pub(super) struct Line<'a> {
        name: Text<'a>,
        event_type: Text<'a>,
        event_source: Text<'a>,
        time: Scalar<'a>,
        timestamp: Scalar<'a>,
        username: Text<'a>,
        page: Text<'a>,
        referer: Text<'a>,
        context: Context<'a>,
        /// It can be any value, or JSON in a string and cut short, so it is read only when needed.
        event: Raw<'a>,
        data: Raw<'a>,
    }
}

fields! {
    struct Context<'a> {
        user_id: Text<'a>,
        username: Text<'a>,
        course_id: Text<'a>,
        event_source: Text<'a>,
        path: Text<'a>,
        page: Text<'a>,
        referer: Text<'a>,
        module: Block<'a>,
    }
}

fields! {
    struct Block<'a> {
        usage_key: Text<'a>,
    }
}

fields! {
    /// What is read of `event`.
    struct Details<'a> {
        user_id: Text<'a>,
        username: Text<'a>,
        course_id: Text<'a>,
        attempt_user_id: Text<'a>,
        exam_content_id: Text<'a>,
        user_course_roles: List<Text<'a>>,
    }
}

/// Drops what the logger wrote before the JSON. A prefix can start with a bracket, as an array does.
pub(super) fn without_prefix(line: &[u8]) -> &[u8] {
    match memchr::memchr(b'{', line) {
        Some(start) if super::trim(&line[..start]) != b"[" => &line[start..],
        _ => line,
    }
}

impl Line<'_> {
    pub fn decode(&self, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        let name = either(&self.name, &self.event_type);
        if name.is_empty() {
            return Err(Unreadable::missing("event_type"));
        }
        let time = if self.time.is_absent() { &self.timestamp } else { &self.time };
        let time = decoder.time_in(chrono_tz::UTC, "time", time)?;
        let source = either(&self.event_source, &self.context.event_source);
        let action = Action::of(name, source);
        let needs_details = match action {
            Action::Did(Kind::Forum) | Action::EndedExam | Action::Enrolled | Action::Withdrew => {
                true
            }
            Action::Automatic => return Ok(IgnoreReason::Automatic.into()),
            _ => self.context.course_id.is_empty(),
        };
        let details = needs_details.then(|| self.details_json());
        let details = details.as_deref().and_then(|text| json::read(text).ok());
        let details: Details = details.unwrap_or_default();

        let course = self.course(&details);
        let place = course.as_deref().map(|key| Place::Course(Named::new("course_id", key)));
        let user = Named::new("user_id", either(&self.context.user_id, self.username()));
        let is_staff = is_from_server(source)
            && details.user_course_roles.iter().flatten().any(|it| STAFF_ROLES.contains(&&**it));
        let actor = match action {
            _ if user.id.is_empty() => Actor::Other(IgnoreReason::NoUser),
            _ if is_staff => Actor::Staff(user),
            Action::Taught => Actor::Staff(user),
            Action::AskedForStaffPage => Actor::Other(IgnoreReason::Staff),
            _ => Actor::Learner(user),
        };
        // No student does one thing twice in a microsecond. The line's text is no guide, since log
        // shippers rewrite it.
        let fields = [user.id, course.as_deref().unwrap_or_default(), name, &self.context.path];
        let fingerprint = fields.into_iter().fold(decoder.fingerprint(), Fingerprint::and);
        Deed {
            time,
            place: place.unwrap_or(Place::Unnamed),
            actor,
            meaning: self.meaning(action, user, &details),
            fingerprint: fingerprint.and_number(time.timestamp_micros()),
        }
        .decode(decoder)
    }

    fn meaning<'a>(&'a self, action: Action, user: Named<'a>, details: &'a Details) -> Meaning<'a> {
        // The context is whoever made the change, which may be staff.
        let standing = |change| Meaning::Standing {
            student: Named::new("event.user_id", either(&details.user_id, &details.username)),
            change,
        };
        let hand_in = |kind, student: Named<'a>, block: &'a str| {
            if student.id.is_empty() || block.is_empty() {
                return Meaning::Activity(kind);
            }
            Meaning::HandIn { kind, student, assessment: Named::new("the block's key", block) }
        };
        match action {
            Action::Did(kind) => Meaning::Activity(kind),
            Action::AskedForStaffPage => Meaning::Activity(Kind::Navigation),
            Action::SubmittedEssay => {
                hand_in(Kind::Assignment, user, &self.context.module.usage_key)
            }
            Action::EndedExam => {
                let student = Named::new("event.attempt_user_id", &details.attempt_user_id);
                hand_in(Kind::Quiz, student, &details.exam_content_id)
            }
            Action::Enrolled => standing(Change::Enrolled),
            Action::Withdrew => standing(Change::Withdrew),
            Action::Taught | Action::Automatic => Meaning::Incidental,
        }
    }

    fn username(&self) -> &str {
        either(&self.username, &self.context.username)
    }

    /// Browsers send their details as JSON inside a string.
    fn details_json(&self) -> Cow<'_, [u8]> {
        let Raw(text) = if matches!(self.event.0, b"" | b"null") { self.data } else { self.event };
        serde_json::from_slice::<String>(text).map_or(text.into(), |it| it.into_bytes().into())
    }

    /// The details are asked first, since one request can change an enrolment in another course.
    fn course<'a>(&'a self, details: &'a Details) -> Option<Cow<'a, str>> {
        let named = either(&details.course_id, &self.context.course_id);
        if !named.is_empty() {
            return Some(Cow::Borrowed(named));
        }
        let Context { path, page, referer, .. } = &self.context;
        let addresses = [&self.event_type, path, &self.page, page, &self.referer, referer];
        addresses.into_iter().find_map(|address| course_key::find(address)).map(Cow::Owned)
    }
}

fn either<'a>(first: &'a str, second: &'a str) -> &'a str {
    if first.is_empty() { second } else { first }
}
