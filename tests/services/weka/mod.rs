//! Weka, in a Java process of its own.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use weekwise::learn::{ColumnKind, Dataset};

pub struct Weka {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Weka {
    /// `jars` is the folder of the jars that `pom.xml` lists.
    pub fn start(jars: &Path) -> Self {
        let mut process = Command::new("java")
            .env("WEKA_HOME", jars.join("home"))
            // Without this, Weka warns that it finds no native linear algebra.
            .arg("-Dcom.github.fommil.netlib.ARPACK=com.github.fommil.netlib.F2jARPACK")
            .args(["-XX:+UseSerialGC", "-cp"])
            .arg(jars.join("*"))
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/services/weka/Oracle.java"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("running Weka needs a JDK, version 17 or later");
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self { process, answers }
    }

    /// Makes this the table that later requests are about.
    pub fn load(&mut self, data: &Dataset) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, arff(data)).unwrap();
        assert_eq!(self.ask::<usize>(&format!("load {}", file.path().display())), data.num_rows());
    }

    /// `Oracle.java` describes the requests.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &str) -> T {
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap_or_else(|_| panic!("Weka failed on {request:?}"))
    }
}

impl Drop for Weka {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

/// Columns and values go by number, so that nothing needs quoting.
fn arff(data: &Dataset) -> String {
    let levels = |count: usize| {
        format!("{{{}}}", Vec::from_iter((0..count).map(|level| level.to_string())).join(","))
    };
    let mut text = "@relation table\n".to_owned();
    for (index, column) in data.columns.iter().enumerate() {
        let kind = match &column.kind {
            ColumnKind::Numeric => "numeric".to_owned(),
            ColumnKind::Nominal(names) => levels(names.len()),
        };
        writeln!(text, "@attribute x{index} {kind}").unwrap();
    }
    writeln!(text, "@attribute class {}\n@data", levels(data.classes.len())).unwrap();
    for row in 0..data.num_rows() {
        for value in data.row(row) {
            if value.is_nan() { text += "?," } else { write!(text, "{value},").unwrap() }
        }
        writeln!(text, "{},{{{}}}", data.labels[row], data.weights[row]).unwrap();
    }
    text
}
