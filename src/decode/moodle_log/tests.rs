use serde_json::{Value, json};

use crate::decode::RecordFormat;
use crate::decode::testing::{decoder, describe};

const VIEW: &str = "1 content by 4711 in 42 on 2026-03-02";

fn row(changes: Value) -> Value {
    let mut row = json!({
        "id": 880412, "eventname": "\\mod_page\\event\\course_module_viewed", "edulevel": 2,
        "contextlevel": 70, "contextinstanceid": 934, "userid": 4711, "courseid": 42,
        "relateduserid": null, "anonymous": 0, "other": "null", "timecreated": 1772447405,
        "origin": "web", "ip": "192.0.2.7", "realuserid": null,
    });
    row.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    row
}

#[track_caller]
fn check(record: Value, expected: &str) {
    assert_eq!(
        describe(decoder(RecordFormat::MoodleLog).json(record.to_string().as_bytes())),
        expected
    );
}

/// A row in which user 88 does something to student 4711.
fn about_student(name: &str, other: &str) -> Value {
    row(json!({"eventname": name, "userid": 88, "relateduserid": 4711, "other": other}))
}

#[test]
fn every_debezium_shape_is_the_same_event() {
    let bare = row(json!({}));
    let envelope =
        |op| json!({"before": null, "after": bare, "op": op, "source": {"ts_ms": 1}, "ts_ms": 2});
    let shapes = [
        envelope("c"),
        envelope("r"),
        json!({"schema": {"type": "struct", "fields": []}, "payload": envelope("c")}),
        json!({"schema": {}, "payload": bare}),
        row(json!({"__op": "r", "__deleted": "false", "__table": "mdl_logstore_standard_log"})),
        row(
            json!({"id": "880412", "userid": "4711", "courseid": "42", "timecreated": "1772447405"}),
        ),
        row(json!({"edulevel": true, "anonymous": false})),
    ];
    let decode =
        |record: &Value| decoder(RecordFormat::MoodleLog).json(record.to_string().as_bytes());
    check(bare.clone(), VIEW);
    for shape in shapes {
        assert_eq!(decode(&shape), decode(&bare), "{shape}");
    }
}

#[test]
fn deletes_updates_and_tombstones_change_nothing() {
    check(json!({"before": {"id": 1}, "after": null, "op": "d"}), "ignored not_an_insert");
    check(json!({"after": row(json!({})), "op": "u"}), "ignored not_an_insert");
    check(json!({"op": "t"}), "ignored not_an_insert");
    check(row(json!({"__deleted": "true"})), "ignored not_an_insert");
    check(json!({"schema": null, "payload": null}), "ignored empty");
}

#[test]
fn only_the_students_own_doing_is_activity() {
    check(row(json!({"origin": "ws"})), VIEW);
    check(row(json!({"edulevel": 0, "other": "a:1:{broken"})), VIEW);
    for (changes, reason) in [
        (json!({"userid": 0}), "no_user"),
        (json!({"userid": -1}), "no_user"),
        (json!({"userid": 1}), "no_user"),
        (json!({"courseid": 1}), "no_course"),
        (json!({"courseid": null}), "no_course"),
        (json!({"realuserid": 2}), "impersonated"),
        (json!({"origin": "cli"}), "automatic"),
        (json!({"origin": "restore"}), "automatic"),
        (json!({"anonymous": "1"}), "anonymous"),
        (json!({"edulevel": 1}), "staff"),
        (json!({"eventname": "\\mod_quiz\\event\\attempt_autosaved"}), "automatic"),
    ] {
        check(row(changes), &format!("ignored {reason}"));
    }
}

#[test]
fn a_hand_in_is_activity_only_when_the_student_made_it() {
    let assign = "\\mod_assign\\event\\assessable_submitted";
    let fact = r#"HandedIn(AssessmentId("934")) of 4711"#;
    check(
        row(json!({"eventname": assign})),
        &format!("1 assignment by 4711 in 42 on 2026-03-02 + {fact}"),
    );
    check(about_student(assign, "null"), fact);
    check(row(json!({"eventname": assign, "realuserid": 2})), fact);
    for other in [r#"{"submitterid":null,"quizid":"3"}"#, r#"a:1:{s:11:"submitterid";N;}"#] {
        check(
            row(
                json!({"eventname": "\\mod_quiz\\event\\attempt_submitted", "relateduserid": 4711, "other": other}),
            ),
            fact,
        );
    }
}

#[test]
fn enrolment_is_a_fact_about_the_related_user() {
    check(about_student("\\core\\event\\user_enrolment_created", "N;"), "Enrolled of 4711");
    let deleted = |other| about_student("\\core\\event\\user_enrolment_deleted", other);
    check(deleted(r#"{"userenrolment":{"lastenrol":true}}"#), "Withdrew of 4711");
    check(deleted(r#"{"userenrolment":{"lastenrol":false}}"#), "ignored automatic");
    check(deleted(r#"a:1:{s:13:"userenrolment";a:1:{s:9:"lastenrol";b:0;}}"#), "ignored automatic");
    let role = |id| {
        row(
            json!({"eventname": "\\core\\event\\role_assigned", "relateduserid": 9, "objectid": id, "contextlevel": 50}),
        )
    };
    check(role(5), "Enrolled of 9");
    check(role(3), "Taught of 9");
}

#[test]
fn nothing_odd_in_other_makes_a_student_withdraw() {
    let moodle = decoder(RecordFormat::MoodleLog);
    let deleted = about_student("\\core\\event\\user_enrolment_deleted", "?").to_string();
    let (before, after) = deleted.split_once(r#""?""#).unwrap();
    let with_other = |other: &[u8]| {
        describe(moodle.json(&[before.as_bytes(), other, after.as_bytes()].concat()))
    };
    for odd in [b"\"Jos\xe9\"".as_slice(), br#""\ud83d""#, b"NaN"] {
        let other = [br#"{"userenrolment":{"lastenrol":false},"n":"#, odd, b"}"].concat();
        assert_eq!(with_other(&other), "ignored automatic");
    }
    for broken in [br#""{\"userenrolment\":{\"laste""#.as_slice(), b"\"a:1:{\xe9\""] {
        assert_eq!(with_other(broken), "bad_value: `other` is damaged or cut short");
    }
    let viewed = json!({"eventname": "\\mod_quiz\\event\\attempt_viewed", "other": "{\"qui"});
    check(row(viewed), &VIEW.replace("content", "quiz"));
}

#[test]
fn a_tables_column_is_never_taken_for_a_wrapper() {
    let headers = "id eventname userid courseid timecreated payload after".split(' ');
    let cells = r"1,\mod_page\event\course_module_viewed,4711,42,1772447405,,x".split(',');
    let row = decoder(RecordFormat::MoodleLog).row(headers.zip(cells.map(str::as_bytes)));
    assert_eq!(describe(row), VIEW);
}

#[test]
fn marks_come_from_either_encoding_of_other() {
    let marked = r#"Marked(AssessmentId("grade-12"), 64.5) of 4711"#;
    let graded = |other| about_student("\\core\\event\\user_graded", other);
    check(graded(r#"{"itemid":"12","overridden":false,"finalgrade":"64.50000"}"#), marked);
    check(graded(r#"a:2:{s:6:"itemid";s:2:"12";s:10:"finalgrade";d:64.5;}"#), marked);
    check(graded(r#"{"itemid":12,"finalgrade":null}"#), "ignored automatic");
    check(
        about_student("\\mod_assign\\event\\submission_graded", "N;"),
        "ignored staff + Taught of 88",
    );
}

#[test]
fn a_row_without_its_essentials_is_rejected() {
    check(row(json!({"timecreated": null})), "missing_field: `timecreated` is missing");
    check(row(json!({"userid": null})), "missing_field: `userid` is missing");
    check(json!({"student": "7"}), "missing_field: `eventname` is missing");
}

/// A query or connector may leave `edulevel` out, and some of staff's work is at another level.
#[test]
fn staffs_work_and_side_effects_are_known_by_name() {
    for (component, name, expected) in [
        ("mod_lesson", "essay_assessed", "ignored staff + Taught of 4711"),
        ("core", "user_loggedinas", "ignored staff + Taught of 4711"),
        ("core", "group_created", "ignored staff"),
        ("core", "calendar_event_created", "ignored staff"),
        ("core", "course_section_created", "ignored staff"),
        ("mod_assign", "submission_locked", "ignored staff"),
        ("mod_bigbluebuttonbn", "recording_deleted", "ignored staff"),
        ("mod_forum", "discussion_subscription_created", "ignored automatic"),
        ("core", "user_created", "ignored automatic"),
        ("core_h5p", "h5p_viewed", VIEW),
    ] {
        let name = format!("\\{component}\\event\\{name}");
        check(row(json!({"eventname": name, "edulevel": null})), expected);
    }
}

#[test]
fn a_row_dated_decades_ahead_is_rejected() {
    let cause = "bad_time: `timecreated` is over two years ahead";
    check(row(json!({"timecreated": 4_070_908_800_i64})), cause);
}

#[test]
fn rows_that_differ_only_in_id_are_two_events() {
    let decode =
        |id| decoder(RecordFormat::MoodleLog).json(row(json!({"id": id})).to_string().as_bytes());
    assert_ne!(decode(1), decode(2));
}

#[test]
fn a_change_with_no_before_and_a_null_value_are_read() {
    check(json!({"after": row(json!({})), "op": "c"}), VIEW);
    check(json!({"before": null, "after": null, "op": "d"}), "ignored not_an_insert");
    check(Value::Null, "ignored empty");
}

#[test]
fn an_attempt_counts_only_when_the_student_started_it() {
    let name = "\\mod_quiz\\event\\attempt_started";
    check(row(json!({"eventname": name, "relateduserid": 4711})), &VIEW.replace("content", "quiz"));
    check(about_student(name, "null"), "ignored automatic");
}

#[test]
fn a_heartbeat_is_no_fault() {
    check(json!({"ts_ms": 1}), "ignored not_an_insert");
    check(json!({"schema": {}, "payload": {"ts_ms": 1}}), "ignored not_an_insert");
    check(row(json!({"ts_ms": 1})), VIEW);
    check(row(json!({"ts_ms": 1, "eventname": null})), "missing_field: `eventname` is missing");
}
