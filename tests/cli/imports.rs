//! `weekwise import`, and the counts and rejects that it leaves.

use std::fs::File;

use serde_json::json;

use crate::support::{BINARY, Workspace, succeed};

pub const COURSES: &str = "course,module,start,end\nC,M,2026-03-23,2026-04-05";

pub fn events(count: usize) -> String {
    let event =
        |id| json!({"id": id, "student": id % 5000, "course": "C", "time": "2026-03-23T10:00:00Z"});
    (0..count).map(|id| format!("{}\n", event(id))).collect()
}

#[test]
fn weeks_follow_local_days_and_include_the_absent() {
    let space = Workspace::new();
    // Summer time begins on the last day of week 1.
    space.write("events.csv", "student,course,time,kind,count\n\
        a,C,2026-03-22T23:59:59Z,video,1\na,C,2026-03-29T22:59:59Z,forum,2\n\
        a,C,2026-03-29T23:00:00Z,quiz,3\na,C,2026-03-31T08:00:00Z,quiz,1\na,C,2026-04-19T23:00:00Z,quiz,9\n");
    succeed(space.command("import events -").stdin(File::open(space.path("events.csv")).unwrap()));
    space.import("courses", COURSES);
    space.import("roster", "course,student\nC,a\nC,=b");
    let zeros: String = (-1..=4).map(|week| format!("'=b,{week},0,0,0,0,0,0,0,0,0\n")).collect();
    let expected = format!(
        "student,week,events,active_days,content,video,forum,quiz,assignment,navigation,other\n{zeros}\
         a,-1,0,0,0,0,0,0,0,0,0\na,0,1,1,0,1,0,0,0,0,0\na,1,2,1,0,0,2,0,0,0,0\n\
         a,2,4,2,0,0,0,4,0,0,0\na,3,0,0,0,0,0,0,0,0,0\na,4,0,0,0,0,0,0,0,0,0\n"
    );
    assert_eq!(space.run("weeks C"), expected);
}

#[test]
fn every_record_is_accounted_for() {
    let space = Workspace::new();
    let fact = r#"{"student":1,"course":"C","time":"2026-03-23","fact":"withdrew"}"#;
    space.write(
        "events.jsonl",
        format!("{0}{0}{fact}\nnull\n{{\"student\":1,\"course\":\"C\"}}\n", events(3)),
    );
    let result = space.json("import events events.jsonl");
    let counts = ["received", "counted", "facts", "duplicate", "ignored", "rejected"]
        .map(|name| result[name].as_u64().unwrap());
    assert_eq!(counts, [9, 3, 1, 3, 1, 1]);
    assert_eq!(
        result["rejects"],
        json!([{"place": "events.jsonl, line 9", "reason": "missing_field", "cause": "`time` is missing"}])
    );
}

#[test]
fn two_sites_keep_their_ids_apart() {
    let space = Workspace::new();
    space.write("events.jsonl", events(2));
    space.run("import events events.jsonl");
    assert_eq!(space.json("import events events.jsonl --site north")["counted"], 2);
    space.import("courses", COURSES);
    assert_eq!(space.events_in("C"), 2);
    space.import("courses", "course,module,start,end,aliases\nC,M,2026-03-23,2026-04-05,north::C");
    space.import("roster", "course,student,aliases\nC,0,north::0\nC,1,");
    assert_eq!(space.events_in("C"), 3);
}

#[test]
fn both_formats_of_a_simulated_term_give_the_same_vectors() {
    let (native, course, _) = crate::simulated("native");
    let (moodle, ..) = crate::simulated("moodle-log");
    let vectors = native.run(&format!("weeks {course}"));
    assert!(native.events_in(&course) > 10_000);
    assert!(vectors == moodle.run(&format!("weeks {course}")));
    for format in ["caliper", "canvas", "xapi", "openedx", "moodle-export"] {
        assert!(vectors == crate::simulated(format).0.run(&format!("weeks {course}")), "{format}");
    }
    moodle.run(&format!("import events {}", native.path("events.jsonl").display()));
    assert!(vectors == moodle.run(&format!("weeks {course}")));
}

#[test]
fn a_damaged_first_line_of_a_tracking_log_costs_only_itself_and_a_second_import_nothing() {
    let line = |second: u32| {
        format!(
            r#"[tracking] - {{"name":"play_video","time":"2026-03-02T10:30:0{second}Z","context":{{"user_id":7,"course_id":"C"}}}}"#
        )
    };
    let space = Workspace::new();
    space.write("tracking.log", ["{\"id\": \"v1".to_owned(), line(1), line(2)].join("\n"));
    for outcome in ["counted", "duplicate"] {
        let result = space.json("import events --format openedx tracking.log");
        assert!(
            result["received"] == 3 && result["rejected"] == 1 && result[outcome] == 2,
            "{result}"
        );
    }
}

#[test]
fn a_disk_that_refuses_fails_the_import_and_harms_nothing() {
    let space = Workspace::new();
    space.import("courses", COURSES);
    space.write("events.jsonl", events(100_000));
    let limited = "trap '' XFSZ; ulimit -f 600; exec \"$0\" import events events.jsonl";
    let output = space.program("sh").args(["-c", limited, BINARY]).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("free space"), "{message}");
    space.run("import events events.jsonl");
    assert_eq!(space.events_in("C"), 100_000);
}

#[test]
fn mistakes_get_a_message_and_the_right_status() {
    let space = Workspace::new();
    space.fails("weeks C", 1, "there is no store at weekwise.db");
    space.import("courses", COURSES);
    space.write("events.jsonl", events(2));
    space.write("settings.toml", "[kafka]\nbroker = \"x\"");
    space.fails("weeks D", 1, "there is no course \"D\"; the courses are C");
    space.fails("weeks C --timezone Asia/Tokyo", 1, "counts days in Europe/London");
    space.fails("weeks C --timezone Nowhere", 2, "Nowhere");
    space.fails("weeks C --config settings.toml", 2, "in settings.toml: unknown field `broker`");
    space.fails("import events missing.jsonl", 1, "there is no file missing.jsonl");
    space.fails("import events events.jsonl --format moodle-log", 1, "check --format");
    space.fails("import roster events.jsonl", 1, "events.jsonl");
    space.fails("analyse --as-of 2199-01-01", 2, "in the future");
    space.fails("flags C --week 3", 2, "weeks 0 to 2");
    space.fails("flags C --week 1", 1, "cannot be scored");
    space.fails("report C --out report.pdf", 2, ".html");
    space.fails("significant N", 1, "the modules are M");
}

#[test]
fn rejects_are_shown_by_reason_and_never_quoted() {
    let space = Workspace::new();
    let untimed = r#"{"student":"SECRET","course":"C"}"#;
    space.write("events.jsonl", format!("{}SECRET\n{untimed}\n{untimed}\n", events(1)));
    space.run("import events events.jsonl");
    let reasons = &space.json("rejects --limit 1")["reasons"];
    assert_eq!((&reasons[0]["reason"], &reasons[0]["count"]), (&json!("missing_field"), &json!(2)));
    assert_eq!(reasons[0]["latest"].as_array().unwrap().len(), 1);
    assert_eq!(reasons[1]["latest"][0]["place"], "events.jsonl, line 2");
    let text = space.run("rejects");
    assert!(text.contains("line 4  `time` is missing") && !text.contains("SECRET"), "{text}");
}
