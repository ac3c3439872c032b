//! What is exported, what is erased, and that it stays so.

use chrono::Utc;
use serde_json::json;
use weekwise::domain::{AuditEntry, Deed, Step, Viewer};
use weekwise::store::{CourseResult, MailedCourse, Message, Subject, Verdict};

use super::{ANN, Class, class_events, event, roster};
use crate::support::Workspace;

const OTHERS_EVENTS: u64 = 14 * 30;

/// Ann is in every table that can hold her.
fn class_with_every_trace() -> Class {
    let class = Class::analysed();
    let space = &class.space;
    space.import("outcomes", &format!("course,student,result\nNOW,{},fail\nNOW,s1,pass\n", ANN[0]));
    space.write("ann-7731.jsonl", event("s1", "101", 1) + "{}\n");
    space.command("import events ann-7731.jsonl").output().unwrap();
    class.with_app(async |app| {
        let viewer = Viewer::operator();
        let action = app
            .act(&viewer, "NOW", ANN[0], Step::Contacted, "Rang Ms Quixote", app.today())
            .await?;
        let flags = Some((action.week, vec![(action.student, true)]));
        let mailed = vec![MailedCourse { course: "NOW".into(), flags }];
        app.store.note_mail("tutor@example.edu".into(), mailed, Vec::new(), Utc::now()).await
    });
    class
}

#[test]
fn all_that_is_exported_is_erased_beside_a_daemon_and_never_comes_back() {
    let class = class_with_every_trace();
    let space = &class.space;
    let export = space.json(&format!("student export {}", ANN[1]));
    assert_eq!((&export["student"], &export["ids"]), (&json!(ANN[0]), &json!(ANN[..2])));
    assert_eq!(export["days"][0]["counts"], json!({"forum": 1}));
    assert_eq!(export["actions"][0]["note"], "Rang Ms Quixote");
    assert_eq!(export["marks"][0]["mark"], 37.0);
    assert!(export["facts"][0]["change"] == "enrolled" && export["facts"][0]["mark"].is_null());
    assert!(!export.to_string().contains("\"s1\""), "{export}");

    let rehearsal = space.json(&format!("student erase {} --dry-run", ANN[0]));
    let mut expected = json!({
        "days": 20, "facts": 1, "roster": 1, "marks": 1, "outcomes": 1, "flags": 1, "actions": 1,
        "mailed_flags": 1, "outbox": 1, "reports": 1, "rejects": 1, "audit": 3,
    });
    assert_eq!(rehearsal["rows"], expected);
    assert!(space.run(&format!("audit --student {}", ANN[0])).contains("dry run of an erasure"));
    expected["audit"] = 1.into();
    for (table, rows) in expected.as_object().unwrap() {
        assert_eq!(export[table].as_array().unwrap().len(), *rows, "{table}");
    }
    assert!(class.files_with(&ANN).len() >= 2);

    let daemon = space.serve("");
    assert!(space.run(&format!("student erase {}", ANN[0])).contains("Ann Quixote"));
    class.check_gone(&ANN);
    assert!(space.read("reports/NOW.html").contains("Other 13"));
    assert_eq!(space.events_in("NOW"), OTHERS_EVENTS);
    space.fails(&format!("student export {}", ANN[0]), 1, "nothing is held");
    let log = space.run("audit");
    assert!(log.contains("acted") && log.contains("erased") && !log.contains(ANN[0]), "{log}");

    let tally = class.import(&class_events());
    assert_eq!(
        (&tally["counted"], &tally["facts"], &tally["ignored"]),
        (&json!(0), &json!(0), &json!(21))
    );
    assert!(class.import_roster(&roster(ANN[1])).contains("1 row with an erased id left out"));
    space.import("marks", &format!("course,student,assessment,mark\nNOW,{},T1,37\n", ANN[1]));
    space.run("analyse");
    class.check_gone(&ANN);
    assert!(!ANN.iter().any(|word| daemon.log().contains(word)));
    daemon.stop();
}

#[test]
fn work_that_began_before_an_erasure_leaves_the_person_out() {
    let class = Class::analysed();
    class.with_app(async |app| {
        let report = app.published_report(&"NOW".into()).await?.unwrap();
        let stale = CourseResult {
            summary: report.summary(Default::default()),
            flags: report.students.iter().map(|row| row.flag.clone()).collect(),
            model: None,
            model_facts: String::new(),
            report: serde_json::to_string(&report)?,
            messages: vec![Message {
                subject: Subject::Flag("NOW".into(), ANN[0].into()),
                payload: Some("{}".into()),
            }],
        };
        class.space.run(&format!("student erase {}", ANN[0]));
        app.audit(AuditEntry::new(&Viewer::operator(), Deed::Viewed).of_student(&ANN[0].into()))
            .await?;
        assert!(
            app.store.save_verdict("NOW".into(), Verdict::Scored(stale), None, Utc::now()).await?
        );
        assert_eq!(app.published_report(&"NOW".into()).await?.unwrap().students.len(), 14);
        Ok(())
    });
    class.check_gone(&ANN);
}

#[test]
fn a_flag_that_was_on_its_way_is_followed_by_a_tombstone_and_then_forgotten() {
    let class = Class::analysed();
    class.with_app(async |app| {
        let (store, now) = (&app.store, Utc::now());
        let stalled = store.claim_delivery(100, now, now).await?.unwrap();
        let person = store.person(ANN[0].into()).await?;
        store.erase(&person, AuditEntry::new(&Viewer::operator(), Deed::Erased)).await?;
        let deliver_all = async || {
            let delivery = store.claim_delivery(100, now, now).await?.unwrap();
            let tombstones = delivery.messages.iter().filter(|it| it.payload.is_none()).count();
            store.settle_delivery(delivery, vec![true; 100]).await?;
            anyhow::Ok((tombstones, store.waiting_tombstones().await?))
        };
        assert_eq!(deliver_all().await?, (1, 0));
        store.settle_delivery(stalled, vec![true; 100]).await?;
        assert_eq!(deliver_all().await?, (1, 0));
        Ok(())
    });
    class.space.run("retention");
    class.check_gone(&ANN);
}

#[test]
fn an_older_backup_is_restored_without_the_erased_here_and_in_a_new_store() {
    let class = class_with_every_trace();
    let space = &class.space;
    space.run("store backup old.db");
    space.run(&format!("student erase {}", ANN[0]));
    space.run("store restore old.db --replace");
    class.check_gone(&ANN);
    assert_eq!(space.events_in("NOW"), OTHERS_EVENTS);
    assert_eq!(class.import(&class_events())["ignored"], 21);
    let log = space.run("audit");
    assert!(log.contains("erased") && log.contains("restored"), "{log}");

    space.run("student save-erasures erasures.json");
    assert!(!ANN.iter().any(|word| space.read("erasures.json").contains(word)));
    let new = Class::empty(Workspace::new());
    new.space.run(&format!("store restore {}", space.path("old.db").display()));
    // It then has a key of its own, too.
    new.space.run("student erase s0");
    assert!(!new.files_with(&ANN).is_empty());
    new.space.write("damaged.json", r#"[{"key":"!","hash":"","course":"","claim":"own"}]"#);
    new.space.fails("student load-erasures damaged.json", 1, "key is damaged");
    new.space.run(&format!("student load-erasures {}", space.path("erasures.json").display()));
    new.check_gone(&ANN);
    assert_eq!(new.import(&class_events())["ignored"], 21 + 30);
}

#[test]
fn a_report_file_that_a_restore_left_behind_is_erased_too() {
    for (id, as_html) in [(ANN[0], ANN[0]), ("o'hara", "o&#39;hara")] {
        let class = Class::with_roster(Workspace::new(), &(roster(ANN[1]) + "NOW,o'hara,,\n"));
        class.import(&class_events());
        for command in ["store backup old.db", "analyse", "store restore old.db --replace"] {
            class.space.run(command);
        }
        assert!(class.space.read("reports/NOW.html").contains(as_html));
        class.space.run(&format!("student erase {id}"));
        class.check_gone(&[id, as_html]);
        assert!(!class.space.path("reports/NOW.html").exists());
    }
}

#[test]
fn a_number_in_a_date_or_a_fault_does_not_make_a_reject_somebodys() {
    let space = &Class::empty(Workspace::new()).space;
    space.write("4711-2026-12-7.jsonl", event("s1", "101", 1) + "{\"student\": 7 x}\n");
    space.command("import events 4711-2026-12-7.jsonl").output().unwrap();
    let export = space.json("student export 4711");
    assert!(export["rejects"][0]["cause"].as_str().unwrap().ends_with("byte 15"), "{export}");
    for id in ["2026", "12", "7", "2", "15"] {
        space.fails(&format!("student export {id}"), 1, "nothing is held");
    }
}

#[test]
fn a_flag_is_withdrawn_though_the_restored_backup_is_older_than_its_delivery() {
    for backup in ["unanalysed.db", "undelivered.db"] {
        let class = Class::enrolled(Workspace::new());
        class.import(&class_events());
        for command in ["store backup unanalysed.db", "analyse", "store backup undelivered.db"] {
            class.space.run(command);
        }
        class.with_app(async |app| {
            let delivery = app.store.claim_delivery(100, Utc::now(), Utc::now()).await?.unwrap();
            app.store.settle_delivery(delivery, vec![true; 100]).await
        });
        for _ in 0..2 {
            class.space.run(&format!("store restore {backup} --replace"));
        }
        let removed = class.with_app(async |app| {
            let person = app.store.person(ANN[0].into()).await?;
            app.store.erase(&person, AuditEntry::new(&Viewer::operator(), Deed::Erased)).await
        });
        assert_eq!(removed.tombstones, 1, "{backup}");
    }
}
