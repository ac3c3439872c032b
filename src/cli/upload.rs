//! `weekwise upload`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Map, Value};
use url::Url;

use super::output::{note, print_json, print_line};
use super::{Context, input};
use crate::app::WrongCall;
use crate::outbound::daemon_agent;
use crate::tables::reference::TableKind;

const PATIENCE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Holds any of oneroster.zip, and courses, roster, assessments, marks and outcomes as .csv,
    /// .csv.gz or .xlsx
    dir: PathBuf,
    /// The daemon, with any options as a query: http://weekwise/?site=north&dry_run
    #[arg(long, value_name = "URL")]
    to: Url,
}

/// Courses go first, since their dates decide what the other tables change. A refusal ends the run.
pub(super) fn run(Args { dir, to }: Args, context: &Context) -> Result<()> {
    let token = context.config.tables.token.as_ref().ok_or_else(|| {
        WrongCall("`tables.token` is missing; set it, or WEEKWISE_TABLES_TOKEN".to_owned())
    })?;
    let mut files = Vec::new();
    for table in ["oneroster"].into_iter().chain(TableKind::ALL.map(TableKind::name)) {
        let paths = ["csv", "csv.gz", "xlsx", "zip"].map(|it| dir.join(format!("{table}.{it}")));
        let found = Vec::from_iter(paths.into_iter().filter(|path| path.exists()));
        ensure!(found.len() < 2, "{} has several files for {table}; keep one", dir.display());
        files.extend(found.into_iter().map(|path| (table, path)));
    }
    ensure!(!files.is_empty(), "{} has no table; name them like roster.csv", dir.display());

    let (agent, mut answers) = (daemon_agent(PATIENCE, 1), Map::new());
    for (table, path) in files {
        let mut address = to.clone();
        address.set_path(&format!("{}/tables/{table}", to.path().trim_end_matches('/')));
        address.set_query(None);
        for (name, value) in to.query_pairs().filter(|(name, value)| is_for(table, name, value)) {
            address.query_pairs_mut().append_pair(&name, &value);
        }
        let request = (agent.put(address.as_str()))
            .header("Authorization", format!("Bearer {}", token.expose()));
        let mut response = (request.send(&input::read_table(&path)?))
            .with_context(|| format!("cannot send to {}", to.origin().ascii_serialization()))?;
        let answer: Value =
            serde_json::from_str(&response.body_mut().read_to_string()?).unwrap_or_default();
        let Some(rows) = answer["rows"].as_u64().filter(|_| response.status().is_success()) else {
            let problem = answer["error"].as_str().unwrap_or("check --to");
            bail!("{} was answered with {}: {problem}", path.display(), response.status());
        };
        for (list, label) in [("notes", "note"), ("unmatched", "left out")] {
            for text in answer[list].as_array().into_iter().flatten().filter_map(Value::as_str) {
                note(format!("{label}: {text}"));
            }
        }
        if !context.json {
            let verb = if answer["dry_run"] == true { "would change" } else { "changed" };
            print_line(format!(
                "{table}: rows {rows}, courses {verb} {}",
                answer["changed_courses"]
            ))?;
        }
        answers.insert(table.to_owned(), answer);
    }
    Ok(if context.json { print_json(&answers) } else { Ok(()) }?)
}

/// An option about a column goes only with the tables that have it, since the others refuse it.
fn is_for(table: &str, option: &str, value: &str) -> bool {
    let column = value.split('=').next().unwrap_or_default().trim().to_lowercase();
    match (option.replace('-', "_").as_str(), column.as_str()) {
        ("out_of", _) | ("map", "mark") => matches!(table, "marks" | "outcomes"),
        ("final", _) | ("map", "result") => table == "outcomes",
        ("map", "submitted" | "marked" | "excused") => table == "marks",
        ("student_column", _) | ("map", "student") => !matches!(table, "courses" | "assessments"),
        _ => true,
    }
}
