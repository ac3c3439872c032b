//! The selector on real data: against J48, against every subset, and against chance.
//! `--nocapture` shows the figures in docs/selector.md.

use rand::RngExt;
use rand::seq::{SliceRandom, index};
use rayon::prelude::*;
use serde::Deserialize;
use weekwise::learn::c45::{self, CrossValidator, Encoded, Tree};
use weekwise::learn::pareto::{Front, Point};
use weekwise::learn::significance::{self, Significance};
use weekwise::learn::stats::Summary;
use weekwise::learn::validation::{Score, stratified_folds};
use weekwise::learn::{Dataset, mmga, random, simulated};

use crate::selector_tables as tables;
use crate::support::{Workspace, jars, shared_data, succeed};
use crate::weka::Weka;

const BUDGET: usize = 1_000;

#[derive(Deserialize)]
struct J48 {
    size: usize,
    leaves: usize,
    predictions: Vec<usize>,
    probabilities: Vec<Vec<f64>>,
}

/// Whether a tree on the first rows is J48's, judged on all the rows.
fn matches_j48(weka: &mut Weka, data: &Dataset, training_rows: usize) -> bool {
    let j48: J48 = weka.ask(&format!("fit {training_rows}"));
    let training = data.with_rows(&Vec::from_iter(0..training_rows));
    let tree = Tree::fit(&training, &c45::Options::default());
    let agrees = |index: usize| {
        let row = data.row(index);
        let mut pairs = tree.probabilities(&row).into_iter().zip(&j48.probabilities[index]);
        tree.predict(&row) == j48.predictions[index] && pairs.all(|(a, b)| (a - b).abs() < 1e-6)
    };
    (tree.size(), tree.leaves()) == (j48.size, j48.leaves) && (0..data.num_rows()).all(agrees)
}

#[test]
fn trees_are_j48s() {
    let mut all = tables::all();
    for (grade, cut) in [("G1", 8.0), ("G2", 8.0), ("G3", 8.0), ("G1", 12.0), ("G2", 12.0)] {
        all.push((format!("{grade} cut at {cut}"), tables::grades(grade, cut)));
    }
    let real = all.len();
    for seed in 0..200 {
        let rows = (10.0 * 500_f64.powf(seed as f64 / 199.0)).round() as usize;
        all.push((format!("generated {seed}"), simulated::awkward(rows, &mut random(seed, 0))));
    }
    let mut weka = Weka::start(&jars("weka/pom.xml"));
    let mut different = Vec::new();
    for (name, data) in &all {
        weka.load(data);
        let sizes = [data.num_rows(), data.num_rows() * 2 / 3];
        if !sizes.into_iter().all(|rows| matches_j48(&mut weka, data, rows)) {
            different.push(name);
        }
    }
    println!("J48: {} of {real} real and 200 generated tables differ", different.len());
    assert!(different.is_empty(), "{different:?}");
}

/// Runs `check` with a function that cross-validates subsets on one seed's folds.
fn with_accuracy<T>(
    data: &Dataset,
    seed: u64,
    check: impl FnOnce(&mut dyn FnMut(&[usize]) -> f64) -> T,
) -> T {
    let table = Encoded::new(data, &c45::Options::default());
    let folds = stratified_folds(&data.labels, 10, &mut random(seed, 0));
    let mut validator = CrossValidator::new(&table, &folds, weekwise::learn::selector::CACHE_BYTES);
    check(&mut |subset| validator.accuracy(subset))
}

fn tables_named(names: &[&str]) -> Vec<(String, Dataset)> {
    let named = Vec::from_iter(tables::all().into_iter().filter(|it| names.contains(&&*it.0)));
    assert_eq!(named.len(), names.len());
    named
}

#[test]
fn the_front_nears_the_true_one_on_14_columns() {
    let names =
        ["AAA-2013J", "AAA-2014J stayers", "BBB-2013B stayers", "student-mat", "lymphography"];
    tables_named(&names).par_iter().for_each(|(name, data)| {
        let data = data.with_columns(&Vec::from_iter(data.columns.len() - 14..data.columns.len()));
        let mut scores = std::collections::HashMap::new();
        let truth = with_accuracy(&data, 1, |accuracy| {
            let score = |it: &[usize]| *scores.entry(it.to_vec()).or_insert(accuracy(it));
            mmga::search(14, usize::MAX, &mut random(0, 0), score).front
        });
        assert_eq!(scores.len(), (1 << 14) - 1);
        let search = |seed| mmga::search(14, BUDGET, &mut random(seed, 1), |it| scores[it]).front;
        let fronts: Vec<Front> = (0..30).map(search).collect();
        let share = |floor| {
            Summary::of(
                fronts.iter().map(|it| it.hypervolume(floor, 14) / truth.hypervolume(floor, 14)),
            )
        };
        let (whole, above_majority) = (share(0.0), share(Score::of_majority(&data).accuracy));
        let distance = Summary::of(fronts.iter().map(|it| it.generational_distance(&truth, 14)));
        println!(
            "{name}: hypervolume {:.4} (worst run {:.4}, above the majority {:.3}), distance {:.4}",
            whole.mean, whole.min, above_majority.mean, distance.mean
        );
        assert!(whole.mean >= 0.99, "{name}");
    });
}

#[test]
fn the_search_beats_random_search_on_24_to_36_columns() {
    let names = ["AAA-2013J", "BBB-2013B stayers", "student-mat", "dropout"];
    tables_named(&names).par_iter().for_each(|(name, data)| {
        let rows = index::sample(&mut random(1, 2), data.num_rows(), data.num_rows().min(400));
        let data = data.with_rows(&rows.into_vec());
        let (columns, floor) = (data.columns.len(), Score::of_majority(&data).accuracy);
        let contest = |seed| {
            let mut random = random(seed, 1);
            with_accuracy(&data, seed, |accuracy| {
                let searched = mmga::search(columns, BUDGET, &mut random, &mut *accuracy).front;
                // Every size is as likely. Tossing a coin for each column would be a weaker rival.
                let mut drawn = std::collections::BTreeSet::new();
                while drawn.len() < BUDGET {
                    let size = random.random_range(1..=columns);
                    let mut subset = index::sample(&mut random, columns, size).into_vec();
                    subset.sort_unstable();
                    drawn.insert(subset);
                }
                let point = |columns: Vec<usize>| Point { accuracy: accuracy(&columns), columns };
                let drawn = Front::from_iter(drawn.into_iter().map(point));
                searched.hypervolume(floor, columns) / drawn.hypervolume(floor, columns)
            })
        };
        let ratios: Vec<f64> = (0..4).map(contest).collect();
        println!("{name}: hypervolume over random search's {ratios:.3?}");
        assert!(Summary::of(ratios).mean > 1.0, "{name}");
    });
}

/// The test's findings, and the weeks that it names.
fn test_weeks(data: &Dataset) -> (Significance, Vec<usize>) {
    let options = significance::Options { ordered: true, ..Default::default() };
    let found = significance::test(&data.ranked(), &options);
    assert_eq!(found.untested, None);
    let weeks = (0..24).filter(|&week| found.columns[week].significant).collect();
    (found, weeks)
}

fn count_seeds(holds: impl Fn(u64) -> bool + Sync) -> usize {
    (0..40).into_par_iter().filter(|&seed| holds(seed)).count()
}

#[test]
fn shuffled_outcomes_rarely_name_a_week() {
    for students in [150, 500, 1_000] {
        let alarms = count_seeds(|seed| {
            let mut random = random(seed, 0);
            let mut data = tables::stayers(students, &mut random);
            data.labels.shuffle(&mut random);
            let (found, weeks) = test_weeks(&data);
            !weeks.is_empty() || !found.blocks.is_empty()
        });
        println!("shuffled, {students} students: {alarms} of 40 name a week or a block");
        assert!(alarms <= 4);
    }
}

#[test]
fn planted_weeks_are_named() {
    let found = count_seeds(|seed| {
        let mut random = random(seed, 0);
        let planted = index::sample(&mut random, 24, 4).into_vec();
        let counts = tables::stayers(1_000, &mut random);
        let (_, weeks) = test_weeks(&simulated::planted(&counts, &planted, 0.75, &mut random));
        planted.iter().all(|week| weeks.contains(week)) && weeks.len() <= 5
    });
    println!("planted: {found} of 40 name all 4 weeks and at most one other");
    assert!(found >= 36);
}

#[test]
fn a_spread_signal_is_named_as_a_block() {
    let found = count_seeds(|seed| {
        let mut random = random(seed, 0);
        let first = random.random_range(2..18);
        let counts = tables::stayers(1_000, &mut random);
        let planted = Vec::from_iter(first..first + 5);
        let blocks = test_weeks(&simulated::planted(&counts, &planted, 0.2, &mut random)).0.blocks;
        !blocks.is_empty() && blocks.iter().all(|it| it.first + 2 >= first && it.last < first + 7)
    });
    println!("spread: {found} of 40 name a block, and none that strays over two weeks from it");
    assert!(found >= 28);
}

#[test]
fn the_papers_claims_hold_in_a_short_run() {
    let mut command =
        Workspace::new().command("lab paper --json --runs 3 --evaluations 300 --outer-folds 2");
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command.arg("--students").arg(shared_data("uci-student-performance/student-mat.csv"));
    command.arg("--oulad").arg(shared_data("oulad"));
    let results: serde_json::Value = serde_json::from_str(&succeed(&mut command)).unwrap();
    for (part, count, columns) in [("table_1", 6, 30), ("case_study", 3, 24)] {
        let studies = results[part].as_array().unwrap();
        assert_eq!(studies.len(), count);
        for study in studies {
            let figure = |name: &str| study[name].as_f64().unwrap();
            assert_eq!(study["features"].as_array().unwrap().len(), columns);
            assert!(figure("mean_features") <= 0.52 * columns as f64, "{study}");
            assert!(figure("search_accuracy") > figure("baseline_accuracy"), "{study}");
        }
    }
}
