//! `weekwise backtest`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::{label_if_simulated, note, print_json, print_line, print_table};
use super::{Context, progress};
use crate::app::{Analyst, write_privately};
use crate::domain::{Course, Week};
use crate::report::{self, sheet};
use crate::store::IfMissing;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A finished course with outcomes
    course: String,
    /// The weeks at which to flag [default: 2, 4, 8 and so on, doubling]
    #[arg(long, value_name = "N,...", value_delimiter = ',', allow_negative_numbers = true)]
    weeks: Vec<Week>,
    /// The model card, an HTML file [default: in the reports folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write each week's training table and scored table to this folder, without ids, as CSV
    #[arg(long, value_name = "DIR")]
    inputs: Option<PathBuf>,
}

pub(super) async fn run(
    Args { course, mut weeks, out, inputs }: Args,
    context: &Context,
) -> Result<()> {
    let app = context.open(IfMissing::Fail).await?;
    let course = app.course(&course).await?;
    if weeks.is_empty() {
        weeks = doubling_weeks(course.calendar.last_teaching_week());
    }
    weeks.sort_unstable();
    weeks.dedup();
    let mut analyst = Analyst::new(&app, app.today()).await?;
    let bar = progress::bar("replaying", weeks.len());
    let card = analyst.backtest(&course, &weeks, || bar.inc(1)).await?;
    drop(bar);
    for (week, reason) in &card.skipped {
        note(format!("note: week {week} could not be measured: {reason}"));
    }
    ensure!(!card.weeks.is_empty(), "no week of {} could be measured", course.id);
    let cards = app.config.report_folder().unwrap_or_default().join("model-cards");
    let out = out.unwrap_or_else(|| cards.join(report::file_name(&course.id)));
    write_privately(&out, card.html()?.as_bytes())?;
    if let Some(folder) = inputs {
        for result in &card.weeks {
            write_inputs(&mut analyst, &course, result.week, &folder).await?;
        }
    }
    if context.json {
        let mut result = json!(card);
        result["card"] = json!(out);
        return Ok(print_json(&result)?);
    }
    label_if_simulated(card.simulated)?;
    let rankings = card.rankings();
    print_table(&rankings.header, &rankings.rows)?;
    Ok(print_line(format!("\nThe model card is {}", out.display()))?)
}

fn doubling_weeks(last: Week) -> Vec<Week> {
    let next = |week: &Week| Some(week * 2).filter(|next| *next < last);
    std::iter::successors(Some(2.min(last)), next).collect()
}

/// A week with no model has no tables.
async fn write_inputs(
    analyst: &mut Analyst,
    course: &Course,
    week: Week,
    folder: &Path,
) -> Result<()> {
    let Some((training, scored)) = analyst.backtest_inputs(course, week).await? else {
        return Ok(());
    };
    for (name, table) in [("training", training), ("scored", scored)] {
        let file = folder.join(format!("week-{week}-{name}.csv"));
        write_privately(&file, &sheet::dataset_csv(&table)?)?;
    }
    Ok(())
}
