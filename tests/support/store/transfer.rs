//! Backup, restore and copy.

use super::*;

#[tokio::test]
async fn a_restore_brings_back_all_that_was_backed_up_and_nothing_later() {
    let (fixture, other) = (fixture().await, fixture().await);
    fixture.fill().await;
    let before = fixture.contents().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup.db");
    let rows = fixture.store.back_up(file.clone(), IfOccupied::Fail).await.unwrap();
    assert!(rows.values().all(|count| *count > 0) && rows["days"] == 11_999, "{rows:?}");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);

    // A table that a migration adds must be either copied or emptied.
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let saved = rusqlite::Connection::open(&file).unwrap();
    let mut tables = saved.prepare(sql).unwrap();
    let tables = tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let left_out = BTreeSet::from_iter(tables.filter(|table| !rows.contains_key(table.as_str())));
    assert_eq!(left_out, ["credentials", "jobs", "leases"].map(String::from).into());

    fixture.store.commit(clicks(&[("later".to_owned(), vec![1])].into())).await.unwrap();
    fixture.store.enqueue_jobs(vec!["C".into()], at(0)).await.unwrap();
    let job = fixture.claim(0).await;
    let backup = Store::open_backup(file).await.unwrap();
    let refusal = backup.copy_into(&fixture.store, IfOccupied::Fail).await.unwrap_err();
    assert!(refusal.to_string().contains("--replace") && fixture.contents().await != before);
    backup.copy_into(&fixture.store, IfOccupied::Replace).await.unwrap();
    assert!(!fixture.save(Verdict::Scored(result(&["b"], "stale")), job).await);
    assert!(fixture.contents().await == before);

    fixture.store.copy_into(&fixture.store, IfOccupied::Replace).await.unwrap();
    fixture.store.copy_into(&other.store, IfOccupied::Fail).await.unwrap();
    assert!(other.contents().await == before);
}

impl Fixture {
    /// Something in every table.
    async fn fill(&self) {
        let plan =
            Plan { modules: 1, terms: 1, students: 30, ..Plan::demo(at(0).date_naive(), ZONE) };
        let tables = University::new(&plan).unwrap().tables();
        self.store.replace_tables(tables, Replacement::default()).await.unwrap();
        let students = (0..12_000).map(|number| (format!("é{number}"), vec![number, 0]));
        let mut commit = Arc::into_inner(clicks(&students.collect())).unwrap();
        let (course, student) = (course().id, "7".into());
        commit.facts.push((Fact { course, student, time: at(5), change: Change::Withdrew }, None));
        let (source, cause) = ("a\0file".to_owned(), "why".to_owned());
        let reason = RejectReason::Malformed;
        commit.rejects.push(Reject { source, unit: "line", number: 1, reason, cause });
        self.store.commit(Arc::new(commit)).await.unwrap();
        self.store.set_position(None, position("a", 10)).await.unwrap();
        self.save(Verdict::Scored(result(&["a"], "report")), None).await;
        self.store.save_memo("digest".into(), "memo".into(), at(0)).await.unwrap();
        let (name, site) = ("vle".to_owned(), "north".parse().unwrap());
        let token = Token { name, scope: Scope::Ingest, site, created: at(0), expires: None };
        self.store.add_token(vec![0, 1], token).await.unwrap();

        let (day, week) = (at(0).date_naive(), result(&[], "").summary.week);
        let entry = || AuditEntry::new(&Viewer::operator(), Deed::Acted);
        let (author, step, note) = ("t".to_owned(), Step::Contacted, String::new());
        let action =
            Action { student: "a".into(), day, week, band: Band::High, author, step, note };
        self.store.add_action("C".into(), action, entry()).await.unwrap();
        let pause = Pause { since: day, author: "t".into(), reason: String::new() };
        self.store.set_pause("D".into(), Some(pause), entry()).await.unwrap();
        let mailed =
            MailedCourse { course: "C".into(), flags: Some((week, vec![("a".into(), true)])) };
        self.store.note_mail("t".into(), vec![mailed], Vec::new(), at(0)).await.unwrap();
        let person = self.store.person("é9".into()).await.unwrap();
        self.store.erase(&person, entry()).await.unwrap();
    }

    async fn contents(&self) -> String {
        let store = &self.store;
        let mut courses = store.courses().await.unwrap();
        courses.push(course());
        let mut contents = format!(
            "{courses:?} {:?} {:?} {:?} {:?} {:?} {:?} {:?}",
            store.positions().await.unwrap(),
            store.statuses().await.unwrap(),
            store.report("C".into()).await.unwrap(),
            store.memo("digest".into(), at(0)).await.unwrap(),
            store.token(vec![0, 1]).await.unwrap(),
            store.day_sets(vec![key("é5"), key("nobody")]).await.unwrap(),
            self.outbox().await,
        );
        for course in courses {
            contents += &format!("{:?}", store.course_data(course, NaiveDate::MAX).await.unwrap());
        }
        contents
    }
}
