//! `lab compare`: learners side by side, on the same rows, in three test modes.

use std::io;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::Serialize;
use serde_json::json;

use super::input::{Input, check_dropped, count};
use super::{figure, score_row, weight};
use crate::cli::output::{print_json, print_line, print_table, printable};
use crate::cli::{Context, progress};
use crate::learn::comparison::{Entrant, Mode, Trial};
use crate::learn::learners::Learner;
use crate::learn::metrics::Metrics;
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
    /// The percentage of the rows that the split trains on
    #[arg(long, value_name = "PERCENT", default_value_t = 66, value_parser = count(1, 99))]
    split: usize,
    /// Leave this many entropy outliers out of the training rows, and show what that changes
    #[arg(long, value_name = "K", default_value_t = 0)]
    drop_outliers: usize,
}

#[derive(Serialize)]
struct Measured {
    name: &'static str,
    /// Of the cross-validation, as is `seconds`.
    #[serde(flatten)]
    score: Score,
    seconds: f64,
    /// To train on the whole table.
    build_seconds: f64,
    /// The cross-validation's score when no outliers are dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    with_outliers: Option<Score>,
    #[serde(flatten)]
    modes: Modes<Metrics>,
}

#[derive(Serialize)]
struct Modes<T> {
    cross_validation: T,
    split: T,
    training_set: T,
}

type Measure = (&'static str, fn(&Metrics) -> String);

const MEASURES: [Measure; 14] = [
    ("correct", |it| weight(it.correct)),
    ("incorrect", |it| weight(it.incorrect)),
    ("accuracy", |it| figure(it.accuracy)),
    ("mean absolute error", |it| figure(it.mean_absolute_error)),
    ("root mean squared error", |it| figure(it.root_mean_squared_error)),
    ("relative absolute error", |it| figure(it.relative_absolute_error)),
    ("root relative squared error", |it| figure(it.root_relative_squared_error)),
    ("log-likelihood", |it| format!("{:.1}", it.log_likelihood)),
    ("TP rate (recall)", |it| figure(it.recall)),
    ("FP rate", |it| figure(it.false_positive_rate)),
    ("specificity", |it| figure(it.specificity)),
    ("precision", |it| it.precision.map_or("-".into(), figure)),
    ("F-measure", |it| it.f_measure.map_or("-".into(), figure)),
    ("AUC", |it| figure(it.auc)),
];

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (data, seed) = (&args.input.read(args.folds)?.1.sorted(), context.config.seed);
    let trial = |mode, repeats| Trial { data, mode, repeats, seed };
    let trials = Modes {
        cross_validation: trial(Mode::CrossValidation { folds: args.folds }, args.repeats),
        split: trial(Mode::Split { training_share: args.split as f64 / 100.0 }, 1),
        training_set: trial(Mode::TrainingSet, 1),
    };
    check_dropped(args.drop_outliers, &[trials.cross_validation, trials.split])?;
    let learners = if args.learners.is_empty() { &Learner::ALL[..] } else { &args.learners };
    let bar = progress::bar("comparing", learners.len() * args.repeats);
    let measure = |&learner: &Learner| {
        let entrant =
            Entrant { dropped_outliers: args.drop_outliers, ..Entrant::new(learner, seed) };
        measure(&entrant, &trials, &|| bar.inc(1))
    };
    let measured: Vec<Measured> = learners.iter().map(measure).collect();
    drop(bar);

    let majority = Score::of_majority(data);
    if context.json {
        let all = json!({ "learners": measured, "majority": majority, "classes": data.classes });
        return Ok(print_json(&all)?);
    }
    let cross_validation = format!("{} × {}-fold cross-validation", args.repeats, args.folds);
    print_line(format_args!("{cross_validation} on {} rows\n", data.num_rows()))?;
    print_summary(&measured, majority, args.drop_outliers)?;
    let title = format!("{cross_validation}, in full");
    print_mode(&title, &trials.cross_validation, &measured, |it| &it.cross_validation)?;
    let title = format!("Trained on {}% of the rows, and tested on the rest", args.split);
    print_mode(&title, &trials.split, &measured, |it| &it.split)?;
    let title = "Tested on the training set, which flatters";
    print_mode(title, &trials.training_set, &measured, |it| &it.training_set)?;
    Ok(print_confusion(&measured, &data.classes)?)
}

fn measure(entrant: &Entrant, trials: &Modes<Trial>, progress: &dyn Fn()) -> Measured {
    let (data, mut seconds) = (trials.training_set.data, 0.0);
    let cross_validation = trials.cross_validation.score(|folds| {
        let start = Instant::now();
        let predictions = entrant.predict(data, folds);
        seconds += start.elapsed().as_secs_f64();
        progress();
        predictions
    });
    let start = Instant::now();
    let model = entrant.fit(data);
    let build_seconds = start.elapsed().as_secs_f64();
    let training_set = trials.training_set.score(|_| vec![model.probabilities_in(data)]);
    let with_outliers = (entrant.dropped_outliers > 0).then(|| {
        trials.cross_validation.test(&Entrant { dropped_outliers: 0, ..entrant.clone() }).score()
    });
    Measured {
        name: entrant.learner.name(),
        score: cross_validation.score(),
        seconds,
        build_seconds,
        with_outliers,
        modes: Modes { cross_validation, split: trials.split.test(entrant), training_set },
    }
}

fn print_summary(measured: &[Measured], majority: Score, dropped: usize) -> io::Result<()> {
    let scored = |name: &str, it: Score| Vec::from(score_row(name, it));
    let row = |it: &Measured| {
        let mut row = scored(it.name, it.score);
        row.extend([it.seconds, it.build_seconds].map(figure));
        row.extend(it.with_outliers.iter().flat_map(|plain| {
            let change = 100.0 * (it.score.accuracy - plain.accuracy);
            [figure(plain.accuracy), format!("{change:+.1} points")]
        }));
        row
    };
    let effect = format!("dropping {dropped} gave");
    let mut header = vec!["learner", "accuracy", "AUC", "seconds", "seconds to build"];
    if dropped > 0 {
        header.extend(["accuracy with outliers", &effect]);
    }
    print_table(&header, measured.iter().map(row).chain([scored("majority class", majority)]))
}

fn print_mode(
    title: &str,
    trial: &Trial,
    measured: &[Measured],
    pick: fn(&Modes<Metrics>) -> &Metrics,
) -> io::Result<()> {
    let majority = trial.majority();
    let columns = Vec::from_iter(measured.iter().map(|it| pick(&it.modes)).chain([&majority]));
    let names = measured.iter().map(|it| it.name);
    let header = Vec::from_iter([""].into_iter().chain(names).chain(["majority"]));
    let row = |(name, show): Measure| {
        [name.to_owned()].into_iter().chain(columns.iter().map(move |it| show(it)))
    };
    print_line(format_args!("\n{title}\n"))?;
    print_table(&header, MEASURES.map(row))
}

fn print_confusion(measured: &[Measured], classes: &[String]) -> io::Result<()> {
    let mut rows = Vec::new();
    for it in measured {
        for (class, counts) in classes.iter().zip(&it.modes.cross_validation.confusion) {
            let name = if *class == classes[0] { it.name } else { "" };
            let counts = counts.iter().copied().map(weight);
            rows.push([name.to_owned(), class.clone()].into_iter().chain(counts));
        }
    }
    let predicted = Vec::from_iter(classes.iter().map(|it| format!("as {}", printable(it))));
    let header = ["learner", "true class"].into_iter().chain(predicted.iter().map(String::as_str));
    print_line("\nConfusion in the cross-validation\n")?;
    print_table(&Vec::from_iter(header), rows)
}

impl ValueEnum for Learner {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
