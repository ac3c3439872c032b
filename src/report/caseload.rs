//! One tutor's week: whom to call, and what became of the others.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::{CourseReport, StudentRow};
use crate::domain::{Band, Trend, Week};

/// Each list has the highest risk first. A flagged student is in exactly one of the first six.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Caseload<'a> {
    /// Absent for the students who have none.
    pub tutor: Option<&'a str>,
    pub num_students: usize,
    pub new: Vec<&'a StudentRow>,
    pub continuing: Vec<&'a StudentRow>,
    /// Flagged, but past the tutor's capacity.
    pub waiting: Vec<&'a StudentRow>,
    /// Contacted on this week's flags.
    pub contacted: Vec<&'a StudentRow>,
    /// Snoozed, or marked as a wrong flag.
    pub set_aside: Vec<&'a StudentRow>,
    /// Flagged, but they have left the course since the week ended.
    pub left: Vec<&'a StudentRow>,
    pub recovered: Vec<&'a StudentRow>,
    pub came_back: Vec<&'a StudentRow>,
    pub still_away: Vec<&'a StudentRow>,
}

/// The caseloads added up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub students: usize,
    pub to_contact: usize,
    pub new: usize,
    pub waiting: usize,
    pub contacted: usize,
    pub recovered: usize,
    pub came_back: usize,
    /// Those who came back after a contact, and those who did not.
    pub watched: usize,
}

impl<'a> Caseload<'a> {
    /// One for each tutor, in order of address, after that of the students who have none.
    pub fn of(report: &'a CourseReport, capacity: usize) -> Vec<Self> {
        let mut groups: BTreeMap<Option<String>, Self> = BTreeMap::new();
        for row in &report.students {
            let tutor = row.tutor.as_deref();
            let group = groups.entry(tutor.map(str::to_ascii_lowercase));
            group.or_insert_with(|| Self { tutor, ..Self::default() }).add(row, report.week);
        }
        groups.into_values().map(|group| group.cut_to(capacity)).collect()
    }

    pub(super) fn num_to_contact(&self) -> usize {
        self.new.len() + self.continuing.len()
    }

    fn add(&mut self, row: &'a StudentRow, week: Week) {
        self.num_students += 1;
        match row.follow_up.came_back.filter(|_| !row.has_left) {
            Some(true) => self.came_back.push(row),
            Some(false) => self.still_away.push(row),
            None => {}
        }
        match row.flag.band {
            Band::Low if row.has_left => {}
            Band::Low if row.flag.change == Some(Trend::Recovered) => self.recovered.push(row),
            Band::Low => {}
            _ if row.follow_up.is_contacted_in(week) => self.contacted.push(row),
            _ if row.has_left => self.left.push(row),
            _ if row.follow_up.set_aside.is_some() => self.set_aside.push(row),
            _ => self.waiting.push(row),
        }
    }

    /// A contact uses up a place, so that the week's list can be finished.
    fn cut_to(mut self, capacity: usize) -> Self {
        let places = capacity.saturating_sub(self.contacted.len()).min(self.waiting.len());
        (self.new, self.continuing) =
            self.waiting.drain(..places).partition(|row| row.flag.change == Some(Trend::New));
        self
    }
}

impl Totals {
    pub fn of(caseloads: &[Caseload<'_>]) -> Self {
        let sum = |count: fn(&Caseload<'_>) -> usize| caseloads.iter().map(count).sum();
        Self {
            students: sum(|it| it.num_students),
            to_contact: sum(|it| it.num_to_contact()),
            new: sum(|it| it.new.len()),
            waiting: sum(|it| it.waiting.len()),
            contacted: sum(|it| it.contacted.len()),
            recovered: sum(|it| it.recovered.len()),
            came_back: sum(|it| it.came_back.len()),
            watched: sum(|it| it.came_back.len() + it.still_away.len()),
        }
    }
}
