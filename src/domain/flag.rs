//! What staff are told about a student, and the figures kept of a whole course.

use serde::{Deserialize, Serialize};

use super::{StudentId, Week};

/// A student's risk at the last complete week.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub student: StudentId,
    /// From 0 to 1.
    pub risk: f64,
    pub band: Band,
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    Low,
    Medium,
    High,
}

/// What the gauges need of a course's latest result. No student appears in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CourseSummary {
    pub week: Week,
    /// Absent when the course could not be scored.
    pub bands: Option<BandCounts>,
    pub module_weeks: Vec<WeekVerdict>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BandCounts {
    pub high: usize,
    pub medium: usize,
    pub low: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeekVerdict {
    pub week: Week,
    pub adoption: f64,
    pub significant: bool,
}

impl Band {
    pub const ALL: [Band; 3] = [Band::High, Band::Medium, Band::Low];

    pub fn name(self) -> &'static str {
        match self {
            Band::Low => "low",
            Band::Medium => "medium",
            Band::High => "high",
        }
    }
}

impl BandCounts {
    pub fn of(bands: impl Iterator<Item = Band>) -> Self {
        let mut counts = Self::default();
        for band in bands {
            match band {
                Band::Low => counts.low += 1,
                Band::Medium => counts.medium += 1,
                Band::High => counts.high += 1,
            }
        }
        counts
    }

    pub fn get(&self, band: Band) -> usize {
        match band {
            Band::Low => self.low,
            Band::Medium => self.medium,
            Band::High => self.high,
        }
    }

    pub fn total(&self) -> usize {
        self.high + self.medium + self.low
    }

    pub fn high_share(&self) -> f64 {
        self.high as f64 / self.total().max(1) as f64
    }
}
