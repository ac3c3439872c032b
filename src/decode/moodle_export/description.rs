//! The Description column: the only one that holds ids, and that Moodle never translates.

use super::sheet::Entry;
use crate::decode::moodle_log::meaning::Meaning;

/// What follows the first user, with `*` for any text, and the event's component and name in the
/// log table. The first that fits wins. An event that is not here is plain activity.
const PHRASES: &[(&str, &str, &str)] = &[
    ("viewed the course with", "core", "course_viewed"),
    ("viewed the section", "core", "section_viewed"),
    ("viewed the list of resources", "core", "course_resources_list_viewed"),
    ("submitted the submission*for the assignment", "mod_assign", "assessable_submitted"),
    ("submitted the attempt*for the quiz", "mod_quiz", "attempt_submitted"),
    ("started the attempt*for the quiz", "mod_quiz", "attempt_started"),
    ("enrolled the user", "core", "user_enrolment_created"),
    ("unenrolled the user", "core", "user_enrolment_deleted"),
    ("assigned the role", "core", "role_assigned"),
    ("updated the grade with", "core", "user_graded"),
    // What staff do.
    ("created the '*' activity", "core", "course_module_created"),
    ("updated the '*' activity", "core", "course_module_updated"),
    ("deleted the '*' activity", "core", "course_module_deleted"),
    ("created the course with", "core", "course_created"),
    ("updated the course with", "core", "course_updated"),
    ("restored *course with", "core", "course_restored"),
    ("created a backup", "core", "course_backup_created"),
    ("started the reset", "core", "course_reset_started"),
    ("created section", "core", "course_section_created"),
    ("updated section", "core", "course_section_updated"),
    ("deleted section", "core", "course_section_deleted"),
    ("created the group", "core", "group_created"),
    ("updated the group", "core", "group_updated"),
    ("deleted the group", "core", "group_deleted"),
    ("created the event", "core", "calendar_event_created"),
    ("updated the event", "core", "calendar_event_updated"),
    ("deleted the event", "core", "calendar_event_deleted"),
    ("created a note", "core", "note_created"),
    ("created a question", "core", "question_created"),
    ("logged in as", "core", "user_loggedinas"),
    ("viewed the log report", "report_log", "report_viewed"),
    ("viewed the live log report", "report_loglive", "report_viewed"),
    ("viewed the grader report", "gradereport_grader", "grade_report_viewed"),
    ("updated the folder", "mod_folder", "folder_updated"),
    ("created the chapter", "mod_book", "chapter_created"),
    ("updated the chapter", "mod_book", "chapter_updated"),
    ("graded the submission", "mod_assign", "submission_graded"),
    ("viewed the grading table", "mod_assign", "grading_table_viewed"),
    ("viewed the grading form", "mod_assign", "grading_form_viewed"),
    ("downloaded all the submissions", "mod_assign", "all_submissions_downloaded"),
    ("granted an extension", "mod_assign", "extension_granted"),
    ("locked the submission", "mod_assign", "submission_locked"),
    ("unlocked the submission", "mod_assign", "submission_unlocked"),
    ("viewed the submission for the user", "mod_assign", "submission_viewed"),
    ("updated the status of the submission", "mod_assign", "submission_status_updated"),
    ("manually graded the question", "mod_quiz", "question_manually_graded"),
    ("viewed the edit page for the quiz", "mod_quiz", "edit_page_viewed"),
    ("viewed the report*for the quiz", "mod_quiz", "report_viewed"),
    ("had their attempt*previewed", "mod_quiz", "attempt_preview_started"),
    ("had their attempt*re-opened", "mod_quiz", "attempt_reopened"),
    // Timers and side effects.
    ("is working on page", "mod_quiz", "attempt_autosaved"),
    ("had their attempt*abandoned", "mod_quiz", "attempt_abandoned"),
    ("The quiz attempt*became overdue", "mod_quiz", "attempt_becameoverdue"),
    ("The attempt*fully graded", "mod_quiz", "attempt_graded"),
    ("posted content in the forum", "mod_forum", "assessable_uploaded"),
    ("subscribed the user*to the discussion", "mod_forum", "discussion_subscription_created"),
    ("subscribed the user", "mod_forum", "subscription_created"),
    ("created a bigbluebutton meeting", "mod_bigbluebuttonbn", "meeting_created"),
    ("updated the completion state", "core", "course_module_completion_updated"),
    ("overrode the completion state", "core", "course_module_completion_updated"),
    ("completed the course", "core", "course_completed"),
    ("been awarded the badge", "core", "badge_awarded"),
    ("updated the enrolment", "core", "user_enrolment_updated"),
    ("created the instance of enrolment", "core", "enrol_instance_created"),
    ("updated the instance of enrolment", "core", "enrol_instance_updated"),
    ("deleted the instance of enrolment", "core", "enrol_instance_deleted"),
    ("unassigned the role", "core", "role_unassigned"),
    ("sent a notification", "core", "notification_sent"),
    ("added the user*to the group", "core", "group_member_added"),
    ("removed the user*group", "core", "group_member_removed"),
    ("created a grade item", "core", "grade_item_created"),
    ("updated a grade item", "core", "grade_item_updated"),
    ("deleted the grade with", "core", "grade_deleted"),
];

const FIRST_USER: [&str; 6] = [
    "The user with id ",
    "The user with the id ",
    "The user id ",
    "User with id ",
    "The user with ID ",
    "The user ",
];
const ACTIVITY: [&str; 2] = ["course module id ", "course module with id "];

/// Plug-ins that don't name themselves in the usual place, but whose brand is in the description or
/// in the Component column, in any language.
const BRANDS: [(&str, &str); 5] = [
    ("Turnitin", "turnitintooltwo"),
    ("H5P", "hvp"),
    ("bigbluebutton", "bigbluebuttonbn"),
    ("BigBlueButton", "bigbluebuttonbn"),
    ("Zoom", "zoom"),
];

pub(super) struct Description<'a> {
    /// The user whom it begins with.
    pub user: Option<&'a str>,
    /// From the verb on. It is all of a description that begins with no user.
    deed: &'a str,
    component: &'a str,
}

impl<'a> Description<'a> {
    pub fn of(entry: Entry<'a>) -> Self {
        let user_and_deed = FIRST_USER.iter().find_map(|words| {
            let rest = entry.description.strip_prefix(words)?;
            let is_id_next = words.to_ascii_lowercase().ends_with("id ") || rest.starts_with('\'');
            value(rest).filter(|_| is_id_next)
        });
        let (user, deed) = user_and_deed.unzip();
        let deed = deed.unwrap_or(entry.description).trim_start();
        Self { user, deed: deed.trim_prefix("has "), component: entry.component }
    }

    /// The same as that of the event's row in the log table.
    pub fn meaning(&self) -> Meaning {
        match PHRASES.iter().find(|(phrase, ..)| fits(self.deed, phrase)) {
            Some((_, component, name)) => Meaning::of_parts(component, name),
            None => Meaning::of_parts(&format!("mod_{}", self.plugin().to_lowercase()), ""),
        }
    }

    /// Empty for the plug-ins that word things their own way, which may be translated.
    pub fn verb(&self) -> &'a str {
        self.user.and_then(|_| self.deed.split(' ').next()).unwrap_or_default()
    }

    pub fn second_user(&self) -> Option<&'a str> {
        self.last_value(&["user with id ", "user with the id "])
    }

    /// Whether the first user is the one affected, whoever acted.
    pub fn begins_with_affected(&self) -> bool {
        let phrases =
            ["submitted the attempt", "started the attempt", "been ", "completed the course"];
        phrases.iter().any(|phrase| self.deed.starts_with(phrase))
            || self.deed.starts_with("had their") && !self.deed.contains("viewed")
    }

    pub fn is_course_view(&self) -> bool {
        self.deed.starts_with("viewed the course with")
    }

    pub fn is_class_report(&self) -> bool {
        let reports = ["the log report", "the live log report", "the grader report"];
        self.deed
            .strip_prefix("viewed ")
            .is_some_and(|it| reports.iter().any(|r| it.starts_with(r)))
    }

    pub fn is_upload(&self) -> bool {
        let uploads = ["created a file submission", "created an online text submission"];
        uploads.iter().any(|it| self.deed.starts_with(it))
    }

    pub fn is_look_at_people(&self) -> bool {
        ["viewed the list of users", "viewed the profile"]
            .iter()
            .any(|it| self.deed.starts_with(it))
    }

    /// A restore names the course that it copied as well.
    pub fn course(&self) -> Option<i64> {
        let id = self.last_value(&["course with id ", "course with the id "])?;
        id.parse().ok().filter(|id| *id > 0 && !self.deed.starts_with("restored"))
    }

    /// The course module id.
    pub fn activity(&self) -> Option<&'a str> {
        self.last_value(&ACTIVITY)
    }

    pub fn role(&self) -> Option<i64> {
        self.last_value(&["role with id "])?.parse().ok()
    }

    /// As in `the 'quiz' activity with course module id` or `the forum with the course module id`.
    fn plugin(&self) -> &'a str {
        let has_brand = |brand| self.component.contains(brand) || self.deed.contains(brand);
        let branded = || BRANDS.iter().find(|(brand, _)| has_brand(*brand)).map(|(_, name)| *name);
        let named = self.deed.rsplit_once(" course module id ").and_then(|(before, _)| {
            before.rsplit(' ').find(|word| !matches!(*word, "with" | "the" | "activity" | "module"))
        });
        match named.map(|word| word.trim_matches('\'')).or_else(branded).unwrap_or_default() {
            "assignment" => "assign",
            "database" => "data",
            "H5P" | "h5p" => "hvp",
            plugin => plugin,
        }
    }

    /// Titles that people typed come before the ids that we want.
    fn last_value(&self, labels: &[&str]) -> Option<&'a str> {
        let after = labels.iter().find_map(|label| self.deed.rsplit_once(label))?.1;
        value(after).map(|(value, _)| value)
    }
}

/// The value, quoted or bare, that `text` begins with, and what follows it.
fn value(text: &str) -> Option<(&str, &str)> {
    match text.strip_prefix('\'') {
        Some(quoted) => quoted.split_once('\''),
        None => Some(text.split_once([' ', '.', ',']).unwrap_or((text, ""))),
    }
}

fn fits(deed: &str, phrase: &str) -> bool {
    // Nearly every phrase fails on its first letters, which spares the search for its star.
    if deed.as_bytes().get(..4) != phrase.as_bytes().get(..4) {
        return false;
    }
    let (start, later) = phrase.split_once('*').unwrap_or((phrase, ""));
    deed.strip_prefix(start).is_some_and(|rest| rest.contains(later))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Kind;

    #[test]
    fn every_phrase_names_an_event_that_the_log_table_knows() {
        for (phrase, component, name) in PHRASES {
            let is_plain = matches!(Meaning::of_parts(component, name), Meaning::Activity(kind) if kind != Kind::Navigation);
            assert!(!is_plain, "{phrase}");
        }
    }
}
