//! Tests against real services and outside data. A missing one fails its test.

mod accuracy;
mod browser;
mod chaos;
mod chart;
mod clients;
mod flags;
mod formats;
mod kafka;
mod learners;
mod learners_peers;
mod mail;
mod monitoring;
mod moodle;
mod postgres;
mod privacy;
mod selector;
mod selector_tables;
mod sign_in;
mod support;
mod weka;
