//! The keys and values of the records that we publish.

use serde_json::json;

use crate::report::CourseReport;
use crate::store::{Message, Subject};

/// The module's significant weeks, and a flag for each student. Names stay out of Kafka.
pub fn of(report: &CourseReport) -> Vec<Message> {
    let course = &report.course;
    let weeks = Message {
        subject: Subject::SignificantWeeks(course.module.clone()),
        payload: Some(json!(report.significant).to_string()),
    };
    let flags = report.students.iter().map(|row| {
        let mut payload = json!(row.flag);
        payload["course"] = json!(course.id);
        payload["module"] = json!(course.module);
        payload["week"] = json!(report.week);
        payload["source"] = json!(report.basis.as_ref().map(|basis| basis.source));
        payload["held"] = json!(report.held().is_some());
        payload["simulated"] = json!(report.is_simulated);
        let subject = Subject::Flag(course.id.clone(), row.flag.student.clone());
        Message { subject, payload: Some(payload.to_string()) }
    });
    [weeks].into_iter().chain(flags).collect()
}

/// JSON, so that no id can run into the next. Compaction needs the same bytes every time.
pub(super) fn key(subject: &Subject) -> String {
    match subject {
        Subject::Flag(course, student) => {
            format!(r#"{{"course":{},"student":{}}}"#, json!(course), json!(student))
        }
        Subject::SignificantWeeks(module) => json!({ "module": module }).to_string(),
    }
}
