//! Chromium, from the mail to a recorded contact, and then through every page.

use std::path::PathBuf;

use crate::mail::server::MailServer;
use crate::sign_in::Provider;
use crate::support::{Workspace, succeed, tools};

/// On this day, the simulated running courses have eight complete weeks.
const AS_OF: &str = "2026-05-06";
const TUTOR: &str = "tutor@example.org";
const ADMINISTRATOR: &str = "administrator@example.org";

/// With `SCREENSHOTS` set to a folder, it saves a picture of each page there.
#[test]
fn a_tutor_follows_the_mail_to_a_contact_and_every_page_is_accessible() {
    let (provider, server) = (Provider::start(), MailServer::start("starttls"));
    let space = provider.configure(server.serving(Workspace::new().with_quick_search()));
    let space = space
        .with("SIGN_IN_ADMINISTRATORS", format!("[{ADMINISTRATOR:?}]"))
        .with("PAGES_PROFILE_URL", "https://vle.example.org/user/view.php?id={student}");
    let course = simulate(&space);
    space.run("analyse --as-of 2026-04-29");
    space.run(&format!("mail send {TUTOR} --as-of 2026-04-29"));
    space.run(&format!("analyse --as-of {AS_OF}"));
    space.run(&format!("mail send {TUTOR} --as-of {AS_OF}"));
    let mail = &server.inbox()[1];
    assert!(mail.headers["subject"].starts_with("[Simulated data]"));
    assert!([&mail.text, &mail.html].iter().all(|it| it.contains("Simulated data.")));
    space.write("mail.html", &mail.html);
    let mut preview =
        space.command(&format!("mail preview {TUTOR} --out names.html --as-of {AS_OF}"));
    succeed(preview.env("WEEKWISE_MAIL_NAMES", "true"));
    space.run(&format!("report {course} --week 8 --out report.html"));
    let _daemon = Provider::serve(&space, &format!("--as-of {AS_OF}"));

    let mut node = space.program("node");
    node.env("NODE_PATH", tools("browser").join("node_modules"));
    if let Some(folder) = std::env::var_os("SCREENSHOTS").map(PathBuf::from) {
        node.env("SCREENSHOTS", std::path::absolute(folder).unwrap());
    }
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/services/browser/tour.cjs"));
    print!("{}", succeed(node.args([&provider.pages, TUTOR, ADMINISTRATOR])));

    let store = space.store();
    let sql = "SELECT group_concat(author || ' ' || step || ': ' || note, '|' ORDER BY note) FROM actions";
    assert_eq!(
        store.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap(),
        format!("{TUTOR} contacted: |{TUTOR} contacted: Rang them. <b>Back</b> on Friday.")
    );
}

/// Two modules, whose first groups have the same tutor. Gives a running course.
fn simulate(space: &Workspace) -> String {
    space.run(&format!("simulate --out . --modules 2 --terms 1 --students 100 --as-of {AS_OF}"));
    let roster = space.read("roster.csv");
    let cells =
        roster.split(',').map(|cell| if cell.starts_with("tutor1.") { TUTOR } else { cell });
    space.write("roster.csv", Vec::from_iter(cells).join(","));
    space.run("import events events.jsonl");
    for table in ["courses", "roster", "assessments", "marks", "outcomes"] {
        space.run(&format!("import {table} {table}.csv"));
    }
    space.read("courses.csv").lines().last().unwrap().split(',').next().unwrap().to_owned()
}
