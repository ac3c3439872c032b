//! How the store counts what is still to be done.

use super::*;

#[tokio::test]
async fn a_job_is_counted_as_waiting_running_or_given_up() {
    let fixture = fixture().await;
    let jobs = async |second| fixture.store.jobs(at(second)).await.unwrap();
    fixture.store.enqueue_jobs(vec!["C".into()], at(0)).await.unwrap();
    for attempt in 0..MAX_JOB_ATTEMPTS {
        assert_eq!(jobs(20 * attempt).await, Jobs { waiting: 1, ..Jobs::default() });
        fixture.claim(20 * attempt).await.unwrap();
        assert_eq!(jobs(20 * attempt + 19).await, Jobs { running: 1, ..Jobs::default() });
    }
    assert_eq!(jobs(100).await, Jobs { given_up: 1, ..Jobs::default() });
}

#[tokio::test]
async fn a_mail_is_counted_as_sent_waiting_or_to_be_tried_again() {
    let Fixture { store, place: _place } = fixture().await;
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    let people = ["a", "b", "c"].map(str::to_owned).to_vec();
    store.open_mail_slot((at(0), at(10)), people, at(0), at(10)).await.unwrap();
    let mut failed = store.claim_mail(at(10), at(30)).await.unwrap().unwrap();
    failed.failures += 1;
    store.release_mail(failed, Some(at(60))).await.unwrap();
    store.note_mail("c".to_owned(), Vec::new(), Vec::new(), at(11)).await.unwrap();
    let expected = Mails { sent: 1, waiting: 1, retrying: 1, last_sent: Some(at(11)) };
    assert_eq!(store.mails().await.unwrap(), expected);
}
