//! Tells equal rows apart, in files whose rows have no id.

use crate::domain::Fingerprint;

/// Numbers the equal rows of one file. The file then gives the same set of fingerprints in any row
/// order, so each row counts once however often the file is imported.
#[derive(Debug, Default)]
pub struct Occurrences {
    seen: foldhash::HashSet<Fingerprint>,
    /// Kept apart because most rows never repeat, and a set takes half the memory of a map.
    repeats: foldhash::HashMap<Fingerprint, i64>,
}

impl Occurrences {
    /// Adds to the fingerprint of a row's fields how many equal rows came before it. The first
    /// keeps its own, so that it meets the same event sent as JSON.
    pub fn number(&mut self, fields: Fingerprint) -> Fingerprint {
        if self.seen.insert(fields) {
            return fields;
        }
        let earlier = self.repeats.entry(fields).or_default();
        *earlier += 1;
        fields.and_number(*earlier)
    }
}
