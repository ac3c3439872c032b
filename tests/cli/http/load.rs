//! Ingest with many senders, a full buffer or a failing store.

use std::time::{Duration, Instant};

use super::*;

/// Holds up every commit until it is dropped.
pub(super) fn lock_store(space: &Workspace) -> rusqlite::Connection {
    let connection = space.store();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

fn send_event(daemon: &Daemon, id: usize) -> TcpStream {
    let event = native_event(id);
    let mut stream = begin(daemon, TOKEN, &format!("Content-Length: {}", event.len()));
    stream.write_all(event.as_bytes()).unwrap();
    stream
}

fn is_answered(stream: &TcpStream) -> bool {
    stream.set_nonblocking(true).unwrap();
    let is_answered = stream.peek(&mut [0]).is_ok();
    stream.set_nonblocking(false).unwrap();
    is_answered
}

#[test]
fn concurrent_requests_share_commits_and_none_is_answered_before_its_own() {
    let (space, daemon) = start(Workspace::new());
    let lock = lock_store(&space);
    let requests = Vec::from_iter((0..100).map(|id| send_event(&daemon, id)));
    std::thread::sleep(Duration::from_secs(1));
    assert!(!requests.iter().any(is_answered));
    drop(lock);
    assert!(requests.iter().all(|it| status_of(it) == 200));
    let num_commits = daemon.metric("weekwise_commit_seconds_count", &[]).unwrap();
    drop(daemon);
    assert!(num_commits <= 5.0, "{num_commits}");
    assert_eq!(space.events_in("C"), 100);
}

#[test]
fn a_full_buffer_gets_429_with_retry_after_and_counts_only_what_was_acknowledged() {
    let (space, daemon) = start(Workspace::new().with("INGEST_BUFFER_RECORDS", 1));
    let lock = lock_store(&space);
    let requests = Vec::from_iter((0..20).map(|id| send_event(&daemon, id)));
    daemon.until("a refusal", || requests.iter().any(is_answered));
    let started = Instant::now();
    let refusal = call(&daemon, "POST /ingest/native", &[BEARER], native_event(20));
    assert_eq!((refusal.status, refusal.header("retry-after")), (429, "1"));
    assert!(started.elapsed() < Duration::from_secs(5));
    drop(lock);
    let statuses = Vec::from_iter(requests.iter().map(status_of));
    assert!(statuses.iter().all(|it| matches!(it, 200 | 429)), "{statuses:?}");
    assert_eq!(space.events_in("C"), statuses.iter().filter(|it| **it == 200).count() as u64);
    call(&daemon, "POST /ingest/native", &[BEARER], native_event(20)).is(200, "");
}

#[test]
fn a_failing_store_gets_503_with_retry_after() {
    let (space, daemon) = start(Workspace::new());
    let store = space.store();
    store.execute_batch("ALTER TABLE rejects RENAME TO away").unwrap();
    let mut first = begin(&daemon, TOKEN, "Content-Length: 2");
    first.write_all(b"{}").unwrap();
    daemon.until_metric("weekwise_store_writable", &[], 0.0);
    let refusal = call(&daemon, "POST /ingest/native", &[BEARER], native_event(1));
    assert_eq!((refusal.status, refusal.header("retry-after")), (503, "10"));
    store.execute_batch("ALTER TABLE away RENAME TO rejects").unwrap();
    assert_eq!(status_of(&first), 400);
    call(&daemon, "POST /ingest/native", &[BEARER], native_event(1)).is(200, "");
}

#[test]
fn stalled_senders_starve_nobody_and_are_let_go() {
    let (_space, daemon) = start(Workspace::new().with("INGEST_SOURCES_OTHER_TOKEN", "other"));
    let stall_after = |bytes: usize| {
        let mut stream = begin(&daemon, TOKEN, "Content-Length: 50000000");
        stream.write_all(&vec![b' '; bytes]).unwrap();
        stream
    };
    let idle = Vec::from_iter((0..50).map(|_| stall_after(1)));
    let heavy = Vec::from_iter((0..4).map(|_| stall_after(49_000_000)));
    daemon.until("the memory to run out", || heavy.iter().any(is_answered));
    call(&daemon, "POST /ingest/native", &[BEARER], native_event(1)).is(200, "");
    let large = native_event(2) + &"\n".repeat(5 << 20);
    call(&daemon, "POST /ingest/native", &[("Authorization", "Bearer other")], large).is(200, "");
    let mut statuses = Vec::from_iter(heavy.iter().map(status_of));
    statuses.sort_unstable();
    assert!(matches!(statuses[..], [408, _, _, 429]), "{statuses:?}");
    assert!(idle.iter().all(|it| status_of(it) == 408));
}
