//! `lab outliers`: the rows whose removal leaves the least entropy.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::input::{Unlabelled, count};
use super::value_text;
use crate::cli::output::{print_json, print_table};
use crate::cli::{Context, progress};
use crate::learn::outliers::{self, Outlier, Rarity};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: Unlabelled,
    /// How many outliers to find
    #[arg(short, value_name = "N", default_value_t = 10, value_parser = count(1, 1_000_000))]
    k: usize,
}

#[derive(Serialize)]
struct Described<'a> {
    row: usize,
    class: Option<&'a str>,
    rarest: Vec<Rare<'a>>,
}

#[derive(Serialize)]
struct Rare<'a> {
    column: &'a str,
    value: String,
    rows: usize,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (data, target) = args.input.read()?;
    let rows = data.num_rows();
    ensure!(args.k < rows, "cannot find {} outliers among {rows} rows; lower -k", args.k);
    let spinner = progress::spinner("searching");
    let found = outliers::find(&data, args.k);
    drop(spinner);

    let describe = |Outlier { row, rarest }| {
        let rare = |Rarity { column, rows }| {
            let column = &data.columns[column];
            Rare { column: &column.name, value: value_text(column, column.values[row]), rows }
        };
        let class = target.as_ref().and_then(|it| Some(it.classes[it.labels[row]?].as_str()));
        Described { row: row + 1, class, rarest: rarest.into_iter().map(rare).collect() }
    };
    let found = Vec::from_iter(found.into_iter().map(describe));
    if context.json {
        let rows = Vec::from_iter(found.iter().map(|outlier| outlier.row));
        return Ok(print_json(&json!({ "rows": rows, "outliers": found }))?);
    }
    let row = |it: &Described| {
        let rare = |it: &Rare| format!("{} = {} ({})", it.column, it.value, it.rows);
        let rarest = Vec::from_iter(it.rarest.iter().map(rare)).join(", ");
        [it.row.to_string(), rarest].into_iter().chain(it.class.map(String::from))
    };
    let header = ["row", "rarest values (rows like it)", "class"];
    Ok(print_table(&header[..2 + usize::from(target.is_some())], found.iter().map(row))?)
}
