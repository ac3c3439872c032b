//! The time of a record.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;

use super::scalar::Scalar;
use super::{Decoder, Unreadable};
use crate::domain::RejectReason;

/// 1990-01-01. Anything earlier is a zero or some other number, not a time.
const EARLIEST_SECOND: i64 = 631_152_000;
const MAX_SECONDS_AHEAD: i64 = TimeDelta::days(2 * 366).num_seconds();
/// As seconds this is the year 5138 and as milliseconds 1973, so the two cannot be confused.
const SMALLEST_MILLISECONDS: f64 = 1e11;

impl Decoder {
    pub(super) fn time(&self, field: &str, value: &Scalar) -> Result<DateTime<Utc>, Unreadable> {
        self.time_in(self.zone, field, value)
    }

    /// `zone` is that of a time with no offset.
    pub(super) fn time_in(
        &self,
        zone: Tz,
        field: &str,
        value: &Scalar,
    ) -> Result<DateTime<Utc>, Unreadable> {
        let bad_time = |problem: &str| Unreadable {
            reason: RejectReason::BadTime,
            cause: format!("`{field}` {problem}"),
        };
        if value.is_absent() {
            return Err(Unreadable::missing(field));
        }
        let as_standard = value.text().and_then(|text| DateTime::parse_from_rfc3339(text).ok());
        let time = as_standard.map(|time| time.to_utc()).or_else(|| match value.number() {
            Some(number) => from_epoch(number),
            None => from_text(value.text()?, zone),
        });
        match time {
            None => Err(bad_time(
                "must be Unix time or have the year first, like 2026-03-02T10:30:05Z; \
                 02/03/2026 could be either of two days",
            )),
            Some(time) if time.timestamp() < EARLIEST_SECOND => Err(bad_time("is before 1990")),
            Some(time) if time.timestamp() > self.now.timestamp() + MAX_SECONDS_AHEAD => {
                Err(bad_time("is over two years ahead"))
            }
            Some(time) => Ok(time),
        }
    }
}

fn from_epoch(number: f64) -> Option<DateTime<Utc>> {
    let milliseconds = if number < SMALLEST_MILLISECONDS { number * 1000.0 } else { number };
    DateTime::from_timestamp_millis(milliseconds as i64)
}

fn from_text(text: &str, zone: Tz) -> Option<DateTime<Utc>> {
    let text = text
        .to_ascii_uppercase()
        .replace("UTC", "Z")
        .replace("GMT", "Z")
        .replace('T', " ")
        .replace('/', "-");
    for layout in [
        "%Y-%m-%d %H:%M:%S%.f",
        "%Y-%m-%d %H:%M",
        "%Y%m%d %H%M%S",
        "%Y-%m-%d %I:%M:%S %p",
        "%Y-%m-%d %I:%M %p",
    ] {
        if let Ok(time) = DateTime::parse_from_str(&text, &format!("{layout} %#z")) {
            return Some(time.to_utc());
        }
        if let Ok(local) = NaiveDateTime::parse_from_str(&text, layout) {
            return from_local(local, zone);
        }
    }
    from_local(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN), zone)
}

/// An hour that repeats is read as its first pass, and one that was skipped as the next hour.
pub(super) fn from_local(local: NaiveDateTime, zone: Tz) -> Option<DateTime<Utc>> {
    let resolve = |local: NaiveDateTime| zone.from_local_datetime(&local).earliest();
    let time =
        resolve(local).or_else(|| resolve(local.checked_add_signed(TimeDelta::hours(1))?))?;
    Some(time.to_utc())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::RecordFormat;
    use crate::decode::testing::decoder;

    fn read(text: &str) -> Result<String, String> {
        let time = decoder(RecordFormat::Native).time("time", &Scalar::Text(text.into()));
        time.map(|time| time.format("%F %T").to_string()).map_err(|unreadable| unreadable.cause)
    }

    #[test]
    fn every_spelling_of_a_moment_agrees() {
        for text in [
            "2026-07-01T09:30:00Z",
            "2026-07-01T15:00:00+05:30",
            "2026-07-01 09:30:00+00",
            "2026-07-01T11:30+0200",
            "2026-07-01 09:30:00 UTC",
            "2026-07-01T10:30:00.0000000",
            "2026-07-01 09:30:00 GMT",
            "20260701T093000Z",
            "2026/7/1 10:30",
            "2026-07-01 10:30 am",
            "1782898200",
            "1782898200000",
        ] {
            assert_eq!(read(text).as_deref(), Ok("2026-07-01 09:30:00"), "{text}");
        }
    }

    #[test]
    fn local_times_around_a_clock_change_keep_their_day() {
        assert_eq!(read("2026-03-29 01:30").unwrap(), "2026-03-29 01:30:00");
        assert_eq!(read("2026-10-25 01:30").unwrap(), "2026-10-25 00:30:00");
        // Santiago skips midnight itself.
        let time = from_text("2026-09-06", chrono_tz::America::Santiago).unwrap();
        assert_eq!(
            time.with_timezone(&chrono_tz::America::Santiago).to_string(),
            "2026-09-06 01:00:00 -03"
        );
    }

    #[test]
    fn doubtful_times_are_refused() {
        assert!(read("02/03/2026 10:30").unwrap_err().contains("year first"));
        assert!(read("02/03/26 10:30").is_err());
        assert!(read("0").unwrap_err().contains("before 1990"));
        assert!(read("2099-01-01T00:00:00Z").unwrap_err().contains("ahead"));
    }
}
