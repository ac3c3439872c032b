//! The parts of a statement that are read, as they are sent.

use crate::decode::json::{Item, List, Objects, Optional, Text, fields};
use crate::decode::scalar::Scalar;

fields! {
    /// A statement's fields and its envelopes' together, so that one pass reads any of them.
    pub(super) struct Statement<'a> {
        pub id: Text<'a>,
        pub object_type: Text<'a> = "objectType",
        pub actor: Agent<'a>,
        pub verb: Verb<'a>,
        pub object: Activity<'a>,
        pub result: Scored<'a>,
        pub context: Context<'a>,
        pub timestamp: Scalar<'a>,
        pub stored: Scalar<'a>,

        /// A page of a record store's answer.
        pub statements: List<Item<'a, Statement<'a>>>,
        /// Learning Locker's full document.
        pub statement: Optional<Statement<'a>>,
        pub voided: Scalar<'a>,
    }
}

fields! {
    pub(super) struct Agent<'a> {
        pub object_type: Text<'a> = "objectType",
        pub account: Account<'a>,
        pub mbox: Text<'a>,
        pub mbox_sha1sum: Text<'a>,
        pub openid: Text<'a>,
    }
}

fields! {
    pub(super) struct Account<'a> {
        pub name: Scalar<'a>,
    }
}

fields! {
    pub(super) struct Verb<'a> {
        pub id: Text<'a>,
    }
}

fields! {
    pub(super) struct Activity<'a> {
        /// An object that is a person or a sub-statement has none.
        pub id: Text<'a>,
        pub definition: Definition<'a>,
    }
}

fields! {
    pub(super) struct Definition<'a> {
        pub class: Text<'a> = "type",
    }
}

fields! {
    pub(super) struct Scored<'a> {
        pub score: Score<'a>,
    }
}

fields! {
    pub(super) struct Score<'a> {
        raw: Scalar<'a>,
        min: Scalar<'a>,
        max: Scalar<'a>,
        scaled: Scalar<'a>,
    }
}

fields! {
    pub(super) struct Context<'a> {
        pub activities: ContextActivities<'a> = "contextActivities",
        pub instructor: Agent<'a>,
        pub extensions: Extensions<'a>,
    }
}

fields! {
    pub(super) struct ContextActivities<'a> {
        pub parent: Objects<Activity<'a>>,
        pub grouping: Objects<Activity<'a>>,
    }
}

fields! {
    /// Learning Locker's database writes the dots of a key as `&46;`.
    pub(super) struct Extensions<'a> {
        pub moodle: MoodleInfo<'a> =
            "http://lrs.learninglocker.net/define/extensions/info"
            | "http://lrs&46;learninglocker&46;net/define/extensions/info",
        pub openedx_version: Text<'a> =
            "https://w3id.org/xapi/openedx/extension/transformer-version"
            | "https://w3id&46;org/xapi/openedx/extension/transformer-version",
    }
}

fields! {
    pub(super) struct MoodleInfo<'a> {
        pub event_name: Text<'a>,
    }
}

impl Verb<'_> {
    pub fn word(&self) -> &str {
        last_word(&self.id)
    }
}

impl Activity<'_> {
    pub fn type_word(&self) -> &str {
        last_word(&self.definition.class)
    }
}

impl Score<'_> {
    /// Out of 100 where the range is known. `scaled` comes second, because some senders spread it
    /// from 0 to 1 and Moodle from -1 to 1. Moodle's score for no mark lies below the minimum.
    pub fn mark(&self) -> Option<f64> {
        let min = self.min.number().unwrap_or(0.0);
        let mark = match (self.raw.number(), self.max.number(), self.scaled.number()) {
            (Some(raw), Some(max), _) => 100.0 * (raw - min) / (max - min),
            (_, _, Some(scaled)) => 100.0 * scaled.max(0.0),
            (raw, ..) => raw?,
        };
        Some(mark).filter(|mark| mark.is_finite() && *mark >= 0.0)
    }
}

/// Vocabularies overlap, and mostly agree on what the end of an IRI means.
fn last_word(iri: &str) -> &str {
    let iri = iri.trim_end_matches('/');
    &iri[memchr::memrchr3(b'/', b'#', b':', iri.as_bytes()).map_or(0, |at| at + 1)..]
}
