//! `lab compare`: learners side by side, on the same folds.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::Serialize;
use serde_json::json;

use super::figure;
use super::input::{Input, count};
use crate::cli::output::{print_json, print_line, print_table};
use crate::cli::{Context, progress};
use crate::learn::learner::{Learner, Protocol};
use crate::learn::validation::Score;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: Input,
    /// [default: all]
    #[arg(long, value_name = "L,...", value_delimiter = ',')]
    learners: Vec<Learner>,
    /// Folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = count(2, 1_000))]
    folds: usize,
    /// Cross-validations to average, each with new folds
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1, 10_000))]
    repeats: usize,
}

#[derive(Serialize)]
struct Measured {
    name: &'static str,
    #[serde(flatten)]
    score: Score,
    seconds: f64,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (_, data) = args.input.read(args.folds)?;
    let learners = if args.learners.is_empty() { &Learner::ALL[..] } else { &args.learners };
    let protocol = Protocol { folds: args.folds, repeats: args.repeats, seed: context.config.seed };
    let bar = progress::bar("cross-validating", learners.len() * args.repeats);
    let measure = |learner: &Learner| {
        let start = Instant::now();
        let score = learner.cross_validate(&data, &protocol, &|| bar.inc(1));
        Measured { name: learner.name(), score, seconds: start.elapsed().as_secs_f64() }
    };
    let measured: Vec<Measured> = learners.iter().map(measure).collect();
    drop(bar);

    let majority = Score::of_majority(&data);
    if context.json {
        return Ok(print_json(&json!({ "learners": measured, "majority": majority }))?);
    }
    let (rows, Protocol { folds, repeats, .. }) = (data.num_rows(), protocol);
    print_line(format_args!("{repeats} × {folds}-fold cross-validation on {rows} rows\n"))?;
    let row = |name: &str, score: Score, seconds: String| {
        [name.to_owned(), figure(score.accuracy), figure(score.auc), seconds]
    };
    let rows = measured.iter().map(|it| row(it.name, it.score, figure(it.seconds)));
    let rows = rows.chain([row("majority class", majority, String::new())]);
    Ok(print_table(&["learner", "accuracy", "AUC", "seconds"], rows)?)
}

impl ValueEnum for Learner {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
