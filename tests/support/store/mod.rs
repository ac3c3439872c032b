//! How the store must behave on every database. The module that includes this supplies `Place`.

mod commits;
mod credentials;
mod mail;
mod opening;
mod reference;
mod results;
mod staff;
mod status;
mod transfer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use chrono_tz::Tz;
use rand::{RngExt, SeedableRng};
use weekwise::domain::*;
use weekwise::simulate::{Plan, University};
use weekwise::store::*;

use super::Place;

const ZONE: Tz = chrono_tz::Europe::London;

struct Fixture {
    store: Store,
    place: Place,
}

async fn open(location: &str, zone: Option<Tz>, if_missing: IfMissing) -> anyhow::Result<Store> {
    Store::open(location, &PostgresSettings::default(), zone, if_missing).await
}

async fn fixture() -> Fixture {
    let place = Place::new();
    Fixture { store: open(&place.location, Some(ZONE), IfMissing::Create).await.unwrap(), place }
}

fn course() -> Course {
    let start = at(0).date_naive();
    Course {
        id: "M-2025".into(),
        module: "M".into(),
        calendar: Calendar { start, end: start + TimeDelta::weeks(8) },
        title: None,
        aliases: Vec::new(),
        instructors: Vec::new(),
        pass_mark: DEFAULT_PASS_MARK,
        is_simulated: true,
    }
}

fn key(student: &str) -> DayKey {
    let (day, course) = (at(0).date_naive(), course().id);
    DayKey { day, course, student: student.into(), format: Format::Native }
}

fn clicks(students: &BTreeMap<String, Vec<u64>>) -> Arc<Commit> {
    let entry = |id: &u64| Entry { fingerprint: Fingerprint(*id), count: 1, kind: Kind::Content };
    let days =
        students.iter().map(|(student, ids)| (key(student), ids.iter().map(entry).collect()));
    Arc::new(Commit { days: days.collect(), ..Default::default() })
}

fn at(second: i64) -> DateTime<Utc> {
    "2025-03-10T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::seconds(second)
}

fn position(generation: &str, next: i64) -> Position {
    Position { topic: "events".into(), partition: 0, generation: generation.into(), next }
}

fn roster(students: &[&str]) -> ReferenceTables {
    let row = |student: &&str| RosterRow {
        course: "M-2025".into(),
        student: (*student).into(),
        role: Role::Student,
        name: None,
        tutor: None,
        aliases: Vec::new(),
        enrolled: None,
        withdrawn: None,
        attributes: Default::default(),
    };
    let records =
        CourseRecords { roster: students.iter().map(row).collect(), ..Default::default() };
    ReferenceTables { courses: Vec::new(), records }
}

fn result(students: &[&str], report: &str) -> CourseResult {
    let flag = |student: &&str| Flag::new((*student).into(), 0.5, Band::High, Vec::new());
    let message = |student: &&str| Message {
        subject: Subject::Flag("C".into(), (*student).into()),
        payload: Some(report.into()),
    };
    CourseResult {
        summary: CourseSummary {
            week: 3,
            bands: None,
            is_held: false,
            is_probability: true,
            module_weeks: Vec::new(),
            outlook: Default::default(),
            high_shares: Default::default(),
        },
        model: None,
        model_facts: String::new(),
        flags: students.iter().map(flag).collect(),
        report: report.into(),
        messages: students.iter().map(message).collect(),
    }
}

impl Fixture {
    async fn save(&self, verdict: Verdict, job: Option<Job>) -> bool {
        self.store.save_verdict("C".into(), verdict, job, at(0)).await.unwrap()
    }

    async fn claim(&self, second: i64) -> Option<Job> {
        self.store.claim_job(at(second), at(second + 20)).await.unwrap()
    }

    async fn deliver(&self, second: i64) -> Option<Delivery> {
        self.store.claim_delivery(100, at(second), at(second + 20)).await.unwrap()
    }

    async fn settle(&self, delivery: Delivery, is_acknowledged: bool) {
        let acknowledged = vec![is_acknowledged; delivery.messages.len()];
        self.store.settle_delivery(delivery, acknowledged).await.unwrap();
    }

    async fn outbox(&self) -> Vec<String> {
        let Some(delivery) = self.deliver(1_000).await else { return Vec::new() };
        let words = delivery.messages.iter().map(|Message { subject, payload }| {
            let Subject::Flag(_, student) = subject else { panic!("{subject:?}") };
            format!("{student} {}", payload.as_deref().unwrap_or("gone"))
        });
        let words = BTreeSet::from_iter(words);
        self.settle(delivery, false).await;
        assert_eq!(self.store.outbox().await.unwrap().undelivered, words.len() as u64);
        words.into_iter().collect()
    }
}
