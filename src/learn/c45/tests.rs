use rand::RngExt;

use super::*;
use crate::learn::validation::stratified_folds;
use crate::learn::{Column, ColumnKind, Dataset, random, simulated};

fn nominal(name: &str, names: &[&str], values: &[u8]) -> Column {
    let kind = ColumnKind::Nominal(names.iter().map(|name| name.to_string()).collect());
    Column { name: name.into(), kind, values: values.iter().map(|&v| v.into()).collect() }
}

/// Three kinds of student: the first passes by hours, the second passes and the third fails.
fn students() -> Dataset {
    let kind = nominal("kind", &["a", "b", "c", "unseen"], &[[0; 8], [1; 8], [2; 8]].concat());
    let hours = (0..24).map(|row| f64::from(row % 8 * 10)).collect();
    let labels = [[0, 0, 0, 1, 1, 1, 1, 1], [1; 8], [0; 8]].concat();
    let classes = vec!["fail".into(), "pass".into()];
    Dataset::new(vec![kind, Column::numeric("hours", hours)], labels, classes)
}

fn fit(data: &Dataset) -> Tree {
    Tree::fit(data, &Options::default())
}

#[test]
fn draws_a_tree_as_text_and_rules() {
    let tree = fit(&students());
    assert_eq!(
        tree.to_string(),
        "kind = a\n|   hours <= 20: fail (3 of 3)\n|   hours > 20: pass (5 of 5)\n\
         kind = b: pass (8 of 8)\nkind = c: fail (8 of 8)\nkind = unseen: pass (0 of 0)\n"
    );
    assert_eq!((tree.leaves(), tree.size()), (5, 7));
    assert_eq!(tree.rules().len(), 4);
    assert_eq!(tree.rules()[1].to_string(), "IF kind = a AND hours > 20 THEN pass (5 of 5)");
    assert_eq!(tree.path(&[0.0, 25.0]), tree.rules()[1]);
}

#[test]
fn a_missing_value_goes_down_every_branch() {
    let tree = fit(&students());
    assert!((tree.probabilities(&[f64::NAN, 0.0])[1] - 1.0 / 3.0).abs() < 1e-12);
    assert_eq!(tree.probabilities(&[3.0, 0.0]), [11.0 / 24.0, 13.0 / 24.0]);
    assert_eq!(tree.path(&[0.0, f64::NAN]).class_weights, [3.0, 5.0]);
}

#[test]
fn names_stay_text_in_the_picture() {
    let mut data = students();
    data.columns[1].name = "<script>&\u{1}".into();
    let svg = fit(&data).svg();
    assert!(svg.contains("&lt;script&gt;&amp;  &lt;= 20") && !svg.contains("<script"));
}

#[test]
fn an_empty_table_gives_an_undecided_leaf() {
    let tree = fit(&students().with_rows(&[]));
    assert_eq!((tree.size(), tree.probabilities(&[0.0, 0.0])), (1, vec![0.5, 0.5]));
}

#[test]
fn trees_are_sound_on_awkward_tables() {
    for seed in 0..60 {
        let data = simulated::awkward(10 + 5 * seed as usize, &mut random(seed, 0));
        let tree = fit(&data);
        let covered: f64 = tree.rules().iter().flat_map(|rule| &rule.class_weights).sum();
        assert!((covered - data.weights.iter().sum::<f64>()).abs() < 1e-3, "seed {seed}");
        for row in 0..data.num_rows() {
            assert!((tree.probabilities(&data.row(row)).iter().sum::<f64>() - 1.0).abs() < 1e-4);
        }
        let json = serde_json::to_string(&tree).unwrap();
        assert_eq!(serde_json::from_str::<Tree>(&json).unwrap(), tree);
    }
}

#[test]
fn whole_and_weighted_cases_give_the_same_tree() {
    for seed in 0..60 {
        let mut data = simulated::awkward(400, &mut random(seed, 0));
        let whole = fit(&data);
        // A column with no values forces weighted cases, and is never chosen.
        data.columns.push(Column::numeric("blank", vec![f64::NAN; 400]));
        assert_eq!(fit(&data).to_string(), whole.to_string(), "seed {seed}");
    }
}

#[test]
fn one_error_saved_in_a_pruned_branch_stops_a_collapse() {
    let group = nominal("group", &["safe", "unsure"], &[vec![0; 4_000], vec![1; 400]].concat());
    let mut details = [0, 1].repeat(2_200);
    details[0] = 2;
    let labels = (0..4_400).map(|row| usize::from(row == 0 || row > 4_200)).collect();
    let columns = vec![group, nominal("detail", &["x", "y", "z"], &details)];
    let data = Dataset::new(columns, labels, students().classes);
    assert_eq!((fit(&data).size(), fit(&data.with_columns(&[0])).size()), (3, 1));
}

#[test]
fn the_cache_never_changes_an_answer() {
    for seed in 0..24 {
        let mut random = random(seed, 0);
        let data = simulated::awkward(150, &mut random);
        let table = Encoded::new(&data, &Options::default());
        let folds = stratified_folds(&data.labels, 3, &mut random);
        let mut validators = [0, 9_000, usize::MAX].map(|b| CrossValidator::new(&table, &folds, b));
        for _ in 0..12 {
            let subset = Vec::from_iter((0..data.columns.len()).filter(|_| random.random()));
            let (narrow, mut correct) = (data.with_columns(&subset), 0.0);
            for fold in &folds {
                let tree = fit(&narrow.with_rows(&fold.training));
                let right = |row: &&usize| tree.predict(&narrow.row(**row)) == data.labels[**row];
                correct += fold.test.iter().filter(right).map(|&r| data.weights[r]).sum::<f64>();
            }
            for validator in &mut validators {
                assert_eq!(validator.accuracy(&subset), correct / data.weights.iter().sum::<f64>());
            }
        }
    }
}
