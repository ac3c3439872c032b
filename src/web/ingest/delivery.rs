//! The steps that every format shares: admit a request, decode it, and wait for its commit.

use std::time::Duration;

use axum::extract::Request;
use axum::http::Uri;
use axum::http::request::Parts;
use clap::ValueEnum;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::body::{Payload, SMALL_BODY_BYTES, Upload};
use super::parameter;
use super::reply::{Receipt, Refusal};
use crate::app::download_options_suit;
use crate::decode::{Decoder, DownloadOptions, FieldOrder, RecordFormat};
use crate::ingest::{Batch, Fed, Feed, KeysUnavailable, Origin, Ticket, WriterStopped};
use crate::web::Server;

/// How long a request waits for room in the buffer, or for a thread. It outlasts a usual commit.
const QUEUE_PATIENCE: Duration = Duration::from_secs(2);
const COMMIT_PATIENCE: Duration = Duration::from_secs(30);

/// A request from a known source, with all of its body.
pub(super) struct Delivery {
    pub head: Parts,
    pub payload: Payload,
    pub decoder: Decoder,
    source: String,
    server: Server,
}

impl Delivery {
    /// Whatever can be refused on its head alone is refused before the body is read.
    pub async fn admit(
        server: Server,
        format: RecordFormat,
        request: Request,
    ) -> Result<Self, Refusal> {
        let (head, upload) = Upload::of(request);
        let source = server.receiver.sources.identify(&server.app, &head, format).await?;
        let course = parameter(&head.uri, "course").map(|it| source.site.scope(&it)).transpose();
        let course = course.map_err(|bad| Refusal::bad_request(format!("`?course=` {bad}")))?;
        let download = download_options(&head.uri, format)?;
        if server.metrics.store_writable.get() == 0 {
            return Err(Refusal::unsaved());
        }
        let payload = upload.read(&head, server.receiver.budget.empty_share(&source.name)).await?;
        let usual = server.app.decoder(format, source.site);
        let decoder = Decoder { course, download, arrival: Some(usual.now), ..usual };
        Ok(Self { head, payload, decoder, source: source.name, server })
    }

    /// Commits the batch that `decode` fills from the body. `unit` is what its rejects are counted in.
    pub async fn commit<T: Send + 'static>(
        self,
        unit: &'static str,
        decode: impl FnOnce(&[u8], &Decoder, &Origin, &mut Batch) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<(Receipt, T), Refusal> {
        let is_small = self.payload.bytes.len() <= SMALL_BODY_BYTES;
        self.commit_with(is_small, move |delivery| {
            let origin = Origin { source: delivery.source.clone(), unit };
            let mut batch = Batch::new(delivery.decoder.format.into());
            let answer = decode(&delivery.payload.bytes, &delivery.decoder, &origin, &mut batch)?;
            let receipt = Receipt::new(batch.tally(), batch.rejects().to_vec());
            Ok((delivery.server.buffer.push(batch), receipt, answer))
        })
        .await
    }

    /// Commits the body as an import would.
    pub async fn commit_as_file(self) -> Result<Receipt, Refusal> {
        let feed = Feed::new(self.server.buffer.clone());
        let committing = self.commit_with(false, move |delivery| {
            match feed.read(&delivery.source, &*delivery.payload.bytes, &delivery.decoder) {
                Err(error) if error.is::<WriterStopped>() || error.is::<KeysUnavailable>() => {
                    return Err(Refusal::unsaved());
                }
                Err(error) => return Err(Refusal::bad_request(format!("{error:#}"))),
                Ok(()) => {}
            }
            let Fed { last_ticket, tally, rejects } = feed.finish();
            Ok((last_ticket, Receipt::new(&tally, rejects), ()))
        });
        Ok(committing.await?.0)
    }

    /// `push` puts the records in the buffer. Unless it `is_quick`, it gets a blocking thread.
    async fn commit_with<T: Send + 'static>(
        self,
        is_quick: bool,
        push: impl FnOnce(&Self) -> Result<(Ticket, Receipt, T), Refusal> + Send + 'static,
    ) -> Result<(Receipt, T), Refusal> {
        let (buffer, receiver) = (self.server.buffer.clone(), self.server.receiver.clone());
        let queueing = async {
            let turns = receiver.decoding_turns.clone();
            let turn = if is_quick { None } else { turns.acquire_owned().await.ok() };
            buffer.room().await.map(|()| turn)
        };
        let turn = timeout(QUEUE_PATIENCE, queueing).await.map_err(|_| Refusal::busy())??;
        // The share outlives the body, since the records and the answer are still in memory.
        let work = move || {
            let _turn = turn;
            push(&self).map(|pushed| (pushed, self.source, self.payload.share))
        };
        let committing = async {
            let ((ticket, receipt, answer), source, _share) = if is_quick {
                work()?
            } else {
                spawn_blocking(work).await.map_err(|_| Refusal::unsaved())??
            };
            buffer.committed(ticket).await?;
            if receipt.received > 0 {
                receiver.sources.note_delivery(source);
            }
            Ok((receipt, answer))
        };
        timeout(COMMIT_PATIENCE, committing).await.map_err(|_| Refusal::unsaved())?
    }
}

fn download_options(uri: &Uri, format: RecordFormat) -> Result<DownloadOptions, Refusal> {
    let years = DownloadOptions::YEARS;
    let a_year = format_args!("a year from {} to {}", years.start(), years.end());
    let year = |text: &str| text.parse().ok().filter(|year: &i32| years.contains(&(*year).into()));
    let options = DownloadOptions {
        date_order: option(uri, "date_order", "dmy, mdy or ymd", |it| {
            FieldOrder::from_str(it, false).ok()
        })?,
        year: option(uri, "year", a_year, year)?,
        log_timezone: option(uri, "log_timezone", "a zone such as Europe/London", |it| {
            it.parse().ok()
        })?,
        student_column: parameter(uri, "student_column"),
        one_person: option(uri, "one_person", "true or false", |it| it.parse().ok())?
            .unwrap_or_default(),
    };
    if !download_options_suit(&options, format) {
        let names = "`year`, `log_timezone`, `student_column`, `one_person` and, but for native CSV, `date_order`";
        return Err(Refusal::bad_request(format!("{names} are for /ingest/moodle-export")));
    }
    Ok(options)
}

fn option<T>(
    uri: &Uri,
    name: &str,
    expected: impl std::fmt::Display,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Refusal> {
    let refusal = || Refusal::bad_request(format!("`?{name}=` must be {expected}"));
    parameter(uri, name).map(|text| parse(&text).ok_or_else(refusal)).transpose()
}
