//! The modified micro genetic algorithm (MmGA) of Tan et al. (2017), in our reading of the paper.

use foldhash::HashMap;
use rand::seq::{IndexedRandom, index};
use rand::{Rng, RngExt};

use super::pareto::{Front, Point, fittest};

pub struct Outcome {
    pub front: Front,
    /// The distinct subsets that were scored.
    pub evaluations: usize,
}

const MICRO_POPULATION: usize = 4;
const NOMINAL_GENERATIONS: usize = 3;
const FIXED_MEMORY: usize = 8;
const REPLACEABLE_MEMORY: usize = 16;
const CROSSOVER_RATE: f64 = 0.5;
/// The search has converged if the front stands still for this many evaluations.
const PATIENCE: usize = 2_000;

/// Searches the non-empty subsets of `columns` columns for the most accuracy and the fewest
/// columns. It calls `accuracy` once for each of at most `budget` subsets, and tries them all if
/// the budget allows.
pub fn search(
    columns: usize,
    budget: usize,
    random: &mut impl Rng,
    accuracy: impl FnMut(&[usize]) -> f64,
) -> Outcome {
    let mut search = Search {
        columns,
        budget,
        random,
        accuracy,
        scored: HashMap::default(),
        archive: Front::default(),
    };
    if columns < usize::BITS as usize && (1 << columns) - 1 <= budget {
        for mask in 1_usize..1 << columns {
            search.score((0..columns).filter(|column| mask >> column & 1 == 1).collect());
        }
    } else {
        search.evolve();
    }
    Outcome { evaluations: search.scored.len(), front: search.archive }
}

struct Search<'a, R, F> {
    columns: usize,
    budget: usize,
    random: &'a mut R,
    accuracy: F,
    scored: HashMap<Vec<usize>, f64>,
    archive: Front,
}

impl<R: Rng, F: FnMut(&[usize]) -> f64> Search<'_, R, F> {
    /// The outer cycle. Here and below, None means that the search is over.
    fn evolve(&mut self) -> Option<()> {
        let fixed: Vec<Point> = (0..FIXED_MEMORY).map(|_| self.fresh()).collect::<Option<_>>()?;
        let mut replaceable: Vec<Point> =
            (0..REPLACEABLE_MEMORY).map(|_| self.fresh()).collect::<Option<_>>()?;
        let (mut earlier_front, mut moved_at) = (self.archive.clone(), self.scored.len());
        while self.scored.len() - moved_at < PATIENCE {
            let mut population = self.form_population(&fixed, &replaceable)?;
            for _ in 0..NOMINAL_GENERATIONS {
                population = self.next_generation(population)?;
            }
            for point in population {
                self.remember(&mut replaceable, point);
            }
            if self.archive.generational_distance(&earlier_front, self.columns) > 0.0 {
                (earlier_front, moved_at) = (self.archive.clone(), self.scored.len());
            }
        }
        None
    }

    /// The extended population formation, which draws on four sources.
    fn form_population(&mut self, fixed: &[Point], replaceable: &[Point]) -> Option<Vec<Point>> {
        let draw = |_| match self.random.random_range(0..10) {
            0 => self.fresh(),
            1 => fixed.choose(self.random).cloned(),
            2..=5 => replaceable.choose(self.random).cloned(),
            _ => self.archive.points().choose(self.random).cloned(),
        };
        let population = (0..MICRO_POPULATION).map(draw).collect::<Option<_>>()?;
        Some(fittest(population, MICRO_POPULATION))
    }

    /// One turn of the nominal cycle. The population is in order, best first, before and after.
    fn next_generation(&mut self, mut population: Vec<Point>) -> Option<Vec<Point>> {
        for _ in 0..MICRO_POPULATION {
            let mut child = population[self.tournament()].columns.clone();
            if self.random.random_bool(CROSSOVER_RATE) {
                let mate = &population[self.tournament()].columns;
                child = self.cross(&child, mate);
            }
            // A subset that has been scored teaches nothing, so mutate until the child is new.
            while child.is_empty() || self.scored.contains_key(&child) {
                self.mutate(&mut child);
            }
            population.push(self.score(child)?);
        }
        Some(fittest(population, MICRO_POPULATION))
    }

    /// The better of two random parents.
    fn tournament(&mut self) -> usize {
        let mut draw = || self.random.random_range(0..MICRO_POPULATION);
        draw().min(draw())
    }

    /// Uniform crossover: a column that only one parent has is kept half the time.
    fn cross(&mut self, first: &[usize], second: &[usize]) -> Vec<usize> {
        let mut child = Vec::new();
        for &column in first.iter().chain(second.iter().filter(|column| !first.contains(column))) {
            if (first.contains(&column) && second.contains(&column)) || self.random.random() {
                child.push(column);
            }
        }
        child.sort_unstable();
        child
    }

    /// Flips a bit off, on, or one of each. Flipping any bit alike would mostly grow small subsets.
    fn mutate(&mut self, subset: &mut Vec<usize>) {
        let kind = self.random.random_range(0..3);
        if kind != 0 && !subset.is_empty() {
            subset.remove(self.random.random_range(0..subset.len()));
        }
        if kind != 1 && subset.len() < self.columns {
            let mut column = self.random.random_range(0..self.columns - subset.len());
            let mut place = 0;
            while subset.get(place).is_some_and(|&held| held <= column) {
                (column, place) = (column + 1, place + 1);
            }
            subset.insert(place, column);
        }
    }

    /// Lets a point displace one member of the replaceable memory that it dominates.
    fn remember(&mut self, replaceable: &mut [Point], point: Point) {
        let beaten =
            Vec::from_iter((0..replaceable.len()).filter(|&i| point.dominates(&replaceable[i])));
        if let Some(&index) = beaten.choose(self.random).filter(|_| !replaceable.contains(&point)) {
            replaceable[index] = point;
        }
    }

    /// A random subset. Small ones are likelier, since that is where the front lies.
    fn fresh(&mut self) -> Option<Point> {
        let size = 1 + (self.random.random::<f64>().powi(2) * self.columns as f64) as usize;
        let mut subset = index::sample(self.random, self.columns, size).into_vec();
        subset.sort_unstable();
        self.score(subset)
    }

    fn score(&mut self, columns: Vec<usize>) -> Option<Point> {
        if let Some(&accuracy) = self.scored.get(&columns) {
            return Some(Point { columns, accuracy });
        }
        if self.scored.len() == self.budget {
            return None;
        }
        let point = Point { accuracy: (self.accuracy)(&columns), columns };
        self.scored.insert(point.columns.clone(), point.accuracy);
        self.archive.offer(&point);
        Some(point)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::learn::random;

    /// Every seventh column helps, and the others cost a little.
    fn accuracy(subset: &[usize]) -> f64 {
        0.5 + subset.iter().map(|column| if column % 7 == 0 { 0.05 } else { -0.01 }).sum::<f64>()
    }

    #[test]
    fn finds_the_best_of_a_billion_subsets_and_stops_when_the_front_does() {
        let outcome = search(30, 100_000, &mut random(1, 0), accuracy);
        assert_eq!(outcome.front.points().last().unwrap().columns, [0, 7, 14, 21, 28]);
        assert!(outcome.evaluations < 2 * PATIENCE);
    }

    #[test]
    fn scores_distinct_subsets_up_to_the_budget() {
        for (columns, budget, expected) in [(1, 9, 1), (4, 99, 15), (6, 62, 62), (90, 1, 1)] {
            let mut seen = HashSet::new();
            let outcome = search(columns, budget, &mut random(1, 0), |subset| {
                assert!(!subset.is_empty() && subset.is_sorted() && seen.insert(subset.to_vec()));
                accuracy(subset)
            });
            assert_eq!((outcome.evaluations, seen.len()), (expected, expected));
        }
    }
}
