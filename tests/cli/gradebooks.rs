//! Gradebooks, other people's headers, and dry runs.

use chrono::{Days, Utc};
use serde_json::json;

use crate::support::Workspace;

const ROSTER: &str = "course,student,name,aliases\nC,1,Ada Example,S-1\nC,2,Bo Sample,bo@example.org\n\
    C,3,Cy Third,\nC,4,Di Twin,\nC,5,Di Twin,";
const MOODLE: &str = "\
First name,Last name,ID number,Email address,\"Quiz: Total recall (Real)\",\"Quiz: Total recall (Feedback)\",Work total (Real),Course total (Real),Last downloaded from this course
A,Renamed,S-1,a@example.org,8.00,Good,8.00,64.00,EXPORTED
B,Renamed,,BO@example.org,-,,-,-,EXPORTED
Cy,Third,,c@example.org,0.00,,0.00,20.00,EXPORTED
Di,Twin,,d@example.org,5.00,,5.00,50.00,EXPORTED
No,Body,,n@example.org,5.00,,5.00,50.00,EXPORTED
";
const CANVAS: &str = "\
Student;ID;SIS User ID;SIS Login ID;Section;Essay 1 (940);Work Final Score;Current Score;Final Score;Override Score
;;;;;Manual Posting;;;;
    Points Possible;;;;;50,00;(read only);(read only);(read only);
Example, Ada;1;S-1;ada;G;29,00;1,00;99,00;58,00;
Sample, Bo;2;;bo;G;EX;;;10,00;55,00
Third, Cy;3;;cy;G;;;;104,00;
Student, Test;9;;0f;G;50,00;;;100,00;
";
const APRIL_1: &str = "1775044800";
const APRIL_8: &str = "1775649600";
const AUGUST_1: &str = "1785585600";
const MARKS: &str = "student, assessment, mark, marked, is_excused FROM marks";
const OUTCOMES: &str = "student, mark, result FROM outcomes";

fn course() -> Workspace {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nC,M,2026-03-02,2026-07-19");
    space.import("roster", ROSTER);
    space
}

fn running(course: &str) -> String {
    let today = Utc::now().date_naive();
    format!("course,module,start,end\n{course},M,{today},{}", today + Days::new(9))
}

/// The sorted rows of a query, each with its cells joined by `|`.
pub fn stored(space: &Workspace, query: &str) -> Vec<String> {
    use rusqlite::types::Value;
    let store = space.store();
    let mut statement = store.prepare(&format!("SELECT {query}")).unwrap();
    let width = statement.column_count();
    let text = |value| match value {
        Value::Text(text) => text,
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        _ => String::new(),
    };
    let rows = statement.query_map([], |row| {
        Ok((0..width).map(|at| text(row.get_unwrap(at))).collect::<Vec<_>>().join("|"))
    });
    let mut rows: Vec<String> = rows.unwrap().map(Result::unwrap).collect();
    rows.sort();
    rows
}

#[test]
fn moodle_rows_join_by_number_address_or_unique_name_and_the_rest_are_listed() {
    let space = course();
    let colons = MOODLE.replace(',', ":");
    for text in [MOODLE, &colons] {
        space.write("g.csv", text.replace("EXPORTED", APRIL_1));
        let unmatched = [
            "row 5 (\"Di Twin\") could be more than one student",
            "row 6 (\"No Body\") matches nobody",
        ];
        assert_eq!(space.json("import marks g.csv --course C")["unmatched"], json!(unmatched));
        assert_eq!(
            stored(&space, MARKS),
            ["1|Quiz: Total recall|8|2026-04-01|0", "3|Quiz: Total recall|0|2026-04-01|0"]
        );
    }
    assert_eq!(stored(&space, OUTCOMES), [""; 0]);
    space.fails("import marks g.csv", 1, "pass --course");
    space.fails("import marks g.csv --course Other", 1, "no row matches a student");
}

#[test]
fn a_mark_keeps_the_day_on_which_it_was_first_seen() {
    let space = course();
    space.import("assessments", "course,assessment,due\nC,QUIZ: total recall,2026-03-03");
    space.write("g.csv", MOODLE.replace("EXPORTED", APRIL_1));
    space.run("import marks g.csv --course C");
    space.write("g.csv", MOODLE.replace("EXPORTED", APRIL_8).replace(".org,-", ".org,3"));
    space.run("import marks g.csv --course C");
    assert_eq!(stored(&space, "student, marked FROM marks"), ["1|", "2|2026-04-08", "3|"]);
}

#[test]
fn a_running_total_is_no_outcome() {
    let space = course();
    space.write("g.csv", MOODLE.replace("EXPORTED", APRIL_1));
    space.fails(
        "import outcomes g.csv --course C",
        1,
        "from 2026-04-01, and C runs until 2026-07-19",
    );
    space.run("import outcomes g.csv --course C --final");
    assert_eq!(stored(&space, OUTCOMES), ["1|64|", "3|20|"]);
    space.write("g.csv", MOODLE.replace("EXPORTED", AUGUST_1));
    space.run("import outcomes g.csv --course C --out-of 80");
    assert_eq!(stored(&space, OUTCOMES), ["1|80|", "3|25|"]);
    space.write("g.csv", MOODLE.replace("EXPORTED", AUGUST_1).replace("64.00", "34.00"));
    space.fails("import outcomes g.csv --course C", 1, "--out-of");

    space.import("courses", &running("D"));
    for text in [CANVAS, "Student ID,Quiz 1,Final grade\n1,5,70"] {
        space.write("g.csv", text);
        space.fails("import outcomes g.csv --course D", 1, "may be running totals");
    }
}

#[test]
fn canvas_marks_are_out_of_the_points_possible() {
    let space = course();
    space.write("g.csv", CANVAS);
    assert_eq!(
        space.json("import marks g.csv --course C")["notes"][0],
        "left out Canvas's test student, in row 7"
    );
    assert_eq!(stored(&space, MARKS), ["1|940|58||0", "2|940|||1"]);
    space.run("import outcomes g.csv --course C");
    assert_eq!(stored(&space, OUTCOMES), ["1|58|", "2|55|", "3|100|"]);
    space.write("g.csv", CANVAS.replace("50,00;(", "about 50;("));
    space.fails("import marks g.csv --course C", 1, "is not a maximum mark");
}

#[test]
fn any_wide_table_imports_and_a_bad_one_changes_nothing() {
    let space = course();
    let table = "Who,Student ID,Age,Essay,Final,Total\n1,***,19,15,70,85\n2,***,20,abs,40,40\nAverage,,19.5,15,55,62";
    space.write("g.csv", table);
    space.fails("import marks g.csv --course C", 1, "--student-column");
    space.run("import marks g.csv --course C --student-column Who --out-of Essay=20 --out-of 80");
    let expected = ["1|Essay|75||0", "1|Final|87.5||0", "2|Final|50||0"];
    assert_eq!(stored(&space, MARKS), expected);
    space.write("g.csv", table.replace(",70,", ",7o,"));
    space.fails("import marks g.csv --course C --student-column 1", 1, "row 2, column \"Final\"");
    assert_eq!(stored(&space, MARKS), expected);
}

#[test]
fn an_id_number_that_is_somebody_elses_id_joins_nobody() {
    let space = course();
    space.write("g.csv", "ID number,Name,Essay\n2,Cy Third,10\nS-1,,20");
    assert_eq!(
        space.json("import marks g.csv --course C")["unmatched"][0],
        "row 2 (\"Cy Third\") has one person's id and another's name"
    );
    assert_eq!(stored(&space, MARKS), ["1|Essay|20||0"]);
}

#[test]
fn synonyms_and_options_name_the_columns_of_any_table() {
    let space = Workspace::new();
    space.write("t.csv", "End date,Unit code,Start date\n19 July,M,2 March");
    space.fails("import courses t.csv --course C", 1, "--year");
    space.run("import courses t.csv --course C --year 2026");
    assert_eq!(
        stored(&space, "course, module, first_day, last_day FROM courses"),
        ["C|M|2026-03-02|2026-07-19"]
    );
    space.write("t.csv", "assessment,deadline\nA,20 Nov\nB,15 Jan");
    space.fails("import assessments t.csv --course C --year 2026", 1, "both sides of New Year");

    space.import("roster", "Surname,Forename,Student Number,Course Code\nExample,Ada,7,C");
    assert_eq!(stored(&space, "student, name, attributes FROM roster"), ["7|Ada Example|{}"]);
    space.write("t.csv", "course,student,name\nC,***,A\nC,***,B");
    space.fails("import roster t.csv", 1, "--student-column");

    space.write("t.csv", "Who,Mark,Overall\n7,1,30");
    space.run(
        "import outcomes t.csv --course C --student-column Who --map mark=Overall --out-of 40",
    );
    assert_eq!(stored(&space, OUTCOMES), ["7|75|"]);
    space.fails(
        "import outcomes t.csv --course C --student-column 1 --map mark=Gone",
        1,
        "has no column \"Gone\"",
    );
    space.write("t.csv", "Course ID,Student ID,Grade\nC,7,3.7");
    space.fails("import outcomes t.csv", 1, "--out-of");
}

/// Imports `text` for course C, and gives the notes.
fn notes(space: &Workspace, table: &str, text: &str, options: &str) -> String {
    space.write("g.csv", text);
    let saved = space.json(format!("import {table} g.csv --course C {options}").trim_end());
    saved["notes"].to_string().replace("\\\"", "'")
}

#[test]
fn a_gradebook_keeps_the_excusals_hand_ins_and_students_that_it_is_silent_on() {
    let space = course();
    space.import(
        "marks",
        "course,student,assessment,submitted,mark,excused\nC,1,Essay,,,yes\nC,2,Essay,2026-04-01,,\n\
         C,3,Essay,,,yes\nC,4,Essay,2026-04-02,61,\nC,1,Lab,2026-04-03,,\nC,1,Renamed,,5,",
    );
    let said =
        notes(&space, "marks", "Name,Essay\nAda Example,-\nBo Sample,\nCy Third,70\nDi Twin,9", "");
    assert!(said.contains("kept 2 stored rows"), "{said}");
    assert_eq!(
        stored(&space, "student, assessment, submitted, mark, is_excused FROM marks"),
        [
            "1|Essay|||1",
            "1|Lab|2026-04-03||0",
            "2|Essay|2026-04-01||0",
            "3|Essay||70|0",
            "4|Essay|2026-04-02|61|0"
        ]
    );
    space.import("outcomes", "course,student,result\nC,2,w\nC,3,w\nC,4,w");
    notes(&space, "outcomes", "Student ID,Essay,Total\n1,5,70\n2,1,12\n3,,", "");
    assert_eq!(
        stored(&space, OUTCOMES),
        ["1|70|", "2|12|withdrawn", "3||withdrawn", "4||withdrawn"]
    );
}

#[test]
fn final_marks_and_results_are_found_in_tables_of_any_shape() {
    let space = course();
    let scaled =
        "Student ID,Essay,Exam,Overall\nOut of,20,40,60\n1,18,30,48\n2,4,20,24\nAverage,11,25,36";
    let both = "First name,Last name,Course total (Real),Course total (Percentage)\n\
        Ada,Example,160,80.00 %\nBo,Sample,80,40.00 %";
    let dutch = "Voornaam,Achternaam,Opdracht: Essay (Echt),Cursustotaal (Echt),Laatste download\n\
        Ada,Example,1,80,1790000000\nBo,Sample,2,40,1790000000";
    let marks = ["1|80|", "2|40|"];
    for (text, options, expected) in [
        (scaled, "--map mark=Overall", marks),
        (&scaled.replace("Overall", "Final mark"), "", marks),
        ("student,mark\n1,80\n2,40\nAverage,60", "", marks),
        ("Student,Final mark\nAda Example,80\nBo Sample,40", "", marks),
        ("Student ID,Score,Total\n1,55,80\n2,30,40", "", marks),
        (both, "--out-of 200", marks),
        ("student,mark\n1,80%\n2,80", "--out-of 200", marks),
        (dutch, "", marks),
        ("Student ID,Overall,Result\n1,80,Pass\n2,40,Fail", "", ["1|80|pass", "2|40|fail"]),
        ("Student ID,Grade\n1,Pass\n2,Fail", "", ["1||pass", "2||fail"]),
        ("Name,Grade\nAda Example,Pass\nBo Sample,Fail", "", ["1||pass", "2||fail"]),
        ("Student ID,Final mark\n1,80\n2,W", "", ["1|80|", "2||withdrawn"]),
        ("Student ID,Essay,Total\n1,5,80\n2,W,W", "", ["1|80|", "2||withdrawn"]),
    ] {
        space.import("outcomes", "course,student,mark\nC,1,2\nC,2,2");
        notes(&space, "outcomes", text, options);
        assert_eq!(stored(&space, OUTCOMES), expected, "{text}");
    }
    space.write("g.csv", "Student ID,Grade\n1,A\n2,F");
    space.fails("import outcomes g.csv --course C", 1, "has no course total or result");

    // As a gradebook, neither would keep the student who is on no roster.
    for text in
        ["course,student,mark,result,Exam 1\nC,1,80,,5\nC,max,40,,6", "student,mark\n1,80\nmax,40"]
    {
        let said = notes(&space, "outcomes", text, "");
        assert!(said.contains("lacks 1 student with an outcome, such as 'max'"), "{said}");
        assert_eq!(stored(&space, OUTCOMES), ["1|80|", "max|40|"]);
    }
}

#[test]
fn a_column_of_numbers_is_read_or_named() {
    let dutch = "Voornaam,Achternaam,Opdracht: Essay (Echt),Cursustotaal (Echt),Laatste download\n\
        Ada,Example,7,80,1790000000";
    for (text, expected, unread) in [
        ("student,assessment,Points,Tries\n1,A,7,2", &["A|7"][..], "'Tries'"),
        ("student,assessment,Score,Age\n1,940,7,20", &["940|7"], "'Age'"),
        ("Student ID,Age,Assessment,Exam\n1,20,70,60", &["Assessment|70", "Exam|60"], "'Age'"),
        (
            "student,Mean and variance quiz,Sum rule test,Quiz total,Total of the tests\n1,7,8,7,8",
            &["Mean and variance quiz|7", "Sum rule test|8"],
            "'Quiz total', 'Total of the tests'",
        ),
        (dutch, &["Opdracht: Essay|7"], "'Cursustotaal (Echt)'"),
        (&dutch.replace(": ", ":"), &["Opdracht:Essay|7"], "'Cursustotaal (Echt)'"),
    ] {
        let space = course();
        let said = notes(&space, "marks", text, "");
        assert!(said.contains(&format!("did not read the numbers in {unread}\"")), "{said}");
        assert_eq!(stored(&space, "assessment, mark FROM marks"), expected);
    }
}

#[test]
fn a_course_over_new_year_gives_each_date_its_year() {
    let space = Workspace::new();
    space.write("t.csv", "assessment,due\nA,20 Nov\nB,5 March\nResit,2 May");
    space.fails("import assessments t.csv --course C --year 2026", 1, "both sides of New Year");
    space.import("courses", "course,module,start,end\nC,M,2026-11-02,2027-03-19");
    for year in [2026, 2027] {
        space.run(&format!("import assessments t.csv --course C --year {year}"));
        let expected = ["2026-11-20", "2027-03-05", "2027-05-02"];
        assert_eq!(stored(&space, "due FROM assessments"), expected);
    }
}

#[test]
fn a_dry_run_says_what_would_happen_and_changes_nothing() {
    let empty = Workspace::new();
    let today = Utc::now().date_naive();
    let events = &format!("student,course,time\n1,C,{today}\n");
    empty.write("e.csv", events);
    empty.write("r.csv", ROSTER);
    assert_eq!(empty.json("import events e.csv --dry-run")["counted"], 1);
    assert_eq!(
        empty.json("import roster r.csv --dry-run")["preview"]["tables"]["roster"]["added"],
        5
    );
    assert!(!empty.path("weekwise.db").exists());

    let space = Workspace::new();
    space.import("courses", &running("C"));
    space.import("roster", ROSTER);
    space.import("events", events);
    let before = stored(&space, "* FROM roster");
    space.write(
        "r.csv",
        "course,student,name,withdrawn\nC,3,Cy Third,\nC,4,Di Twin,2026-04-01\nC,6,New,",
    );
    let expected = "4 students would become withdrawn\nroster: 1 to add, 4 to change, 0 to remove, 1 unchanged\n";
    assert!(space.run("import roster r.csv --dry-run").starts_with(expected));
    let saved = space.json("import roster r.csv --dry-run --replace");
    assert_eq!(
        (&saved["withdrawn"], &saved["preview"]["tables"]["roster"]["removed"]),
        (&json!(1), &json!(3))
    );
    space.write("e.csv", format!("{events}2,C,{today}\n"));
    let tally = space.json("import events e.csv --dry-run");
    assert_eq!((&tally["counted"], &tally["duplicate"]), (&json!(1), &json!(1)));
    assert_eq!((stored(&space, "* FROM roster"), space.events_in("C")), (before, 1));
    space.run("import roster r.csv");
    assert_eq!(stored(&space, "count(withdrawn) FROM roster"), ["4"]);
}

#[test]
fn ids_of_another_system_give_nobody_anothers_mark() {
    let space = course();
    space
        .write("g.csv", "Student ID,Name,Essay\n2,Ada Example,70\n3,Bo Sample,60\n1,Cy Third,50\n");
    space.run("import marks g.csv --course C");
    assert_eq!(stored(&space, "student, mark FROM marks"), ["1|70", "2|60", "3|50"]);
}
