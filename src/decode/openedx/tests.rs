use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::decode::testing::{decoder, describe_all, fingerprints, with};
use crate::decode::{Decoder, RecordFormat};

const KEY: &str = "course-v1:U+S+1";
const PREFIX: &str = "2020-01-01 00:00:00,118 INFO 31 [tracking] [user 9] logger.py:41 - ";
const AUTOMATIC: &str = "ignored automatic";

fn openedx() -> Decoder {
    decoder(RecordFormat::Openedx)
}

fn line(name: &str, source: &str) -> Value {
    json!({
        "event_type": name, "event_source": source, "time": "2026-03-02T10:30:05.117204+00:00",
        "username": "ada", "context": {"user_id": 4711, "course_id": KEY}, "event": {},
    })
}

fn play() -> Value {
    line("play_video", "browser")
}

fn counted(kind: &str) -> String {
    format!("1 {kind} by 4711 in {KEY} on 2026-03-02")
}

#[track_caller]
fn check(line: impl ToString, expected: impl AsRef<str>) {
    assert_eq!(describe_all(&openedx(), line.to_string()), [expected.as_ref()]);
}

#[test]
fn a_line_is_the_same_event_in_either_shape_and_under_any_prefix() {
    let unlogged = json!({
        "name": "play_video", "timestamp": "2026-03-02T10:30:05.117204Z", "data": {"id": "v17"},
        "context": {"user_id": "4711", "course_id": KEY, "event_source": "browser"},
    });
    let prefixed = [PREFIX, "[tracking] "].map(|prefix| format!("{prefix}{}", play()));
    for text in prefixed.into_iter().chain([unlogged.to_string(), format!(" [ {}]", play())]) {
        check(&text, counted("video"));
        assert_eq!(fingerprints(&openedx(), &text), fingerprints(&openedx(), &play()));
    }
}

#[test]
fn distinct_events_of_one_student_and_time_survive() {
    let later = with(play(), "time", "2026-03-02T10:30:05.117205+00:00");
    for other in [line("seek_video", "browser"), with(play(), "context path", "/b"), later] {
        assert_ne!(fingerprints(&openedx(), &other), fingerprints(&openedx(), &play()));
    }
}

#[test]
fn one_answer_counts_once() {
    check(line("problem_check", "server"), counted("quiz"));
    for (name, source) in [
        (
            format!("/courses/{KEY}/xblock/b/handler/xmodule_handler/problem_check").as_str(),
            "server",
        ),
        ("problem_check", "browser"),
        ("problem_graded", "browser"),
        ("edx.grades.problem.submitted", "server"),
        ("edx.grades.subsection.grade_calculated", "server"),
        ("edx.grades.course.grade_calculated", "server"),
        ("edx.course.grade.now_failed", "server"),
        ("problem_check", "task"),
    ] {
        check(line(name, source), AUTOMATIC);
    }
}

#[test]
fn a_request_counts_only_when_it_is_for_a_page() {
    let request = |path: &str| line(&path.replace("KEY", KEY), "server");
    check(request("/xblock/block-v1:U+S+1+type@vertical+block@a"), counted("content"));
    check(request("/courses/KEY/courseware/week1/"), counted("content"));
    check(request("/courses/U/S/1/courseware"), counted("content"));
    check(request("/api/course_home/outline/KEY"), counted("navigation"));
    check(request("/api/course_home/v1/progress/KEY"), counted("navigation"));
    check(request("/courses/KEY/instructor"), "ignored staff");
    for path in
        ["/api/course_home/course_metadata/KEY", "/courses/KEY/about", "/xblock/resource/a.js", "/"]
    {
        check(request(path), AUTOMATIC);
    }
}

#[test]
fn an_unknown_name_counts_only_from_a_students_device() {
    check(line("acme.widget.turned", "mobile"), counted("other"));
    check(line("edx.certificate.created", "server"), AUTOMATIC);
}

#[test]
fn an_enrolment_is_of_the_events_user_and_is_not_activity() {
    let change = |name: &str, event: Value| with(line(name, "server"), "event", event);
    let enrolment = change("edx.course.enrollment.activated", json!({"user_id": "12"}));
    check(&enrolment, "Enrolled of 12");
    check(with(enrolment, "context user_id", ""), "Enrolled of 12");
    check(change("edx.course.enrollment.deactivated", json!({"user_id": 12})), "Withdrew of 12");
    let nobodys = change("edx.course.enrollment.activated", json!({}));
    check(nobodys, "missing_field: `event.user_id` is missing");
}

#[test]
fn a_hand_in_is_activity_only_when_the_student_makes_it() {
    let essay = line("openassessmentblock.create_submission", "server");
    let handed_in = r#"HandedIn(AssessmentId("b")) of 4711"#;
    let with_key = with(essay.clone(), "context module usage_key", "b");
    check(with_key, format!("{} + {handed_in}", counted("assignment")));
    check(essay, counted("assignment"));
    let exam = line("edx.special_exam.timed.attempt.submitted", "server");
    let exam = with(exam, "event", json!({"attempt_user_id": 4711, "exam_content_id": "b"}));
    check(&exam, format!("{} + {handed_in}", counted("quiz")));
    check(with(exam, "context user_id", 88), handed_in);
}

#[test]
fn staff_are_known_by_their_tools_and_their_forum_roles() {
    let post = |role: &str| {
        with(line("edx.forum.thread.created", "server"), "event user_course_roles", json!([role]))
    };
    check(post("staff"), "ignored staff + Taught of 4711");
    check(post("beta_testers"), counted("forum"));
    check(line("edx.instructor.report.requested", "server"), "ignored staff + Taught of 4711");
}

#[test]
fn the_user_name_stands_in_for_a_missing_id() {
    let named = with(play(), "context user_id", ());
    check(&named, counted("video").replace("4711", "ada"));
    check(with(named, "username", ""), "ignored no_user");
}

#[test]
fn a_blank_course_is_looked_for_in_the_details_and_addresses() {
    let blank = || with(play(), "context course_id", "");
    check(with(blank(), "event", json!({"course_id": KEY}).to_string()), counted("video"));
    check(with(blank(), "context path", format!("/courses/{KEY}/info")), counted("video"));
    check(with(blank(), "page", "https://lms/courses/course-v1%3AU%2BS%2B1/"), counted("video"));
    check(blank(), "ignored no_course");
    let given = Decoder { course: Some(KEY.into()), ..openedx() };
    assert_eq!(describe_all(&given, blank().to_string()), [counted("video")]);
}

#[test]
fn pythons_nan_does_not_cost_a_line() {
    let line = with(with(play(), "event currentTime", "?"), "context course_id", "");
    let line = with(line, "event course_id", KEY).to_string();
    check(line.replace(r#""?""#, "NaN"), counted("video"));
}

#[test]
fn an_enormous_course_id_is_refused() {
    let enormous = with(play(), "context course_id", "x".repeat(5000));
    check(enormous, "bad_value: `course_id` is longer than 512 bytes");
}

#[test]
fn a_time_with_no_offset_is_utc() {
    let late = with(play(), "time", "2026-07-01T23:30:00");
    check(late, counted("video").replace("03-02", "07-02"));
    check(with(play(), "time", ()), "missing_field: `time` is missing");
}

#[test]
fn a_students_device_gives_no_fact_and_no_role() {
    let details = json!({"user_id": 9, "attempt_user_id": 9, "exam_content_id": "b", "user_course_roles": ["staff"]});
    for (name, kind) in [
        ("edx.course.enrollment.activated", "other"),
        ("edx.course.enrollment.deactivated", "other"),
        ("edx.special_exam.timed.attempt.submitted", "other"),
        ("edx.special_exam.proctored.attempt.submitted", "other"),
        ("openassessmentblock.create_submission", "other"),
        ("edx.instructor.report.requested", "other"),
        ("edx.forum.thread.viewed", "forum"),
    ] {
        let from = |source| {
            let line = with(line(name, source), "event", details.to_string());
            with(line, "context module usage_key", "b")
        };
        check(from("browser"), counted(kind));
        check(from("mobile"), counted(kind));
        let unknown = describe_all(&openedx(), from("tablet").to_string());
        assert!(!unknown[0].contains(" of "), "{unknown:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..Default::default() })]

    #[test]
    fn the_details_may_be_anything(
        text in r#"\{"course_id":"[a-z]{0,9}|a=1&b=[ -~]{0,9}|\[[ -~]{0,9}"#,
        shape in 0..5usize,
    ) {
        let shapes = [json!(text), json!([text, 1]), json!({"user_course_roles": text}), json!(7), json!(null)];
        let post = line("edx.forum.thread.viewed", "server");
        check(with(post, "event", shapes[shape].clone()), counted("forum"));
    }

    #[test]
    fn a_line_cut_at_either_end_is_rejected_once(cut in 1..150usize) {
        let text = play().to_string();
        for damaged in [format!("{PREFIX}{}", &text[..cut]), text[cut..].to_owned()] {
            let found = describe_all(&openedx(), damaged);
            prop_assert!(found.len() == 1 && found[0].starts_with("malformed"), "{found:?}");
        }
    }
}
