//! Actions, pauses and flag history, on every database.

use weekwise::domain::*;
use weekwise::store::*;

use super::{at, fixture, result, roster};

fn entry() -> AuditEntry {
    AuditEntry::new(&Viewer::operator(), Deed::Acted)
}

fn in_week(week: Week, high: usize) -> Verdict {
    let mut result = result(&["a"], &format!("week {week}"));
    result.summary.week = week;
    result.summary.bands = Some(BandCounts { high, medium: 0, low: 10 - high });
    result.model = Some(format!("m{week}"));
    Verdict::Scored(result)
}

#[tokio::test]
async fn a_pause_withdraws_the_flags_and_no_analysis_brings_them_back() {
    let fixture = fixture().await;
    let store = &fixture.store;
    let status = async || {
        let status = store.status("C".into()).await.unwrap().unwrap();
        (status.state, status.latest.unwrap().0.bands.is_some())
    };
    fixture.save(in_week(1, 2), None).await;
    let pause = Pause { since: at(0).date_naive(), author: "a".into(), reason: String::new() };
    store.set_pause("C".into(), Some(pause), entry()).await.unwrap();
    fixture.save(in_week(2, 2), None).await;
    assert_eq!(fixture.outbox().await, ["a gone"]);
    assert_eq!(status().await, (CourseState::Paused, false));

    store.set_pause("C".into(), None, entry()).await.unwrap();
    assert_eq!(status().await, (CourseState::Scored, true));
    assert!(store.last_revision().await.unwrap().is_some());
    fixture.save(in_week(2, 2), None).await;
    assert_eq!(fixture.outbox().await, ["a week 2"]);
}

#[tokio::test]
async fn a_pause_hides_every_count_of_flags_even_after_the_course() {
    let fixture = fixture().await;
    let Verdict::Scored(mut result) = in_week(1, 2) else { unreachable!() };
    result.summary.outlook.newly_flagged = 2;
    fixture.save(Verdict::Scored(result), None).await;
    let pause = Pause { since: at(0).date_naive(), author: "a".into(), reason: String::new() };
    fixture.store.set_pause("C".into(), Some(pause), entry()).await.unwrap();
    fixture.save(Verdict::Ended, None).await;
    let status = fixture.store.status("C".into()).await.unwrap().unwrap();
    let (summary, _) = status.latest.unwrap();
    assert_eq!(status.state, CourseState::Ended);
    assert_eq!((summary.bands, summary.outlook), (None, Outlook::default()));
}

#[tokio::test]
async fn history_and_trend_end_at_the_latest_result() {
    let fixture = fixture().await;
    for (week, high) in [(1, 1), (2, 2), (4, 4), (2, 3)] {
        fixture.save(in_week(week, high), None).await;
    }
    let flags = fixture.store.flag_history("C".into(), "a".into()).await.unwrap();
    let flags = Vec::from_iter(flags.iter().map(PastFlag::provenance));
    assert_eq!(flags, ["week 1, model m1", "week 2, model m2"]);
    let (summary, _) = fixture.store.statuses().await.unwrap().remove(0).latest.unwrap();
    assert_eq!(Vec::from_iter(summary.high_shares), [(1, 0.1), (2, 0.3)]);

    let mut without_a = result(&["b"], "");
    without_a.summary.week = 3;
    fixture.save(Verdict::Scored(without_a), None).await;
    for (student, week) in [("a", Some(2)), ("b", Some(3)), ("c", None)] {
        let last = fixture.store.last_flag("C".into(), student.into()).await.unwrap();
        assert_eq!(last.map(|flag| flag.week), week);
    }
}

#[tokio::test]
async fn an_action_needs_a_flag_and_a_double_click_is_one() {
    let fixture = fixture().await;
    fixture.save(in_week(1, 1), None).await;
    let (day, author, note) = (at(0).date_naive(), "t@x".to_owned(), "rang ✓".to_owned());
    let (student, step) = ("a".into(), Step::Snoozed { until: day });
    let first = Action { student, day, week: 1, band: Band::High, author, step, note };
    let second = Action { step: Step::Reopened, ..first.clone() };
    let stranger = Action { student: "b".into(), ..first.clone() };
    for (action, added) in [
        (&first, Added::Yes),
        (&first, Added::Yes),
        (&second, Added::Yes),
        (&stranger, Added::NoFlag),
    ] {
        let adding = fixture.store.add_action("C".into(), action.clone(), entry());
        assert_eq!(adding.await.unwrap(), added);
    }
    assert_eq!(fixture.store.actions("C".into(), None).await.unwrap(), [first, second]);
    assert_eq!(fixture.store.actions("C".into(), Some("b".into())).await.unwrap(), []);
}

#[tokio::test]
async fn a_tutors_address_matches_in_any_ascii_case_and_no_further() {
    let fixture = fixture().await;
    let mut tables = roster(&["a"]);
    tables.records.roster[0].tutor = Some("Kim@example.edu".into());
    fixture.store.replace_tables(tables, Default::default()).await.unwrap();
    // The Kelvin sign's lower case is `k`.
    for (address, count) in [("kim@EXAMPLE.edu", 1), ("\u{212a}im@example.edu", 0), ("", 0)] {
        assert_eq!(fixture.store.tutored_courses(address.into()).await.unwrap().len(), count);
    }
}
