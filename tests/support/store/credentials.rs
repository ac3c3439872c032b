//! Links, sessions and tokens.

use super::*;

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
