//! The routes that need no credential. No student appears in them.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus::{TEXT_FORMAT, TextEncoder};
use tokio::time::timeout;

use super::{Server, Unavailable};
use crate::ingest::kafka::SourceState;
use crate::publish::gauges;

const STORE_PATIENCE: Duration = Duration::from_secs(3);

pub(super) async fn health() -> &'static str {
    "ok\n"
}

/// Only the store decides, since pages and HTTP ingest go on working without Kafka.
pub(super) async fn readiness(State(server): State<Server>) -> (StatusCode, String) {
    let can_read = matches!(timeout(STORE_PATIENCE, server.app.store.positions()).await, Ok(Ok(_)));
    let is_ready = can_read && server.metrics.store_writable.get() == 1;
    let kafka = match server.source_rx.map(|source_rx| source_rx.borrow().clone()) {
        None => "off",
        Some(SourceState::CatchingUp) => "catching up",
        Some(SourceState::CaughtUp) => "caught up",
        Some(SourceState::Stopped) => "stopped; see the log",
    };
    let (status, store) = if is_ready {
        (StatusCode::OK, "ok")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "failing; see the log")
    };
    (status, format!("store: {store}\nkafka: {kafka}\n"))
}

/// The process's own metrics matter most when the store is down, so they never wait for it long.
pub(super) async fn metrics(
    State(server): State<Server>,
) -> Result<impl IntoResponse, Unavailable> {
    let stored = async {
        let undelivered = match server.app.config.kafka.brokers {
            Some(_) => Some(server.app.store.outbox_size().await?),
            None => None,
        };
        anyhow::Ok(gauges::gather(&server.app.overview(server.today()).await?, undelivered))
    };
    let mut families = match timeout(STORE_PATIENCE, stored).await.map_err(Into::into).flatten() {
        Ok(families) => families,
        Err(error) => {
            tracing::warn!("the course gauges are left out: {error:#}");
            Vec::new()
        }
    };
    families.extend(server.metrics.registry.gather());
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], TextEncoder::new().encode_to_string(&families)?))
}
