//! Learning from tables. Nothing here knows of students, or imports another module of ours.

mod dataset;

pub use dataset::{Column, ColumnKind, Dataset};
