//! Where to start reading a partition. A pure decision, so that every case can be tested.

use crate::config::OnGap;
use crate::domain::{Format, Site};
use crate::store::Position;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// At the stored position.
    Continue(i64),
    /// At the beginning of a partition that we have never read.
    New,
    /// At the beginning again, for this reason. Fingerprints absorb the repeats.
    Reread(&'static str),
    /// At the beginning, though this many offsets were deleted unread.
    AfterGap(i64),
}

/// Records that were rejected under a wrong format get a second reading once it is put right.
pub(super) fn generation(topic_id: &str, format: Format, site: &Site) -> String {
    format!("{topic_id} {format} {}", site.as_str())
}

/// `low` and `high` are the partition's first and next offsets.
pub(super) fn decide(
    stored: Option<&Position>,
    generation: &str,
    (low, high): (i64, i64),
    on_gap: OnGap,
) -> Result<Start, String> {
    let Some(stored) = stored else { return Ok(Start::New) };
    let next = stored.next;
    if stored.generation.split(' ').next() != generation.split(' ').next() {
        return Ok(Start::Reread("the topic was re-created"));
    }
    match on_gap {
        _ if next >= low && stored.generation != generation => {
            Ok(Start::Reread("the topic's format or site has changed"))
        }
        _ if (low..=high).contains(&next) => Ok(Start::Continue(next)),
        OnGap::Resume if next < low => Ok(Start::AfterGap(low - next)),
        OnGap::Resume => Ok(Start::Reread("the partition was truncated")),
        OnGap::Stop if next < low => Err(format!(
            "offsets {next} to {} were deleted before they were read; import those events from the LMS, \
             then start once with kafka.on_gap = \"resume\"",
            low - 1
        )),
        OnGap::Stop => Err(format!(
            "it ends at offset {high}, before the stored position {next}, so it was truncated; \
             start once with kafka.on_gap = \"resume\" to read it again"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(generation: &str, range: (i64, i64), on_gap: OnGap) -> Result<Start, String> {
        let stored = Position { topic: "t".into(), partition: 0, generation: "a".into(), next: 10 };
        decide(Some(&stored), generation, range, on_gap)
    }

    #[test]
    fn a_position_in_range_is_continued() {
        assert_eq!(start("a", (10, 10), OnGap::Stop), Ok(Start::Continue(10)));
        assert_eq!(decide(None, "a", (5, 9), OnGap::Stop), Ok(Start::New));
    }

    #[test]
    fn a_re_created_topic_is_read_again_even_if_it_has_outgrown_the_position() {
        assert!(matches!(start("b", (0, 99), OnGap::Stop), Ok(Start::Reread(_))));
    }

    #[test]
    fn a_new_format_reads_the_topic_again_but_hides_no_gap() {
        assert!(matches!(start("a native ", (0, 20), OnGap::Stop), Ok(Start::Reread(_))));
        assert!(start("a native ", (15, 20), OnGap::Stop).is_err());
    }

    #[test]
    fn a_position_out_of_range_needs_the_operators_consent() {
        assert!(
            start("a", (15, 20), OnGap::Stop)
                .unwrap_err()
                .starts_with("offsets 10 to 14 were deleted")
        );
        assert!(start("a", (0, 9), OnGap::Stop).unwrap_err().contains("truncated"));
        assert_eq!(start("a", (15, 20), OnGap::Resume), Ok(Start::AfterGap(5)));
        assert!(matches!(start("a", (0, 9), OnGap::Resume), Ok(Start::Reread(_))));
    }
}
