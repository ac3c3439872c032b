//! Gauges of the stored results. They are made anew for each scrape, so every replica agrees and
//! a course's gauges vanish when it ends.

use prometheus::proto::MetricFamily;
use prometheus::{GaugeVec, Opts, Registry};

use crate::domain::Band;
use crate::metrics::register;
use crate::report::Overview;
use crate::store::CourseState;

pub fn gather(overview: &Overview, undelivered: Option<u64>) -> Vec<MetricFamily> {
    let registry = Registry::new();
    let gauge = |name: &str, help: &str, labels: &[&str]| {
        register(&registry, GaugeVec::new(Opts::new(format!("weekwise_{name}"), help), labels))
    };
    let of_course = |name, help, extra: &[&'static str]| {
        gauge(name, help, &[&["course", "module"], extra].concat())
    };
    let info = of_course("course_info", "1 for each running course.", &["simulated"]);
    let state = of_course("course_state", "1 for how the last analysis ended.", &["state"]);
    let week = of_course("course_week", "The week of the latest result.", &[]);
    let analysed =
        of_course("course_analysed_timestamp_seconds", "When the latest result was made.", &[]);
    let students = of_course("course_students", "Enrolled students at the latest result.", &[]);
    let flags = of_course("course_flags", "Students in each band.", &["band"]);
    let at_risk = of_course("course_at_risk_ratio", "The share of students in the high band.", &[]);
    let held = of_course(
        "course_flags_held",
        "1 while the class is quiet and earlier flags are kept.",
        &[],
    );
    let modelled =
        of_course("course_has_model", "0 where the flags come from the engagement score.", &[]);
    let adoption = gauge(
        "module_week_adoption_ratio",
        "The share of the selector's runs that adopted a week.",
        &["module", "week"],
    );
    let significant =
        gauge("module_week_significant", "1 if a week beats chance.", &["module", "week"]);
    let outbox = gauge("outbox_messages", "Results that Kafka has not acknowledged yet.", &[]);

    if let Some(undelivered) = undelivered {
        outbox.with_label_values::<&str>(&[]).set(undelivered as f64);
    }
    for row in &overview.rows {
        let (course, module) = (row.course.id.as_str(), row.course.module.as_str());
        info.with_label_values(&[course, module, &row.course.is_simulated.to_string()]).set(1.0);
        for name in
            [CourseState::Scored, CourseState::Unscored, CourseState::Failed].map(CourseState::name)
        {
            state
                .with_label_values(&[course, module, name])
                .set(f64::from(row.state == Some(name)));
        }
        let Some((summary, time)) = &row.latest else { continue };
        week.with_label_values(&[course, module]).set(summary.week.into());
        analysed.with_label_values(&[course, module]).set(time.timestamp() as f64);
        if let Some(bands) = summary.bands {
            students.with_label_values(&[course, module]).set(bands.total() as f64);
            at_risk.with_label_values(&[course, module]).set(bands.high_share());
            held.with_label_values(&[course, module]).set(summary.is_held.into());
            modelled.with_label_values(&[course, module]).set(summary.is_probability.into());
            for band in Band::ALL {
                flags.with_label_values(&[course, module, band.name()]).set(bands.get(band) as f64);
            }
        }
        for verdict in &summary.module_weeks {
            let labels = [module, &verdict.week.to_string()];
            adoption.with_label_values(&labels).set(verdict.adoption);
            significant.with_label_values(&labels).set(verdict.significant.into());
        }
    }
    registry.gather()
}
