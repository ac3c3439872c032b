//! xAPI statements, 1.0.3 and 2.0: alone, in a record store's page or in Learning Locker's wrapper.

mod issued_id;
mod moodle;
mod statement;
#[cfg(test)]
mod tests;
mod vocabulary;

use chrono::{DateTime, Utc};
use compact_str::CompactString;

pub use self::issued_id::IssuedId;
use self::statement::{Activity, Agent, Statement};
use super::json::Item;
use super::occasion::Occasion;
use super::{Decoded, Decoder, Items, MAX_RECORD_BYTES, Unreadable, course_key, items, parse};
use crate::domain::{
    AssessmentId, Change, CourseId, Fingerprint, IgnoreReason, Kind, Site, StudentId,
};

/// Takes each statement: its text, its id if it has one, and what became of it.
pub type EmitStatement<'a> = &'a mut dyn FnMut(&[u8], Option<&str>, Result<Decoded, Unreadable>);

type Sent<'a> = Item<'a, Statement<'a>>;

/// What a statement says of its actor.
enum Reading {
    Did(Kind, Option<Change>),
    Underwent(Change),
    Taught,
    Ignored(IgnoreReason),
}

impl Decoder {
    /// Like [`Decoder::document`], for a receiver that has to answer with the statements' ids.
    /// `given_id` is a PUT's `statementId`, which a lone statement with no id takes as its own.
    pub fn statements(&self, document: &[u8], given_id: Option<&str>, emit: EmitStatement<'_>) {
        match items(document) {
            Ok(Items::One(text)) => self.open(&Item { text, read_ahead: None }, given_id, emit),
            Ok(Items::Array(items)) => items.iter().for_each(|item| self.open(item, None, emit)),
            Err(unreadable) => emit(document, None, Err(unreadable)),
        }
    }

    /// A statement, or a page of them.
    fn open(&self, item: &Sent<'_>, given_id: Option<&str>, emit: EmitStatement<'_>) {
        let opened = item.with_record(|statement| match &statement.statements {
            Some(page) => page.iter().for_each(|item| {
                let read = item.with_record(|it| self.emit_statement(item.text, it, None, emit));
                read.unwrap_or_else(|_| emit(item.text, None, self.json(item.text)));
            }),
            None => self.emit_statement(item.text, statement, given_id, emit),
        });
        // What is empty or unreadable is accounted for as in any other format.
        opened.unwrap_or_else(|_| emit(item.text, None, self.json(item.text)));
    }

    fn emit_statement(
        &self,
        text: &[u8],
        statement: &Statement<'_>,
        given_id: Option<&str>,
        emit: EmitStatement<'_>,
    ) {
        if text.len() > MAX_RECORD_BYTES {
            return emit(text, None, Err(Unreadable::too_large(MAX_RECORD_BYTES)));
        }
        let id = statement.own_id().or(given_id);
        emit(text, id, statement.decode_as(id, self));
    }
}

pub(super) fn decode(record: &[u8], decoder: &Decoder) -> Result<Decoded, Unreadable> {
    parse(record, |statement: &Statement<'_>| statement.decode_as(statement.own_id(), decoder))?
}

impl Statement<'_> {
    fn own_id(&self) -> Option<&str> {
        let id = self.statement.as_deref().unwrap_or(self).id.trim();
        Some(id).filter(|id| !id.is_empty())
    }

    fn decode_as(&self, id: Option<&str>, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        let statement = self.statement.as_deref().unwrap_or(self);
        let verb = statement.verb.word();
        if verb.is_empty() {
            return Err(Unreadable::missing("verb.id"));
        }
        // A sub-statement tells of something that need not have happened.
        if verb == "voided" || self.voided.is_true() || &*statement.object_type == "SubStatement" {
            return Ok(IgnoreReason::NotAnEvent.into());
        }
        if &*statement.actor.object_type == "Group" {
            return Ok(IgnoreReason::NoUser.into());
        }
        let student = statement.actor.id(&decoder.site)?;
        let own_time = statement.own_time(self, decoder)?;
        let time = own_time.or(decoder.arrival).ok_or_else(|| Unreadable::missing("timestamp"))?;
        let Some(course) = statement.course(decoder)? else {
            return Ok(IgnoreReason::NoCourse.into());
        };
        let reading = match statement.moodle_event() {
            Some(event_name) => moodle::read(statement, event_name, &decoder.moodle),
            None if statement.object.is_the_course(&course, &decoder.site) => {
                vocabulary::read_of_course(statement)
            }
            None => vocabulary::read(statement),
        };
        let occasion = Occasion { student, course, time };
        Ok(match reading {
            Reading::Did(kind, change) => {
                let id = id.map(str::to_ascii_lowercase);
                let fingerprint = match (id.as_deref().and_then(IssuedId::recognise), id) {
                    (Some(issued), _) => issued.0,
                    // Moodle makes no ids, so only the copies from a record store have one.
                    (_, Some(id)) if statement.moodle_event().is_none() => {
                        decoder.fingerprint_of_id(&id)?
                    }
                    _ => statement.fingerprint(decoder, &occasion, own_time),
                };
                occasion.event(decoder.zone, fingerprint, kind, change)
            }
            Reading::Underwent(change) => Decoded::Fact(occasion.fact(change)),
            Reading::Taught => {
                Decoded::Ignored(IgnoreReason::Staff, Some(occasion.fact(Change::Taught)))
            }
            Reading::Ignored(reason) => reason.into(),
        })
    }

    fn own_time(
        &self,
        wrapper: &Self,
        decoder: &Decoder,
    ) -> Result<Option<DateTime<Utc>>, Unreadable> {
        let fields =
            [("timestamp", &self.timestamp), ("stored", &self.stored), ("stored", &wrapper.stored)];
        let first = fields.into_iter().find(|(_, value)| !value.is_absent());
        first.map(|(field, value)| decoder.time(field, value)).transpose()
    }

    /// Senders move the course about, so it is known by its address or type and never by its place.
    fn course(&self, decoder: &Decoder) -> Result<Option<CourseId>, Unreadable> {
        let activities = &self.context.activities;
        let (parents, groupings) = (activities.parent.iter(), activities.grouping.iter());
        let mut candidates = parents.rev().chain(groupings.rev()).chain([&self.object]);
        let scope = |id: &str| {
            let course = decoder.site.scope(id);
            course.map(Some).map_err(|problem| Unreadable::bad_value("course", problem))
        };
        if let Some(id) = candidates.clone().find_map(|it| moodle::course_id(&it.id)) {
            let is_front_page = id.parse() == Ok(decoder.moodle.front_page_course);
            return if is_front_page { Ok(None) } else { scope(id) };
        }
        // Moodle names the course whenever there is one.
        if self.moodle_event().is_some() {
            return Ok(None);
        }
        let course = candidates.find(|it| it.is_course() && !it.id.is_empty());
        match (course_key::find(&course.unwrap_or(&self.object).id), course) {
            (Some(key), _) => scope(&key),
            (None, Some(course)) => scope(&course.name_as_course()),
            (None, None) => Ok(decoder.course.clone()),
        }
    }

    fn moodle_event(&self) -> Option<&str> {
        Some(&*self.context.extensions.moodle.event_name).filter(|name| !name.is_empty())
    }

    /// For a statement with no id from its maker. The arrival time and the registration change on
    /// a retry, so they are left out.
    fn fingerprint(
        &self,
        decoder: &Decoder,
        occasion: &Occasion,
        own_time: Option<DateTime<Utc>>,
    ) -> Fingerprint {
        let (student, course) = (occasion.student.as_str(), occasion.course.as_str());
        let event_name = self.moodle_event().unwrap_or_default();
        let fields = [student, course, &self.verb.id, &self.object.id, event_name];
        let names = fields.into_iter().fold(decoder.fingerprint(), Fingerprint::and);
        names.and_number(own_time.map_or(0, |time| time.timestamp_micros()))
    }

    /// The assessment that the object is, by Moodle's or Open edX's own id where it shows one.
    fn assessment(&self) -> Option<AssessmentId> {
        let address = &*self.object.id;
        let block = || address.split_once("/xblock/").map(|(_, key)| key);
        Site::default().scope(moodle::module_id(address).or_else(block).unwrap_or(address)).ok()
    }

    fn handed_in(&self) -> Option<Change> {
        self.assessment().map(Change::HandedIn)
    }

    fn marked(&self) -> Option<Change> {
        Some(Change::Marked(self.assessment()?, self.result.score.mark()?))
    }
}

impl Agent<'_> {
    /// Addresses and hashes are the same in either case, so they are lowered.
    fn id(&self, site: &Site) -> Result<StudentId, Unreadable> {
        if !self.account.name.is_absent() {
            return self.account.name.id("actor.account.name", site);
        }
        let id = if !self.mbox.is_empty() {
            let mailbox = CompactString::from_str_to_lowercase(self.mbox.trim());
            mailbox.trim_prefix("mailto:").into()
        } else if !self.mbox_sha1sum.is_empty() {
            CompactString::from_str_to_lowercase(&self.mbox_sha1sum)
        } else if !self.openid.is_empty() {
            CompactString::from(&*self.openid)
        } else {
            return Err(Unreadable::missing("actor"));
        };
        site.scope(&id).map_err(|problem| Unreadable::bad_value("actor", problem))
    }
}

impl Activity<'_> {
    fn is_course(&self) -> bool {
        self.type_word() == "course"
    }

    /// The type is optional. Without one, the activity's id has to be that of `course`.
    fn is_the_course(&self, course: &CourseId, site: &Site) -> bool {
        let is_named =
            || site.scope::<CourseId>(&self.name_as_course()).is_ok_and(|it| it == *course);
        self.is_course() || self.type_word().is_empty() && is_named()
    }

    fn name_as_course(&self) -> String {
        let in_moodle = moodle::course_id(&self.id).map(str::to_owned);
        in_moodle.or_else(|| course_key::of_course(&self.id)).unwrap_or_else(|| self.id.to_string())
    }
}

impl Reading {
    const AUTOMATIC: Self = Reading::Ignored(IgnoreReason::Automatic);
}
