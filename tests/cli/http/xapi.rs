//! The xAPI routes.

use serde_json::json;

use super::*;

const VERSION: &str = "X-Experience-API-Version";

fn uuid(number: usize) -> String {
    format!("a0000000-0000-4000-8000-{number:012}")
}

/// A page view as Moodle sends it, with no id.
fn view(page: usize) -> Value {
    json!({
        "actor": {"account": {"homePage": "https://vle.example.org", "name": "4711"}},
        "verb": {"id": "http://id.tincanapi.com/verb/viewed"},
        "object": {"id": format!("https://vle.example.org/mod/page/view.php?id={page}")},
        "timestamp": "2026-03-24T10:30:05Z",
        "context": {"contextActivities": {"parent": [{
            "id": "https://vle.example.org/course/view.php?id=42",
            "definition": {"type": "https://w3id.org/xapi/cmi5/activitytype/course"},
        }]}},
    })
}

fn statement(number: usize) -> Value {
    let mut statement = view(number);
    statement["id"] = uuid(number).into();
    statement
}

fn post(daemon: &Daemon, body: &Value) -> Answer {
    call(daemon, "POST /xapi/statements", &[BEARER, JSON], body.to_string())
}

fn put(daemon: &Daemon, query: &str, body: &Value) -> Answer {
    call(daemon, &format!("PUT /xapi/statements{query}"), &[BEARER, JSON], body.to_string())
}

#[test]
fn a_batch_of_old_and_new_ids_keeps_the_new_and_lists_them_all_in_order() {
    let (space, daemon) = start(Workspace::new());
    assert_eq!(post(&daemon, &statement(2)).json(), json!([uuid(2)]));
    let answer = post(&daemon, &[3, 2, 1, 3].map(statement).into());
    assert_eq!((answer.status, answer.json()), (200, [3, 2, 1, 3].map(uuid).into()));
    assert_eq!(space.events_in("C"), 3);
}

#[test]
fn a_repeated_put_succeeds_and_counts_once_wherever_its_id_is() {
    let (space, daemon) = start(Workspace::new());
    let query = format!("?statementId={}", uuid(1));
    let upper = format!("?statementId={}", uuid(1).to_uppercase());
    for (query, body) in [
        (&*query, statement(1)),
        (&query, view(1)),
        (&upper, view(1)),
        (&upper, statement(1)),
        ("", statement(1)),
    ] {
        let answer = put(&daemon, query, &body);
        assert_eq!((answer.status, answer.counts()), (204, [1, 1, 0, 0]));
    }
    post(&daemon, &statement(1)).is(200, "");
    put(&daemon, &query, &statement(2)).is(400, "differs");
    put(&daemon, &query, &json!([view(3), view(4)])).is(400, "one statement");
    assert_eq!(space.events_in("C"), 1);
}

#[test]
fn one_bad_statement_among_10000_costs_one_and_the_counts_are_visible() {
    let (space, daemon) = start(Workspace::new());
    let mut batch = Vec::from_iter((0..10_000).map(statement));
    for statement in &mut batch {
        statement["result"] = json!({ "response": "x".repeat(3700) });
    }
    batch[6999]["timestamp"] = "yesterday".into();
    let body = Value::from(batch).to_string();
    assert!(body.len() > 40_000_000);
    let answer = call(&daemon, "POST /xapi/statements", &[BEARER], body);
    assert_eq!((answer.status, answer.counts()), (200, [10_000, 9_999, 0, 1]));
    assert_eq!(answer.json(), Value::from_iter((0..10_000).map(uuid)));
    let first = answer.header("weekwise-first-reject");
    assert!(first.starts_with("http/default/xapi, statement 7000: "), "{first}");
    assert_eq!(space.events_in("C"), 9_999);
}

#[test]
fn a_bad_statement_of_any_shape_leaves_the_rest_of_its_batch() {
    let (space, daemon) = start(Workspace::new());
    let mut misshapen = statement(2);
    misshapen["actor"] = 7.into();
    let answer = post(&daemon, &json!([statement(1), misshapen, "text", [], statement(3)]));
    assert_eq!((answer.status, answer.counts()), (200, [5, 2, 0, 3]));
    assert_eq!([0, 1, 4].map(|at| answer.json()[at].clone()), [1, 2, 3].map(uuid));
    assert_eq!(space.events_in("C"), 2);
    post(&daemon, &json!([misshapen])).is(200, &uuid(2));
    post(&daemon, &misshapen).is(400, "statement 1");
    for body in ["", "[{}", "a=b"] {
        call(&daemon, "POST /xapi/statements", &[BEARER], body).is(400, "error");
    }
}

#[test]
fn a_statement_with_no_id_counts_once_and_gets_the_same_id_each_time() {
    let (space, daemon) = start(Workspace::new());
    let ids = post(&daemon, &json!([view(1), view(2)])).json();
    assert_eq!(post(&daemon, &json!([view(2), view(1)])).json(), json!([ids[1], ids[0]]));
    let id = ids[0].as_str().unwrap();
    assert!(ids[0] != ids[1] && id.split('-').map(str::len).eq([8, 4, 4, 4, 12]), "{ids}");
    // Client libraries write the id into the statement, and send it when they send that again.
    put(&daemon, &format!("?statementId={id}"), &view(1)).is(204, "");
    assert_eq!(space.events_in("C"), 2);
}

#[test]
fn different_statements_under_one_id_count_once_and_get_no_409() {
    let (space, daemon) = start(Workspace::new());
    let mut other = view(2);
    other["id"] = uuid(1).into();
    post(&daemon, &json!([statement(1), other])).is(200, "");
    put(&daemon, "", &other).is(204, "");
    assert_eq!(space.events_in("C"), 1);
}

#[test]
fn an_empty_batch_gets_200_and_an_empty_list() {
    let (_space, daemon) = start(Workspace::new());
    let answer = post(&daemon, &json!([]));
    assert_eq!((answer.status, answer.body.as_str()), (200, "[]"));
}

#[test]
fn too_many_statements_get_413_with_the_limit() {
    let (_space, daemon) = start(Workspace::new());
    post(&daemon, &vec![0; 100_001].into()).is(413, "100000 statements");
}

#[test]
fn an_array_of_countless_tiny_items_is_refused_whole() {
    let (_space, daemon) = start(Workspace::new());
    let array = format!("[{}0]", "0,".repeat(1_000_000));
    for (route, body) in [
        ("xapi/statements", array.clone()),
        ("xapi/statements", format!(r#"{{"statements":{array}}}"#)),
        (
            "xapi/statements",
            format!(r#"{{"context":{{"contextActivities":{{"parent":{array}}}}}}}"#),
        ),
        ("ingest/caliper", format!(r#"{{"data":{array}}}"#)),
        ("ingest/caliper", array),
    ] {
        call(&daemon, &format!("POST /{route}"), &[BEARER, JSON], body).is(400, "1000000 items");
    }
}

#[test]
fn multipart_gives_its_first_part() {
    let (space, daemon) = start(Workspace::new());
    let part = |body: &str| format!("--b:1\r\nContent-Type:application/json\r\n\r\n{body}\r\n");
    let send = |media: &str, body: &[u8]| {
        call(&daemon, "POST /xapi/statements", &[BEARER, ("Content-Type", media)], body)
    };
    let first = part(&json!([statement(1), statement(2)]).to_string());
    let alone = format!("\r\n{first}--b:1--");
    let with_attachment = format!("{first}{}--b:1--\r\n", part(&statement(3).to_string()));
    let media = r#"multipart/mixed; boundary="b:1""#;
    for body in [gzip(&alone), alone.into(), with_attachment.into()] {
        assert_eq!(send(media, &body).json(), json!([uuid(1), uuid(2)]));
    }
    let of_the_specification = "abcABC0123'()+_,-./:=?";
    let unquoted = format!("multipart/mixed; boundary={of_the_specification}");
    let body = format!("{first}--b:1--").replace("b:1", of_the_specification);
    assert_eq!(send(&unquoted, body.as_bytes()).json(), json!([uuid(1), uuid(2)]));
    send("multipart/mixed", first.as_bytes()).is(400, "no boundary");
    send(media, &first.as_bytes()[..99]).is(400, "first part");
    assert_eq!(space.events_in("C"), 2);
}

#[test]
fn a_statement_with_no_time_takes_its_arrival() {
    let (space, daemon) = start(Workspace::new());
    let today = chrono::Utc::now().date_naive();
    space.import("courses", &format!("course,module,start,end,aliases\nNOW,M,{today},{today},42"));
    let mut timeless = statement(1);
    timeless.as_object_mut().unwrap().remove("timestamp");
    post(&daemon, &timeless).is(200, "");
    assert_eq!(space.events_in("NOW"), 1);
}

#[test]
fn every_answer_has_a_version_and_no_request_needs_one() {
    let (_space, daemon) = start(Workspace::new());
    for (asked, given) in [("", "1.0.3"), ("1.0.0", "1.0.3"), ("2.0.0", "2.0.0")] {
        let headers = [BEARER, (VERSION, asked)];
        let about = call(&daemon, "GET /xapi/about", &headers, "");
        about.is(200, given);
        let refusal = call(&daemon, "GET /xapi/about", &headers[1..], "");
        refusal.is(401, "token");
        for answer in [about, refusal, call(&daemon, "POST /xapi/statements", &headers, "[]")] {
            assert_eq!(answer.header(VERSION), given);
        }
    }
    assert_eq!(call(&daemon, "GET /xapi/statements", &[BEARER], "").status, 405);
}
