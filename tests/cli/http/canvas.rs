//! The route for Canvas's live events.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::rsa::Rsa;
use openssl::sign::Signer;
use serde_json::json;

use super::*;

const ADDRESS: &str = "POST /ingest/canvas?token=hunter2";

fn page_view() -> Value {
    json!({
        "metadata": {
            "event_name": "asset_accessed", "event_time": "2026-03-24T10:30:05.412Z", "producer": "canvas",
            "user_id": "31400000000004711", "context_type": "Course", "context_id": "31400000000000042",
        },
        "body": {"asset_type": "wiki_page", "category": "wiki"},
    })
}

#[test]
fn either_format_may_have_its_token_in_the_address() {
    let (space, daemon) = start(Workspace::new().with("INGEST_SOURCES_LMS_TOKEN", "a+b/c="));
    let event = page_view().to_string();
    call(&daemon, "POST /ingest/canvas?token=a+b%2Fc=", &[], &event).is(200, "");
    call(&daemon, "POST /ingest/canvas?token=guess", &[], &event).is(401, "token");
    assert_eq!(space.events_in("C"), 1);
    let as_caliper = caliper::envelope(json!([caliper::view(1)])).to_string();
    assert_eq!(call(&daemon, ADDRESS, &[], as_caliper).counts(), [1, 1, 0, 0]);
    assert!(!daemon.log().contains(TOKEN));
}

#[test]
fn an_event_of_no_use_still_gets_200() {
    let (_space, daemon) = start(Workspace::new());
    for (field, value, counts) in
        [("context_type", "Account", [1, 0, 1, 0]), ("event_time", "never", [1, 0, 0, 1])]
    {
        let mut event = page_view();
        event["metadata"][field] = value.into();
        let answer = call(&daemon, ADDRESS, &[], event.to_string());
        assert_eq!((answer.status, answer.counts()), (200, counts));
    }
    call(&daemon, ADDRESS, &[], "<event/>").is(400, "not a JSON object");
}

/// A signed page view, and the key set that vouches for it.
fn signed() -> (String, Value) {
    let encode = |bytes: Vec<u8>| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let key = Rsa::generate(2048).unwrap();
    let (n, e) = (encode(key.n().to_vec()), encode(key.e().to_vec()));
    let parts = [json!({"alg": "RS256", "kid": "k"}), page_view()];
    let text = parts.map(|it| encode(it.to_string().into())).join(".");
    let key = PKey::from_rsa(key).unwrap();
    let mut signer = Signer::new(MessageDigest::sha256(), &key).unwrap();
    let signature = encode(signer.sign_oneshot_to_vec(text.as_bytes()).unwrap());
    (format!("{text}.{signature}"), json!({"keys": [{"kid": "k", "kty": "RSA", "n": n, "e": e}]}))
}

#[test]
fn a_signed_body_is_read_whatever_its_content_type_or_refused_with_the_reason() {
    let (body, keys) = signed();
    let (space, daemon) = start(Workspace::new());
    call(&daemon, ADDRESS, &[JSON], &body).is(400, "set `canvas.keys`");
    drop(daemon);

    let space = space.with("CANVAS_KEYS", "keys.json");
    let refusal = call(&space.serve(""), ADDRESS, &[JSON], &body);
    assert_eq!((refusal.status, refusal.header("retry-after")), (503, "10"));

    space.write("keys.json", keys.to_string());
    let daemon = space.serve("");
    for media in ["application/json", "application/jwt", "text/plain"] {
        call(&daemon, ADDRESS, &[("Content-Type", media)], &body).is(200, r#""accepted":1"#);
    }
    call(&daemon, ADDRESS, &[JSON], signed().0).is(400, "its signature is wrong");
    assert_eq!(space.events_in("C"), 1);
}
