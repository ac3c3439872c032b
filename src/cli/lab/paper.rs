//! `lab paper`: Table I and the case study of Tan et al. (2017), on public data.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;

use super::input::{self, count};
use super::study::{Effort, Study};
use super::{figure, p_value};
use crate::analysis::words::percent;
use crate::cli::output::{print_json, print_line, print_table};
use crate::cli::{Context, progress};
use crate::learn::selector::Options;
use crate::learn::stats::Summary;
use crate::learn::{Column, Dataset};
use crate::tables::dataset::{Task, oulad_weeks};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("data").required(true).multiple(true))]
pub(in crate::cli) struct Args {
    /// For Table I: student-mat.csv, from the UCI Student Performance data set
    #[arg(long, value_name = "FILE", group = "data")]
    students: Option<PathBuf>,
    /// For the case study: the folder of the Open University data set
    #[arg(long, value_name = "DIR", group = "data")]
    oulad: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
    /// Further searches for the held-out figures, each without one fold of the rows
    #[arg(long, value_name = "N", default_value_t = Options::default().outer_folds, value_parser = count(2, 1_000))]
    outer_folds: usize,
}

const GRADES: [&str; 3] = ["G1", "G2", "G3"];
/// The paper states the first, but only the second gives a plain C4.5 like the one that it reports.
const CUTS: [f64; 2] = [8.0, 12.0];

const TABLE_I_NOTE: &str = "\
The paper has α .619, .550 and .613 for C4.5, and .647, .586 and .643 for the selector with β 15.7,
13.0 and 14.0. It states a cut at 8, but its C4.5 figures are nearer those of a cut at 12.";
const CASE_STUDY_NOTE: &str = "\
The paper, on its own university's courses, has α .676 for C4.5 and .720 for the selector, with β 10.3.";

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let options = args.effort.options(args.outer_folds, context);
    let grades = args.students.as_deref().map(grade_tables).transpose()?.unwrap_or_default();
    let courses = args.oulad.as_deref().map(course_tables).transpose()?.unwrap_or_default();
    let table_1 = study_all(&grades, &options, false)?;
    let case_study = study_all(&courses, &options, true)?;
    if context.json {
        let list = |studies: &[(&str, Study)]| {
            let entry = |(name, study): &(&str, Study)| {
                let mut entry = study.json();
                entry["name"] = json!(name);
                entry
            };
            Vec::from_iter(studies.iter().map(entry))
        };
        return Ok(print_json(
            &json!({ "table_1": list(&table_1), "case_study": list(&case_study) }),
        )?);
    }
    if !table_1.is_empty() {
        print_results("Table I", &table_1, TABLE_I_NOTE)?;
    }
    if !case_study.is_empty() {
        let title = "The case study: 24 weeks of clicks, for students who stayed";
        print_results(title, &case_study, CASE_STUDY_NOTE)?;
        print_adoption(&case_study)?;
    }
    Ok(())
}

fn grade_tables(path: &Path) -> Result<Vec<(String, Dataset)>> {
    let source = input::open(path, &GRADES)?;
    let table = |(cut, grade): (f64, &str)| {
        let task =
            Task { target: grade.into(), ignore: GRADES.map(String::from).into(), cuts: vec![cut] };
        Ok((format!("{grade} cut at {cut}"), source.dataset(&task)?.0))
    };
    CUTS.into_iter().flat_map(|cut| GRADES.map(|grade| (cut, grade))).map(table).collect()
}

fn course_tables(dir: &Path) -> Result<Vec<(String, Dataset)>> {
    let _spinner = progress::spinner("reading the clicks");
    Ok(oulad_weeks(dir)?.into_iter().map(|it| (it.course.to_string(), it.stayers)).collect())
}

fn study_all<'a>(
    tables: &'a [(String, Dataset)],
    options: &Options,
    ordered: bool,
) -> Result<Vec<(&'a str, Study<'a>)>> {
    let study = |(name, data): &'a (String, Dataset)| {
        let study = Study::of(name, data, options, ordered);
        Ok((name.as_str(), study.with_context(|| format!("cannot study {name}"))?))
    };
    tables.iter().map(study).collect()
}

fn print_results(title: &str, studies: &[(&str, Study)], note: &str) -> io::Result<()> {
    let own_figures = studies.iter().map(|(name, Study { data, selection, .. })| {
        let fewer = 1.0 - selection.features.mean / data.columns.len() as f64;
        [
            (*name).to_owned(),
            selection.baseline_accuracy.spread(3),
            selection.accuracy.spread(3),
            selection.t_test.map(|test| p_value(test.p_value)).unwrap_or_default(),
            format!("{} of {}", selection.features.spread(1), data.columns.len()),
            percent(fewer),
        ]
    });
    print_line(format_args!("{title}\n\nAs the paper measures, on the rows that the search saw"))?;
    print_table(&["", "α, C4.5", "α, selector", "p-value", "β", "fewer"], own_figures)?;

    let held_out = studies.iter().filter_map(|(name, study)| {
        let it = study.selection.held_out?;
        let (all, selector) = (it.all_columns, it.selector);
        let figures =
            [it.majority.accuracy, all.accuracy, selector.accuracy, all.auc, selector.auc];
        Some([(*name).to_owned()].into_iter().chain(figures.map(figure)))
    });
    print_line(format_args!("{note}\n\nOn rows that the search never saw"))?;
    print_table(&["", "majority", "C4.5", "selector", "AUC, C4.5", "AUC, selector"], held_out)?;
    print_line("")
}

fn print_adoption(studies: &[(&str, Study)]) -> io::Result<()> {
    let row = |(week, column): (usize, &Column)| {
        let shares =
            Vec::from_iter(studies.iter().map(|(_, study)| study.selection.adoption[week]));
        let mean = Summary::of(shares.iter().copied()).mean;
        let shares = shares.into_iter().chain([mean]).map(percent);
        [column.name.clone()].into_iter().chain(shares)
    };
    let names = studies.iter().map(|(name, _)| *name);
    let header = Vec::from_iter(["adoption"].into_iter().chain(names).chain(["all"]));
    print_table(&header, studies[0].1.data.columns.iter().enumerate().map(row))?;
    print_line("")?;
    studies
        .iter()
        .try_for_each(|(name, study)| print_line(format_args!("{name}: {}", study.verdict())))
}
