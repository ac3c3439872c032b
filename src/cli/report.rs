//! `weekwise report`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::output::{note, print_json, print_line};
use super::{Context, flags, progress};
use crate::app::{Analyst, WrongCall, write_privately};
use crate::report::{CourseReport, sheet};
use crate::store::IfMissing;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subject: flags::Args,
    /// The file to write: .html, .csv, .xlsx or .json
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) async fn run(Args { subject, out }: Args, context: &Context) -> Result<()> {
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    let render: fn(&CourseReport) -> Result<Vec<u8>> = match extension.to_str() {
        Some("html" | "htm") => |report| Ok(report.html()?.into_bytes()),
        Some("csv") => |report| Ok(sheet::flags_csv(report)?),
        Some("xlsx") => |report| Ok(sheet::flags_xlsx(report)?),
        Some("json") => |report| Ok(serde_json::to_vec(report)?),
        _ => {
            return Err(
                WrongCall("--out must end in .html, .csv, .xlsx or .json".to_owned()).into()
            );
        }
    };
    let app = context.open(IfMissing::Fail).await?;
    let course = app.course(&subject.course).await?;
    let (mut analyst, week) = Analyst::at_week(&app, &course, subject.week).await?;
    let spinner = progress::spinner("analysing");
    let mut report = analyst.report(&course, week).await?;
    drop(spinner);
    subject.keep_tutors_students(&mut report.students)?;
    if let Some(tutor) = &subject.tutor {
        report.keep_tutor(tutor);
    }
    if let Some(reason) = &report.unscored {
        note(format!("note: the report has no flags: {reason}"));
    }
    write_privately(&out, &render(&report)?)?;
    let result = json!({ "course": course.id, "week": week, "report": out });
    Ok(if context.json { print_json(&result) } else { print_line(out.display()) }?)
}
