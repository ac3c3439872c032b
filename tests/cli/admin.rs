//! The administrators' pages: status, and uploads.

use serde_json::{Value, json};

use crate::api::Client;
use crate::http::{Answer, call, gzip};
use crate::support::{Daemon, Workspace};

const COURSES: &str = "course,module,start,end\nR,M,2026-03-02,2026-07-19";

fn roster(students: usize) -> String {
    format!("course,student\n{}", String::from_iter((0..students).map(|id| format!("R,s{id}\n"))))
}

fn ask(space: &Workspace, sql: &str) -> i64 {
    space.store().query_row(sql, [], |row| row.get(0)).unwrap()
}

/// Sends the upload form as a browser does. With no file chosen, it has an empty part.
fn submit(daemon: &Daemon, cookie: &str, fields: &[(&str, &str)], file: &[u8]) -> Answer {
    let head = |name| format!("--edge\r\nContent-Disposition: form-data; name=\"{name}\"");
    let fields = fields.iter().map(|(name, value)| format!("{}\r\n\r\n{value}\r\n", head(*name)));
    let name = if file.is_empty() { "" } else { "<i>.csv" };
    let start =
        format!("{}{}; filename=\"{name}\"\r\n\r\n", String::from_iter(fields), head("file"));
    let headers = [
        ("Cookie", cookie),
        ("Sec-Fetch-Site", "same-origin"),
        ("Content-Type", "multipart/form-data; boundary=edge"),
    ];
    call(daemon, "POST /upload", &headers, [start.as_bytes(), file, b"\r\n--edge--\r\n"].concat())
}

fn value_of<'a>(page: &'a Answer, name: &'a str) -> (&'a str, &'a str) {
    let (_, rest) = page.body.split_once(&format!("name=\"{name}\" value=\"")).expect(&page.body);
    (name, rest.split_once('"').unwrap().0)
}

#[test]
fn an_upload_changes_only_what_was_previewed_and_confirmed() {
    let space = Workspace::new();
    space.import("courses", COURSES);
    space.import("roster", &roster(20));
    let serve = || space.serve("--as-of 2026-04-01");
    let daemon = serve();
    let cookie = daemon.session(&space, "");
    let enrolled = || ask(&space, "SELECT count(*) FROM roster WHERE withdrawn IS NULL");
    let uploads = || ask(&space, "SELECT count(*) FROM audit WHERE deed = 'uploaded'");
    let confirm = |daemon: &Daemon, preview: &Answer, option: (&str, &str)| {
        let fields = [
            ("table", "roster"),
            value_of(preview, "carried"),
            value_of(preview, "confirm"),
            option,
        ];
        submit(daemon, &cookie, &fields, b"")
    };
    let unset = ("course", "");
    call(&daemon, "GET /upload", &[("Cookie", &cookie)], "").is(200, "type=\"file\"");

    let preview = submit(&daemon, &cookie, &[("table", "roster"), unset], &gzip(roster(18)));
    preview.is(200, "2 students would become withdrawn");
    assert!(!preview.body.contains("<i>"));
    confirm(&daemon, &preview, ("replace", "true")).is(200, "changed since your preview");
    space.import("roster", &roster(21));
    let newer = confirm(&daemon, &preview, unset);
    newer.is(200, "3 students would become withdrawn");
    assert_eq!((enrolled(), uploads()), (21, 0));

    // A process that never saw the preview takes its confirmation, and takes it once.
    drop(daemon);
    let daemon = serve();
    confirm(&daemon, &newer, unset).is(200, "Imported 18 rows");
    confirm(&daemon, &newer, unset).is(200, "would change nothing");
    assert_eq!((enrolled(), uploads()), (18, 1));

    let short = submit(&daemon, &cookie, &[("table", "roster")], roster(3).as_bytes());
    short.is(409, "15 of the 18 students of R are missing");
    let lifted = ("allow_loss", "true");
    let preview =
        submit(&daemon, &cookie, &[("table", "roster"), value_of(&short, "carried"), lifted], b"");
    confirm(&daemon, &preview, lifted).is(200, "Imported 3 rows");
    assert_eq!(enrolled(), 3);
}

#[test]
fn a_bad_upload_is_told_by_row_and_column() {
    let space = Workspace::new();
    let daemon = space.serve("");
    let cookie = daemon.session(&space, "");
    let send = |fields: &[(&str, &str)], file: &[u8]| submit(&daemon, &cookie, fields, file);
    let table = ("table", "roster");
    let bad = send(&[table], b"course,student,enrolled\nR,s0,2026-03-02\nR,s1,<b>soon");
    bad.is(422, "<td>3</td><td>enrolled</td>");
    assert!(!bad.body.contains("<b>soon") && !bad.body.contains("name=\"confirm\""));
    send(&[table, ("map", "student=Who\r\ncourse=Where")], b"Where,Who\nR,s0")
        .is(200, "name=\"confirm\"");
    send(&[table], b"").is(400, "Choose a file");
    send(&[("table", "people")], b"a").is(404, "The tables are");
    send(&[("table", "oneroster")], b"a").is(422, "not a whole zip");
    send(&[table, ("year", "soon")], b"a").is(400, "--year");
    send(&[table, ("carried", "%")], b"").is(400, "cannot be read");
    let noise = (0..1_100_000_u64)
        .flat_map(|it| xxhash_rust::xxh3::xxh3_64(&it.to_le_bytes()).to_le_bytes());
    send(&[table], &Vec::from_iter(noise)).is(413, "8 MiB");
    let tutor = daemon.session(&space, "--as tutor@example.org");
    submit(&daemon, &tutor, &[table], roster(1).as_bytes()).is(403, "administrators");
    for page in ["GET /upload", "GET /status"] {
        call(&daemon, page, &[("Cookie", &tutor)], "").is(403, "administrators");
    }
    assert_eq!(ask(&space, "SELECT count(*) FROM roster"), 0);
}

#[test]
fn the_status_tells_of_sources_rejects_jobs_and_failures() {
    let relay = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let space = Workspace::new()
        .with("INGEST_SOURCES_VLE_TOKEN", "a")
        .with("INGEST_SOURCES_IDLE_TOKEN", "b")
        .with("MAIL_SERVER", relay.local_addr().unwrap())
        .with("MAIL_FROM", "weekwise@example.org")
        .with("PAGES_URL", "http://localhost");
    let daemon = space.serve("");
    let (admin, cookie) = (Client::new(&space, &daemon, ""), daemon.session(&space, ""));
    let page = || call(&daemon, "GET /status", &[("Cookie", &cookie)], "");
    page().is(200, "No record was rejected");

    let event = r#"{"student":"s","course":"R","time":"2026-03-24T10:00:00Z"}"#;
    daemon.post("/ingest/native", "a", format!("{event}\n{{\n{{\n").as_bytes());
    let store = space.store();
    let sql = "INSERT INTO results (course, state, reason) VALUES ('R', 'failed', '<b>broke');
        INSERT INTO jobs (course, slot, is_done, attempts, leased_until)
        VALUES ('R', 0, 0, 3, 0), ('S', 0, 0, 1, 9000000000), ('T', 0, 1, 1, 0);
        INSERT INTO mails (recipient, sent, slot, is_owed, failures, not_before)
        VALUES ('a', 60, 50, 0, 1, 0), ('b', 40, 50, 0, 1, 0), ('c', 40, 50, 1, 2, 9000000000)";
    store.execute_batch(sql).unwrap();

    let status = admin.get("/status");
    let [idle, vle] = [0, 1].map(|at| &status["sources"][at]);
    assert_eq!((&idle["name"], &idle["last_sent"]), (&json!("http/idle"), &Value::Null));
    assert!(vle["name"] == "http/vle" && vle["last_sent"].is_string(), "{status}");
    assert_eq!(status["rejects"][0]["records"], 2);
    assert_eq!(status["jobs"], json!({ "waiting": 0, "running": 1, "given_up": 1 }));
    assert_eq!(status["failures"], json!([{ "course": "R", "reason": "<b>broke" }]));
    let mails = ["sent", "waiting", "retrying"].map(|name| status["mail"][name].clone());
    assert_eq!(mails, [1, 0, 1]);
    let page = page();
    for text in [
        "Nothing yet",
        "under a minute ago",
        "The analysis of 1 course failed",
        "1 mail could not be sent",
        "Kafka is off",
    ] {
        page.is(200, text);
    }
    assert!(!page.body.contains("<b>broke"));

    // A token is a source from when it is made until it is revoked.
    let token = space.run("token create lms --scope ingest");
    let source = || admin.get("/status")["sources"][1].take();
    assert!(source()["name"] == "http/token/lms" && source()["last_sent"].is_null());
    daemon.post("/ingest/native", token.trim(), event.as_bytes());
    assert!(source()["last_sent"].is_string());
    space.run("token revoke lms");
    assert_eq!(source()["name"], "http/vle");
}
