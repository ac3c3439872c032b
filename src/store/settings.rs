//! Single values that the store keeps by name.

use anyhow::Result;

use super::sql::{Transaction, values};

pub(super) fn get(store: &dyn Transaction, name: &str) -> Result<Option<String>> {
    store.select_one("SELECT value FROM settings WHERE name = ?1", &values![name])
}

/// The names that start with `prefix`, which holds no wildcard of SQL's.
pub(super) fn names_from(store: &dyn Transaction, prefix: &str) -> Result<Vec<String>> {
    let sql = "SELECT name FROM settings WHERE name LIKE ?1";
    store.select(sql, &values![format!("{prefix}%")], |row| row.take())
}

pub(super) fn set(store: &dyn Transaction, name: &str, value: &str) -> Result<()> {
    let replace = "ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    store.insert("settings (name, value)", replace, [values![name, value]]).map(drop)
}
