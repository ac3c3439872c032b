//! Hand-ins and marks against the class's. Silence about a piece of work is held against nobody
//! unless their classmates' hand-ins can be seen.

use std::collections::BTreeSet;

use chrono::{NaiveDate, TimeDelta};

use super::activity::{Class, NEUTRAL};
use crate::domain::{Assessment, AssessmentId};
use crate::features::{Student, Work};
use crate::learn::stats::{Summary, mid_ranks};

/// Work was expected only if this much of the class has handed it in.
const MIN_HANDED_IN_SHARE: f64 = 0.4;
/// With this much of the class in, the deadline has plainly passed in the data too, as has any
/// short extension.
const NEARLY_ALL: f64 = 0.7;
/// Work with no known deadline is expected this long after half the class has handed it in.
const GRACE: TimeDelta = TimeDelta::days(7);
/// Work due sooner than this after someone joined is not expected of them.
const CATCHING_UP: TimeDelta = TimeDelta::days(7);
/// The weight of a miss on the day of the deadline. It grows by a tenth a day.
const FRESH_MISS_WEIGHT: f64 = 0.3;
/// Fewer marks than this are no class to compare with.
const MIN_MARKS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    pub num_expected: usize,
    pub missed: Vec<Missed>,
    /// With the days by which each was late.
    pub late: Vec<(AssessmentId, i64)>,
    /// For each piece handed in, its rank in the class, where earlier is higher.
    promptness: Vec<f64>,
    pub marks: Vec<Marked>,
    /// The rank of each mark, and of each missed piece whose marks are out.
    mark_ranks: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Missed {
    pub assessment: AssessmentId,
    pub due: Option<NaiveDate>,
    pub handed_in_share: f64,
    /// Up to 1. Much of a class is a day or two late, so a fresh miss says less than an old one.
    weight: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marked {
    pub assessment: AssessmentId,
    pub mark: f64,
    /// The class's median.
    pub typical: f64,
    pub rank: f64,
}

/// A record for each student of the class.
pub(super) fn records(class: &Class<'_>, assessments: &[Assessment]) -> Vec<Record> {
    let mut records = vec![Record::default(); class.students.len()];
    let all_work = || class.students.iter().flat_map(|student| &student.work);
    // A marks table is a snapshot, and says nothing of deadlines after its latest hand-in.
    let seen_until = all_work().filter_map(|(_, work)| work.submitted).max();
    for id in all_work().map(|(id, _)| id).collect::<BTreeSet<_>>() {
        let works: Vec<Option<&Work>> =
            class.students.iter().map(|student| student.work.get(id)).collect();
        let due = assessments.iter().find(|it| it.id == *id).and_then(|it| it.due);
        if let Some(seen_until) = seen_until {
            add_hand_ins(&mut records, class, id, &works, due, seen_until);
        }
        add_marks(&mut records, id, &works);
    }
    records
}

impl Record {
    pub fn missed_share(&self) -> f64 {
        self.missed.iter().fold(0.0, |sum, missed| sum + missed.weight)
            / self.num_expected.max(1) as f64
    }

    pub fn promptness(&self) -> f64 {
        mean_rank(self.promptness.iter().copied())
    }

    pub fn mark_rank(&self) -> f64 {
        mean_rank(self.mark_ranks.iter().copied())
    }
}

/// Missed work ranks below every mark, or doing nothing would look better than doing badly.
fn add_marks(records: &mut [Record], id: &AssessmentId, works: &[Option<&Work>]) {
    let marks: Vec<Option<f64>> =
        works.iter().map(|work| work.filter(|work| !work.is_excused)?.mark()).collect();
    let num_marks = marks.iter().flatten().count();
    if num_marks < MIN_MARKS {
        return;
    }
    let are_out = num_marks as f64 >= MIN_HANDED_IN_SHARE * marks.len() as f64;
    let value = |(record, mark): (&Record, &Option<f64>)| {
        let is_missed = are_out && record.missed.iter().any(|missed| missed.assessment == *id);
        mark.unwrap_or(if is_missed { f64::MIN } else { f64::NAN })
    };
    let ranks = mid_ranks(&records.iter().zip(&marks).map(value).collect::<Vec<_>>());
    let typical = Summary::of(marks.iter().flatten().copied()).median;
    for ((record, mark), rank) in records.iter_mut().zip(marks).zip(ranks) {
        record.marks.extend(mark.map(|mark| Marked {
            assessment: id.clone(),
            mark,
            typical,
            rank,
        }));
        record.mark_ranks.extend(Some(rank).filter(|rank| !rank.is_nan()));
    }
}

fn add_hand_ins(
    records: &mut [Record],
    class: &Class<'_>,
    id: &AssessmentId,
    works: &[Option<&Work>],
    class_due: Option<NaiveDate>,
    seen_until: NaiveDate,
) {
    let mut hand_ins: Vec<NaiveDate> = works.iter().filter_map(|work| (*work)?.submitted).collect();
    hand_ins.sort();
    let handed_in_share = hand_ins.len() as f64 / works.len() as f64;
    let half_in = hand_ins.get(works.len() / 2).copied();
    let Some(usual_due) = class_due.or(half_in.map(|day| day + GRACE)) else { return };
    if handed_in_share < MIN_HANDED_IN_SHARE {
        return;
    }
    let mut days_early = vec![f64::NAN; works.len()];
    for (index, (student, work)) in class.students.iter().zip(works).enumerate() {
        let stated_due = work.and_then(|work| work.due).or(class_due);
        let due = stated_due.unwrap_or(usual_due);
        if due > class.last_day || !is_expected(student, *work, due) {
            continue;
        }
        let record = &mut records[index];
        match work.and_then(|work| work.submitted) {
            Some(submitted) => {
                days_early[index] = (due - submitted).num_days() as f64;
                if stated_due.is_some() && submitted > due {
                    record.late.push((id.clone(), (submitted - due).num_days()));
                }
            }
            None if work.is_some_and(|work| work.mark().is_some()) => {}
            None if due <= seen_until
                || (due < usual_due + GRACE && handed_in_share >= NEARLY_ALL) =>
            {
                let days_overdue = (class.last_day - due).num_days() as f64;
                let weight = (FRESH_MISS_WEIGHT + days_overdue / 10.0).min(1.0);
                record.missed.push(Missed {
                    weight,
                    assessment: id.clone(),
                    due: stated_due,
                    handed_in_share,
                });
            }
            None => continue,
        }
        record.num_expected += 1;
    }
    for (record, rank) in records.iter_mut().zip(mid_ranks(&days_early)) {
        record.promptness.extend(Some(rank).filter(|rank| !rank.is_nan()));
    }
}

fn is_expected(student: &Student, work: Option<&Work>, due: NaiveDate) -> bool {
    let had_time = student.joined().is_none_or(|joined| joined + CATCHING_UP <= due);
    had_time && !work.is_some_and(|work| work.is_excused)
}

fn mean_rank(ranks: impl ExactSizeIterator<Item = f64>) -> f64 {
    match ranks.len() {
        0 => NEUTRAL,
        count => ranks.sum::<f64>() / count as f64,
    }
}
