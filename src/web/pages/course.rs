//! One course's report, as a page and as downloads.

use anyhow::Result;
use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use chrono::NaiveDate;

use super::{Fault, Server, Visit};
use crate::app::{CourseView, Purpose, Refusal};
use crate::domain::{AuditEntry, Deed};
use crate::report::{CoursePage, CourseQuery, FileKind, NO_TUTOR, Served, UnanalysedPage};
use crate::store::CourseState;

pub(super) fn router() -> Router<Server> {
    let route =
        |kind| get(move |server, visit, path, query| download(server, visit, path, query, kind));
    Router::new()
        .route("/courses/{course}", get(show))
        .route("/courses/{course}/report.html", route(FileKind::Html))
        .route("/courses/{course}/report.csv", route(FileKind::Csv))
        .route("/courses/{course}/report.xlsx", route(FileKind::Xlsx))
}

/// The page of a course that has no report.
pub(super) async fn unanalysed(
    server: &Server,
    visit: &Visit,
    view: &CourseView,
) -> Result<Response, Fault> {
    let query = CourseQuery::default();
    let page = UnanalysedPage { served: &served(server, visit, view, &query).await? };
    visit.page(view.course.id.as_str(), view.course.is_simulated, page)
}

async fn show(
    State(server): State<Server>,
    visit: Visit,
    Path(course): Path<String>,
    Query(query): Query<CourseQuery>,
) -> Result<Response, Fault> {
    let view = view(&server, &visit, &course, &query, Purpose::View).await?;
    let Some(report) = &view.report else { return unanalysed(&server, &visit, &view).await };
    let served = served(&server, &visit, &view, &query).await?;
    let page = CoursePage::new(report, server.app.config.pages.capacity, Some(&served));
    visit.page(&format!("{}, week {}", view.course.id, report.week), report.is_simulated, page)
}

async fn download(
    State(server): State<Server>,
    visit: Visit,
    Path(course): Path<String>,
    Query(query): Query<CourseQuery>,
    kind: FileKind,
) -> Result<Response, Fault> {
    let view = view(&server, &visit, &course, &query, Purpose::Count).await?;
    let report = view.report.ok_or(Refusal::NotFound("report"))?;
    // An empty sheet would look like a class in which nobody is at risk.
    match &report.unscored {
        Some(reason) if kind != FileKind::Html => {
            return Err(Fault::new(StatusCode::CONFLICT, format!("there are no flags: {reason}")));
        }
        None if report.students.is_empty() => return Err(Refusal::NotFound("group").into()),
        _ => {}
    }
    let headers = [
        (CONTENT_TYPE, kind.media_type().to_owned()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", kind.name_for(&report))),
    ];
    let entry = AuditEntry::new(&visit.viewer, Deed::Exported).of_course(&report.course.id);
    let entry = entry.with_detail(report.provenance());
    let capacity = server.app.config.pages.capacity;
    let bytes = tokio::task::spawn_blocking(move || kind.of(&report, capacity)).await??;
    server.app.audit(entry).await?;
    Ok((headers, bytes).into_response())
}

async fn view(
    server: &Server,
    visit: &Visit,
    course: &str,
    query: &CourseQuery,
    purpose: Purpose,
) -> Result<CourseView> {
    let tutor = Some(query.tutor.as_str()).filter(|it| !["", NO_TUTOR].contains(it));
    let mut view =
        server.app.course_view(&visit.viewer, course, tutor, server.today(), purpose).await?;
    if let Some(report) = view.report.as_mut().filter(|_| query.tutor == NO_TUTOR) {
        report.keep_those_with_no_tutor();
    }
    Ok(view)
}

async fn served<'a>(
    server: &Server,
    visit: &Visit,
    view: &'a CourseView,
    query: &'a CourseQuery,
) -> Result<Served<'a>> {
    Ok(Served {
        course: &view.course,
        query,
        tutors: &view.tutors,
        may_pause: visit.viewer.is_admin(),
        pause: server.app.store.pause_of(view.course.id.clone()).await?,
        setback: setback(view, server.today()),
    })
}

fn setback(view: &CourseView, today: NaiveDate) -> Option<String> {
    let calendar = view.course.calendar;
    let status = view.status.as_ref().filter(|it| it.state != CourseState::Paused);
    Some(match (&view.report, status.and_then(|it| it.reason.as_ref())) {
        (Some(_), _) if today > calendar.end => {
            "This course has ended. These are its last flags.".to_owned()
        }
        (Some(_), Some(reason)) => {
            format!("These flags could not be brought up to date: {reason}.")
        }
        (Some(report), None) if report.week < calendar.last_complete_week(today) => {
            "A later week has ended. Its flags come with the next analysis.".to_owned()
        }
        (Some(_), None) => return None,
        (None, Some(reason)) => format!("This course could not be analysed: {reason}."),
        (None, None) if calendar.is_running(today) => {
            "This course has not been analysed yet. Its report comes with the next analysis."
                .to_owned()
        }
        (None, None) => {
            "There is no report, since flags are made only while a course runs.".to_owned()
        }
    })
}
