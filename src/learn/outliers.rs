//! The rows whose removal leaves a table with the least entropy, summed over its columns.
//!
//! With k fixed, that is the same as leaving the greatest sum of n·log n over the counts of all
//! the values. A swap of two rows changes two counts in each column.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::inputs::Span;
use super::{ColumnKind, Dataset};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    pub row: usize,
    /// Up to three columns in which the row's value is not the commonest, the rarest first.
    pub rarest: Vec<Rarity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rarity {
    pub column: usize,
    /// How many rows have this value, or a number in the same bin, this row included.
    pub rows: usize,
}

/// Numeric columns go into this many bins of equal width.
const BINS: usize = 10;
const RAREST_COLUMNS: usize = 3;
const TOLERANCE: f64 = 1e-9;

/// The `count` outliers, most unusual first: no swap of one for another row lowers the entropy.
/// It ignores the labels and the weights. A missing value counts as a value of its own.
pub fn find(data: &Dataset, count: usize) -> Vec<Outlier> {
    let mut table = Table::new(data);
    let whole = table.counts.clone();
    let mut everyone = table.scored(0..data.num_rows(), 1);
    if count < everyone.len() {
        everyone.select_nth_unstable_by(count, |a, b| table.order(a, b));
        everyone.truncate(count);
    }
    let mut is_outlier = vec![false; data.num_rows()];
    for (_, row) in everyone {
        is_outlier[row] = true;
        table.shift(row, -1);
    }
    while table.swap_round(&mut is_outlier) {}

    table.counts = whole;
    let commonest = Vec::from_iter(
        table.starts.windows(2).map(|ends| table.counts[ends[0]..ends[1]].iter().max().copied()),
    );
    let describe = |(_, row): (f64, usize)| {
        let counts = table.cells(row).iter().map(|&cell| table.counts[cell as usize]);
        let rarities = counts.enumerate().map(|(column, rows)| Rarity { column, rows });
        let mut rarest = Vec::from_iter(rarities.filter(|r| Some(r.rows) < commonest[r.column]));
        rarest.sort_by_key(|rarity| rarity.rows);
        rarest.truncate(RAREST_COLUMNS);
        Outlier { row, rarest }
    };
    let outliers = (0..data.num_rows()).filter(|&row| is_outlier[row]);
    table.sorted(table.scored(outliers, 1)).into_iter().map(describe).collect()
}

/// The table less its `count` outliers.
pub fn without(data: &Dataset, count: usize) -> Dataset {
    let mut kept = vec![true; data.num_rows()];
    find(data, count).iter().for_each(|outlier| kept[outlier.row] = false);
    data.with_rows(&Vec::from_iter((0..kept.len()).filter(|&row| kept[row])))
}

/// What a row adds to the sum, and the row.
type Scored = (f64, usize);

struct Table<'a> {
    data: &'a Dataset,
    /// Row by row, each value's index into `counts`.
    cells: Vec<u32>,
    /// Where each column's counts start, and where the last ends.
    starts: Vec<usize>,
    /// Among the rows that are not outliers.
    counts: Vec<usize>,
    /// The rise in n·log n from n to n + 1.
    rises: Vec<f64>,
}

impl<'a> Table<'a> {
    fn new(data: &'a Dataset) -> Self {
        let width = data.columns.len();
        let (mut cells, mut starts) = (vec![0; data.num_rows() * width], vec![0]);
        for (index, column) in data.columns.iter().enumerate() {
            let (levels, span) = match &column.kind {
                ColumnKind::Nominal(names) => (names.len(), None),
                ColumnKind::Numeric => (BINS, Span::of(column)),
            };
            for (row, &value) in column.values.iter().enumerate() {
                let level = match span {
                    _ if value.is_nan() => levels,
                    Some(span) => ((span.place(value) * BINS as f64) as usize).min(BINS - 1),
                    None => (value as usize).min(levels - 1),
                };
                cells[row * width + index] = (starts[index] + level) as u32;
            }
            starts.push(starts[index] + levels + 1);
        }
        let mut counts = vec![0; starts[width]];
        cells.iter().for_each(|&cell| counts[cell as usize] += 1);
        let times_log = |n: usize| n as f64 * (n.max(1) as f64).ln();
        let rises = (0..=data.num_rows()).map(|n| times_log(n + 1) - times_log(n)).collect();
        Self { data, cells, starts, counts, rises }
    }

    fn cells(&self, row: usize) -> &[u32] {
        let width = self.data.columns.len();
        &self.cells[row * width..][..width]
    }

    fn shift(&mut self, row: usize, by: isize) {
        let width = self.data.columns.len();
        for &cell in &self.cells[row * width..][..width] {
            self.counts[cell as usize] = self.counts[cell as usize].wrapping_add_signed(by);
        }
    }

    /// What each row adds to the sum. `counted` is 1 if the rows are in the counts.
    fn scored(&self, rows: impl IntoIterator<Item = usize>, counted: usize) -> Vec<Scored> {
        let rise = |count: &usize| self.rises[count.saturating_sub(counted)];
        let rises = Vec::from_iter(self.counts.iter().map(rise));
        let score = |row: usize| self.cells(row).iter().map(|&cell| rises[cell as usize]).sum();
        rows.into_iter().map(|row| (score(row), row)).collect()
    }

    fn sorted(&self, mut rows: Vec<Scored>) -> Vec<Scored> {
        rows.sort_unstable_by(|a, b| self.order(a, b));
        rows
    }

    /// The least score first. Ties go by content, so the order of the table doesn't matter.
    fn order(&self, &(score_a, a): &Scored, &(score_b, b): &Scored) -> Ordering {
        let by_cells = || self.cells(a).cmp(self.cells(b));
        score_a.total_cmp(&score_b).then_with(by_cells).then_with(|| {
            let columns = self.data.columns.iter();
            let mut orders = columns.map(|column| column.values[a].total_cmp(&column.values[b]));
            orders.find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
        })
    }

    /// Makes the swaps that help, and says whether there were any. A swap gains at most what the
    /// returning row adds less what the leaving row adds, which rules out nearly every pair.
    fn swap_round(&mut self, is_outlier: &mut [bool]) -> bool {
        let (outside, inside): (Vec<_>, _) =
            (0..is_outlier.len()).partition(|&row| is_outlier[row]);
        let mut outliers = self.sorted(self.scored(outside, 0));
        let mut others = self.scored(inside, 1);
        others.retain(|(score, _)| outliers.last().is_some_and(|(highest, _)| score < highest));
        let (mut swapped, mut refused) = (false, None);
        for (score, row) in self.sorted(others) {
            if refused.is_some_and(|refused| self.cells(refused) == self.cells(row)) {
                continue;
            }
            let hopeful = outliers.partition_point(|&(returned, _)| returned <= score);
            let helps = |&at: &usize| self.gain(outliers[at].1, row) > TOLERANCE;
            let Some(at) = (hopeful..outliers.len()).rfind(helps) else {
                refused = Some(row);
                continue;
            };
            let (_, returning) = outliers.remove(at);
            self.shift(returning, 1);
            self.shift(row, -1);
            is_outlier.swap(returning, row);
            swapped = true;
        }
        swapped
    }

    fn gain(&self, returning: usize, leaving: usize) -> f64 {
        let pairs = self.cells(returning).iter().zip(self.cells(leaving)).filter(|(a, b)| a != b);
        let count = |cell: &u32| self.counts[*cell as usize];
        pairs.map(|(up, down)| self.rises[count(up)] - self.rises[count(down) - 1]).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::{Column, random, simulated};

    fn entropy(table: &Table, without: &[usize]) -> f64 {
        let mut counts = table.counts.clone();
        without.iter().flat_map(|&row| table.cells(row)).for_each(|&c| counts[c as usize] -= 1);
        let rows = (table.data.num_rows() - without.len()) as f64;
        counts.iter().filter(|&&n| n > 0).map(|&n| n as f64 / rows * (rows / n as f64).ln()).sum()
    }

    #[test]
    fn no_swap_lowers_the_entropy_and_the_order_of_the_rows_does_not_matter() {
        for seed in 0..30 {
            let (data, count) = (simulated::awkward(40, &mut random(seed, 0)), 1 + seed as usize);
            let (table, found) = (Table::new(&data), find(&data, count));
            let found = Vec::from_iter(found.iter().map(|outlier| outlier.row));
            let least = entropy(&table, &found);
            for (slot, row) in (0..count).flat_map(|slot| (0..40).map(move |row| (slot, row))) {
                let mut swapped = found.clone();
                swapped[slot] = row;
                assert!(found.contains(&row) || entropy(&table, &swapped) > least - 1e-9);
            }
            let reversed = data.with_rows(&Vec::from_iter((0..40).rev()));
            let again = Vec::from_iter(find(&reversed, count).iter().map(|o| 39 - o.row));
            let content = |rows| format!("{:?}", data.with_rows(rows).columns);
            assert_eq!(content(&found), content(&again));
        }
    }

    #[test]
    fn names_the_odd_row_and_its_odd_column() {
        let usual = Column::numeric("usual", (0..30).map(|row| f64::from(row % 2)).collect());
        let odd = Column::numeric("odd", (0..30).map(|row| f64::from(row == 17)).collect());
        let data = Dataset::new(vec![usual, odd], vec![0; 30], Vec::new());
        let rarest = vec![Rarity { column: 1, rows: 1 }];
        assert_eq!(find(&data, 1), [Outlier { row: 17, rarest }]);
        assert_eq!(without(&data, 1).columns[1].values, [0.0; 29]);
        assert_eq!((find(&data, 0).len(), find(&data, 99).len()), (0, 30));
    }
}
