//! The flags on real students.

use serde_json::Value;

use crate::support::{Workspace, shared_data, succeed};

fn oulad() -> Workspace {
    let space = Workspace::new();
    succeed(space.command("import oulad").arg(shared_data("oulad")));
    space
}

fn weeks(space: &Workspace) -> Vec<Value> {
    space.json("backtest AAA-2014J --weeks 4,8,16")["weeks"].as_array().unwrap().clone()
}

#[test]
fn a_model_of_earlier_courses_reaches_its_targets() {
    for (week, target) in weeks(&oulad()).iter().zip([0.64, 0.72, 0.78]) {
        let auc = week["auc"].as_f64().unwrap();
        assert!(auc >= target, "week {}: {auc}", week["week"]);
        assert!(
            week["baselines"]
                .as_array()
                .unwrap()
                .iter()
                .all(|it| it["auc"].as_f64().unwrap() < auc)
        );
        assert!(!week["basis"]["model"]["courses"].to_string().contains("2014J"));
    }
}

#[test]
fn with_no_outcomes_to_learn_from_the_flags_still_beat_the_seven_day_rule() {
    let space = oulad();
    let store = space.store();
    store.execute("DELETE FROM outcomes WHERE course <> 'AAA-2014J'", []).unwrap();
    for week in weeks(&space) {
        let gain = week["auc"].as_f64().unwrap() - week["baselines"][0]["auc"].as_f64().unwrap();
        assert!(
            week["basis"]["source"] == "engagement" && gain >= 0.05,
            "week {}: {gain}",
            week["week"]
        );
    }
    let flags = space.json("flags AAA-2014J --week 8");
    store.execute("DELETE FROM outcomes", []).unwrap();
    assert!(flags == space.json("flags AAA-2014J --week 8"));
}
