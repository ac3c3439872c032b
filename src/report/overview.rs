//! The running courses, and how each stands.

use askama::Template;
use chrono::{DateTime, NaiveDate, Utc};

use crate::analysis::words::percent;
use crate::domain::{Course, CourseSummary};

#[derive(Debug, Template)]
#[template(path = "overview.html")]
pub struct Overview {
    pub today: NaiveDate,
    pub rows: Vec<OverviewRow>,
}

#[derive(Debug)]
pub struct OverviewRow {
    pub course: Course,
    /// How the last analysis ended, if there has been one.
    pub state: Option<&'static str>,
    pub reason: Option<String>,
    pub latest: Option<(CourseSummary, DateTime<Utc>)>,
}

impl Overview {
    pub fn html(&self) -> askama::Result<String> {
        self.render()
    }

    fn is_simulated(&self) -> bool {
        self.rows.iter().any(|row| row.course.is_simulated)
    }
}
