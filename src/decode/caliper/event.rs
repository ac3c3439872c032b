//! What a Caliper event means, in the standard's words and in Canvas's and Open edX's dialects.

use super::Record;
use super::entity::{Entity, Extensions};
use super::places::Found;
use crate::decode::canvas::{self, Click};
use crate::decode::deed::{Actor, Deed, Meaning, Named, Place};
use crate::decode::{Decoded, Decoder, Unreadable, course_key};
use crate::domain::{Change, IgnoreReason, Kind};

const CANVAS_URN: &str = "urn:instructure:canvas:";

/// An event, and what the settings found in it.
struct Reading<'r> {
    event: &'r Record<'r>,
    found: &'r Found,
    /// Open edX sends no `group`, and shows its course key in the object.
    edx_course: Option<&'r str>,
}

pub(super) fn decode(
    event: &Record<'_>,
    decoder: &Decoder,
    found: &Found,
) -> Result<Decoded, Unreadable> {
    let time = decoder.time("eventTime", &event.event_time)?;
    if !event.actor.is_given() && found.student.is_none() {
        return Err(Unreadable::missing("actor"));
    }
    let wholes = event.object.wholes().filter(|_| !event.group.is_given());
    let edx_course = wholes.filter_map(|it| course_key::find(&it.id)).last();
    let reading = Reading { event, found, edx_course: edx_course.as_deref() };

    let (object, user) = (&event.object, reading.person(&event.actor));
    let request = Extensions::canvas(&event.extensions).request_id.as_str();
    let fingerprint = if reading.is_canvas() && !request.is_empty() {
        let (object, part) = (plain_id(&object.id), object.canvas().asset_subtype.as_str());
        Click { user, time, request, object, part }.fingerprint(decoder)
    } else if event.id.is_empty() || edx_course.is_some() {
        // Open edX makes up new ids each time that it sends its log again.
        let deed = decoder.fingerprint().and(user).and_number(time.timestamp_micros());
        deed.and(event.class.as_str()).and(event.action.as_str()).and(object.id.as_str())
    } else {
        decoder.fingerprint_of_id(&event.id)?
    };
    let (place, actor, meaning) = (reading.place(), reading.actor(), reading.meaning());
    Deed { time, place, actor, meaning, fingerprint }.decode(decoder)
}

impl<'r> Reading<'r> {
    fn is_canvas(&self) -> bool {
        self.event.object.id.starts_with(CANVAS_URN)
    }

    fn place(&self) -> Place<'r> {
        let Record { group, membership, object, .. } = self.event;
        if let Some(course) = &self.found.course {
            return Place::Course(Named::new("caliper.course_at", plain_id(course)));
        }
        if let Some(key) = self.edx_course {
            return Place::Course(Named::new("object", key));
        }
        if !matches!(group.canvas().context_type.as_str(), "" | "Course") {
            return Place::Elsewhere;
        }
        let enrolled_in = Some(object.canvas().course_id.as_str()).filter(|it| !it.is_empty());
        let course = || {
            let around_object = || object.wholes().find(|it| it.is_course())?.course();
            let course = group.course().or_else(|| membership.organization.course());
            Some(course.or_else(around_object)?.id.as_str())
        };
        let is_other_context =
            |iri: &str| iri.strip_prefix(CANVAS_URN).is_some_and(|it| !it.starts_with("course:"));
        match enrolled_in.or_else(course) {
            Some(iri) if is_other_context(iri) => Place::Elsewhere,
            Some(iri) => Place::Course(Named::new("group", plain_id(iri))),
            None => Place::Unnamed,
        }
    }

    fn actor(&self) -> Actor<'r> {
        let Record { actor, ed_app, membership, extensions, .. } = self.event;
        let is_the_app = actor.class.is_empty() && actor.is_given() && *actor.id == *ed_app.id;
        // Canvas names the student as the actor when a tool passes their work back.
        let is_passback = Extensions::canvas(extensions).request_url.contains("/api/lti/");
        let is_person = matches!(actor.class.as_str(), "" | "Person" | "Agent");
        if !is_person || is_the_app || is_passback {
            return Actor::Other(IgnoreReason::NoUser);
        }
        if !actor.canvas().real_user_id.is_empty() {
            return Actor::Other(IgnoreReason::Impersonated);
        }
        let person = Named::new("actor", self.person(actor));
        match membership.roles.iter().flatten().filter_map(|role| Role::of(role)).min() {
            None | Some(Role::Learner) => Actor::Learner(person),
            Some(Role::Staff) => Actor::Staff(person),
            Some(Role::Guest) => Actor::Other(IgnoreReason::NoUser),
        }
    }

    fn person(&self, person: &'r Entity<'r>) -> &'r str {
        match &self.found.student {
            Some(student) if *person.id == *self.event.actor.id => plain_id(student),
            // The same anonymous id is the account name in Open edX's xAPI statements.
            _ if self.edx_course.is_some() => {
                person.id.rsplit_once("/user/").map_or(person.id.as_str(), |(_, id)| id)
            }
            _ => plain_id(&person.id),
        }
    }

    fn meaning(&self) -> Meaning<'r> {
        let action = self.event.action.as_str();
        let dialect = match self.edx_course {
            Some(_) => self.in_open_edx(action),
            None if self.is_canvas() => self.in_canvas(action),
            None => None,
        };
        dialect.unwrap_or_else(|| match action {
            "Graded" => self.mark(),
            "Submitted" => self.hand_in(),
            "TimedOut" | "Abandoned" => Meaning::Incidental,
            "Activated" | "Deactivated" | "Published" | "Unpublished" => Meaning::Incidental,
            _ => Meaning::Activity(self.kind()),
        })
    }

    fn in_open_edx(&self, action: &str) -> Option<Meaning<'r>> {
        let Record { actor, object, class, .. } = self.event;
        let student = Named::new("actor", self.person(actor));
        Some(match action {
            "Activated" if object.is_course() => {
                Meaning::Standing { student, change: Change::Enrolled }
            }
            "Deactivated" if object.is_course() => {
                Meaning::Standing { student, change: Change::Withdrew }
            }
            // The grade so far has reached a pass.
            "Completed" if object.is_course() => Meaning::Incidental,
            // The player has loaded. Playing is `Resumed`.
            "Started" if class.as_str() == "MediaEvent" => Meaning::Incidental,
            // Its assessments are single questions, which are marked as they are answered.
            "Graded" => Meaning::Incidental,
            "Submitted" => Meaning::Activity(self.kind()),
            "Viewed" if object.is_a("Annotation") => Meaning::Activity(Kind::Quiz),
            _ => return None,
        })
    }

    fn in_canvas(&self, action: &str) -> Option<Meaning<'r>> {
        let Record { object, class, .. } = self.event;
        let fields = object.canvas();
        let thing = object.id.strip_prefix(CANVAS_URN)?.split(':').next()?;
        Some(match (thing, action) {
            (_, "NavigatedTo" | "Viewed") => Meaning::Activity(fields.kind_of_asset()),
            ("enrollment", _) => {
                fields.enrolment(Named::new("object.extensions", plain_id(&fields.user_id)))
            }
            // A classic quiz's id is not that of its assignment, whose own hand-in follows.
            (_, "Submitted") if class.as_str() == "AssessmentEvent" => {
                Meaning::Activity(Kind::Quiz)
            }
            (_, "Submitted" | "Graded") => return None,
            (_, "Posted") | ("discussion", "Created") => Meaning::Activity(Kind::Forum),
            _ => Meaning::Incidental,
        })
    }

    fn mark(&self) -> Meaning<'r> {
        let (attempt, score) = (self.event.attempt(), &self.event.generated);
        let work = &attempt.assignable;
        // Neither one question nor a course's total is an assessment, and unnamed work fits none.
        if !work.is_given()
            || work.is_a("AssessmentItem")
            || work.is_course()
            || attempt.is_course()
        {
            return Meaning::Incidental;
        }
        let student = if attempt.assignee.is_given() { self.person(&attempt.assignee) } else { "" };
        let maximum = score.max_score.number().or_else(|| work.max_score.number());
        Meaning::mark(
            Named::new("object.assignee", student),
            Named::new("object.assignable", plain_id(&work.id)),
            score.score_given.number(),
            maximum,
        )
    }

    fn hand_in(&self) -> Meaning<'r> {
        let Record { actor, object, class, .. } = self.event;
        let attempt = self.event.attempt();
        let work: &Entity<'_> =
            if attempt.assignable.is_given() { &attempt.assignable } else { object };
        let is_assessed = matches!(class.as_str(), "AssessmentEvent" | "AssignableEvent");
        if !is_assessed || !work.is_given() || work.is_a("Attempt") {
            return Meaning::Activity(self.kind());
        }
        // Without an assignee, the work is the actor's own, which that of software is not.
        let student = match self.actor() {
            _ if attempt.assignee.is_given() => &attempt.assignee,
            Actor::Other(IgnoreReason::NoUser) => return Meaning::Activity(self.kind()),
            _ => actor,
        };
        Meaning::HandIn {
            kind: if self.is_canvas() { object.canvas().kind_of_submission() } else { self.kind() },
            student: Named::new("actor", self.person(student)),
            assessment: Named::new("object", plain_id(&work.id)),
        }
    }

    /// The thing says more than the event, since some tools report every view as navigation.
    fn kind(&self) -> Kind {
        let Record { object, class, .. } = self.event;
        match (class.as_str(), object.class.as_str()) {
            ("MediaEvent", _) | (_, "VideoObject" | "AudioObject" | "MediaObject") => Kind::Video,
            ("ForumEvent" | "ThreadEvent" | "MessageEvent", _)
            | (_, "Forum" | "Thread" | "Message") => Kind::Forum,
            ("AssessmentEvent" | "AssessmentItemEvent", _)
            | (_, "Assessment" | "AssessmentItem") => Kind::Quiz,
            ("AssignableEvent", _) | (_, "AssignableDigitalResource") => Kind::Assignment,
            ("NavigationEvent", _) if self.edx_course.is_some() => Kind::Navigation,
            ("NavigationEvent" | "ViewEvent", _) if object.is_course() => Kind::Navigation,
            ("ViewEvent" | "ReadingEvent" | "AnnotationEvent", _)
            | (
                "NavigationEvent",
                "DigitalResource" | "Document" | "Chapter" | "Page" | "WebPage" | "ImageObject",
            ) => Kind::Content,
            ("NavigationEvent" | "SearchEvent", _) => Kind::Navigation,
            _ => Kind::Other,
        }
    }
}

/// Of several roles the first here decides, so that a student who also assists stays in the class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Learner,
    Staff,
    Guest,
}

impl Role {
    /// Takes Caliper's terms, and LTI's IRIs for the same roles.
    fn of(role: &str) -> Option<Self> {
        let term = role.rsplit('/').next()?;
        let term = term.trim_prefix("membership#");
        match term.split_once('#').unwrap_or((term, "")) {
            ("Learner", "GuestLearner") => Some(Role::Guest),
            ("Learner", _) => Some(Role::Learner),
            ("Instructor" | "Administrator" | "ContentDeveloper" | "Manager" | "Mentor", _) => {
                Some(Role::Staff)
            }
            _ => None,
        }
    }
}

/// The LMS's own id where the IRI shows it, and otherwise the IRI. A Canvas URN's id is its first
/// number, since that of a section goes on: `course:42:section:7`.
fn plain_id(iri: &str) -> &str {
    let in_urn = || iri.strip_prefix(CANVAS_URN)?.split(':').nth(1);
    let in_address = || {
        let (_, path) = iri.split_once(".instructure.com/")?;
        let id = path.strip_prefix("users/").or_else(|| path.strip_prefix("courses/"))?;
        Some(id).filter(|id| !id.contains('/'))
    };
    in_urn().or_else(in_address).map_or(iri, canvas::local_id)
}
