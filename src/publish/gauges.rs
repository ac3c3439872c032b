//! Gauges of what is in the store. They are made anew for each scrape, so every replica agrees and
//! a course's gauges vanish when it ends.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, Utc};
use prometheus::proto::{Gauge, LabelPair, Metric, MetricFamily, MetricType};
use serde::{Deserialize, Serialize};

use crate::domain::{Band, Course, CourseId, CourseSummary, ModuleId, Trend};
use crate::report::{Overview, OverviewRow};
use crate::store::CourseState;

pub struct Readings {
    pub overview: Overview,
    /// Each running course should have a result that is no older.
    pub analysis_due: Option<DateTime<Utc>>,
    /// Absent when Kafka is off.
    pub undelivered: Option<u64>,
    /// Absent when mail is off.
    pub failing_mails: Option<usize>,
    /// Each source's last sighting, in Unix seconds.
    pub last_seen: Vec<(String, i64)>,
    pub findings: Findings,
}

/// What a survey of the recent events found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Active days in the last seven complete days, as a share of the usual.
    pub activity: BTreeMap<CourseId, f64>,
    /// LMS ids that no course covers, with the most students on one day of the last week.
    pub unknown: Vec<(CourseId, u32)>,
    pub without_outcomes: Vec<(CourseId, ModuleId)>,
}

/// `readings` is absent when the store could not be read.
pub fn gather(readings: Option<&Readings>) -> Vec<MetricFamily> {
    let mut gauges = Gauges::default();
    let help = "0 when this scrape could not read the store.";
    gauges.set("store_readable", help, &[], readings.is_some());
    if let Some(readings) = readings {
        gauges.add_service(readings);
        gauges.add_modules(&readings.overview.rows);
        readings.overview.rows.iter().for_each(|row| gauges.add_course(row, readings));
    }
    gauges.0.into_values().collect()
}

#[derive(Default)]
struct Gauges(BTreeMap<&'static str, MetricFamily>);

impl Gauges {
    fn add_service(&mut self, readings: &Readings) {
        let Readings { undelivered, failing_mails, last_seen, findings, .. } = readings;
        if let Some(undelivered) = *undelivered {
            let help = "Results that Kafka has not acknowledged yet.";
            self.set("outbox_messages", help, &[], undelivered as f64);
        }
        if let Some(failing) = *failing_mails {
            let help = "People whose weekly mail has failed, and will be tried again.";
            self.set("mails_failing", help, &[], failing as f64);
        }
        for (source, seen) in last_seen {
            let help = "When a source last sent anything, to any replica.";
            self.set(
                "source_last_seen_timestamp_seconds",
                help,
                &[("source", source)],
                *seen as f64,
            );
        }
        for (lms_id, students) in &findings.unknown {
            let help = "The most students on one of the last seven days, under an id that no course covers.";
            self.set("unknown_course_students", help, &[("lms_id", lms_id.as_str())], *students);
        }
        for (course, module) in &findings.without_outcomes {
            let labels = [("course", course.as_str()), ("module", module.as_str())];
            let help = "1 for a finished course whose outcomes are overdue.";
            self.set("course_outcomes_missing", help, &labels, 1);
        }
    }

    /// A module's running courses share its weeks, so the first to give them stands for all.
    fn add_modules(&mut self, rows: &[OverviewRow]) {
        let mut given = HashSet::new();
        for row in rows {
            let module = row.course.module.as_str();
            let weeks = row.latest.iter().flat_map(|(summary, _)| &summary.module_weeks);
            for verdict in weeks.filter(|verdict| given.insert((module, verdict.week))) {
                let labels = [("module", module), ("week", &verdict.week.to_string())];
                let help = "The share of the selector's runs that adopted a week.";
                self.set("module_week_adoption_ratio", help, &labels, verdict.adoption);
                let help = "1 if a week beats chance.";
                self.set("module_week_significant", help, &labels, verdict.significant);
            }
        }
    }

    fn add_course(&mut self, row: &OverviewRow, readings: &Readings) {
        let course = &row.course;
        let [id, module] = labels(course);
        let simulated = ("simulated", &*course.is_simulated.to_string());
        self.set("course_info", "1 for each running course.", &[id, module, simulated], 1);
        for state in
            [CourseState::Scored, CourseState::Unscored, CourseState::Failed, CourseState::Paused]
        {
            let (labels, is) =
                ([id, module, ("state", state.name())], row.state == Some(state.name()));
            self.set("course_state", "1 for how the last analysis ended.", &labels, is);
        }
        let is_overdue =
            row.latest.as_ref().is_none_or(|(_, time)| Some(*time) < readings.analysis_due);
        let help = "1 with no result since the last slot of the schedule that is over an hour old.";
        self.set("course_analysis_overdue", help, &[id, module], is_overdue);

        let Some((summary, time)) = &row.latest else { return };
        self.set("course_week", "The week of the latest result.", &[id, module], summary.week);
        let help = "When the latest result was made.";
        self.set("course_analysed_timestamp_seconds", help, &[id, module], time.timestamp() as f64);
        self.add_class(course, summary, readings.findings.activity.get(&course.id).copied());
    }

    fn add_class(&mut self, course: &Course, summary: &CourseSummary, activity: Option<f64>) {
        let Some(bands) = summary.open_bands() else {
            return;
        };
        let ([id, module], outlook) = (labels(course), &summary.outlook);
        for band in Band::ALL {
            let labels = [("band", band.name()), id, module];
            self.set("course_flags", "Students in each band.", &labels, bands.get(band) as f64);
        }
        for (trend, students) in
            [(Trend::New, outlook.newly_flagged), (Trend::Recovered, outlook.recovered)]
        {
            let help = "Students who were flagged anew this week, or are no longer.";
            let labels = [("change", trend.name()), id, module];
            self.set("course_flag_changes", help, &labels, students as f64);
        }
        let mut figure = |name, help, value: Option<f64>| {
            value.into_iter().for_each(|value| self.set(name, help, &[id, module], value));
        };
        figure("course_students", "Enrolled students.", Some(bands.total() as f64));
        figure(
            "course_flags_held",
            "1 while earlier flags are kept.",
            Some(summary.is_held.into()),
        );
        figure(
            "course_has_model",
            "0 on the engagement score.",
            Some(summary.is_probability.into()),
        );
        figure("course_at_risk_ratio", "The share in the high band.", Some(bands.high_share()));
        figure(
            "course_previous_at_risk_ratio",
            "The share in the high band a week before.",
            outlook.previous_high,
        );
        figure(
            "course_expected_at_risk_ratio",
            "The mean chance of failing or withdrawing.",
            outlook.expected_at_risk,
        );
        figure(
            "course_usual_at_risk_ratio",
            "The share of past students who failed or withdrew.",
            outlook.usual_at_risk,
        );
        figure("course_absent_ratio", "The share unseen for two weeks.", outlook.absent);
        figure(
            "course_usual_absent_ratio",
            "The share of past students unseen in the same two weeks.",
            outlook.usual_absent,
        );
        figure(
            "course_activity_ratio",
            "Active days in the last seven, against the weeks before.",
            activity,
        );
    }

    /// Each series must be set only once.
    fn set(
        &mut self,
        name: &'static str,
        help: &str,
        labels: &[(&str, &str)],
        value: impl Into<f64>,
    ) {
        let family = self.0.entry(name).or_insert_with(|| {
            let mut family = MetricFamily::default();
            family.set_name(format!("weekwise_{name}"));
            family.set_help(help.to_owned());
            family.set_field_type(MetricType::GAUGE);
            family
        });
        let pair = |(name, value): &(&str, &str)| {
            let mut pair = LabelPair::default();
            pair.set_name((*name).to_owned());
            pair.set_value((*value).to_owned());
            pair
        };
        let mut gauge = Gauge::default();
        gauge.set_value(value.into());
        let mut metric = Metric::from_gauge(gauge);
        metric.set_label(labels.iter().map(pair).collect());
        family.mut_metric().push(metric);
    }
}

fn labels(course: &Course) -> [(&'static str, &str); 2] {
    [("course", course.id.as_str()), ("module", course.module.as_str())]
}
