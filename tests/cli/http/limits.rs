//! The limits on a request's body.

use super::*;

const LIMIT: usize = 64 << 20;

#[test]
fn a_stranger_or_a_declared_size_is_refused_before_any_body_is_sent() {
    let (_space, daemon) = start(Workspace::new());
    assert_eq!(status_of(&begin(&daemon, "guess", "Content-Length: 100")), 401);
    assert_eq!(status_of(&begin(&daemon, TOKEN, "Content-Length: 4000000000")), 413);
    let polite = format!("Expect: 100-continue\r\nContent-Length: {}", LIMIT + 1);
    assert_eq!(status_of(&begin(&daemon, TOKEN, &polite)), 413);
}

/// This client reads no answer until it has sent the whole body.
#[test]
fn an_oversized_body_gets_413_with_the_limit() {
    let (space, daemon) = start(Workspace::new());
    let post = |body: &[u8]| call(&daemon, "POST /ingest/native", &[BEARER], body);
    let mut body = native_event(1).into_bytes();
    body.resize(LIMIT + 1, b' ');
    post(&body).is(413, "the body is over the limit of 64 MiB");
    post(&gzip(&body)).is(413, "the unpacked body is over the limit of 64 MiB");
    let mut chunked = begin(&daemon, TOKEN, "Transfer-Encoding: chunked");
    chunked.write_all(&[format!("{:x}\r\n", body.len()).as_bytes(), &body].concat()).unwrap();
    assert_eq!(status_of(&chunked), 413);
    assert_eq!(space.events_in("C"), 0);
    post(&gzip(&body[..LIMIT])).is(200, r#""accepted":1"#);
    post(&body[..LIMIT]).is(200, r#""accepted":1"#);
}

#[test]
fn gzip_is_unpacked_and_a_damaged_body_counts_nothing() {
    let (space, daemon) = start(Workspace::new());
    let post = |encoding, body: &[u8]| {
        call(&daemon, "POST /ingest/native", &[BEARER, ("Content-Encoding", encoding)], body)
    };
    let packed = gzip(Vec::from_iter((0..5000).map(native_event)).join("\n"));
    post("gzip", &packed[..packed.len() - 9]).is(400, "cut short");
    post("br", &packed).is(415, "gzip");
    assert_eq!(space.events_in("C"), 0);
    assert_eq!(post("GZIP", &packed).counts(), [5000, 5000, 0, 0]);
    assert_eq!(space.events_in("C"), 5000);
}
