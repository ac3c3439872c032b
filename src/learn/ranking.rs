//! How well scores put the positives first. Tied scores count as being in random order.

use serde::Serialize;

use super::stats::{Summary, auc, mid_ranks};

const Z_95: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ranking {
    pub auc: f64,
    /// DeLong's 95% interval.
    pub auc_interval: [f64; 2],
    /// Average precision.
    pub pr_auc: f64,
    pub precision_top_10: f64,
    pub precision_top_20: f64,
}

/// The rows that share one score.
struct Tie {
    rows: f64,
    positives: f64,
}

impl Ranking {
    /// `None` unless there are both positives and negatives.
    pub fn of(scores: &[f64], positive: &[bool]) -> Option<Self> {
        let auc = auc(scores, positive)?;
        // A class of one row has no spread to measure, and says nothing of the interval.
        let is_single = |class| positive.iter().filter(|&&it| it == class).count() < 2;
        let margin = if is_single(true) || is_single(false) {
            1.0
        } else {
            Z_95 * delong_variance(scores, positive).sqrt()
        };
        let mut ranked: Vec<(f64, bool)> =
            scores.iter().copied().zip(positive.iter().copied()).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tie = |rows: &[(f64, bool)]| Tie {
            rows: rows.len() as f64,
            positives: rows.iter().filter(|it| it.1).count() as f64,
        };
        let ties: Vec<Tie> = ranked.chunk_by(|a, b| a.0 == b.0).map(tie).collect();
        let top =
            |percent: usize| precision_in_top(&ties, (scores.len() * percent).div_ceil(100) as f64);
        Some(Self {
            auc,
            auc_interval: [(auc - margin).max(0.0), (auc + margin).min(1.0)],
            pr_auc: average_precision(&ties),
            precision_top_10: top(10),
            precision_top_20: top(20),
        })
    }
}

fn average_precision(ties: &[Tie]) -> f64 {
    let (mut rows, mut positives, mut sum) = (0.0, 0.0, 0.0);
    for tie in ties {
        (rows, positives) = (rows + tie.rows, positives + tie.positives);
        sum += tie.positives * positives / rows;
    }
    sum / positives
}

fn precision_in_top(ties: &[Tie], size: f64) -> f64 {
    let (mut room, mut positives) = (size, 0.0);
    for tie in ties {
        let taken = room.min(tie.rows);
        (room, positives) = (room - taken, positives + tie.positives * taken / tie.rows);
    }
    positives / size
}

/// From the spread of each row's placement: the share of the other class that it outscores.
fn delong_variance(scores: &[f64], positive: &[bool]) -> f64 {
    let (overall, total) = (mid_ranks(scores), scores.len() as f64);
    let of_class = |class: bool| {
        let rows: Vec<usize> = (0..scores.len()).filter(|&row| positive[row] == class).collect();
        let size = rows.len() as f64;
        let within = mid_ranks(&rows.iter().map(|&row| scores[row]).collect::<Vec<_>>());
        let placements = rows
            .iter()
            .zip(within)
            .map(|(&row, own)| (overall[row] * total - own * size) / (total - size));
        Summary::of(placements).deviation.powi(2) / size
    };
    of_class(true) + of_class(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_ranking_worked_by_hand() {
        let ranking =
            Ranking::of(&[0.9, 0.9, 0.5, 0.4, 0.1], &[true, false, true, false, false]).unwrap();
        assert_eq!((ranking.auc, ranking.precision_top_10), (0.75, 0.5));
        assert!((ranking.pr_auc - (0.5 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
        // The placements are 5/6 and 2/3 for the positives, and 3/4, 0 and 0 for the negatives.
        let variance: f64 = (1.0 / 72.0) / 2.0 + (3.0 / 16.0) / 3.0;
        assert!((ranking.auc_interval[0] - (0.75 - Z_95 * variance.sqrt())).abs() < 1e-12);
        assert_eq!(Ranking::of(&[1.0, 2.0], &[true, true]), None);
    }
}
