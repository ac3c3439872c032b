//! The lab commands, through the binary, on simulated tables.

mod support;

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
