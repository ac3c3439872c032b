//! Turns the schedule into jobs, and works through them.

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use tokio::sync::watch;

use super::timetable::Timetable;
use crate::app::{Analysed, Analyst, App};
use crate::ingest::kafka::SourceState;
use crate::metrics::Metrics;
use crate::store::{CourseState, Job};

const TICK: Duration = Duration::from_millis(500);
/// How soon a job to retry, or one that another worker dropped, is noticed between slots.
const LOOK_EVERY: Duration = Duration::from_secs(10);
const LEASE: TimeDelta = TimeDelta::seconds(20);
const RENEW_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: TimeDelta = TimeDelta::minutes(5);

pub(super) struct Scheduler {
    pub app: App,
    pub as_of: Option<NaiveDate>,
    pub metrics: Metrics,
    pub source_rx: Option<watch::Receiver<SourceState>>,
}

impl Scheduler {
    /// Runs until dropped.
    pub async fn run(self) {
        let mut timetable = Timetable::starting_at(Utc::now());
        let mut last_look: Option<(DateTime<Utc>, Instant)> = None;
        loop {
            tokio::time::sleep(TICK).await;
            let scheduled = self.app.config.schedule.latest_slot(Utc::now(), self.app.store.zone());
            // A store that is out of reach is reported by the cycle, at its slower pace.
            let revised = self.app.store.last_revision().await.unwrap_or_default();
            let Some(slot) = timetable.slot(Utc::now(), scheduled, revised) else { continue };
            let is_new = last_look.is_none_or(|(seen, _)| seen != slot);
            if self.has_all_events()
                && (is_new || last_look.is_some_and(|(_, at)| at.elapsed() >= LOOK_EVERY))
            {
                let began = Utc::now();
                if let Err(error) = self.cycle(slot).await {
                    tracing::error!("the analysis cycle stopped: {error:#}");
                }
                timetable.note_cycle(began, Utc::now());
                last_look = Some((slot, Instant::now()));
            }
        }
    }

    /// Students whose events are still in Kafka would look absent, so analysis waits for them.
    fn has_all_events(&self) -> bool {
        self.source_rx.as_ref().is_none_or(|source_rx| *source_rx.borrow() == SourceState::CaughtUp)
    }

    async fn cycle(&self, slot: DateTime<Utc>) -> Result<()> {
        let store = &self.app.store;
        let mut analyst = Analyst::new(&self.app, self.app.as_of(self.as_of)?).await?;
        let due = analyst.due_courses().await?.into_iter().map(|course| course.id);
        store.enqueue_jobs(due.collect(), slot).await?;
        while self.has_all_events()
            && let Some(job) = store.claim_job(Utc::now(), Utc::now() + LEASE).await?
        {
            let timer = self.metrics.analysis_seconds.start_timer();
            let analysed = tokio::select! {
                analysed = analyst.publish(&job.course, Some(job.clone())) => analysed?,
                error = self.keep_lease(&job) => return Err(error),
            };
            timer.observe_duration();
            self.log(&analysed);
            if analysed.state == CourseState::Failed {
                store.extend_lease(job, Utc::now() + RETRY_AFTER).await?;
            }
        }
        Ok(())
    }

    async fn keep_lease(&self, job: &Job) -> anyhow::Error {
        loop {
            tokio::time::sleep(RENEW_EVERY).await;
            if let Err(error) = self.app.store.extend_lease(job.clone(), Utc::now() + LEASE).await {
                return error;
            }
        }
    }

    fn log(&self, Analysed { course, state, reason, summary, .. }: &Analysed) {
        self.metrics.analyses.with_label_values(&[state.name()]).inc();
        let reason = reason.as_deref().unwrap_or_default();
        match state {
            CourseState::Scored => {
                tracing::info!(%course, week = summary.as_ref().map(|it| it.week), "scored")
            }
            CourseState::Unscored => tracing::warn!(%course, "not scored: {reason}"),
            CourseState::Failed => {
                tracing::error!(%course, "the analysis failed, and the last result stands: {reason}")
            }
            CourseState::Ended => tracing::info!(%course, "ended"),
        }
    }
}
