use rand::RngExt;

use super::*;
use crate::learn::c45::heaviest;
use crate::learn::{Column, ColumnKind, random, simulated};

fn quick() -> Tuning {
    let mut tuning = Tuning::default();
    (tuning.forest.trees, tuning.boosting.rounds) = (15, 30);
    tuning
}

fn table(columns: Vec<Column>, labels: Vec<usize>) -> Dataset {
    Dataset::new(columns, labels, vec!["a".into(), "b".into(), "c".into()])
}

fn nominal(values: Vec<f64>) -> Column {
    let kind = ColumnKind::Nominal(vec!["x".into(), "y".into(), "z".into()]);
    Column { name: "nominal".into(), kind, values }
}

fn accuracy(learner: Learner, training: &Dataset, test: &Dataset) -> f64 {
    let model = learner.fit(training, &quick());
    let is_right =
        |&row: &usize| heaviest(&model.probabilities(&test.row(row))) == test.labels[row];
    (0..test.num_rows()).filter(is_right).count() as f64 / test.num_rows() as f64
}

#[test]
fn any_table_gives_probabilities_and_a_model_that_survives_json() {
    for (seed, rows) in [0, 1, 2, 3, 4, 5, 9, 20, 40, 40, 60, 60].into_iter().enumerate() {
        let mut data = simulated::awkward(rows, &mut random(seed as u64, 0));
        let huge = (0..rows).map(|row| [f64::MAX, f64::MIN, 1e-300][row % 3]);
        data.columns.push(Column::numeric("huge", huge.collect()));
        data.columns.push(Column::numeric("empty", vec![f64::NAN; rows]));
        data.weights.iter_mut().skip(7).step_by(7).for_each(|weight| *weight = 0.0);
        let strange = [f64::NAN, 1e300, -1e300].map(|value| vec![value; data.columns.len()]);
        for learner in Learner::ALL {
            let model = learner.fit(&data, &quick());
            let json = serde_json::to_string(&model).unwrap();
            assert_eq!(serde_json::from_str::<Model>(&json).unwrap(), model, "{learner} {seed}");
            for row in (0..rows).map(|row| data.row(row)).chain(strange.clone()) {
                let chances = model.probabilities(&row);
                assert_eq!(chances.len(), data.classes.len());
                assert!(chances.iter().all(|chance| *chance >= 0.0), "{learner} {seed}");
                assert!((chances.iter().sum::<f64>() - 1.0).abs() < 1e-5, "{learner} {seed}");
            }
        }
    }
}

#[test]
fn neither_threads_nor_the_order_of_the_rows_change_a_model() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for seed in 0..3 {
        let data = simulated::awkward(80, &mut random(seed, 1));
        let reversed = data.with_rows(&Vec::from_iter((0..80).rev()));
        for learner in Learner::ALL {
            let alone = pool(1).install(|| learner.fit(&data, &quick()));
            assert_eq!(alone, pool(3).install(|| learner.fit(&reversed, &quick())), "{learner}");
        }
    }
}

#[test]
fn every_learner_finds_three_classes_in_a_number_and_a_name_with_gaps() {
    let sample = |seed| {
        let mut random = random(seed, 0);
        let labels = Vec::from_iter((0..300).map(|row| row % 3));
        let mut column = |value: fn(usize, f64) -> f64| {
            let mut draw = |label| (value(label, random.random()), random.random_bool(0.03));
            let drawn = labels.iter().map(|&label| draw(label));
            drawn.map(|(value, lost)| if lost { f64::NAN } else { value }).collect()
        };
        let number =
            Column::numeric("n", column(|label, noise| f64::from(label == 1) + noise / 2.0));
        let name = nominal(column(|label, _| f64::from(label == 2)));
        table(vec![number, name], labels)
    };
    for learner in Learner::ALL {
        // Two clusters can name only two of the classes.
        let least = if learner == Learner::ClusterTree { 0.6 } else { 0.93 };
        let accuracy = accuracy(learner, &sample(1), &sample(2));
        assert!(accuracy > least, "{learner}: {accuracy}");
    }
}

#[test]
fn the_learners_that_join_columns_learn_exclusive_or() {
    let column = |step: usize| nominal((0..200).map(|row| (row / step % 2) as f64).collect());
    let data = table(vec![column(1), column(2)], (0..200).map(|r| (r + r / 2) % 2).collect());
    for learner in [Learner::Forest, Learner::BayesNet, Learner::Network, Learner::Boosting] {
        assert_eq!(accuracy(learner, &data, &data), 1.0, "{learner}");
    }
    assert_eq!(accuracy(Learner::NaiveBayes, &data, &data), 0.5);
}

#[test]
fn weights_set_the_probabilities() {
    let mut data = table(vec![nominal(vec![0.0; 200])], (0..200).map(|row| row % 2).collect());
    data.weights = data.labels.iter().map(|&label| [3.0, 1.0][label]).collect();
    for learner in Learner::ALL {
        let chance = learner.fit(&data, &quick()).probabilities(&[0.0])[0];
        assert!((chance - 0.75).abs() < 0.03, "{learner}: {chance}");
    }
}

#[test]
fn a_missing_value_can_be_the_signal() {
    let values = (0..90).map(|row| if row % 3 == 0 { f64::NAN } else { f64::from(row % 7) });
    let labels = (0..90).map(|row| usize::from(row % 3 == 0)).collect();
    let data = table(vec![Column::numeric("mark", values.collect())], labels);
    for learner in [Learner::Forest, Learner::BayesNet, Learner::Logistic, Learner::Boosting] {
        assert_eq!(accuracy(learner, &data, &data), 1.0, "{learner}");
    }
}

#[test]
fn a_name_is_the_same_in_text_and_in_json() {
    for learner in Learner::ALL {
        assert_eq!(learner.name().parse::<Learner>().unwrap(), learner);
        assert_eq!(serde_json::to_value(learner).unwrap(), learner.name());
    }
    assert!("svm".parse::<Learner>().unwrap_err().to_string().contains("c45, naive-bayes"));
}
