//! The reference tables.

use super::*;

#[tokio::test]
async fn every_reference_row_comes_back_as_it_went_in() {
    let Fixture { store, .. } = &fixture().await;
    let plan =
        Plan { modules: 1, terms: 1, students: 30, ..Plan::demo(at(0).date_naive(), Tz::UTC) };
    let tables = University::new(&plan).unwrap().tables();
    for _ in 0..2 {
        store.replace_tables(tables.clone(), Replacement::default()).await.unwrap();
    }
    assert_eq!(store.courses().await.unwrap(), tables.courses);
    let records =
        store.course_data(tables.courses[0].clone(), NaiveDate::MAX).await.unwrap().records;
    fn check<T: PartialEq>(read: &[T], written: &[T]) {
        assert!(!read.is_empty() && read.iter().all(|row| written.contains(row)));
    }
    check(&records.roster, &tables.records.roster);
    check(&records.assessments, &tables.records.assessments);
    check(&records.marks, &tables.records.marks);
    assert_eq!(records.outcomes, tables.records.outcomes);
}

#[tokio::test]
async fn a_student_missing_from_a_newer_roster_is_kept_as_withdrawn() {
    let Fixture { store, .. } = &fixture().await;
    let day = |number| at(0).date_naive() + TimeDelta::days(number);
    let on = |number| Replacement { today: Some(day(number)), ..Default::default() };
    for (students, missing, expected) in [
        (&["a", "b"][..], on(0), vec![None, None]),
        (&["a"], on(1), vec![None, Some(day(1))]),
        (&["a"], on(2), vec![None, Some(day(1))]),
        (&["b"], on(3), vec![Some(day(3)), None]),
        (&["b"], Replacement::default(), vec![None]),
    ] {
        store.replace_tables(roster(students), missing).await.unwrap();
        let rows = store.course_data(course(), NaiveDate::MAX).await.unwrap().records.roster;
        assert_eq!(rows.iter().map(|row| row.withdrawn).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn any_run_of_rosters_forgets_nobody_and_each_one_repeated_changes_nothing() {
    let Fixture { store, .. } = &fixture().await;
    let mut ever = std::collections::BTreeSet::new();
    for number in 0..40_i64 {
        let chance = xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes());
        let ids = ["a", "b", "c", "d", "e", "f"].into_iter().enumerate();
        let listed =
            Vec::from_iter(ids.filter(|(at, _)| *at == 0 || chance >> at & 1 == 1).map(|it| it.1));
        ever.extend(listed.clone());
        let on = |day| Replacement {
            today: Some(at(0).date_naive() + TimeDelta::days(day)),
            ..Default::default()
        };
        store.replace_tables(roster(&listed), on(number)).await.unwrap();
        let again = store.replace_tables(roster(&listed), on(number + 1)).await.unwrap();
        let rows = store.records(course().id).await.unwrap().roster;
        assert_eq!((again.changed_courses, rows.len()), (0, ever.len()));
        assert!(
            rows.iter().all(|it| it.withdrawn.is_none() == listed.contains(&it.student.as_str()))
        );
    }
}
