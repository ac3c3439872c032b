//! The published reports, for whoever holds a sign-in link.

use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, REFERRER_POLICY, SET_COOKIE,
};
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{Server, Unavailable, bearer_token};
use crate::report;

const COOKIE_PREFIX: &str = "weekwise=";
const REFUSAL: (StatusCode, &str) =
    (StatusCode::UNAUTHORIZED, "Open a sign-in link first. `weekwise sign-in` prints a new one.\n");

/// Proof that a request carried a valid credential.
pub(super) struct SignedIn;

#[derive(Deserialize)]
pub(super) struct Link {
    #[serde(default)]
    token: String,
}

pub(super) async fn sign_in(
    State(server): State<Server>,
    Query(link): Query<Link>,
) -> Result<Response, Unavailable> {
    if !server.app.may_read(&link.token).await? {
        return Ok(REFUSAL.into_response());
    }
    let cookie = format!("{COOKIE_PREFIX}{}; Path=/; HttpOnly; SameSite=Lax", link.token);
    Ok(([(SET_COOKIE, cookie)], Redirect::to("./")).into_response())
}

pub(super) async fn overview(
    State(server): State<Server>,
    _: SignedIn,
) -> Result<Response, Unavailable> {
    Ok(page(server.app.overview(server.today()).await?.html()?))
}

/// A course's page has the name of its report file, so the overview's links work in both places.
pub(super) async fn course(
    State(server): State<Server>,
    _: SignedIn,
    Path(file): Path<String>,
) -> Result<Response, Unavailable> {
    let courses = server.app.store.courses().await?;
    let report = match courses.iter().find(|course| report::file_name(&course.id) == file) {
        Some(course) => server.app.published_report(&course.id).await?,
        None => None,
    };
    Ok(match report {
        Some(report) => page(tokio::task::spawn_blocking(move || report.html()).await??),
        None => (StatusCode::NOT_FOUND, "There is no such report.\n").into_response(),
    })
}

impl FromRequestParts<Server> for SignedIn {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, server: &Server) -> Result<Self, Response> {
        let cookies =
            request.headers.get_all(COOKIE).iter().filter_map(|value| value.to_str().ok());
        let cookie = cookies
            .flat_map(|list| list.split(';'))
            .find_map(|it| it.trim().strip_prefix(COOKIE_PREFIX));
        let token = bearer_token(&request.headers).or(cookie).unwrap_or_default().to_owned();
        match server.app.may_read(&token).await {
            Ok(true) => Ok(SignedIn),
            Ok(false) => Err(REFUSAL.into_response()),
            Err(error) => Err(Unavailable(error).into_response()),
        }
    }
}

fn page(html: String) -> Response {
    let headers = [
        (
            CONTENT_SECURITY_POLICY,
            "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
        ),
        (CACHE_CONTROL, "no-store"),
        (REFERRER_POLICY, "no-referrer"),
    ];
    (headers, Html(html)).into_response()
}
