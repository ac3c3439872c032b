//! What the mail and the list say.

use super::server::{Delivered, MailServer};
use super::{MONDAY, STAFF, TUTOR, university, usual_university};
use crate::support::{Daemon, Workspace, agent};

#[test]
fn each_person_gets_one_mail_that_names_no_student() {
    let server = MailServer::start("starttls");
    let space = usual_university(&server);
    space.fails(&format!("mail send --as-of {MONDAY}"), 1, "run `weekwise analyse` first");
    space.run(&format!("analyse --as-of {MONDAY}"));
    space.run(&format!("mail preview TUTOR@example.org --out mail.html --as-of {MONDAY}"));
    assert!(server.inbox().is_empty());
    space.run(&format!("mail send --as-of {MONDAY}"));

    assert_eq!(server.recipients(), STAFF);
    let mails = server.inbox();
    let subjects = Vec::from_iter(mails.iter().map(|mail| mail.headers["subject"].as_str()));
    let (group, class) = (
        "Weekwise, 30 Mar: 1 student flagged, 1 new",
        "Weekwise, 30 Mar: 2 students flagged, 2 new",
    );
    assert_eq!(subjects, [group, class, group]);
    for mail in &mails {
        let whole = format!("{mail:?}");
        assert!(
            !["Pupil", "id-A", "id-B", "<svg", "<img", "<i>"]
                .iter()
                .any(|it| mail.html.contains(it))
        );
        assert!(
            !whole.contains("Pupil") && !whole.contains("id-A") && !whole.contains("Simulated")
        );
        assert!(!mail.headers.contains_key("bcc") && !mail.text.contains("\nBcc"));
        for part in [&mail.text, &mail.html] {
            assert!(part.contains("https://weekwise.example.org/list"), "{part}");
            assert!(
                part.contains("é") && part.contains("B: Botany") && !part.contains("OLD"),
                "{part}"
            );
        }
    }
    assert!(mails[2].text.contains("Your group of 10, at the end of week 4"), "{}", mails[2].text);
    assert_eq!(
        mails[2].html.replace('\r', "").trim(),
        space.read("mail.html").replace('\r', "").trim()
    );
    let store = space.store();
    let sql = "SELECT count(*) FROM audit WHERE deed = 'mailed' AND detail LIKE '%tutor@%week 4%'";
    assert_eq!(store.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(), 2);
    space.fails(
        &format!("mail send former@example.org --as-of {MONDAY}"),
        1,
        "is not an instructor",
    );
}

#[test]
fn new_is_since_the_last_mail_that_the_person_was_sent() {
    let server = MailServer::start("none");
    let absences = [("A01", 1..=10), ("A02", 4..=10), ("B03", 4..=10), ("A11", 4..=10)];
    let space = university(server.serving(Workspace::new()), &absences).with("MAIL_NAMES", true);
    let send = |address: &str, day: &str| {
        space.run(&format!("analyse --as-of {day}"));
        space.run(&format!("mail send {address} --as-of {day}"));
        server.inbox().pop().unwrap()
    };
    assert_eq!(named(&send(TUTOR, "2026-03-23")), ["A01 new"]);
    // By the time of the tutor's next mail, the courses' own lists call all of them continuing.
    send(STAFF[1], "2026-04-13");
    let mail = send(TUTOR, "2026-04-27");
    assert_eq!(named(&mail), ["A01", "A02 new", "B03 new"]);
    assert!(mail.headers["subject"].ends_with("3 students flagged, 2 new"));
    assert!(mail.html.contains("/courses/B/students/id-B03") && !mail.html.contains("Pupil <b>"));

    let daemon = space.serve("--as-of 2026-04-27");
    let list = list_of(&daemon, TUTOR);
    assert!(list.contains("3 students flagged, 2 new") && !list.contains("id-A11"), "{list}");
    assert_eq!(list.matches(">New<").count(), 2);
    assert!(list_of(&daemon, "nobody@example.org").contains("not an instructor or tutor"));
    daemon.stop();

    // Only B has turned its week.
    let mail = send(TUTOR, "2026-05-01");
    assert_eq!(named(&mail), ["A01", "A02", "B03"]);
    assert!(mail.text.contains("week 8") && mail.text.contains("week 9"), "{}", mail.text);
}

#[test]
fn a_course_without_current_flags_says_why() {
    let server = MailServer::start("none");
    let everyone = Vec::from_iter((0..20).map(|seat| format!("B{seat:02}")));
    let mut absences = Vec::from_iter(everyone.iter().map(|it| (it.as_str(), 5..=5)));
    absences.push(("A01", 1..=10));
    let space = university(server.serving(Workspace::new()), &absences).with("MAIL_NAMES", true);
    space.import(
        "courses",
        &format!("course,module,start,end,instructors\nC,MC,2026-03-02,2026-07-19,{TUTOR}"),
    );
    let preview = |day: &str| {
        space.run(&format!("mail preview {TUTOR} --out mail.txt --as-of {day}"));
        space.read("mail.txt")
    };
    space.run(&format!("analyse --as-of {MONDAY}"));
    space.run(&format!("mail send {TUTOR} --as-of {MONDAY}"));
    assert!(server.inbox()[0].text.contains("could not be scored"));

    let stale = preview("2026-04-06");
    assert!(stale.contains("not ready yet") && !stale.contains("Pupil"), "{stale}");
    space.run("analyse --as-of 2026-04-06");
    assert!(preview("2026-04-06").contains("These are the flags of week 4"));

    let store = space.store();
    store
        .execute("INSERT INTO pauses VALUES ('A', '2026-04-06', 'admin', 'about Pupil')", [])
        .unwrap();
    space.run(&format!("mail send {TUTOR} --as-of 2026-04-06"));
    let paused = &server.inbox()[1].text;
    assert!(paused.contains("has paused") && !paused.contains("Pupil"), "{paused}");
    store.execute("DELETE FROM pauses", []).unwrap();
    space.run(&format!("mail send {TUTOR} --as-of 2026-04-06"));
    assert_eq!(named(&server.inbox()[2]), ["A01"]);
}

/// The students whom the plain text lists, in order of name.
fn named(mail: &Delivered) -> Vec<String> {
    let lines = mail.text.lines().filter_map(|line| line.split_once("Pupil <b>"));
    let name = |(_, rest): (&str, &str)| {
        format!("{}{}", &rest[..3], if rest.ends_with(", new") { " new" } else { "" })
    };
    let mut names = Vec::from_iter(lines.map(name));
    names.sort();
    names
}

/// As an administrator sees it.
fn list_of(daemon: &Daemon, address: &str) -> String {
    let token = daemon.word_after("/sign-in?token=");
    let signed_in = agent().get(format!("{}/sign-in?token={token}", daemon.url)).call().unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    daemon.get(&format!("/list?of={address}"), &[("Cookie", cookie)]).1
}
