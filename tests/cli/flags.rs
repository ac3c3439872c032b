//! `weekwise flags` and `weekwise backtest`.

use chrono::{NaiveDate, TimeDelta};
use serde_json::{Value, json};

use crate::support::Workspace;
use crate::{AS_OF, import_simulated};

const WEEK: i64 = 5;

/// Two modules with three terms each, and the first module's middle course.
fn university() -> (Workspace, String) {
    let space = Workspace::new().with_quick_search();
    space.run(&format!("simulate --out . --modules 2 --terms 2 --students 120 --as-of {AS_OF}"));
    let courses = space.read("courses.csv");
    let mut ids: Vec<&str> = courses
        .lines()
        .filter(|line| line.starts_with("STAT1"))
        .map(|line| line.split(',').next().unwrap())
        .collect();
    ids.sort();
    let middle = ids[1].to_owned();
    (space, middle)
}

/// Rewrites a table. `change` gets each row as an object, and keeps it by returning true.
fn edit(space: &Workspace, file: &str, mut change: impl FnMut(&mut Value) -> bool) {
    let mut reader = csv::Reader::from_path(space.path(file)).unwrap();
    let header = reader.headers().unwrap().clone();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&header).unwrap();
    for record in reader.records() {
        let mut row = Value::from_iter(header.iter().zip(&record.unwrap()));
        if change(&mut row) {
            writer.write_record(header.iter().map(|name| row[name].as_str().unwrap())).unwrap();
        }
    }
    space.write(file, writer.into_inner().unwrap());
}

#[test]
fn nothing_after_a_week_changes_its_flags() {
    let ((original, course), (changed, _)) = (university(), university());
    let mut ends = std::collections::HashMap::new();
    let mut start = NaiveDate::MIN;
    edit(&changed, "courses.csv", |row| {
        ends.insert(row["course"].to_string(), row["end"].as_str().unwrap().to_owned());
        if row["course"] == course {
            start = row["start"].as_str().unwrap().parse().unwrap();
        }
        true
    });
    let next_day = (start + TimeDelta::weeks(WEEK)).to_string();
    let is_later = |date: &Value| date.as_str().unwrap() >= next_day.as_str();
    let mut number = 0;
    let mut one_in = |every| {
        number += 1;
        number % every == 0
    };

    // Later clicks and hand-ins vanish, and everyone does new things on the very next day.
    let mut events = String::new();
    let mut students = std::collections::BTreeSet::new();
    for event in changed.read("events.jsonl").lines().map(|line| line.parse::<Value>().unwrap()) {
        let time: chrono::DateTime<chrono::Utc> = event["time"].as_str().unwrap().parse().unwrap();
        if !is_later(&json!(time.with_timezone(&chrono_tz::Europe::London).date_naive())) {
            events += &format!("{event}\n");
        }
    }
    edit(&changed, "roster.csv", |row| {
        if row["course"] == course {
            students.insert(row["student"].as_str().unwrap().to_owned());
        }
        let is_enrolled = row["withdrawn"] == "" || is_later(&row["withdrawn"]);
        if row["course"] == course && is_enrolled && !is_later(&row["enrolled"]) {
            row["withdrawn"] = json!(if one_in(3) { next_day.as_str() } else { "" });
        }
        true
    });
    for (index, student) in students.iter().enumerate() {
        let fact = ["withdrew", "enrolled", "handed_in", "marked"][index % 4];
        let click =
            json!({"student": student, "course": course, "time": next_day, "count": index + 1});
        let fact = json!({"student": student, "course": course, "time": next_day, "fact": fact, "assessment": "new", "mark": index});
        events += &format!("{click}\n{fact}\n");
    }
    changed.write("events.jsonl", events);
    edit(&changed, "marks.csv", |row| {
        if is_later(&row["marked"]) {
            row["mark"] = json!("3");
        }
        !is_later(&row["submitted"])
    });
    edit(&changed, "outcomes.csv", |row| {
        if ends[&row["course"].to_string()] >= next_day {
            (row["mark"], row["result"]) =
                (json!(""), json!(if one_in(2) { "pass" } else { "fail" }));
        }
        true
    });
    import_simulated(&original, "native");
    import_simulated(&changed, "native");
    changed
        .import("courses", &format!("course,module,start,end\nLATER,STAT1,{next_day},{next_day}"));
    changed.import("outcomes", "course,student,result\nLATER,a,fail");

    let flags = |space: &Workspace, week| space.json(&format!("flags {course} --week {week}"));
    assert!(flags(&original, WEEK)["basis"]["model"].is_object());
    assert!(flags(&original, WEEK) == flags(&changed, WEEK));
    assert!(flags(&original, WEEK + 1) != flags(&changed, WEEK + 1));
}

#[test]
fn a_backtest_measures_the_live_flags_and_writes_a_card() {
    let (space, course) = university();
    import_simulated(&space, "native");
    let card =
        space.json(&format!("backtest {course} --weeks 8,2 --out card.html --inputs inputs"));
    let week = &card["weeks"][1];
    assert!(
        card["weeks"][0]["week"] == 2 && week["baselines"].as_array().unwrap().len() == 3,
        "{card}"
    );
    assert!(space.read("card.html").contains("Simulated data"));
    assert_eq!(space.read("inputs/week-8-scored.csv").lines().count() - 1, week["students"]);

    let mut at_risk = std::collections::HashSet::new();
    edit(&space, "outcomes.csv", |row| {
        row["course"] == course
            && row["result"] != "pass"
            && at_risk.insert(row["student"].to_string())
    });
    let flags = space.json(&format!("flags {course} --week 8"));
    let (mut failed, mut passed) = (Vec::new(), Vec::new());
    for flag in flags["students"].as_array().unwrap() {
        (if at_risk.contains(&flag["student"].to_string()) { &mut failed } else { &mut passed })
            .push(flag["risk"].as_f64().unwrap());
    }
    let wins: f64 = failed
        .iter()
        .flat_map(|a| passed.iter().map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0))
        .sum();
    let auc = wins / (failed.len() * passed.len()) as f64;
    assert!(
        auc > week["baselines"][1]["auc"].as_f64().unwrap()
            && (week["auc"].as_f64().unwrap() - auc).abs() < 1e-9,
        "{auc} {week}"
    );
}
