//! Exports and erases one person.
//!
//! An erasure has three steps. Keyed hashes of the person's ids are saved, and from then on every
//! write and read leaves them out. Their rows are then searched for in a snapshot, which holds up no
//! writer, and removed in one short transaction.

mod claims;
mod export;
mod hashes;
mod person;
mod reports;
mod screens;
mod search;
mod tables;
mod traces;

use anyhow::Result;
use chrono::Utc;

pub(super) use self::claims::Claims;
pub use self::export::Holdings;
pub use self::hashes::HashedClaim;
pub use self::person::{Ambiguous, Person, SharedId};
pub(super) use self::screens::{screen_course, screen_report, screen_result};
pub use self::tables::{Doubt, Remedy, Screened};
pub use self::traces::RowCounts;
use self::traces::Traces;
use super::results::note_revision;
use super::sql::{Access, Json, Transaction, values};
use super::{Message, Store, audit, outbox, reference, settings};
use crate::domain::{AuditEntry, CourseRecords, StudentId};

/// How the names start of the settings that each mark an erasure as unfinished.
const UNFINISHED: &str = "unfinished erasure ";
/// A setting that is there while the file may hold bytes of erased rows.
const COMPACTION_DUE: &str = "compaction due";

#[derive(Debug, Default)]
pub struct Removed {
    pub rows: RowCounts,
    pub tombstones: usize,
}

/// Ids whose hashes are saved, and whose rows may still be there.
pub(super) struct Unfinished {
    marks: Vec<String>,
    /// Absent when only the hashes are known.
    ids: Option<Vec<StudentId>>,
}

/// What a restore must carry over from the content that it replaces.
pub(super) struct Carried {
    published: Option<Vec<Message>>,
    tombstones: Vec<Message>,
}

impl Store {
    pub async fn person(&self, id: StudentId) -> Result<Person> {
        self.read(move |store| person::find(store, &id)).await
    }

    pub async fn holdings(&self, person: &Person) -> Result<Holdings> {
        let claims = person.claims.clone();
        self.read(move |store| export::of(store, &claims)).await
    }

    /// What erasing would remove.
    pub async fn count_rows(&self, person: &Person) -> Result<RowCounts> {
        let claims = person.claims.clone();
        self.read(move |store| Traces::find(store, &claims)?.count(store)).await
    }

    pub async fn erase(&self, person: &Person, entry: AuditEntry) -> Result<Removed> {
        let claims = person.claims.clone();
        let saving = self.transact(Access::Exclusive, move |store| {
            hashes::save(store, &claims)?;
            audit::record(store, &[entry])?;
            Unfinished::note(store, claims.ids())
        });
        self.finish(saving.await?).await
    }

    /// The whole list, for another store.
    pub async fn erasures(&self) -> Result<Vec<HashedClaim>> {
        self.read(hashes::rows).await
    }

    /// Adds another store's list to this one's, and applies it.
    pub async fn add_erasures(&self, rows: Vec<HashedClaim>, entry: AuditEntry) -> Result<Removed> {
        let adding = self.transact(Access::Exclusive, move |store| {
            hashes::add(store, &rows)?;
            audit::record(store, &[entry])?;
            screen_stored_rosters(store)?;
            Unfinished::note(store, [].into_iter())
        });
        self.finish(Unfinished { ids: None, ..adding.await? }).await
    }

    /// Finishes the erasures of processes that were ended half-way.
    pub async fn finish_erasures(&self) -> Result<()> {
        let marks = self.read(|store| settings::names_from(store, UNFINISHED)).await?;
        if !marks.is_empty() {
            self.finish(Unfinished { marks, ids: None }).await?;
        }
        Ok(())
    }

    /// How many tombstones of erased people Kafka has yet to acknowledge. Each holds an id.
    pub async fn waiting_tombstones(&self) -> Result<usize> {
        self.read(|store| Ok(waiting_tombstones(store)?.len())).await
    }

    /// Makes the bytes of erased rows leave an SQLite file, by writing all of it anew. Other writers
    /// wait meanwhile.
    pub async fn compact_if_due(&self) -> Result<()> {
        let Some(mark) = self.read(|store| settings::get(store, COMPACTION_DUE)).await? else {
            return Ok(());
        };
        let database = self.database.clone();
        tokio::task::spawn_blocking(move || database.compact()).await??;
        let sql = "DELETE FROM settings WHERE name = ?1 AND value = ?2";
        self.write(move |store| store.execute(sql, &values![COMPACTION_DUE, mark])).await.map(drop)
    }

    pub(super) async fn finish(&self, Unfinished { marks, ids }: Unfinished) -> Result<Removed> {
        // A writer that has not seen the hashes must commit before the search starts.
        self.transact(Access::Exclusive, |_| Ok(())).await?;
        let searching = self.read(move |store| {
            let claims = match ids {
                Some(ids) => Claims::of_erased(store, &ids)?,
                None => Claims::of_erased(store, &traces::every_id(store)?)?,
            };
            let traces = Traces::find(store, &claims)?;
            Ok((traces.count(store)?, traces, claims))
        });
        let (rows, traces, claims) = searching.await?;
        let removing = self.transact(Access::Exclusive, move |store| {
            let tombstones = traces.remove(store, &claims)?;
            for mark in marks {
                store.execute("DELETE FROM settings WHERE name = ?1", &values![mark])?;
            }
            // Rows that were replaced earlier can leave bytes behind, even where none is found now.
            note_compaction_due(store)?;
            if !rows.is_empty() {
                note_revision(store)?;
            }
            Ok(Removed { rows, tombstones })
        });
        removing.await
    }
}

impl Unfinished {
    fn note<'a>(store: &dyn Transaction, ids: impl Iterator<Item = &'a StudentId>) -> Result<Self> {
        let mark = format!("{UNFINISHED}{}", rand::random::<u64>());
        settings::set(store, &mark, "")?;
        Ok(Self { marks: vec![mark], ids: Some(ids.cloned().collect()) })
    }
}

impl Carried {
    pub fn from(store: &dyn Transaction) -> Result<Self> {
        let published = outbox::published_flags(store)?;
        Ok(Self { published, tombstones: waiting_tombstones(store)? })
    }

    /// Applies the erasures of both the old content and the new, before anyone can read the new.
    pub fn apply(self, store: &dyn Transaction) -> Result<()> {
        if let Some(flags) = &self.published {
            outbox::remember_published(store, flags)?;
        }
        hashes::note_change(store)?;
        if !hashes::is_anyone_erased(store)? {
            return Ok(());
        }
        note_compaction_due(store)?;
        outbox::enqueue(store, &self.tombstones, Utc::now())?;
        // The report files were made from the old content, and the search does not look at them.
        store.execute("UPDATE results SET redacted = ?1", &values![Utc::now()])?;
        screen_stored_rosters(store)?;
        let claims = Claims::of_erased(store, &traces::every_id(store)?)?;
        let traces = Traces::find(store, &claims)?;
        traces.remove(store, &claims).map(drop)
    }
}

pub(super) fn note_compaction_due(store: &dyn Transaction) -> Result<()> {
    settings::set(store, COMPACTION_DUE, &rand::random::<u64>().to_string())
}

fn waiting_tombstones(store: &dyn Transaction) -> Result<Vec<Message>> {
    let mut waiting = outbox::tombstones_where(store, "is_pending = 1 AND payload IS NULL")?;
    let claims = Message::erased_among(store, &waiting)?;
    waiting.retain(|message| message.is_about(&claims));
    Ok(waiting)
}

/// Treats the rosters as newly imported, since they may give erased people ids that the list lacks.
/// The search that follows removes those people's rows.
fn screen_stored_rosters(store: &dyn Transaction) -> Result<()> {
    let roster = reference::roster_rows(store, "aliases <> '[]'", &[], |_| true)?;
    let mut records = CourseRecords { roster, ..CourseRecords::default() };
    let screened = Screened::of(store, &mut records)?;
    screened.save_hashes(store)?;
    for Doubt { course, student, .. } in &screened.doubts {
        let row = records.roster.iter().find(|it| (&it.course, &it.student) == (course, student));
        let sql = "UPDATE roster SET aliases = ?1 WHERE course = ?2 AND student = ?3";
        let aliases = row.map_or(&[][..], |row| &row.aliases);
        store.execute(sql, &values![Json(aliases), course, student])?;
    }
    Ok(())
}
