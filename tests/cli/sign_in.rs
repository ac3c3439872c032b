//! Links, sessions and tokens, and the guards round every route.

use std::time::{Duration, Instant};

use ureq::http::Response;

use crate::support::{Daemon, Workspace, agent};

const EVENT: &[u8] = br#"{"student":"s1","course":"OWN","time":"2026-03-02T10:30:05Z"}"#;

#[test]
fn a_link_gives_a_session_until_it_is_ended() {
    let space = site();
    let daemon = space.serve("");
    let asked = get(&daemon, "/courses/OWN");
    assert_eq!(header(&asked, "location"), "/sign-in?next=%2Fcourses%2FOWN");
    let (status, page) = daemon.get("/sign-in", &[]);
    assert!(status == 401 && page.contains("weekwise sign-in"));

    let link = space.run("sign-in --as Tutor@example.edu");
    let secret = link.trim().split_once("token=").unwrap().1;
    let status = |cookie: &str| daemon.get("/", &[("Cookie", cookie)]).0;
    let open = || cookie(&get(&daemon, &format!("/sign-in?token={secret}")));
    let (first, second) = (open(), open());
    assert_eq!((status(&first), status(&second)), (200, 200));
    let beside_another = format!("lang=é; {first}").into_bytes();
    assert_eq!(
        agent().get(&daemon.url).header("Cookie", beside_another).call().unwrap().status(),
        200
    );
    assert_eq!(status(&format!("weekwise={secret}")), 303);
    let session = first.strip_prefix("weekwise=").unwrap();
    assert_eq!(daemon.get(&format!("/sign-in?token={session}"), &[]).0, 401);
    for text in [secret, session] {
        assert_eq!(with_token(&daemon, "/", text), 401);
        assert!(!is_stored(&space, text) && !daemon.log().contains(text));
    }

    assert_eq!(post(&daemon, "/sign-out", &[("Cookie", &first), ("Origin", &daemon.url)]), 200);
    assert_eq!((status(&first), status(&second)), (303, 200));
    assert_eq!(space.json("sign-in --as tutor@example.edu --revoke")["revoked"], 2);
    assert_eq!(status(&second), 303);
    assert_eq!(daemon.get(&format!("/sign-in?token={secret}"), &[]).0, 401);
    assert_eq!(audited(&space, "signed_in"), ["tutor@example.edu: by link"; 2]);

    let administrator = daemon.session(&space, "");
    assert_eq!(status(&administrator), 200);
    space.store().execute("UPDATE credentials SET expires = expires - 12 * 3600", []).unwrap();
    assert_eq!(status(&administrator), 303);
    space.fails("sign-in --as tutor", 2, "not an e-mail address");
}

#[test]
fn a_token_works_in_its_scope_until_it_is_revoked() {
    let space = site();
    let daemon = space.serve("");
    let create = |arguments| space.run(&format!("token create {arguments}")).trim().to_owned();
    let tokens =
        ["vle --scope ingest", "bi --scope read --days 1", "ops --scope admin"].map(create);
    let [ingest, read, _] = &tokens;
    let send = |token: &str| daemon.post("/ingest/native", token, EVENT).0;
    assert_eq!(tokens.each_ref().map(|it| send(it)), [200, 401, 401]);
    assert_eq!(tokens.each_ref().map(|it| with_token(&daemon, "/", it)), [401, 200, 200]);
    assert!(tokens.iter().all(|it| !is_stored(&space, it)));
    assert_eq!(send(&create("north --scope ingest --site north")), 200);
    space.run("import courses --site north courses.csv");
    assert_eq!((space.events_in("OWN"), space.events_in("north::OWN")), (1, 1));

    let diagnosis = space.command("doctor").output().unwrap().stdout;
    assert!(String::from_utf8(diagnosis).unwrap().contains("2 ingest tokens"));

    space.run("token revoke vle");
    let revoked = Instant::now();
    daemon.until("the token to be refused", || send(ingest) == 401);
    assert!(revoked.elapsed() < Duration::from_secs(10));
    space.store().execute("UPDATE tokens SET expires = expires - 24 * 3600", []).unwrap();
    assert_eq!(with_token(&daemon, "/", read), 401);
    let list = space.run("token list");
    assert!(list.contains("(expired)") && list.contains("ops") && !list.contains("vle"), "{list}");
    let changes = audited(&space, "changed_token");
    assert!(changes.contains(&"command line: made the admin token ops".to_owned()));
    assert!(changes.contains(&"command line: revoked the token vle".to_owned()));

    space.fails("token create ops --scope read", 2, "named ops already");
    space.fails("token create a/b --scope read", 2, "lower-case letters");
    space.fails("token create a --scope write", 2, "ingest, read or admin");
    space.fails("token create a --scope read --site north", 2, "only an ingest token");
    space.fails("token revoke vle", 2, "no token is named");
}

#[test]
fn a_change_by_cookie_must_come_from_our_own_page() {
    let space = site();
    let daemon = space.serve("");
    let session = daemon.session(&space, "");
    let resume = |headers: &[(&str, &str)]| {
        post(&daemon, "/courses/OWN/resume", &[headers, &[("Cookie", &session)]].concat())
    };
    let ours = ("Origin", &*daemon.url);
    assert_eq!(resume(&[]), 403);
    assert_eq!(resume(&[("Origin", "null")]), 403);
    assert_eq!(resume(&[("Origin", "http://vle.example.edu")]), 403);
    assert_eq!(resume(&[("Sec-Fetch-Site", "same-site")]), 403);
    assert_eq!(resume(&[("Sec-Fetch-Site", "cross-site"), ours]), 403);
    assert_eq!(resume(&[("Authorization", "Bearer guess")]), 401);
    assert_eq!(resume(&[("Authorization", "Basic YTpi")]), 403);
    assert_eq!((resume(&[ours]), resume(&[("Sec-Fetch-Site", "same-origin")])), (303, 303));
    assert_eq!(post(&daemon, "/sign-out", &[("Cookie", &session)]), 403);
}

#[test]
fn https_pages_get_a_secure_cookie_and_hsts() {
    let space = site().with("PAGES_URL", "https://weekwise.example.edu");
    let daemon = space.serve("");
    let entered = get(&daemon, &daemon.word_after("sign in at https://weekwise.example.edu"));
    let line = header(&entered, "set-cookie");
    let attributes = "; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=43200";
    assert!(line.starts_with("__Host-weekwise=") && line.ends_with(attributes), "{line}");
    assert_eq!(header(&entered, "strict-transport-security"), "max-age=31536000");
    let session = cookie(&entered);
    assert_eq!(daemon.get("/", &[("Cookie", &session["__Host-".len()..])]).0, 303);
    let leave = |origin| post(&daemon, "/sign-out", &[("Cookie", &session), ("Origin", origin)]);
    assert_eq!((leave(&daemon.url), leave("https://weekwise.example.edu")), (403, 200));
}

#[test]
fn unsafe_settings_are_refused() {
    let provider = |issuer: &str| {
        Workspace::new().with("SIGN_IN_ISSUER", issuer).with("SIGN_IN_CLIENT_ID", "weekwise")
    };
    for (space, problem) in [
        (provider("http://login.example.edu"), "must be an https address"),
        (provider("https://login.example.edu"), "needs `pages.url`"),
        (provider("https://a.example").with("PAGES_URL", "http://b.example"), "needs `pages.url`"),
        (Workspace::new().with("SIGN_IN_ADMINISTRATORS", r#"["head"]"#), "not an e-mail address"),
        (Workspace::new().with("SIGN_IN_SESSION_HOURS", 0), "session_hours"),
    ] {
        space.fails("token list", 2, problem);
    }
}

fn site() -> Workspace {
    let space = Workspace::new();
    space.write("courses.csv", "course,module,start,end\nOWN,M,2026-03-02,2026-06-28");
    space.run("import courses courses.csv");
    space.import("roster", "course,student,tutor\nOWN,s1,tutor@example.edu");
    space
}

fn get(daemon: &Daemon, path: &str) -> Response<ureq::Body> {
    agent().get(format!("{}{path}", daemon.url)).call().unwrap()
}

fn with_token(daemon: &Daemon, path: &str, token: &str) -> u16 {
    daemon.get(path, &[("Authorization", &format!("Bearer {token}"))]).0
}

fn post(daemon: &Daemon, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request = agent().post(format!("{}{path}", daemon.url));
    let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
    request.send_empty().unwrap().status().as_u16()
}

fn header<'a>(response: &'a Response<ureq::Body>, name: &str) -> &'a str {
    response.headers()[name].to_str().unwrap()
}

fn cookie(response: &Response<ureq::Body>) -> String {
    header(response, "set-cookie").split(';').next().unwrap().to_owned()
}

fn is_stored(space: &Workspace, text: &str) -> bool {
    let files = ["weekwise.db", "weekwise.db-wal"].map(|it| std::fs::read(space.path(it)).unwrap());
    memchr::memmem::find(&files.concat(), text.as_bytes()).is_some()
}

fn audited(space: &Workspace, deed: &str) -> Vec<String> {
    let store = space.store();
    let mut query =
        store.prepare("SELECT who || ': ' || detail FROM audit WHERE deed = ?1").unwrap();
    query.query_map([deed], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
