//! What stays the same each time a module is taught.

use rand::seq::IteratorRandom;

use super::chance::Seed;
use crate::domain::{ModuleId, Week};

/// Code, name and length in weeks.
const SUBJECTS: [(&str, &str, Week); 6] = [
    ("STAT", "Statistics", 20),
    ("BIOL", "Biology", 16),
    ("HIST", "History", 12),
    ("PROG", "Programming", 18),
    ("ECON", "Economics", 14),
    ("LANG", "Languages", 22),
];

#[derive(Clone, Debug)]
pub(super) struct Syllabus {
    pub module: ModuleId,
    pub title: String,
    pub weeks: Week,
    /// Work is due on the last day of each of these weeks.
    pub deadlines: Vec<Week>,
    /// The only weeks whose activity goes into the final mark.
    pub planted: Vec<Week>,
    holiday: Week,
}

impl Syllabus {
    pub fn new(index: u32, seed: Seed) -> Self {
        let (code, name, weeks) = SUBJECTS[index as usize % SUBJECTS.len()];
        let level = index as usize / SUBJECTS.len() + 1;
        let holiday = weeks / 2;
        // One in each third of the course, and never two in a row.
        let mut rng = seed.rng();
        let planted = (0..3).filter_map(|third| {
            let choices = third * weeks / 3 + 2..=(third + 1) * weeks / 3;
            choices.filter(|week| *week != holiday).choose(&mut rng)
        });
        Self {
            module: format!("{code}{level}").as_str().into(),
            title: format!("{name} {level} (simulated)"),
            weeks,
            deadlines: (3..=weeks).step_by(4).collect(),
            planted: planted.collect(),
            holiday,
        }
    }

    /// How busy the whole class is in a week, where an ordinary week is 1.
    pub fn pace(&self, week: Week) -> f64 {
        match week {
            ..0 => 0.15,
            0 => 0.4,
            _ if week > self.weeks => 0.12,
            _ if week == self.holiday => 0.3,
            _ if self.deadlines.contains(&week) => 1.3,
            _ => 1.0,
        }
    }
}
