.PHONY: fuzz demo test test-all replay chaos lint bench scale monitoring

# Streams a simulated university through the pipeline and writes its reports.
demo:
	cargo run --locked -- demo --once

# Needs only Rust and the C build tools.
test:
	cargo test --locked

# Also needs Java, Maven and the outside data: see docs/development.md.
# These tests mostly wait, so even two cores can run four at once.
test-all: test
	cargo test --locked --test services -- --test-threads 4

# Replays OULAD through a real Kafka broker, cleanly and under faults.
replay:
	cargo test --locked --test services kafka::replay -- --nocapture

# Three replicas on PostgreSQL, through seeded faults. `make chaos CHAOS_SEED=2` gives other faults.
CHAOS_EVENTS ?= 5000000
CHAOS_FAULTS ?= 100
CHAOS_SEED ?= 1
chaos:
	CHAOS_EVENTS=$(CHAOS_EVENTS) CHAOS_FAULTS=$(CHAOS_FAULTS) CHAOS_SEED=$(CHAOS_SEED) \
		cargo test --locked --test services chaos::faults -- --nocapture

# Ten minutes for each format. Needs nightly Rust and cargo-fuzz.
fuzz:
	fuzz/run native moodle-log moodle-export xapi caliper canvas openedx

lint: target/clients/installed target/browser/installed
	cargo fmt --check
	rustfmt --check --edition 2024 fuzz/src/events.rs
	cargo clippy --locked --all-targets --test services --bench scale -- -D warnings
	shellcheck .ci/run fuzz/run deploy/compose/load-demo.sh deploy/moodle/export
	hadolint deploy/Dockerfile
	docker-compose -f deploy/compose.yaml config --quiet
	promtool check config --syntax-only deploy/compose/prometheus.yaml
	helm lint --quiet --strict deploy/helm/weekwise --set timezone=UTC
	ruff check --quiet --target-version py315 --select E,F,B,ANN,UP --line-length 100 benches deploy/monitoring tests/services
	target/clients/node_modules/.bin/tsc --project tests/services/clients
	target/browser/node_modules/.bin/tsc --project tests/services/browser

bench:
	cargo bench --locked

# 100 million events, on SQLite and on PostgreSQL.
scale:
	cargo bench --locked --bench scale

target/peers/installed: benches/peers/requirements.txt
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet --requirement $<
	touch $@

# Writes Grafana's alert rules and dashboards from the Prometheus rules.
MONITORING ?= deploy/helm/weekwise/monitoring
monitoring: target/monitoring/installed
	target/monitoring/bin/python -B deploy/monitoring/generate.py "$(MONITORING)"

target/monitoring/installed: deploy/monitoring/requirements.txt
	python3 -m venv target/monitoring
	target/monitoring/bin/pip install --quiet --requirement $<
	touch $@

# The xAPI and Caliper libraries that tests/services/clients sends with.
CLIENTS := tests/services/clients
target/clients/installed: $(CLIENTS)/requirements.txt $(CLIENTS)/package.json $(CLIENTS)/package-lock.json
	python3 -m venv target/clients/python
	target/clients/python/bin/pip install --quiet --requirement $<
	cp $(CLIENTS)/package.json $(CLIENTS)/package-lock.json target/clients
	npm ci --prefix target/clients --ignore-scripts --no-audit --no-fund --loglevel error
	touch $@

# The browser driver, OpenID provider and mail server that the pages and the mail are tested with.
BROWSER := tests/services/browser
target/browser/installed: tests/services/mail/requirements.txt $(BROWSER)/package.json $(BROWSER)/package-lock.json
	python3 -m venv target/browser/python
	target/browser/python/bin/pip install --quiet --requirement $<
	cp $(BROWSER)/package.json $(BROWSER)/package-lock.json target/browser
	npm ci --prefix target/browser --ignore-scripts --no-audit --no-fund --loglevel error
	touch $@
