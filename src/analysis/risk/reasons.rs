//! Why a student was flagged, in a tutor's words. A reason is given only if it is true of the
//! student and their risk would have been lower without it.

use super::activity::Comparison;
use super::evidence::Case;
use super::work::Missed;
use crate::analysis::words::{count, list, percent};
use crate::domain::{Calendar, Week};

const MAX_REASONS: usize = 3;
/// A shorter absence is only the gap between one sitting and the next.
const MIN_DAYS_ABSENT: f64 = 5.0;

/// A mark is worth mentioning only in the lowest third of the class.
const LOW_MARK_RANK: f64 = 1.0 / 3.0;

/// Each reason takes another run of the model, so flags that nobody reads go without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    RiskOnly,
    Reasons,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Missed,
    Marks,
    Absence,
    Recent,
    Overall,
    Lateness,
    Forums,
    /// A week that the selector chose.
    Week(Week),
}

impl Topic {
    pub const SUMMARIES: [Topic; 7] = [
        Topic::Missed,
        Topic::Marks,
        Topic::Absence,
        Topic::Recent,
        Topic::Overall,
        Topic::Lateness,
        Topic::Forums,
    ];
}

/// `effect` gives how much a topic raised the risk, or `None` if too little to mention.
/// `active_share` is the share of the class that was seen this week.
pub(super) fn explain(
    case: &Case<'_>,
    active_share: f64,
    topics: impl Iterator<Item = Topic>,
    effect: impl Fn(Topic) -> Option<f64>,
) -> Vec<String> {
    let reason = |topic| Some((topic, sentence(topic, case, active_share)?, effect(topic)?));
    let mut reasons: Vec<(Topic, String, f64)> = topics.filter_map(reason).collect();
    reasons.sort_by(|a, b| b.2.total_cmp(&a.2));
    // Several topics count the same activity, and a tutor needs to hear it only once.
    let is_absent = is_absent(case);
    let subject = |topic| match topic {
        Topic::Missed | Topic::Marks | Topic::Lateness => topic,
        _ if case.student.days.is_empty() => Topic::Absence,
        Topic::Absence if is_absent => topic,
        Topic::Absence | Topic::Recent => Topic::Overall,
        Topic::Week(_) => Topic::Week(0),
        _ => topic,
    };
    let mut said = std::collections::HashSet::new();
    let distinct = reasons.into_iter().filter(|(topic, ..)| said.insert(subject(*topic)));
    distinct.map(|(_, sentence, _)| sentence).take(MAX_REASONS).collect()
}

fn is_absent(case: &Case<'_>) -> bool {
    let Comparison { own, typical, .. } = case.absence;
    case.is_long_gone() || (own >= MIN_DAYS_ABSENT && own > typical)
}

/// What can truly be said against the student on a topic, if anything.
fn sentence(topic: Topic, case: &Case<'_>, active_share: f64) -> Option<String> {
    let behind = |comparison: Comparison| comparison.is_behind().then_some(comparison);
    let typical = |it: Comparison| match it.typical {
        0.0 => format!("the class averaged {:.1}", it.mean),
        typical => format!("a typical classmate had {}", typical.round()),
    };
    let since = |it: Comparison| it.since.format("%-d %b");
    let active_days = |it: Comparison| {
        format!("{} since {}; {}.", amount(it.own, "active day"), since(it), typical(it))
    };
    match topic {
        Topic::Missed => missed(&case.work.missed),
        Topic::Marks => {
            let lowest = case
                .work
                .marks
                .iter()
                .filter(|it| it.rank < LOW_MARK_RANK && it.mark < it.typical)
                .min_by(|a, b| a.rank.total_cmp(&b.rank))?;
            let [mark, typical] =
                [lowest.mark, lowest.typical].map(|mark| (mark * 100.0).round() / 100.0);
            Some(format!(
                "Marked {mark} for assessment {}; the class's median was {typical}.",
                lowest.assessment
            ))
        }
        Topic::Lateness => match case.work.late.as_slice() {
            [] => None,
            [(assessment, days)] => {
                Some(format!("Was {} late with assessment {assessment}.", count(days, "day")))
            }
            late => Some(format!(
                "Handed in {} of {} assessments late.",
                late.len(),
                case.work.num_expected
            )),
        },
        // Every way of counting activity says the same of someone who never came.
        _ if case.student.days.is_empty() => {
            Some(format!("Never seen in this course; {}.", attendance(active_share)))
        }
        Topic::Absence if is_absent(case) => Some(format!(
            "Not seen for {}; {}.",
            count(case.absence.own, "day"),
            attendance(active_share)
        )),
        Topic::Absence => behind(case.recent_days[0]).map(active_days),
        Topic::Recent => {
            behind(case.recent_days[2]).or(behind(case.recent_days[1])).map(active_days)
        }
        Topic::Overall => {
            let events = |it: Comparison| {
                format!("{} since {}; {}.", amount(it.own, "click"), since(it), typical(it))
            };
            behind(case.active_days).map(active_days).or(behind(case.events).map(events))
        }
        Topic::Forums => behind(case.forum_events)
            .map(|it| format!("{} in the forums; {}.", amount(it.own, "click"), typical(it))),
        Topic::Week(week) => behind(case.weeks[Calendar::index_of(week)])
            .map(|it| format!("{} in week {week}; {}.", amount(it.own, "click"), typical(it))),
    }
}

fn missed(missed: &[Missed]) -> Option<String> {
    match missed {
        [] => None,
        [Missed { assessment, due, handed_in_share, .. }] => {
            let due = due.map_or(String::new(), |due| format!(", due {}", due.format("%-d %b")));
            Some(format!(
                "Has not handed in assessment {assessment}{due}; {} of the class has.",
                percent(*handed_in_share)
            ))
        }
        [_, _] | [_, _, _] => Some(format!(
            "Has not handed in assessments {}.",
            list(missed.iter().map(|it| &it.assessment))
        )),
        _ => Some(format!("Has not handed in {} assessments that were due.", missed.len())),
    }
}

fn attendance(active_share: f64) -> String {
    if active_share > 0.5 {
        return "most of the class was active this week".to_owned();
    }
    format!("{} of the class was active this week", percent(active_share))
}

fn amount(number: f64, noun: &str) -> String {
    if number == 0.0 { format!("No {noun}s") } else { count(number, noun) }
}
