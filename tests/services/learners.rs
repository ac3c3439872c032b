//! The metrics and the outliers on real data, against Weka.

use serde_json::Value;
use weekwise::learn::comparison::{Mode, Trial};
use weekwise::learn::{outliers, random, simulated};

use crate::learners_peers::evaluate;
use crate::selector_tables as tables;
use crate::support::jars;
use crate::weka::Weka;

fn is_close(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs, ours.as_f64().zip(theirs.as_f64())) {
        (Value::Array(ours), Value::Array(theirs), _) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_close(a, b))
        }
        (_, _, Some((ours, theirs))) => (ours - theirs).abs() <= 1e-9 * theirs.abs().max(1.0),
        _ => ours == theirs,
    }
}

#[test]
fn metrics_equal_wekas_on_its_predictions() {
    let mut all = tables::all();
    let generated = |seed| simulated::awkward(150, &mut random(seed, 0));
    all.extend((0..30).map(|seed| (format!("generated {seed}"), generated(seed))));
    let split = Mode::Split { training_share: 0.66 };
    let mut weka = Weka::start(&jars("weka/pom.xml"));
    for (name, data) in &all {
        weka.load(data);
        for mode in [Mode::CrossValidation { folds: 10 }, split, Mode::TrainingSet] {
            for peer in ["trees.J48", "bayes.NaiveBayes"] {
                let trial = Trial { data, mode, repeats: 1, seed: 1 };
                let (predictions, theirs) = evaluate(&mut weka, peer, &trial.folds(0));
                let ours = serde_json::to_value(trial.score(|_| predictions.clone())).unwrap();
                for (key, ours) in ours.as_object().unwrap() {
                    let theirs = theirs.get(key).unwrap();
                    assert!(
                        is_close(ours, theirs),
                        "{name} {mode:?} {peer} {key}: {ours} {theirs}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_top_seven_outliers_of_lymphography_hold_its_rare_cases() {
    let (_, data) = tables::all().into_iter().find(|it| it.0 == "lymphography").unwrap();
    let found = outliers::find(&data, 7);
    let classes = found.iter().map(|outlier| data.classes[data.labels[outlier.row]].as_str());
    let rare = classes.filter(|class| ["normal", "fibrosis"].contains(class)).count();
    println!("lymphography: the top 7 outliers hold {rare} of the 6 rare cases");
    assert!(rare >= 5);
}
