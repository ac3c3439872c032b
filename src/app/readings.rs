//! All that the gauges say of the store. Every replica reads the same.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{NaiveDate, TimeDelta, Utc};

use super::App;
use super::sightings::Sightings;
use crate::publish::gauges::Readings;

/// A cycle has this long to reach a course.
const ANALYSIS_GRACE: TimeDelta = TimeDelta::hours(1);

impl App {
    /// Reads no events, so it is quick on a store of any size.
    pub async fn readings(&self, today: NaiveDate) -> Result<Readings> {
        let due_by = Utc::now() - ANALYSIS_GRACE;
        Ok(Readings {
            overview: self.overview(today).await?,
            analysis_due: self.config.schedule.latest_slot(due_by, self.store.zone()),
            undelivered: self.outbox().await?.map(|it| it.undelivered),
            failing_mails: self.mails().await?.map(|it| it.retrying),
            findings: self.survey(today).await?.unwrap_or_default().findings,
            last_seen: self.store.note::<Sightings>().await?.unwrap_or_default().last_seen(),
        })
    }

    /// Brings the stored parts of the readings up to date, if they are not. It may take a while.
    pub async fn refresh_readings(
        &self,
        today: NaiveDate,
        deliveries: BTreeMap<String, i64>,
    ) -> Result<()> {
        self.refresh_sightings(deliveries).await?;
        self.refresh_survey(today).await
    }
}
