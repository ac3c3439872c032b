//! `weekwise simulate`.

mod http;
mod kafka;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use chrono::{NaiveDate, Utc};
use serde_json::{Value, json};
use url::Url;

use super::{Context, progress};
use crate::app::WrongCall;
use crate::config::Kafka;
use crate::decode::RecordFormat;
use crate::domain::local_day;
use crate::simulate::{Plan, University};
use crate::store::machine_zone;
use crate::tables::reference::{self, TableKind};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder for the tables and the events
    #[arg(long, value_name = "DIR", default_value = "weekwise-simulated")]
    out: PathBuf,
    #[arg(long, value_enum, default_value = "native")]
    format: RecordFormat,
    /// Send the events to these Kafka brokers, instead of writing them
    #[arg(long, value_name = "BROKERS", requires = "topic")]
    kafka: Option<String>,
    #[arg(long, requires = "kafka")]
    topic: Option<String>,
    /// Send the events to the daemon at this address, with `ingest.token`, instead of writing them
    #[arg(long, value_name = "URL", conflicts_with = "kafka", value_parser = daemon_address)]
    http: Option<Url>,
    #[arg(long, value_name = "N")]
    modules: Option<u32>,
    /// Finished terms, besides the running one
    #[arg(long, value_name = "N")]
    terms: Option<u32>,
    /// Students in each course
    #[arg(long, value_name = "N")]
    students: Option<u32>,
    /// The day on which the running term has eight complete weeks [default: today]
    #[arg(long, value_name = "DATE")]
    as_of: Option<NaiveDate>,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.config.timezone.or_else(machine_zone).unwrap_or_default();
    let usual = Plan::demo(args.as_of.unwrap_or_else(|| local_day(Utc::now(), zone)), zone);
    let plan = Plan {
        seed: context.config.seed,
        modules: args.modules.unwrap_or(usual.modules),
        terms: args.terms.unwrap_or(usual.terms),
        students: args.students.unwrap_or(usual.students),
        ..usual
    };
    let university = University::new(&plan).map_err(|problem| WrongCall(problem.to_string()))?;
    let tables = university.tables();
    for kind in TableKind::ALL {
        write_file(&args.out, &format!("{}.csv", kind.name()), |file| {
            reference::write(kind, &tables, file)
        })?;
    }
    let spinner = progress::spinner("simulating");
    let num_events = deliver_events(&university, &args, context).await?;
    drop(spinner);
    let planted =
        tables.courses.iter().map(|it| (it.module.as_str(), university.planted_weeks(&it.module)));
    let result = json!({
        "simulated": true, "seed": plan.seed, "timezone": zone, "as_of": plan.today,
        "courses": tables.courses.len(), "events": num_events, "planted_weeks": Value::from_iter(planted),
    });
    write_file(&args.out, "simulated.json", |file| {
        Ok(serde_json::to_writer_pretty(file, &result)?)
    })?;
    let text = format!(
        "simulated {} courses and {num_events} events, in {zone}; see {}",
        tables.courses.len(),
        args.out.display()
    );
    context.print(&result, text)
}

/// Returns their number.
async fn deliver_events(university: &University, args: &Args, context: &Context) -> Result<u64> {
    let (format, config) = (args.format, &context.config);
    if let (Some(brokers), Some(topic)) = (&args.kafka, &args.topic) {
        let problem =
            "moodle-export is a file for each course; leave out --kafka, or use moodle-log";
        ensure!(format != RecordFormat::MoodleExport, WrongCall(problem.to_owned()));
        let settings = Kafka { brokers: Some(brokers.clone()), ..config.kafka.clone() };
        return kafka::send(university, format, &settings, topic).await;
    }
    if let Some(daemon) = &args.http {
        let token = config.ingest.token.as_ref().ok_or_else(|| {
            WrongCall("--http needs the daemon's token; set WEEKWISE_INGEST_TOKEN".to_owned())
        })?;
        return tokio::task::block_in_place(|| http::send(university, format, daemon, token));
    }
    write_events(university, format, &args.out)
}

/// Returns their number.
fn write_events(university: &University, format: RecordFormat, folder: &Path) -> Result<u64> {
    if format == RecordFormat::MoodleExport {
        let written = university.downloads().map(|(name, text, num_events)| {
            write_file(folder, &name, |file| file.write_all(&text)).map(|()| num_events)
        });
        return written.sum();
    }
    let mut lines = university.lines(format);
    write_file(folder, "events.jsonl", |file| io::copy(&mut lines, file).map(drop))?;
    Ok(lines.num_events())
}

fn daemon_address(text: &str) -> Result<Url, &'static str> {
    let is_bare = |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().is_none();
    Url::parse(text).ok().filter(is_bare).ok_or("give an address such as http://localhost:8080")
}

fn write_file(
    folder: &Path,
    name: &str,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let path = folder.join(name);
    let writing = || {
        std::fs::create_dir_all(folder)?;
        let mut file = BufWriter::new(File::create(&path)?);
        write(&mut file)?;
        file.flush()
    };
    writing().with_context(|| format!("cannot write {}", path.display()))
}
