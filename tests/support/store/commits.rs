//! Commits, and the positions that move with them.

use super::*;

#[tokio::test]
async fn writers_that_overlap_lose_nothing_and_double_nothing() {
    let Fixture { store, place } = &fixture().await;
    let mut random = rand_pcg::Pcg64::seed_from_u64(5);
    let mut expected: BTreeMap<String, BTreeSet<u64>> = BTreeMap::new();
    let mut writers = tokio::task::JoinSet::new();
    for _ in 0..4 {
        let mut commits = Vec::new();
        for round in 0..15 {
            let mut students: BTreeMap<String, Vec<u64>> = BTreeMap::new();
            for _ in 0..300 {
                let student = random.random_range(round * 20..round * 20 + 60).to_string();
                let id = random.random_range(0..30);
                students.entry(student.clone()).or_default().push(id);
                expected.entry(student).or_default().insert(id);
            }
            commits.push(clicks(&students));
        }
        let writer = open(&place.location, None, IfMissing::Fail).await.unwrap();
        writers.spawn(async move {
            let mut counted = 0;
            for commit in commits {
                counted += writer.commit(commit).await.unwrap()[&Format::Native].counted;
            }
            counted
        });
    }
    let counted: u64 = writers.join_all().await.into_iter().sum();
    assert_eq!(counted, expected.values().map(|ids| ids.len() as u64).sum::<u64>());
    let days = store.course_data(course(), NaiveDate::MAX).await.unwrap().days;
    let stored = days.iter().map(|day| (day.key.student.as_str(), day.counts[0] as usize));
    assert!(stored.eq(expected.iter().map(|(student, ids)| (student.as_str(), ids.len()))));
}

#[tokio::test]
async fn a_repeated_commit_changes_no_count() {
    let Fixture { store, .. } = &fixture().await;
    let key = key("7");
    let entries =
        [1, 2, 2].map(|id| Entry { fingerprint: Fingerprint(id), count: 3, kind: Kind::Video });
    let fact = Fact {
        course: key.course.clone(),
        student: "7".into(),
        time: at(5),
        change: Change::Marked("A".into(), 64.5),
    };
    let facts = vec![(fact.clone(), Some(Format::Native))];
    let commit =
        Arc::new(Commit { days: vec![(key.clone(), entries.into())], facts, ..Default::default() });
    for expected in [(2, 1, 1), (0, 0, 4)] {
        let tally = &store.commit(commit.clone()).await.unwrap()[&Format::Native];
        assert_eq!((tally.counted, tally.facts, tally.duplicate), expected);
    }
    let data = store.course_data(course(), NaiveDate::MAX).await.unwrap();
    assert_eq!(
        (data.days, data.facts),
        (vec![DayTotals { key, counts: [0, 6, 0, 0, 0, 0, 0] }], vec![fact])
    );
}

#[tokio::test]
async fn a_position_is_set_only_by_one_who_has_seen_it() {
    let Fixture { store, .. } = &fixture().await;
    let (first, second) = (position("a", 10), position("b", 0));
    assert!(store.set_position(None, first.clone()).await.unwrap());
    for stale in [None, Some(position("a", 9))] {
        assert!(!store.set_position(stale, position("a", 0)).await.unwrap());
    }
    assert!(store.set_position(Some(first), second.clone()).await.unwrap());
    assert_eq!(store.positions().await.unwrap(), [second]);
}

#[tokio::test]
async fn a_position_moves_only_by_a_span_that_continues_it() {
    let Fixture { store, .. } = &fixture().await;
    store.set_position(None, position("a", 10)).await.unwrap();
    for (generation, start, end, expected) in
        [("a", 11, 30, 10), ("b", 0, 30, 10), ("a", 5, 20, 20), ("a", 0, 15, 20), ("a", 20, 21, 21)]
    {
        let spans = vec![Span { start, end: position(generation, end) }];
        store.commit(Arc::new(Commit { spans, ..Default::default() })).await.unwrap();
        assert_eq!(store.positions().await.unwrap(), [position("a", expected)]);
    }
}
