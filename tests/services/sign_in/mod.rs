//! Signing in through a real OpenID provider.

mod provider;

use std::collections::BTreeMap;

use ureq::http::Response;
use url::Url;

pub use self::provider::Provider;
use crate::support::{Workspace, agent};

const TUTOR: &str = "tutor@example.edu";

/// Keeps cookies by name alone, since the provider and the daemon are on one host.
#[derive(Clone, Default)]
struct Browser {
    cookies: BTreeMap<String, String>,
}

struct Page {
    url: Url,
    status: u16,
    text: String,
    location: Option<Url>,
}

#[test]
fn staff_sign_in_and_out() {
    let provider = Provider::start();
    let space = site(&provider).with("SIGN_IN_ADMINISTRATORS", r#"["Head@example.edu"]"#);
    let daemon = Provider::serve(&space, "");
    assert!(!daemon.log().contains("token="));
    let [own, other] =
        ["OWN", "OTHER"].map(|id| format!("{}/courses/{id}/students/s1", daemon.url));

    let mut tutor = Browser::default();
    let callback = tutor.log_in(&own, "Tutor@Example.edu");
    let page = tutor.follow(callback.as_str());
    assert_eq!((page.status, page.url.as_str()), (200, &*own));
    assert_eq!(tutor.get(&other).status, 404);
    let mut head = Browser::default();
    assert_eq!(head.sign_in(&other, "head@example.edu").status, 200);

    let mut with_old_cookie = tutor.clone();
    tutor.post(&format!("{}/sign-out", daemon.url), &[]).says(200, "You have signed out");
    assert!(!tutor.has_session());
    assert_eq!(with_old_cookie.get(&own).status, 303);
    assert_eq!(head.get(&own).status, 200);

    let elsewhere = format!("{}/sign-in?next=//127.0.0.1:1/", daemon.url);
    assert_eq!(Browser::default().sign_in(&elsewhere, TUTOR).url.path(), "/");

    daemon.stop();
    let demoted = space.with("SIGN_IN_ADMINISTRATORS", "[]");
    let _daemon = Provider::serve(&demoted, "");
    assert_eq!(head.get(&own).status, 404);
}

#[test]
fn a_code_works_once_and_only_in_the_browser_that_asked_for_it() {
    let provider = Provider::start();
    let space = site(&provider);
    let daemon = Provider::serve(&space, "");
    let (mut tutor, mut other) = (Browser::default(), Browser::default());
    let (callback, others) = (tutor.log_in(&daemon.url, TUTOR), other.log_in(&daemon.url, TUTOR));
    let with_state = |state: &str| {
        format!("{}/sign-in/callback?code={}&state={state}", daemon.url, value(&callback, "code"))
    };

    let wrong_state = with_state(&format!("{}x", value(&callback, "state")));
    tutor.get(&wrong_state).says(400, "has lapsed");
    other.get(callback.as_str()).says(400, "has lapsed");
    // The other browser's state is good, but its PKCE verifier is not this code's.
    other.get(&with_state(&value(&others, "state"))).says(403, "did not confirm");
    assert!(!tutor.has_session() && !other.has_session());

    let mut before = tutor.clone();
    assert_eq!(tutor.follow(callback.as_str()).status, 200);
    tutor.get(callback.as_str()).says(400, "has lapsed");
    before.get(callback.as_str()).says(403, "did not confirm");
    assert!(!before.has_session());

    let mut browser = Browser::default();
    let mut login = browser.get(&format!("{}/sign-in", daemon.url)).location.unwrap();
    login.set_query(Some(&login.query().unwrap().replace("nonce=", "nonce=x")));
    browser.sign_in(login.as_str(), TUTOR).says(403, "did not confirm");
    assert!(daemon.log().contains("nonce"));
}

#[test]
fn only_a_verified_address_of_staff_gets_a_session() {
    let provider = Provider::start();
    let space = site(&provider);
    let daemon = Provider::serve(&space, "");
    for (address, expected) in [
        ("unverified@example.edu", "is not verified"),
        ("student@example.edu", "no courses here"),
        ("<i>student@example.edu", "&#60;i&#62;student"),
        ("student", "has no address"),
    ] {
        let mut browser = Browser::default();
        browser.sign_in(&daemon.url, address).says(403, expected);
        assert!(!browser.has_session());
    }
    assert!(!daemon.log().contains("student@"));
    let store = space.store();
    let sql =
        "SELECT (SELECT count(*) FROM credentials) + count(*) FROM audit WHERE deed = 'signed_in'";
    assert_eq!(store.query_row(sql, [], |row| row.get(0)), Ok(0));

    daemon.stop();
    let space = space.with("SIGN_IN_ADDRESS_CLAIM", "upn");
    let daemon = Provider::serve(&space, "");
    let page =
        Browser::default().sign_in(&format!("{}/courses/OTHER/students/s1", daemon.url), TUTOR);
    assert_eq!(page.status, 200);
}

#[test]
fn sign_in_outlasts_an_outage_a_new_key_and_a_change_of_replica() {
    let mut provider = Provider::start();
    let space = site(&provider);
    provider.stop();
    let daemon = Provider::serve(&space, "");
    let mut tutor = Browser::default();
    tutor.follow(&daemon.url).says(503, "not possible just now");
    assert_eq!(daemon.get("/readyz", &[]).0, 200);
    assert_eq!(Browser::default().follow(space.run("sign-in").trim()).status, 200);

    provider.restart();
    assert_eq!(tutor.sign_in(&daemon.url, TUTOR).status, 200);
    let mut late = Browser::default();
    let callback = late.log_in(&daemon.url, TUTOR);
    provider.stop();
    late.get(callback.as_str()).says(503, "not possible just now");
    assert_eq!(tutor.get(&daemon.url).status, 200);

    provider.restart();
    assert_eq!(Browser::default().sign_in(&daemon.url, TUTOR).status, 200);

    let mut moved = Browser::default();
    let callback = moved.log_in(&daemon.url, TUTOR);
    daemon.stop();
    let _another = Provider::serve(&space, "");
    assert_eq!(moved.follow(callback.as_str()).status, 200);
}

fn site(provider: &Provider) -> Workspace {
    let space = provider.configure(Workspace::new());
    space.import(
        "courses",
        "course,module,start,end,instructors\n\
         OWN,M,2026-03-02,2026-06-28,unverified@example.edu\n\
         OTHER,M,2026-03-02,2026-06-28,upn.tutor@example.edu",
    );
    space.import("roster", &format!("course,student,tutor\nOWN,s1,{TUTOR}\nOTHER,s1,"));
    space
}

fn value(url: &Url, name: &str) -> String {
    url.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned()
}

impl Browser {
    fn sign_in(&mut self, start: &str, address: &str) -> Page {
        let callback = self.log_in(start, address);
        self.follow(callback.as_str())
    }

    /// Fills in the provider's form, and gives the address to which it sends the browser back.
    fn log_in(&mut self, start: &str, address: &str) -> Url {
        let form = self.follow(start);
        form.says(200, "Test provider");
        let resume = self.post(form.url.as_str(), &[("address", address)]).location.unwrap();
        self.get(resume.as_str()).location.unwrap()
    }

    fn follow(&mut self, url: &str) -> Page {
        let page = self.get(url);
        page.location.clone().map_or(page, |next| self.follow(next.as_str()))
    }

    fn get(&mut self, url: &str) -> Page {
        let response = agent().get(url).header("Cookie", self.cookie_header()).call();
        self.receive(url, response.unwrap())
    }

    fn post(&mut self, url: &str, form: &[(&str, &str)]) -> Page {
        let request = agent().post(url).header("Cookie", self.cookie_header());
        let response = request.header("Sec-Fetch-Site", "same-origin").send_form(form.to_vec());
        self.receive(url, response.unwrap())
    }

    fn has_session(&self) -> bool {
        self.cookies.contains_key("weekwise")
    }

    fn cookie_header(&self) -> String {
        self.cookies.iter().map(|(name, value)| format!("{name}={value}; ")).collect()
    }

    fn receive(&mut self, url: &str, mut response: Response<ureq::Body>) -> Page {
        for line in response.headers().get_all("set-cookie") {
            let cookie = cookie::Cookie::parse(line.to_str().unwrap()).unwrap();
            self.cookies.insert(cookie.name().to_owned(), cookie.value().to_owned());
        }
        self.cookies.retain(|_, value| !value.is_empty());
        let url = Url::parse(url).unwrap();
        let location = response.headers().get("location");
        let location = location.map(|it| url.join(it.to_str().unwrap()).unwrap());
        let text = response.body_mut().read_to_string().unwrap();
        Page { url, status: response.status().as_u16(), text, location }
    }
}

impl Page {
    #[track_caller]
    fn says(&self, status: u16, words: &str) {
        let body = self.text.rsplit("</style>").next().unwrap();
        assert!(self.status == status && body.contains(words), "{}: {body}", self.status);
    }
}
