//! `lab clusters`: k-means with its rules, and Wook et al.'s contest between that and a network.

use std::io;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::input::{Unlabelled, count};
use super::{
    MIN_SPLIT_ROWS, SPLITS, figure, print_rules, repeated_split, score_row, value_text, weight,
};
use crate::cli::output::{note, print_json, print_line, print_table};
use crate::cli::{Context, progress};
use crate::learn::c45::{Options, Rule};
use crate::learn::clusters::Clusters;
use crate::learn::comparison::Entrant;
use crate::learn::learners::Learner;
use crate::learn::validation::{Score, check_suitable};
use crate::learn::{Column, ColumnKind, Dataset};
use crate::tables::dataset::Target;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: Unlabelled,
    /// How many clusters to find
    #[arg(short, value_name = "N", default_value_t = 2, value_parser = count(1, 100))]
    k: usize,
    /// The fewest rows that two branches of a rule's test must have. More gives fewer rules
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = count(1, 1_000_000))]
    min_leaf: usize,
}

/// How the clusters stand to a target.
#[derive(Serialize)]
struct Outcomes {
    classes: Vec<String>,
    /// For each cluster, the rows of each class.
    by_cluster: Vec<Vec<f64>>,
    network: Score,
    cluster_tree: Score,
    majority: Score,
    better: Learner,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let (data, target) = args.input.read()?;
    let tree = Options { min_leaf: args.min_leaf as f64, ..Options::default() };
    let spinner = progress::spinner("clustering");
    let clusters = Clusters::find_with(&data, args.k, &tree);
    let judge = |target| outcomes(&data, &target, &clusters, args.k, context.config.seed);
    let outcomes = target.map(judge).transpose()?;
    drop(spinner);
    let found = clusters.centres.len();
    if found < args.k {
        note(format_args!("note: the rows fall into only {found} of the {} clusters", args.k));
    }

    let mut sizes = vec![0; found];
    clusters.of_row.iter().for_each(|&cluster| sizes[cluster] += 1);
    let agrees = |&row: &usize| clusters.tree.predict(&data.row(row)) == clusters.of_row[row];
    let agreement = (0..data.num_rows()).filter(agrees).count() as f64 / data.num_rows() as f64;
    if context.json {
        let centre = |centre: &Vec<Option<f64>>| {
            let value = |(column, value): (&Column, &Option<f64>)| match column.kind {
                ColumnKind::Numeric => json!(value),
                ColumnKind::Nominal(_) => json!(value.map(|value| value_text(column, value))),
            };
            Vec::from_iter(data.columns.iter().zip(centre).map(value))
        };
        return Ok(print_json(&json!({
            "clusters": Vec::from_iter(clusters.of_row.iter().map(|cluster| cluster + 1)),
            "sizes": sizes,
            "columns": Vec::from_iter(data.columns.iter().map(|column| &column.name)),
            "centres": Vec::from_iter(clusters.centres.iter().map(centre)),
            "rules": Vec::from_iter(clusters.tree.rules().iter().map(Rule::to_string)),
            "rule_agreement": agreement,
            "outcomes": outcomes,
        }))?);
    }

    print_centres(&data, &clusters, &sizes)?;
    print_line("")?;
    print_rules(&clusters.tree)?;
    print_line(format_args!(
        "\nShare of the rows that the rules place rightly: {}",
        figure(agreement)
    ))?;
    Ok(outcomes.iter().try_for_each(print_outcomes)?)
}

fn outcomes(
    data: &Dataset,
    target: &Target,
    clusters: &Clusters,
    k: usize,
    seed: u64,
) -> Result<Outcomes> {
    let labelled = &target.label(data).sorted();
    check_suitable(labelled, MIN_SPLIT_ROWS)?;
    let mut by_cluster = vec![vec![0.0; target.classes.len()]; clusters.centres.len()];
    for ((&cluster, label), weight) in clusters.of_row.iter().zip(&target.labels).zip(&data.weights)
    {
        label.iter().for_each(|&label| by_cluster[cluster][label] += weight);
    }
    let trial = repeated_split(labelled, seed);
    let [network, cluster_tree] = [Learner::Network, Learner::ClusterTree].map(|learner| {
        let mut entrant = Entrant::new(learner, seed);
        entrant.tuning.clusters = k;
        trial.test(&entrant).score()
    });
    // The rules can be read, so they win a tie.
    let network_wins = network.accuracy > cluster_tree.accuracy;
    Ok(Outcomes {
        classes: target.classes.clone(),
        by_cluster,
        network,
        cluster_tree,
        majority: trial.majority().score(),
        better: if network_wins { Learner::Network } else { Learner::ClusterTree },
    })
}

fn print_centres(data: &Dataset, clusters: &Clusters, sizes: &[usize]) -> io::Result<()> {
    let row = |(index, column): (usize, &Column)| {
        let value = |centre: &Vec<Option<f64>>| {
            value_text(column, centre[index].map_or(f64::NAN, |value| (value * 1e3).round() / 1e3))
        };
        (column.name.clone(), clusters.centres.iter().map(value).collect())
    };
    let counts = ("rows".to_owned(), sizes.iter().map(usize::to_string).collect());
    print_by_cluster([counts].into_iter().chain(data.columns.iter().enumerate().map(row)).collect())
}

fn print_outcomes(outcomes: &Outcomes) -> io::Result<()> {
    let row = |(class, name): (usize, &String)| {
        (name.clone(), outcomes.by_cluster.iter().map(|it| weight(it[class])).collect())
    };
    print_line("\nRows of each class\n")?;
    print_by_cluster(outcomes.classes.iter().enumerate().map(row).collect())?;
    print_line(format_args!("\nOn held-out rows, over {SPLITS} splits of 60/40\n"))?;
    let scores = [
        (Learner::Network.name(), outcomes.network),
        (Learner::ClusterTree.name(), outcomes.cluster_tree),
        ("majority class", outcomes.majority),
    ];
    let rows = scores.map(|(name, it)| score_row(name, it));
    print_table(&["learner", "accuracy", "AUC"], rows)?;
    print_line(format_args!("\nThe better of the two: {}", outcomes.better))
}

/// Each row has a name, and a cell for each cluster.
fn print_by_cluster(rows: Vec<(String, Vec<String>)>) -> io::Result<()> {
    let names = Vec::from_iter((1..=rows[0].1.len()).map(|number| format!("cluster {number}")));
    let header = Vec::from_iter([""].into_iter().chain(names.iter().map(String::as_str)));
    print_table(&header, rows.into_iter().map(|(name, cells)| [name].into_iter().chain(cells)))
}
