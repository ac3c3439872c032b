use super::*;
use crate::learn::Column;
use crate::learn::simulated::{planted, weekly_counts};

fn table(rows: usize, signal: &[usize], effect: f64, seed: u64) -> Dataset {
    let mut random = random(seed, 0);
    planted(&weekly_counts(rows, 16, &mut random), signal, effect, &mut random).ranked()
}

/// The significant columns and blocks.
fn named(data: &Dataset) -> (Vec<usize>, Vec<(usize, usize)>) {
    let found = test(data, &Options { ordered: true, ..Options::default() });
    assert_eq!(found.untested, None);
    assert!(found.columns.iter().all(|finding| (0.0..=1.0).contains(&finding.p_value)));
    let columns = (0..found.columns.len()).filter(|&column| found.columns[column].significant);
    (columns.collect(), found.blocks.iter().map(|block| (block.first, block.last)).collect())
}

#[test]
fn names_planted_columns_and_no_block_around_them() {
    assert_eq!(named(&table(1_000, &[3, 4, 11], 0.9, 1)), (vec![3, 4, 11], vec![]));
}

#[test]
fn gives_the_direction_for_the_second_class() {
    let found = test(&table(400, &[2], -1.5, 1), &Options::default()).columns[2];
    assert_eq!((found.direction, found.class), (Some(Direction::Negative), 1));
}

#[test]
fn rarely_names_anything_by_chance() {
    let alarms = (0..40).filter(|&seed| named(&table(150, &[], 0.0, seed)) != (vec![], vec![]));
    assert!(alarms.count() <= 4);
}

#[test]
fn a_spread_signal_is_a_tight_block() {
    let tight = |seed| {
        let (_, blocks) = named(&table(700, &[5, 6, 7, 8, 9], 0.25, seed));
        !blocks.is_empty() && blocks.iter().all(|&(first, last)| first >= 3 && last <= 11)
    };
    assert!((0..10).filter(|&seed| tight(seed)).count() >= 7);
}

#[test]
fn copes_with_constant_repeated_blank_and_separating_columns() {
    let mut data = table(200, &[], 0.0, 2);
    data.labels = data.columns[3].values.iter().map(|&rank| usize::from(rank > 0.5)).collect();
    data.columns[0].values.fill(0.1);
    data.columns[1].values.fill(f64::NAN);
    data.columns[9].values = data.columns[3].values.clone();
    assert_eq!(named(&data).0, [3, 9]);
}

#[test]
fn a_short_course_with_its_own_pass_rate_names_no_week_it_lacks() {
    let mut data = table(1_500, &[14], 1.5, 3);
    for row in 400..1_500 {
        data.labels[row] = usize::from(row % 10 > 0);
        data.columns[10..].iter_mut().for_each(|column| column.values[row] = f64::NAN);
    }
    assert_eq!(named(&data), (vec![14], vec![]));
}

#[test]
fn finds_a_nominal_column_among_many_classes() {
    let mut data = table(600, &[], 0.0, 4);
    data.classes = ["a", "b", "c", "d"].map(String::from).into();
    data.labels = (0..600).map(|row| row % 4).collect();
    let kind = ColumnKind::Nominal(["x", "y", "z"].map(String::from).into());
    let value = |row: u32| f64::from(if row % 8 == 2 { 0 } else { row % 3 });
    data.columns[5] = Column { name: "group".into(), kind, values: (0..600).map(value).collect() };
    assert_eq!(named(&data), (vec![5], vec![]));
}

#[test]
fn says_when_a_table_is_too_small() {
    let untested = |data: &Dataset| test(data, &Options::default()).untested;
    let few = Untested::TooFewRows { rows: 25, needed: 32 };
    assert_eq!(untested(&table(25, &[0], 3.0, 1)), Some(few));
    let mut data = table(100, &[], 0.0, 1);
    data.labels = (0..100).map(|row| usize::from(row < 9)).collect();
    assert_eq!(untested(&data), Some(Untested::TooFewInClass { needed: 10 }));
}
