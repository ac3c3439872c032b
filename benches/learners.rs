//! The learners beside Weka's, scikit-learn's and LightGBM's.
//!
//! `cargo bench --bench learners` compares training times, and fails if ours are less accurate than
//! the Python peers. With `-- accuracy` it compares accuracies with Weka's, which takes about ten
//! minutes. With `-- outliers` it measures whether dropping outliers helps a tree.

// The benchmark uses only part of the tests' helpers.
#![allow(dead_code, unused_imports)]

mod common;
#[path = "../tests/services/learners_peers.rs"]
mod learners_peers;
#[path = "../tests/services/selector_tables.rs"]
mod selector_tables;
#[path = "../tests/services/support/mod.rs"]
mod support;
#[path = "../tests/services/weka/mod.rs"]
mod weka;

use std::collections::BTreeMap;
use std::hint::black_box;

use cpu_time::ThreadTime;
use serde::Deserialize;
use serde_json::json;
use weekwise::learn::comparison::{Entrant, Mode, Trial};
use weekwise::learn::learners::{Learner, Tuning};
use weekwise::learn::stats::Summary;
use weekwise::learn::validation::{Fold, Score};
use weekwise::learn::{ColumnKind, Dataset, outliers, random, simulated};

use crate::common::python_peer;
use crate::learners_peers::{MARGIN, PEERS, accuracies, trial};
use crate::weka::Weka;

// The binary's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TIMED: [&str; 5] = ["AAA-2013J", "BBB-2013B", "student-mat", "lymphography", "dropout"];
const NOT_IN_WEKA: [Learner; 2] = [Learner::ClusterTree, Learner::Boosting];

/// One peer's time for some work: a learner's name, `folds` or `outliers`.
#[derive(Deserialize)]
struct Timing {
    work: String,
    name: String,
    seconds: f64,
    /// The class that it gave each test row of [`scoring`]'s folds.
    classes: Option<Vec<Vec<usize>>>,
}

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
    println!("CPU milliseconds on one thread, the best of repeated runs; accuracy in brackets");
    let mut leads: BTreeMap<(Learner, String), Vec<f64>> = BTreeMap::new();
    let tables = selector_tables::all().into_iter().filter(|it| TIMED.contains(&it.0.as_str()));
    for (index, (name, data)) in tables.enumerate() {
        weka.load(&data);
        // The first table's runs are longer, to warm up Java's compiler.
        let mut peers = weka_timings(&mut weka, &data, if index == 0 { 3.0 } else { 0.7 });
        peers.extend(python_timings("learners", &data));
        print_heading(&format!("{name}, {}×{}", data.num_rows(), data.columns.len()));
        for learner in Learner::ALL {
            let seconds = best(0.3, || timed(|| learner.fit(&data, &Tuning::default())));
            let accuracy = scoring(&data).test(&Entrant::new(learner, 1)).accuracy;
            print_row(
                &format!("{learner} ({accuracy:.3})"),
                seconds,
                learner.name(),
                &peers,
                &data,
            );
            for peer in peers.iter().filter(|peer| peer.work == learner.name()) {
                if let Some(theirs) = peer.accuracy(&data) {
                    leads.entry((learner, peer.name.clone())).or_default().push(accuracy - theirs);
                }
            }
        }
        let mut seeds = 0..;
        let seconds = best(0.3, || {
            // New folds each time, or the processor learns the jumps of a small table by heart.
            let folds = trial(&data).folds(seeds.next().unwrap());
            timed(|| Entrant::new(Learner::C45, 1).predict(&data, &folds))
        });
        print_row("10 folds of c45", seconds, "folds", &peers, &data);
    }

    let data = simulated::weekly_counts(100_000, 50, &mut random(1, 0));
    let peers = python_timings("outliers", &data);
    print_heading("simulated, 100000×50");
    for count in [10, 1_000, 10_000] {
        let seconds = best(0.5, || timed(|| outliers::find(&data, count)));
        print_row(&format!("{count} outliers"), seconds, "outliers", &peers, &data);
    }

    println!("\nOur accuracy less the peer's, in points, as a mean over the tables");
    for ((learner, peer), leads) in leads {
        let lead = Summary::of(leads).mean;
        println!("{learner:<13}{peer:<22}{:>+6.1}", 100.0 * lead);
        assert!(lead > -MARGIN, "{learner} is over 2 points behind {peer}");
    }
}

fn weka_timings(weka: &mut Weka, data: &Dataset, seconds: f64) -> Vec<Timing> {
    let mut time = |work: &str, request: String| Timing {
        work: work.to_owned(),
        name: format!("Weka{}", variant(&request)),
        seconds: best(seconds, || weka.ask(&request)),
        classes: None,
    };
    let trained = PEERS.map(|(learner, peer)| time(learner.name(), format!("train {peer}")));
    let columns = Vec::from_iter((0..data.columns.len()).map(|column| column.to_string()));
    trained.into_iter().chain([time("folds", format!("time {}", columns.join(" ")))]).collect()
}

fn python_timings(job: &str, data: &Dataset) -> Vec<Timing> {
    let lists = |folds: Vec<Fold>| Vec::from_iter(folds.into_iter().map(|f| [f.training, f.test]));
    let is_nominal = |&column: &usize| data.columns[column].kind != ColumnKind::Numeric;
    let scoring = scoring(data);
    let table = json!({
        "values": Vec::from_iter(data.columns.iter().map(|column| &column.values)),
        "nominal": Vec::from_iter((0..data.columns.len()).filter(is_nominal)),
        "labels": data.labels,
        "classes": data.classes.len(),
        "timed_folds": lists(trial(data).folds(0)),
        "scored_folds": lists((0..scoring.repeats).flat_map(|it| scoring.folds(it)).collect()),
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, table.to_string()).unwrap();
    let answer = support::succeed(python_peer("learners_peer.py").arg(job).arg(file.path()));
    serde_json::from_str(&answer).unwrap()
}

/// Four folds, since ten would take the peers minutes.
fn scoring(data: &Dataset) -> Trial<'_> {
    Trial { mode: Mode::CrossValidation { folds: 4 }, ..trial(data) }
}

impl Timing {
    fn accuracy(&self, data: &Dataset) -> Option<f64> {
        let certain = |&class: &usize| {
            Vec::from_iter((0..data.classes.len()).map(|other| f64::from(other == class)))
        };
        let mut folds = self.classes.as_ref()?.iter().map(|it| it.iter().map(certain).collect());
        Some(scoring(data).score(|wanted| folds.by_ref().take(wanted.len()).collect()).accuracy)
    }
}

fn print_heading(table: &str) {
    println!("\n{table:<24}{:>9}{:>7}  peers; the ratio is to the fastest", "ours", "ratio");
}

fn print_row(label: &str, seconds: f64, work: &str, peers: &[Timing], data: &Dataset) {
    let peers = peers.iter().filter(|peer| peer.work == work);
    let fastest = peers.clone().map(|peer| peer.seconds).reduce(f64::min);
    let ratio = fastest.map_or(String::new(), |fastest| format!("{:.1}", fastest / seconds));
    let describe = |peer: &Timing| {
        let accuracy = peer.accuracy(data).map_or(String::new(), |it| format!(" ({it:.3})"));
        format!("{} {:.2}{accuracy}", peer.name, 1e3 * peer.seconds)
    };
    let peers = Vec::from_iter(peers.map(describe)).join(", ");
    println!("{label:<24}{:>9.2}{ratio:>7}  {peers}", 1e3 * seconds);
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
            let label = format!("{learner}{}", variant(peer));
            println!("{label:<28}{ours:>8.3}{theirs:>8.3}{verdict}");
        }
        for learner in NOT_IN_WEKA {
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

/// What tells Weka's two Bayes networks apart.
fn variant(peer: &str) -> &'static str {
    if peer.contains("-P 3") { " -P 3" } else { "" }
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
