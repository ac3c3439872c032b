//! The lab commands, through the binary, on simulated tables.

mod support;

use rand::RngExt;
use serde_json::{Value, json};
use support::Workspace;

/// A student passes with over 9 hours, unless in group c. Shoe size is noise.
fn rows() -> Vec<[String; 4]> {
    let row = |row: usize| {
        let (hours, group) = (row % 20, ["a", "b", "c"][row % 3]);
        let mark = if hours > 9 && group != "c" { 60 + row % 7 } else { 30 + row % 11 };
        [hours.to_string(), group.into(), (36 + row % 7).to_string(), mark.to_string()]
    };
    (0..180).map(row).collect()
}

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    let body: String = rows().iter().map(|row| row.join(",") + "\n").collect();
    workspace.write("t.csv", format!("hours,group,shoe,mark\n{body}"));
    let header = "@relation t\n@attribute hours real\n@attribute group {a,b,c}\n\
                  @attribute shoe real\n@attribute mark real\n@data\n";
    workspace.write("t.arff", format!("{header}{body}"));
    workspace
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn a_tree_predicts_another_table() {
    let workspace = workspace();
    workspace.write("new.csv", "shoe,group,hours\n40,a,15\n40,c,15\n40,b,2\n40,never seen,15\n");
    let call = "lab tree t.csv --target mark --cut 50 --predict new.csv";
    let tree = workspace.json(call);
    assert_eq!((&tree["leaves"], &tree["size"]), (&json!(4), &json!(6)));
    assert_eq!(tree["predictions"], json!(["50 or more", "below 50", "below 50", "50 or more"]));
    let text = workspace.run(&format!("{call} --rules --svg tree.svg"));
    assert!(text.contains("IF hours > 9 AND group = c THEN below 50 (30 of 30)"), "{text}");
    assert!(workspace.read("tree.svg").contains("hours &lt;= 9"));
}

#[test]
fn csv_arff_and_xlsx_give_the_same_tree() {
    let workspace = workspace();
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["hours", "group", "shoe", "mark"]).unwrap();
    sheet.write_row_matrix(1, 0, rows()).unwrap();
    workbook.save(workspace.path("t.xlsx")).unwrap();
    let tree = |file| workspace.json(&format!("lab tree {file} --target mark --cut 35,50"));
    assert_eq!(tree("t.arff"), tree("t.csv"));
    assert_eq!(tree("t.xlsx"), tree("t.csv"));
}

#[test]
fn compare_prints_the_majority_beside_the_learners() {
    let call = "lab compare t.csv --target mark --cut 50 --learners c45 --folds 5 --repeats 2";
    let compared = workspace().json(call);
    assert_eq!(each(&compared["learners"], "name"), json!(["c45"]));
    assert_eq!(each(&compared["learners"], "accuracy"), json!([1.0]));
    assert!(compared["learners"][0]["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(compared["majority"], json!({ "accuracy": 2.0 / 3.0, "auc": 0.5 }));
    let blind = workspace().json(&format!("{call} --ignore hours,group"));
    assert!(blind["learners"][0]["auc"].as_f64().unwrap() < 0.6);
}

#[test]
fn select_names_the_columns_that_matter_at_any_thread_count() {
    let workspace = workspace();
    let call = "lab select t.csv --target mark --cut 50 --runs 3";
    let selection = workspace.json(call);
    assert_eq!(each(&selection["features"], "adoption"), json!([1.0, 1.0, 0.0]));
    assert_eq!(each(&selection["features"], "significant"), json!([true, true, false]));
    for (key, value) in [("held_out_accuracy", 1), ("mean_features", 2), ("evaluations", 21)] {
        assert_eq!(selection[key].as_f64(), Some(value.into()), "{key}");
    }
    let text = workspace.run(&format!("{call} --threads 1"));
    assert!(text.contains("Significant: hours; group.") && text.contains("* Chosen."), "{text}");
    assert_eq!(text, workspace.run(&format!("{call} --threads 3")));
}

#[test]
fn an_unsuitable_table_is_refused_with_the_cause() {
    let workspace = workspace();
    workspace.write("short.csv", "a,y\n1,p\n2,q\n");
    for command in ["tree", "compare", "select"] {
        let refused = |call: &str, why| workspace.fails(&format!("lab {command} {call}"), 1, why);
        refused("t.csv --target grade", "has no column \"grade\"; it has \"hours\"");
        refused("t.csv --target mark --cut 500", "only one class, \"below 500\"");
        refused("t.csv --target mark --ignore hours,group,shoe", "no columns");
        refused("t.csv --target group --cut 1", "row 2, column \"group\": \"a\" must be a number");
        refused("short.csv --target y", "too few rows");
        refused("none.csv --target y", "cannot read none.csv");
    }
    workspace.fails("lab select t.csv --target mark --runs 0", 2, "--runs");
    workspace.fails("lab compare t.csv --target mark --cut nan", 2, "must be a number");
}

#[test]
fn compare_gives_every_learner_in_three_modes_at_any_thread_count() {
    let workspace = workspace();
    let call = "lab compare t.csv --target mark --cut 35,50 --folds 3 --split 60";
    let compared = workspace.json(call);
    let learners = compared["learners"].as_array().unwrap();
    assert_eq!(learners.len(), 9);
    for (mode, rows) in [("cross_validation", 180.0), ("split", 72.0), ("training_set", 180.0)] {
        for learner in learners {
            let confusion: [[f64; 3]; 3] =
                serde_json::from_value(learner[mode]["confusion"].clone()).unwrap();
            let correct = (0..3).map(|class| confusion[class][class]).sum::<f64>();
            assert_eq!(confusion.as_flattened().iter().sum::<f64>(), rows);
            assert_eq!(learner[mode]["accuracy"], correct / rows);
            assert_eq!(learner["auc"], learner["cross_validation"]["auc"]);
        }
    }
    let untimed = |threads| {
        let text = workspace.run(&format!("{call} --threads {threads}"));
        text.split_once("in full").unwrap().1.to_owned()
    };
    let text = untimed(1);
    assert!(
        text.contains("training set, which flatters") && text.contains("as below 35"),
        "{text}"
    );
    assert_eq!((text.matches("majority").count(), text), (3, untimed(3)));
}

#[test]
fn compare_shows_what_dropping_outliers_changes() {
    let workspace = workspace();
    let call = "lab compare t.csv --target mark --cut 50 --learners c45 --drop-outliers";
    let dropped = &workspace.json(&format!("{call} 118"))["learners"][0];
    assert_eq!(dropped["with_outliers"]["accuracy"], 1.0);
    assert!(dropped["accuracy"].as_f64().unwrap() < 1.0);
    workspace.fails(&format!("{call} 119"), 1, "cannot drop 119 outliers from 119 training rows");
}

/// Simulated answers. Active students took "build"; the others "draw" if visual, or else "read".
fn answers(students: usize) -> String {
    let mut random = weekwise::learn::random(1, 0);
    let mut text: String = (1..=44).map(|question| format!("Q{question},")).collect();
    text += "course\n";
    for _ in 0..students {
        let leanings: [bool; 4] = random.random();
        for leaning in leanings.into_iter().cycle().take(44) {
            text += if random.random_bool(0.85) == leaning { "a," } else { "b," };
        }
        text +=
            [["read\n", "draw\n"][usize::from(leanings[2])], "build\n"][usize::from(leanings[0])];
    }
    text
}

#[test]
fn advise_scores_simulated_answers_and_names_a_course() {
    let workspace = Workspace::new();
    workspace.write("past.csv", answers(256));
    let row = |four: &str| format!("{}\n", four.repeat(11));
    workspace.write("new.csv", answers(0) + &row("A,b,b,,") + &row("b,a,a,b,"));
    let call = "lab advise past.csv --target course --predict new.csv";
    for call in [call.to_owned(), format!("{call} --keep-answers")] {
        let advised = workspace.json(&call);
        let scores = json!([[11.0, -11.0, -11.0, null], [-11.0, 11.0, 11.0, -11.0]]);
        assert_eq!(each(&advised["students"], "scores"), scores);
        assert_eq!(each(&advised["students"], "course"), json!(["build", "draw"]));
        assert!(advised["held_out_accuracy"].as_f64().unwrap() > 0.9);
        assert!(advised["majority_accuracy"].as_f64().unwrap() < 0.6);
    }
    assert!(workspace.run(call).contains("IF active-reflective"));
    workspace.fails(&format!("{call} --answers item"), 1, "there is no column \"item1\"");
    workspace.write("new.csv", answers(0) + &row("a,c,a,a,"));
    workspace.fails(call, 1, "cannot score new.csv: column \"Q2\" has \"c\"");
    workspace.write("new.csv", answers(0) + &row("yes,no,no,no,"));
    workspace.fails(call, 1, "data row 1 has no answer");
}

#[test]
fn outliers_count_rows_from_one_with_or_without_a_target() {
    let workspace = workspace();
    let table = workspace.read("t.csv").replacen('\n', "\n3,a,40,\n3,z,99,55\n", 1);
    workspace.write("t.csv", table);
    assert_eq!(workspace.json("lab outliers t.csv -k 1")["rows"], json!([2]));
    let call = "lab outliers t.csv -k 1 --target mark --cut 50 --ignore hours";
    assert_eq!(workspace.json(call)["outliers"][0]["class"], "50 or more");
    assert!(workspace.run(call).contains("2    group = z (1), shoe = 99 (1)"));
    workspace.fails("lab outliers t.csv -k 182", 1, "cannot find 182 outliers among 182 rows");
    workspace.fails("lab outliers t.csv --ignore hours,group,shoe,mark", 1, "no columns");
    workspace.fails("lab outliers t.csv --cut 5", 2, "--target");
}

#[test]
fn clusters_come_with_rules_and_meet_the_network() {
    let workspace = workspace();
    let alone = workspace.json("lab clusters t.csv --ignore group,shoe,mark");
    assert_eq!((&alone["outcomes"], &alone["rule_agreement"]), (&json!(null), &json!(1.0)));
    assert_ne!(alone["clusters"][0], alone["clusters"][19]);
    assert!(alone["rules"][0].as_str().unwrap().starts_with("IF hours <= "));

    let call = "lab clusters t.csv -k 3 --target mark --cut 50 --ignore shoe";
    let judged = workspace.json(call);
    assert_eq!(judged["outcomes"]["better"], "network");
    let counts: Vec<[f64; 2]> =
        serde_json::from_value(judged["outcomes"]["by_cluster"].clone()).unwrap();
    assert_eq!((counts.len(), counts.iter().map(|it| it[1]).sum()), (3, 60.0));
    assert!(workspace.run(call).contains("majority class  0.667"));
}
