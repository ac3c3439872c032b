use std::sync::Arc;

use super::*;
use crate::analysis::testing::{cohort, course, with_bench};
use crate::analysis::{risk, significant};
use crate::tables::Table;

const HOSTILE: &str = "=1+1<script>alert(\"é\")</script>";

fn report() -> CourseReport {
    let past = Arc::new(risk::Past::new(cohort(course(2024, 8), 200, &[2, 6])));
    let history = risk::History { pooled: vec![past.clone()], own: vec![past.clone()] };
    let mut running = cohort(course(2025, 8), 30, &[]);
    running.course.title = Some(HOSTILE.to_owned());
    running.students.iter_mut().for_each(|student| student.name = Some(HOSTILE.to_owned()));
    let running = running.known_on(running.course.calendar.last_day(4));
    with_bench(|bench| {
        let weeks = significant::of_module(&"M".into(), std::slice::from_ref(&past.cohort), bench);
        CourseReport::new(&running, 4, risk::score(&running, 4, &history, bench), weeks)
    })
}

#[test]
fn the_page_stands_alone_and_keeps_text_as_text() {
    let html = report().html().unwrap();
    for expected in [
        "Simulated data",
        "Week 4 of 8",
        "22 Mar to 28 Mar 2025",
        "Coming up: week 6",
        "<svg class=\"plot\"",
    ] {
        assert!(html.contains(expected), "no {expected}");
    }
    assert_eq!(html.matches("class=\"spark\"").count(), 30);
    for unwanted in ["<script", "src=", "href=", "NaN", "inf\""] {
        assert!(!html.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn a_name_is_never_a_formula() {
    let report = report();
    let csv = sheet::flags_csv(&report).unwrap();
    let first_row = csv::Reader::from_reader(csv.as_slice()).into_records().next().unwrap();
    assert_eq!(first_row.unwrap()[3], format!("'{HOSTILE}"));
    let workbook = Table::from_bytes("flags", &sheet::flags_xlsx(&report).unwrap(), &[]).unwrap();
    assert_eq!(workbook.rows[0].cells[3], HOSTILE);
}

#[test]
fn a_report_survives_storage() {
    let report = report();
    assert_eq!(
        serde_json::from_str::<CourseReport>(&serde_json::to_string(&report).unwrap()).unwrap(),
        report
    );
}

#[test]
fn file_names_stay_in_their_folder_and_apart() {
    assert_eq!(file_name(&"AAA-2014J".into()), "AAA-2014J.html");
    assert_eq!(file_name(&"../a b".into()), "~2E~2E~2Fa~20b.html");
    assert_ne!(file_name(&"index".into()), "index.html");
    let long = |end: &str| file_name(&format!("{}{end}", "é".repeat(200)).as_str().into());
    assert!(long("a") != long("b") && long("a").len() < 200);
}
