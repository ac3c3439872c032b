//! Courses, their flags and their models.

use axum::Json;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Failure;
use super::paging::{Listing, Page, Paging};
use crate::analysis::profiles::{Profile, Unusual};
use crate::analysis::risk::Basis;
use crate::analysis::significant::SignificantWeeks;
use crate::app::{CourseView, Purpose, Refusal};
use crate::domain::{Band, BandCounts, Course, CourseSummary, Pause, Sight, Trend, Viewer, Week};
use crate::report::{Caseload, ClassWeek, CourseReport, StudentRow};
use crate::store::{CourseState, CourseStatus};
use crate::web::Server;

#[derive(Serialize, ToSchema)]
struct CourseListing {
    #[serde(flatten)]
    course: Course,
    /// Whether the caller sees every student, or one tutor's.
    sight: Sight,
    /// Absent before the first analysis.
    state: Option<CourseState>,
    /// Why it is unscored, failed or paused. Only administrators get the cause of a failure.
    reason: Option<String>,
    analysed: Option<DateTime<Utc>>,
    /// Of the whole class. A tutor is not given that of a small one.
    summary: Option<CourseSummary>,
}

#[derive(Serialize, ToSchema)]
struct CourseDetail {
    #[serde(flatten)]
    listing: CourseListing,
    /// Those whose groups the caller may ask for.
    tutors: Vec<String>,
    /// Absent before the first analysis.
    report: Option<ReportDetail>,
}

#[derive(Serialize, ToSchema)]
struct ReportDetail {
    #[serde(flatten)]
    context: FlagContext,
    has_roster: bool,
    pause: Option<Pause>,
    /// Of the students whom the caller may see.
    bands: BandCounts,
    class_weeks: Vec<ClassWeek>,
    profiles: Vec<Profile>,
    unusual: Vec<Unusual>,
    significant: SignificantWeeks,
}

/// What a reader of flags must know of them.
#[derive(Serialize, ToSchema)]
struct FlagContext {
    /// Absent before the first analysis.
    week: Option<Week>,
    /// Why there are no flags.
    unscored: Option<String>,
    /// The week in which the flags were made, if they were kept because the whole class was quiet.
    held_from: Option<Week>,
    /// Otherwise a risk is only a score.
    is_probability: bool,
    is_simulated: bool,
    /// The model's version.
    model: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Flags {
    #[serde(flatten)]
    context: FlagContext,
    #[serde(flatten)]
    page: Page<StudentRow>,
}

#[derive(Serialize, ToSchema)]
struct Caseloads<'a> {
    #[serde(flatten)]
    context: FlagContext,
    capacity: usize,
    #[serde(flatten)]
    page: Page<Caseload<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Model {
    version: String,
    week: Week,
    #[serde(flatten)]
    basis: Basis,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct CourseFilter {
    /// Only the courses that are running today, or only the others.
    running: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct FlagFilter {
    /// A tutor's e-mail address.
    tutor: Option<String>,
    band: Option<Band>,
    change: Option<Trend>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct TutorFilter {
    /// A tutor's e-mail address.
    tutor: Option<String>,
}

pub(super) fn router() -> OpenApiRouter<Server> {
    OpenApiRouter::default()
        .routes(routes!(list_courses))
        .routes(routes!(get_course))
        .routes(routes!(list_flags))
        .routes(routes!(list_caseloads))
        .routes(routes!(get_model))
}

/// The caller's courses, in order of id
#[utoipa::path(
    get, path = "/courses", tag = "courses",
    params(Paging, CourseFilter),
    responses((status = OK, description = "A page of courses", body = Page<CourseListing>)),
)]
async fn list_courses(
    State(server): State<Server>,
    viewer: Viewer,
    Listing(paging, filter): Listing<CourseFilter>,
) -> Result<Json<Page<CourseListing>>, Failure> {
    let (mut standings, today) = (server.app.standings(&viewer).await?, server.today());
    standings.retain(|(course, ..)| {
        filter.running.is_none_or(|it| it == course.calendar.is_running(today))
    });
    let listings = standings
        .into_iter()
        .map(|(course, sight, status)| CourseListing::new(course, sight, status));
    Ok(Json(paging.of(listings.collect())))
}

/// A course: its summary and trend, class weeks, profiles and significant weeks
#[utoipa::path(
    get, path = "/courses/{course}", tag = "courses",
    responses((status = OK, description = "The course", body = CourseDetail)),
)]
async fn get_course(
    State(server): State<Server>,
    viewer: Viewer,
    Path(course): Path<String>,
) -> Result<Json<CourseDetail>, Failure> {
    let view =
        server.app.course_view(&viewer, &course, None, server.today(), Purpose::View).await?;
    let context = FlagContext::of(&view);
    let report = view.report.map(|report| {
        let bands = report.bands();
        let CourseReport { has_roster, pause, class_weeks, profiles, unusual, significant, .. } =
            report;
        ReportDetail {
            context,
            has_roster,
            pause,
            bands,
            class_weeks,
            profiles,
            unusual,
            significant,
        }
    });
    let listing = CourseListing::new(view.course, view.sight, view.status);
    Ok(Json(CourseDetail { listing, tutors: view.tutors, report }))
}

/// Every enrolled student's latest flag, highest risk first
#[utoipa::path(
    get, path = "/courses/{course}/flags", tag = "courses",
    params(Paging, FlagFilter),
    responses((status = OK, description = "A page of flags", body = Flags)),
)]
async fn list_flags(
    State(server): State<Server>,
    viewer: Viewer,
    Path(course): Path<String>,
    Listing(paging, FlagFilter { tutor, band, change }): Listing<FlagFilter>,
) -> Result<Json<Flags>, Failure> {
    let (tutor, today) = (tutor.as_deref(), server.today());
    let view = server.app.course_view(&viewer, &course, tutor, today, Purpose::View).await?;
    let context = FlagContext::of(&view);
    let mut rows = view.report.map(|report| report.students).unwrap_or_default();
    rows.retain(|row| {
        band.is_none_or(|it| it == row.flag.band) && (change.is_none() || change == row.flag.change)
    });
    Ok(Json(Flags { context, page: paging.of(rows) }))
}

/// Each tutor's week: whom to contact, and what became of the others
#[utoipa::path(
    get, path = "/courses/{course}/caseloads", tag = "courses",
    params(Paging, TutorFilter),
    responses((status = OK, description = "A page of tutors", body = Caseloads)),
)]
async fn list_caseloads(
    State(server): State<Server>,
    viewer: Viewer,
    Path(course): Path<String>,
    Listing(paging, TutorFilter { tutor }): Listing<TutorFilter>,
) -> Result<Response, Failure> {
    let (tutor, today) = (tutor.as_deref(), server.today());
    let view = server.app.course_view(&viewer, &course, tutor, today, Purpose::View).await?;
    let capacity = server.app.config.pages.capacity;
    let all = view.report.as_ref().map_or(Vec::new(), |report| Caseload::of(report, capacity));
    Ok(Json(Caseloads { context: FlagContext::of(&view), capacity, page: paging.of(all) })
        .into_response())
}

/// What a course's flags rest on
#[utoipa::path(
    get, path = "/courses/{course}/model", tag = "courses",
    responses((status = OK, description = "The model", body = Model)),
)]
async fn get_model(
    State(server): State<Server>,
    viewer: Viewer,
    Path(course): Path<String>,
) -> Result<Json<Model>, Failure> {
    let view =
        server.app.course_view(&viewer, &course, None, server.today(), Purpose::Count).await?;
    let model = view.report.and_then(|report| {
        Some(Model { version: report.model_version()?, week: report.week, basis: report.basis? })
    });
    Ok(Json(model.ok_or(Refusal::NotFound("model"))?))
}

impl CourseListing {
    fn new(course: Course, sight: Sight, status: Option<CourseStatus>) -> Self {
        let (state, reason, latest) =
            status.map_or((None, None, None), |it| (Some(it.state), it.reason, it.latest));
        let (summary, analysed) = latest.unzip();
        let summary = summary.filter(|it| it.is_open_to(&sight));
        Self { course, sight, state, reason, analysed, summary }
    }
}

impl FlagContext {
    fn of(CourseView { course, status, report, .. }: &CourseView) -> Self {
        let reason = status.as_ref().and_then(|it| it.reason.clone());
        let no_report = || reason.or(Some("the course has not been analysed yet".to_owned()));
        let report = report.as_ref();
        Self {
            week: report.map(|it| it.week),
            unscored: report.map_or_else(no_report, |it| it.unscored.clone()),
            held_from: report.and_then(CourseReport::held).map(|it| it.from_week),
            is_probability: report.is_some_and(CourseReport::is_probability),
            is_simulated: report.map_or(course.is_simulated, |it| it.is_simulated),
            model: report.and_then(CourseReport::model_version),
        }
    }
}
