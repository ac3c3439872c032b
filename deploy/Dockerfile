# From the repository's root: docker build -f deploy/Dockerfile -t weekwise:0.1.0 .

# The full image has the C++ compiler, make and Perl that OpenSSL and librdkafka need.
FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/weekwise /weekwise

FROM debian:trixie-slim
RUN useradd --uid 65532 --user-group --no-log-init --home-dir /var/lib/weekwise weekwise \
    && install -d -o weekwise -g weekwise /var/lib/weekwise
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /weekwise /usr/local/bin/
COPY LICENSE-* /usr/share/doc/weekwise/
# Kubernetes can only tell that a user is not root from a number.
USER 65532:65532
WORKDIR /var/lib/weekwise
EXPOSE 8080
ENTRYPOINT ["weekwise"]
# Not a variable, which would win over the `listen` of a settings file.
CMD ["serve", "--listen", "0.0.0.0:8080"]
