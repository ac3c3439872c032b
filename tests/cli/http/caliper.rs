//! The Caliper routes.

use serde_json::json;

use super::*;

const V1P1: &str = "http://purl.imsglobal.org/ctx/caliper/v1p1";
const V1P2: &str = "http://purl.imsglobal.org/ctx/caliper/v1p2";

pub(super) fn view(number: usize) -> Value {
    json!({
        "id": format!("urn:uuid:a0000000-0000-4000-8000-{number:012}"),
        "type": "ViewEvent", "action": "Viewed", "eventTime": "2026-03-24T10:30:05.000Z",
        "actor": {"id": "urn:instructure:canvas:user:4711", "type": "Person"},
        "object": {"id": "https://vle.example.org/notes", "type": "Document"},
        "group": {"id": "urn:instructure:canvas:course:42", "type": "CourseOffering"},
    })
}

pub(super) fn envelope(data: Value) -> Value {
    json!({"sensor": "https://vle.example.org", "sendTime": "2026-03-24T10:30:07.000Z", "dataVersion": V1P1, "data": data})
}

#[test]
fn each_case_gets_the_code_that_the_specification_gives() {
    let (space, daemon) = start(Workspace::new());
    let post = |headers: &[(&str, &str)], body: &Value| {
        call(&daemon, "POST /ingest/caliper", headers, body.to_string())
    };
    let (mut old, refused) = (envelope(json!([view(9)])), envelope(json!([view(8)])));
    old["dataVersion"] = V1P1.replace("v1p1", "v1p0").into();
    post(&[BEARER, JSON], &old).is(422, "1.1 or 1.2");
    post(&[BEARER, JSON], &view(7)).is(400, "envelope");
    post(&[BEARER, JSON], &envelope("text".into())).is(400, "envelope");
    post(&[JSON], &refused).is(401, "token");
    post(&[BEARER, ("Content-Type", "text/plain")], &refused).is(415, "application/json");

    let mut bad = view(2);
    bad["eventTime"] = "soon".into();
    let entity = json!({"id": "https://vle.example.org/notes", "type": "Document"});
    let answer = post(&[BEARER, JSON], &envelope(json!([view(1), entity, bad])));
    assert_eq!((answer.status, answer.body.as_str(), answer.counts()), (200, "", [3, 1, 1, 1]));
    assert!(answer.header("weekwise-first-reject").starts_with("http/default/caliper, event 3: "));
    let mut newer = envelope(json!([view(3)]));
    newer["dataVersion"] = V1P2.into();
    let with_charset = ("Content-Type", "application/json; charset=UTF-8");
    post(&[BEARER, with_charset], &json!([newer, envelope(json!([view(1), view(4)]))])).is(200, "");
    post(&[BEARER, JSON], &envelope(json!([]))).is(200, "");
    assert_eq!(space.events_in("C"), 3);
}

#[test]
fn a_get_describes_the_endpoint() {
    let (_space, daemon) = start(Workspace::new());
    assert_eq!(
        call(&daemon, "GET /ingest/caliper", &[BEARER], "").json(),
        json!({"caliperSupportedVersions": [V1P1, V1P2], "caliperMaximumPayloadSize": 65_536})
    );
    call(&daemon, "GET /ingest/caliper", &[], "").is(401, "token");
}

#[test]
fn a_bad_envelope_in_an_array_costs_only_itself() {
    let (space, daemon) = start(Workspace::new());
    let post =
        |body: Value| call(&daemon, "POST /ingest/caliper", &[BEARER, JSON], body.to_string());
    let mut old = envelope(json!([view(8), view(9)]));
    old["dataVersion"] = V1P1.replace("v1p1", "v1p0").into();
    post(json!([old, envelope("text".into())])).is(422, "1.1 or 1.2");
    let answer = post(json!([old, envelope(json!([view(1)])), envelope("text".into())]));
    assert_eq!((answer.status, answer.counts()), (200, [4, 1, 0, 3]));
    assert_eq!(space.events_in("C"), 1);
}
