//! Sends the simulated events to a daemon over HTTP, as each format's sender would.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use ureq::Agent;
use ureq::http::StatusCode;
use url::Url;

use crate::decode::RecordFormat;
use crate::domain::{Format, Secret};
use crate::outbound::daemon_agent;
use crate::simulate::{SimulatedEvent, University};

/// Each waits for a commit, so it takes many to keep the daemon busy.
const REQUESTS_IN_FLIGHT: usize = 16;
const REQUEST_PATIENCE: Duration = Duration::from_secs(60);
/// A batch that has been put off for this long ends the run.
const RETRY_PATIENCE: Duration = Duration::from_secs(300);

struct Sender<'a> {
    agent: Agent,
    address: String,
    token: &'a Secret,
    format: RecordFormat,
    shape: Shape,
}

/// How a format's sender fills a request.
#[derive(Clone, Copy)]
enum Shape {
    One,
    Array,
    Lines,
}

/// `daemon` is the address under which the ingest routes are. Returns the number of events.
pub(super) fn send(
    university: &University,
    format: RecordFormat,
    daemon: &Url,
    token: &Secret,
) -> Result<u64> {
    let sender = Sender::new(format, daemon, token);
    let failed = || format!("cannot send to {}", daemon.origin().ascii_serialization());
    if format == RecordFormat::MoodleExport {
        let sent =
            university.downloads().map(|(_, text, events)| sender.post(&text).map(|()| events));
        return sent.sum::<Result<u64>>().with_context(failed);
    }
    // A failure takes the events away, which stops the other threads.
    let events = Mutex::new(Some(university.events().fuse()));
    let lock = || events.lock().unwrap_or_else(PoisonError::into_inner);
    let work = || {
        let mut num_events = 0;
        loop {
            let batch = Vec::from_iter(lock().iter_mut().flatten().take(sender.shape.batch_size()));
            if batch.is_empty() {
                return anyhow::Ok(num_events);
            }
            sender.post(&sender.body(&batch)).inspect_err(|_| *lock() = None)?;
            num_events += batch.len() as u64;
        }
    };
    let sent: Result<u64> = thread::scope(|scope| {
        let threads = [(); REQUESTS_IN_FLIGHT].map(|()| scope.spawn(work));
        threads.into_iter().map(|it| it.join().expect("a sender does not panic")).sum()
    });
    sent.with_context(failed)
}

impl<'a> Sender<'a> {
    fn new(format: RecordFormat, daemon: &Url, token: &'a Secret) -> Self {
        let usual = format!("ingest/{}", Format::from(format));
        let (route, shape) = match format {
            RecordFormat::Xapi => ("xapi/statements", Shape::Array),
            RecordFormat::Caliper => (&*usual, Shape::Array),
            RecordFormat::Canvas => (&*usual, Shape::One),
            _ => (&*usual, Shape::Lines),
        };
        let address = format!("{}/{route}", daemon.as_str().trim_end_matches('/'));
        Self {
            agent: daemon_agent(REQUEST_PATIENCE, REQUESTS_IN_FLIGHT),
            address,
            token,
            format,
            shape,
        }
    }

    fn body(&self, batch: &[SimulatedEvent<'_>]) -> Vec<u8> {
        let (is_array, mut body) = (matches!(self.shape, Shape::Array), Vec::new());
        for (index, event) in batch.iter().enumerate() {
            body.extend(is_array.then_some(if index == 0 { b'[' } else { b',' }));
            event.write(self.format, &mut body);
        }
        body.extend(is_array.then_some(b']'));
        body
    }

    fn post(&self, body: &[u8]) -> Result<()> {
        let started = Instant::now();
        loop {
            let mut request = (self.agent.post(&self.address))
                .header("Authorization", format!("Bearer {}", self.token.expose()))
                .content_type(self.shape.content_type());
            if self.format == RecordFormat::Xapi {
                request = request.header("X-Experience-API-Version", "1.0.3");
            }
            let (head, mut answer) = request.send(body)?.into_parts();
            let answer = answer.read_to_string()?;
            let header = |name| head.headers.get(name)?.to_str().ok();
            let pause = header("retry-after").and_then(|it| it.parse().ok()).unwrap_or(1);
            let pause = Duration::from_secs(pause);
            match (head.status, header("weekwise-first-reject")) {
                (_, Some(reject)) => bail!("an event was rejected: {reject}"),
                (StatusCode::OK, None) => return Ok(()),
                (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, None)
                    if pause < RETRY_PATIENCE.saturating_sub(started.elapsed()) =>
                {
                    thread::sleep(pause);
                }
                (status, None) => bail!("the answer was {status}: {:.200}", answer.trim()),
            }
        }
    }
}

impl Shape {
    /// Open edX sends arrays of 100.
    fn batch_size(self) -> usize {
        match self {
            Shape::One => 1,
            Shape::Array => 100,
            Shape::Lines => 1000,
        }
    }

    fn content_type(self) -> &'static str {
        match self {
            Shape::One | Shape::Array => "application/json",
            Shape::Lines => "application/x-ndjson",
        }
    }
}
