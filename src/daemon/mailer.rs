//! Sends the weekly mail on its schedule. What is owed and what was sent are in the store, so
//! restarts and replicas agree.

use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, NaiveDate, SubsecRound, TimeDelta, Utc};
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::domain::Viewer;
use crate::metrics::Metrics;
use crate::publish::mail::{Postman, Undeliverable};
use crate::report::Standing;
use crate::store::{LEASE, OwedMail, keep_leased};

const TICK: Duration = Duration::from_secs(1);
const AFTER_STORE_ERROR: Duration = Duration::from_secs(10);
/// After this the mail goes anyway, and says which courses have no flags yet.
const ANALYSIS_PATIENCE: TimeDelta = TimeDelta::hours(6);
const FIRST_RETRY: TimeDelta = TimeDelta::seconds(5);
const SLOWEST_RETRY: TimeDelta = TimeDelta::hours(1);
/// Servers distrust a sender who keeps writing to an address that they have refused.
const RETRY_UNDELIVERABLE: TimeDelta = TimeDelta::days(1);

pub(super) struct Mailer {
    pub app: App,
    pub as_of: Option<NaiveDate>,
    pub metrics: Metrics,
    /// Absent while mail is off.
    pub postman: Option<Postman>,
    /// The store's slot when this replica last looked.
    pub last_slot: Option<DateTime<Utc>>,
}

enum Attempt {
    Sent,
    AwaitsAnalysis,
    NoCourses,
}

impl Mailer {
    /// A mail that is under way is finished before stopping, or the next start would repeat it.
    pub async fn run(mut self, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let pause = match self.step().await {
                Ok(pause) => pause,
                Err(error) => {
                    tracing::error!("the weekly mail is held up: {error:#}");
                    AFTER_STORE_ERROR
                }
            };
            stop.run_until_cancelled(tokio::time::sleep(pause)).await;
        }
    }

    /// Gives the time until the next step.
    async fn step(&mut self) -> Result<Duration> {
        let store = &self.app.store;
        let Some(postman) = &self.postman else {
            // Slots that pass while mail is off are not missed ones.
            if store.mail_slot().await?.is_some() {
                store.forget_mail_slot().await?;
            }
            return Ok(Duration::MAX);
        };
        self.last_slot = self.follow_schedule(Utc::now()).await?;
        let Some(mut mail) = store.claim_mail(Utc::now(), Utc::now() + LEASE).await? else {
            return Ok(TICK);
        };
        let extend = |until| store.extend_mail_lease(mail.clone(), until);
        let attempt = keep_leased(self.attempt(postman, &mail), extend).await;
        let (to, now) = (mail.recipient.clone(), Utc::now());
        match attempt {
            Ok(Attempt::Sent) => {
                self.metrics.mails.with_label_values(&["sent"]).inc();
                tracing::info!(to, "sent the weekly mail");
            }
            Ok(Attempt::NoCourses) => store.release_mail(mail, None).await?,
            Ok(Attempt::AwaitsAnalysis) => {
                let pause = ((now - mail.queued) / 10).max(TimeDelta::seconds(2));
                store.release_mail(mail, Some(now + pause)).await?;
            }
            Err(error) => {
                let is_undeliverable = error.is::<Undeliverable>();
                let pause =
                    if is_undeliverable { RETRY_UNDELIVERABLE } else { back_off(mail.failures) };
                let again = (now + pause).trunc_subsecs(0);
                self.metrics.mails.with_label_values(&["failed"]).inc();
                tracing::error!(to, %again, "cannot send the weekly mail: {error:#}");
                mail.failures += 1;
                store.release_mail(mail, Some(again)).await?;
            }
        }
        Ok(Duration::ZERO)
    }

    /// Gives the slot that the store is then at.
    async fn follow_schedule(&self, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
        let (App { config, store, .. }, zone) = (&self.app, self.app.store.zone());
        let schedule = &config.mail.schedule;
        let Some(slot) = schedule.latest_slot(now, zone) else { return Ok(None) };
        // Two schedules can share a slot, so the slot alone does not show a change.
        let pattern = schedule.to_string();
        let last = match (store.mail_slot().await?, self.last_slot) {
            (Some((last, of)), _) if of == pattern => last,
            // A replica with mail off has wiped the slot. This one had it on, so no slot is passed over.
            (None, Some(last)) => {
                store.skip_to_mail_slot(last, pattern).await?;
                last
            }
            _ => {
                store.skip_to_mail_slot(slot, pattern).await?;
                tracing::info!("the weekly mail starts with the next slot of `mail.schedule`");
                slot
            }
        };
        if last < slot {
            let recipients = self.app.recipients(self.app.as_of(self.as_of)?).await?;
            let asked = config.schedule.latest_slot(now, zone).max(store.last_revision().await?);
            store.open_mail_slot((last, slot), recipients, asked.unwrap_or_default(), now).await?;
        }
        Ok(Some(slot.max(last)))
    }

    async fn attempt(&self, postman: &Postman, mail: &OwedMail) -> Result<Attempt> {
        let (app, to, today) = (&self.app, &mail.recipient, self.app.as_of(self.as_of)?);
        let courses = app.courses_of(to, today).await?;
        if courses.is_empty() {
            return Ok(Attempt::NoCourses);
        }
        let analysed = app.store.analysed_since(mail.needs_analysis_of).await?;
        let courses = courses.into_iter().map(|(course, _)| course.id);
        let unready = Vec::from_iter(courses.filter(|course| !analysed.contains(course)));
        let may_wait = Utc::now() - mail.queued < ANALYSIS_PATIENCE;
        // This spares reading the reports again and again.
        if may_wait && !unready.is_empty() {
            return Ok(Attempt::AwaitsAnalysis);
        }
        let digest = app.next_digest(to, today, &unready).await?;
        if may_wait && digest.courses.iter().any(|it| it.standing == Standing::Awaited) {
            return Ok(Attempt::AwaitsAnalysis);
        }
        let sender = Viewer { name: "mail schedule".to_owned(), ..Viewer::operator() };
        app.send_mail(&sender, postman, &digest, mail.slot).await?;
        Ok(Attempt::Sent)
    }
}

fn back_off(earlier_failures: i64) -> TimeDelta {
    (FIRST_RETRY * 4_i32.pow(earlier_failures.clamp(0, 10) as u32)).min(SLOWEST_RETRY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::store::IfMissing;

    #[tokio::test]
    async fn a_replica_with_mail_off_costs_a_running_one_no_slot() {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("store.db").display().to_string();
        let config = Config { store, timezone: Some(chrono_tz::UTC), ..Config::default() };
        let app = App::open(config, IfMissing::Create).await.unwrap();
        let mailer = || Mailer {
            app: app.clone(),
            as_of: None,
            metrics: Metrics::default(),
            postman: None,
            last_slot: None,
        };
        let slot: DateTime<Utc> = "2026-03-30T07:00:00Z".parse().unwrap();
        let (mut running, second) = (mailer(), TimeDelta::seconds(1));
        running.last_slot = running.follow_schedule(slot - second).await.unwrap();
        for (mailer, is_opened) in [(mailer(), false), (running, true)] {
            // Opening a slot forgets whoever has no course, and passing over it does not.
            let former = || "former@example.org".to_owned();
            app.store.note_mail(former(), Vec::new(), Vec::new(), slot - second).await.unwrap();
            app.store.forget_mail_slot().await.unwrap();
            assert_eq!(mailer.follow_schedule(slot + second).await.unwrap(), Some(slot));
            assert_eq!(app.store.last_mail(former()).await.unwrap().is_none(), is_opened);
            assert_eq!(app.store.mail_slot().await.unwrap().unwrap().0, slot);
        }
    }

    #[test]
    fn retries_slow_down_to_one_an_hour() {
        let seconds = [0, 1, 2, 3, 4, 5, 1000].map(|failures| back_off(failures).num_seconds());
        assert_eq!(seconds, [5, 20, 80, 320, 1280, 3600, 3600]);
    }
}
