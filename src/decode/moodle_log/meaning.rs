//! What a Moodle event name means for a student.

use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::{memchr, memrchr};

use crate::domain::Kind;

// Components, each with the names of some of its events.
const TEACHING: &[(&str, &str)] = &[
    ("core", "course_created course_updated course_restored"),
    ("core", "course_backup_created course_reset_started"),
    ("core", "course_reset_ended course_module_created"),
    ("core", "course_module_updated course_module_deleted"),
    ("core", "course_section_updated course_section_deleted"),
    ("core", "course_completion_updated course_category_created"),
    ("core", "user_loggedinas"),
    ("mod_assign", "submission_graded grading_table_viewed grading_form_viewed"),
    ("mod_assign", "all_submissions_downloaded extension_granted"),
    ("mod_lesson", "essay_assessed"),
    ("mod_quiz", "question_manually_graded edit_page_viewed report_viewed"),
    ("mod_quiz", "attempt_preview_started"),
];
const MANAGING: &[(&str, &str)] = &[
    ("core", "course_section_created group_created group_updated"),
    ("core", "group_deleted calendar_event_created"),
    ("core", "calendar_event_updated calendar_event_deleted"),
    ("core", "calendar_subscription_created"),
    ("core", "calendar_subscription_updated"),
    ("core", "calendar_subscription_deleted badge_created badge_updated"),
    ("core", "badge_revoked note_created note_updated note_deleted"),
    ("core", "notes_viewed question_created questions_imported"),
    ("gradereport_grader", "grade_report_viewed"),
    ("mod_assign", "submission_locked submission_unlocked submission_viewed"),
    ("mod_assign", "submission_status_updated"),
    ("mod_bigbluebuttonbn", "activity_management_viewed meeting_ended recording_deleted"),
    ("mod_bigbluebuttonbn", "recording_edited recording_imported recording_protected"),
    ("mod_bigbluebuttonbn", "recording_unprotected recording_published"),
    ("mod_bigbluebuttonbn", "recording_unpublished"),
    ("mod_bigbluebuttonbn", "activity_created activity_updated activity_deleted"),
    ("mod_bigbluebuttonbn", "bigbluebuttonbn_activity_management_viewed"),
    ("mod_book", "chapter_created chapter_updated chapter_deleted"),
    ("mod_facetoface", "take_attendance"),
    ("mod_folder", "folder_updated"),
    ("mod_questionnaire", "all_responses_viewed"),
    ("mod_quiz", "attempt_reopened"),
    ("mod_survey", "report_viewed"),
    ("report_log", "report_viewed"),
    ("report_loglive", "report_viewed"),
    ("tool_certificate", "certificate_revoked"),
];
const AUTOMATIC: &[(&str, &str)] = &[
    ("core", "course_module_completion_updated course_completed"),
    ("core", "badge_awarded user_created user_enrolment_updated"),
    ("core", "role_unassigned enrol_instance_created"),
    ("core", "enrol_instance_updated enrol_instance_deleted"),
    ("core", "notification_sent group_member_added group_member_removed"),
    ("core", "grade_item_created grade_item_updated grade_deleted"),
    ("mod_bigbluebuttonbn", "meeting_created"),
    ("mod_forum", "assessable_uploaded subscription_created"),
    ("mod_forum", "discussion_subscription_created"),
    ("mod_quiz", "attempt_autosaved attempt_abandoned attempt_becameoverdue"),
    ("mod_quiz", "attempt_graded"),
    ("tool_certificate", "certificate_issued"),
    ("totara_program", "program_assigned"),
];

static LISTED: LazyLock<HashMap<(&str, &str), Meaning>> = LazyLock::new(|| {
    let mut listed = HashMap::default();
    for (events, meaning) in [
        (TEACHING, Meaning::Teaching),
        (MANAGING, Meaning::Managing),
        (AUTOMATIC, Meaning::Automatic),
    ] {
        for (component, names) in events {
            listed.extend(names.split(' ').map(|name| ((*component, name), meaning)));
        }
    }
    listed
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) enum Meaning {
    Activity(Kind),
    /// A quiz attempt, which names its student as the related user.
    Attempt,
    HandIn(Kind),
    Enrolment,
    Unenrolment,
    RoleAssignment,
    Grade,
    /// Only staff can do it.
    Teaching,
    /// It is not study, but a student with an extra right, or by a side effect, can do it too.
    Managing,
    /// A timer, or a side effect of something that has its own row.
    Automatic,
}

impl Meaning {
    /// `event_name` is like `\mod_page\event\course_module_viewed`.
    pub fn of(event_name: &str) -> Self {
        let path = event_name.trim_start_matches('\\');
        let component = &path[..memchr(b'\\', path.as_bytes()).unwrap_or(0)];
        let name = &path[memrchr(b'\\', path.as_bytes()).map_or(0, |at| at + 1)..];
        Self::of_parts(component, name)
    }

    pub fn of_parts(component: &str, name: &str) -> Self {
        match (component, name) {
            ("mod_assign", "assessable_submitted") => Meaning::HandIn(Kind::Assignment),
            ("mod_quiz", "attempt_submitted") => Meaning::HandIn(Kind::Quiz),
            ("mod_quiz", "attempt_started") => Meaning::Attempt,
            ("core", "user_enrolment_created") => Meaning::Enrolment,
            ("core", "user_enrolment_deleted") => Meaning::Unenrolment,
            ("core", "role_assigned") => Meaning::RoleAssignment,
            ("core", "user_graded") => Meaning::Grade,
            event => {
                LISTED.get(&event).copied().unwrap_or(Meaning::Activity(kind(component, name)))
            }
        }
    }
}

fn kind(component: &str, name: &str) -> Kind {
    match component.trim_prefix("mod_") {
        "page" | "resource" | "book" | "booktool_print" | "folder" | "url" | "label" | "lesson"
        | "scorm" | "imscp" | "glossary" | "wiki" | "ouwiki" | "data" | "h5pactivity" | "hvp" => {
            Kind::Content
        }
        "core_h5p" => Kind::Content,
        "videotime" | "kalvidres" | "bigbluebuttonbn" | "zoom" => Kind::Video,
        "forum" | "forumng" | "hsuforum" | "moodleoverflow" | "chat" => Kind::Forum,
        "quiz" => Kind::Quiz,
        "assign" | "workshop" | "turnitintooltwo" => Kind::Assignment,
        plugin if plugin.starts_with("assignsubmission_") => Kind::Assignment,
        "core"
            if matches!(
                name,
                "course_viewed" | "section_viewed" | "course_resources_list_viewed"
            ) =>
        {
            Kind::Navigation
        }
        _ => Kind::Other,
    }
}
