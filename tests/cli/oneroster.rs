//! OneRoster exports, imported and uploaded.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::support::Workspace;

type Files = Vec<(&'static str, String)>;

/// Bob's `sourcedId` is Ann's id in the LMS, and Ann and Cy share an identifier.
fn export() -> Files {
    let manifest = "propertyName,value\noneroster.version,1.2\nfile.academicSessions,bulk\n\
        file.courses,bulk\nfile.classes,bulk\nfile.users,bulk\nfile.enrollments,bulk\n\
        file.lineItems,bulk\nfile.results,bulk\nfile.demographics,delta\n";
    let sessions =
        "sourcedId,startDate,endDate\na,2026-03-02,2026-03-16\nb,2026-03-16,2026-03-30\n";
    let classes =
        "sourcedId,title,courseSourcedId,classCode,termSourcedIds\nC,Stats,k,st-a,\"a,b\"\n";
    let users = "\u{feff}sourcedId,status,username,userIds,givenName,familyName,identifier,email,password\n\
        S1,,ann,\"{LDAP:an},{Moodle:11}\",Ann,Ash,same,,hunter2\n11,,bob,{Moodle:12},Bob,Bay,,,hunter2\n\
        S3,active,cy,,Cy,Cox,same,,hunter2\nS4,tobedeleted,di,,,,,,\nT,,tess,,,,,t@example.org,hunter2\n";
    let enrolments = "sourcedId,classSourcedId,userSourcedId,role,beginDate,endDate\n\
        1,C,S1,student,2026-03-02,2026-03-30\n2,C,11,student,,2026-03-29\n\
        3,C,S3,student,2026-03-02,2026-03-05\n4,C,S3,student,2026-03-06,2026-03-16\n\
        5,C,S4,student,,\n6,C,T,student,,\n7,C,T,teacher,,\n";
    let items =
        "sourcedId,classSourcedId,dueDate,resultValueMin,resultValueMax\nq,C,2026-03-10,0,20\n";
    let results = "sourcedId,lineItemSourcedId,studentSourcedId,scoreStatus,score,scoreDate\n\
        1,q,S1,fully graded,15,2026-03-12\n2,q,11,not submitted,0,2026-03-12\n3,q,S3,exempt,,\n";
    let files = [
        ("manifest", manifest),
        ("academicSessions", sessions),
        ("courses", "sourcedId,courseCode\nk,STAT1\n"),
        ("classes", classes),
        ("users", users),
        ("enrollments", enrolments),
        ("lineItems", items),
        ("results", results),
    ];
    files.map(|(name, text)| (name, text.to_owned())).into()
}

fn zipped(files: &Files, folder: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    for (name, text) in files {
        zip.start_file(format!("{folder}{name}.csv"), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn imported() -> Workspace {
    let space = Workspace::new();
    space.write("export.zip", zipped(&export(), "Spring 2026/"));
    space.run("import oneroster export.zip");
    space
}

/// The stored rows, each as its values with spaces between them.
fn stored(space: &Workspace, columns: &str, table: &str) -> Vec<String> {
    let store = space.store();
    let sql = format!("SELECT concat_ws(' ', {columns}) FROM {table} ORDER BY 1");
    let mut query = store.prepare(&sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn an_export_becomes_the_reference_tables() {
    let space = imported();
    let courses = stored(&space, "course, module, aliases, instructors", "courses");
    assert_eq!(courses, [r#"C STAT1 ["st-a"] ["t@example.org"]"#]);
    assert_eq!(
        stored(&space, "student, is_staff, name, aliases", "roster"),
        [
            r#"11#sourcedId 0 Bob Bay ["12","bob"]"#,
            r#"S1 0 Ann Ash ["11","an","ann"]"#,
            r#"S3 0 Cy Cox ["cy"]"#,
            r#"T 1 ["tess"]"#,
        ]
    );
    let marks = stored(&space, "student, mark, is_excused", "marks");
    assert_eq!(marks, ["11#sourcedId 0", "S1 75.0 0", "S3 1"]);
    let clicks = ["11", "12", "cy", "same"].map(|id| format!("{id},st-a,2026-03-03T10:00:00Z\n"));
    space.import("events", &format!("student,course,time\n{}", clicks.concat()));
    assert_eq!(space.events_in("C"), 3);
    // Cy's end date is the first day of week 3, and the term's is the day after week 4.
    let class =
        |week| space.json(&format!("flags C --week {week}"))["students"].as_array().unwrap().len();
    assert_eq!([2, 3, 4].map(class), [3, 2, 2]);
    space.fails("flags C --week 5", 2, "weeks 0 to 4");
    let bytes = std::fs::read(space.path("weekwise.db")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
}

#[test]
fn a_folder_and_an_upload_give_the_same_and_keep_what_oneroster_cannot_say() {
    let space = imported().with("TABLES_TOKEN", "secret");
    space.import(
        "courses",
        "course,module,start,end,title,aliases,pass_mark\nC,M,2026-03-02,2026-03-29,,42,40",
    );
    space.import("roster", "course,student,tutor,aliases,age band\nC,S1,t@example.org,x1,young");
    space.import("assessments", "course,assessment,weight\nC,q,30");
    std::fs::create_dir(space.path("folder")).unwrap();
    export().iter().for_each(|(name, text)| space.write(&format!("folder/{name}.csv"), text));
    assert_eq!(space.json("import oneroster folder")["changed_courses"], 1);
    let course = stored(&space, "module, title, aliases, pass_mark", "courses");
    assert_eq!(course, [r#"M Stats ["42","st-a"] 40.0"#]);
    let ann = stored(&space, "tutor, aliases, attributes", "roster WHERE student = 'S1'");
    assert_eq!(ann, [r#"t@example.org ["11","an","ann","x1"] {"age_band":"young"}"#]);
    assert_eq!(stored(&space, "weight", "assessments"), ["30.0"]);

    let daemon = space.serve("");
    space.write("oneroster.zip", zipped(&export(), ""));
    let answer = &space.json(&format!("upload . --to {}", daemon.url))["oneroster"];
    assert_eq!((&answer["rows"], &answer["changed_courses"]), (&json!(9), &json!(0)));
}

#[test]
fn a_damaged_or_partial_export_changes_nothing() {
    let space = imported();
    let revised = || stored(&space, "value", "settings WHERE name = 'revised'");
    let before = revised();
    let too_much = " ".repeat(256 << 20);
    for (file, from, to, refusal) in [
        ("manifest", "enrollments,bulk", "enrollments,delta", "enrollments.csv is a delta"),
        ("manifest", "users,bulk", "users,absent", "export it in bulk"),
        ("manifest", "1.2", "1.0", "export 1.1 or 1.2"),
        ("users", "S3,", "S9,", "enrollments.csv, row 4, column \"userSourcedId\""),
        ("users", "S3,", "S1,", "is there twice"),
        ("users", "sourcedId", "id", "has no header with sourcedId"),
        ("results", "15", "lots", "results.csv, row 2, column \"score\""),
        ("results", "15", &too_much, "over the limit of 256 MiB"),
    ] {
        let mut files = export();
        let (_, text) = files.iter_mut().find(|(name, _)| *name == file).unwrap();
        *text = text.replacen(from, to, 1);
        space.write("bad.zip", zipped(&files, ""));
        space.fails("import oneroster bad.zip", 1, refusal);
    }
    space.write("bad.zip", zipped(&export()[1..].to_vec(), ""));
    space.fails("import oneroster bad.zip", 1, "has no manifest.csv");
    space.write("bad.zip", &zipped(&export(), "")[..900]);
    space.fails("import oneroster bad.zip", 1, "is not a whole zip");
    assert_eq!(revised(), before);
}

#[test]
fn an_end_that_the_class_shares_is_no_withdrawal() {
    let mut files = export();
    files[5].1 = "sourcedId,classSourcedId,userSourcedId,role,endDate\n1,C,S1,student,2026-03-23\n\
        2,C,11,student,2026-03-23\n3,C,S3,student,2026-03-09\n4,C,T,teacher,2026-03-23\n"
        .to_owned();
    let space = Workspace::new();
    space.write("export.zip", zipped(&files, ""));
    let import = "import oneroster export.zip";
    assert!(space.run(&format!("{import} --dry-run")).starts_with("1 student would become"));
    let rehearsed = space.json(&format!("{import} --dry-run"));
    assert!(rehearsed["withdrawn"] == 1 && rehearsed["preview"].get("withdrawn").is_none());
    assert!(rehearsed["notes"].to_string().contains("until 2026-03-22"));
    assert_eq!(space.json(import)["withdrawn"], 1);
    assert_eq!(stored(&space, "student", "roster WHERE withdrawn IS NOT NULL"), ["S3"]);
    assert_eq!(
        stored(&space, "last_day, instructors", "courses"),
        [r#"2026-03-22 ["t@example.org"]"#]
    );
}
