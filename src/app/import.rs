//! Imports, which work beside a running daemon.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use tokio_util::sync::CancellationToken;

use super::App;
use crate::decode::{Decoded, DownloadOptions, RecordFormat, Unreadable};
use crate::domain::{Course, CourseId, Format, Tally};
use crate::ingest::file::BATCH_RECORDS;
use crate::ingest::{Batch, Feed, OnError, Origin, Writer, Written};
use crate::metrics::Metrics;
use crate::store::Reject;
use crate::tables::oulad::{self, ClickError};

#[derive(Debug, Default)]
pub struct Imported {
    pub tally: Tally,
    /// The first few.
    pub rejects: Vec<Reject>,
    /// Courses that events named, but that no course has as its id or alias.
    pub unknown_courses: Vec<CourseId>,
    /// Why the input could not be read to its end. What came before is committed.
    pub failure: Option<anyhow::Error>,
}

impl App {
    /// Commits all that `read` feeds, which runs on a blocking thread.
    pub async fn import_events(
        &self,
        read: impl FnOnce(&Feed) -> Result<()> + Send + 'static,
    ) -> Result<Imported> {
        let incarnation = self.store.incarnation().await?;
        let max_records = self.config.ingest.buffer_records;
        let writer =
            Writer::new(self.store.clone(), max_records, OnError::Fail, Metrics::default());
        let feed = Feed::new(writer.buffer());
        let stop = CancellationToken::new();
        let writing = tokio::spawn(writer.run(stop.clone()));
        let reading = tokio::task::spawn_blocking(move || (read(&feed).err(), feed.finish())).await;
        stop.cancel();
        let mut tally = Tally::default();
        let Written { receipt, courses: named } = writing.await??;
        receipt.values().for_each(|of_format| tally += of_format);
        let (failure, fed) = reading?;
        ensure!(
            self.store.incarnation().await? == incarnation,
            "the store was restored during the import, which undid a part of it; import again"
        );
        let courses = self.store.courses().await?;
        let known: BTreeSet<&CourseId> = courses.iter().flat_map(Course::lms_ids).collect();
        let unknown_courses = named.into_iter().filter(|id| !known.contains(id)).collect();
        Ok(Imported { tally, rejects: fed.rejects, unknown_courses, failure })
    }

    /// `clicks` is the text of the data set's click file, and `folder` holds its other files.
    pub async fn import_oulad_clicks(
        &self,
        folder: &Path,
        clicks: impl Read + Send + 'static,
    ) -> Result<Imported> {
        let clicks = oulad::read_clicks(folder, clicks)?;
        let origin = Origin { source: oulad::CLICKS_FILE.to_owned(), unit: "line" };
        self.import_events(move |feed| {
            let mut batch = Batch::new(Format::Oulad);
            for click in clicks {
                match click {
                    Ok(event) => batch.add(
                        &origin,
                        0,
                        Ok(Decoded::Event { event, has_id: true, fact: None }),
                    ),
                    Err(ClickError::BadRow { line, problem }) => {
                        batch.add(&origin, line, Err(Unreadable::malformed(problem)));
                    }
                    Err(failure) => return feed.send(batch).and(Err(failure.into())),
                }
                if batch.num_records() == BATCH_RECORDS {
                    feed.send(std::mem::replace(&mut batch, Batch::new(Format::Oulad)))?;
                }
            }
            feed.send(batch)
        })
        .await
    }
}

/// The options are for Moodle's downloads, but a native CSV file may need its order of dates too.
pub fn download_options_suit(options: &DownloadOptions, format: RecordFormat) -> bool {
    let date_order = options.date_order.filter(|_| format == RecordFormat::Native);
    format == RecordFormat::MoodleExport
        || *options == DownloadOptions { date_order, ..DownloadOptions::default() }
}
