//! Learning from tables. Nothing here knows of students, or imports another module of ours.

pub mod c45;
pub mod clusters;
pub mod comparison;
mod dataset;
mod inputs;
pub mod learners;
pub mod logistic;
pub mod metrics;
pub mod mmga;
pub mod outliers;
pub mod pareto;
pub mod ranking;
pub mod selector;
pub mod significance;
pub mod simulated;
pub mod stats;
pub mod styles;
pub mod validation;

pub use dataset::{Column, ColumnKind, Dataset};

use rand::SeedableRng;

/// One of a seed's independent random streams. Work that runs in parallel takes a stream each,
/// so that the result doesn't depend on the number of threads.
pub fn random(seed: u64, stream: u64) -> rand_pcg::Pcg64Mcg {
    let mixed = xxhash_rust::xxh3::xxh3_64_with_seed(&stream.to_le_bytes(), seed);
    rand_pcg::Pcg64Mcg::seed_from_u64(mixed)
}
