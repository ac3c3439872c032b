//! The score for a course with nothing to learn from. It ranks students, and is not a probability.
//! `docs/flags.md` gives the formula.

use super::activity::{Comparison, NEUTRAL};
use super::evidence::{Case, Evidence};
use super::reasons::{self, Detail, Topic};
use super::{Basis, Source};
use crate::domain::{Band, Flag};

/// The score of someone with a quarter of the typical activity.
const HIGH: f64 = 0.8;
/// The score of someone with half of it.
const MEDIUM: f64 = 2.0 / 3.0;
const MARKS_WEIGHT: f64 = 0.3;
/// How far missing all the work takes the score towards 1.
const MISSED_WEIGHT: f64 = 0.65;
const MIN_EFFECT: f64 = 0.01;

pub(super) fn basis(why: &str) -> Basis {
    let text = format!(
        "An engagement score, since {why}. It sets each student's activity, hand-ins and marks against the class's, and is not a probability."
    );
    Basis { source: Source::Engagement, text, model: None, held: None, simulated: false }
}

pub(super) fn flags(evidence: &Evidence<'_>, detail: Detail) -> Vec<Flag> {
    let active_share = evidence.active_share();
    let flag = |case: &Case<'_>| {
        let risk = score(case, None);
        let band = Band::of(risk, MEDIUM, HIGH);
        let effect =
            |topic| Some(risk - score(case, Some(topic))).filter(|effect| *effect >= MIN_EFFECT);
        let is_explained = detail == Detail::Reasons && band.is_flagged();
        let topics = Topic::SUMMARIES.into_iter().filter(|_| is_explained);
        Flag::new(
            case.student.id.clone(),
            risk,
            band,
            reasons::explain(case, active_share, topics, effect),
        )
    };
    evidence.cases.iter().map(flag).collect()
}

/// A half for a typical student. With `without`, as if they were typical on that topic.
fn score(case: &Case<'_>, without: Option<Topic>) -> f64 {
    let on = |topic, value, neutral| if without == Some(topic) { neutral } else { value };
    let activity = [
        (Topic::Overall, case.active_days, 0.3),
        (Topic::Overall, case.events, 0.2),
        (Topic::Recent, case.recent_days[2], 0.35),
        (Topic::Absence, case.recent_days[0], 0.15),
    ];
    let mut score: f64 = activity
        .iter()
        .map(|&(topic, it, weight)| weight * on(topic, shortfall(it), NEUTRAL))
        .sum();
    if !case.work.marks.is_empty() {
        score += MARKS_WEIGHT * (on(Topic::Marks, 1.0 - case.work.mark_rank(), NEUTRAL) - score);
    }
    score += (1.0 - score) * MISSED_WEIGHT * on(Topic::Missed, case.work.missed_share(), 0.0);
    // Where half the class has gone, the typical student is one of them. The floor keeps their order.
    score.max(on(Topic::Absence, f64::from(case.is_long_gone()) * (MEDIUM + score / 100.0), 0.0))
}

/// 1 for no activity and a half for the typical amount. Unlike a rank, it lets the share of a
/// class that is flagged rise and fall.
fn shortfall(it: Comparison) -> f64 {
    if it.usual() > 0.0 { it.usual() / (it.usual() + it.own) } else { NEUTRAL }
}
