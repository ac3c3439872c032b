//! How the store shares out the weekly mail.

use super::*;

#[tokio::test]
async fn in_any_order_of_work_each_person_is_sent_one_mail_for_a_slot() {
    let Fixture { store, place: _place } = fixture().await;
    let people = ["a", "b", "c", "d"].map(str::to_owned).to_vec();
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    for week in 1..4 {
        let slots = (at((week - 1) * 10_000), at(week * 10_000));
        let (mut now, mut held, mut sent) = (slots.1, Vec::<OwedMail>::new(), Vec::new());
        for step in 0..150 {
            now += TimeDelta::seconds(1);
            match if step == 0 { 0 } else { random.random_range(0..5) } {
                // Every replica tries to open the slot, some of them late.
                0 => store.open_mail_slot(slots, people.clone(), now, now).await.unwrap(),
                1 | 2 => {
                    held.extend(store.claim_mail(now, now + TimeDelta::hours(1)).await.unwrap())
                }
                _ if held.is_empty() => {}
                3 => store.release_mail(held.remove(0), Some(now + LEASE / 4)).await.unwrap(),
                _ => {
                    let to = held.swap_remove(random.random_range(0..held.len())).recipient;
                    store.note_mail(to.clone(), Vec::new(), Vec::new(), now).await.unwrap();
                    sent.push(to);
                }
            }
        }
        sent.sort();
        assert_eq!((&sent, held.len()), (&people, 0));
    }
}

#[tokio::test]
async fn a_dropped_mail_is_taken_over_and_its_old_holder_changes_nothing() {
    let Fixture { store, place: _place } = fixture().await;
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    store.open_mail_slot((at(0), at(10)), vec!["a".to_owned()], at(0), at(10)).await.unwrap();
    let claim = async |now| store.claim_mail(at(now), at(now + 20)).await.unwrap();
    let dropped = claim(10).await.unwrap();
    store.extend_mail_lease(dropped.clone(), at(40)).await.unwrap();
    assert_eq!(claim(39).await, None);
    assert!(claim(40).await.is_some());
    store.release_mail(dropped, None).await.unwrap();
    assert_eq!(claim(59).await, None);
    assert!(claim(60).await.is_some());
}

#[tokio::test]
async fn a_mail_keeps_nothing_of_a_student_or_a_person_who_is_gone() {
    let Fixture { store, place: _place } = fixture().await;
    let mailed =
        MailedCourse { course: course().id, flags: Some((1, vec![("erased".into(), true)])) };
    store.note_mail("a".to_owned(), vec![mailed], Vec::new(), at(5)).await.unwrap();
    let last = store.last_mail("a".to_owned()).await.unwrap().unwrap();
    assert_eq!((last.sent, last.flagged.len()), (at(5), 0));

    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    store.open_mail_slot((at(0), at(10)), vec!["b".to_owned()], at(0), at(10)).await.unwrap();
    assert!(store.last_mail("a".to_owned()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_mail_sent_by_hand_while_the_daemon_was_down_settles_the_slot_before_it() {
    let Fixture { store, place: _place } = fixture().await;
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    for (person, sent) in [("after", 15), ("before", 5)] {
        store.note_mail(person.to_owned(), Vec::new(), Vec::new(), at(sent)).await.unwrap();
    }
    let people = ["after", "before"].map(str::to_owned).to_vec();
    store.open_mail_slot((at(0), at(10)), people, at(0), at(20)).await.unwrap();
    let claim = async || store.claim_mail(at(20), at(40)).await.unwrap().map(|it| it.recipient);
    assert_eq!([claim().await, claim().await], [Some("before".to_owned()), None]);
}

#[tokio::test]
async fn turning_mail_off_drops_what_is_owed_only_once_another_slot_has_passed() {
    let Fixture { store, place: _place } = fixture().await;
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    store.open_mail_slot((at(0), at(10)), vec!["a".to_owned()], at(0), at(10)).await.unwrap();
    for (slot, is_owed) in [(10, true), (20, false)] {
        store.forget_mail_slot().await.unwrap();
        store.skip_to_mail_slot(at(slot), "weekly".to_owned()).await.unwrap();
        assert_eq!(store.claim_mail(at(slot), at(slot)).await.unwrap().is_some(), is_owed);
    }
}

#[tokio::test]
async fn a_mail_by_hand_and_the_daemons_never_overlap() {
    let Fixture { store, place: _place } = fixture().await;
    store.skip_to_mail_slot(at(0), "weekly".to_owned()).await.unwrap();
    let by_hand = async |now| store.claim_mail_to("a".into(), at(now), at(now + 20)).await.unwrap();
    let by_daemon = async |now| store.claim_mail(at(now), at(now + 20)).await.unwrap();
    let held = by_hand(9).await.unwrap();
    store.open_mail_slot((at(0), at(10)), vec!["a".to_owned()], at(0), at(10)).await.unwrap();
    assert_eq!([by_daemon(11).await, by_hand(11).await], [None, None]);
    store.return_mail(held).await.unwrap();
    assert!(by_daemon(12).await.is_some());
    assert_eq!(by_hand(13).await, None);
}
