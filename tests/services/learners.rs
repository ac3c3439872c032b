//! The learners, the metrics and the outliers on real data, against Weka.

use serde_json::Value;
use weekwise::learn::comparison::{Mode, Trial};
use weekwise::learn::learners::Learner;
use weekwise::learn::{outliers, random, simulated};

use crate::learners_peers::{MARGIN, PEERS, accuracies, evaluate};
use crate::selector_tables as tables;
use crate::support::jars;
use crate::weka::Weka;

/// `cargo bench --bench learners -- accuracy` runs every pair on every table.
#[test]
fn accuracy_is_within_two_points_of_wekas() {
    let mut weka = Weka::start(&jars("weka/pom.xml"));
    let mut behind = Vec::new();
    for (name, data) in tables::all().iter().filter(|(name, _)| !name.ends_with("stayers")) {
        let data = data.sorted();
        weka.load(&data);
        for (learner, peer) in PEERS {
            let is_slow = match learner {
                Learner::Network => name != "AAA-2013J",
                Learner::Logistic | Learner::Forest => name == "dropout",
                _ => false,
            };
            if !is_slow {
                let (ours, theirs) = accuracies(&mut weka, &data, (learner, peer));
                behind.extend((ours < theirs - MARGIN).then_some((
                    name.clone(),
                    peer,
                    ours,
                    theirs,
                )));
            }
        }
    }
    assert!(behind.is_empty(), "{behind:#?}");
}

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
