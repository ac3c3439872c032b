//! The outside data as tables to learn from, for the tests and the benchmark.

use std::sync::LazyLock;

use rand::Rng;
use weekwise::learn::Dataset;
use weekwise::tables::dataset::{CourseWeeks, Source, Task, oulad_weeks};

use crate::support::shared_data;

static COURSES: LazyLock<Vec<CourseWeeks>> =
    LazyLock::new(|| oulad_weeks(&shared_data("oulad")).unwrap());

/// The OULAD courses with and without their leavers, and the three UCI tables.
pub fn all() -> Vec<(String, Dataset)> {
    let courses = COURSES.iter().flat_map(|it| {
        let stayers = (format!("{} stayers", it.course), it.stayers.clone());
        [(it.course.to_string(), it.everyone.clone()), stayers]
    });
    let others = [
        ("student-mat", grades("G3", 12.0)),
        ("lymphography", read("uci-lymphography/lymph.arff", "class", &[], &[])),
        ("dropout", read("uci-dropout/data.csv", "Target", &[], &[])),
    ];
    courses.chain(others.map(|(name, data)| (name.to_owned(), data))).collect()
}

/// One of the tables of the paper's Table I.
pub fn grades(target: &str, cut: f64) -> Dataset {
    read("uci-student-performance/student-mat.csv", target, &["G1", "G2", "G3"], &[cut])
}

/// A random sample of the students who stayed on BBB-2013B.
pub fn stayers(students: usize, random: &mut impl Rng) -> Dataset {
    let all = &COURSES.iter().find(|it| it.course.as_str() == "BBB-2013B").unwrap().stayers;
    all.with_rows(&rand::seq::index::sample(random, all.num_rows(), students).into_vec())
}

fn read(file: &str, target: &str, ignore: &[&str], cuts: &[f64]) -> Dataset {
    let source = Source::from_bytes(file, &std::fs::read(shared_data(file)).unwrap(), &[]).unwrap();
    let ignore = ignore.iter().map(|name| name.to_string()).collect();
    source.dataset(&Task { target: target.into(), ignore, cuts: cuts.into() }).unwrap().0
}
