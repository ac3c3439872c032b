//! The selector's speed beside Weka's J48, and its memory.
//!
//! `cargo bench --bench selector` runs the comparison. With `-- study [COURSES]` it times the
//! paper's whole study.

// The benchmark uses only part of the tests' helpers.
#![allow(dead_code, unused_imports)]

#[path = "../tests/services/selector_tables.rs"]
mod selector_tables;
#[path = "../tests/services/support/mod.rs"]
mod support;
#[path = "../tests/services/weka/mod.rs"]
mod weka;

use std::hint::black_box;
use std::time::Instant;

use cpu_time::ThreadTime;
use rand::seq::IndexedRandom;
use weekwise::learn::c45::{self, CrossValidator, Encoded};
use weekwise::learn::selector::{self, FOLDS, Options, Selection};
use weekwise::learn::stats::Summary;
use weekwise::learn::validation::stratified_folds;
use weekwise::learn::{Dataset, mmga, random, simulated};

use crate::weka::Weka;

// The binary's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// J48 is timed on a random sample of the searches' subsets.
const SAMPLED_SUBSETS: usize = 60;

fn main() {
    let arguments: Vec<String> = std::env::args().filter(|it| it != "--bench").skip(1).collect();
    if arguments.first().is_some_and(|it| it == "study") {
        return study(arguments.get(1).map_or(46, |it| it.parse().expect("a number of courses")));
    }
    // The peak covers the whole life of the process, so this comes first.
    memory();
    beside_j48();
    two_threads();
}

fn memory() {
    let mut random = random(1, 0);
    let counts = simulated::weekly_counts(10_000, 52, &mut random);
    let data = simulated::planted(&counts, &[3, 10, 20, 30, 40, 50], 0.5, &mut random);
    let (seconds, _) =
        select_on(2, &data, &Options { runs: 2, outer_folds: 0, ..Options::default() });
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!(
        "Two searches at once on 10,000 simulated students by 52 weeks: {seconds:.1} s, peak memory {}\n",
        peak.map_or("unknown", str::trim)
    );
}

fn beside_j48() {
    let mut weka = Weka::start(&support::jars("weka/pom.xml"));
    println!("CPU milliseconds for a 10-fold cross-validation, on one thread");
    println!(
        "{:<30}{:>9}{:>9}{:>7}{:>11}{:>7}{:>19}{:>7}",
        "table", "J48", "cold", "ratio", "in search", "ratio", "J48, same subsets", "ratio"
    );
    for (name, data) in selector_tables::all() {
        weka.load(&data);
        let mut j48 = |columns: &[usize]| {
            let columns = Vec::from_iter(columns.iter().map(usize::to_string)).join(" ");
            1e3 * weka.ask::<f64>(&format!("time {columns}"))
        };
        let all = Vec::from_iter(0..data.columns.len());
        // The first round warms up the compiler.
        repeat(2_000.0, |_| j48(&all));
        let j48_all = repeat(1_000.0, |_| j48(&all)).median;
        let cold = repeat(300.0, |seed| cold(&data, &all, seed)).median;
        let mut subsets = Vec::new();
        let searches = repeat(1_000.0, |seed| search(&data, seed, &mut subsets));
        let in_search = searches.mean / Options::default().evaluations as f64;
        let sample = subsets.sample(&mut random(1, 2), SAMPLED_SUBSETS);
        let j48_same = Summary::of(sample.map(|subset| j48(subset))).mean;
        println!(
            "{:<30}{j48_all:>9.1}{cold:>9.2}{:>7.1}{in_search:>11.3}{:>7.0}{j48_same:>19.1}{:>7.0}",
            format!("{name}, {}×{}", data.num_rows(), all.len()),
            j48_all / cold,
            j48_all / in_search,
            j48_same / in_search
        );
    }
}

/// Repeats a measurement at least three times, and until the milliseconds add up to `total`.
/// Each is given its number.
fn repeat(total: f64, mut measure: impl FnMut(u64) -> f64) -> Summary {
    let mut times = Vec::new();
    while times.len() < 3 || times.iter().sum::<f64>() < total {
        times.push(measure(times.len() as u64));
    }
    Summary::of(times)
}

/// The CPU milliseconds of `work`, and of encoding the table and dealing the folds for it.
fn timed(
    data: &Dataset,
    seed: u64,
    cache_bytes: usize,
    work: impl FnOnce(&mut CrossValidator),
) -> f64 {
    let start = ThreadTime::now();
    let table = Encoded::new(data, &c45::Options::default());
    let folds = stratified_folds(&data.labels, FOLDS, &mut random(seed, 0));
    work(&mut CrossValidator::new(&table, &folds, cache_bytes));
    1e3 * start.elapsed().as_secs_f64()
}

/// Each call needs a new seed, or the processor learns the jumps of a small table by heart.
fn cold(data: &Dataset, columns: &[usize], seed: u64) -> f64 {
    timed(data, seed, 0, |validator| _ = black_box(validator.accuracy(columns)))
}

/// One search from nothing. It adds the distinct subsets that it tries to `tried`.
fn search(data: &Dataset, seed: u64, tried: &mut Vec<Vec<usize>>) -> f64 {
    let budget = Options::default().evaluations;
    timed(data, seed, selector::CACHE_BYTES, |validator| {
        let outcome = mmga::search(data.columns.len(), budget, &mut random(seed, 1), |subset| {
            tried.push(subset.to_vec());
            validator.accuracy(subset)
        });
        assert_eq!(outcome.evaluations, budget);
    })
}

fn two_threads() {
    let data = selector_tables::stayers(500, &mut random(1, 0));
    let [(one, first), (two, second)] = [1, 2].map(|it| select_on(it, &data, &Options::default()));
    assert_eq!(first, second);
    println!(
        "\nA whole selection on 500 students: {one:.2} s on one thread and {two:.2} s on two, {:.2} \
         times faster, with identical results",
        one / two
    );
}

fn study(courses: u64) {
    let mut total = 0.0;
    for course in 0..courses {
        let data = selector_tables::stayers(500, &mut random(course, 0));
        let (seconds, selection) =
            select_on(2, &data, &Options { seed: course, ..Options::default() });
        total += seconds;
        let held_out = selection.held_out.unwrap();
        println!(
            "course {}: {seconds:.1} s, α {:.3} against {:.3}, β {:.1}, held out {:.3} against {:.3}",
            course + 1,
            selection.accuracy.mean,
            selection.baseline_accuracy.mean,
            selection.features.mean,
            held_out.selector.accuracy,
            held_out.all_columns.accuracy
        );
    }
    println!(
        "{courses} courses of 500 students, with 60 searches each, on two threads: {total:.1} s"
    );
}

/// The seconds by the clock, and the result.
fn select_on(threads: usize, data: &Dataset, options: &Options) -> (f64, Selection) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let start = Instant::now();
    let selection = pool.install(|| selector::select(data, options)).unwrap();
    (start.elapsed().as_secs_f64(), selection)
}
