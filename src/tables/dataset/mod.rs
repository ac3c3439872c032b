//! Any CSV, XLSX or ARFF table as something to learn from.

#[cfg(test)]
mod tests;
mod weekly;

use std::collections::{BTreeSet, HashMap};

use compact_str::CompactString;

pub use weekly::{CourseWeeks, oulad_weeks};

use super::error::quoted;
use super::table::is_same_name;
use super::{Table, TableError, arff};
use crate::learn::{Column, ColumnKind, Dataset};

/// A table's cells, before a target is chosen.
#[derive(Clone, Debug)]
pub struct Source {
    pub(super) name: String,
    pub(super) columns: Vec<SourceColumn>,
    pub(super) lines: Vec<u64>,
    pub(super) weights: Vec<f64>,
}

/// What to learn from a table.
#[derive(Clone, Debug, Default)]
pub struct Task {
    pub target: String,
    pub ignore: Vec<String>,
    /// Where the bands of a numeric target start, in any order.
    pub cuts: Vec<f64>,
}

/// A column as classes.
#[derive(Clone, Debug)]
pub struct Target {
    pub classes: Vec<String>,
    /// Each row's class, if it has one.
    pub labels: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct SourceColumn {
    pub name: String,
    /// None if the cells have to show what they are.
    pub declared: Option<ColumnKind>,
    /// None is a missing value.
    pub cells: Vec<Option<Cell>>,
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub text: CompactString,
    pub number: Option<f64>,
}

const MAX_CLASSES: usize = 100;
/// A numeric target with more values than this is a measurement, and needs cutting into bands.
const MAX_NUMERIC_CLASSES: usize = 25;

impl Source {
    /// An ARFF file is known by its name.
    /// `expected_headers` may be empty. They help to find the header of a CSV file or a workbook.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        expected_headers: &[&str],
    ) -> Result<Self, TableError> {
        if name.to_lowercase().trim_end_matches(".gz").ends_with(".arff") {
            return arff::read(name, bytes);
        }
        let table = Table::from_bytes(name, bytes, expected_headers)?;
        let cell = |text: &CompactString| {
            (!Table::is_missing(text))
                .then(|| Cell { text: text.clone(), number: table.number(text) })
        };
        let column = |(at, name): (usize, &String)| SourceColumn {
            name: name.clone(),
            declared: None,
            cells: table.rows.iter().map(|row| cell(&row.cells[at])).collect(),
        };
        Ok(Self {
            name: name.to_owned(),
            columns: table.headers.iter().enumerate().map(column).collect(),
            lines: table.rows.iter().map(|row| row.line).collect(),
            weights: vec![1.0; table.rows.len()],
        })
    }

    /// The table to learn from, and notes on anything surprising that was done to get it.
    pub fn dataset(&self, task: &Task) -> Result<(Dataset, Vec<String>), TableError> {
        let target = self.target(&task.target, &task.cuts)?;
        let left_out = [&task.ignore, std::slice::from_ref(&task.target)].concat();
        let (all, mut notes) = self.unlabelled(&left_out)?;
        let data = target.label(&all);
        if data.num_rows() < all.num_rows() {
            let name = quoted(&self.columns[self.find(&task.target)?].name);
            let blank = all.num_rows() - data.num_rows();
            notes.push(format!("rows left out for having no {name}: {blank}"));
        }
        Ok((data, notes))
    }

    /// Every row, all in one class, without some columns. The notes are as for [`Self::dataset`].
    pub fn unlabelled(&self, ignore: &[String]) -> Result<(Dataset, Vec<String>), TableError> {
        let ignored: Vec<usize> =
            ignore.iter().map(|name| self.find(name)).collect::<Result<_, _>>()?;
        let (mut columns, mut notes) = (Vec::new(), Vec::new());
        for (index, column) in self.columns.iter().enumerate() {
            if !ignored.contains(&index) {
                notes.extend(self.note_on_stray_text(column));
                columns.push(self.typed(column, column.kind())?);
            }
        }
        let (labels, classes) = (vec![0; self.lines.len()], vec![String::new()]);
        Ok((Dataset { columns, labels, classes, weights: self.weights.clone() }, notes))
    }

    pub fn target(&self, name: &str, cuts: &[f64]) -> Result<Target, TableError> {
        let (classes, labels) = self.classes(&self.columns[self.find(name)?], cuts)?;
        Ok(Target { classes, labels })
    }

    /// Every row, with the columns of `training` in their order. A nominal value that `training`
    /// lacks is read as missing.
    pub fn rows_like(&self, training: &Dataset) -> Result<Vec<Vec<f64>>, TableError> {
        let mut rows = vec![Vec::new(); self.lines.len()];
        let mut taken = Vec::new();
        for model in &training.columns {
            // Columns that share a name pair off in order.
            let unused = |at: &usize| self.columns[*at].name == model.name && !taken.contains(at);
            let at =
                (0..self.columns.len()).find(unused).map_or_else(|| self.find(&model.name), Ok)?;
            taken.push(at);
            let column = self.typed(&self.columns[at], model.kind.clone())?;
            rows.iter_mut().zip(column.values).for_each(|(row, value)| row.push(value));
        }
        Ok(rows)
    }

    pub(super) fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), columns: Vec::new(), lines: Vec::new(), weights: Vec::new() }
    }

    fn find(&self, name: &str) -> Result<usize, TableError> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let exact = names().position(|held| held == name);
        exact.or_else(|| names().position(|held| is_same_name(held, name))).ok_or_else(|| {
            let listed = Vec::from_iter(names().take(60).map(quoted)).join(", ");
            let more = if self.columns.len() > 60 { " and more" } else { "" };
            let message = format!("has no column {}; it has {listed}{more}", quoted(name));
            TableError::new(&self.name, message)
        })
    }

    fn typed(&self, column: &SourceColumn, kind: ColumnKind) -> Result<Column, TableError> {
        let index: HashMap<&str, f64> = match &kind {
            ColumnKind::Nominal(names) => {
                names.iter().enumerate().map(|(at, name)| (name.as_str(), at as f64)).collect()
            }
            ColumnKind::Numeric => HashMap::new(),
        };
        let mut errors = TableError::empty(&self.name);
        let mut value = |cell: &Cell, line: u64| {
            let (value, problem) = match &kind {
                ColumnKind::Numeric => (cell.number, Some("must be a number")),
                ColumnKind::Nominal(_) => (
                    index.get(cell.text.as_str()).copied(),
                    (column.declared.as_ref() == Some(&kind)).then_some("must be a declared value"),
                ),
            };
            if let (None, Some(problem)) = (value, problem) {
                errors.add(line, Some(&column.name), format!("{} {problem}", quoted(&cell.text)));
            }
            value
        };
        let cells = column.cells.iter().zip(&self.lines);
        let values = cells.map(|(cell, &line)| value(cell.as_ref()?, line));
        let values = values.map(|value| value.unwrap_or(f64::NAN)).collect();
        errors.into_result()?;
        Ok(Column { name: column.name.clone(), kind, values })
    }

    /// The classes' names, and each row's class if it has one.
    fn classes(
        &self,
        target: &SourceColumn,
        cuts: &[f64],
    ) -> Result<(Vec<String>, Vec<Option<usize>>), TableError> {
        let kind = if cuts.is_empty() { target.kind() } else { ColumnKind::Numeric };
        let Column { name, kind, values } = self.typed(target, kind)?;
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        // A row's class is the number of these starts that its value has reached.
        let (classes, starts, limit) = match kind {
            ColumnKind::Nominal(names) => {
                let starts = (1..names.len()).map(|index| index as f64).collect();
                (names, starts, MAX_CLASSES)
            }
            ColumnKind::Numeric if cuts.is_empty() => {
                let distinct = sorted_distinct(known());
                let names = distinct.iter().map(f64::to_string).collect();
                (names, distinct.into_iter().skip(1).collect(), MAX_NUMERIC_CLASSES)
            }
            ColumnKind::Numeric => {
                let cuts = sorted_distinct(cuts.iter().copied());
                (band_names(&cuts), cuts, MAX_CLASSES)
            }
        };
        if classes.len() > limit {
            let message = format!(
                "the target {} would have {} classes, and the limit is {limit}; choose another, or \
                 put numbers into a few bands with --cut",
                quoted(&name),
                classes.len()
            );
            return Err(TableError::new(&self.name, message));
        }
        let label = |&value: &f64| {
            (!value.is_nan()).then(|| starts.partition_point(|&start: &f64| start <= value))
        };
        Ok((classes, values.iter().map(label).collect()))
    }

    /// One word among numbers makes the whole column nominal, which is seldom what was meant.
    fn note_on_stray_text(&self, column: &SourceColumn) -> Option<String> {
        let cells =
            column.cells.iter().zip(&self.lines).filter_map(|(c, l)| Some((c.as_ref()?, l)));
        let (numbers, words): (Vec<_>, Vec<_>) = cells.partition(|(cell, _)| cell.number.is_some());
        let (cell, line) = words.first()?;
        (column.declared.is_none() && numbers.len() > words.len()).then(|| {
            let (name, text) = (quoted(&column.name), quoted(&cell.text));
            format!("{name} is read as categories, not numbers, because row {line} has {text}")
        })
    }
}

impl Target {
    /// The rows of the same table that have a class, with it.
    pub fn label(&self, data: &Dataset) -> Dataset {
        let rows = Vec::from_iter((0..data.num_rows()).filter(|&row| self.labels[row].is_some()));
        let labels = self.labels.iter().flatten().copied().collect();
        Dataset { labels, classes: self.classes.clone(), ..data.with_rows(&rows) }
    }
}

impl SourceColumn {
    /// Undeclared values are put in order, so that the order of the rows makes no difference.
    fn kind(&self) -> ColumnKind {
        let cells = || self.cells.iter().flatten();
        self.declared.clone().unwrap_or_else(|| {
            if cells().all(|cell| cell.number.is_some()) {
                return ColumnKind::Numeric;
            }
            let names: BTreeSet<&str> = cells().map(|cell| cell.text.as_str()).collect();
            ColumnKind::Nominal(names.into_iter().map(String::from).collect())
        })
    }
}

fn sorted_distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

fn band_names(cuts: &[f64]) -> Vec<String> {
    let below = cuts.first().map(|cut| format!("below {cut}"));
    let between = cuts.windows(2).map(|pair| format!("{} to below {}", pair[0], pair[1]));
    let above = cuts.last().map(|cut| format!("{cut} or more"));
    below.into_iter().chain(between).chain(above).collect()
}
