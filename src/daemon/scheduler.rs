//! Turns the schedule into jobs, and works through them. Replicas share the jobs through leases.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use tokio::time::timeout;

use super::timetable::Timetable;
use crate::app::{Analysed, Analyst, App};
use crate::ingest::Buffer;
use crate::ingest::kafka::Backlog;
use crate::metrics::Metrics;
use crate::store::{CourseState, Job, LEASE, keep_leased};

const TICK: Duration = Duration::from_millis(500);
/// How soon a job to retry, or one that another worker dropped, is noticed between slots.
const LOOK_EVERY: Duration = Duration::from_secs(10);
/// How long a cycle that is under way waits for Kafka to be read.
const KAFKA_PATIENCE: Duration = Duration::from_secs(60);
const RETRY_AFTER: TimeDelta = TimeDelta::minutes(5);
/// While ingest is strained, the analysis rests up to this many times as long as it has worked.
const MAX_REST: u32 = 4;

pub(super) struct Scheduler {
    pub app: App,
    pub as_of: Option<NaiveDate>,
    pub metrics: Metrics,
    pub backlog: Option<Backlog>,
    pub buffer: Buffer,
}

/// An analyst, and the state of the store that what it has loaded is good for.
struct Sitting {
    analyst: Analyst,
    as_of: NaiveDate,
    revised: Option<DateTime<Utc>>,
    /// The store must hold all that Kafka held at this moment.
    asked: Instant,
}

impl Scheduler {
    /// Runs until dropped.
    pub async fn run(self) {
        let mut timetable = Timetable::starting_at(Utc::now());
        let mut last_look: Option<(DateTime<Utc>, Instant)> = None;
        // A slot that waits for Kafka to be read, and since when.
        let mut due: Option<(DateTime<Utc>, Instant)> = None;
        loop {
            tokio::time::sleep(TICK).await;
            let scheduled = self.app.config.schedule.latest_slot(Utc::now(), self.app.store.zone());
            // A store that is out of reach is reported by the cycle, at its slower pace.
            let revised = self.app.store.last_revision().await.unwrap_or_default();
            let Some(slot) = timetable.slot(Utc::now(), scheduled, revised) else {
                due = None;
                continue;
            };
            if last_look.is_none_or(|(seen, at)| seen != slot || at.elapsed() >= LOOK_EVERY) {
                due.get_or_insert((slot, Instant::now()));
            }
            let is_cleared =
                |asked| self.backlog.as_ref().is_none_or(|it| it.is_cleared_up_to(asked));
            if let Some((slot, asked)) = due.take_if(|(_, asked)| is_cleared(*asked)) {
                let started = Utc::now();
                // Time spent resting, or lost to an outage, earns no rest.
                let began = match self.cycle(slot, asked).await {
                    Ok(rested) => started + rested,
                    Err(error) => {
                        tracing::error!("the analysis cycle stopped: {error:#}");
                        Utc::now()
                    }
                };
                timetable.note_cycle(began, Utc::now());
                last_look = Some((slot, Instant::now()));
            }
        }
    }

    /// Gives how long it rested.
    async fn cycle(&self, slot: DateTime<Utc>, asked: Instant) -> Result<Duration> {
        let (store, mut rested) = (&self.app.store, Duration::ZERO);
        let mut sitting = self.sit(asked).await?;
        let due = sitting.analyst.due_courses().await?.into_iter().map(|course| course.id);
        store.enqueue_jobs(due.collect(), slot).await?;
        while let Some(job) = store.claim_job(Utc::now(), Utc::now() + LEASE).await? {
            let extend = |until| store.extend_lease(job.clone(), until);
            let (analysed, worked) = keep_leased(self.analyse(&mut sitting, &job), extend).await?;
            if !analysed.is_published {
                // What the analyst has loaded may come from a store that was not caught up.
                tracing::warn!(course = %job.course, "the result is dropped: its job was taken over, or the store was restored");
                return Ok(rested);
            }
            self.log(&analysed);
            if analysed.state == CourseState::Failed {
                store.extend_lease(job, Utc::now() + RETRY_AFTER).await?;
            }
            let resting = Instant::now();
            let _ = timeout(worked * MAX_REST, self.buffer.until_at_ease()).await;
            rested += resting.elapsed();
        }
        sitting.analyst.finish().await;
        Ok(rested)
    }

    /// The checks come after the claim. A restore before the claim fails them, and one after it
    /// voids the claim, so no result of a half-filled store is saved.
    async fn analyse(&self, sitting: &mut Sitting, job: &Job) -> Result<(Analysed, Duration)> {
        // Another replica may have asked for this job because of a change that we have not seen.
        if sitting.as_of != self.app.as_of(self.as_of)?
            || sitting.revised != self.app.store.last_revision().await?
            || !self.has_all_events(sitting.asked).await?
        {
            *sitting = self.sit(Instant::now()).await?;
        }
        let timer = self.metrics.analysis_seconds.start_timer();
        let analysed = sitting.analyst.publish(&job.course, Some(job.clone())).await?;
        Ok((analysed, Duration::from_secs_f64(timer.stop_and_record())))
    }

    /// Students whose events are still in Kafka would look absent, so this waits for them.
    async fn sit(&self, asked: Instant) -> Result<Sitting> {
        let started = Instant::now();
        while !self.has_all_events(asked).await? {
            ensure!(started.elapsed() < KAFKA_PATIENCE, "it goes on once Kafka has been read");
            tokio::time::sleep(TICK).await;
        }
        let (as_of, revised) = (self.app.as_of(self.as_of)?, self.app.store.last_revision().await?);
        Ok(Sitting { analyst: Analyst::new(&self.app, as_of).await?, as_of, revised, asked })
    }

    async fn has_all_events(&self, asked: Instant) -> Result<bool> {
        match &self.backlog {
            Some(backlog) => backlog.confirm(asked, &self.app.store).await,
            None => Ok(true),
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
            CourseState::Ended | CourseState::Paused => tracing::info!(%course, "{}", state.name()),
        }
    }
}
