//! Weekwise's own format.

use compact_str::CompactString;

use super::json::fields;
use super::scalar::Scalar;
use super::{Decoded, Decoder, Unreadable};
use crate::domain::{
    Change, CourseId, Event, Fact, Kind, MAX_EVENT_COUNT, Site, StudentId, local_day,
};

fields! {
    pub(super) struct Record<'a> {
        id: Scalar<'a>,
        student: Scalar<'a>,
        course: Scalar<'a>,
        time: Scalar<'a>,
        kind: Scalar<'a>,
        count: Scalar<'a>,
        fact: Scalar<'a>,
        assessment: Scalar<'a>,
        mark: Scalar<'a>,
    }
}

impl Record<'_> {
    pub fn decode(&self, decoder: &Decoder) -> Result<Decoded, Unreadable> {
        let student: StudentId = self.student.id("student", &decoder.site)?;
        let course: CourseId = match &decoder.course {
            Some(course) if self.course.is_absent() => course.clone(),
            _ => self.course.id("course", &decoder.site)?,
        };
        let time = decoder.time("time", &self.time)?;
        let fact = self.change()?.map(|change| Fact {
            course: course.clone(),
            student: student.clone(),
            time,
            change,
        });
        // Of all the facts, only a hand-in is something that the student did.
        let kind = match fact {
            Some(Fact { change: Change::HandedIn(_), .. }) => {
                self.kind()?.unwrap_or(Kind::Assignment)
            }
            Some(fact) => return Ok(Decoded::Fact(fact)),
            None => self.kind()?.unwrap_or(Kind::Other),
        };
        let count = self.count()?;
        let has_id = !self.id.is_absent();
        let fingerprint = if has_id {
            decoder.fingerprint().and(self.id.id::<CompactString>("id", &Site::default())?)
        } else {
            let names = decoder.fingerprint().and(student.as_str()).and(course.as_str());
            names.and_number(time.timestamp_micros()).and(kind.name()).and_number(count.into())
        };
        let day = local_day(time, decoder.zone);
        let event = Event { student, course, day, fingerprint, kind, count };
        Ok(Decoded::Event { event, has_id, fact })
    }

    fn kind(&self) -> Result<Option<Kind>, Unreadable> {
        if self.kind.is_absent() {
            return Ok(None);
        }
        let name = self.kind.text().unwrap_or_default();
        let kind = Kind::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.name()));
        kind.map(Some).ok_or_else(|| {
            let names = Kind::ALL.map(Kind::name).join(", ");
            Unreadable::bad_value("kind", format!("must be one of {names}"))
        })
    }

    fn count(&self) -> Result<u32, Unreadable> {
        if self.count.is_absent() {
            return Ok(1);
        }
        let count = self.count.integer().and_then(|count| u32::try_from(count).ok());
        count.filter(|count| (1..=MAX_EVENT_COUNT).contains(count)).ok_or_else(|| {
            Unreadable::bad_value(
                "count",
                format!("must be a whole number from 1 to {MAX_EVENT_COUNT}"),
            )
        })
    }

    fn change(&self) -> Result<Option<Change>, Unreadable> {
        if self.fact.is_absent() {
            return Ok(None);
        }
        let assessment = || self.assessment.id("assessment", &Site::default());
        let mark =
            || self.mark.number().ok_or_else(|| Unreadable::bad_value("mark", "must be a number"));
        Ok(Some(match self.fact.text().unwrap_or_default().to_ascii_lowercase().as_str() {
            "enrolled" => Change::Enrolled,
            "withdrew" => Change::Withdrew,
            "handed_in" => Change::HandedIn(assessment()?),
            "marked" => Change::Marked(assessment()?, mark()?),
            _ => {
                let problem = "must be enrolled, withdrew, handed_in or marked";
                return Err(Unreadable::bad_value("fact", problem));
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::decode::testing::{decoder, describe};
    use crate::decode::{Decoded, RecordFormat};

    const BASE: &str = r#""student":"7","course":"C","time":"2026-07-01T23:30:00Z""#;

    fn check(extra: &str, expected: &str) {
        let found =
            describe(decoder(RecordFormat::Native).json(format!("{{{BASE}{extra}}}").as_bytes()));
        assert!(found.starts_with(expected), "{found}");
    }

    fn fingerprint(record: &str) -> u64 {
        match decoder(RecordFormat::Native).json(record.as_bytes()) {
            Ok(Decoded::Event { event, .. }) => event.fingerprint.0,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn an_event_lands_on_its_local_day() {
        check("", "1 other by 7 in C on 2026-07-02");
        check(r#","kind":"Forum","count":"3","ip":"192.0.2.1""#, "3 forum by 7 in C on 2026-07-02");
    }

    #[test]
    fn only_a_hand_in_is_both_fact_and_event() {
        check(r#","fact":"withdrew""#, "Withdrew of 7");
        check(
            r#","fact":"marked","assessment":1,"mark":64.5"#,
            r#"Marked(AssessmentId("1"), 64.5)"#,
        );
        check(
            r#","fact":"handed_in","assessment":"A1""#,
            "1 assignment by 7 in C on 2026-07-02 + HandedIn",
        );
    }

    #[test]
    fn bad_fields_are_named() {
        check(r#","count":0"#, "bad_value: `count`");
        check(r#","count":1.5"#, "bad_value: `count`");
        check(r#","kind":"quizz""#, "bad_value: `kind` must be one of content");
        check(r#","fact":"handed_in""#, "missing_field: `assessment`");
        check(r#","id":1.2345678901234568e23"#, "bad_value: `id`");
        check(r#","id":"1.23E+17""#, "bad_value: `id` was rounded");
    }

    #[test]
    fn spelling_does_not_change_an_events_identity() {
        assert_eq!(
            fingerprint(&format!(r#"{{{BASE},"id":5}}"#)),
            fingerprint(&format!(r#"{{"id":"5",{BASE}}}"#))
        );
        let respelled = r#"{"student":7,"course":" C","time":"2026-07-02T00:30:00+01:00","kind":"other","count":1}"#;
        assert_eq!(fingerprint(&format!("{{{BASE}}}")), fingerprint(respelled));
        assert_ne!(
            fingerprint(&format!("{{{BASE}}}")),
            fingerprint(&format!(r#"{{{BASE},"kind":"quiz"}}"#))
        );
    }
}
