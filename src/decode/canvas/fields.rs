//! Canvas's own words, which its two formats share.

use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use compact_str::ToCompactString;
use jiter::Peek;

use crate::decode::Decoder;
use crate::decode::deed::{Meaning, Named};
use crate::decode::json::{Fault, Field, Reader, Text, fields};
use crate::decode::scalar::Scalar;
use crate::domain::{Change, Fingerprint, Kind};

/// A global id is the shard's number followed by the local id in this many digits.
const LOCAL_DIGITS: usize = 13;

fields! {
    /// An event's `metadata` or `body`, or in the Caliper format an entity's extension.
    pub(in crate::decode) struct Fields<'a> {
        pub event_name: Text<'a>,
        pub event_time: Scalar<'a>,
        pub root_account_uuid: Text<'a>,
        pub request_id: Text<'a>,
        pub request_url: Text<'a>,
        pub job_id: Text<'a>,
        pub user_id: Text<'a>,
        pub real_user_id: Text<'a>,
        pub context_type: Text<'a>,
        pub context_id: Text<'a>,
        pub context_role: Text<'a>,

        pub asset_id: Text<'a>,
        pub asset_type: Text<'a>,
        pub asset_subtype: Text<'a>,
        pub category: Text<'a>,
        pub role: Text<'a>,

        pub course_id: Text<'a>,
        pub course_section_id: Text<'a>,
        pub enrolment_type: Text<'a> = "type",
        pub workflow_state: Text<'a>,

        pub assignment_id: Text<'a>,
        pub submission_id: Text<'a>,
        pub submitted_at: Text<'a>,
        pub submission_type: Text<'a>,
        pub submission_comment_id: Text<'a>,
        pub discussion_entry_id: Text<'a>,
        pub discussion_topic_id: Text<'a>,

        pub student_id: Text<'a>,
        pub score: Score<'a>,
        pub points_possible: Score<'a>,
        pub grading_complete: Scalar<'a>,
    }
}

/// A number, or one written as `{"numberStr": "143.0"}`.
#[derive(Default)]
pub(in crate::decode) struct Score<'a>(Spelled<'a>);

fields! {
    struct Spelled<'a> {
        number: Scalar<'a> = "numberStr",
    }
}

/// What both formats say of one thing done, so that it counts once if both are subscribed to.
pub(in crate::decode) struct Click<'a> {
    pub user: &'a str,
    pub time: DateTime<Utc>,
    /// All the events of one request share it.
    pub request: &'a str,
    pub object: &'a str,
    pub part: &'a str,
}

impl<'a> Fields<'a> {
    pub fn or_empty(fields: Option<&Self>) -> &Self {
        static EMPTY: LazyLock<Fields<'static>> = LazyLock::new(Fields::default);
        fields.unwrap_or_else(|| &EMPTY)
    }

    /// The Caliper format has no category, so that is asked last.
    pub fn kind_of_asset(&self) -> Kind {
        let asset_type = self.asset_subtype.is_empty().then_some(&self.asset_type);
        let words = [Some(&self.asset_subtype), asset_type, Some(&self.category)];
        words.into_iter().flatten().find_map(|word| kind_of(word)).unwrap_or(Kind::Other)
    }

    pub fn kind_of_submission(&self) -> Kind {
        match self.submission_type.as_str() {
            "online_quiz" => Kind::Quiz,
            "discussion_topic" => Kind::Forum,
            _ => Kind::Assignment,
        }
    }

    pub fn enrolment<'n>(&self, student: Named<'n>) -> Meaning<'n> {
        let role = self.enrolment_type.as_str();
        // In the Caliper format it ends a URN.
        let section = local_id(self.course_section_id.rsplit(':').next().unwrap_or_default());
        let section = section.parse::<u64>().unwrap_or_default().to_compact_string();
        let change = match self.workflow_state.as_str() {
            "active" | "invited" | "creation_pending" if is_staff(role) => Change::Taught,
            _ if role != "StudentEnrollment" => return Meaning::Incidental,
            "active" | "invited" | "creation_pending" => Change::JoinedSection(section),
            "deleted" | "inactive" | "rejected" => Change::LeftSection(section),
            // Everyone's enrolment is `completed` when the course is concluded.
            _ => return Meaning::Incidental,
        };
        Meaning::Standing { student, change }
    }
}

impl Score<'_> {
    pub fn number(&self) -> Option<f64> {
        self.0.number.number()
    }
}

impl<'a> Field<'a> for Score<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        match next {
            Peek::Object => self.0.read(json, next),
            _ => self.0.number.read(json, next),
        }
    }
}

impl Click<'_> {
    pub fn fingerprint(&self, decoder: &Decoder) -> Fingerprint {
        let request = decoder.fingerprint().and(self.user).and(self.request);
        request.and_number(self.time.timestamp_millis()).and(self.object).and(self.part)
    }
}

/// One thing has a global id in some events and a local id in others. Addresses write `shard~id`.
pub(in crate::decode) fn local_id(id: &str) -> &str {
    let is_number = |text: &str| text.bytes().all(|it| it.is_ascii_digit());
    let after_shard = || id.split_once('~').map(|(_, digits)| digits).filter(|it| is_number(it));
    let Some(digits) = Some(id).filter(|it| is_number(it)).or_else(after_shard) else { return id };
    let local = &digits[digits.len().saturating_sub(LOCAL_DIGITS)..];
    local.bytes().position(|digit| digit != b'0').map_or(id, |first| &local[first..])
}

/// Anyone who is in a course but not of its class, so observers and the test student too.
pub(super) fn is_staff(role: &str) -> bool {
    matches!(
        role,
        "TeacherEnrollment"
            | "TaEnrollment"
            | "DesignerEnrollment"
            | "ObserverEnrollment"
            | "StudentViewEnrollment"
            | "AccountAdmin"
            | "AccountUser"
    )
}

fn kind_of(word: &str) -> Option<Kind> {
    Some(match word {
        "wiki_page" | "wiki" | "pages" | "attachment" | "files" | "syllabus" => Kind::Content,
        "conferences" | "web_conference" => Kind::Video,
        "discussion_topic" | "topics" | "announcement" | "announcements" => Kind::Forum,
        "quizzes:quiz" | "quiz" | "quizzes" => Kind::Quiz,
        "assignment" | "assignments" => Kind::Assignment,
        "home" | "modules" | "content_tag" => Kind::Navigation,
        _ => return None,
    })
}
