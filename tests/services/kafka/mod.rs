//! Reading from and publishing to a real broker.

pub mod broker;
mod clicks;
mod dead_letters;
mod doctor;
mod faults;
mod replay;
mod status;
