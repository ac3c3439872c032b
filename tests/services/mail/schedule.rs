//! The daemon sends each mail once, whatever happens around its slot.

use std::collections::HashSet;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use super::server::{MailServer, PASSWORD};
use super::{MONDAY, STAFF, TUTOR, university, usual_university};
use crate::postgres::server::{POSTGRES, psql};
use crate::support::{Daemon, Workspace};

const MAILS: &str = "weekwise_mails_total";
const STARTED: &str = "the weekly mail starts with the next slot";
/// Long enough for the mailer to look several times.
const QUIET: Duration = Duration::from_secs(3);

#[test]
fn a_missed_slot_is_sent_late_retried_and_never_repeated() {
    let server = MailServer::start("starttls");
    let (space, slot) = with_slot_passed(usual_university(&server));
    let courses =
        format!("course,module,start,end,instructors\nB,MB,2026-02-27,2026-07-19,Dr Who|{TUTOR}");
    space.import("courses", &courses);
    let serve = |day: &str| space.serve(&format!("--as-of {day}"));
    let daemon = serve("2026-03-23");
    daemon.until_logged(STARTED);
    daemon.until_metric("weekwise_course_week", &["\"A\""], 3.0);
    daemon.stop();
    assert!(server.inbox().is_empty());

    let store = space.store();
    store.execute(&as_if_down_at(slot), []).unwrap();
    server.refuse(STAFF[0], "550 no such mailbox");
    server.refuse(STAFF[1], "451 try again later");
    let daemon = serve(MONDAY);
    daemon.until_metric(MAILS, &["sent"], 1.0);
    daemon.until_logged("try again later");
    server.accept(STAFF[1]);
    daemon.until_metric(MAILS, &["sent"], 2.0);
    assert!(daemon.metric(MAILS, &["failed"]) >= Some(3.0));
    // The refused address, and the name that is none.
    daemon.until_metric("weekwise_mails_failing", &[], 2.0);
    let log = daemon.log();
    assert_eq!(log.matches("no such mailbox").count(), 1);
    assert!(log.contains("not an e-mail address") && !log.contains(PASSWORD), "{log}");
    daemon.stop();
    // The store held week 3 when the daemon started.
    assert!(
        server
            .inbox()
            .iter()
            .all(|it| it.text.contains("week 4") && !it.text.contains("not ready"))
    );

    let daemon = serve(MONDAY);
    std::thread::sleep(QUIET);
    assert_eq!(daemon.metric(MAILS, &[]), Some(0.0));
    assert_eq!(server.recipients(), STAFF[1..]);

    // As after going back to an older backup.
    store.execute("UPDATE mails SET sent = NULL", []).unwrap();
    store.execute(&as_if_down_at(slot), []).unwrap();
    daemon.until_metric(MAILS, &["sent"], 2.0);
    let ids = HashSet::<_>::from_iter(
        server.inbox().into_iter().map(|it| it.headers["message-id"].clone()),
    );
    assert_eq!(ids.len(), 2);
}

#[test]
fn changing_the_schedule_or_turning_mail_back_on_sends_nothing() {
    let server = MailServer::start("none");
    let (space, slot) = with_slot_passed(usual_university(&server));
    let serve = |name: &str, value: &str| {
        let mut command = space.command(&format!("serve --listen 127.0.0.1:0 --as-of {MONDAY}"));
        command.env(format!("WEEKWISE_MAIL_{name}"), value);
        Daemon::start(command, &space.path("daemon.log"))
    };
    serve("SCHEDULE", &weekly_at(slot - TimeDelta::days(1))).until_logged(STARTED);
    // It names the slot that was last dealt with, and a later one.
    let daily = slot.format("%-S %-M %-H * * * UTC").to_string();
    serve("SCHEDULE", &daily).until_logged(STARTED);
    serve("SCHEDULE", &weekly_at(slot)).until_logged(STARTED);
    let store = space.store();
    store.execute(&as_if_down_at(slot), []).unwrap();
    serve("SERVER", "").until_logged("scored");
    serve("SCHEDULE", &weekly_at(slot)).until_logged(STARTED);
    assert!(server.inbox().is_empty());
}

#[test]
fn the_mail_waits_for_an_import_and_at_last_goes_without_flags() {
    let server = MailServer::start("none");
    let (space, slot) = with_slot_passed(usual_university(&server));
    let daemon = space.serve(&format!("--as-of {MONDAY}"));
    daemon.until_metric("weekwise_course_week", &[], 8.0);
    let store = space.store();
    // To the scheduler, this is an import that goes on and on.
    let revised = (Utc::now() + TimeDelta::hours(1)).to_rfc3339();
    store.execute("UPDATE settings SET value = ?1 WHERE name = 'revised'", [revised]).unwrap();
    store.execute(&as_if_down_at(slot), []).unwrap();
    let put_off = || {
        store.query_row("SELECT sum(not_before > 0) FROM mails", [], |row| {
            row.get::<_, Option<i64>>(0)
        })
    };
    daemon.until("the mails to be put off", || put_off().unwrap() == Some(3));
    assert!(server.inbox().is_empty());

    store.execute("UPDATE mails SET queued = queued - 6 * 3600", []).unwrap();
    daemon.until_metric(MAILS, &["sent"], 3.0);
    for mail in server.inbox() {
        assert!(mail.headers["subject"].ends_with("there are no flags this week"));
        assert!(mail.text.contains("not ready yet") && !mail.text.contains("high risk"));
    }
}

#[test]
fn two_replicas_on_postgres_send_each_mail_once() {
    let (server, url) = (MailServer::start("starttls"), POSTGRES.database("mail"));
    let space = server.serving(Workspace::new()).with("STORE", &url);
    let (space, slot) = with_slot_passed(university(space, &[("A01", 1..=10)]));
    let many = Vec::from_iter((0..30).map(|number| format!("teacher{number:02}@example.org")));
    let courses = format!(
        "course,module,start,end,instructors\nB,MB,2026-02-27,2026-07-19,{}",
        many.join("|")
    );
    space.import("courses", &courses);
    let replicas = [1, 2].map(|number| {
        let command = space.command(&format!("serve --listen 127.0.0.1:0 --as-of {MONDAY}"));
        Daemon::start(command, &space.path(&format!("replica-{number}.log")))
    });
    replicas[0].until_metric("weekwise_course_week", &[], 8.0);
    psql(&url, &as_if_down_at(slot));
    let sent = || replicas.iter().filter_map(|it| it.metric(MAILS, &["sent"])).sum::<f64>();
    replicas[0].until("every mail", || sent() >= 33.0);
    std::thread::sleep(QUIET);
    let mut expected = [many, STAFF.map(str::to_owned).into()].concat();
    expected.sort();
    assert_eq!(server.recipients(), expected);
    assert_eq!(
        psql(&url, "SELECT recipient, student FROM mailed_flags ORDER BY 1").lines().count(),
        2
    );
}

#[test]
fn mail_send_leaves_alone_a_mail_that_a_daemon_holds() {
    let server = MailServer::start("none");
    let space = usual_university(&server);
    let send = format!("mail send Tutor@example.org --as-of {MONDAY}");
    space.fails(&send, 1, "no flags for this week yet");
    let store = space.store();
    let hold = "INSERT INTO mails (recipient, leased_until) VALUES (?1, unixepoch() + 600)";
    store.execute(hold, [TUTOR]).unwrap();
    space.run(&format!("analyse --as-of {MONDAY}"));
    space.fails(&send, 1, "being sent already");
    store.execute("UPDATE mails SET leased_until = 0", []).unwrap();
    space.run(&send);
    assert_eq!(server.recipients(), [TUTOR]);
}

/// Sets a weekly schedule whose latest slot was an hour ago.
fn with_slot_passed(space: Workspace) -> (Workspace, DateTime<Utc>) {
    let slot = DateTime::from_timestamp_secs(Utc::now().timestamp() - 3600).unwrap();
    (space.with("MAIL_SCHEDULE", weekly_at(slot)), slot)
}

fn weekly_at(slot: DateTime<Utc>) -> String {
    slot.format("%-S %-M %-H * * %w UTC").to_string()
}

/// SQL that makes the slot of the week before the last one that a daemon saw.
fn as_if_down_at(slot: DateTime<Utc>) -> String {
    let before = (slot - TimeDelta::weeks(1)).to_rfc3339();
    format!("UPDATE settings SET value = '{before}' WHERE name = 'mail_slot'")
}
