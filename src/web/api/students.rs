//! One student, and the actions on flags.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use chrono::NaiveDate;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Failure;
use super::paging::{Listing, Page, Paging};
use crate::app::WrongCall;
use crate::domain::{Action, Step, Viewer};
use crate::report::{ActionView, StudentView};
use crate::web::Server;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAction {
    /// contacted, snoozed, wrong_flag or reopened.
    step: String,
    /// The day on which a snooze ends, at most eight weeks away.
    until: Option<NaiveDate>,
    #[serde(default)]
    #[schema(max_length = 2000)]
    note: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ActionFilter {
    student: Option<String>,
    /// The first day to list.
    since: Option<NaiveDate>,
}

pub(super) fn router() -> OpenApiRouter<Server> {
    OpenApiRouter::default()
        .routes(routes!(get_student))
        .routes(routes!(list_actions))
        .routes(routes!(add_action))
}

/// A student's weeks, hand-ins, flags and actions
#[utoipa::path(
    get, path = "/courses/{course}/students/{student}", tag = "students",
    responses((status = OK, description = "The student", body = StudentView)),
)]
async fn get_student(
    State(server): State<Server>,
    viewer: Viewer,
    Path((course, student)): Path<(String, String)>,
) -> Result<Json<StudentView>, Failure> {
    Ok(Json(server.app.student_view(&viewer, &course, &student, server.today()).await?))
}

/// What staff have done about a course's flags, oldest day first
#[utoipa::path(
    get, path = "/courses/{course}/actions", tag = "students",
    params(Paging, ActionFilter),
    responses((status = OK, description = "A page of actions", body = Page<ActionView>)),
)]
async fn list_actions(
    State(server): State<Server>,
    viewer: Viewer,
    Path(course): Path<String>,
    Listing(paging, ActionFilter { student, since }): Listing<ActionFilter>,
) -> Result<Json<Page<ActionView>>, Failure> {
    let mut actions = server.app.actions(&viewer, &course, student.as_deref()).await?;
    actions.retain(|action| Some(action.day) >= since);
    actions.sort_by_key(|action| action.day);
    Ok(Json(paging.of(actions)))
}

/// Record an action on a student's latest flag
///
/// A repeat of the student's last action is stored once, so the request may be sent again. While
/// the course is paused, the answer is 409.
#[utoipa::path(
    post, path = "/courses/{course}/students/{student}/actions", tag = "students",
    request_body = NewAction,
    responses((status = CREATED, description = "The action as stored", body = Action)),
)]
async fn add_action(
    State(server): State<Server>,
    viewer: Viewer,
    Path((course, student)): Path<(String, String)>,
    Json(NewAction { step, until, note }): Json<NewAction>,
) -> Result<(StatusCode, Json<Action>), Failure> {
    let step = Step::named(&step, until).filter(|step| step.until() == until).ok_or_else(|| {
        let steps = "contacted, wrong_flag or reopened, or else snoozed with an `until`";
        WrongCall(format!("`step` must be {steps}"))
    })?;
    let action = server.app.act(&viewer, &course, &student, step, &note, server.today()).await?;
    Ok((StatusCode::CREATED, Json(action)))
}
