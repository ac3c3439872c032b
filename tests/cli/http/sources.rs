//! Each source's token, site and formats.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const NORTH: (&str, &str) = ("Authorization", "Bearer north:hunter3");

fn with_north() -> Workspace {
    let space = Workspace::new();
    space.write("token", "north:hunter3\n");
    space
        .with("INGEST_SOURCES_NORTH_VLE_TOKEN_FILE", "token")
        .with("INGEST_SOURCES_NORTH_VLE_SITE", "north")
        .with("INGEST_SOURCES_NORTH_VLE_FORMATS", r#"["native"]"#)
}

#[test]
fn a_token_decides_the_site_and_the_formats_and_is_never_shown() {
    let (space, daemon) = start(with_north());
    let basic = |pair: &str| format!("basic {}", BASE64_STANDARD.encode(pair));
    let mut shown = String::new();
    for (id, (path, credential, status)) in [
        ("native", BEARER.1, 200),
        ("native", &basic(":hunter2"), 200),
        ("native", NORTH.1, 200),
        ("native", &basic("moodle:north:hunter3"), 200),
        ("native", &basic("anyone:north:hunter3"), 200),
        ("moodle-log", NORTH.1, 403),
        ("native", &basic("hunter2:wrong"), 401),
        ("native", "Basic hunter2", 401),
        ("native", "Bearer hunter", 401),
        ("native", "Bearer ", 401),
        ("native?token=hunter2", "", 401),
        ("hunter2", BEARER.1, 404),
    ]
    .into_iter()
    .enumerate()
    {
        let headers = [("Authorization", credential)];
        let answer = call(&daemon, &format!("POST /ingest/{path}"), &headers, native_event(id));
        answer.is(status, "");
        assert_eq!(answer.header("www-authenticate").starts_with("Basic"), status == 401);
        shown += &format!("{answer:?}");
    }
    assert_eq!((space.events_in("C"), space.events_in("N")), (2, 3));
    assert_eq!(daemon.metric("weekwise_http_requests_total", &["401"]), Some(5.0));
    assert!(!(shown + &daemon.log() + &daemon.get("/metrics", &[]).1).contains("hunter"));
}

#[test]
fn with_no_token_set_everyone_is_refused() {
    let space = Workspace::new();
    space.write("empty.toml", "[ingest]\ntoken = \"\"");
    let daemon = space.serve("--config empty.toml");
    call(&daemon, "POST /ingest/native", &[], native_event(1)).is(401, "token");
}

#[test]
fn rejects_and_the_gauge_of_silence_name_the_source() {
    let (space, daemon) = start(with_north().with("INGEST_SOURCES_MUTE_TOKEN", "unused"));
    let body = format!("{}\noops", native_event(1));
    call(&daemon, "POST /ingest/native", &[NORTH], &body).is(200, "http/north_vle, line 2");
    call(&daemon, "POST /ingest/native", &[BEARER], "{}").is(400, "http/default/native, line 1");
    assert!(space.run("rejects").contains("http/north_vle, line 2"));
    for source in ["http/north_vle", "http/mute", "http/default/native"] {
        let gauge = "weekwise_source_last_seen_timestamp_seconds";
        daemon.until(source, || daemon.metric(gauge, &[source]).is_some());
    }
}

#[test]
fn a_moodle_download_takes_its_course_from_the_address() {
    let (space, daemon) = start(Workspace::new());
    let download = "\u{feff}Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address\n\
        \"24/03/26, 10:31:00\",Ada Example,-,Page: Notes,Page,Course module viewed,The user with id '4711' viewed the 'page' activity with course module id '934'.,web,192.0.2.7\n";
    let post =
        |query| call(&daemon, &format!("POST /ingest/moodle-export{query}"), &[BEARER], download);
    post("?course=").is(400, "`?course=` is empty");
    assert_eq!(post("?course=%34%32").counts(), [1, 1, 0, 0]);
    assert_eq!(space.events_in("C"), 1);
}

#[test]
fn what_a_moodle_download_leaves_in_doubt_is_given_in_the_address() {
    let (space, daemon) = start(Workspace::new());
    let post = |query: &str, time: &str, id: &str| {
        let row = format!(
            "{time},Ada,-,Course: S,System,Viewed,The user with id '{id}' viewed the course with id '42'.,web,192.0.2.7\n"
        );
        call(&daemon, &format!("POST /ingest/moodle-export?{query}"), &[BEARER], row)
    };
    post("", "04/03/2026 10:31", "7").is(400, "?date_order=");
    post("", "24 Mar 10:31", "7").is(400, "?year=");
    post("", "2026-03-24 10:31", "***").is(400, "?student_column=2");
    for name in ["date_order", "year", "log_timezone"] {
        post(&format!("{name}=7"), "2026-03-24 10:31", "7").is(400, &format!("`?{name}=` must be"));
    }
    call(&daemon, "POST /ingest/native?year=2026", &[BEARER], native_event(1)).is(400, "are for");

    // Only with its option does each row fall within the course's days.
    post("date_order=mdy", "04/03/2026 10:31", "7").is(200, "");
    post("year=2026", "24 Mar 10:31", "7").is(200, "");
    post("log_timezone=Pacific/Honolulu", "2026-03-22 22:00", "7").is(200, "");
    post("student_column=2", "2026-03-25 10:31", "***").is(200, "");
    assert_eq!(space.events_in("C"), 4);
    let csv = "student,course,time\n7,C,04/02/2026 10:31\n";
    call(&daemon, "POST /ingest/native?date_order=mdy", &[BEARER], csv).is(200, "");
    assert_eq!(space.events_in("C"), 5);
}
