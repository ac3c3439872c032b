//! `lab tree`: C4.5 on any table.

use std::io;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::input::{self, Input};
use super::{figure, print_rules};
use crate::cli::output::{print_json, print_line, print_table, printable};
use crate::cli::{Context, progress};
use crate::learn::c45::{Options, Rule, Tree, heaviest};
use crate::learn::validation::Score;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: Input,
    /// Predict the rows of this table, which has the same columns
    #[arg(long, value_name = "TABLE")]
    predict: Option<PathBuf>,
    /// Print IF-THEN rules in place of the drawing
    #[arg(long)]
    rules: bool,
    /// Write a picture of the tree
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// The fewest rows that two branches of a test must have
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = input::count(1, 1_000_000))]
    min_leaf: usize,
    /// Lower prunes more
    #[arg(long, value_name = "P", default_value_t = Options::default().confidence, value_parser = confidence)]
    confidence: f64,
    /// Don't prune
    #[arg(long, conflicts_with = "confidence")]
    unpruned: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (source, data) = args.input.read(2 * args.min_leaf)?;
    let rows = match &args.predict {
        Some(path) => input::open_like(path, &data)?.rows_like(&data)?,
        None => source.rows_like(&data)?,
    };
    let options = Options {
        min_leaf: args.min_leaf as f64,
        confidence: args.confidence,
        prune: !args.unpruned,
    };
    let spinner = progress::spinner("growing the tree");
    let tree = Tree::fit(&data, &options);
    drop(spinner);
    if let Some(path) = &args.svg {
        std::fs::write(path, tree.svg())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    let fitted = Vec::from_iter((0..data.num_rows()).map(|row| tree.probabilities(&data.row(row))));
    let (training, majority) = (Score::of(&data, &fitted), Score::of_majority(&data));
    let probabilities: Vec<Vec<f64>> = rows.iter().map(|row| tree.probabilities(row)).collect();
    let rules: Vec<String> = tree.rules().iter().map(Rule::to_string).collect();
    if context.json {
        return Ok(print_json(&json!({
            "leaves": tree.leaves(),
            "size": tree.size(),
            "classes": data.classes,
            "predictions": Vec::from_iter(probabilities.iter().map(|p| &data.classes[heaviest(p)])),
            "probabilities": probabilities,
            "rules": rules,
            "training_accuracy": training.accuracy,
            "majority_accuracy": majority.accuracy,
        }))?);
    }

    if args.rules {
        print_rules(&tree)?;
    } else {
        tree.to_string().lines().try_for_each(|line| print_line(printable(line)))?;
    }
    print_line(format_args!(
        "\nLeaves: {}. Size: {}.\nAccuracy on the training rows, which flatters: {} (majority \
         class: {}). `lab compare` measures it on unseen rows.",
        tree.leaves(),
        tree.size(),
        figure(training.accuracy),
        figure(majority.accuracy)
    ))?;
    if args.predict.is_some() {
        print_predictions(&data.classes, &probabilities)?;
    }
    Ok(())
}

fn print_predictions(classes: &[String], probabilities: &[Vec<f64>]) -> io::Result<()> {
    let row = |(index, probabilities): (usize, &Vec<f64>)| {
        let class = heaviest(probabilities);
        [(index + 1).to_string(), classes[class].clone(), figure(probabilities[class])]
    };
    print_line("")?;
    print_table(&["row", "prediction", "probability"], probabilities.iter().enumerate().map(row))
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let is_allowed = |value: &f64| (0.000_001..=0.5).contains(value);
    text.parse().ok().filter(is_allowed).ok_or("must be a number from 0.000001 to 0.5")
}
