//! `weekwise serve`: its probes, metrics, schedule and logs.

use std::net::TcpListener;

use crate::imports::{COURSES, events};
use crate::support::{Workspace, agent};
use crate::{AS_OF, simulated};

#[test]
fn results_are_scraped_openly_and_read_only_after_signing_in() {
    let (space, _, running) = simulated("moodle-log");
    let space = space.with("INGEST_TOKEN", "ingest-only");
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    daemon.until_metric("weekwise_course_week", &[&running], 8.0);
    let num_students =
        space.json(&format!("flags {running} --week 8"))["students"].as_array().unwrap().len();
    assert_eq!(daemon.metric("weekwise_course_flags", &[&running]), Some(num_students as f64));
    assert_eq!((daemon.get("/healthz", &[]).0, daemon.get("/readyz", &[]).0), (200, 200));
    assert!(!daemon.get("/metrics", &[]).1.contains("sim-") && !daemon.log().contains("sim-"));

    let page = format!("/courses/{running}");
    for (path, status) in [("/", 303), (&page, 303), ("/sign-in?token=guess", 401)] {
        assert_eq!(daemon.get(path, &[]).0, status);
        assert_eq!(daemon.get(path, &[("Authorization", "Bearer ingest-only")]).0, 401);
    }
    let signed_in = agent().get(daemon.word_after("sign in at ")).call().unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert!(daemon.get("/", &[("Cookie", cookie)]).1.contains(&page[1..]));
    assert!(daemon.get(&page, &[("Cookie", cookie)]).1.contains("Simulated student"));
    daemon.stop();

    let years_later = space.serve("--as-of 2026-12-31");
    years_later.until_logged("ended");
    assert_eq!(years_later.metric("weekwise_course_flags", &[]), None);
}

#[test]
fn an_import_beside_the_daemon_is_analysed_without_waiting_for_the_schedule() {
    let (space, _, running) = simulated("native");
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    daemon.until_metric("weekwise_course_week", &[&running], 8.0);
    let before = daemon.metric("weekwise_course_students", &[&running]).unwrap();
    let student =
        space.json(&format!("flags {running} --week 8"))["students"][0]["student"].clone();
    space.write(
        "left.jsonl",
        format!(
            r#"{{"student":{student},"course":"{running}","time":"2026-05-03","fact":"withdrew"}}"#
        ),
    );
    space.run("import events left.jsonl");
    daemon.until_metric("weekwise_course_students", &[&running], before - 1.0);
    space.fails("serve --listen 127.0.0.1:0", 1, "another daemon is running");
}

#[test]
fn metrics_with_an_address_of_their_own_are_served_nowhere_else() {
    let space = Workspace::new().with("METRICS_LISTEN", "127.0.0.1:0");
    let mut daemon = space.serve("");
    assert_eq!((daemon.get("/readyz", &[]).0, daemon.get("/metrics", &[]).0), (200, 404));
    daemon.url = daemon.word_after("metrics are at ").replace("/metrics", "");
    assert_eq!(daemon.metric("weekwise_store_writable", &[]), Some(1.0));
    assert_eq!(daemon.get("/", &[]).0, 404);
    let rival = Workspace::new().with("METRICS_LISTEN", daemon.url.replace("http://", ""));
    rival.fails("serve --listen 127.0.0.1:0", 1, "set another `metrics_listen`");
    daemon.stop();
}

#[test]
fn each_slot_of_the_schedule_runs_a_cycle() {
    let space = Workspace::new().with("SCHEDULE", "* * * * * * Asia/Kolkata");
    space.import("courses", COURSES);
    let daemon = space.serve("--as-of 2026-04-01");
    daemon.until("three cycles", || {
        daemon.metric("weekwise_analyses_total", &["unscored"]) >= Some(3.0)
    });
}

#[test]
fn what_http_acknowledged_survives_a_kill() {
    let space = Workspace::new().with("INGEST_TOKEN", "secret");
    space.import("courses", COURSES);
    let daemon = space.serve("");
    assert_eq!(daemon.post("/ingest/native", "guess", b"").0, 401);
    assert_eq!(daemon.post("/ingest/native", "secret", b"[]").0, 200);
    assert_eq!(daemon.post("/ingest/native", "secret", b"{}").0, 400);
    let (status, receipt) =
        daemon.post("/ingest/native", "secret", format!("{}oops", events(1000)).as_bytes());
    drop(daemon);
    assert!(status == 200 && receipt.contains("http/default/native, line 1001"), "{receipt}");
    assert_eq!(space.events_in("C"), 1000);
}

#[test]
fn an_unreachable_broker_is_reported_and_holds_back_analysis() {
    // The port is ours, and nothing behind it speaks Kafka.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let brokers = silent.local_addr().unwrap();
    let space = Workspace::new().with("KAFKA_BROKERS", brokers);
    space.import("courses", COURSES);
    let daemon = space.serve("--as-of 2026-04-01");
    daemon.until_logged(&format!("cannot reach Kafka at {brokers}"));
    assert_eq!(daemon.metric("weekwise_kafka_up", &[]), Some(0.0));
    assert_eq!(daemon.metric("weekwise_analyses_total", &[]), Some(0.0));
    daemon.stop();
    space.with("KAFKA_PROPERTIES_AUTO_OFFSET_RESET", "latest").fails(
        "serve --listen 127.0.0.1:0",
        1,
        "cannot be set",
    );
}

#[test]
fn with_json_logs_the_last_error_is_json_too() {
    let space = Workspace::new();
    space.write("json.toml", "[log]\njson = true");
    space.write("misspelled.toml", "shedule = 1\n[log]\njson = true");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (file, status, cause) in [("json", 1, "cannot listen"), ("misspelled", 2, "`shedule`")] {
        let arguments =
            format!("serve --config {file}.toml --listen {}", taken.local_addr().unwrap());
        let output = space.command(&arguments).output().unwrap();
        let line: serde_json::Value = serde_json::from_slice(&output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(line["level"] == "ERROR" && line["message"].to_string().contains(cause), "{line}");
    }
}
