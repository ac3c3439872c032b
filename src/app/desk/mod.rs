//! What staff see and do. Every page, API route and mail gets its student data here, so this is the
//! one place that decides who may see whom.

mod act;
mod course;
mod student;

use std::collections::{HashMap, HashSet};

use anyhow::Result;

pub use self::course::{CourseView, Purpose};
use super::App;
use crate::domain::{Course, CourseId, Reach, Sight, Viewer, is_same_address};
use crate::store::{CourseState, CourseStatus};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// Also for what exists but is another's, so that asking tells nothing.
    #[error("there is no such {0}, or it is not yours to see")]
    NotFound(&'static str),
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("an administrator has paused this course's flags, so no action can be recorded")]
    Paused,
}

impl App {
    /// The courses that `viewer` may see, running or not, in order of id.
    pub(in crate::app) async fn sights(&self, viewer: &Viewer) -> Result<Vec<(Course, Sight)>> {
        let (courses, tutored) = tokio::try_join!(self.store.courses(), self.tutored_by(viewer))?;
        Ok(courses.into_iter().filter_map(|course| in_sight(course, viewer, &tutored)).collect())
    }

    /// [`Self::sights`], each with its status if it has been analysed.
    pub async fn standings(
        &self,
        viewer: &Viewer,
    ) -> Result<Vec<(Course, Sight, Option<CourseStatus>)>> {
        let (sights, statuses) = tokio::try_join!(self.sights(viewer), self.store.statuses())?;
        let mut statuses: HashMap<_, _> =
            statuses.into_iter().map(|it| (it.course.clone(), told_to(viewer, it))).collect();
        let standings = sights.into_iter().map(|(course, sight)| {
            let status = statuses.remove(&course.id);
            (course, sight, status)
        });
        Ok(standings.collect())
    }

    async fn sight(&self, viewer: &Viewer, course: &str) -> Result<(Course, Sight)> {
        let (course, tutored) =
            tokio::try_join!(self.store.course(course.trim().into()), self.tutored_by(viewer))?;
        let seen = course.and_then(|course| in_sight(course, viewer, &tutored));
        Ok(seen.ok_or(Refusal::NotFound("course"))?)
    }

    /// It is not looked up for those who see every course.
    async fn tutored_by(&self, viewer: &Viewer) -> Result<HashSet<CourseId>> {
        match viewer.reach {
            Reach::Roster => self.store.tutored_courses(viewer.name.clone()).await,
            Reach::Admin | Reach::Reader => Ok(HashSet::new()),
        }
    }
}

impl Viewer {
    pub fn check_admin(&self) -> Result<(), Refusal> {
        self.is_admin().ok_or(Refusal::Forbidden("only administrators may do this"))
    }
}

fn in_sight(
    course: Course,
    viewer: &Viewer,
    tutored: &HashSet<CourseId>,
) -> Option<(Course, Sight)> {
    let is_instructor = course.instructors.iter().any(|it| is_same_address(it, &viewer.name));
    if viewer.reach != Reach::Roster || is_instructor {
        return Some((course, Sight::Whole));
    }
    tutored.contains(&course.id).then(|| (course, Sight::Group(viewer.name.clone())))
}

/// The cause of a failure may name any student, or tell of the server.
fn told_to(viewer: &Viewer, mut status: CourseStatus) -> CourseStatus {
    if status.state == CourseState::Failed && !viewer.is_admin() {
        status.reason = Some("the analysis failed, and an administrator can see why".to_owned());
    }
    status
}
