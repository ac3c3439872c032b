//! Flags at week N, from what was known when it ended.

mod activity;
mod contest;
mod engagement;
mod evidence;
mod history;
mod inputs;
mod outline;
mod predictor;
mod quiet;
mod reasons;
#[cfg(test)]
mod tests;
mod work;

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::evidence::Evidence;
pub use self::history::{History, Past};
pub use self::outline::Outline;
use self::predictor::Predictor;
pub use self::predictor::{Entry, ModelFacts, Source};
use self::reasons::Detail;
use super::Workbench;
use super::words::{count, list, percent};
use crate::domain::{Band, Flag, StudentId, Trend, Week};
use crate::features::Cohort;
use crate::learn::Dataset;

/// With less of the class ever seen, the fault is likelier in the ids than in the students.
const MIN_SEEN_SHARE: f64 = 0.1;
/// Before the start, most of a class may simply not have come yet.
const MIN_SEEN_SHARE_IN_LEAD_IN: f64 = 0.5;

/// The flags, or why the course can't be scored.
pub type Scoring = Result<Scored, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub basis: Basis,
    /// Every enrolled student, highest risk first.
    pub flags: Vec<Flag>,
}

/// What a course's flags rest on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Basis {
    pub source: Source,
    /// The same in plain words.
    pub text: String,
    /// Absent for the engagement score, which is not a probability.
    pub model: Option<ModelFacts>,
    /// Set when the whole class was quiet, so that an earlier week's flags were kept.
    pub held: Option<Held>,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Held {
    pub from_week: Week,
    pub reason: String,
}

impl Basis {
    /// What [`Self::version`] stands for, in one line.
    pub fn facts(&self) -> String {
        let Some(model) = &self.model else { return "the engagement score".to_owned() };
        format!(
            "{}, from {} students of {}; held-out AUC {:.3}",
            list(model.learners.iter().map(|learner| learner.name())),
            model.students,
            list(&model.courses),
            model.held_out_auc
        )
    }

    /// Names the model. It changes with the release, and with what the model learnt from.
    pub fn version(&self) -> String {
        let facts = serde_json::to_vec(&(&self.source, &self.model)).unwrap_or_default();
        format!("{}-{:08x}", env!("CARGO_PKG_VERSION"), xxhash_rust::xxh3::xxh3_64(&facts) as u32)
    }
}

/// `cohort` is as known at the end of `week`.
pub fn score(cohort: &Cohort, week: Week, history: &History, bench: &Workbench<'_>) -> Scoring {
    let mut scored = rank_with(Detail::Reasons, cohort, week, history, bench)?;
    let before = (week > 0).then(|| rank(&cohort.known_at(week - 1), week - 1, history, bench));
    let before = before.and_then(Result::ok).map_or(Vec::new(), |scored| scored.flags);
    let bands: HashMap<&StudentId, Band> =
        before.iter().map(|flag| (&flag.student, flag.band)).collect();
    for flag in &mut scored.flags {
        flag.previous_band = bands.get(&flag.student).copied();
        flag.change = Trend::between(flag.previous_band, flag.band);
    }
    Ok(scored)
}

/// The table that the model of `week` learned from, and the same columns for this course's
/// enrolled students, in order of id and with no classes. `None` where there is no model.
pub fn model_inputs(
    cohort: &Cohort,
    week: Week,
    history: &History,
    bench: &Workbench<'_>,
) -> Option<(Dataset, Dataset)> {
    let evidence = Evidence::of(cohort, week);
    Some(Predictor::find(&evidence, history, bench).ok()?.inputs(&evidence))
}

/// The flags without their reasons, or their changes since last week.
pub(super) fn rank(
    cohort: &Cohort,
    week: Week,
    history: &History,
    bench: &Workbench<'_>,
) -> Scoring {
    rank_with(Detail::RiskOnly, cohort, week, history, bench)
}

fn rank_with(
    detail: Detail,
    cohort: &Cohort,
    week: Week,
    history: &History,
    bench: &Workbench<'_>,
) -> Scoring {
    check_class(cohort, week)?;
    let quiet = quiet::weeks(cohort, week);
    let Some(reason) = quiet.get(&week) else {
        return Ok(rank_now(detail, cohort, week, history, bench));
    };

    let from_week = (0..week).rfind(|earlier| !quiet.contains_key(earlier)).unwrap_or(0);
    let earlier = cohort.known_at(from_week);
    check_class(&earlier, from_week)
        .map_err(|_| format!("{reason}, and there are no earlier flags to keep"))?;
    let Scored { basis, mut flags } = rank_now(detail, &earlier, from_week, history, bench);
    for reason in flags.iter_mut().flat_map(|flag| &mut flag.reasons) {
        *reason = format!("At week {from_week}: {reason}");
    }
    // Nothing can be held against someone who joined during the quiet.
    let lowest = flags.last().map_or(0.0, |flag| flag.risk);
    let mut enrolled: BTreeSet<&StudentId> = cohort.enrolled_at(week).map(|it| &it.id).collect();
    flags.retain(|flag| enrolled.remove(&flag.student));
    flags.extend(
        enrolled
            .into_iter()
            .map(|student| Flag::new(student.clone(), lowest, Band::Low, Vec::new())),
    );
    Ok(Scored {
        basis: Basis { held: Some(Held { from_week, reason: reason.clone() }), ..basis },
        flags,
    })
}

fn check_class(cohort: &Cohort, week: Week) -> Result<(), String> {
    let enrolled = cohort.enrolled_at(week).count();
    let seen = cohort.enrolled_at(week).filter(|student| !student.days.is_empty()).count();
    let share = seen as f64 / enrolled.max(1) as f64;
    let advice = "check the course's dates and aliases, and that its events arrive";
    match seen {
        _ if week == 0 && share < MIN_SEEN_SHARE_IN_LEAD_IN => {
            Err("most of the class did not come before the start, so flags begin when week 1 ends"
                .to_owned())
        }
        0 => Err(format!("no enrolled student has any activity yet; {advice}")),
        _ if share < MIN_SEEN_SHARE => Err(format!(
            "only {} of the {} have any activity; {advice}",
            percent(share),
            count(enrolled, "enrolled student")
        )),
        _ => Ok(()),
    }
}

fn rank_now(
    detail: Detail,
    cohort: &Cohort,
    week: Week,
    history: &History,
    bench: &Workbench<'_>,
) -> Scored {
    let evidence = Evidence::of(cohort, week);
    let (basis, mut flags) = match Predictor::find(&evidence, history, bench) {
        Ok(predictor) => (predictor.basis(), predictor.flags(&evidence, bench.settings, detail)),
        Err(why) => (engagement::basis(&why), engagement::flags(&evidence, detail)),
    };
    flags.sort_by(|a, b| b.risk.total_cmp(&a.risk));
    Scored {
        basis: Basis { simulated: basis.simulated || cohort.course.is_simulated, ..basis },
        flags,
    }
}
