.PHONY: demo test test-all replay lint bench

# Streams a simulated university through the pipeline and writes its reports.
demo:
	cargo run --release --locked -- demo --once

# Needs only Rust and the C build tools.
test:
	cargo test --locked

# Also needs Java, Maven and the outside data: see docs/development.md.
test-all: test
	cargo test --locked --test services

# Replays OULAD through a real Kafka broker, cleanly and under faults.
replay:
	cargo test --locked --test services kafka::replay -- --nocapture

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets --test services -- -D warnings
	shellcheck .ci/run
	ruff check --quiet --select E,F,B,ANN,UP --line-length 100 benches

bench:
	cargo bench --locked
