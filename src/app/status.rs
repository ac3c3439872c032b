//! How the service is doing, as far as the store knows. Every replica reads the same.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::App;
use crate::domain::CourseId;
use crate::store::{CourseState, Jobs, Mails, Outbox, StoredReject};

const MAX_FAILURES: usize = 20;

#[derive(Debug, Serialize, ToSchema)]
pub struct Status {
    pub sources: Vec<SourceStatus>,
    /// Of the last 24 hours, the commonest first. The store remembers the latest 10,000 records.
    pub rejects: Vec<Rejects>,
    pub jobs: Jobs,
    /// When any course's flags were last made.
    pub last_analysed: Option<DateTime<Utc>>,
    /// How many courses' last analysis broke.
    pub failed_courses: usize,
    /// The first 20 of them.
    pub failures: Vec<FailedCourse>,
    /// Absent where Kafka is off.
    pub outbox: Option<Outbox>,
    /// Absent where mail is off.
    pub mail: Option<Mails>,
}

#[derive(Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct SourceStatus {
    /// `kafka/TOPIC`, `http/NAME`, `http/token/NAME` or `http/default/FORMAT`.
    pub name: String,
    /// Right to two minutes. Absent if it has sent nothing.
    pub last_sent: Option<DateTime<Utc>>,
    /// Whether nothing has come for over 12 hours.
    pub is_silent: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Rejects {
    pub records: usize,
    pub latest: StoredReject,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FailedCourse {
    pub course: CourseId,
    pub reason: String,
}

impl App {
    /// Reads no events and no reports, and writes nothing, so it is quick on any store.
    /// `deliveries` is when each HTTP source last delivered a record to this process.
    pub async fn status(&self, deliveries: &BTreeMap<String, i64>) -> Result<Status> {
        let now = Utc::now();
        let statuses = self.store.statuses().await?;
        let failed = statuses.iter().filter(|it| it.state == CourseState::Failed);
        let failures = failed.clone().take(MAX_FAILURES).map(|it| FailedCourse {
            course: it.course.clone(),
            reason: it.reason.clone().unwrap_or_default(),
        });
        let (failures, failed_courses) = (failures.collect(), failed.count());
        let stored = self.store.note().await?.unwrap_or_default();
        Ok(Status {
            sources: self.current_sightings(&stored, deliveries).await?.statuses(now),
            rejects: by_reason(self.store.rejects(now - TimeDelta::days(1)).await?),
            jobs: self.store.jobs(now).await?,
            last_analysed: statuses.iter().filter_map(|it| Some(it.latest.as_ref()?.1)).max(),
            failed_courses,
            failures,
            outbox: self.outbox().await?,
            mail: self.mails().await?,
        })
    }

    /// With mail off, none is owed.
    pub(super) async fn mails(&self) -> Result<Option<Mails>> {
        match self.config.mail.server {
            Some(_) => self.store.mails().await.map(Some),
            None => Ok(None),
        }
    }

    /// With Kafka off, messages wait for nobody.
    pub(super) async fn outbox(&self) -> Result<Option<Outbox>> {
        match self.config.kafka.brokers {
            Some(_) => self.store.outbox().await.map(Some),
            None => Ok(None),
        }
    }
}

fn by_reason(newest_first: Vec<StoredReject>) -> Vec<Rejects> {
    let mut groups = BTreeMap::new();
    for latest in newest_first {
        groups.entry(latest.reason.clone()).or_insert(Rejects { records: 0, latest }).records += 1;
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|it| Reverse(it.records));
    groups
}
