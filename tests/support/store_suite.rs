//! How the store must behave on every database. The module that includes this supplies `Place`.

#[path = "mail_suite.rs"]
mod mail;
#[path = "staff_suite.rs"]
mod staff;
#[path = "status_suite.rs"]
mod status;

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

    /// Something in every table.
    async fn fill(&self) {
        let plan =
            Plan { modules: 1, terms: 1, students: 30, ..Plan::demo(at(0).date_naive(), ZONE) };
        let tables = University::new(&plan).unwrap().tables();
        self.store.replace_tables(tables, Replacement::default()).await.unwrap();
        let students = (0..12_000).map(|number| (format!("é{number}"), vec![number, 0]));
        let mut commit = Arc::into_inner(clicks(&students.collect())).unwrap();
        let (course, student) = (course().id, "7".into());
        commit.facts.push((Fact { course, student, time: at(5), change: Change::Withdrew }, None));
        let (source, cause) = ("a\0file".to_owned(), "why".to_owned());
        let reason = RejectReason::Malformed;
        commit.rejects.push(Reject { source, unit: "line", number: 1, reason, cause });
        self.store.commit(Arc::new(commit)).await.unwrap();
        self.store.set_position(None, position("a", 10)).await.unwrap();
        self.save(Verdict::Scored(result(&["a"], "report")), None).await;
        self.store.save_memo("digest".into(), "memo".into(), at(0)).await.unwrap();
        let (name, site) = ("vle".to_owned(), "north".parse().unwrap());
        let token = Token { name, scope: Scope::Ingest, site, created: at(0), expires: None };
        self.store.add_token(vec![0, 1], token).await.unwrap();

        let (day, week) = (at(0).date_naive(), result(&[], "").summary.week);
        let entry = || AuditEntry::new(&Viewer::operator(), Deed::Acted);
        let (author, step, note) = ("t".to_owned(), Step::Contacted, String::new());
        let action =
            Action { student: "a".into(), day, week, band: Band::High, author, step, note };
        self.store.add_action("C".into(), action, entry()).await.unwrap();
        let pause = Pause { since: day, author: "t".into(), reason: String::new() };
        self.store.set_pause("D".into(), Some(pause), entry()).await.unwrap();
        let mailed =
            MailedCourse { course: "C".into(), flags: Some((week, vec![("a".into(), true)])) };
        self.store.note_mail("t".into(), vec![mailed], Vec::new(), at(0)).await.unwrap();
        let person = self.store.person("é9".into()).await.unwrap();
        self.store.erase(&person, entry()).await.unwrap();
    }

    async fn contents(&self) -> String {
        let store = &self.store;
        let mut courses = store.courses().await.unwrap();
        courses.push(course());
        let mut contents = format!(
            "{courses:?} {:?} {:?} {:?} {:?} {:?} {:?} {:?}",
            store.positions().await.unwrap(),
            store.statuses().await.unwrap(),
            store.report("C".into()).await.unwrap(),
            store.memo("digest".into(), at(0)).await.unwrap(),
            store.token(vec![0, 1]).await.unwrap(),
            store.day_sets(vec![key("é5"), key("nobody")]).await.unwrap(),
            self.outbox().await,
        );
        for course in courses {
            contents += &format!("{:?}", store.course_data(course, NaiveDate::MAX).await.unwrap());
        }
        contents
    }
}

#[tokio::test]
async fn writers_that_overlap_lose_nothing_and_double_nothing() {
    let Fixture { store, place } = &fixture().await;
    let mut random = rand_pcg::Pcg64::seed_from_u64(5);
    let mut expected: BTreeMap<String, BTreeSet<u64>> = BTreeMap::new();
    let mut writers = tokio::task::JoinSet::new();
    for _ in 0..4 {
        let mut commits = Vec::new();
        for round in 0..15 {
            let mut students: BTreeMap<String, Vec<u64>> = BTreeMap::new();
            for _ in 0..300 {
                let student = random.random_range(round * 20..round * 20 + 60).to_string();
                let id = random.random_range(0..30);
                students.entry(student.clone()).or_default().push(id);
                expected.entry(student).or_default().insert(id);
            }
            commits.push(clicks(&students));
        }
        let writer = open(&place.location, None, IfMissing::Fail).await.unwrap();
        writers.spawn(async move {
            let mut counted = 0;
            for commit in commits {
                counted += writer.commit(commit).await.unwrap()[&Format::Native].counted;
            }
            counted
        });
    }
    let counted: u64 = writers.join_all().await.into_iter().sum();
    assert_eq!(counted, expected.values().map(|ids| ids.len() as u64).sum::<u64>());
    let days = store.course_data(course(), NaiveDate::MAX).await.unwrap().days;
    let stored = days.iter().map(|day| (day.key.student.as_str(), day.counts[0] as usize));
    assert!(stored.eq(expected.iter().map(|(student, ids)| (student.as_str(), ids.len()))));
}

#[tokio::test]
async fn replicas_that_start_together_make_one_store_and_share_its_jobs() {
    let place = Place::new();
    let opening = (0..5).map(|_| open(&place.location, Some(ZONE), IfMissing::Create));
    let replicas = futures_util::future::try_join_all(opening).await.unwrap();
    let courses: Vec<CourseId> = (10..50).map(|it| it.to_string().as_str().into()).collect();
    let working = replicas.iter().map(async |store| {
        store.enqueue_jobs(courses.clone(), at(0)).await.unwrap();
        let mut claimed = Vec::new();
        while let Some(job) = store.claim_job(at(0), at(20)).await.unwrap() {
            claimed.push(job.course);
        }
        claimed
    });
    let mut claimed = futures_util::future::join_all(working).await.concat();
    claimed.sort();
    assert_eq!(claimed, courses);
}

#[tokio::test]
async fn a_restore_brings_back_all_that_was_backed_up_and_nothing_later() {
    let (fixture, other) = (fixture().await, fixture().await);
    fixture.fill().await;
    let before = fixture.contents().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup.db");
    let rows = fixture.store.back_up(file.clone(), IfOccupied::Fail).await.unwrap();
    assert!(rows.values().all(|count| *count > 0) && rows["days"] == 11_999, "{rows:?}");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);

    // A table that a migration adds must be either copied or emptied.
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let saved = rusqlite::Connection::open(&file).unwrap();
    let mut tables = saved.prepare(sql).unwrap();
    let tables = tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let left_out = BTreeSet::from_iter(tables.filter(|table| !rows.contains_key(table.as_str())));
    assert_eq!(left_out, ["credentials", "jobs", "leases"].map(String::from).into());

    fixture.store.commit(clicks(&[("later".to_owned(), vec![1])].into())).await.unwrap();
    fixture.store.enqueue_jobs(vec!["C".into()], at(0)).await.unwrap();
    let job = fixture.claim(0).await;
    let backup = Store::open_backup(file).await.unwrap();
    let refusal = backup.copy_into(&fixture.store, IfOccupied::Fail).await.unwrap_err();
    assert!(refusal.to_string().contains("--replace") && fixture.contents().await != before);
    backup.copy_into(&fixture.store, IfOccupied::Replace).await.unwrap();
    assert!(!fixture.save(Verdict::Scored(result(&["b"], "stale")), job).await);
    assert!(fixture.contents().await == before);

    fixture.store.copy_into(&fixture.store, IfOccupied::Replace).await.unwrap();
    fixture.store.copy_into(&other.store, IfOccupied::Fail).await.unwrap();
    assert!(other.contents().await == before);
}

#[tokio::test]
async fn no_restore_revives_a_revoked_token() {
    let (fixture, earlier) = (fixture().await, fixture().await);
    let store = &fixture.store;
    for (hash, name) in [(1, "kept"), (2, "leaked")] {
        let (name, site) = (name.to_owned(), Default::default());
        let token = Token { name, scope: Scope::Read, site, created: at(0), expires: None };
        store.add_token(vec![hash], token).await.unwrap();
    }
    store.copy_into(&earlier.store, IfOccupied::Fail).await.unwrap();
    assert!(store.remove_token("leaked".to_owned()).await.unwrap());
    // The first restore must hand on what it knew to the second.
    for _ in 0..2 {
        earlier.store.copy_into(store, IfOccupied::Replace).await.unwrap();
        let names = store.tokens().await.unwrap().into_iter().map(|token| token.name);
        assert_eq!(Vec::from_iter(names), ["kept"]);
    }
}

#[tokio::test]
async fn what_a_stalled_replica_may_have_overwritten_is_delivered_again() {
    let fixture = fixture().await;
    fixture.save(Verdict::Scored(result(&["a"], "old")), None).await;
    let stalled = fixture.deliver(0).await.unwrap();
    fixture.save(Verdict::Scored(result(&["a"], "new")), None).await;
    fixture.store.extend_delivery(&stalled, at(30)).await.unwrap();
    assert!(fixture.deliver(29).await.is_none());
    let next = fixture.deliver(30).await.unwrap();
    fixture.settle(next, true).await;
    assert_eq!(fixture.outbox().await, [""; 0]);
    fixture.settle(stalled, true).await;
    assert_eq!(fixture.outbox().await, ["a new"]);
}

#[tokio::test]
async fn a_repeated_commit_changes_no_count() {
    let Fixture { store, .. } = &fixture().await;
    let key = key("7");
    let entries =
        [1, 2, 2].map(|id| Entry { fingerprint: Fingerprint(id), count: 3, kind: Kind::Video });
    let fact = Fact {
        course: key.course.clone(),
        student: "7".into(),
        time: at(5),
        change: Change::Marked("A".into(), 64.5),
    };
    let facts = vec![(fact.clone(), Some(Format::Native))];
    let commit =
        Arc::new(Commit { days: vec![(key.clone(), entries.into())], facts, ..Default::default() });
    for expected in [(2, 1, 1), (0, 0, 4)] {
        let tally = &store.commit(commit.clone()).await.unwrap()[&Format::Native];
        assert_eq!((tally.counted, tally.facts, tally.duplicate), expected);
    }
    let data = store.course_data(course(), NaiveDate::MAX).await.unwrap();
    assert_eq!(
        (data.days, data.facts),
        (vec![DayTotals { key, counts: [0, 6, 0, 0, 0, 0, 0] }], vec![fact])
    );
}

#[tokio::test]
async fn a_position_is_set_only_by_one_who_has_seen_it() {
    let Fixture { store, .. } = &fixture().await;
    let (first, second) = (position("a", 10), position("b", 0));
    assert!(store.set_position(None, first.clone()).await.unwrap());
    for stale in [None, Some(position("a", 9))] {
        assert!(!store.set_position(stale, position("a", 0)).await.unwrap());
    }
    assert!(store.set_position(Some(first), second.clone()).await.unwrap());
    assert_eq!(store.positions().await.unwrap(), [second]);
}

#[tokio::test]
async fn a_position_moves_only_by_a_span_that_continues_it() {
    let Fixture { store, .. } = &fixture().await;
    store.set_position(None, position("a", 10)).await.unwrap();
    for (generation, start, end, expected) in
        [("a", 11, 30, 10), ("b", 0, 30, 10), ("a", 5, 20, 20), ("a", 0, 15, 20), ("a", 20, 21, 21)]
    {
        let spans = vec![Span { start, end: position(generation, end) }];
        store.commit(Arc::new(Commit { spans, ..Default::default() })).await.unwrap();
        assert_eq!(store.positions().await.unwrap(), [position("a", expected)]);
    }
}

#[tokio::test]
async fn every_reference_row_comes_back_as_it_went_in() {
    let Fixture { store, .. } = &fixture().await;
    let plan =
        Plan { modules: 1, terms: 1, students: 30, ..Plan::demo(at(0).date_naive(), Tz::UTC) };
    let tables = University::new(&plan).unwrap().tables();
    for _ in 0..2 {
        store.replace_tables(tables.clone(), Replacement::default()).await.unwrap();
    }
    assert_eq!(store.courses().await.unwrap(), tables.courses);
    let records =
        store.course_data(tables.courses[0].clone(), NaiveDate::MAX).await.unwrap().records;
    fn check<T: PartialEq>(read: &[T], written: &[T]) {
        assert!(!read.is_empty() && read.iter().all(|row| written.contains(row)));
    }
    check(&records.roster, &tables.records.roster);
    check(&records.assessments, &tables.records.assessments);
    check(&records.marks, &tables.records.marks);
    assert_eq!(records.outcomes, tables.records.outcomes);
}

#[tokio::test]
async fn a_student_missing_from_a_newer_roster_is_kept_as_withdrawn() {
    let Fixture { store, .. } = &fixture().await;
    let day = |number| at(0).date_naive() + TimeDelta::days(number);
    let on = |number| Replacement { today: Some(day(number)), ..Default::default() };
    for (students, missing, expected) in [
        (&["a", "b"][..], on(0), vec![None, None]),
        (&["a"], on(1), vec![None, Some(day(1))]),
        (&["a"], on(2), vec![None, Some(day(1))]),
        (&["b"], on(3), vec![Some(day(3)), None]),
        (&["b"], Replacement::default(), vec![None]),
    ] {
        store.replace_tables(roster(students), missing).await.unwrap();
        let rows = store.course_data(course(), NaiveDate::MAX).await.unwrap().records.roster;
        assert_eq!(rows.iter().map(|row| row.withdrawn).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn any_run_of_rosters_forgets_nobody_and_each_one_repeated_changes_nothing() {
    let Fixture { store, .. } = &fixture().await;
    let mut ever = std::collections::BTreeSet::new();
    for number in 0..40_i64 {
        let chance = xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes());
        let ids = ["a", "b", "c", "d", "e", "f"].into_iter().enumerate();
        let listed =
            Vec::from_iter(ids.filter(|(at, _)| *at == 0 || chance >> at & 1 == 1).map(|it| it.1));
        ever.extend(listed.clone());
        let on = |day| Replacement {
            today: Some(at(0).date_naive() + TimeDelta::days(day)),
            ..Default::default()
        };
        store.replace_tables(roster(&listed), on(number)).await.unwrap();
        let again = store.replace_tables(roster(&listed), on(number + 1)).await.unwrap();
        let rows = store.records(course().id).await.unwrap().roster;
        assert_eq!((again.changed_courses, rows.len()), (0, ever.len()));
        assert!(
            rows.iter().all(|it| it.withdrawn.is_none() == listed.contains(&it.student.as_str()))
        );
    }
}

#[tokio::test]
async fn a_job_runs_once_for_each_slot_and_only_its_holder_can_save() {
    let fixture = fixture().await;
    let enqueue = |slot| fixture.store.enqueue_jobs(vec!["C".into()], at(slot));
    enqueue(0).await.unwrap();
    let stalled = fixture.claim(0).await.unwrap();
    assert_eq!(fixture.claim(19).await, None);
    let holder = fixture.claim(20).await.unwrap();
    assert!(!fixture.save(Verdict::Scored(result(&["a"], "stale")), Some(stalled)).await);
    assert!(fixture.save(Verdict::Scored(result(&["a"], "fresh")), Some(holder)).await);
    assert_eq!(fixture.outbox().await, ["a fresh"]);

    enqueue(0).await.unwrap();
    assert_eq!(fixture.claim(100).await, None);
    enqueue(1).await.unwrap();
    for attempt in 1..=MAX_JOB_ATTEMPTS {
        let job = fixture.claim(100 * attempt).await;
        assert!(job.is_some() && fixture.save(Verdict::Failed("broke".into()), job).await);
    }
    assert_eq!(fixture.claim(1_000).await, None);
}

#[tokio::test]
async fn the_last_good_result_outlives_a_failure() {
    let fixture = fixture().await;
    fixture.save(Verdict::Scored(result(&["a"], "good")), None).await;
    for verdict in
        [Verdict::Failed("why".into()), Verdict::Unscored("why".into(), result(&[], "empty"))]
    {
        let state = verdict.state();
        fixture.save(verdict, None).await;
        let status = fixture.store.statuses().await.unwrap().remove(0);
        assert_eq!(
            (status.state, status.reason.as_deref(), status.latest.is_some()),
            (state, Some("why"), true)
        );
        assert_eq!(fixture.store.report("C".into()).await.unwrap().unwrap(), "good");
        assert_eq!(fixture.outbox().await, ["a good"]);
    }
}

#[tokio::test]
async fn the_outbox_holds_the_newest_word_on_each_student() {
    let fixture = fixture().await;
    fixture.save(Verdict::Scored(result(&["a", "b"], "old")), None).await;
    let in_flight = fixture.deliver(0).await.unwrap();
    fixture.save(Verdict::Scored(result(&["a"], "new")), None).await;
    fixture.settle(in_flight, true).await;
    assert_eq!(fixture.outbox().await, ["a new", "b gone"]);
    fixture.save(Verdict::Ended, None).await;
    assert_eq!(fixture.outbox().await, ["a gone", "b gone"]);
}

#[tokio::test]
async fn a_store_that_cannot_be_used_as_asked_is_refused() {
    let (Fixture { place, .. }, empty) = (&fixture().await, Place::new());
    let refusal = async |place: &Place, zone, if_missing| {
        format!("{:#}", open(&place.location, zone, if_missing).await.err().unwrap())
    };
    assert_eq!(open(&place.location, None, IfMissing::Fail).await.unwrap().zone(), ZONE);
    let in_other_zone = refusal(place, Some(Tz::UTC), IfMissing::Fail).await;
    assert!(in_other_zone.contains("counts days in Europe/London, not UTC"));
    assert!(refusal(&empty, None, IfMissing::Fail).await.contains("there is no store"));
    place.set_format(99);
    assert!(refusal(place, None, IfMissing::Fail).await.contains("newer release"));
    empty.execute("CREATE TABLE mdl_user (id INTEGER)");
    assert!(refusal(&empty, None, IfMissing::Create).await.contains("not a Weekwise store"));
}

#[tokio::test]
async fn a_person_keeps_their_links_and_their_newest_sessions() {
    use CredentialKind::{Link, Session};
    let (Fixture { store, place: _place }, now) = (fixture().await, Utc::now());
    let tutor = Holder::Person("tutor@example.edu".to_owned());
    let add = async |kind, number: u8, holder: &Holder| {
        let expires = now + TimeDelta::hours(number.into());
        let credential = Credential { holder: holder.clone(), expires };
        store.add_credential(kind, vec![number], credential).await.unwrap();
    };
    let holder = async |kind, number: u8| {
        store.credential(kind, vec![number], now).await.unwrap().map(|it| it.holder)
    };
    add(Link, 1, &tutor).await;
    add(Session, 2, &Holder::Operator).await;
    for number in 3..=53 {
        add(Session, number, &tutor).await;
    }
    assert_eq!((holder(Link, 1).await, holder(Session, 1).await), (Some(tutor.clone()), None));
    assert_eq!((holder(Session, 3).await, holder(Session, 4).await), (None, Some(tutor.clone())));
    assert_eq!(store.remove_credentials_of(tutor, now).await.unwrap(), 51);
    assert_eq!(holder(Session, 2).await, Some(Holder::Operator));
    assert!(!store.has_operator_link(now).await.unwrap());
    add(Link, 1, &Holder::Operator).await;
    assert!(store.has_operator_link(now).await.unwrap());
    assert!(!store.has_operator_link(now + TimeDelta::hours(1)).await.unwrap());
}
