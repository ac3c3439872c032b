//! Weekwise: significant weeks and early-warning flags from a learning management system's events.
//!
//! `docs/architecture.md` says what each module may know.

pub mod domain;
pub mod features;
pub mod learn;
pub mod simulate;
pub mod tables;
