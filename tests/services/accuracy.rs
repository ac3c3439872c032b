//! The learners' accuracy beside Weka's. It is the longest test, and tests start in order of name,
//! so here it runs while others wait.

use weekwise::learn::learners::Learner;

use crate::learners_peers::{MARGIN, PEERS, accuracies};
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
