//! What a release stored must open, whole, in every later one. A released dump is never edited.

use serde_json::{Value, json};
use weekwise::store::{IfMissing, PostgresSettings, Store};

use crate::support::{Daemon, Workspace};

const FORMAT_3: &str = include_str!("stored/format-3.sql");
/// The secret of that dump's token `crm`.
const TOKEN: &str = "wwt_a1yfp2VUnJblTfCHsPwdkrCzk8aFGjBWOk2oc9Fq";

#[test]
fn a_store_of_format_1_opens_whole() {
    check_counts_and_report(&stored(include_str!("stored/format-1.sql")));
}

#[test]
fn a_store_of_format_3_opens_whole() {
    let space = stored(FORMAT_3);
    let daemon = check_counts_and_report(&space);
    let get = |path: &str| -> Value {
        let bearer = format!("Bearer {TOKEN}");
        let (status, body) = daemon.get(&format!("/api/v1{path}"), &[("Authorization", &bearer)]);
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    };
    let actions = get("/courses/NOW/actions")["items"].take();
    assert!(actions[0]["note"] == "Rang them" && actions[0]["band"] == "high", "{actions}");
    assert_eq!(actions[1]["until"], "2025-03-24");
    assert_eq!(get("/courses/NOW/students/s9")["flags"][0]["model"], "0.1.0-331939ff");
    assert_eq!(get("/courses/PAUSED")["report"]["pause"]["reason"], "Wrong roster");
    let mailed = get("/audit?who=command%20line&course=NOW")["entries"].take();
    assert!(mailed.as_array().unwrap().iter().any(|it| it["deed"] == "mailed"), "{mailed}");
    let ingest = space.json("token list")["tokens"][1].take();
    assert_eq!([&ingest["name"], &ingest["scope"], &ingest["site"]], ["vle", "ingest", "north"]);

    // Its hashes still recognise both ids of the person who was erased.
    space.write("late.csv", "student,course,time\ngone,NOW,2025-03-04\n999,42,2025-03-04\n");
    let late = space.json("import events late.csv");
    assert_eq!([&late["counted"], &late["ignored"]], [&json!(0), &json!(2)]);
}

/// No daemon runs here, since its retention would forget so old a mail.
#[tokio::test]
async fn a_store_of_format_3_remembers_its_last_mail() {
    let space = stored(FORMAT_3);
    let (file, settings) = (space.path("weekwise.db"), PostgresSettings::default());
    let store = Store::open(file.to_str().unwrap(), &settings, None, IfMissing::Fail);
    let last = store.await.unwrap().last_mail("tutor@example.org".to_owned()).await.unwrap();
    let flagged = ["s0", "s3", "s9"].map(|student| (student.into(), true));
    assert_eq!(last.unwrap().flagged, [("NOW".into(), flagged.into())].into());
}

fn stored(dump: &str) -> Workspace {
    let space =
        Workspace::new().with("RETENTION_FLAGS_MONTHS", 1200).with("RETENTION_AUDIT_MONTHS", 1200);
    space.store().execute_batch(dump).unwrap();
    space
}

/// Every dump was made from the same records.
fn check_counts_and_report(space: &Workspace) -> Daemon {
    // Its fingerprints still recognise every record that went into it.
    for (format, records) in [
        ("native", include_str!("stored/native.csv")),
        ("moodle-log", include_str!("stored/moodle-log.jsonl")),
    ] {
        space.write("records", records);
        let result = space.json(&format!("import events --format {format} records"));
        assert!(result["received"] != 0 && result["duplicate"] == result["received"], "{result}");
    }
    assert_eq!(space.run("weeks NOW"), include_str!("stored/weeks.csv"));

    // On this day no course is due, so the daemon can only show what was stored.
    let daemon = space.serve("--as-of 2020-01-01");
    let (status, page) = daemon.get("/courses/NOW", &[("Cookie", &daemon.session(space, ""))]);
    assert!(
        status == 200 && page.contains("Week 2 of 3") && page.contains("Simulated student 9"),
        "{page}"
    );
    daemon
}
