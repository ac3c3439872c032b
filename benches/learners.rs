//! The learners beside Weka's.
//!
//! `cargo bench --bench learners` compares training times, and times the outlier search. With
//! `-- accuracy` it compares accuracies, which takes Weka about ten minutes. With `-- outliers` it
//! measures whether dropping outliers helps a tree.

// The benchmark uses only part of the tests' helpers.
#![allow(dead_code, unused_imports)]

#[path = "../tests/services/learners_peers.rs"]
mod learners_peers;
#[path = "../tests/services/selector_tables.rs"]
mod selector_tables;
#[path = "../tests/services/support/mod.rs"]
mod support;
#[path = "../tests/services/weka/mod.rs"]
mod weka;

use std::hint::black_box;

use cpu_time::ThreadTime;
use weekwise::learn::comparison::{Entrant, Trial};
use weekwise::learn::learners::{Learner, Tuning};
use weekwise::learn::validation::Score;
use weekwise::learn::{outliers, random, simulated};

use crate::learners_peers::{MARGIN, PEERS, accuracies, trial};
use crate::weka::Weka;

const TIMED: [&str; 5] = ["AAA-2013J", "BBB-2013B", "student-mat", "lymphography", "dropout"];
const WITHOUT_PEER: [Learner; 2] = [Learner::ClusterTree, Learner::Boosting];

fn main() {
    // All the work then stays on this thread, where its CPU time is counted.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    match std::env::args().skip(1).find(|it| it != "--bench").as_deref() {
        Some("accuracy") => accuracy(),
        Some("outliers") => dropping_outliers(),
        _ => speed(),
    }
}

fn speed() {
    let mut weka = Weka::start(&support::jars("weka/pom.xml"));
    println!(
        "CPU milliseconds to train on a whole table, on one thread; the best of repeated runs"
    );
    let tables = selector_tables::all().into_iter().filter(|it| TIMED.contains(&it.0.as_str()));
    for (index, (name, data)) in tables.enumerate() {
        weka.load(&data);
        let title = format!("{name}, {}×{}", data.num_rows(), data.columns.len());
        println!("\n{title:<28}{:>10}{:>10}{:>8}", "ours", "Weka", "ratio");
        let ours =
            |learner: Learner| best(0.3, || timed(|| learner.fit(&data, &Tuning::default())));
        for (learner, peer) in PEERS {
            // The first table's runs are longer, to warm up Java's compiler.
            let theirs =
                best(if index == 0 { 4.0 } else { 1.0 }, || weka.ask(&format!("train {peer}")));
            let (ours, label) = (ours(learner), label(learner, peer));
            println!("{label:<28}{:>10.2}{:>10.2}{:>8.1}", 1e3 * ours, 1e3 * theirs, theirs / ours);
        }
        for learner in WITHOUT_PEER {
            println!("{learner:<28}{:>10.2}", 1e3 * ours(learner));
        }
    }
    let data = simulated::weekly_counts(100_000, 50, &mut random(1, 0));
    println!("\nOutliers among 100,000 simulated rows of 50 columns");
    for count in [10, 1_000, 10_000] {
        println!("k = {count}: {:.2} s", timed(|| outliers::find(&data, count)));
    }
}

fn accuracy() {
    let mut weka = Weka::start(&support::jars("weka/pom.xml"));
    for (name, data) in selector_tables::all() {
        let data = data.sorted();
        weka.load(&data);
        let majority = Score::of_majority(&data).accuracy;
        println!("\n{name:<28}{:>8}{:>8}\n{:<28}{majority:>8.3}", "ours", "Weka", "majority class");
        for (learner, peer) in PEERS {
            let (ours, theirs) = accuracies(&mut weka, &data, (learner, peer));
            let verdict = if ours < theirs - MARGIN { "  over 2 points behind" } else { "" };
            println!("{:<28}{ours:>8.3}{theirs:>8.3}{verdict}", label(learner, peer));
        }
        for learner in WITHOUT_PEER {
            println!("{learner:<28}{:>8.3}", trial(&data).test(&Entrant::new(learner, 1)).accuracy);
        }
    }
}

fn dropping_outliers() {
    println!("C4.5's accuracy in 10 × 10 folds, and its change in points without some outliers");
    println!("{:<20}{:>9}{:>8}{:>8}{:>8}", "table", "all rows", "3", "1%", "5%");
    for (name, data) in selector_tables::all() {
        let (data, rows) = (data.sorted(), data.num_rows());
        let accuracy = |dropped_outliers| {
            let entrant = Entrant { dropped_outliers, ..Entrant::new(Learner::C45, 1) };
            Trial { repeats: 10, ..trial(&data) }.test(&entrant).accuracy
        };
        let plain = accuracy(0);
        let change = |count| format!("{:>+8.1}", 100.0 * (accuracy(count) - plain));
        println!("{name:<20}{plain:>9.3}{}", [3, rows / 100, rows / 20].map(change).concat());
    }
}

fn label(learner: Learner, peer: &str) -> String {
    format!("{learner}{}", if peer.contains("-P 3") { ", Weka's -P 3" } else { "" })
}

/// The least of as many measurements as fit in `seconds`, and of at least one.
fn best(mut seconds: f64, mut measure: impl FnMut() -> f64) -> f64 {
    let mut least = f64::MAX;
    while seconds > 0.0 {
        let time = measure();
        (least, seconds) = (least.min(time), seconds - time);
    }
    least
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ThreadTime::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}
