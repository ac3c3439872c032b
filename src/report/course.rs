//! The view model of a course at one week.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FollowUp, Guesses, NO_TUTOR};
use crate::analysis::profiles::{self, Profile, Unusual};
use crate::analysis::risk::{Basis, Held, Scoring};
use crate::analysis::significant::SignificantWeeks;
use crate::domain::{
    BandCounts, Calendar, Course, CourseSummary, Flag, Outlook, Pause, Week, WeekVerdict,
    is_same_address, provenance,
};
use crate::features::Cohort;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CourseReport {
    pub course: Course,
    pub week: Week,
    pub is_simulated: bool,
    pub has_roster: bool,
    /// Set when the students are only this tutor's.
    pub tutor: Option<String>,
    /// Why there are no flags.
    pub unscored: Option<String>,
    /// What the flags rest on.
    pub basis: Option<Basis>,
    /// Absent from reports that earlier versions stored.
    #[serde(default)]
    pub(super) model_version: Option<String>,
    /// Highest risk first.
    pub students: Vec<StudentRow>,
    /// The whole class, from week -1 to this one.
    pub class_weeks: Vec<ClassWeek>,
    pub profiles: Vec<Profile>,
    pub unusual: Vec<Unusual>,
    pub significant: SignificantWeeks,
    /// Set when the report is made from one download.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guesses: Option<Guesses>,
    /// Joined when the report is read, as each student's follow-up is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pause: Option<Pause>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StudentRow {
    #[serde(flatten)]
    pub flag: Flag,
    pub name: Option<String>,
    pub tutor: Option<String>,
    pub last_seen: Option<NaiveDate>,
    /// For each week from -1 to this one.
    pub active_days: Vec<u32>,
    /// They have left the course since the week ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_left: bool,
    #[serde(default, skip_serializing_if = "FollowUp::is_empty")]
    pub follow_up: FollowUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ClassWeek {
    pub week: Week,
    pub enrolled: usize,
    pub active: usize,
}

impl CourseReport {
    pub fn new(
        cohort: &Cohort,
        week: Week,
        scoring: Scoring,
        significant: SignificantWeeks,
    ) -> Self {
        let scored = scoring.as_ref().ok();
        Self {
            course: cohort.course.clone(),
            week,
            is_simulated: cohort.course.is_simulated
                || significant.simulated
                || scored.is_some_and(|it| it.basis.simulated),
            has_roster: cohort.has_roster,
            tutor: None,
            unscored: scoring.as_ref().err().cloned(),
            basis: scored.map(|it| it.basis.clone()),
            model_version: scored.map(|it| it.basis.version()),
            students: scored.map_or(Vec::new(), |it| StudentRow::all(cohort, week, &it.flags)),
            class_weeks: class_weeks(cohort, week),
            profiles: profiles::of(cohort, week),
            unusual: profiles::unusual(cohort, week),
            significant,
            guesses: None,
            pause: None,
        }
    }

    /// `later` is the class as known after the report's week. It changes no flag.
    pub fn mark_leavers(&mut self, later: &Cohort) {
        for row in &mut self.students {
            let student = later.student(&row.flag.student);
            row.has_left = student.is_some_and(|it| it.has_left_by(later.known_until));
        }
    }

    /// Leaves out every student but the tutor's. Figures for the whole class stay, except those of so
    /// few students that they would tell of the ones left out.
    pub fn keep_tutor(&mut self, tutor: &str) {
        if self.students.is_empty() || self.students.iter().any(|row| !row.has_tutor(tutor)) {
            self.profiles.retain(|it| it.students >= Outlook::MIN_STUDENTS);
            self.class_weeks.retain(|it| it.enrolled >= Outlook::MIN_STUDENTS);
        }
        self.students.retain(|row| row.has_tutor(tutor));
        self.narrow_to(tutor);
    }

    /// A roster may write the word that asks for them, and those students need a page too.
    pub fn keep_those_with_no_tutor(&mut self) {
        self.students.retain(|row| row.tutor.is_none() || row.has_tutor(NO_TUTOR));
        self.narrow_to("no tutor");
    }

    /// As it was when the flags were made, so a later release names them as their history does.
    pub fn model_version(&self) -> Option<String> {
        self.model_version.clone().or_else(|| self.basis.as_ref().map(Basis::version))
    }

    pub fn provenance(&self) -> String {
        provenance(self.week, self.model_version().as_deref())
    }

    /// Over the students of the report, unless they are too few to hide one of them.
    pub fn mean_active_days(&self, week: Week) -> Option<f64> {
        let days =
            self.students.iter().filter_map(|row| row.active_days.get(Calendar::index_of(week)));
        let count = days.clone().count();
        (count >= Outlook::MIN_STUDENTS).then(|| f64::from(days.sum::<u32>()) / count as f64)
    }

    pub fn held(&self) -> Option<&Held> {
        self.basis.as_ref()?.held.as_ref()
    }

    pub fn is_probability(&self) -> bool {
        self.basis.as_ref().is_some_and(|basis| basis.model.is_some())
    }

    pub fn bands(&self) -> BandCounts {
        BandCounts::of(self.students.iter().map(|row| row.flag.band))
    }

    pub fn summary(&self, outlook: Outlook) -> CourseSummary {
        let weeks = self.significant.weeks.iter();
        CourseSummary {
            week: self.week,
            bands: self.unscored.is_none().then(|| self.bands()),
            is_held: self.held().is_some(),
            is_probability: self.is_probability(),
            module_weeks: weeks
                .map(|it| WeekVerdict {
                    week: it.week,
                    adoption: it.adoption,
                    significant: it.significant,
                })
                .collect(),
            outlook,
            high_shares: Default::default(),
        }
    }

    /// Follows the cutting of the students to one group.
    fn narrow_to(&mut self, tutor: &str) {
        self.unusual.retain(|it| self.students.iter().any(|row| row.flag.student == it.student));
        self.tutor = Some(tutor.to_owned());
    }
}

impl StudentRow {
    pub fn all(cohort: &Cohort, week: Week, flags: &[Flag]) -> Vec<Self> {
        let row = |flag: &Flag| {
            let student = cohort.student(&flag.student)?;
            let weeks =
                student.weeks(&cohort.course.calendar).into_iter().zip(Calendar::FIRST_WEEK..=week);
            Some(Self {
                flag: flag.clone(),
                name: student.name.clone(),
                tutor: student.tutor.clone(),
                last_seen: student.last_seen(),
                active_days: weeks.map(|(vector, _)| vector.active_days).collect(),
                has_left: false,
                follow_up: FollowUp::default(),
            })
        };
        flags.iter().filter_map(row).collect()
    }

    pub fn has_tutor(&self, tutor: &str) -> bool {
        self.tutor.as_ref().is_some_and(|own| is_same_address(own, tutor))
    }
}

fn class_weeks(cohort: &Cohort, last: Week) -> Vec<ClassWeek> {
    let calendar = &cohort.course.calendar;
    let class_week = |week: Week| {
        let days = calendar.first_day(week)..=calendar.last_day(week);
        let active = cohort.enrolled_at(week).filter(|it| !it.days_in(days.clone()).is_empty());
        ClassWeek { week, enrolled: cohort.enrolled_at(week).count(), active: active.count() }
    };
    (Calendar::FIRST_WEEK..=last).map(class_week).collect()
}
