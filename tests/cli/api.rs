//! The JSON API. Every answer is checked against the daemon's own OpenAPI document.

mod schema;

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::http::call;
use crate::support::{Daemon, Workspace};
use crate::{AS_OF, simulated};

pub struct Client<'a> {
    daemon: &'a Daemon,
    cookie: String,
    document: Value,
    /// The operations that have succeeded.
    called: RefCell<BTreeSet<String>>,
}

impl<'a> Client<'a> {
    /// `who` is the options of `weekwise sign-in`.
    pub fn new(space: &Workspace, daemon: &'a Daemon, who: &str) -> Self {
        let cookie = daemon.session(space, who);
        let document = call(daemon, "GET /api/openapi.json", &[("Cookie", &cookie)], "").json();
        Self { daemon, cookie, document, called: RefCell::default() }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET /api/v1{path}"), "", 200)
    }

    #[track_caller]
    pub fn send(&self, line: &str, body: impl ToString, status: u16) -> Value {
        let headers = [
            ("Cookie", &*self.cookie),
            ("Sec-Fetch-Site", "same-origin"),
            ("Content-Type", "application/json"),
        ];
        let answer = call(self.daemon, line, &headers, body.to_string());
        assert_eq!(answer.status, status, "{line}: {}", answer.body);
        let operation = self.operation(line);
        if status < 300 {
            self.called.borrow_mut().insert(operation["operationId"].to_string());
        }
        let failure = json!({ "$ref": "#/components/schemas/Failure" });
        let schema = match operation["responses"].get(status.to_string()) {
            Some(_) if status == 204 => return Value::Null,
            Some(response) => &response["content"]["application/json"]["schema"],
            None => &failure,
        };
        assert_eq!(answer.header("content-type"), "application/json", "{line}");
        assert_eq!(schema::check(&self.document, schema, &answer.json()), Ok(()), "{line}");
        answer.json()
    }

    #[track_caller]
    fn refuses(&self, line: &str, body: impl ToString, status: u16, cause: &str) {
        let error = self.send(line, body, status)["error"].to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }

    fn operation(&self, line: &str) -> &Value {
        let (method, path) = line.split('?').next().unwrap().split_once(' ').unwrap();
        let fits = |pattern: &str| {
            let mut pairs = pattern.split('/').zip(path.split('/'));
            pattern.split('/').count() == path.split('/').count()
                && pairs.all(|(pattern, part)| pattern == part || pattern.starts_with('{'))
        };
        let mut paths = self.document["paths"].as_object().unwrap().iter();
        paths
            .find(|(pattern, _)| fits(pattern))
            .map_or(&Value::Null, |it| &it.1[method.to_lowercase()])
    }
}

fn column(items: &Value, name: &str) -> Vec<Value> {
    items.as_array().unwrap().iter().map(|it| it[name].clone()).collect()
}

#[test]
fn every_route_answers_as_its_document_says() {
    let (space, finished, course) = simulated("native");
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    daemon.until_metric("weekwise_course_state", &["\"scored\""], 1.0);
    let admin = Client::new(&space, &daemon, "");
    let printed = space.json(&format!("flags {course} --week 8"))["students"].take();

    assert_eq!(column(&admin.get("/courses")["items"], "id"), [&*finished, &*course]);
    assert_eq!(column(&admin.get("/courses?running=true")["items"], "state"), ["scored"]);
    assert_eq!(admin.get(&format!("/courses/{finished}"))["report"], Value::Null);
    let detail = admin.get(&format!("/courses/{course}"));
    assert_eq!(detail["report"]["bands"], detail["summary"]["bands"]);
    assert!(
        detail["summary"]["high_shares"]["8"].is_number()
            && detail["report"]["is_simulated"] == true
    );
    assert_eq!(
        admin.get(&format!("/courses/{course}/model"))["version"],
        detail["report"]["model"]
    );

    check_flags(&admin, &course, &printed);
    check_actions(&admin, &course, &printed[0]);
    let other = printed.as_array().unwrap().iter().find(|it| it["tutor"] != printed[0]["tutor"]);
    let other = other.unwrap()["tutor"].as_str().unwrap();
    check_tutor(
        &Client::new(&space, &daemon, &format!("--as {other}")),
        other,
        &course,
        &printed[0],
    );
    check_pause(&admin, &course);
    admin.send("PUT /tables/roster?dry_run=true&replace=false", space.read("roster.csv"), 200);
    admin.send("PUT /tables/roster", "course,student,enrolled\nC,s,soon", 422);
    assert!(admin.get("/status")["last_analysed"].is_string());

    check_privacy(&admin, &course, printed[0]["student"].as_str().unwrap());

    let paths = admin.document["paths"].as_object().unwrap().values();
    let operations = paths.flat_map(|path| path.as_object().unwrap().values());
    assert_eq!(
        *admin.called.borrow(),
        operations.map(|it| it["operationId"].to_string()).collect()
    );
}

fn check_flags(admin: &Client, course: &str, printed: &Value) {
    let flags = |query: &str| admin.get(&format!("/courses/{course}/flags?{query}"));
    let (all, total) = (column(printed, "student"), printed.as_array().unwrap().len());
    for limit in [37, total - 1, total, 1000] {
        let (mut seen, mut next) = (Vec::new(), json!(0));
        while !next.is_null() {
            let mut page = flags(&format!("limit={limit}&offset={next}"));
            let students = column(&page["items"], "student");
            assert!((1..=limit).contains(&students.len()) && page["total"] == total);
            seen.extend(students);
            next = page["next_offset"].take();
        }
        assert_eq!(seen, all);
    }
    assert_eq!(column(&flags("")["items"], "student"), all[..100]);
    assert_eq!(flags("offset=4000000000")["items"], json!([]));
    for (name, value) in
        [("band", "high"), ("change", "new"), ("tutor", printed[0]["tutor"].as_str().unwrap())]
    {
        let wanted = printed.as_array().unwrap().iter().filter(|it| it[name] == value);
        let wanted = Vec::from_iter(wanted.map(|it| it["student"].clone()));
        assert!(!wanted.is_empty() && wanted.len() < total, "{name}");
        assert_eq!(column(&flags(&format!("{name}={value}"))["items"], "student"), wanted);
    }
}

fn check_actions(admin: &Client, course: &str, flag: &Value) {
    let (student, tutor) = (flag["student"].as_str().unwrap(), flag["tutor"].as_str().unwrap());
    let post = format!("POST /api/v1/courses/{course}/students/{student}/actions");
    let snooze = admin.send(&post, json!({ "step": "snoozed", "until": "2026-05-20" }), 201);
    let contact = admin.send(&post, json!({ "step": "contacted", "note": "<b>rang</b>" }), 201);
    assert_eq!(contact["note"], "<b>rang</b>");
    let actions =
        |query: &str| admin.get(&format!("/courses/{course}/actions?{query}"))["items"].take();
    let both = json!([snooze, contact]);
    assert_eq!(
        [actions(""), actions(&format!("student={student}&since={AS_OF}"))],
        [both.clone(), both.clone()]
    );
    assert_eq!([actions("student=other"), actions("since=2026-05-07")], [json!([]), json!([])]);
    assert_eq!(admin.get(&format!("/courses/{course}/students/{student}"))["actions"], both);
    let caseloads = admin.get(&format!("/courses/{course}/caseloads?tutor={tutor}"));
    assert_eq!(column(&caseloads["items"][0]["contacted"], "student"), [student]);
    let list = admin.get(&format!("/list?of={tutor}"));
    let last = list["items"].as_array().unwrap().last().unwrap();
    assert!(last["student"] == student && last["place"] == "contacted", "{list}");
    assert_eq!(list["items"][0]["place"], "to_contact");
}

/// `stranger` is in another group, and has actions.
fn check_tutor(tutor: &Client, address: &str, course: &str, stranger: &Value) {
    let (student, colleague) =
        (stranger["student"].as_str().unwrap(), stranger["tutor"].as_str().unwrap());
    let course = format!("/courses/{course}");
    for path in [format!("{course}/flags"), format!("{course}/caseloads"), "/list".to_owned()] {
        let tutors = column(&tutor.get(&path)["items"], "tutor");
        assert!(!tutors.is_empty() && tutors.iter().all(|it| it == address), "{path}");
    }
    for path in [
        format!("flags?tutor={colleague}"),
        "actions".to_owned(),
        format!("actions?student={student}"),
    ] {
        assert_eq!(tutor.get(&format!("{course}/{path}"))["total"], 0, "{path}");
    }
    assert_eq!(tutor.get(&course)["tutors"], json!([address]));
    tutor.send(&format!("GET /api/v1{course}/students/{student}"), "", 404);
    tutor.send(&format!("GET /api/v1/list?of={colleague}"), "", 404);
    tutor.send(&format!("POST /api/v1{course}/pause"), "{}", 403);
    for path in ["status", "audit", &format!("students/{student}/export")] {
        tutor.send(&format!("GET /api/v1/{path}"), "", 403);
    }
    tutor.send(&format!("POST /api/v1/students/{student}/erase?dry_run=false"), "", 403);
    tutor.send("PUT /tables/roster", "", 403);
}

/// The first student has two actions.
fn check_pause(admin: &Client, course: &str) {
    let flags = || admin.get(&format!("/courses/{course}/flags"));
    let student = flags()["items"][0]["student"].as_str().unwrap().to_owned();
    let bands = || {
        let listed = admin.get(&format!("/courses/{course}/actions"))["items"].take();
        let own = admin.get(&format!("/courses/{course}/students/{student}"))["actions"].take();
        json!([column(&listed, "band"), column(&own, "band")])
    };
    admin.send(&format!("POST /api/v1/courses/{course}/pause"), json!({ "reason": "exams" }), 204);
    assert_eq!(bands(), json!([[null, null], [null, null]]));
    let act = format!("POST /api/v1/courses/{course}/students/{student}/actions");
    admin.refuses(&act, json!({ "step": "contacted" }), 409, "paused");
    assert!(flags()["total"] == 0 && flags()["unscored"].to_string().contains("exams"));
    assert_eq!(admin.get(&format!("/courses/{course}"))["report"]["pause"]["reason"], "exams");
    admin.send(&format!("POST /api/v1/courses/{course}/resume"), "", 204);
    assert!(flags()["total"] != 0 && flags()["unscored"].is_null());
    assert_eq!(bands(), json!([["high", "high"], ["high", "high"]]));
}

/// `student` has two actions, and has been viewed.
fn check_privacy(admin: &Client, course: &str, student: &str) {
    let audit = |query: &str| admin.get(&format!("/audit?student={student}&{query}"));
    let all = audit("since=2020-01-01T00:00:00Z")["entries"].take();
    assert_eq!(column(&all, "deed").iter().filter(|it| *it == "acted").count(), 2);
    let second = audit(&format!("limit=1&after={}", audit("limit=1")["next"].as_str().unwrap()));
    assert_eq!(second["entries"], json!([all[1]]));
    admin.refuses("GET /api/v1/audit?limit=1001", "", 400, "from 1 to 1000");

    let (export, erase) =
        (format!("/students/{student}/export"), format!("POST /api/v1/students/{student}/erase"));
    admin.refuses(&erase, json!({ "dry_run": true }), 400, "dry_run");
    assert_eq!(admin.send(&format!("{erase}?dry_run=true"), "", 200)["rows"]["actions"], 2);
    assert!(column(&admin.get(&export)["actions"], "note").contains(&json!("<b>rang</b>")));
    admin.send(&format!("{erase}?dry_run=false"), "", 200);
    admin.send(&format!("GET /api/v1{export}"), "", 404);
    let flags = admin.get(&format!("/courses/{course}/flags?limit=1000"));
    assert!(flags["total"] != 0 && !flags.to_string().contains(student));
}

#[test]
fn refusals_are_json_and_name_their_cause() {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nA/B c,M,2020-03-02,2020-07-19");
    let daemon = space.serve("");
    let admin = Client::new(&space, &daemon, "");
    let course = "/api/v1/courses/A%2FB%20c";
    assert!(admin.send(&format!("GET {course}/flags"), "", 200)["unscored"].is_string());
    for (path, status, cause) in [
        ("/flags?limit=0", 400, "from 1 to 1000"),
        ("/flags?limit=1001", 400, "from 1 to 1000"),
        ("/flags?offset=-1", 400, "offset"),
        ("/flags?band=grave", 400, "band: unknown variant `grave`"),
        ("/flags?bnad=high", 400, "bnad"),
        ("/flags?band=low&band=high", 400, "duplicate"),
        ("/actions?since=May", 400, "since"),
        ("/model", 404, "no such model"),
        ("/students/nobody", 404, "no such student"),
        ("/students/%FF", 400, "UTF-8"),
        ("x", 404, "no such course"),
        ("/nothing", 404, "openapi.json"),
        ("/pause", 405, "method not allowed"),
    ] {
        admin.refuses(&format!("GET {course}{path}"), "", status, cause);
    }
    let long = json!({ "step": "contacted", "note": "x".repeat(2001) }).to_string();
    for (body, status, cause) in [
        ("{", 400, "line 1 column 1"),
        ("{}", 422, "missing field `step`"),
        (r#"{"step":"contacted","notes":""}"#, 422, "unknown field `notes`"),
        (r#"{"step":"snoozed"}"#, 400, "`until`"),
        (r#"{"step":"contacted","until":"2026-01-01"}"#, 400, "`until`"),
        (r#"{"step":"snoozed","until":"2001-01-01"}"#, 400, "a snooze must end after"),
        (&long, 400, "the limit is 2000"),
    ] {
        admin.refuses(&format!("POST {course}/students/s/actions"), body, status, cause);
    }
    admin.refuses("GET /api/v2/courses", "", 404, "no such route");
    for path in ["/api/openapi.json", "/api/v1/courses", "/api/v1/nothing"] {
        let answer = call(&daemon, &format!("GET {path}"), &[], "");
        assert!(answer.status == 401 && answer.json()["error"].is_string(), "{answer:?}");
    }
}
