//! The SQL of days, facts, rejects and positions.

use std::collections::HashMap;

use anyhow::{Context, Result};
use chrono::NaiveDate;
use rusqlite::{CachedStatement, Transaction, params};

use super::results::note_revision;
use crate::domain::{Course, DayKey, DaySet, DayTotals, Fact, Format};
use crate::store::commit::{account_for_events, account_for_fact};
use crate::store::{Commit, MAX_REJECTS, Position, Receipt, Reject, Span, StoredFact};

const SELECT_SET: &str =
    "SELECT entries FROM days WHERE day = ? AND course = ? AND student = ? AND format = ?";

pub(super) fn commit(
    store: &Transaction<'_>,
    commit: &Commit,
    settled_before: NaiveDate,
) -> Result<Receipt> {
    let mut receipt = commit.receipt.clone();
    let mut is_revision = false;
    let mut select = store.prepare_cached(SELECT_SET)?;
    let mut replace = store.prepare_cached("REPLACE INTO days VALUES (?, ?, ?, ?, ?, ?)")?;
    for (key, entries) in &commit.days {
        let mut set = read_set(&mut select, key)?.unwrap_or_default();
        let union = set.add(entries);
        account_for_events(&mut receipt, key.format, union);
        if union.has_changed {
            is_revision |= key.day < settled_before;
            let (day, course, student, format) = key_columns(key);
            replace.execute((
                day,
                course,
                student,
                format,
                set.encode_counts(),
                set.encode_entries(),
            ))?;
        }
    }
    let mut insert =
        store.prepare_cached("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, ?, ?)")?;
    for (fact, format) in &commit.facts {
        let StoredFact { course, student, microsecond, change, assessment, mark } = fact.into();
        let inserted = insert.execute((course, student, microsecond, change, assessment, mark))?;
        account_for_fact(&mut receipt, *format, inserted > 0);
        is_revision |= inserted > 0 && fact.time.date_naive() < settled_before;
    }
    if is_revision {
        note_revision(store)?;
    }
    save_rejects(store, &commit.rejects)?;
    advance_positions(store, &commit.spans)?;
    Ok(receipt)
}

pub(super) fn positions(store: &Transaction<'_>) -> Result<Vec<Position>> {
    let mut select = store.prepare_cached(
        "SELECT topic, partition, generation, next_offset FROM positions ORDER BY topic, partition",
    )?;
    let rows = select.query_map([], |row| {
        let (topic, partition, generation, next) = row.try_into()?;
        Ok(Position { topic, partition, generation, next })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub(super) fn set_position(store: &Transaction<'_>, position: &Position) -> Result<()> {
    let Position { topic, partition, generation, next } = position;
    let mut replace = store.prepare_cached("REPLACE INTO positions VALUES (?, ?, ?, ?)")?;
    replace.execute((topic, partition, generation, next))?;
    Ok(())
}

/// One seek for each day, since the rows are clustered by day first.
pub(super) fn day_totals(
    store: &Transaction<'_>,
    course: &Course,
    until: NaiveDate,
) -> Result<Vec<DayTotals>> {
    let mut select = store
        .prepare_cached("SELECT student, format, counts FROM days WHERE day = ? AND course = ?")?;
    let (first, last) = course.calendar.days().into_inner();
    let mut totals = Vec::new();
    for day in first.iter_days().take_while(|day| *day <= last.min(until)) {
        for lms_id in course.lms_ids() {
            let mut rows = select.query((day.to_epoch_days(), lms_id.as_str()))?;
            while let Some(row) = rows.next()? {
                let student = row.get_ref(0)?.as_str()?.into();
                let format = Format::ALL.get(usize::from(row.get::<_, u8>(1)?));
                let format = *format.context("a stored day has an unknown format")?;
                let counts = DaySet::decode_counts(row.get_ref(2)?.as_blob()?)?;
                totals.push(DayTotals {
                    key: DayKey { day, course: lms_id.clone(), student, format },
                    counts,
                });
            }
        }
    }
    Ok(totals)
}

pub(super) fn day_sets(
    store: &Transaction<'_>,
    keys: Vec<DayKey>,
) -> Result<HashMap<DayKey, DaySet>> {
    let mut select = store.prepare_cached(SELECT_SET)?;
    let mut sets = HashMap::new();
    for key in keys {
        sets.extend(read_set(&mut select, &key)?.map(|set| (key, set)));
    }
    Ok(sets)
}

pub(super) fn facts(store: &Transaction<'_>, course: &Course) -> Result<Vec<Fact>> {
    let mut select = store.prepare_cached(
        "SELECT course, student, microsecond, change, assessment, mark FROM facts WHERE course = ?",
    )?;
    let mut facts = Vec::new();
    for lms_id in course.lms_ids() {
        let mut rows = select.query([lms_id.as_str()])?;
        while let Some(row) = rows.next()? {
            let (course, student, microsecond, change, assessment, mark) = row.try_into()?;
            facts.push(
                StoredFact { course, student, microsecond, change, assessment, mark }.try_into()?,
            );
        }
    }
    Ok(facts)
}

fn key_columns(key: &DayKey) -> (i32, &str, &str, u8) {
    (key.day.to_epoch_days(), key.course.as_str(), key.student.as_str(), key.format as u8)
}

fn read_set(select: &mut CachedStatement<'_>, key: &DayKey) -> Result<Option<DaySet>> {
    let mut rows = select.query(key_columns(key))?;
    let Some(row) = rows.next()? else { return Ok(None) };
    Ok(Some(DaySet::decode_entries(row.get_ref(0)?.as_blob()?)?))
}

fn save_rejects(store: &Transaction<'_>, rejects: &[Reject]) -> Result<()> {
    if rejects.is_empty() {
        return Ok(());
    }
    let mut insert = store.prepare_cached(
        "INSERT INTO rejects (rejected, place, reason, cause) VALUES (unixepoch(), ?, ?, ?)",
    )?;
    for reject in rejects {
        insert.execute(params![reject.place(), reject.reason.name(), reject.cause])?;
    }
    store.execute(
        "DELETE FROM rejects WHERE sequence <= ?",
        [store.last_insert_rowid() - MAX_REJECTS],
    )?;
    Ok(())
}

fn advance_positions(store: &Transaction<'_>, spans: &[Span]) -> Result<()> {
    if spans.is_empty() {
        return Ok(());
    }
    for mut position in positions(store)? {
        let before = position.next;
        for span in spans {
            if (&span.end.topic, span.end.partition) == (&position.topic, position.partition) {
                position.next = span.advance(&position).unwrap_or(position.next);
            }
        }
        if position.next != before {
            set_position(store, &position)?;
        }
    }
    Ok(())
}
