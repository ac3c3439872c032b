//! One view model of a course, and the files and pages made from it.

mod card;
mod caseload;
mod charts;
mod course;
mod course_page;
mod courses_page;
mod digest;
mod figures;
mod file;
mod follow_up;
#[cfg(test)]
mod follow_up_tests;
mod frame;
mod groups;
mod guesses;
mod heat_map;
pub mod links;
mod list_page;
mod model_page;
mod module_page;
mod overview;
mod pager;
mod plot;
mod search;
pub mod sheet;
mod student;
mod student_page;
mod style;
#[cfg(test)]
mod tests;
mod wording;

pub use self::card::ModelCard;
pub use self::caseload::{Caseload, Totals};
pub use self::course::{ClassWeek, CourseReport, StudentRow};
pub use self::course_page::{CoursePage, CourseQuery, NO_TUTOR, Served, UnanalysedPage};
pub use self::courses_page::{CourseLine, CoursesPage, CoursesQuery};
pub use self::digest::{CourseDigest, Digest, Listed, NewSince, Standing};
pub use self::figures::Figures;
pub use self::file::{FileKind, file_name};
pub use self::follow_up::FollowUp;
pub use self::frame::Frame;
pub use self::guesses::{Guesses, Note};
pub use self::list_page::ListPage;
pub use self::model_page::ModelPage;
pub use self::module_page::significant_weeks_html;
pub use self::overview::{Overview, OverviewRow};
pub use self::student::{ActionView, HandIn, StudentView, StudentWeek};
pub use self::student_page::StudentPage;
pub use self::style::style_sheet;
