//! Replays a finished course through the code that makes the live flags.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Analyst;
use super::analyse::check_has_flags;
use crate::analysis::{backtest, risk};
use crate::domain::{Course, Week};
use crate::features::Cohort;
use crate::learn::Dataset;
use crate::report::ModelCard;

impl Analyst {
    /// Calls `progress` after each week.
    pub async fn backtest(
        &mut self,
        course: &Course,
        weeks: &[Week],
        progress: impl Fn(),
    ) -> Result<ModelCard> {
        let last = course.calendar.last_teaching_week();
        weeks.iter().try_for_each(|&week| check_has_flags(course, week, last))?;
        let finished = self.finished_course(course).await?;
        let mut card = ModelCard {
            course: course.id.clone(),
            simulated: course.is_simulated,
            weeks: Vec::new(),
            skipped: Vec::new(),
        };
        for &week in weeks {
            let (then, history) = self.known_at(course, week).await?;
            let finished = finished.clone();
            let measuring =
                self.work(move |bench| backtest::of_week(&then, week, &finished, &history, bench));
            match measuring.await? {
                Ok(result) => card.weeks.push(result),
                Err(reason) => card.skipped.push((week, reason)),
            }
            progress();
        }
        card.simulated |= card.weeks.iter().any(|result| result.basis.simulated);
        Ok(card)
    }

    /// The table that the model of `week` learned from, and the course's own with its outcomes.
    pub async fn backtest_inputs(
        &mut self,
        course: &Course,
        week: Week,
    ) -> Result<Option<(Dataset, Dataset)>> {
        let finished = self.finished_course(course).await?;
        let (then, history) = self.known_at(course, week).await?;
        self.work(move |bench| {
            let (training, mut scored) = risk::model_inputs(&then, week, &history, bench)?;
            let mut with_outcome = Vec::new();
            for (row, student) in then.enrolled_at(week).enumerate() {
                let outcome = finished.student(&student.id).and_then(|it| finished.was_at_risk(it));
                let Some(at_risk) = outcome else { continue };
                scored.labels[row] = usize::from(at_risk);
                with_outcome.push(row);
            }
            Some((training, scored.with_rows(&with_outcome)))
        })
        .await
    }

    async fn finished_course(&self, course: &Course) -> Result<Arc<Cohort>> {
        let finished = self.app.cohort(course, &self.courses, self.as_of).await?;
        ensure!(
            finished.is_finished(),
            "{} runs until {}, so it can't be backtested yet",
            course.id,
            course.calendar.end
        );
        ensure!(
            finished.has_outcomes(),
            "{} has no outcomes to check against; import them first",
            course.id
        );
        Ok(Arc::new(finished))
    }
}
