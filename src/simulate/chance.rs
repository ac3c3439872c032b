//! Random numbers that depend on the seed and on what they are for, never on earlier draws.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use crate::domain::Fingerprint;

/// The seed of one thing. Any day of any student can be drawn alone, so no event has to be kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seed(pub u64);

impl Seed {
    pub fn part(self, name: &str, number: impl Into<i64>) -> Self {
        Self(Fingerprint(self.0).and(name).and_number(number.into()).0)
    }

    pub fn rng(self) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.0)
    }
}

pub(super) fn normal(rng: &mut Pcg64Mcg) -> f64 {
    rng.sample(StandardNormal)
}

/// One of `choices`, in proportion to its weight.
pub(super) fn weighted<T: Copy, const N: usize>(rng: &mut Pcg64Mcg, choices: &[(T, u32); N]) -> T {
    let mut point = rng.random_range(0..choices.iter().map(|(_, weight)| weight).sum::<u32>());
    for &(choice, weight) in &choices[..N - 1] {
        if point < weight {
            return choice;
        }
        point -= weight;
    }
    choices[N - 1].0
}
