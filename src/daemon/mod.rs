//! Wires the long-running parts together, and stops them in order.

mod keeper;
mod mailer;
mod scheduler;
mod timetable;

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use chrono::NaiveDate;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::mailer::Mailer;
use self::scheduler::Scheduler;
use crate::app::App;
use crate::ingest::{DeadLetterTopic, OnError, Writer, kafka};
use crate::liveness::Liveness;
use crate::metrics::Metrics;
use crate::publish::kafka::Publisher;
use crate::publish::mail::Postman;
use crate::store::Unreachable;
use crate::web;

/// For each of the two steps of stopping. Leaving either unfinished loses nothing acknowledged.
const STOP_PATIENCE: Duration = Duration::from_secs(5);
/// The process ends this long after it was told to, whatever is stuck.
const STOP_DEADLINE: Duration = Duration::from_secs(13);
const OPEN_AGAIN_AFTER: Duration = Duration::from_secs(2);

/// Runs until SIGTERM or SIGINT, or until a part ends that never should. `open` is tried again for
/// as long as the store is out of reach.
pub async fn run(
    listen: SocketAddr,
    as_of: Option<NaiveDate>,
    open: impl AsyncFn() -> Result<App>,
) -> Result<()> {
    let mut told_to_stop = pin!(stop_signal()?);
    let listener = TcpListener::bind(listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {listen}; pass another --listen"))?;
    let (address, socket) = (listener.local_addr()?, listener.into_std()?);
    let (app, link) = {
        let opened = CancellationToken::new();
        let waiting =
            axum::serve(TcpListener::from_std(socket.try_clone()?)?, web::waiting_router())
                .with_graceful_shutdown(opened.clone().cancelled_owned());
        // This closes the connections that it has kept open.
        let _guard = opened.drop_guard();
        tokio::select! {
            () = &mut told_to_stop => return Ok(()),
            opened = open_patiently(open, address) => opened?,
            ended = waiting => bail!("the probes ended unexpectedly: {ended:?}"),
        }
    };
    serve(app, as_of, TcpListener::from_std(socket)?, link, told_to_stop).await
}

fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        // A thread of its own, since the runtime's may all be held by a client that is closing.
        std::thread::spawn(|| {
            std::thread::sleep(STOP_DEADLINE);
            std::process::exit(0);
        });
    })
}

/// Gives the sign-in link to log too, if there is to be one.
async fn open_patiently(
    open: impl AsyncFn() -> Result<App>,
    address: SocketAddr,
) -> Result<(App, Option<String>)> {
    loop {
        let opening = async {
            let app = open().await?;
            app.store.admit_daemon()?;
            let link = app.first_sign_in_link().await?;
            anyhow::Ok((app, link))
        };
        match opening.await {
            Err(error) if error.is::<Unreachable>() => {
                tracing::error!("{error:#}; listening on http://{address} and trying again");
                tokio::time::sleep(OPEN_AGAIN_AFTER).await;
            }
            result => return result,
        }
    }
}

async fn serve(
    app: App,
    as_of: Option<NaiveDate>,
    listener: TcpListener,
    link: Option<String>,
    told_to_stop: impl Future<Output = ()>,
) -> Result<()> {
    let (config, liveness) = (app.config.clone(), Liveness::default());
    let metrics = Metrics::default();
    let writer = Writer::new(
        app.store.clone(),
        config.ingest.buffer_records,
        OnError::Retry,
        metrics.clone(),
    );
    let dead_letters = DeadLetterTopic::new(&config.kafka, &metrics)?.map(Arc::new);
    let buffer = writer.buffer().with_dead_letters(dead_letters.clone());
    let has_kafka = config.kafka.brokers.is_some();
    let publisher = has_kafka
        .then(|| Publisher::new(&config.kafka, app.store.clone(), metrics.clone()))
        .transpose()?;
    let source = (has_kafka && !config.kafka.sources.is_empty())
        .then(|| {
            kafka::Source::new(
                &config,
                |source| app.decoder(source.format, source.site.clone()),
                app.store.clone(),
                buffer.clone(),
                metrics.clone(),
                liveness.clone(),
            )
        })
        .transpose()?
        .map(Arc::new);
    let postman = Postman::new(&config.mail)?;
    let backlog = source.as_ref().map(|source| source.backlog());
    announce(&app, listener.local_addr()?, link);

    let (stop_sources, stop_writer) = (CancellationToken::new(), CancellationToken::new());
    let (mut sources, mut background) = (JoinSet::new(), JoinSet::new());
    let web::Routes { site, scrape } = web::routes(
        app.clone(),
        as_of,
        metrics.clone(),
        buffer.clone(),
        backlog.clone(),
        liveness.clone(),
    );
    let served = match config.metrics_listen {
        Some(address) => vec![(listener, site), (listen_for_scrapes(address).await?, scrape)],
        None => vec![(listener, site.merge(scrape))],
    };
    for (listener, router) in served {
        let server = axum::serve(listener, router)
            .with_graceful_shutdown(stop_sources.clone().cancelled_owned());
        sources.spawn(async { drop(server.await) });
    }
    if let Some(source) = source {
        let (watcher, stop) = (source.clone(), stop_sources.clone());
        background.spawn_blocking(move || watcher.watch_backlog(&stop));
        let stop = stop_sources.clone();
        sources.spawn_blocking(move || source.consume(&stop));
    }
    if let Some(publisher) = publisher {
        background.spawn(liveness.clone().watch("publisher", publisher.run()));
    }
    let mailer =
        Mailer { app: app.clone(), as_of, metrics: metrics.clone(), postman, last_slot: None };
    sources.spawn(liveness.clone().watch("mailer", mailer.run(stop_sources.clone())));
    background.spawn(keeper::run(app.clone()));
    let scheduler = Scheduler { app: app.clone(), as_of, metrics, backlog, buffer: buffer.clone() };
    background.spawn(liveness.clone().watch("scheduler", scheduler.run()));
    let mut writing = tokio::spawn(liveness.watch("writer", writer.run(stop_writer.clone())));

    let result = tokio::select! {
        () = told_to_stop => Ok(()),
        ended = sources.join_next() => Err(anyhow!("a source ended unexpectedly: {ended:?}")),
        ended = background.join_next() => Err(anyhow!("a task ended unexpectedly: {ended:?}")),
        ended = &mut writing => return Err(anyhow!("the writer ended unexpectedly: {ended:?}")),
    };
    tracing::info!("stopping");
    background.abort_all();
    stop_sources.cancel();
    let _ = timeout(STOP_PATIENCE, async { while sources.join_next().await.is_some() {} }).await;
    stop_writer.cancel();
    let (written, audited) =
        tokio::join!(timeout(STOP_PATIENCE, writing), timeout(STOP_PATIENCE, app.flush_audit()));
    if !matches!(audited, Ok(Ok(()))) {
        tracing::warn!("the last views are missing from the audit log");
    }
    if !matches!(written, Ok(Ok(Ok(_)))) {
        tracing::warn!(
            "the last records were not saved; none of them was acknowledged, so they will come again"
        );
    }
    if let Some(topic) = dead_letters {
        tokio::task::spawn_blocking(move || topic.flush()).await?;
    }
    result
}

async fn listen_for_scrapes(address: SocketAddr) -> Result<TcpListener> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; set another `metrics_listen`"))?;
    tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);
    Ok(listener)
}

fn announce(app: &App, address: SocketAddr, link: Option<String>) {
    tracing::info!(zone = %app.store.zone(), "listening on http://{address}");
    if app.config.kafka.brokers.is_none() {
        tracing::info!("Kafka is off, since kafka.brokers is not set");
    }
    // The port may have been left to the system.
    let is_set = app.config.pages.url.is_some();
    let pages = if is_set { app.config.public_url() } else { format!("http://{address}") };
    match link {
        Some(link) => tracing::info!("sign in at {pages}{link}"),
        None if app.config.sign_in.issuer.is_some() => tracing::info!("sign in at {pages}"),
        None => tracing::info!("`weekwise sign-in` prints a link to the pages"),
    }
}
