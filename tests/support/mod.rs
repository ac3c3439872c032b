//! Runs the binary as a user would, in a folder of its own.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_weekwise");
const PATIENCE: Duration = Duration::from_secs(120);
/// The daemon promises to end this soon after SIGTERM.
const STOP_PATIENCE: Duration = Duration::from_secs(15);

pub struct Workspace {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

/// Killed when dropped.
pub struct Daemon {
    child: Child,
    log: PathBuf,
    pub url: String,
}

impl Workspace {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        Self { folder, variables: Vec::new() }.with("TIMEZONE", "Europe/London")
    }

    /// Sets `WEEKWISE_<name>` for every command.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((format!("WEEKWISE_{name}"), value.to_string()));
        self
    }

    pub fn with_quick_search(self) -> Self {
        self.with("ANALYSIS_RUNS", 3)
            .with("ANALYSIS_EVALUATIONS", 60)
            .with("ANALYSIS_OUTER_FOLDS", 2)
            .with("ANALYSIS_FLAG_RUNS", 1)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The default store, for what no command can do or show.
    pub fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("weekwise.db")).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("WEEKWISE_")) {
            command.env_remove(name);
        }
        command.current_dir(&self.folder).envs(self.variables.clone()).stdin(Stdio::null());
        command
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, message: &str) {
        let Output { status: found, stderr, .. } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&stderr);
        assert!(
            found.code() == Some(status) && stderr.contains(message),
            "{arguments}: {found}: {stderr}"
        );
    }

    pub fn import(&self, table: &str, csv: &str) {
        self.write("table.csv", csv);
        self.run(&format!("import {table} table.csv"));
    }

    /// The sum of a course's weekly vectors.
    pub fn events_in(&self, course: &str) -> u64 {
        let vectors = self.run(&format!("weeks {course}"));
        vectors
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(2).unwrap().parse::<u64>().unwrap())
            .sum()
    }

    pub fn serve(&self, arguments: &str) -> Daemon {
        Daemon::start(
            self.command(&format!("serve --listen 127.0.0.1:0 {arguments}")),
            &self.path("daemon.log"),
        )
    }

    /// One of several daemons, each with its own log.
    pub fn replica(&self, number: usize) -> Daemon {
        let log = self.path(&format!("replica-{number}.log"));
        Daemon::start(self.command("serve --listen 127.0.0.1:0"), &log)
    }
}

impl Daemon {
    pub fn start(mut command: Command, log: &Path) -> Self {
        let child =
            command.stdout(Stdio::null()).stderr(File::create(log).unwrap()).spawn().unwrap();
        let mut daemon = Self { child, log: log.to_owned(), url: String::new() };
        daemon.url = daemon.word_after("listening on ");
        daemon
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for `text` to be logged, and gives the word that follows it.
    #[track_caller]
    pub fn word_after(&self, text: &str) -> String {
        let word =
            || Some(self.log().split_once(text)?.1.split_once([' ', '\n', '"'])?.0.to_owned());
        self.until(text, || word().is_some());
        word().unwrap()
    }

    #[track_caller]
    pub fn until_logged(&self, text: &str) {
        self.until(text, || self.log().contains(text));
    }

    #[track_caller]
    pub fn until(&self, what: &str, mut is_met: impl FnMut() -> bool) {
        let started = Instant::now();
        while !is_met() {
            let log = self.log();
            assert!(
                started.elapsed() < PATIENCE
                    && !log.contains("\nerror: ")
                    && !log.starts_with("error: "),
                "waited in vain for {what}:\n{log}"
            );
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, String) {
        let request =
            headers.iter().fold(agent().get(format!("{}{path}", self.url)), |it, (name, value)| {
                it.header(*name, *value)
            });
        answer(request.call().unwrap())
    }

    /// The cookie of a new session, from the link that `sign-in` prints with these arguments.
    pub fn session(&self, space: &Workspace, arguments: &str) -> String {
        let link = space.run(&format!("sign-in {arguments}"));
        let path = &link.trim()[link.find("/sign-in").unwrap()..];
        let entered = agent().get(format!("{}{path}", self.url)).call().unwrap();
        entered.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
    }

    pub fn post(&self, path: &str, token: &str, body: &[u8]) -> (u16, String) {
        let request = agent()
            .post(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {token}"));
        answer(request.send(body).unwrap())
    }

    /// The sum of the series of `name` whose labels hold all of `labels`, if there are any.
    pub fn metric(&self, name: &str, labels: &[&str]) -> Option<f64> {
        let (_, text) = self.get("/metrics", &[]);
        let series = text.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let matching = series.filter(|line| labels.iter().all(|label| line.contains(label)));
        matching
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .reduce(|a, b| a + b)
    }

    #[track_caller]
    pub fn until_metric(&self, name: &str, labels: &[&str], value: f64) {
        self.until(&format!("{name}{labels:?} = {value}"), || {
            self.metric(name, labels) == Some(value)
        });
    }

    #[track_caller]
    pub fn until_caught_up(&self) {
        self.until("Kafka to be caught up", || {
            self.get("/readyz", &[]).1.contains("kafka: caught up")
        });
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends SIGTERM, and expects a clean exit in time.
    pub fn stop(mut self) {
        let started = Instant::now();
        signal("TERM", self.pid());
        let status = retry("the daemon to end", || self.child.try_wait().unwrap());
        let took = started.elapsed();
        assert!(
            status.success() && took < STOP_PATIENCE,
            "{status} after {took:?}: {}",
            self.log()
        );
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stdout = String::from_utf8(stdout).unwrap();
    assert!(
        status.success(),
        "{command:?}: {status}\n{stdout}{}",
        String::from_utf8_lossy(&stderr)
    );
    stdout
}

/// Signals a process that the tests started. One that has ended needs no signal.
pub fn signal(name: &str, pid: u32) {
    Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output().unwrap();
}

#[track_caller]
pub fn retry<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .build()
        .into()
}

fn answer(mut response: ureq::http::Response<ureq::Body>) -> (u16, String) {
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}
