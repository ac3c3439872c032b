//! The command line: a file for each command. Results go to standard output, and all else to
//! standard error.

mod analyse;
mod audit;
mod backtest;
mod demo;
mod doctor;
mod flags;
mod import;
mod input;
mod lab;
mod logging;
mod mail;
mod output;
mod progress;
mod rejects;
mod report;
mod retention;
mod serve;
mod sign_in;
mod significant;
mod simulate;
mod store;
mod student;
mod token;
mod upload;
mod weeks;

use std::fmt::Display;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use chrono_tz::Tz;
use clap::{Args, Parser, Subcommand};
use serde::Serialize;

use crate::app::{App, WrongCall};
use crate::config::{self, Config};
use crate::domain::{AuditEntry, CourseId, Deed, Site, Viewer};
use crate::store::IfMissing;

/// Significant weeks and early-warning flags from a learning management system's events
#[derive(Parser)]
#[command(name = "weekwise", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
struct Options {
    /// A TOML file of settings. Each setting also has a WEEKWISE_* variable
    #[arg(long, global = true, value_name = "FILE", env = "WEEKWISE_CONFIG")]
    config: Option<PathBuf>,
    /// The store: an SQLite file or a postgres:// URL [default: weekwise.db]
    #[arg(long, global = true, value_name = "PATH|URL")]
    store: Option<String>,
    /// The zone in which a new store counts days, such as Europe/London [default: this machine's]
    #[arg(long, global = true, value_name = "ZONE")]
    timezone: Option<Tz>,
    /// The same data and seed give the same result [default: 1]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Threads for training and for decoding files [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Stream a simulated university through the pipeline, and serve its reports
    Demo(demo::Args),
    /// Run the daemon
    Serve(serve::Args),
    /// Print a new link for signing in to the daemon's pages
    SignIn(sign_in::Args),
    /// Make, list or revoke the tokens that programs use
    #[command(subcommand)]
    Token(token::Command),
    /// Import events or a reference table
    Import(import::Args),
    /// Check the settings, broker, store and data, and say what stands in the way of flags
    Doctor(doctor::Args),
    /// Send a folder of reference tables to a running daemon
    Upload(upload::Args),
    /// Show the latest rejected records, by reason
    Rejects(rejects::Args),
    /// Print a course's weekly vectors as CSV
    Weeks(weeks::Args),
    /// Run one analysis cycle now
    Analyse(analyse::Args),
    /// Show which weeks foretell the outcome
    Significant(significant::Args),
    /// Rank a course's students by risk
    Flags(flags::Args),
    /// Write the instructor's report
    Report(report::Args),
    /// Preview or send the weekly mail
    Mail(mail::Args),
    /// Show how the flags would have done in a finished course, and write a model card
    Backtest(backtest::Args),
    /// Write a simulated university as files, or send it to Kafka or a daemon
    Simulate(simulate::Args),
    /// Back up, restore or copy the store
    Store(store::Args),
    /// Export or erase all that is held on one person
    #[command(subcommand)]
    Student(student::Command),
    /// Remove what is past its time. The daemon does this every night
    Retention(retention::Args),
    /// Show who viewed, exported or changed what, newest first
    Audit(audit::Args),
    /// Run the learners on any table
    #[command(subcommand)]
    Lab(lab::Command),
}

/// What every command is given.
struct Context {
    config: Config,
    json: bool,
}

pub fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    logging::report_failure(&error);
    ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
}

fn run(Cli { command, options }: Cli) -> Result<()> {
    let context = Context::new(&options).map_err(|error| WrongCall(format!("{error:#}")))?;
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        match command {
            Command::Demo(args) => demo::run(args, options.store, context).await,
            Command::Serve(args) => serve::run(args, context).await,
            Command::SignIn(args) => sign_in::run(args, &context).await,
            Command::Token(command) => token::run(command, &context).await,
            Command::Import(args) => import::run(args, &context).await,
            Command::Doctor(args) => doctor::run(args, &context).await,
            Command::Upload(args) => upload::run(args, &context),
            Command::Rejects(args) => rejects::run(args, &context).await,
            Command::Weeks(args) => weeks::run(args, &context).await,
            Command::Analyse(args) => analyse::run(args, &context).await,
            Command::Significant(args) => significant::run(args, &context).await,
            Command::Flags(args) => flags::run(args, &context).await,
            Command::Report(args) => report::run(args, &context).await,
            Command::Mail(args) => mail::run(args, &context).await,
            Command::Backtest(args) => backtest::run(args, &context).await,
            Command::Simulate(args) => simulate::run(args, &context).await,
            Command::Store(args) => store::run(args, &context).await,
            Command::Student(command) => student::run(command, &context).await,
            Command::Retention(args) => retention::run(args, &context).await,
            Command::Audit(args) => audit::run(args, &context).await,
            Command::Lab(command) => lab::run(command, &context),
        }
    });
    // An analysis, or a consumer whose broker is down, must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// The audit log's entry for student data that leaves through the command line.
fn export_entry(what: impl Into<String>) -> AuditEntry {
    AuditEntry::new(&Viewer::operator(), Deed::Exported).with_detail(what)
}

fn scoped_course(course: Option<String>, site: &Site) -> Result<Option<CourseId>, WrongCall> {
    let course = course.map(|course| site.scope(&course)).transpose();
    course.map_err(|problem| WrongCall(format!("--course {problem}")))
}

impl Context {
    fn new(options: &Options) -> Result<Self> {
        let flags = [
            ("store", options.store.clone()),
            ("timezone", options.timezone.map(|zone| zone.to_string())),
            ("seed", options.seed.map(|seed| seed.to_string())),
            ("threads", options.threads.map(|threads| threads.to_string())),
        ];
        let variables = || {
            std::env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        };
        let file = options.config.as_deref();
        let config = config::load(file, variables(), &flags)
            .inspect_err(|_| logging::start(&config::salvage_log(file, variables())))?;
        logging::start(&config.log);
        rayon::ThreadPoolBuilder::new()
            .num_threads(config.threads.map_or(0, usize::from))
            .build_global()?;
        Ok(Self { config, json: options.json })
    }

    /// Prints the result in the form that was asked for.
    fn print(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
        Ok(if self.json { output::print_json(json) } else { output::print_line(text) }?)
    }

    async fn open(&self, if_missing: IfMissing) -> Result<App> {
        App::open(self.config.clone(), if_missing).await
    }
}
