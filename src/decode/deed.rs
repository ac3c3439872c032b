//! Who did what to whom, once Caliper's or Canvas's own words are gone, and what that makes it.

use chrono::{DateTime, Utc};
use compact_str::CompactString;

use super::occasion::Occasion;
use super::{Decoded, Decoder, Unreadable};
use crate::domain::{Change, CourseId, Fingerprint, IgnoreReason, Kind, Site};

pub(super) struct Deed<'a> {
    pub time: DateTime<Utc>,
    pub place: Place<'a>,
    pub actor: Actor<'a>,
    pub meaning: Meaning<'a>,
    pub fingerprint: Fingerprint,
}

/// An id as the LMS gives it, with the field to blame if it is unusable.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub field: &'static str,
    pub id: &'a str,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Course(Named<'a>),
    /// An account, a study group or a person's own pages.
    Elsewhere,
    Unnamed,
}

#[derive(Clone, Copy)]
pub(super) enum Actor<'a> {
    /// Anyone whom no role shows to be something else.
    Learner(Named<'a>),
    Staff(Named<'a>),
    /// Whatever this actor does is nobody's activity.
    Other(IgnoreReason),
}

pub(super) enum Meaning<'a> {
    Activity(Kind),
    HandIn {
        kind: Kind,
        student: Named<'a>,
        assessment: Named<'a>,
    },
    Mark {
        student: Named<'a>,
        assessment: Named<'a>,
        mark: f64,
    },
    Standing {
        student: Named<'a>,
        change: Change,
    },
    /// A side effect, or the upkeep of a course. It shows at most that its actor is staff.
    Incidental,
}

impl Deed<'_> {
    pub fn decode(self, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        let course: Option<CourseId> = match self.place {
            Place::Course(course) => Some(course.on(&decoder.site)?),
            Place::Elsewhere => None,
            Place::Unnamed => decoder.course.clone(),
        };
        let Some(course) = course else { return Ok(self.reason_without_course().into()) };
        let of = |person: Named<'_>| {
            person.on(&decoder.site).map(|student| Occasion { student, course, time: self.time })
        };
        let (zone, fingerprint) = (decoder.zone, self.fingerprint);
        Ok(match (self.meaning, self.actor) {
            (Meaning::Standing { student, change }, _) => Decoded::Fact(of(student)?.fact(change)),
            (Meaning::Mark { student, assessment, mark }, _) => {
                let occasion = of(student)?;
                Decoded::Fact(occasion.fact(Change::Marked(assessment.on(&Site::default())?, mark)))
            }
            (Meaning::HandIn { kind, student, assessment }, actor) if !matches!(actor, Actor::Staff(staff) if staff.id == student.id) =>
            {
                let change = Change::HandedIn(assessment.on(&Site::default())?);
                let is_own = matches!(actor, Actor::Learner(actor) if actor.id == student.id);
                let own_act = is_own.then_some((fingerprint, kind)).ok_or(IgnoreReason::Automatic);
                of(student)?.event_if_own(zone, own_act, Some(change))
            }
            (_, Actor::Staff(staff)) => {
                Decoded::Ignored(IgnoreReason::Staff, Some(of(staff)?.fact(Change::Taught)))
            }
            (Meaning::Activity(kind), Actor::Learner(student)) => {
                of(student)?.event(zone, fingerprint, kind, None)
            }
            (Meaning::Activity(_), Actor::Other(reason)) => reason.into(),
            _ => IgnoreReason::Automatic.into(),
        })
    }

    /// `no_course` suggests a lost course id, so it is kept for what would otherwise have counted.
    fn reason_without_course(&self) -> IgnoreReason {
        match (&self.meaning, self.actor) {
            (Meaning::Incidental, _) => IgnoreReason::Automatic,
            (Meaning::Activity(_), Actor::Other(reason)) => reason,
            _ => IgnoreReason::NoCourse,
        }
    }
}

impl<'a> Named<'a> {
    pub fn new(field: &'static str, id: &'a str) -> Self {
        Self { field, id }
    }

    fn on<Id: From<CompactString>>(self, site: &Site) -> Result<Id, Unreadable> {
        if self.id.is_empty() {
            return Err(Unreadable::missing(self.field));
        }
        site.scope(self.id).map_err(|problem| Unreadable::bad_value(self.field, problem))
    }
}

impl<'a> Meaning<'a> {
    /// A cleared score is no mark, and neither is one for work that is worth no points.
    pub fn mark(
        student: Named<'a>,
        assessment: Named<'a>,
        score: Option<f64>,
        maximum: Option<f64>,
    ) -> Self {
        let mark = score.map(|score| maximum.map_or(score, |maximum| 100.0 * score / maximum));
        let mark = mark.filter(|mark| mark.is_finite() && *mark >= 0.0);
        mark.map_or(Meaning::Incidental, |mark| Meaning::Mark { student, assessment, mark })
    }
}
