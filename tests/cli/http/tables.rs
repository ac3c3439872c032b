//! Reference tables sent over HTTP.

use std::io::Write;
use std::net::TcpStream;

use super::{BEARER, call, gzip, start, status_of};
use crate::support::Workspace;

const TABLES: (&str, &str) = ("Authorization", "Bearer for-tables");
const RUNNING: &str = "course,module,start,end\nR,M,2026-03-02,2026-07-19";

fn space() -> Workspace {
    Workspace::new().with("TABLES_TOKEN", "for-tables")
}

fn roster(students: usize) -> String {
    format!("course,student\n{}", String::from_iter((0..students).map(|id| format!("R,s{id}\n"))))
}

#[test]
fn only_the_tables_token_is_taken_and_refusals_need_no_body() {
    let (space, daemon) = start(space());
    call(&daemon, "PUT /tables/roster", &[BEARER], roster(1)).is(401, "tables.token");
    call(&daemon, "POST /ingest/native", &[TABLES], "[]").is(401, "");
    call(&daemon, "PUT /tables/people", &[TABLES], roster(1)).is(404, "oneroster");
    call(&daemon, "PUT /tables/roster?dryrun", &[TABLES], roster(1)).is(400, "dryrun");
    for (token, status) in [("guess", 401), ("for-tables", 413)] {
        let mut stream = TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
        let head = format!("Authorization: Bearer {token}\r\nContent-Length: {}", (64 << 20) + 1);
        write!(stream, "PUT /tables/roster HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n").unwrap();
        assert_eq!(status_of(&stream), status);
    }
    space.with("TABLES_TOKEN", super::TOKEN).fails("sign-in", 2, "are the same");
    let (_space, closed) = start(Workspace::new());
    call(&closed, "PUT /tables/roster", &[("Authorization", "Bearer ")], roster(1)).is(401, "");
}

#[test]
fn bad_short_unchanged_and_rehearsed_tables_are_no_revision() {
    let space = space();
    let daemon = space.serve("--as-of 2026-04-01");
    let put =
        |path: &str, body: &[u8]| call(&daemon, &format!("PUT /tables/{path}"), &[TABLES], body);
    put("courses", RUNNING.as_bytes()).is(200, r#""changed_courses":1"#);
    put("roster", &gzip(roster(20))).is(200, r#""rows":20"#);
    let store = space.store();
    let sql = "SELECT value FROM settings WHERE name = 'revised'";
    let revised = || store.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
    let before = revised();

    put("roster", roster(20).as_bytes()).is(200, r#""changed_courses":0"#);
    put("roster", roster(0).as_bytes()).is(200, r#""changed_courses":0"#);
    put("roster", roster(15).as_bytes()).is(409, "5 of the 20 students of R are missing");
    put("roster", &gzip(roster(20))[..40]).is(400, "cut short");
    put("roster?dry_run", roster(16).as_bytes()).is(200, r#""withdrawn":4"#);
    let dated = format!("course,student,enrolled\nR,s0,2026-03-02\nR,s1,{}", "02/03/2026");
    let bad = put("roster", dated.as_bytes());
    let problem = &bad.json()["problems"][0];
    assert!(bad.status == 422 && problem["row"] == 3 && problem["column"] == "enrolled", "{bad:?}");
    put("roster?date_order=dmy&allow_loss&dry_run=true", dated.as_bytes())
        .is(200, r#""withdrawn":18"#);
    assert_eq!(revised(), before);

    put("roster?allow_loss", roster(15).as_bytes()).is(200, "withdrawn on 2026-04-01");
    assert_ne!(revised(), before);
    put("roster", roster(15).as_bytes()).is(200, r#""changed_courses":0"#);
    assert!(!daemon.log().contains("02/03/2026"));
}

#[test]
fn an_upload_is_guarded_and_an_import_does_what_it_says() {
    let space = space();
    space.import("roster", &roster(20));
    space.write("roster.csv", roster(3));
    let daemon = space.serve("");
    space.fails(&format!("upload . --to {}", daemon.url), 1, "409 Conflict: 17 of the 20");
    assert_eq!(space.json("import roster roster.csv")["withdrawn"], 17);

    // From here on the course is finished.
    space.import("courses", RUNNING);
    let outcomes = |students| roster(students).replace('\n', ",70\n").replacen("70", "mark", 1);
    space.import("roster", &roster(20));
    space.import("outcomes", &outcomes(20));
    let late = "course,student,enrolled\nR,s0,\nR,new,\nR,next,2026-09-01";
    let moved = "course,module,start,end\nR,M,2026-09-01,2026-12-01";
    call(&daemon, "PUT /tables/courses", &[TABLES], moved).is(409, "overwrite");
    for (table, text) in [("outcomes", &*outcomes(3)), ("roster", late)] {
        let answer = call(&daemon, &format!("PUT /tables/{table}"), &[TABLES], text).json();
        assert!(answer["rows"] == 0 && answer["unsaved_rows"] == 3, "{answer}");
        space.import(table, text);
    }
    space.import("courses", moved);
    let store = space.store();
    let sql = "SELECT count(*), count(withdrawn), count(enrolled), (SELECT count(*) FROM outcomes)
        FROM roster";
    let counts = store.query_row(sql, [], |row| <(u32, u32, u32, u32)>::try_from(row));
    assert_eq!(counts.unwrap(), (22, 19, 1, 3));
}

#[test]
fn only_a_newcomer_with_no_earlier_events_joins_on_the_day() {
    let today = chrono::Utc::now().date_naive();
    let day = |offset| today + chrono::TimeDelta::days(offset);
    let [whole, in_parts, replaced] = [None, Some(""), Some("--replace")].map(|second| {
        let space = space();
        space.import("courses", &format!("course,module,start,end\nR,M,{},{}", day(-36), day(60)));
        let clicks = [("s0", -35), ("s0", -3), ("s1", -20), ("lms2", -10)];
        let clicks = clicks.map(|(id, offset)| format!("{id},R,{}T12:00:00Z\n", day(offset)));
        space.import("events", &format!("student,course,time\n{}", clicks.concat()));
        if second.is_some() {
            space.import("roster", &roster(1));
        }
        space.write("r.csv", "course,student,aliases\nR,s0,\nR,s1,\nR,s2,lms2\nR,s3,");
        space.run(format!("import roster r.csv {}", second.unwrap_or_default()).trim());
        let store = space.store();
        let sql = "SELECT group_concat(student) FROM roster WHERE enrolled IS NOT NULL";
        store.query_row(sql, [], |row| row.get::<_, Option<String>>(0)).unwrap()
    });
    assert_eq!([whole, in_parts, replaced], [None, Some("s3".to_owned()), None]);
}

#[test]
fn an_upload_gives_options_for_marks_only_to_marks_and_lists_unmatched_rows() {
    let space = space();
    space.write("courses.csv", RUNNING);
    space.write("roster.csv", "course,student,name\nR,1,Ann Ash");
    space.write("outcomes.csv", "First name,Last name,Overall\nAnn,Ash,30\nNo,Body,20");
    let daemon = space.serve("");
    let upload = format!("upload . --to {}/?course=R&out_of=40&map=mark=Overall&final", daemon.url);
    let output = space.command(&upload).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains(r#"left out: row 3 ("No Body")"#), "{said}");
    let store = space.store();
    let mark = store.query_row("SELECT mark FROM outcomes", [], |row| row.get::<_, f64>(0));
    assert_eq!(mark.unwrap(), 75.0);
}
