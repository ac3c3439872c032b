//! Settings come from the defaults, then a file, then the environment, then the command line.

use std::path::Path;

use anyhow::{Context, Result};
use config::{File, FileFormat};

use super::{Config, Log};

const PREFIX: &str = "WEEKWISE_";
/// Longer names come first.
const SECTIONS: &[&str] = &[
    "kafka.properties",
    "kafka",
    "log",
    "mail",
    "pages",
    "postgres",
    "ingest",
    "tables",
    "sign_in",
    "retention",
    "moodle",
    "caliper",
    "canvas",
    "analysis",
];

pub fn load(
    file: Option<&Path>,
    environment: impl IntoIterator<Item = (String, String)>,
    flags: &[(&str, Option<String>)],
) -> Result<Config> {
    let mut layers = config::Config::builder();
    if let Some(path) = file {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the settings file {}", path.display()))?;
        let source = File::from_str(&text, FileFormat::Toml);
        check_alone(source.clone()).with_context(|| format!("in {}", path.display()))?;
        layers = layers.add_source(source);
    }
    for (name, value) in environment {
        let context = || format!("in the variable {name}");
        if let Some(line) = toml_line(&name, &value).with_context(context)? {
            let source = File::from_str(&line, FileFormat::Toml);
            check_alone(source.clone()).with_context(context)?;
            layers = layers.add_source(source);
        }
    }
    for (key, value) in flags {
        layers = layers.set_override_option(*key, value.as_deref())?;
    }
    let config: Config = layers.build()?.try_deserialize()?;
    config.check()?;
    Ok(config)
}

/// How to report that the settings are wrong: as JSON, if they can be seen to ask for it.
pub fn salvage_log(
    file: Option<&Path>,
    environment: impl IntoIterator<Item = (String, String)>,
) -> Log {
    let in_file = file.and_then(|path| std::fs::read_to_string(path).ok());
    let lines =
        environment.into_iter().filter_map(|(name, value)| toml_line(&name, &value).ok()?);
    let asked = in_file.into_iter().chain(lines).filter_map(|text| {
        let layer = config::Config::builder().add_source(File::from_str(&text, FileFormat::Toml));
        layer.build().ok()?.get_bool("log.json").ok()
    });
    Log { json: asked.last().unwrap_or_default(), ..Log::default() }
}

/// Reading each layer by itself lets an error name the layer.
fn check_alone(source: impl config::Source + Send + Sync + 'static) -> Result<()> {
    let layer = config::Config::builder().add_source(source).build().map_err(|error| {
        // The parser goes on to quote the line, which may hold a password.
        let message = error.to_string();
        let mut lines = message.lines().filter(|line| !line.contains('|') && !line.is_empty());
        anyhow::anyhow!(
            "{}: {}",
            lines.next().unwrap_or_default(),
            lines.next().unwrap_or_default()
        )
    })?;
    layer.try_deserialize::<Config>().map_err(|error| anyhow::anyhow!("{error}"))?;
    Ok(())
}

/// A variable as a line of TOML. `NAME_FILE` reads the value of `NAME` from a file.
fn toml_line(name: &str, value: &str) -> Result<Option<String>> {
    let Some(name) = name.strip_prefix(PREFIX) else { return Ok(None) };
    if name == "CONFIG" || value.is_empty() || is_service_link(name) {
        return Ok(None);
    }
    let (name, value) = match name.strip_suffix("_FILE") {
        Some(name) => {
            let text =
                std::fs::read_to_string(value).with_context(|| format!("cannot read {value}"))?;
            (name.to_lowercase(), text.trim_end().to_owned())
        }
        None => (name.to_lowercase(), value.to_owned()),
    };
    let in_section = |section: &str| {
        let key = name.strip_prefix(&section.replace('.', "_"))?.strip_prefix('_')?;
        let key =
            if section == "kafka.properties" { key.replace('_', ".") } else { key.to_owned() };
        Some(format!("{section}.{key:?}"))
    };
    let of_source = name.strip_prefix("ingest_sources_").and_then(|it| it.rsplit_once('_'));
    let key = of_source
        .map(|(source, key)| format!("ingest.sources.{source:?}.{key:?}"))
        .or_else(|| SECTIONS.iter().copied().find_map(in_section))
        .unwrap_or_else(|| format!("{name:?}"));
    let is_secret = name.ends_with("token")
        || name.ends_with("password")
        || name.ends_with("secret")
        || key.starts_with("kafka.properties");
    let is_list = value.starts_with('[') && value.ends_with(']') && !is_secret;
    // A JSON string is a TOML string too.
    Ok(Some(format!("{key} = {}", if is_list { value } else { serde_json::to_string(&value)? })))
}

/// Kubernetes gives every pod such variables for each Service whose name starts like ours.
fn is_service_link(name: &str) -> bool {
    name.ends_with("SERVICE_HOST") || name.split('_').any(|word| word == "PORT")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::RecordFormat;

    fn read(file: &str, environment: &[(&str, &str)]) -> Result<Config, String> {
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, file).unwrap();
        let environment =
            environment.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        load(Some(saved.path()), environment, &[("threads", Some("3".to_owned())), ("seed", None)])
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn later_layers_win() {
        let secret = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&secret, "12345\n").unwrap();
        let config = read(
            "\u{feff}seed = 2\r\nthreads = 1\r\n[kafka.properties]\r\n\"sasl.password\" = \"old\"\r\n\"fetch.max.bytes\" = 9",
            &[
                ("WEEKWISE_SEED", "7"),
                ("WEEKWISE_THREADS", "2"),
                ("WEEKWISE_LISTEN", "[::1]:80"),
                ("WEEKWISE_KAFKA_PROPERTIES_SASL_PASSWORD", "[n\"ew]"),
                ("WEEKWISE_KAFKA_SOURCES", r#"[{topic = "log", format = "moodle-log"}]"#),
                ("WEEKWISE_INGEST_TOKEN_FILE", secret.path().to_str().unwrap()),
                ("WEEKWISE_PORT_8080_TCP_ADDR", "192.0.2.1"),
                ("WEEKWISE_SERVICE_HOST", "192.0.2.1"),
            ],
        )
        .unwrap();
        assert_eq!((config.seed, config.threads.unwrap().get(), config.listen.port()), (7, 3, 80));
        assert_eq!(config.kafka.properties["sasl.password"].expose(), "[n\"ew]");
        assert_eq!(config.kafka.properties["fetch.max.bytes"].expose(), "9");
        assert_eq!(config.kafka.sources[0].format, RecordFormat::MoodleLog);
        assert!(!format!("{config:?}").contains("12345"));
        assert_eq!(config.ingest.token.unwrap().expose(), "12345");
    }

    #[test]
    fn an_http_source_takes_its_token_from_a_file_or_a_variable() {
        let secret = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&secret, "12345\n").unwrap();
        let environment = [
            ("WEEKWISE_INGEST_SOURCES_OLD_VLE_TOKEN_FILE", secret.path().to_str().unwrap()),
            ("WEEKWISE_INGEST_SOURCES_B_TOKEN", "[b]"),
            ("WEEKWISE_INGEST_SOURCES_B_FORMATS", r#"["moodle-log"]"#),
        ];
        let config = read("[ingest.sources.old_vle]\nsite = \"north\"", &environment).unwrap();
        assert!(!format!("{config:?}").contains("12345"));
        let sources = config.ingest.sources.iter().map(|(name, it)| {
            (name.as_str(), it.token.as_ref().unwrap().expose(), it.site.as_str(), &*it.formats)
        });
        assert_eq!(
            Vec::from_iter(sources),
            [("b", "[b]", "", &[RecordFormat::MoodleLog][..]), ("old_vle", "12345", "north", &[])]
        );
    }

    #[test]
    fn mistakes_name_their_place() {
        let check = |file, environment: &[(&str, &str)], expected: &[&str]| {
            let error = read(file, environment).unwrap_err();
            assert!(
                expected.iter().all(|part| error.contains(part)) && !error.contains("hunter2"),
                "{error}"
            );
        };
        check("[kafka]\nbroker = \"x\"", &[], &["unknown field `broker`", "brokers"]);
        check("", &[("WEEKWISE_SEEED", "1")], &["WEEKWISE_SEEED", "unknown field"]);
        check("timezone = \"Mars/Olympus\"", &[], &["timezone", "Mars/Olympus"]);
        check("", &[("WEEKWISE_LOG_LEVEL", "warning")], &["WEEKWISE_LOG_LEVEL", "warning"]);
        check("[ingest]\ntoken = \"hunter2", &[], &["line 2"]);
        check("[kafka]\nflags_topic = \"weekwise.events\"", &[], &["named twice"]);
        let source = "[ingest.sources.a]\ntoken = \"hunter2\"";
        check(source, &[("WEEKWISE_INGEST_TOKEN", "hunter2")], &["`ingest.token` and", "the same"]);
        let twin = [("WEEKWISE_INGEST_SOURCES_B_TOKEN", "hunter2")];
        check(source, &twin, &["sources.a.token", "sources.b.token"]);
        check("[ingest.sources.a]\nsite = \"x\"", &[], &["WEEKWISE_INGEST_SOURCES_A_TOKEN"]);
        check(&source.replace(".a]", ".a-b]"), &[], &["\"a-b\"", "underscores"]);
    }

    #[test]
    fn the_example_file_shows_the_defaults() {
        let example = include_str!("../../config/weekwise.toml");
        assert_eq!(read(example, &[]), read("", &[]));
        let uncommented = example.lines().map(|line| line.trim_prefix("#-"));
        read(&uncommented.collect::<Vec<_>>().join("\n"), &[]).unwrap();
    }
}
