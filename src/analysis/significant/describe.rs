//! The findings in words. They claim association, never cause.

use super::stayers::Stayers;
use super::{Habits, Highlight};
use crate::analysis::words::{capitalised, count, list, percent, weeks};
use crate::domain::Week;
use crate::features::Cohort;
use crate::learn::significance::{Direction, Untested};

/// The most deadlines named for one week or block.
const MAX_NAMED: usize = 3;

/// What was going on in a course at some point, most telling first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    LeadIn,
    AfterEnd,
    Deadline(Vec<String>),
    FinalWeek,
    RunUp(Vec<String>),
    FirstWeek,
    AfterDeadline(Vec<String>),
}

pub(super) fn summary(
    stayers: &Stayers<'_>,
    highlights: &[Highlight],
    untested: Option<&Untested>,
) -> String {
    let (students, did_well) = (stayers.len(), stayers.num_well_performed());
    let group = format!(
        "the {} who stayed to the end of {}",
        count(students, "student"),
        count(stayers.cohorts().count(), "finished course")
    );
    let comparison = "The week-by-week comparison is only a description.";
    if students == 0 {
        return "There is no finished course with both outcomes and activity yet, so no week can be tested.".to_owned();
    }
    if did_well == 0 || did_well == students {
        let share = if did_well == 0 { "None" } else { "All" };
        return format!("{share} of {group} performed well, so there is nothing to tell apart.");
    }
    match untested {
        Some(Untested::TooFewRows { needed, .. }) => {
            return format!(
                "{} are too few to test: it takes at least {needed}. {comparison}",
                capitalised(&group)
            );
        }
        Some(Untested::TooFewInClass { needed }) => {
            return format!(
                "Of {group}, {did_well} performed well. That is too few to test: it takes at least {needed} on each side. {comparison}"
            );
        }
        Some(other) => return format!("The courses are {other}. {comparison}"),
        None => {}
    }
    if highlights.is_empty() {
        return format!(
            "Among {group}, no week or run of weeks told more about the outcome than chance would. {comparison}"
        );
    }
    let named = list(highlights.iter().map(|it| weeks(it.first, it.last)));
    format!(
        "Among {group}, activity in {named} told more about the outcome than chance would, allowing for all the other weeks. This is an association, and does not show a cause."
    )
}

pub(super) fn highlight(
    stayers: &Stayers<'_>,
    first: Week,
    last: Week,
    direction: Direction,
) -> Highlight {
    // Deadlines move from term to term, and the newest course is the best guide to the next.
    let newest = stayers.cohorts().find(|cohort| cohort.covers(first));
    let happenings = newest.map(|cohort| happenings(cohort, first, last)).unwrap_or_default();
    let (well, others) = (stayers.habits(first..=last, true), stayers.habits(first..=last, false));
    Highlight {
        first,
        last,
        direction,
        comparison: comparison(well, others, first < last),
        advice: advice(happenings.first(), direction).to_owned(),
        happenings: newest
            .into_iter()
            .flat_map(|cohort| happenings.iter().map(|it| it.describe(cohort)))
            .collect(),
    }
}

fn happenings(cohort: &Cohort, first: Week, last: Week) -> Vec<Happening> {
    let calendar = &cohort.course.calendar;
    let due = |weeks: std::ops::RangeInclusive<Week>| {
        let due = cohort
            .assessments
            .iter()
            .filter(|it| it.due.is_some_and(|due| weeks.contains(&calendar.week_of(due))));
        Some(due.map(|it| it.id.to_string()).collect::<Vec<_>>()).filter(|names| !names.is_empty())
    };
    let final_week = calendar.last_teaching_week();
    let mut found: Vec<Happening> = [
        (first < 1).then_some(Happening::LeadIn),
        (first..=last).contains(&1).then_some(Happening::FirstWeek),
        (first..=last).contains(&final_week).then_some(Happening::FinalWeek),
        (first > final_week).then_some(Happening::AfterEnd),
        due(first..=last).map(Happening::Deadline),
        due(last + 1..=last + 1).map(Happening::RunUp),
        due(first - 1..=first - 1).map(Happening::AfterDeadline),
    ]
    .into_iter()
    .flatten()
    .collect();
    found.sort();
    found
}

impl Happening {
    fn describe(&self, cohort: &Cohort) -> String {
        let work = |names: &[String]| match names {
            [name] => format!("assessment {name} of {}", cohort.course.id),
            _ if names.len() <= MAX_NAMED => {
                format!("assessments {} of {}", list(names), cohort.course.id)
            }
            _ => format!("{} assessments of {}", names.len(), cohort.course.id),
        };
        match self {
            Happening::LeadIn => "the lead-in, before the course starts".to_owned(),
            Happening::FirstWeek => "the first week".to_owned(),
            Happening::FinalWeek => "the final week".to_owned(),
            Happening::AfterEnd => "after the course has ended".to_owned(),
            Happening::Deadline(names) => format!("the deadline for {}", work(names)),
            Happening::RunUp(names) => format!("the run-up to {}", work(names)),
            Happening::AfterDeadline(names) => format!("just after {}", work(names)),
        }
    }
}

fn comparison(well: Habits, others: Habits, is_block: bool) -> String {
    format!(
        "{} {} of those who went on to do well were active, against {} of the others. They averaged {:.1} active days against {:.1}, and typically had {} against {:.0}.",
        if is_block { "In an average week here," } else { "That week," },
        percent(well.active_share),
        percent(others.active_share),
        well.mean_active_days,
        others.mean_active_days,
        count(well.median_events.round(), "event"),
        others.median_events.round(),
    )
}

fn advice(happening: Option<&Happening>, direction: Direction) -> &'static str {
    match (direction, happening) {
        (_, Some(Happening::AfterEnd)) => {
            "This comes too late to act on, and probably reflects results and resits."
        }
        (Direction::Negative, _) => {
            "Among students who were otherwise alike, more activity here went with doing worse. A burst may mean that someone is stuck or catching up, so offer help."
        }
        (_, Some(Happening::LeadIn)) => {
            "Open the site early, send a welcome, and contact anyone who has not logged in."
        }
        (_, Some(Happening::FirstWeek)) => {
            "Set a small first task, and contact anyone who has not started it."
        }
        (_, Some(Happening::Deadline(_))) => {
            "Contact anyone who is quiet as the deadline nears, and mention extensions."
        }
        (_, Some(Happening::RunUp(_))) => {
            "Remind the class of the coming deadline, and offer a session on the task."
        }
        (_, Some(Happening::AfterDeadline(_))) => {
            "Return feedback quickly, and contact anyone who has not come back since handing in."
        }
        (_, Some(Happening::FinalWeek)) => {
            "Offer revision help, and contact anyone who has gone quiet."
        }
        (_, None) => {
            "Give the class a reason to log in, such as a short task, and contact anyone who stays away."
        }
    }
}
