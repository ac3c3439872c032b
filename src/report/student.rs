//! The view model of one student in one course.

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use super::{CourseReport, StudentRow};
use crate::domain::{
    Action, AssessmentId, Band, Calendar, Course, PastFlag, Pause, Step, StudentId, Week,
};
use crate::features::{Cohort, Student};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct StudentView {
    pub course: Course,
    pub student: StudentId,
    pub name: Option<String>,
    pub tutor: Option<String>,
    pub has_left: bool,
    /// Up to today, so it can be later than the flag knows.
    pub last_seen: Option<NaiveDate>,
    /// The week of the latest flags.
    pub week: Option<Week>,
    /// Absent if they have no flag that week.
    pub standing: Option<StudentRow>,
    /// Why the whole course has none.
    pub unscored: Option<String>,
    pub is_probability: bool,
    pub is_simulated: bool,
    pub pause: Option<Pause>,
    /// From week -1 to the one under way.
    pub weeks: Vec<StudentWeek>,
    pub hand_ins: Vec<HandIn>,
    /// Oldest first.
    pub flags: Vec<PastFlag>,
    /// Oldest first.
    pub actions: Vec<ActionView>,
    /// Their page in the LMS.
    pub profile_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct StudentWeek {
    pub week: Week,
    pub active_days: u32,
    pub events: u64,
    /// The class's mean. Absent for a small class, and after the latest flags.
    pub class_active_days: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct HandIn {
    pub assessment: AssessmentId,
    pub due: Option<NaiveDate>,
    pub submitted: Option<NaiveDate>,
    pub mark: Option<f64>,
    pub is_excused: bool,
}

/// An action as staff are shown it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ActionView {
    pub student: StudentId,
    pub day: NaiveDate,
    /// Of the flag that was acted on.
    pub week: Week,
    /// That flag's. Absent while the course's flags are paused.
    pub band: Option<Band>,
    pub author: String,
    #[serde(flatten)]
    pub step: Step,
    pub note: String,
}

impl ActionView {
    pub fn all(actions: Vec<Action>, pause: Option<&Pause>) -> Vec<Self> {
        let view = |Action { student, day, week, band, author, step, note }| Self {
            student,
            day,
            week,
            band: pause.is_none().then_some(band),
            author,
            step,
            note,
        };
        actions.into_iter().map(view).collect()
    }
}

impl StudentView {
    /// `cohort` is as known today. The flags, the actions and the link are left to be filled in.
    pub fn new(cohort: &Cohort, student: &Student, report: Option<&CourseReport>) -> Self {
        let (calendar, today) = (&cohort.course.calendar, cohort.known_until);
        let vectors = student.weeks(calendar).into_iter();
        let weeks = (Calendar::FIRST_WEEK..=calendar.week_of(today)).zip(vectors);
        let weeks = weeks.map(|(week, vector)| StudentWeek {
            week,
            active_days: vector.active_days,
            events: vector.events(),
            class_active_days: report.and_then(|report| report.mean_active_days(week)),
        });
        let standing =
            report.and_then(|it| it.students.iter().find(|row| row.flag.student == student.id));
        Self {
            course: cohort.course.clone(),
            student: student.id.clone(),
            name: student.name.clone(),
            tutor: student.tutor.clone(),
            has_left: student.has_left_by(today),
            last_seen: student.last_seen(),
            week: report.map(|it| it.week),
            // The report has the tutor of the day on which it was made.
            standing: standing
                .map(|row| StudentRow { tutor: student.tutor.clone(), ..row.clone() }),
            unscored: report.and_then(|it| it.unscored.clone()),
            is_probability: report.is_some_and(CourseReport::is_probability),
            is_simulated: cohort.course.is_simulated || report.is_some_and(|it| it.is_simulated),
            pause: None,
            weeks: weeks.collect(),
            hand_ins: hand_ins(cohort, student),
            flags: Vec::new(),
            actions: Vec::new(),
            profile_url: None,
        }
    }
}

/// By deadline, and then those with none.
fn hand_ins(cohort: &Cohort, student: &Student) -> Vec<HandIn> {
    let listed = |id: &AssessmentId| cohort.assessments.iter().find(|it| it.id == *id);
    let unlisted = student.work.keys().filter(|id| listed(id).is_none());
    let hand_in = |id: &AssessmentId| {
        let work = student.work.get(id).cloned().unwrap_or_default();
        HandIn {
            assessment: id.clone(),
            due: work.due.or(listed(id).and_then(|it| it.due)),
            submitted: work.submitted,
            mark: work.mark(),
            is_excused: work.is_excused,
        }
    };
    let mut all: Vec<HandIn> =
        cohort.assessments.iter().map(|it| &it.id).chain(unlisted).map(hand_in).collect();
    all.sort_by_key(|it| (it.due.is_none(), it.due, it.submitted));
    all
}
