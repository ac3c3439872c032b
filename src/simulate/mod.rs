//! A made-up university, for the demo, tests and benchmarks.
