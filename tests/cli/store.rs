//! The store's suite on SQLite, and `weekwise store`.

#[path = "../support/store/mod.rs"]
mod suite;

use std::io::Write;
use std::process::Stdio;

use crate::support::Workspace;

struct Place {
    location: String,
    _space: Workspace,
}

impl Place {
    fn new() -> Self {
        let space = Workspace::new();
        Self { location: space.path("store.db").display().to_string(), _space: space }
    }

    fn execute(&self, sql: &str) {
        rusqlite::Connection::open(&self.location).unwrap().execute_batch(sql).unwrap();
    }

    fn set_format(&self, format: u32) {
        self.execute(&format!("PRAGMA user_version = {format}"));
    }
}

fn with_events(count: u32) -> Workspace {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nC,M,2025-03-03,2025-05-04\n");
    add_events(&space, "first", count);
    space
}

fn add_events(space: &Workspace, id: &str, count: u32) {
    space.write(
        "events.csv",
        format!("id,student,course,time,count\n{id},7,C,2025-03-04T10:00:00Z,{count}\n"),
    );
    space.run("import events --format native events.csv");
}

#[test]
fn backup_and_restore_work_beside_the_daemon() {
    let space = with_events(3);
    let daemon = space.serve("");
    assert_eq!(space.json("store backup backups/one.db")["rows"]["days"], 1);
    add_events(&space, "second", 4);
    space.fails("store restore backups/one.db", 1, "pass --replace");
    assert_eq!(space.events_in("C"), 7);
    space.run("store restore backups/one.db --replace");
    assert_eq!(space.events_in("C"), 3);
    assert_eq!(daemon.get("/readyz", &[]).0, 200);
}

#[test]
fn a_mistaken_call_overwrites_nothing() {
    let space = with_events(3);
    space.write("notes.txt", "not a backup, though long enough to be taken for one");
    space.write("empty.db", "");
    space.fails("store backup notes.txt", 1, "pass --replace");
    space.fails("store backup weekwise.db --replace", 1, "in use");
    space.fails("store backup .", 1, "is a folder");
    space.fails("store restore notes.txt --replace", 1, "notes.txt cannot be used");
    space.fails("store restore empty.db --replace", 1, "it is empty");
    space.fails("store restore missing.db --replace", 1, "there is no file missing.db");
    space.fails("store copy mysql://u:secret@db/x", 1, "must be the path of an SQLite file");

    for call in ["store backup", "store restore", "weeks C --store"] {
        for location in ["mysql://u:hunter2@db/x", "Server=db;Password=hunter2"] {
            let output = space.command(&format!("{call} {location}")).output().unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert!(said.contains("postgres://") && !said.contains("hunter2"), "{said}");
        }
    }

    space.write("whole.db.partial", "what a killed backup left behind");
    space.run("store backup whole.db");
    assert!(!space.path("whole.db.partial").exists());
    let whole = std::fs::read(space.path("whole.db")).unwrap();
    space.write("cut.db", &whole[..whole.len() / 2]);
    space.fails("store restore cut.db --replace", 1, "cut.db");
    let mut altered = whole.clone();
    altered[memchr::memmem::rfind(&whole, b"2025-05-04").unwrap() + 9] ^= 1;
    space.write("altered.db", altered);
    space.fails("store restore altered.db --replace", 1, "checksum does not match");
    assert_eq!(space.events_in("C"), 3);
}

#[test]
fn an_import_that_a_restore_cuts_across_fails() {
    let space = with_events(3);
    space.run("store backup one.db");
    let mut import = space.command("import events -");
    let mut import = import.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the import is under way once this has been written.
    import.stdin.as_ref().unwrap().write_all(crate::imports::events(5_000).as_bytes()).unwrap();
    space.run("store restore one.db --replace");
    drop(import.stdin.take());
    let output = import.wait_with_output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("import again")
    );
}

#[test]
fn a_backup_of_an_older_format_is_restored_and_left_as_it_was() {
    let space = Workspace::new();
    let old = rusqlite::Connection::open(space.path("old.db")).unwrap();
    old.execute_batch(include_str!("stored/format-1.sql")).unwrap();
    let before = std::fs::read(space.path("old.db")).unwrap();
    space.run("store restore old.db");
    assert_eq!(space.run("weeks NOW"), include_str!("stored/weeks.csv"));
    assert!(std::fs::read(space.path("old.db")).unwrap() == before);
    space.fails("store backup new.db --store old.db", 1, "from an older release");
}
