//! What each rule must and must not fire on.
//!
//! A series is its name without `weekwise_`, any labels, and a value, or `start+step` a minute.
//! Course gauges are of course C in module M unless they say otherwise. Every replica reports a
//! series, unless it is marked `once`. The clock starts at zero.

pub struct Case {
    pub rule: &'static str,
    pub about: &'static str,
    /// Groups of series, separated by commas.
    pub series: &'static [&'static str],
    /// The labels and the summary of the one alert that fires.
    pub alert: Option<(&'static str, &'static str)>,
    /// When to look, if not just after the rule's wait.
    pub minute: Option<u32>,
}

const fn quiet(rule: &'static str, about: &'static str, series: &'static [&'static str]) -> Case {
    Case { rule, about, series, alert: None, minute: None }
}

const fn fires(
    rule: &'static str,
    series: &'static [&'static str],
    labels: &'static str,
    summary: &'static str,
) -> Case {
    Case { rule, about: summary, series, alert: Some((labels, summary)), minute: None }
}

const COURSE: &str = "course=C module=M";
const LARGE: &str = "course_students 400, course_flags_held 0";
const TINY: &str = "course_students 12, course_flags_held 0";
const HELD: &str = "course_students 400, course_flags_held 1";
const EXPECTED: &str = "course_expected_at_risk_ratio 0.4, course_usual_at_risk_ratio 0.3";
const AWAY: &str = "course_absent_ratio 0.4, course_usual_absent_ratio 0.1";
const MANY_HIGH: &str = "course_at_risk_ratio 0.4, course_flags band=high 160";
const NO_MODEL: &str = "course_has_model 0, course_week 5";
const RISEN: &str = "course_at_risk_ratio 0.375, course_previous_at_risk_ratio 0.125";
const COLLAPSED: &str = "course_activity_ratio 0";
const FLOWING: &str = "kafka_up 1, store_writable 1, kafka_lag_records topic=t 40, \
    source_last_seen_timestamp_seconds source=kafka/t 0+60";
const SILENT: &str = "source_last_seen_timestamp_seconds source=kafka/t -50000";
const FOUR_QUIET: &str = "course_activity_ratio course=D 0.2, course_activity_ratio course=E 0.2, \
    course_activity_ratio course=F 0.2, course_activity_ratio course=G 0.2";
const FOUR_BUSY: &str = "course_activity_ratio course=D 1, course_activity_ratio course=E 1, \
    course_activity_ratio course=F 1, course_activity_ratio course=G 1";
const COUNTING: &str = "records_total format=native result=counted 0+950";

/// A rule's first quiet case is also the other install's, in all of that rule's cases.
#[rustfmt::skip]
pub const CASES: &[Case] = &[
    fires("CohortAtRiskHigh", &[LARGE, EXPECTED], COURSE,
        "C: 40% are expected to fail or withdraw, which is high for M"),
    quiet("CohortAtRiskHigh", "a module that is always hard",
        &[LARGE, "course_expected_at_risk_ratio 0.62, course_usual_at_risk_ratio 0.6"]),
    quiet("CohortAtRiskHigh", "a tiny class", &[TINY, EXPECTED]),
    quiet("CohortAtRiskHigh", "held flags", &[HELD, EXPECTED]),
    quiet("CohortAtRiskHigh", "no model", &[LARGE, "course_usual_at_risk_ratio 0.1", MANY_HIGH]),

    fires("CohortAbsenceHigh", &[LARGE, AWAY], COURSE,
        "C: 40% of the class has been away for two weeks, which is high for M"),
    quiet("CohortAbsenceHigh", "a module that is always like this",
        &[LARGE, "course_absent_ratio 0.45, course_usual_absent_ratio 0.4"]),
    quiet("CohortAbsenceHigh", "a tiny class", &[TINY, AWAY]),
    quiet("CohortAbsenceHigh", "held flags", &[HELD, AWAY]),

    fires("CohortDisengaged", &[LARGE, MANY_HIGH, NO_MODEL], COURSE,
        "C: 40% of the class is in the high band of the engagement score"),
    quiet("CohortDisengaged", "a model", &[LARGE, MANY_HIGH, "course_has_model 1, course_week 5"]),
    quiet("CohortDisengaged", "week 1", &[LARGE, MANY_HIGH, "course_has_model 0, course_week 1"]),
    quiet("CohortDisengaged", "held flags", &[HELD, MANY_HIGH, NO_MODEL]),
    quiet("CohortDisengaged", "an ordinary share",
        &[LARGE, NO_MODEL, "course_at_risk_ratio 0.15, course_flags band=high 60"]),
    quiet("CohortDisengaged", "a tiny class",
        &[TINY, NO_MODEL, "course_at_risk_ratio 0.42, course_flags band=high 5"]),

    fires("CohortAtRiskRising", &[LARGE, RISEN, "course_week 5"], COURSE,
        "C: another 25% of the class is in the high band since last week"),
    quiet("CohortAtRiskRising", "high but steady",
        &[LARGE, "course_at_risk_ratio 0.55, course_previous_at_risk_ratio 0.5, course_week 5"]),
    quiet("CohortAtRiskRising", "a tiny class", &[TINY, RISEN, "course_week 5"]),
    quiet("CohortAtRiskRising", "held flags", &[HELD, RISEN, "course_week 5"]),
    quiet("CohortAtRiskRising", "the first weeks", &[LARGE, RISEN, "course_week 2"]),

    fires("CohortActivityCollapsed", &[COLLAPSED, FOUR_BUSY, FLOWING], COURSE,
        "C: activity in the last seven days is 0% of the usual"),
    fires("CohortActivityCollapsed", &["course_activity_ratio 0.3"], COURSE,
        "C: activity in the last seven days is 30% of the usual"),
    quiet("CohortActivityCollapsed", "ingest is behind", &[COLLAPSED, "kafka_lag_records topic=t 50000"]),
    quiet("CohortActivityCollapsed", "an ordinary dip", &["course_activity_ratio 0.7", FLOWING]),
    quiet("CohortActivityCollapsed", "Kafka is down", &[COLLAPSED, "kafka_up 0"]),
    quiet("CohortActivityCollapsed", "commits fail", &[COLLAPSED, "store_writable 0"]),
    quiet("CohortActivityCollapsed", "a source is silent", &[COLLAPSED, SILENT]),
    quiet("CohortActivityCollapsed", "a holiday", &[COLLAPSED, FOUR_QUIET, FLOWING]),

    fires("MostCoursesQuiet", &[COLLAPSED, FOUR_QUIET], "",
        "The median course has 20% of its usual activity: a holiday, or missing events"),
    quiet("MostCoursesQuiet", "one course", &[COLLAPSED, FOUR_BUSY]),
    quiet("MostCoursesQuiet", "too few courses to tell", &[FOUR_QUIET]),

    fires("SourceSilent", &[SILENT, "course_info 1"], "source=kafka/t",
        "Nothing has come from kafka/t for 14h 10m 20s"),
    quiet("SourceSilent", "a night",
        &["source_last_seen_timestamp_seconds source=kafka/t -30000, course_info 1"]),
    quiet("SourceSilent", "no course is running", &[SILENT]),

    fires("RecordsRejected", &[COUNTING, "records_total format=native result=rejected 0+50"],
        "format=native", "5% of the last hour's native records could not be read"),
    quiet("RecordsRejected", "a small share", &[COUNTING, "records_total format=native result=rejected 0+5"]),
    quiet("RecordsRejected", "a few records", &["records_total format=native result=rejected 0+0.2"]),

    fires("UnknownCourse", &["unknown_course_students lms_id=77 35"], "lms_id=77",
        "35 students a day are active in 77, which no course covers"),
    quiet("UnknownCourse", "every id is covered", &["course_info 1"]),

    fires("OutcomesMissing", &["course_outcomes_missing 1, course_outcomes_missing course=D 1"], "",
        "Courses that ended over six weeks ago and have no outcomes: 2"),
    quiet("OutcomesMissing", "all are in", &["course_info 1"]),

    fires("CoursesUnscored", &["course_state state=unscored 1, course_week 1"], "",
        "Running courses whose students have no flags: 1"),
    quiet("CoursesUnscored", "scored", &["course_state state=unscored 0, course_week 4"]),
    quiet("CoursesUnscored", "week 1 is not over", &["course_state state=unscored 1, course_week 0"]),

    fires("Down", &["up 0"], "", "No replica of Weekwise answers"),
    fires("Down", &[], "", "No replica of Weekwise answers"),
    quiet("Down", "all answer", &["up 1"]),
    quiet("Down", "one of two answers", &["up instance=x 0, up instance=y 1"]),

    fires("StoreNotWritable", &["store_writable 0"], "", "Events cannot be committed to the store"),
    quiet("StoreNotWritable", "commits succeed", &["store_writable 1"]),

    fires("StoreNotReadable", &["store_readable 0"], "",
        "No replica can read the store, so pages and cohort alerts are out"),
    quiet("StoreNotReadable", "scrapes read it", &["store_readable 1"]),

    fires("KafkaDown", &["kafka_up 0"], "", "A replica cannot read from Kafka"),
    fires("KafkaDown", &["kafka_up instance=x 0, kafka_up instance=y 1"], "",
        "A replica cannot read from Kafka"),
    quiet("KafkaDown", "it is up", &["kafka_up 1"]),
    quiet("KafkaDown", "it is off", &["store_writable 1"]),

    fires("IngestLagging", &[COUNTING, "kafka_lag_records topic=t 20000"], "topic=t",
        "20k records of t are waiting to be read"),
    Case { minute: Some(20), ..fires("IngestLagging",
        &["records_total format=native result=counted 70, kafka_lag_records topic=t 12"], "topic=t",
        "12 records of t are waiting to be read") },
    quiet("IngestLagging", "a little behind", &[COUNTING, "kafka_lag_records topic=t 5000"]),
    quiet("IngestLagging", "idle", &["records_total format=native result=counted 70, kafka_lag_records topic=t 0"]),

    fires("RecordsLost", &["kafka_lost_offsets_total topic=t once 15"], "topic=t",
        "Kafka deleted up to 15 records of t before they were read"),
    quiet("RecordsLost", "none", &["kafka_lost_offsets_total topic=t 0"]),
    Case { minute: Some(70), ..quiet("RecordsLost", "over an hour ago", &["kafka_lost_offsets_total topic=t 15"]) },

    fires("AnalysisStale", &["course_analysis_overdue 1, course_analysis_overdue course=D 0"], "",
        "Running courses that have missed their scheduled analysis: 1"),
    quiet("AnalysisStale", "on time", &["course_analysis_overdue 0"]),

    fires("AnalysisFailed", &["course_state state=failed 1"], "",
        "Running courses whose last analysis failed: 1"),
    quiet("AnalysisFailed", "scored", &["course_state state=failed 0, course_state state=scored 1"]),

    fires("ResultsUndelivered", &["outbox_messages 120"], "",
        "Results that Kafka has not acknowledged: 120"),
    quiet("ResultsUndelivered", "an empty outbox", &["outbox_messages 0"]),

    fires("MailFailing", &["mails_failing 3"], "", "People whose weekly mail keeps failing: 3"),
    quiet("MailFailing", "all were sent", &["mails_failing 0"]),
    Case { minute: Some(60), ..quiet("MailFailing", "an hour's outage", &["mails_failing 3"]) },
];
