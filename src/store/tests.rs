//! The behaviour that every implementation of the store must have.

use chrono::TimeDelta;

use super::*;
use crate::analysis::testing::course;
use crate::domain::{
    Band, Change, CourseSummary, Entry, Fingerprint, Flag, Format, Kind, Role, RosterRow,
};

struct Fixture {
    store: Arc<dyn Store>,
    path: String,
    _folder: tempfile::TempDir,
}

async fn fixture() -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db").display().to_string();
    let store = open(&path, Some(chrono_tz::Europe::London), IfMissing::Create).await.unwrap();
    Fixture { store, path, _folder: folder }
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
        },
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

    async fn outbox(&self) -> Vec<String> {
        let messages = self.store.outbox(100).await.unwrap().into_iter();
        messages
            .map(|(_, it)| {
                format!("{} {}", it.subject.columns().1, it.payload.as_deref().unwrap_or("gone"))
            })
            .collect()
    }
}

#[tokio::test]
async fn a_repeated_commit_changes_no_count() {
    let Fixture { store, .. } = &fixture().await;
    let key = DayKey {
        day: at(0).date_naive(),
        course: "M-2025".into(),
        student: "7".into(),
        format: Format::Native,
    };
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
    let data = store.course_data(course(2025, 8), NaiveDate::MAX).await.unwrap();
    assert_eq!(
        (data.days, data.facts),
        (vec![DayTotals { key, counts: [0, 6, 0, 0, 0, 0, 0] }], vec![fact])
    );
}

#[tokio::test]
async fn a_position_moves_only_by_a_span_that_continues_it() {
    let Fixture { store, .. } = &fixture().await;
    store.set_position(position("a", 10)).await.unwrap();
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
    let plan = crate::simulate::Plan {
        modules: 1,
        terms: 1,
        students: 30,
        ..crate::simulate::Plan::demo(at(0).date_naive(), Tz::UTC)
    };
    let tables = crate::simulate::University::new(&plan).unwrap().tables();
    for _ in 0..2 {
        store.replace_tables(tables.clone(), MissingStudents::NeverEnrolled).await.unwrap();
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
    for (students, missing, expected) in [
        (&["a", "b"][..], MissingStudents::WithdrewOn(day(0)), vec![None, None]),
        (&["a"], MissingStudents::WithdrewOn(day(1)), vec![None, Some(day(1))]),
        (&["a"], MissingStudents::WithdrewOn(day(2)), vec![None, Some(day(1))]),
        (&["b"], MissingStudents::WithdrewOn(day(3)), vec![Some(day(3)), None]),
        (&["b"], MissingStudents::NeverEnrolled, vec![None]),
    ] {
        store.replace_tables(roster(students), missing).await.unwrap();
        let rows = store.course_data(course(2025, 8), NaiveDate::MAX).await.unwrap().records.roster;
        assert_eq!(rows.iter().map(|row| row.withdrawn).collect::<Vec<_>>(), expected);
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
    let in_flight = fixture
        .store
        .outbox(100)
        .await
        .unwrap()
        .into_iter()
        .map(|(sequence, _)| sequence)
        .collect();
    fixture.save(Verdict::Scored(result(&["a"], "new")), None).await;
    fixture.store.mark_delivered(in_flight).await.unwrap();
    assert_eq!(fixture.outbox().await, ["b gone", "a new"]);
    fixture.save(Verdict::Ended, None).await;
    assert_eq!(fixture.outbox().await, ["b gone", "a gone"]);
}

#[tokio::test]
async fn a_store_that_cannot_be_used_as_asked_is_refused() {
    let Fixture { path, .. } = &fixture().await;
    let refusal = async |path: &str, zone| {
        format!("{:#}", open(path, zone, IfMissing::Fail).await.err().unwrap())
    };
    assert_eq!(open(path, None, IfMissing::Fail).await.unwrap().zone(), chrono_tz::Europe::London);
    assert!(refusal(path, Some(Tz::UTC)).await.contains("counts days in Europe/London, not UTC"));
    assert!(refusal(&format!("{path}x"), None).await.starts_with("there is no store"));
    let file = rusqlite::Connection::open(path).unwrap();
    file.pragma_update(None, "user_version", 99).unwrap();
    assert!(refusal(path, None).await.contains("newer release"));
    file.pragma_update(None, "application_id", 0).unwrap();
    assert!(refusal(path, None).await.contains("not a Weekwise store"));
}
