use std::sync::Arc;

use chrono::Days;

use super::*;
use crate::analysis::Settings;
use crate::analysis::testing::{cohort, course, with_bench};
use crate::domain::Assessment;
use crate::features::{Standing, Student, Work};
use crate::learn::learners::Learner;

const WEEK: Week = 6;

fn history(pooled: Vec<Cohort>) -> History {
    let pooled: Vec<_> = pooled.into_iter().map(|cohort| Arc::new(Past::new(cohort))).collect();
    History {
        own: pooled.iter().filter(|it| it.cohort.course.module.as_str() == "M").cloned().collect(),
        pooled,
    }
}

fn of_module(mut cohort: Cohort, module: &str) -> Cohort {
    cohort.course.module = module.into();
    cohort
}

/// Past students passed the more they came in weeks 4 to 6.
fn past() -> History {
    history(vec![cohort(course(2024, 10), 300, &[4, 5, 6])])
}

fn class() -> Cohort {
    cohort(course(2025, 10), 100, &[4, 5, 6])
}

fn scored(class: &Cohort, week: Week, history: &History) -> Scored {
    with_bench(|bench| score(&class.known_at(week), week, history, bench)).unwrap()
}

/// The first student's flag, from a model and from the engagement score.
fn first_flags(class: &Cohort) -> [Flag; 2] {
    [past(), History::default()].map(|history| {
        scored(class, WEEK, &history)
            .flags
            .into_iter()
            .find(|flag| flag.student == class.students[0].id)
            .unwrap()
    })
}

fn stop_after(student: &mut Student, class: &Cohort, week: Week) {
    student.days.retain(|active| active.day <= class.course.calendar.last_day(week));
}

/// All but the first student hand in an essay that is due in week 3.
fn with_essay(mut class: Cohort) -> Cohort {
    let due = class.course.calendar.last_day(3);
    class.assessments.push(Assessment {
        course: class.course.id.clone(),
        id: "Essay".into(),
        due: Some(due),
        weight: None,
    });
    for student in &mut class.students[1..] {
        student.work.insert("Essay".into(), Work { submitted: Some(due), ..Work::default() });
    }
    class
}

#[test]
fn someone_who_stopped_coming_is_flagged_with_a_true_reason() {
    let mut class = class();
    let mut student = class.students[0].clone();
    stop_after(&mut student, &class, 1);
    let days_away =
        (class.course.calendar.last_day(WEEK) - student.days.last().unwrap().day).num_days();
    class.students[0] = student;
    for flag in first_flags(&class) {
        assert!(
            flag.band == Band::High
                && flag.reasons.len() <= 3
                && flag.change == Some(Trend::Continuing),
            "{flag:?}"
        );
    }
    let reason = format!("Not seen for {days_away} days; most of the class was active this week.");
    assert!(first_flags(&class)[1].reasons.contains(&reason));
}

#[test]
fn a_model_is_calibrated_on_students_it_never_saw() {
    let class = cohort(course(2025, 10), 1500, &[4, 5, 6]);
    let Scored { basis, flags } = scored(&class, WEEK, &past());
    assert!(basis.source == Source::Module && basis.model.unwrap().held_out_auc > 0.8);
    for third in flags.chunks(500) {
        let predicted: f64 = third.iter().map(|flag| flag.risk).sum();
        let observed = third
            .iter()
            .filter(|flag| class.was_at_risk(class.student(&flag.student).unwrap()) == Some(true));
        assert!((predicted - observed.count() as f64).abs() < 50.0);
    }
    assert!(flags.iter().all(|flag| flag.band == Band::Low || !flag.reasons.is_empty()));
}

#[test]
fn the_change_is_against_last_weeks_real_flags() {
    let (class, past) = (class(), past());
    let before = scored(&class, WEEK - 1, &past).flags;
    let flags = scored(&class, WEEK, &past).flags;
    for flag in &flags {
        assert_eq!(
            flag.previous_band,
            before.iter().find(|it| it.student == flag.student).map(|it| it.band)
        );
    }
    for change in [Some(Trend::New), Some(Trend::Continuing), Some(Trend::Recovered), None] {
        assert!(flags.iter().any(|flag| flag.change == change), "{change:?}");
    }
}

#[test]
fn history_is_pooled_unless_the_modules_own_validates_better() {
    let source = |past: Vec<Cohort>| scored(&class(), WEEK, &history(past)).basis.source;
    let other = |year, telling: &[Week]| of_module(cohort(course(year, 10), 400, telling), "N");
    assert_eq!(source(vec![other(2024, &[5, 6])]), Source::Pooled);
    assert_eq!(
        source(vec![
            cohort(course(2024, 10), 70, &[5, 6]),
            other(2023, &[5, 6]),
            other(2022, &[5, 6])
        ]),
        Source::Pooled
    );
    assert_eq!(
        source(vec![
            cohort(course(2024, 10), 300, &[1]),
            other(2023, &[5, 6]),
            other(2022, &[5, 6])
        ]),
        Source::Module
    );
}

#[test]
fn with_nothing_to_learn_from_the_score_is_not_called_a_probability() {
    let unusable = [
        vec![],
        vec![cohort(course(2024, 10), 30, &[5])],
        vec![cohort(course(2024, 4), 300, &[2])],
        vec![cohort(course(2026, 10), 300, &[5])],
        vec![cohort(course(2024, 10), 2000, &[])],
    ];
    for past in unusable {
        let basis = scored(&class(), WEEK, &history(past)).basis;
        assert!(
            basis.source == Source::Engagement
                && basis.model.is_none()
                && basis.text.contains("not a probability"),
            "{basis:?}"
        );
    }
    assert_eq!(scored(&class(), 1, &History::default()).flags.len(), 100);
}

#[test]
fn the_tree_always_takes_part_and_can_be_the_only_model() {
    let entrants = |learners: Vec<Learner>| {
        let scored = with_bench(|bench| {
            let settings = Settings { learners, ..bench.settings.clone() };
            score(
                &class().known_at(WEEK),
                WEEK,
                &past(),
                &Workbench { settings: &settings, ..*bench },
            )
        });
        scored
            .unwrap()
            .basis
            .model
            .unwrap()
            .standings
            .into_iter()
            .map(|it| it.learners)
            .collect::<Vec<_>>()
    };
    assert_eq!(entrants(vec![]), [[Learner::C45]]);
    assert_eq!(entrants(vec![Learner::NaiveBayes])[..2], [[Learner::NaiveBayes], [Learner::C45]]);
}

#[test]
fn attributes_are_used_only_if_listed() {
    let mark = |mut cohort: Cohort| {
        for index in 0..cohort.students.len() {
            let tell = cohort.was_at_risk(&cohort.students[index]).unwrap().to_string();
            cohort.students[index].attributes.insert("tell".to_owned(), tell);
        }
        cohort
    };
    let model = |attributes: Vec<String>| {
        let past = history(vec![mark(cohort(course(2024, 10), 300, &[5]))]);
        let scored = with_bench(|bench| {
            let settings = Settings { attributes, ..bench.settings.clone() };
            score(
                &mark(class()).known_at(WEEK),
                WEEK,
                &past,
                &Workbench { settings: &settings, ..*bench },
            )
        });
        scored.unwrap().basis.model.unwrap()
    };
    assert!(
        model(vec![]).held_out_auc < 0.95 && model(vec!["tell".to_owned()]).held_out_auc > 0.99
    );
}

#[test]
fn a_holiday_or_a_stopped_feed_holds_the_last_flags() {
    let calendar = class().course.calendar;
    let risks = |scored: &Scored| {
        scored.flags.iter().map(|it| (it.student.clone(), it.risk, it.band)).collect::<Vec<_>>()
    };
    let before = risks(&scored(&class(), WEEK - 1, &past()));
    // A few come in a holiday, none through a dead feed, and a feed can die in mid-week.
    for (num_spared, days_kept) in [(15, 0), (0, 0), (0, 2)] {
        let mut class = class();
        let cut = calendar.first_day(WEEK) + Days::new(days_kept);
        class.students[num_spared..]
            .iter_mut()
            .for_each(|it| it.days.retain(|active| active.day < cut));
        for week in [WEEK, WEEK + 1] {
            let scored = scored(&class, week, &past());
            assert_eq!(
                (scored.basis.held.as_ref().map(|it| it.from_week), risks(&scored)),
                (Some(WEEK - 1), before.clone())
            );
            assert!(scored.flags.iter().all(|flag| flag.change != Some(Trend::New)));
        }
    }
    assert_eq!(scored(&class(), WEEK, &past()).basis.held, None);
}

#[test]
fn a_late_enroller_is_judged_only_on_their_own_weeks() {
    let late = |joined_week, is_recorded: bool| {
        let mut class = with_essay(class());
        let joined = class.course.calendar.first_day(joined_week) + Days::new(1);
        let student = &mut class.students[0];
        let days = joined
            .iter_days()
            .enumerate()
            .filter(|(index, _)| index % 7 < 4 && joined_week < WEEK)
            .take(8);
        student.days = days
            .map(|(_, day)| crate::features::ActiveDay { day, counts: [4, 0, 1, 0, 0, 0, 0] })
            .collect();
        student.standings.extend(is_recorded.then_some((joined, Standing::Enrolled)));
        first_flags(&class)
    };
    for (fair, punished) in late(5, true).iter().zip(late(5, false)) {
        assert!(
            fair.risk < punished.risk
                && fair.risk < 0.5
                && !fair.reasons.join(" ").contains("Essay"),
            "{fair:?}"
        );
    }
    for newcomer in late(WEEK, true) {
        assert!(newcomer.band == Band::Low && newcomer.reasons.is_empty(), "{newcomer:?}");
    }
}

#[test]
fn work_is_called_missed_only_when_that_is_plain() {
    let says_missed = |change: &dyn Fn(&mut Cohort)| {
        let mut class = with_essay(class());
        change(&mut class);
        let [_, flag] = first_flags(&class);
        flag.reasons.iter().any(|it| it.starts_with("Has not handed in assessment Essay"))
    };
    let own_work = |work: Work| {
        move |class: &mut Cohort| drop(class.students[0].work.insert("Essay".into(), work.clone()))
    };
    let calendar = class().course.calendar;
    assert!(says_missed(&|_| {}));
    // No hand-in is as late as this extension, so the table may be older than it.
    assert!(!says_missed(&own_work(Work { due: Some(calendar.last_day(4)), ..Work::default() })));
    assert!(says_missed(&|class| class.assessments.clear()));
    assert!(says_missed(&own_work(Work {
        due: Some(calendar.last_day(3) + Days::new(2)),
        ..Work::default()
    })));
    assert!(!says_missed(&own_work(Work {
        due: Some(calendar.last_day(WEEK + 1)),
        ..Work::default()
    })));
    assert!(!says_missed(&own_work(Work { is_excused: true, ..Work::default() })));
    assert!(!says_missed(&|class| class.students[..90].iter_mut().for_each(|it| it.work.clear())));
    // The table was exported before the deadline, with half the class in.
    assert!(!says_missed(&|class| {
        class.assessments[0].due = Some(calendar.last_day(4));
        class.students[..50].iter_mut().for_each(|it| it.work.clear());
    }));
}

#[test]
fn a_class_whose_events_are_missing_is_not_flagged() {
    let mut class = class();
    class.students[3..].iter_mut().for_each(|student| student.days.clear());
    let reason =
        with_bench(|bench| score(&class.known_at(WEEK), WEEK, &past(), bench)).unwrap_err();
    assert!(
        reason.starts_with("only 3% of the 100 enrolled students have any activity"),
        "{reason}"
    );
}

#[test]
fn a_feed_that_dies_early_flags_nobody_for_it() {
    let calendar = class().course.calendar;
    let cut_after = |days: u64| {
        let mut class = class();
        let days = calendar.start..calendar.start + Days::new(days);
        class
            .students
            .iter_mut()
            .for_each(|it| it.days.retain(|active| days.contains(&active.day)));
        class.students[..40].iter_mut().for_each(|it| it.days.clear());
        with_bench(|bench| score(&class.known_at(4), 4, &History::default(), bench))
    };
    assert_eq!(cut_after(7).unwrap().basis.held.unwrap().from_week, 1);
    assert!(cut_after(2).unwrap_err().contains("no earlier flags to keep"));
}

#[test]
fn a_real_collapse_is_not_held_for_long() {
    let mut class = class();
    let whole = class.clone();
    class.students[..65].iter_mut().for_each(|student| stop_after(student, &whole, 3));
    let held = scored(&class, 5, &History::default());
    assert!(held.basis.held.is_some() && held.flags[0].reasons[0].starts_with("At week 3: "));
    assert_eq!(scored(&class, 6, &History::default()).basis.held, None);
    let flags = scored(&class, 7, &History::default()).flags;
    let flagged: Vec<_> = flags.iter().filter(|flag| flag.band != Band::Low).collect();
    assert!(flagged.len() >= 60, "{}", flagged.len());
    assert!(flagged.iter().all(|it| it.student < whole.students[65].id && !it.reasons.is_empty()));
}

#[test]
fn noise_is_seldom_taken_for_a_model() {
    let is_modelled = |year: &i32| {
        let past = history(vec![cohort(course(*year, 10), 70, &[])]);
        let class = class().known_at(3);
        with_bench(|bench| rank(&class, 3, &past, bench)).unwrap().basis.model.is_some()
    };
    assert!((1990..2020).filter(is_modelled).count() <= 2);
}

#[test]
fn a_few_keen_students_do_not_end_a_holiday_but_nothing_is_held_for_ever() {
    let mut class = class();
    let whole = class.clone();
    class.students[15..].iter_mut().for_each(|student| stop_after(student, &whole, 3));
    let is_held = |week| scored(&class, week, &History::default()).basis.held.is_some();
    assert_eq!([7, 8, 9].map(is_held), [true, true, false]);
}

#[test]
fn a_class_that_rests_for_half_of_each_week_is_scored_from_its_first() {
    let mut class = class();
    let start = class.course.calendar.start;
    class
        .students
        .iter_mut()
        .for_each(|it| it.days.retain(|active| (active.day - start).num_days().rem_euclid(7) < 2));
    assert!((1..=3).all(|week| scored(&class, week, &History::default()).basis.held.is_none()));
}

#[test]
fn three_weeks_away_is_flagged_even_when_half_the_class_is() {
    let mut class = class();
    let whole = class.clone();
    class.students[..50].iter_mut().for_each(|student| stop_after(student, &whole, 3));
    for flag in scored(&class, 6, &History::default())
        .flags
        .iter()
        .filter(|it| it.student < whole.students[50].id)
    {
        assert!(
            flag.band != Band::Low && flag.reasons.join(" ").contains("Not seen for"),
            "{flag:?}"
        );
    }
}
