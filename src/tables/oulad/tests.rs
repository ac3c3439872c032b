use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use tempfile::TempDir;

use super::*;
use crate::domain::{Event, Kind};
use crate::tables::reference::{self, TableKind};

const HEADER: &str = "code_module,code_presentation,id_student,id_site,date,sum_click";

/// A made-up data set in the published layout.
fn folder() -> TempDir {
    let files = [
        (
            "courses",
            "code_module,code_presentation,module_presentation_length\nZ,2020J,10\nZ,2021B,28",
        ),
        ("vle", "id_site,activity_type\n1,forumng\n2,homepage"),
        (
            "assessments",
            "code_module,code_presentation,id_assessment,date,weight\nZ,2020J,5,4,20\nZ,2020J,6,?,100",
        ),
        (
            "studentAssessment",
            "id_assessment,id_student,date_submitted,is_banked,score\n5,7,3,0,?\n5,8,-1,1,70",
        ),
        (
            "studentRegistration",
            "code_module,code_presentation,id_student,date_registration,date_unregistration\n\
             Z,2020J,7,?,\nZ,2020J,8,-2,-5",
        ),
        (
            "studentInfo",
            "code_module,code_presentation,id_student,gender,region,highest_education,imd_band,\
             age_band,num_of_prev_attempts,studied_credits,disability,final_result\n\
             Z,2020J,7,F,,,?,,,,,Distinction\nZ,2020J,8,M,,,,,,,,Withdrawn",
        ),
    ];
    let dir = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(dir.path().join(format!("{name}.csv")), text).unwrap();
    }
    dir
}

fn clicks(rows: &[&str]) -> Vec<Result<Event, ClickError>> {
    let text = format!("{HEADER}\r\n{}", rows.join("\r\n"));
    read_clicks(folder().path(), text.as_bytes()).unwrap().collect()
}

#[test]
fn the_tables_take_the_oddities() {
    let tables = read_tables(folder().path()).unwrap();
    let rows = TableKind::ALL.map(|kind| {
        let mut bytes = Vec::new();
        reference::write(kind, &tables, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap().lines().skip(1).collect::<Vec<_>>().join(" ")
    });
    let expected = [
        "Z-2020J,Z,2020-10-01,2020-10-10,,,,40,no Z-2021B,Z,2021-02-01,2021-02-28,,,,40,no",
        "Z-2020J,7,student,,,,,,F Z-2020J,8,student,,,,2020-09-26,2020-09-26,M",
        "Z-2020J,5,2020-10-05,20 Z-2020J,6,,100",
        "Z-2020J,7,5,2020-10-04,,,,no Z-2020J,8,5,2020-09-30,70,2020-09-30,,no",
        "Z-2020J,7,,pass Z-2020J,8,,withdrawn",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_bad_row_costs_only_itself() {
    let long = "9".repeat(10_000);
    let results = clicks(&[
        "Z,2020J,\"7,1,0",
        "",
        &long,
        "Y,2020J,7,1,0,1",
        "Z,2020J,7,3,0,1",
        "Z,2020J,?,1,0,1",
        "Z,2020J,7,1,99999999999,1",
        "Z,2020J,7,1,0,0",
        "\"Z\",\"2020J\",\"7\",\"1\",\"-10\",\"4\"",
    ]);
    let lines = results.iter().filter_map(|result| match result {
        Err(ClickError::BadRow { line, .. }) => Some(*line),
        _ => None,
    });
    assert_eq!(lines.collect::<Vec<_>>(), [2, 4, 5, 6, 7, 8, 9]);
    let event = results[7].as_ref().unwrap();
    assert_eq!((event.course.as_str(), event.student.as_str()), ("Z-2020J", "7"));
    assert_eq!(
        (event.day, event.kind, event.count),
        ("2020-09-21".parse().unwrap(), Kind::Forum, 4)
    );
}

#[test]
fn equal_rows_are_separate_events_in_any_order() {
    let mut rows = ["Z,2020J,7,1,0,1", "Z,2020J,7,1,0,2", "Z,2020J,7,2,0,1"].repeat(3);
    let events = |rows: &[&str]| -> BTreeSet<_> {
        clicks(rows).into_iter().flatten().map(|it| (it.fingerprint, it.kind, it.count)).collect()
    };
    let expected = events(&rows);
    assert_eq!(expected.len(), 9);
    for seed in 0..10 {
        rows.shuffle(&mut rand_pcg::Pcg64Mcg::seed_from_u64(seed));
        assert_eq!(events(&rows), expected);
    }
}

#[test]
fn missing_files_and_columns_are_named() {
    let dir = folder();
    let error = read_clicks(dir.path(), &b"code_module,code_presentation\n"[..]).err().unwrap();
    assert_eq!(error.problems[0].column.as_deref(), Some("id_student"));
    let error = read_tables(&dir.path().join("absent")).unwrap_err();
    assert!(error.table.ends_with("courses.csv"));
}
