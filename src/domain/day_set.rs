//! One student's events on one day, as a set. Writing is set union, so nothing counts twice.

use chrono::NaiveDate;

use super::{CourseId, Event, Fingerprint, Format, Kind, KindCounts, StudentId};

/// A day with more entries than this is a robot's.
pub const MAX_DAY_ENTRIES: usize = 20_000;

const KIND_BITS: u32 = 3;

/// The key of a stored set. The fields are in the store's clustering order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DayKey {
    pub day: NaiveDate,
    pub course: CourseId,
    pub student: StudentId,
    pub format: Format,
}

/// The field order makes "the greater wins" the derived ordering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub fingerprint: Fingerprint,
    pub count: u32,
    pub kind: Kind,
}

/// Entries in fingerprint order, one for each fingerprint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DaySet {
    entries: Vec<Entry>,
    is_robot: bool,
}

/// A set's key and totals: all that reading needs, unless aliases bring two sets together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DayTotals {
    pub key: DayKey,
    pub counts: KindCounts,
}

/// What became of the entries offered to a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Union {
    pub counted: u64,
    pub duplicate: u64,
    pub robot: u64,
    /// Whether the set has to be saved. A duplicate can change it, by being the greater.
    pub has_changed: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("a stored day of events is damaged")]
pub struct CorruptDaySet;

impl Event {
    pub fn into_entry(self, format: Format) -> (DayKey, Entry) {
        let Event { student, course, day, fingerprint, kind, count } = self;
        (DayKey { day, course, student, format }, Entry { fingerprint, count, kind })
    }
}

impl DaySet {
    pub fn add(&mut self, offered: &[Entry]) -> Union {
        let num_offered = offered.len() as u64;
        if self.is_robot {
            return Union { robot: num_offered, ..Union::default() };
        }
        let mut merged = [self.entries.as_slice(), offered].concat();
        // The stable sort finds that the stored entries are in order already.
        merged.sort();
        merged.dedup_by(|greater, kept| {
            let is_repeat = greater.fingerprint == kept.fingerprint;
            if is_repeat {
                *kept = *greater;
            }
            is_repeat
        });
        if merged.len() > MAX_DAY_ENTRIES {
            *self = Self::robot();
            return Union { robot: num_offered, has_changed: true, ..Union::default() };
        }
        let counted = (merged.len() - self.entries.len()) as u64;
        let has_changed = merged != self.entries;
        self.entries = merged;
        Union { counted, duplicate: num_offered - counted, robot: 0, has_changed }
    }

    /// Joins the set that another alias of the same student or course holds for the day.
    pub fn absorb(&mut self, other: &DaySet) {
        if other.is_robot {
            *self = Self::robot();
        }
        self.add(&other.entries);
    }

    pub fn counts(&self) -> KindCounts {
        let mut counts = KindCounts::default();
        for entry in &self.entries {
            counts[entry.kind as usize] += entry.count;
        }
        counts
    }

    /// The stored form of the entries: for each, eight bytes of fingerprint and a varint of
    /// count and kind. No saved set is empty but a robot's, which is how one is recognised.
    pub fn encode_entries(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.entries.len() * 9);
        for entry in &self.entries {
            bytes.extend(entry.fingerprint.0.to_le_bytes());
            write_count(&mut bytes, entry.kind, entry.count);
        }
        bytes
    }

    pub fn decode_entries(mut bytes: &[u8]) -> Result<Self, CorruptDaySet> {
        let mut entries = Vec::with_capacity(bytes.len() / 9);
        while !bytes.is_empty() {
            let (fingerprint, rest) = bytes.split_first_chunk().ok_or(CorruptDaySet)?;
            bytes = rest;
            let (kind, count) = read_count(&mut bytes)?;
            let fingerprint = Fingerprint(u64::from_le_bytes(*fingerprint));
            entries.push(Entry { fingerprint, count, kind });
        }
        Ok(Self { is_robot: entries.is_empty(), entries })
    }

    /// The stored form of the totals: a varint of count and kind for each kind present.
    pub fn encode_counts(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(2 * Kind::ALL.len());
        for (kind, count) in Kind::ALL.into_iter().zip(self.counts()) {
            if count > 0 {
                write_count(&mut bytes, kind, count);
            }
        }
        bytes
    }

    pub fn decode_counts(mut bytes: &[u8]) -> Result<KindCounts, CorruptDaySet> {
        let mut counts = KindCounts::default();
        while !bytes.is_empty() {
            let (kind, count) = read_count(&mut bytes)?;
            counts[kind as usize] = count;
        }
        Ok(counts)
    }

    fn robot() -> Self {
        Self { entries: Vec::new(), is_robot: true }
    }
}

fn write_count(bytes: &mut Vec<u8>, kind: Kind, count: u32) {
    let packed = u64::from(count) << KIND_BITS | kind as u64;
    leb128::write::unsigned(bytes, packed).expect("writing to a vector cannot fail");
}

fn read_count(bytes: &mut &[u8]) -> Result<(Kind, u32), CorruptDaySet> {
    let packed = leb128::read::unsigned(bytes).map_err(|_| CorruptDaySet)?;
    let kind = Kind::ALL.get((packed % (1 << KIND_BITS)) as usize).ok_or(CorruptDaySet)?;
    Ok((*kind, u32::try_from(packed >> KIND_BITS).map_err(|_| CorruptDaySet)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::domain::{MAX_EVENT_COUNT, Site};

    fn entry(fingerprint: u64, count: u32) -> Entry {
        Entry { fingerprint: Fingerprint(fingerprint), count, kind: Kind::Forum }
    }

    fn entries() -> impl Strategy<Value = Vec<Entry>> {
        let entry = (0..30u64, 1..=MAX_EVENT_COUNT, 0..7usize).prop_map(|(id, count, kind)| {
            Entry { fingerprint: Fingerprint(id), count, kind: Kind::ALL[kind] }
        });
        proptest::collection::vec(entry, 1..60)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn order_batching_and_repeats_do_not_matter(offered in entries(), batch in 1..10usize) {
            let mut at_once = DaySet::default();
            let union = at_once.add(&offered);
            prop_assert_eq!(union.counted + union.duplicate, offered.len() as u64);

            let mut backwards = DaySet::default();
            let counted: u64 = offered.rchunks(batch).map(|part| backwards.add(part).counted).sum();
            prop_assert_eq!(counted, union.counted);
            prop_assert!(!backwards.add(&offered).has_changed);
            prop_assert_eq!(backwards, at_once);
        }

        #[test]
        fn a_set_survives_storage(offered in entries()) {
            let mut set = DaySet::default();
            set.add(&offered);
            prop_assert_eq!(DaySet::decode_counts(&set.encode_counts()).unwrap(), set.counts());
            prop_assert_eq!(DaySet::decode_entries(&set.encode_entries()).unwrap(), set);
        }
    }

    #[test]
    fn the_greater_of_two_entries_wins() {
        let mut set = DaySet::default();
        set.add(&[entry(1, 2)]);
        let union = set.add(&[entry(1, 5), entry(1, 3)]);
        assert_eq!(union, Union { counted: 0, duplicate: 2, robot: 0, has_changed: true });
        assert_eq!(set.counts()[Kind::Forum as usize], 5);
    }

    #[test]
    fn a_robots_day_stays_empty_for_good() {
        let full: Vec<Entry> = (0..MAX_DAY_ENTRIES as u64).map(|id| entry(id, 1)).collect();
        let mut set = DaySet::default();
        assert_eq!(set.add(&full).counted, 20_000);
        assert_eq!(set.add(&[entry(u64::MAX, 1)]).robot, 1);

        let mut reloaded = DaySet::decode_entries(&set.encode_entries()).unwrap();
        assert_eq!(reloaded.add(&[entry(3, 1)]).robot, 1);
        assert_eq!(reloaded.counts(), [0; 7]);
    }

    #[test]
    fn the_stored_bytes_are_fixed() {
        let fingerprint = Fingerprint::of_site(&Site::default()).and("e-1");
        let mut set = DaySet::default();
        set.add(&[Entry { fingerprint, count: 20, kind: Kind::Quiz }]);
        assert_eq!(set.encode_counts(), [0xa3, 0x01]);
        assert_eq!(
            set.encode_entries(),
            [0xc4, 0x2, 0x20, 0x51, 0x33, 0xb2, 0xb7, 0x66, 0xa3, 0x01]
        );
    }
}
