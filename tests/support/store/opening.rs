//! Making a store, and refusing one.

use super::*;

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
