//! Tests against real services and outside data. A missing one fails its test.

mod kafka;
mod support;
