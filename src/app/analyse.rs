//! Significant weeks, flags and reports, worked out from the store without changing its results.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use chrono::{Days, NaiveDate};

use super::cohorts::known;
use super::memo::StoredMemo;
use super::{App, WrongCall};
use crate::analysis::Workbench;
use crate::analysis::risk::{self, Scoring};
use crate::analysis::significant::{self, SignificantWeeks};
use crate::domain::{Course, CourseId, ModuleId, Week};
use crate::features::Cohort;
use crate::report::CourseReport;

/// Analyses as on the morning of one day. It keeps the history that it last loaded, so make a new
/// one for each cycle.
pub struct Analyst {
    pub(super) app: App,
    pub(super) as_of: NaiveDate,
    pub(super) courses: Vec<Course>,
    history: HashMap<CourseId, Arc<Cohort>>,
}

impl Analyst {
    pub async fn new(app: &App, as_of: NaiveDate) -> Result<Self> {
        let courses = app.store.courses().await?;
        Ok(Self { app: app.clone(), as_of, courses, history: HashMap::new() })
    }

    /// An analyst for whom `week` of the course is the last complete one, and that week. Left out,
    /// it is the latest; for a course that has ended, the one at which it was last analysed.
    pub async fn at_week(app: &App, course: &Course, week: Option<Week>) -> Result<(Self, Week)> {
        let (today, calendar) = (app.today(), &course.calendar);
        let latest = latest_week(course, today)?;
        let week = match week {
            Some(week) if (0..=latest).contains(&week) => week,
            Some(week) => {
                let problem =
                    format!("{} has flags for weeks 0 to {latest}, not {week}", course.id);
                return Err(WrongCall(problem).into());
            }
            None if calendar.is_running(today) => latest,
            None => {
                let status =
                    app.store.statuses().await?.into_iter().find(|it| it.course == course.id);
                status
                    .and_then(|it| it.latest)
                    .map_or(latest, |(summary, _)| summary.week.min(latest))
            }
        };
        let is_past = week < calendar.last_complete_week(today);
        let as_of = if is_past { calendar.first_day(week + 1) } else { today };
        Ok((Self::new(app, as_of).await?, week))
    }

    pub async fn module_weeks(&mut self, module: &ModuleId) -> Result<SignificantWeeks> {
        let modules = || self.courses.iter().map(|course| course.module.as_str());
        ensure!(
            modules().any(|it| it == module.as_str()),
            "there is no module {:?}; {}",
            module.as_str(),
            known("modules", modules())
        );
        let history = self.history(Some(module), self.yesterday()).await?;
        let module = module.clone();
        self.work(move |bench| significant::of_module(&module, &history, bench)).await
    }

    pub async fn institution_weeks(&mut self) -> Result<SignificantWeeks> {
        let history = self.history(None, self.yesterday()).await?;
        self.work(move |bench| significant::of_institution(&history, bench)).await
    }

    /// The course as known at the end of `week`, and its flags then.
    pub async fn flags(&mut self, course: &Course, week: Week) -> Result<(Cohort, Scoring)> {
        let last_day = course.calendar.last_day(week);
        let cohort = self.app.cohort(course, &self.courses, last_day).await?;
        let mut history = self.history(Some(&course.module), last_day).await?;
        history.retain(|past| past.course.id != course.id);
        self.work(move |bench| {
            let scoring = risk::score(&cohort, week, &history, bench);
            (cohort, scoring)
        })
        .await
    }

    pub async fn report(&mut self, course: &Course, week: Week) -> Result<CourseReport> {
        let (cohort, scoring) = self.flags(course, week).await?;
        let weeks = self.module_weeks(&course.module).await?;
        Ok(CourseReport::new(&cohort, week, scoring, weeks))
    }

    /// The courses with outcomes that had finished when `last_day` ended, newest first. A module's
    /// stop once they hold as many students as the settings allow.
    async fn history(
        &mut self,
        module: Option<&ModuleId>,
        last_day: NaiveDate,
    ) -> Result<Vec<Arc<Cohort>>> {
        let is_wanted = |course: &&Course| module.is_none_or(|module| course.module == *module);
        let mut finished: Vec<&Course> = self
            .courses
            .iter()
            .filter(is_wanted)
            .filter(|it| it.calendar.end <= last_day)
            .collect();
        finished.sort_by_key(|course| std::cmp::Reverse(course.calendar.end));
        let mut loaded = std::mem::take(&mut self.history);
        let (mut history, mut num_students) = (Vec::new(), 0);
        for course in finished {
            if module.is_some() && num_students >= self.app.config.analysis.history_students {
                break;
            }
            let cohort = match loaded.remove(&course.id) {
                Some(cohort) => cohort,
                None => Arc::new(self.app.cohort(course, &self.courses, self.yesterday()).await?),
            };
            self.history.insert(course.id.clone(), cohort.clone());
            if cohort.has_outcomes() {
                num_students += cohort.students.len();
                history.push(cohort);
            }
        }
        Ok(history)
    }

    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workbench<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let config = self.app.config.clone();
        let memo = StoredMemo {
            store: self.app.store.clone(),
            runtime: tokio::runtime::Handle::current(),
        };
        self.app
            .train(move || {
                work(&Workbench { settings: &config.analysis, seed: config.seed, memo: &memo })
            })
            .await
    }

    fn yesterday(&self) -> NaiveDate {
        self.as_of - Days::new(1)
    }
}

/// The last week that the course has flags for on `today`.
pub(super) fn latest_week(course: &Course, today: NaiveDate) -> Result<Week> {
    let calendar = &course.calendar;
    let week = calendar.last_complete_week(today).min(calendar.last_teaching_week());
    ensure!(week >= 0, "{} starts on {}, so it has no flags yet", course.id, calendar.start);
    Ok(week)
}
