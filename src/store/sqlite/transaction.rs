//! Statements on SQLite. It runs in our process, so bulk work is a plain loop.

use anyhow::{Result, ensure};
use rusqlite::OptionalExtension;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ToSql, params_from_iter};

use crate::domain::{DayKey, Entry, Union};
use crate::store::commit::{DAYS, key_columns, merge};
use crate::store::format::CURRENT;
use crate::store::sql::{Columns, Lock, Row, Transaction, Value, Visitor, insert_one};

const MIGRATIONS: [&str; CURRENT] = [
    include_str!("migrations/001_initial.sql"),
    include_str!("migrations/002_replicas.sql"),
    include_str!("migrations/003_staff.sql"),
];
/// "WKWS", in the file's header.
const APPLICATION_ID: i64 = 0x574b_5753;

impl Transaction for rusqlite::Transaction<'_> {
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        Ok(self.prepare_cached(sql)?.execute(params_from_iter(params))? as u64)
    }

    fn visit(&self, sql: &str, params: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        self.visit_each(sql, &[params], visit)
    }

    fn visit_each(&self, sql: &str, sets: &[&[Value<'_>]], visit: Visitor<'_>) -> Result<()> {
        let mut select = self.prepare_cached(sql)?;
        for params in sets {
            let mut rows = select.query(params_from_iter(*params))?;
            while let Some(row) = rows.next()? {
                visit(&mut Row::new(row))?;
            }
        }
        Ok(())
    }

    fn insert_rows(&self, into: &str, on_conflict: &str, rows: &[&[Value<'_>]]) -> Result<u64> {
        let mut insert = self.prepare_cached(&insert_one(into, on_conflict, rows[0].len()))?;
        rows.iter().map(|row| Ok(insert.execute(params_from_iter(*row))? as u64)).sum()
    }

    /// There is only ever one writer.
    fn lock(&self, _: Lock) -> Result<()> {
        Ok(())
    }

    fn merge_days(&self, days: &[(DayKey, Vec<Entry>)]) -> Result<Vec<Union>> {
        let mut select = self.prepare_cached(
            "SELECT entries FROM days WHERE day = ?1 AND course = ?2 AND student = ?3 AND format = ?4",
        )?;
        let mut replace =
            self.prepare_cached(&format!("REPLACE INTO {DAYS} VALUES (?, ?, ?, ?, ?, ?)"))?;
        let mut any = self.prepare_cached("SELECT 1 FROM days WHERE day = ?1 AND course = ?2")?;
        let mut unions = Vec::with_capacity(days.len());
        for class in days.chunk_by(|(a, _), (b, _)| (a.day, &a.course) == (b.day, &b.course)) {
            // In a backfill most of a course's days are new, and one look then spares all the others.
            let is_known =
                class.len() == 1 || any.exists(params_from_iter(&key_columns(&class[0].0)[..2]))?;
            for (key, offered) in class {
                let stored: Option<Vec<u8>> = if is_known {
                    select
                        .query_row(params_from_iter(key_columns(key)), |row| row.get(0))
                        .optional()?
                } else {
                    None
                };
                let (union, row) = merge(key, stored.as_deref(), offered)?;
                if let Some(row) = row {
                    replace.execute(params_from_iter(row))?;
                }
                unions.push(union);
            }
        }
        Ok(unions)
    }

    fn column_names(&self, table: &str) -> Result<Vec<String>> {
        let select = self.prepare(&format!("SELECT * FROM {table}"))?;
        Ok(select.column_names().map(str::to_owned).collect())
    }

    fn format(&self) -> Result<usize> {
        let pragma = |name: &str| self.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        let is_empty =
            self.query_one("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))?;
        ensure!(
            is_empty || pragma("application_id")? == APPLICATION_ID,
            "it is not a Weekwise store"
        );
        Ok(pragma("user_version")?.try_into()?)
    }

    fn migrate(&self, from: usize) -> Result<()> {
        for migration in &MIGRATIONS[from..] {
            self.execute_batch(migration)?;
        }
        self.pragma_update(None, "application_id", APPLICATION_ID)?;
        Ok(self.pragma_update(None, "user_version", CURRENT as i64)?)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Value::Null => parameter.assign_null(),
            Value::Integer(number) => number.to_sql(parameter),
            Value::Real(number) => number.to_sql(parameter),
            Value::Text(text) => text.to_sql(parameter),
            Value::Blob(blob) => blob.to_sql(parameter),
        }
    }
}

impl Columns for rusqlite::Row<'_> {
    fn value(&self, index: usize) -> Result<Value<'_>> {
        Ok(match self.get_ref(index)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(text) => str::from_utf8(text)?.into(),
            ValueRef::Blob(blob) => blob.into(),
        })
    }
}
