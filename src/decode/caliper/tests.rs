use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::decode::RecordFormat;
use crate::decode::testing::{decoder, describe_all, fingerprints, merged};

const VIEW: &str = "1 content by u:7 in c:1 on 2026-03-02";
const EDX_COURSE: &str = "course-v1:U+S1+26";

fn event(changes: Value) -> Value {
    let view = json!({
        "id": "urn:uuid:1", "type": "ViewEvent", "action": "Viewed",
        "actor": {"id": "u:7", "type": "Person"}, "object": {"id": "d:3", "type": "Document"},
        "eventTime": "2026-03-02T10:30:05.000Z", "group": {"id": "c:1", "type": "CourseOffering"},
    });
    merged(view, changes)
}

fn from_edx(class: &str, action: &str, object_class: &str) -> Value {
    let course = format!("https://edx.example.org/course/{EDX_COURSE}");
    let object = match object_class {
        "CourseOffering" => json!({"id": course, "type": object_class}),
        _ => json!({"id": "b:1", "type": object_class, "extensions": {"isPartOf": {"id": course}}}),
    };
    let actor = "https://edx.example.org/user/32e0";
    event(json!({"type": class, "action": action, "actor": actor, "object": object, "group": null}))
}

fn envelope(data: Value) -> Value {
    json!({"sensor": "s:1", "sendTime": "2026-09-09T00:00:00Z", "dataVersion": CALIPER_VERSIONS[1], "data": data})
}

fn read(document: &Value) -> Vec<String> {
    describe_all(&decoder(RecordFormat::Caliper), document.to_string())
}

#[track_caller]
fn check(changes: Value, expected: &str) {
    assert_eq!(read(&event(changes)), [expected]);
}

#[test]
fn each_record_of_an_envelope_is_accounted_for() {
    let data = json!([event(json!({})), {"id": "u:7", "type": "Person"}, 3, event(json!({"eventTime": null})), {}]);
    let expected = [
        VIEW,
        "ignored not_an_event",
        "malformed: it is not a JSON object",
        "missing_field: `eventTime` is missing",
        "missing_field: `action` is missing",
    ];
    assert_eq!(read(&envelope(data.clone())), expected);
    assert_eq!(read(&json!([envelope(data.clone()), envelope(data)])), expected.repeat(2));
    assert!(read(&envelope(json!([]))).is_empty());
    assert_eq!(read(&envelope(json!({}))), ["malformed: the envelope's `data` is not an array"]);
}

#[test]
fn one_bad_event_among_ten_thousand_costs_one() {
    let mut events = vec![event(json!({"name": "x".repeat(400)})); 10_000];
    events[5000]["actor"] = Value::Null;
    let results = read(&envelope(events.into()));
    assert_eq!(results.iter().filter(|it| *it == VIEW).count(), 9999);
    assert_eq!(results[5000], "missing_field: `actor` is missing");
}

#[test]
fn a_bad_envelope_is_told_from_an_envelope_with_bad_events() {
    let check = |body: Value| check_envelopes(body.to_string().as_bytes());
    let good = envelope(json!([3, {}]));
    assert_eq!(check(good.clone()), Ok(()));
    for body in [json!([]), json!([good, good]), json!([good, 1]), json!([1, good])] {
        assert_eq!(check(body), Ok(()));
    }
    for body in [event(json!({})), envelope(json!("x")), json!([2, 1]), json!("text")] {
        assert!(matches!(check(body), Err(BadEnvelope::Malformed(_))));
    }
    for version in ["v1/Context", "v1p10", "v2p0"] {
        let version = format!("http://purl.imsglobal.org/ctx/caliper/{version}");
        let body = merged(envelope(json!([event(json!({}))])), json!({"dataVersion": version}));
        assert_eq!(read(&body), ["bad_value: `dataVersion` must be that of Caliper 1.1 or 1.2"]);
        assert_eq!(check(body), Err(BadEnvelope::UnsupportedVersion));
    }
    let old = read(
        &json!({"@type": "http://example.org/ViewEvent", "action": "http://example.org/#Viewed"}),
    );
    assert!(old[0].starts_with("malformed: it is Caliper 1.0"));
}

#[test]
fn the_course_is_found_wherever_the_event_has_it() {
    let section =
        |parent| json!({"id": "s:2", "type": "CourseSection", "subOrganizationOf": parent});
    let study_group = |parent| json!({"id": "g:9", "type": "Group", "subOrganizationOf": parent});
    let in_section = VIEW.replace("c:1", "s:2");
    check(json!({"actor": "u:7", "group": "c:1", "membership": "m:1"}), VIEW);
    check(json!({"group": section(json!("c:1"))}), VIEW);
    check(json!({"group": section(Value::Null)}), &in_section);
    check(json!({"group": section(json!({"id": "o:1", "type": "Organization"}))}), &in_section);
    let offering = json!({"id": "c:1", "type": "CourseOffering", "subOrganizationOf": "o:1"});
    check(json!({"group": study_group(section(offering.clone()))}), VIEW);
    check(json!({"group": study_group(Value::Null)}), "ignored no_course");
    check(json!({"group": null, "membership": {"organization": "c:1"}}), VIEW);
    let object = json!({"id": "d:3", "isPartOf": {"id": "d:1", "isPartOf": offering}});
    check(json!({"group": null, "object": object}), VIEW);
    check(json!({"group": "c".repeat(513)}), "bad_value: `group` is longer than 512 bytes");

    let decoder = Decoder { course: Some("K".into()), ..decoder(RecordFormat::Caliper) };
    let both = json!([event(json!({"group": null})), event(json!({}))]);
    assert_eq!(describe_all(&decoder, both.to_string()), [&VIEW.replace("c:1", "K"), VIEW]);
}

#[test]
fn only_learners_are_active() {
    let with = |roles: Value| json!({"membership": {"roles": roles}});
    let staff = "ignored staff + Taught of u:7";
    check(with(json!(["Instructor#TeachingAssistant"])), staff);
    check(with(json!(["http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"])), staff);
    check(with(json!(["Instructor", "Learner"])), VIEW);
    check(with(json!(["Learner#Instructor"])), VIEW);
    check(with(json!(["Member"])), VIEW);
    check(with(json!(["Learner#GuestLearner"])), "ignored no_user");
    check(json!({"actor": {"id": "a:1", "type": "SoftwareApplication"}}), "ignored no_user");
    check(json!({"actor": "a:1", "edApp": "a:1"}), "ignored no_user");
    check(json!({"type": "SessionEvent", "action": "TimedOut"}), "ignored automatic");
}

#[test]
fn a_mark_belongs_to_the_assignee_and_is_out_of_100() {
    let graded = |assignable: Value, score: Value| {
        let attempt =
            json!({"id": "t:1", "type": "Attempt", "assignee": "u:8", "assignable": assignable});
        json!({"type": "GradeEvent", "action": "Graded", "object": attempt, "generated": score})
    };
    let marked = |mark: &str| format!(r#"Marked(AssessmentId("a:1"), {mark}) of u:8"#);
    let score = json!({"scoreGiven": 12, "maxScore": 15.0});
    check(graded(json!("a:1"), score.clone()), &marked("80.0"));
    check(graded(json!({"id": "a:1", "maxScore": 20}), json!({"scoreGiven": 0})), &marked("0.0"));
    check(
        graded(json!({"id": "a:1", "maxScore": 20}), json!({"scoreGiven": "5"})),
        &marked("25.0"),
    );
    check(graded(json!("a:1"), json!({"maxScore": 15})), "ignored automatic");
    for class in ["AssessmentItem", "CourseOffering"] {
        check(graded(json!({"id": "a:1", "type": class}), score.clone()), "ignored automatic");
    }
    check(graded(Value::Null, score.clone()), "ignored automatic");
    let nobody = json!({"action": "Graded", "object": {"assignable": "a:1"}, "generated": score});
    check(nobody, "missing_field: `object.assignee` is missing");
}

#[test]
fn a_hand_in_is_activity_only_if_it_is_the_students_own() {
    let submitted = |class, object| json!({"type": class, "action": "Submitted", "object": object});
    let attempt = |by| json!({"id": "t:1", "type": "Attempt", "assignee": by, "assignable": "a:1"});
    let own = |kind| {
        format!(r#"1 {kind} by u:7 in c:1 on 2026-03-02 + HandedIn(AssessmentId("a:1")) of u:7"#)
    };
    check(submitted("AssessmentEvent", json!("a:1")), &own("quiz"));
    check(submitted("AssignableEvent", attempt("u:7")), &own("assignment"));
    check(submitted("AssignableEvent", attempt("u:8")), r#"HandedIn(AssessmentId("a:1")) of u:8"#);
    check(submitted("QuestionnaireEvent", json!("q:1")), &VIEW.replace("content", "other"));
    let preview = json!({"membership": {"roles": ["Instructor"]}});
    check(
        merged(submitted("AssessmentEvent", json!("a:1")), preview),
        "ignored staff + Taught of u:7",
    );
}

#[test]
fn a_view_is_a_view_under_either_event_type() {
    for (object, kind) in [("Document", "content"), ("VideoObject", "video"), ("Thread", "forum")] {
        for (class, action) in [("ViewEvent", "Viewed"), ("NavigationEvent", "NavigatedTo")] {
            let changes =
                json!({"type": class, "action": action, "object": {"id": "d:3", "type": object}});
            check(changes, &VIEW.replace("content", kind));
        }
    }
}

#[test]
fn ids_can_be_taken_from_launch_parameters() {
    let places = |student: &str| {
        let course = "/federatedSession/messageParameters/course";
        serde_json::from_value(json!({"student_at": ["/none", student], "course_at": [course]}))
    };
    assert!(places("federatedSession.user").is_err());
    let caliper = places("/federatedSession/messageParameters/user").unwrap();
    let decoder = Decoder { caliper, ..decoder(RecordFormat::Caliper) };
    let launched = |user, course| {
        let parameters = json!({"user": user, "course": course});
        let event = event(json!({"federatedSession": {"messageParameters": parameters}}));
        describe_all(&decoder, event.to_string())
    };
    assert_eq!(launched(json!("4711"), json!(42)), ["1 content by 4711 in 42 on 2026-03-02"]);
    assert_eq!(launched(json!("$Canvas.user.id"), json!("")), [VIEW]);
    for odd in ["NaN", r#""\ud83d""#] {
        let text = event(json!({"x": "?"})).to_string().replace(r#""?""#, odd);
        assert!(describe_all(&decoder, text)[0].starts_with("malformed: it must be strict JSON"));
    }
}

#[test]
fn addresses_give_the_lms_its_own_ids() {
    let expected = "1 content by 4711 in 42 on 2026-03-02";
    let canvas = "https://north.instructure.com";
    check(
        json!({"actor": format!("{canvas}/users/4711"), "group": format!("{canvas}/courses/314~42")}),
        expected,
    );
}

#[test]
fn open_edx_has_its_own_meanings() {
    let active = |kind| format!("1 {kind} by 32e0 in {EDX_COURSE} on 2026-03-02");
    for (class, action, object, expected) in [
        ("MediaEvent", "Resumed", "VideoObject", active("video")),
        ("MediaEvent", "Started", "VideoObject", "ignored automatic".into()),
        ("NavigationEvent", "NavigatedTo", "DigitalResource", active("navigation")),
        ("AssessmentEvent", "Submitted", "Assessment", active("quiz")),
        ("GradeEvent", "Graded", "Attempt", "ignored automatic".into()),
        ("Event", "Activated", "CourseOffering", "Enrolled of 32e0".into()),
        ("Event", "Deactivated", "CourseOffering", "Withdrew of 32e0".into()),
        ("Event", "Completed", "CourseOffering", "ignored automatic".into()),
    ] {
        assert_eq!(read(&from_edx(class, action, object)), [expected]);
    }
}

#[test]
fn repeats_share_a_fingerprint_and_distinct_events_do_not() {
    let is_same = |original: &Value, changes| {
        let pair = json!([original, merged(original.clone(), changes)]);
        let prints = fingerprints(&decoder(RecordFormat::Caliper), &pair);
        prints[0] == prints[1]
    };
    let plain = event(json!({}));
    assert!(is_same(&plain, json!({"object": "d:4"})));
    assert!(!is_same(&plain, json!({"id": "urn:uuid:2"})));
    let replayed = from_edx("AssessmentEvent", "Submitted", "Assessment");
    assert!(is_same(&replayed, json!({"id": "urn:uuid:2"})));
    let other_question = merged(replayed["object"].clone(), json!({"id": "b:2"}));
    assert!(!is_same(&replayed, json!({"object": other_question})));
    let without_id = event(json!({"id": null}));
    assert!(is_same(&without_id, json!({"eventTime": "2026-03-02T11:30:05+01:00"})));
    assert!(!is_same(&without_id, json!({"eventTime": "2026-03-02T10:30:05.001Z"})));
}

#[test]
fn odd_times_are_read_or_refused() {
    check(json!({"eventTime": "2026-03-02T10:30:05.1234567"}), VIEW);
    check(
        json!({"eventTime": "2099-01-01T00:00:00Z"}),
        "bad_time: `eventTime` is over two years ahead",
    );
}

fn any_json() -> impl Strategy<Value = Value> {
    let word = "SECRET|Graded|Submitted|Person|CourseSection|urn:instructure:canvas:(user|course|enrollment)?:?[0-9~é]{0,16}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        word.prop_map(Value::from)
    ];
    let key = "id|type|roles|assignee|assignable|isPartOf|subOrganizationOf|extensions|scoreGiven|maxScore";
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            proptest::collection::btree_map(key, inner, 0..4).prop_map(|it| json!(it)),
        ]
    })
}

#[test]
fn an_id_over_the_limit_is_refused() {
    check(json!({"id": "a".repeat(512)}), VIEW);
    check(json!({"id": "a".repeat(513)}), "bad_value: `id` is longer than 512 bytes");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, ..Default::default() })]

    #[test]
    fn no_shape_makes_an_event_malformed_or_is_quoted(
        changes in proptest::collection::btree_map("id|type|actor|action|object|generated|group|membership|extensions", any_json(), 1..4)
    ) {
        let event = event(json!(changes));
        let bare = read(&event);
        prop_assert_eq!(&bare, &read(&envelope(json!([event]))));
        prop_assert!(bare.len() == 1 && !bare[0].starts_with("malformed"), "{bare:?}");
        prop_assert!(!(bare[0].contains('`') && bare[0].contains("SECRET")));
    }

    #[test]
    fn fields_that_a_view_does_not_need_change_nothing(
        changes in proptest::collection::btree_map("@context|target|generated|session|extensions|data", any_json(), 1..4)
    ) {
        prop_assert_eq!(read(&event(json!(changes))), [VIEW]);
    }
}
