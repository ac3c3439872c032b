//! `weekwise simulate --http`.

use std::process::Stdio;

use super::load::lock_store;
use super::*;
use crate::AS_OF;

fn simulate(arguments: &str) -> String {
    format!("simulate --out . --modules 1 --terms 0 --students 10 --as-of {AS_OF} {arguments}")
}

#[test]
fn every_format_arrives_as_it_would_from_a_file() {
    let (space, daemon) = start(Workspace::new());
    for format in ["native", "moodle-log", "xapi", "caliper", "canvas", "openedx"] {
        space.run(&simulate(&format!("--format {format} --http {}/", daemon.url)));
        space.run(&simulate(&format!("--format {format}")));
        let again = space.json(&format!("import events --format {format} events.jsonl"));
        let sent = daemon.metric("weekwise_records_total", &[&format!("\"{format}\"")]);
        assert_eq!((sent, &again["counted"]), (again["received"].as_f64(), &0.into()), "{format}");
        assert!(again["duplicate"].as_u64() > Some(100), "{format}: {again}");
    }
}

#[test]
fn a_busy_daemon_is_tried_again() {
    let (space, daemon) = start(Workspace::new().with("INGEST_BUFFER_RECORDS", 1));
    let lock = lock_store(&space);
    let mut command =
        space.command(&simulate(&format!("--format xapi --json --http {}", daemon.url)));
    let sender = command.stdout(Stdio::piped()).spawn().unwrap();
    daemon.until("a refusal", || daemon.metric("weekwise_http_requests_total", &["429"]).is_some());
    drop(lock);
    let result: Value = serde_json::from_slice(&sender.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(daemon.metric("weekwise_records_total", &[]), result["events"].as_f64());
}

#[test]
fn a_refusal_or_a_missing_token_is_reported() {
    let (space, daemon) = start(Workspace::new());
    let arguments = simulate(&format!("--http {}", daemon.url));
    Workspace::new().fails(&arguments, 2, "WEEKWISE_INGEST_TOKEN");
    space.with("INGEST_TOKEN", "guess").fails(&arguments, 1, "401");
}
