//! `weekwise analyse`, and what a cycle publishes.

use std::os::unix::fs::PermissionsExt;

use crate::support::Workspace;
use crate::{AS_OF, simulated};

#[test]
fn a_cycle_gives_flags_significant_weeks_and_a_private_report() {
    let (space, finished, running) = simulated("native");
    let cycle = space.json(&format!("analyse --as-of {AS_OF}"));
    let [result] = cycle["courses"].as_array().unwrap().as_slice() else { panic!("{cycle}") };
    assert_eq!((result["state"].as_str(), result["week"].as_i64()), (Some("scored"), Some(8)));
    let report = result["report"].as_str().unwrap();
    assert!(
        space.read(report).contains("Simulated data")
            && space.read("weekwise-reports/index.html").contains(&running)
    );
    for file in [report, "weekwise.db"] {
        assert_eq!(space.path(file).metadata().unwrap().permissions().mode() & 0o077, 0, "{file}");
    }

    let flags = space.json(&format!("flags {running}"));
    let students = flags["students"].as_array().unwrap();
    let risks: Vec<f64> = students.iter().map(|it| it["risk"].as_f64().unwrap()).collect();
    assert!(flags["week"] == 8 && flags["simulated"] == true && risks.is_sorted_by(|a, b| a >= b));
    assert_eq!(students.iter().filter(|it| it["band"] == "high").count(), result["bands"]["high"]);
    let tutor = students[0]["tutor"].as_str().unwrap();
    space.run(&format!("report {running} --tutor {} --out group.csv", tutor.to_uppercase()));
    assert_eq!(
        space.read("group.csv").lines().count() - 1,
        students.iter().filter(|it| it["tutor"] == tutor).count()
    );
    space.fails(&format!("flags {running} --tutor nobody@example.org"), 1, "has the tutor");

    let found = space.json(&format!("significant {}", running.split('-').next().unwrap()));
    assert!(
        found["courses"][0] == finished
            && found["held_out_accuracy"].is_f64()
            && found["blocks"].is_array()
    );
}

#[test]
fn the_result_does_not_depend_on_threads_or_input_order() {
    let (space, _, running) = simulated("native");
    let (shuffled, ..) = simulated("native");
    let backwards: Vec<String> =
        shuffled.read("events.jsonl").lines().rev().map(str::to_owned).collect();
    shuffled.write("events.jsonl", backwards.join("\n"));
    std::fs::remove_file(shuffled.path("weekwise.db")).unwrap();
    for file in [
        "outcomes outcomes.csv",
        "marks marks.csv",
        "events events.jsonl",
        "assessments assessments.csv",
        "roster roster.csv",
        "courses courses.csv",
    ] {
        shuffled.run(&format!("import {file}"));
    }
    space.run(&format!("report {running} --week 6 --out report.json --threads 1"));
    shuffled.run(&format!("report {running} --week 6 --out report.json --threads 3"));
    assert!(space.read("report.json") == shuffled.read("report.json"));
}

#[test]
fn a_broken_course_stops_no_other_and_keeps_its_last_result() {
    let (space, _, running) = simulated("native");
    space.import("courses", "course,module,start,end\nEMPTY,NEW,2026-04-01,2026-07-01");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let file = format!("weekwise-reports/{running}.html");
    let good = space.read(&file);

    let store = space.store();
    store.execute("UPDATE days SET counts = x'ff' WHERE course = ?", [&running]).unwrap();
    let output = space.command(&format!("analyse --as-of {AS_OF} --json")).output().unwrap();
    let cycle: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let (empty, broken) = (&cycle["courses"][0], &cycle["courses"][1]);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        empty["state"] == "unscored" && empty["reason"].as_str().unwrap().contains("any activity"),
        "{empty}"
    );
    assert!(
        broken["state"] == "failed" && broken["reason"].as_str().unwrap().contains("damaged"),
        "{broken}"
    );
    assert!(space.read(&file) == good);
}

#[test]
fn the_demo_finds_the_planted_weeks_and_leaves_the_real_store_alone() {
    let space = Workspace::new().with("STORE", "real.db");
    let text = space.run("demo --once");
    assert!(text.starts_with("Simulated data") && text.contains(" 0 rejected"), "{text}");
    let numbers = |text: &str| -> Vec<i32> {
        text.split([' ', ',', ')']).filter_map(|word| word.parse().ok()).collect()
    };
    let findings: Vec<_> =
        text.lines().filter_map(|line| line.split_once("(the simulator planted")).collect();
    let found = findings.iter().map(|(found, planted)| {
        numbers(planted).iter().filter(|week| numbers(found).contains(week)).count()
    });
    // The simulated events depend on today's date, so one miss in nine is allowed for.
    assert!(findings.len() == 3 && found.sum::<usize>() >= 8, "{text}");
    assert!(
        space.read("weekwise-demo/index.html").contains("Simulated data")
            && !space.path("real.db").exists()
    );
}

#[test]
fn a_look_at_the_past_never_replaces_the_current_flags() {
    let space = Workspace::new();
    let today = chrono::Utc::now().date_naive();
    let day = |offset| today + chrono::TimeDelta::days(offset);
    space.import("courses", &format!("course,module,start,end\nC,M,{},{}", day(-31), day(30)));
    assert_eq!(space.json("analyse")["courses"][0]["published"], true);
    assert_eq!(
        space.json(&format!("analyse --as-of {}", day(-14)))["courses"][0]["published"],
        false
    );
    space.fails(
        &format!("serve --listen 127.0.0.1:0 --as-of {}", day(-14)),
        2,
        "would replace the current flags of C",
    );
}
