//! Reading rows into our types.

use anyhow::Result;
use rusqlite::{Params, Row, Transaction};
use serde::de::DeserializeOwned;

pub(super) fn select<T>(
    store: &Transaction<'_>,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    store.prepare_cached(sql)?.query_and_then(params, read)?.collect()
}

pub(super) fn id<Id: for<'a> From<&'a str>>(row: &Row<'_>, column: &str) -> Result<Id> {
    Ok(row.get_ref(column)?.as_str()?.into())
}

pub(super) fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?)
}
