//! A row of Moodle's `logstore_standard_log`, bare or in any of Debezium's wrappings.

pub(super) mod meaning;
mod other;
#[cfg(test)]
mod tests;

use chrono::{DateTime, Utc};
use compact_str::CompactString;
use jiter::Peek;
use serde::Deserialize;

use self::meaning::Meaning;
use self::other::Other;
use super::json::{Fault, Field, Given, Optional, Reader, fields};
use super::occasion::Occasion;
use super::scalar::Scalar;
use super::{Decoded, Decoder, Unreadable};
use crate::domain::{
    AssessmentId, Change, CourseId, Fact, Fingerprint, IgnoreReason, Kind, Site, StudentId,
};

const TEACHING_LEVEL: i64 = 1;
const COURSE_CONTEXT: i64 = 50;

/// Ids that have a special meaning. The defaults are those of a default install.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MoodleIds {
    pub guest_user: i64,
    pub front_page_course: i64,
    pub student_roles: Vec<i64>,
    pub staff_roles: Vec<i64>,
}

impl Default for MoodleIds {
    fn default() -> Self {
        Self {
            guest_user: 1,
            front_page_course: 1,
            student_roles: vec![5],
            staff_roles: vec![1, 2, 3, 4],
        }
    }
}

impl MoodleIds {
    /// Nobody is 0 and the system is -1.
    pub(super) fn is_nobody(&self, user: i64) -> bool {
        user <= 0 || user == self.guest_user
    }

    /// What being given a role in a course shows.
    pub(super) fn change_of_role(&self, role: i64) -> Option<Change> {
        let as_staff = || self.staff_roles.contains(&role).then_some(Change::Taught);
        self.student_roles.contains(&role).then_some(Change::Enrolled).or_else(as_staff)
    }
}

fields! {
    /// The row's columns and Debezium's wrapper fields together, so that one pass reads any shape.
    pub(super) struct Row<'a> {
        id: Scalar<'a>,
        eventname: Scalar<'a>,
        objectid: Scalar<'a>,
        edulevel: Scalar<'a>,
        contextlevel: Scalar<'a>,
        contextinstanceid: Scalar<'a>,
        userid: Scalar<'a>,
        courseid: Given<Scalar<'a>>,
        relateduserid: Scalar<'a>,
        anonymous: Scalar<'a>,
        other: Other<'a>,
        timecreated: Scalar<'a>,
        origin: Scalar<'a>,
        realuserid: Scalar<'a>,

        payload: Wrapped<'a>,
        after: Wrapped<'a>,
        op: Scalar<'a> = "op" | "__op",
        deleted: Scalar<'a> = "__deleted",
        ts_ms: Scalar<'a>,
    }
}

/// A row inside a wrapper, or null. Any other shape is refused, or it would pass for a tombstone.
#[derive(Default)]
struct Wrapped<'a>(Given<Optional<Row<'a>>>);

/// A row that belongs to a course and has a time.
struct Logged<'a> {
    row: &'a Row<'a>,
    decoder: &'a Decoder,
    course: CourseId,
    time: DateTime<Utc>,
}

impl Row<'_> {
    pub fn decode(&self, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        if let Wrapped(Given(Some(payload))) = &self.payload {
            return payload
                .as_ref()
                .map_or(Ok(IgnoreReason::Empty.into()), |it| it.decode(decoder));
        }
        // A delete is usually the log expiring, so it must never be subtracted.
        if self.deleted.is_true() || !matches!(self.op.text(), None | Some("c" | "r")) {
            return Ok(IgnoreReason::NotAnInsert.into());
        }
        if let Wrapped(Given(Some(Some(after)))) = &self.after {
            return after.decode(decoder);
        }
        // Debezium's heartbeat has nothing but its own time.
        let columns = [&self.op, &self.eventname, &self.timecreated];
        if !self.ts_ms.is_absent() && columns.into_iter().all(Scalar::is_absent) {
            return Ok(IgnoreReason::NotAnInsert.into());
        }
        let name = self.eventname.text().ok_or_else(|| Unreadable::missing("eventname"))?;
        let time = decoder.time("timecreated", &self.timecreated)?;
        let Some(course) = self.course(decoder)? else { return Ok(IgnoreReason::NoCourse.into()) };
        // A restore writes old rows again under the new course, facts included.
        if self.origin.text() == Some("restore") {
            return Ok(IgnoreReason::Automatic.into());
        }
        if self.anonymous.is_true() {
            return Ok(IgnoreReason::Anonymous.into());
        }
        Logged { row: self, decoder, course, time }.interpret(Meaning::of(name))
    }

    fn course(&self, decoder: &Decoder) -> Result<Option<CourseId>, Unreadable> {
        let Given(Some(id)) = &self.courseid else { return Ok(decoder.course.clone()) };
        let no_course = [Some(0), Some(decoder.moodle.front_page_course)];
        if id.is_absent() || no_course.contains(&id.integer()) {
            return Ok(None);
        }
        id.id("courseid", &decoder.site).map(Some)
    }

    /// Whom the row is about.
    fn subject(&self) -> &Scalar<'_> {
        if is_set(&self.relateduserid) { &self.relateduserid } else { &self.userid }
    }
}

impl Logged<'_> {
    fn interpret(&self, meaning: Meaning) -> Result<Decoded, Unreadable> {
        let row = self.row;
        match meaning {
            Meaning::Activity(_) if row.edulevel.integer() == Some(TEACHING_LEVEL) => {
                Ok(IgnoreReason::Staff.into())
            }
            Meaning::Activity(kind) => self.activity(&row.userid, kind, None),
            Meaning::Attempt => self.activity(row.subject(), Kind::Quiz, None),
            Meaning::HandIn(kind) => {
                let assessment = row.contextinstanceid.id("contextinstanceid", &Site::default());
                self.activity(row.subject(), kind, assessment.ok().map(Change::HandedIn))
            }
            Meaning::Enrolment => self.standing(Change::Enrolled),
            // With another enrolment left, they are still in the course.
            Meaning::Unenrolment if row.other.ask(|it| it.has_another_enrolment())? => {
                Ok(IgnoreReason::Automatic.into())
            }
            Meaning::Unenrolment => self.standing(Change::Withdrew),
            Meaning::RoleAssignment => self.role_assignment(),
            Meaning::Grade => self.grade(),
            Meaning::Teaching => self.teaching(),
            Meaning::Managing => Ok(IgnoreReason::Staff.into()),
            Meaning::Automatic => Ok(IgnoreReason::Automatic.into()),
        }
    }

    fn activity(
        &self,
        student: &Scalar,
        kind: Kind,
        hand_in: Option<Change>,
    ) -> Result<Decoded, Unreadable> {
        let row = self.row;
        let Some(occasion) = self.occasion(student)? else {
            return Ok(IgnoreReason::NoUser.into());
        };
        let by_another = !row.userid.is_absent() && row.userid.integer() != student.integer();
        // A damaged `other` must not cost a student their hand-in.
        let by_timer =
            kind == Kind::Quiz && row.other.ask(|it| it.is_submitted_by_timer()) == Ok(true);
        let own_act = match self.not_their_doing() {
            Some(reason) => Err(reason),
            None if by_another || by_timer => Err(IgnoreReason::Automatic),
            None => Ok((self.fingerprint(&occasion.student)?, kind)),
        };
        let mut decoded = occasion.event_if_own(self.decoder.zone, own_act, hand_in);
        if let Decoded::Event { has_id, .. } = &mut decoded {
            *has_id = !row.id.is_absent();
        }
        Ok(decoded)
    }

    fn fingerprint(&self, student: &StudentId) -> Result<Fingerprint, Unreadable> {
        let (row, site) = (self.row, self.decoder.fingerprint());
        if !row.id.is_absent() {
            return Ok(site.and(row.id.id::<CompactString>("id", &Site::default())?));
        }
        let name = row.eventname.text().unwrap_or_default().trim_start_matches('\\');
        let place = [&row.contextinstanceid, &row.objectid].map(|id| id.integer().unwrap_or(0));
        let names = site.and(student.as_str()).and(self.course.as_str()).and(name);
        Ok(names.and_number(self.time.timestamp()).and_number(place[0]).and_number(place[1]))
    }

    fn standing(&self, change: Change) -> Result<Decoded, Unreadable> {
        if self.row.relateduserid.is_absent() {
            return Err(Unreadable::missing("relateduserid"));
        }
        let fact = self.fact(&self.row.relateduserid, change)?;
        Ok(fact.map_or(IgnoreReason::NoUser.into(), Decoded::Fact))
    }

    fn role_assignment(&self) -> Result<Decoded, Unreadable> {
        let is_course_role = self.row.contextlevel.integer().is_none_or(|it| it == COURSE_CONTEXT);
        let role = self.row.objectid.integer().filter(|_| is_course_role);
        let change = role.and_then(|role| self.decoder.moodle.change_of_role(role));
        change.map_or(Ok(IgnoreReason::Staff.into()), |change| self.standing(change))
    }

    /// The system user's grades are recalculated totals, not the marking of a piece of work.
    fn grade(&self) -> Result<Decoded, Unreadable> {
        let (item, mark) = self.row.other.ask(|it| (it.itemid.number(), it.finalgrade.number()))?;
        match (self.person(&self.row.userid)?, item, mark) {
            (Some(_), Some(item), Some(mark)) => {
                self.standing(Change::Marked(AssessmentId::of_grade_item(item), mark))
            }
            _ => Ok(IgnoreReason::Automatic.into()),
        }
    }

    fn teaching(&self) -> Result<Decoded, Unreadable> {
        if let Some(reason) = self.not_their_doing() {
            return Ok(reason.into());
        }
        Ok(Decoded::Ignored(IgnoreReason::Staff, self.fact(&self.row.userid, Change::Taught)?))
    }

    fn not_their_doing(&self) -> Option<IgnoreReason> {
        if is_set(&self.row.realuserid) {
            return Some(IgnoreReason::Impersonated);
        }
        (self.row.origin.text() == Some("cli")).then_some(IgnoreReason::Automatic)
    }

    fn fact(&self, user: &Scalar, change: Change) -> Result<Option<Fact>, Unreadable> {
        Ok(self.occasion(user)?.map(|occasion| occasion.fact(change)))
    }

    fn occasion(&self, user: &Scalar) -> Result<Option<Occasion>, Unreadable> {
        let of = |student| Occasion { student, course: self.course.clone(), time: self.time };
        Ok(self.person(user)?.map(of))
    }

    fn person(&self, user: &Scalar) -> Result<Option<StudentId>, Unreadable> {
        if user.integer().is_some_and(|id| self.decoder.moodle.is_nobody(id)) {
            return Ok(None);
        }
        user.id("userid", &self.decoder.site).map(Some)
    }
}

fn is_set(user: &Scalar) -> bool {
    !user.is_absent() && user.integer() != Some(0)
}

impl<'a> Field<'a> for Wrapped<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Object | Peek::Null => self.0.read(json, next),
            _ => Err(json.unfit()),
        }
    }
}
