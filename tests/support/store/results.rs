//! Jobs, their results and the outbox.

use super::*;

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
