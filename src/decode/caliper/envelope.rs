//! The envelope in which a sensor sends its records.

use super::Record;
use crate::decode::json::{self, Item, List, Raw, Text, fields};
use crate::decode::{Decoder, Emit, Unreadable, parse, trim};

/// The values of `dataVersion` that can be read.
pub const CALIPER_VERSIONS: [&str; 2] =
    ["http://purl.imsglobal.org/ctx/caliper/v1p1", "http://purl.imsglobal.org/ctx/caliper/v1p2"];

/// The records of an envelope.
pub(in crate::decode) type Data<'a> = List<Item<'a, Record<'a>>>;

/// Why a body is not what a Caliper endpoint takes. It never quotes the body.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadEnvelope {
    /// Over HTTP, 400.
    #[error("the body must be a Caliper envelope: {0}")]
    Malformed(String),
    /// Over HTTP, 422.
    #[error("`dataVersion` {UNSUPPORTED}")]
    UnsupportedVersion,
}

const UNSUPPORTED: &str = "must be that of Caliper 1.1 or 1.2";

fields! {
    /// Nothing is done with `sensor` and `sendTime`, so no event is lost for want of them.
    struct Envelope<'a> {
        data_version: Text<'a> = "dataVersion",
        data: List<Raw<'a>>,
    }
}

/// Checks that a body is an envelope, or an array, as Open edX sends, with at least one sound
/// envelope. It only skims the records inside, so an envelope with bad events passes.
pub fn check_envelopes(body: &[u8]) -> Result<(), BadEnvelope> {
    let body = trim(body);
    if !body.starts_with(b"[") {
        return check_envelope(body);
    }
    let mut checks =
        json::read::<List<Raw>>(body)?.into_iter().flatten().map(|it| check_envelope(it.0));
    let first = checks.next().unwrap_or(Ok(()));
    first.or_else(|problem| checks.find(Result::is_ok).unwrap_or(Err(problem)))
}

/// Decodes each record of `envelope`, whose fields have been read.
pub(in crate::decode) fn open_envelope(
    decoder: &Decoder,
    envelope: &[u8],
    data: &Data<'_>,
    version: &str,
    emit: Emit<'_>,
) {
    let Some(records) = data.as_ref() else { return emit(envelope, Err(no_data())) };
    let is_readable = version.is_empty() || is_supported(version);
    for Item { text, read_ahead } in records {
        let decoded = match read_ahead {
            _ if !is_readable => Err(Unreadable::bad_value("dataVersion", UNSUPPORTED)),
            Some(event) => decoder.caliper_event(event, text),
            None => decoder.json(text),
        };
        emit(text, decoded);
    }
}

impl From<Unreadable> for BadEnvelope {
    fn from(unreadable: Unreadable) -> Self {
        Self::Malformed(unreadable.cause)
    }
}

fn check_envelope(text: &[u8]) -> Result<(), BadEnvelope> {
    parse(text, |Envelope { data_version, data }| {
        if data_version.is_empty() {
            return Err(Unreadable::missing("dataVersion").into());
        }
        if !is_supported(data_version) {
            return Err(BadEnvelope::UnsupportedVersion);
        }
        if data.is_some() { Ok(()) } else { Err(no_data().into()) }
    })?
}

fn no_data() -> Unreadable {
    Unreadable::malformed("the envelope's `data` is not an array")
}

/// A profile's context, such as `v1p1/ToolLaunchProfile-extension`, counts as its version.
fn is_supported(version: &str) -> bool {
    let mut rests = CALIPER_VERSIONS.iter().filter_map(|known| version.strip_prefix(known));
    rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
}
