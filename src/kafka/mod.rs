//! What the consumer and the producer share: client settings, logging and topic ids.

mod describe;

use anyhow::{Result, ensure};
use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;

pub use self::describe::describe_topic;
use crate::config::Kafka;

/// Builds a client's settings: our `defaults`, then the operator's, then the `fixed` ones that the
/// counts depend on.
pub fn client_config(
    settings: &Kafka,
    defaults: &[(&str, &str)],
    fixed: &[(&str, &str)],
) -> Result<ClientConfig> {
    let mut config = ClientConfig::new();
    config.set("client.id", "weekwise").set("socket.keepalive.enable", "true");
    // One list of properties serves both clients, so each is given some that only the other uses.
    config.set_log_level(RDKafkaLogLevel::Error);
    for (name, value) in defaults {
        config.set(*name, *value);
    }
    for (name, value) in &settings.properties {
        // librdkafka takes a topic's properties with this prefix too.
        let bare = name.trim_prefix("topic.");
        ensure!(
            fixed.iter().all(|(fixed, _)| *fixed != bare),
            "the Kafka property `{name}` cannot be set: Weekwise's guarantees depend on it"
        );
        config.set(name, value.expose());
    }
    for (name, value) in fixed {
        config.set(*name, *value);
    }
    config.set("bootstrap.servers", settings.brokers.as_deref().unwrap_or_default());
    Ok(config)
}

pub fn producer_config(settings: &Kafka) -> Result<ClientConfig> {
    let defaults = [
        // Keys then land where a Java producer would put them.
        ("partitioner", "murmur2_random"),
        ("compression.type", "lz4"),
        ("message.timeout.ms", "30000"),
    ];
    client_config(settings, &defaults, &[("enable.idempotence", "true")])
}

/// rdkafka's own message quotes the value of a bad property, which may be a password.
pub fn creation_error(error: KafkaError) -> anyhow::Error {
    match error {
        KafkaError::ClientConfig(_, problem, name, _) => {
            anyhow::anyhow!("the Kafka property `{name}` is wrong: {problem}")
        }
        other => anyhow::anyhow!("cannot set up the Kafka client: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_property(name: &str) -> Kafka {
        let properties = serde_json::from_value(serde_json::json!({name: "hunter2"})).unwrap();
        Kafka { properties, ..Kafka::default() }
    }

    #[test]
    fn security_and_every_codec_are_compiled_in() {
        let features =
            ClientConfig::new().create_native_config().unwrap().get("builtin.features").unwrap();
        for feature in ["gzip", "snappy", "lz4", "zstd", "ssl", "sasl_plain", "sasl_scram"] {
            assert!(features.split(',').any(|it| it == feature), "{feature} is not in {features}");
        }
    }

    #[test]
    fn fixed_properties_cannot_be_overridden() {
        for name in ["auto.offset.reset", "topic.auto.offset.reset"] {
            assert!(
                client_config(&with_property(name), &[], &[("auto.offset.reset", "error")])
                    .is_err()
            );
        }
    }

    #[test]
    fn a_misspelled_property_does_not_print_its_value() {
        let config = client_config(&with_property("sasl.pasword"), &[], &[]).unwrap();
        let message = creation_error(config.create_native_config().err().unwrap()).to_string();
        assert!(message.contains("sasl.pasword") && !message.contains("hunter2"), "{message}");
    }
}
