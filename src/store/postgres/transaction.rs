//! Statements on PostgreSQL. Bulk work travels as one array for each column, or as a pipeline.

use std::pin::pin;

use anyhow::{Context, Result, bail, ensure};
use deadpool_postgres::Client;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::runtime::Handle;
use tokio_postgres::{IsolationLevel, SimpleQueryMessage, Statement};

use crate::domain::{DayKey, Entry, Union};
use crate::store::commit::{DAYS, key_columns, merge};
use crate::store::format::{self, CURRENT};
use crate::store::sql::{
    Access, Lock, ROWS_AT_ONCE, Row, Transaction, Value, Visitor, insert_one, slices, values,
};

/// Each with the format that it leads to.
const MIGRATIONS: &[(usize, &str)] = &[
    (2, include_str!("migrations/002_initial.sql")),
    (3, include_str!("migrations/003_staff.sql")),
];
const _: () = assert!(MIGRATIONS[MIGRATIONS.len() - 1].0 == CURRENT);

/// "WKWS". The second key of an advisory lock is a [`Lock`], or zero for the whole store.
const LOCK_SPACE: i32 = 0x574b_5753;
const QUERIES_IN_FLIGHT: usize = 32;
const ROWS_PER_WAKE: usize = 1_024;

/// These are set for each transaction, so that they hold behind a pooler too. A frozen replica keeps
/// its locks until the first two end its session. An acknowledged commit must be on disk.
const WRITER_SETTINGS: &str = "
    SET LOCAL idle_in_transaction_session_timeout = '15s';
    SET LOCAL tcp_user_timeout = '15s';
    SET LOCAL lock_timeout = '60s';
    SET LOCAL jit = off;
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'";
const READER_SETTINGS: &str =
    "SET LOCAL idle_in_transaction_session_timeout = '5min'; SET LOCAL jit = off";

/// The version and entries for each key, but for rows that this transaction has written. With its
/// `LIMIT` the subquery is a seek for each key, whatever the planner thinks of the table's size.
const SELECT_UNWRITTEN: &str = "SELECT place, stored.writer::text::int8, stored.entries
    FROM unnest(?1::int8[], ?2::text[], ?3::text[], ?4::int8[])
        WITH ORDINALITY AS k (day, course, student, format, place)
    LEFT JOIN LATERAL (SELECT xmin AS writer, entries FROM days
        WHERE (day, course, student, format) = (k.day, k.course, k.student, k.format) LIMIT 1
    ) AS stored ON true
    WHERE stored.writer IS DISTINCT FROM (SELECT pg_current_xact_id()::xid)
    ORDER BY place";
/// A row's version is the transaction that wrote it. One that has written since the read had not
/// committed by then, so it is none of the versions that were read.
const UNLESS_REWRITTEN: &str = "ON CONFLICT (day, course, student, format)
    DO UPDATE SET counts = excluded.counts, entries = excluded.entries
    WHERE days.xmin::text::int8 IN (SELECT unnest(?7::int8[]))";

pub(super) struct PostgresTransaction<'a> {
    inner: deadpool_postgres::Transaction<'a>,
    runtime: &'a Handle,
}

impl<'a> PostgresTransaction<'a> {
    pub fn begin(client: &'a mut Client, access: Access, runtime: &'a Handle) -> Result<Self> {
        let (isolation, opening) = match access {
            Access::Read => (IsolationLevel::RepeatableRead, READER_SETTINGS.to_owned()),
            Access::Write => (
                IsolationLevel::ReadCommitted,
                format!(
                    "{WRITER_SETTINGS}; SELECT pg_advisory_xact_lock_shared({LOCK_SPACE}, 0);
                     SELECT number FROM weekwise_format"
                ),
            ),
            Access::Exclusive => (
                IsolationLevel::ReadCommitted,
                format!(
                    "{WRITER_SETTINGS}; SET LOCAL idle_in_transaction_session_timeout = '5min';
                     SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock({LOCK_SPACE}, 0)"
                ),
            ),
        };
        runtime.block_on(async {
            let inner = client.build_transaction().isolation_level(isolation).start().await?;
            // A newer replica may have migrated the store since this one opened it.
            for answer in inner.simple_query(&opening).await? {
                if let SimpleQueryMessage::Row(row) = answer
                    && let Ok(Some(number)) = row.try_get("number")
                {
                    format::check(number.parse()?).context("the store cannot be written")?;
                }
            }
            Ok(Self { inner, runtime })
        })
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.runtime.block_on(self.inner.commit())?)
    }

    fn prepare(&self, sql: &str) -> Result<Statement> {
        Ok(self.runtime.block_on(self.inner.prepare_cached(&sql.replace('?', "$")))?)
    }

    /// `visit` runs outside the runtime, so it may use another database.
    fn drain(
        &self,
        rows: impl Stream<Item = Result<tokio_postgres::Row, tokio_postgres::Error>>,
        visit: Visitor<'_>,
    ) -> Result<()> {
        let mut chunks = pin!(rows.ready_chunks(ROWS_PER_WAKE));
        while let Some(chunk) = self.runtime.block_on(chunks.next()) {
            chunk.into_iter().try_for_each(|row| visit(&mut Row::new(&row?)))?;
        }
        Ok(())
    }

    /// Runs a statement that takes an array for each column of `rows`. Returns the rows changed.
    fn run_on_arrays(&self, sql: &str, rows: &[&[Value<'_>]], visit: Visitor<'_>) -> Result<u64> {
        let Some(first) = rows.first() else { return Ok(0) };
        let arrays = (0..first.len()).map(|at| Vec::from_iter(rows.iter().map(|row| &row[at])));
        let statement = self.prepare(sql)?;
        let mut answer = pin!(self.runtime.block_on(self.inner.query_raw(&statement, arrays))?);
        self.drain(answer.as_mut(), visit)?;
        Ok(answer.rows_affected().unwrap_or_default())
    }

    fn bulk_insert(&self, into: &str, on_conflict: &str, width: usize) -> Result<String> {
        // Preparing the insert of one row tells the columns' types.
        let one = self.prepare(&insert_one(into, "", width))?;
        let arrays = (1..).zip(one.params()).map(|(number, kind)| format!("?{number}::{kind}[]"));
        let arrays = arrays.collect::<Vec<_>>().join(", ");
        Ok(format!("INSERT INTO {into} SELECT * FROM unnest({arrays}) {on_conflict}"))
    }

    /// Reads without a lock, and writes in key order wherever a row is still as it was read. That
    /// locks the rows that another writer got to first, so a second round finishes them.
    fn merge_chunk(&self, days: &[(DayKey, Vec<Entry>)]) -> Result<Vec<Union>> {
        let upsert = self.bulk_insert(DAYS, UNLESS_REWRITTEN, 6)?;
        let mut unions = vec![Union::default(); days.len()];
        let mut unsettled = Vec::from_iter(0..days.len());
        for _round in 0..2 {
            let keys = Vec::from_iter(unsettled.iter().map(|at| key_columns(&days[*at].0)));
            let mut changed = Vec::new();
            self.run_on_arrays(SELECT_UNWRITTEN, &slices(&keys), &mut |row| {
                let at = unsettled[row.take::<usize>()? - 1];
                let (version, (key, offered)) = (row.take::<Option<i64>>()?, &days[at]);
                let stored = row.take_value()?;
                let stored = version.map(|_| stored.blob()).transpose()?;
                let (union, row) = merge(key, stored, offered)?;
                unions[at] = union;
                changed.extend(row.map(|[day, course, student, format, counts, entries]| {
                    (at, [day, course, student, format, counts, entries, version.into()])
                }));
                Ok(())
            })?;
            let rows = Vec::from_iter(changed.iter().map(|(_, row)| row.as_slice()));
            if self.run_on_arrays(&upsert, &rows, &mut |_| Ok(()))? == rows.len() as u64 {
                return Ok(unions);
            }
            unsettled = changed.iter().map(|(at, _)| *at).collect();
        }
        bail!("the database skipped rows of `days`; remove any trigger or policy on that table")
    }
}

impl Transaction for PostgresTransaction<'_> {
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        let statement = self.prepare(sql)?;
        Ok(self.runtime.block_on(self.inner.execute_raw(&statement, params))?)
    }

    fn visit(&self, sql: &str, params: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        let statement = self.prepare(sql)?;
        self.drain(self.runtime.block_on(self.inner.query_raw(&statement, params))?, visit)
    }

    fn visit_each(&self, sql: &str, sets: &[&[Value<'_>]], visit: Visitor<'_>) -> Result<()> {
        let statement = self.prepare(sql)?;
        let queries = stream::iter(sets).map(|params| self.inner.query_raw(&statement, *params));
        self.drain(queries.buffered(QUERIES_IN_FLIGHT).try_flatten(), visit)
    }

    fn insert_rows(&self, into: &str, on_conflict: &str, rows: &[&[Value<'_>]]) -> Result<u64> {
        let sql = self.bulk_insert(into, on_conflict, rows[0].len())?;
        self.run_on_arrays(&sql, rows, &mut |_| Ok(()))
    }

    fn lock(&self, lock: Lock) -> Result<()> {
        let sql = format!("SELECT pg_advisory_xact_lock({LOCK_SPACE}, {})", lock as i32);
        self.execute(&sql, &[]).map(drop)
    }

    fn merge_days(&self, days: &[(DayKey, Vec<Entry>)]) -> Result<Vec<Union>> {
        let chunks = days.chunks(ROWS_AT_ONCE).map(|chunk| self.merge_chunk(chunk));
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn column_names(&self, table: &str) -> Result<Vec<String>> {
        let select = self.prepare(&format!("SELECT * FROM {table}"))?;
        Ok(select.columns().iter().map(|column| column.name().to_owned()).collect())
    }

    fn format(&self) -> Result<usize> {
        let store: &dyn Transaction = self;
        let sql = "SELECT count(*) FROM pg_tables
            WHERE tablename = 'weekwise_format' AND schemaname = ANY (current_schemas(false))";
        if store.select_one(sql, &[])? != Some(0_i64) {
            let number = store.select_one("SELECT number FROM weekwise_format", &[])?;
            return number.context("its format's number is missing");
        }
        let sql = "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()";
        ensure!(
            store.select_one(sql, &[])? == Some(0_i64),
            "it is not a Weekwise store; give Weekwise a database of its own"
        );
        let encoding =
            store.select_one::<String>("SELECT current_setting('server_encoding')", &[])?;
        ensure!(encoding.as_deref() == Some("UTF8"), "create the database with ENCODING 'UTF8'");
        Ok(0)
    }

    fn migrate(&self, from: usize) -> Result<()> {
        for (_, migration) in MIGRATIONS.iter().filter(|(format, _)| *format > from) {
            self.runtime.block_on(self.inner.batch_execute(migration))?;
        }
        self.execute("UPDATE weekwise_format SET number = ?1", &values![CURRENT as i64]).map(drop)
    }
}
