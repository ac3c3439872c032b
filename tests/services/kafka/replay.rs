//! OULAD, as one Moodle log row for each click, through the broker and into the daemon. The
//! recount shares no code with the product.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use chrono::{NaiveDate, TimeDelta};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rdkafka::admin::{AdminOptions, ResourceSpecifier};
use serde_json::Value;

use super::broker::{BROKER, wait};
use super::clicks::{COURSES, Click, NUM_CLICKS, clicks, course_index, rows};
use crate::support::{Workspace, shared_data, succeed};

/// The morning after week 8 of AAA-2014J.
const AS_OF: &str = "2014-11-26";

/// Every other row comes through Debezium.
fn moodle_row(click: &Click) -> Option<String> {
    let row = click.moodle_row();
    let wrapped = || format!(r#"{{"before":null,"after":{row},"op":"c","ts_ms":1}}"#);
    Some(if click.id.is_multiple_of(2) { row.clone() } else { wrapped() })
}

fn workspace(topic: &str) -> Workspace {
    let space = BROKER.workspace(topic, "moodle-log", 4);
    succeed(space.command("import oulad --no-events").arg(shared_data("oulad")));
    let course = |(index, (name, start, length)): (usize, &(&str, &str, i64))| {
        let end = start.parse::<NaiveDate>().unwrap() + TimeDelta::days(length - 1);
        format!("{name},{},{start},{end},{}\n", &name[..3], 100 + index)
    };
    space.import(
        "courses",
        &format!(
            "course,module,start,end,aliases\n{}",
            COURSES.iter().enumerate().map(course).collect::<String>()
        ),
    );
    space
}

/// Compares the first `num_columns` columns of each course's vectors with a recount.
fn check_vectors(space: &Workspace, clicks: &[Click], num_columns: usize) {
    let mut weeks: HashMap<(u8, u32, i64), (BTreeSet<i16>, [u32; 7])> = HashMap::new();
    for click in clicks {
        let (days, kinds) = weeks
            .entry((click.course, click.student, i64::from(click.day).div_euclid(7) + 1))
            .or_default();
        days.insert(click.day);
        kinds[click.kind as usize] += 1;
    }
    let cut = |line: &str| line.split(',').take(num_columns).collect::<Vec<_>>().join(",");
    for (course, (name, _, length)) in (0..).zip(COURSES) {
        let mut expected = BTreeSet::new();
        for student in rows("studentInfo.csv")
            .filter(|row| course_index(row) == course)
            .map(|row| row[2].parse().unwrap())
        {
            for week in -1..=(length + 6) / 7 + 2 {
                let (days, kinds) = weeks.remove(&(course, student, week)).unwrap_or_default();
                let (events, kinds): (u32, _) =
                    (kinds.iter().sum(), kinds.map(|it| it.to_string()).join(","));
                expected.insert(cut(&format!("{student},{week},{events},{},{kinds}", days.len())));
            }
        }
        let found: Vec<String> =
            space.run(&format!("weeks {name}")).lines().skip(1).map(cut).collect();
        assert_eq!(found.iter().find(|line| !expected.remove(*line)), None, "in {name}");
        assert_eq!(expected.first(), None, "missing from {name}");
        println!("{name}: all {} vectors equal the recount", found.len());
    }
}

#[test]
fn a_clean_replay_is_counted_analysed_and_published() {
    let (space, clicks) = (workspace("oulad"), clicks());
    BROKER.produce("oulad", "lz4", clicks.iter().map(moodle_row));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    daemon.until_metric("weekwise_course_week", &["AAA-2014J"], 8.0);
    daemon.until_metric("weekwise_outbox_messages", &[], 0.0);
    assert_eq!(daemon.metric("weekwise_records_total", &["counted"]), Some(NUM_CLICKS as f64));
    check_vectors(&space, &clicks, 11);

    // Week 8 ends on day 55.
    let is_in_class = |row: &csv::StringRecord| {
        course_index(row) == 1
            && row[3].parse().unwrap_or(0) <= 55
            && row[4].parse().unwrap_or(999) > 55
    };
    let enrolled: BTreeSet<String> =
        rows("studentRegistration.csv").filter(is_in_class).map(|row| row[2].to_owned()).collect();
    let parse =
        |(key, value): (String, Option<String>)| (key, value.unwrap().parse::<Value>().unwrap());
    let flags: BTreeMap<String, Value> =
        BROKER.consume("oulad.flags").into_iter().map(parse).collect();
    assert_eq!(flags.len(), enrolled.len());
    for student in &enrolled {
        let flag = &flags[&format!(r#"{{"course":"AAA-2014J","student":"{student}"}}"#)];
        assert!(
            flag["week"] == 8 && (0.0..=1.0).contains(&flag["risk"].as_f64().unwrap()),
            "{flag}"
        );
    }
    let num_high = flags.values().filter(|flag| flag["band"] == "high").count();
    assert_eq!(daemon.metric("weekwise_course_flags", &["AAA-2014J"]), Some(enrolled.len() as f64));
    assert_eq!(
        daemon.metric("weekwise_course_flags", &["AAA-2014J", "high"]),
        Some(num_high as f64)
    );

    let (key, report) = parse(BROKER.consume("oulad.weeks").pop().unwrap());
    assert_eq!(
        (key.as_str(), report["courses"].to_string().as_str()),
        (r#"{"module":"AAA"}"#, r#"["AAA-2013J"]"#)
    );
    assert_eq!(report["weeks"].as_array().unwrap().len(), 43);
    for week in report["weeks"].as_array().unwrap() {
        let label = format!("week=\"{}\"", week["week"]);
        assert_eq!(
            daemon.metric("weekwise_module_week_adoption_ratio", &["AAA", &label]),
            week["adoption"].as_f64()
        );
    }
    let topic = [ResourceSpecifier::Topic("oulad.flags")];
    let settings = wait(BROKER.admin().describe_configs(&topic, &AdminOptions::new()))
        .unwrap()
        .remove(0)
        .unwrap();
    assert_eq!(settings.get("cleanup.policy").unwrap().value.as_deref(), Some("compact"));
    println!("{} flags published, {num_high} of them high. {}", flags.len(), report["summary"]);
    daemon.stop();

    let after_the_end = space.serve("");
    after_the_end.until_metric("weekwise_published_total", &[], enrolled.len() as f64);
    let latest: BTreeMap<_, _> = BROKER.consume("oulad.flags").into_iter().collect();
    assert!(latest.values().all(Option::is_none), "an ended course's flags are withdrawn");
}

#[test]
fn kills_repeats_and_disorder_change_nothing() {
    let (space, clicks) = (workspace("rough").with("INGEST_BUFFER_RECORDS", 20_000), clicks());
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let mut sent: Vec<&Click> = clicks.iter().chain(clicks.iter().step_by(10)).collect();
    sent.shuffle(&mut random);
    BROKER.produce("rough", "lz4", sent.iter().map(|click| moodle_row(click)));
    let position = || {
        let store = space.store();
        store
            .query_one("SELECT sum(next_offset) FROM positions", [], |row| row.get::<_, i64>(0))
            .unwrap() as usize
    };
    for kill in 1..=20 {
        let daemon = space.serve("");
        daemon.until("some progress", || {
            daemon.metric("weekwise_records_total", &[]) > Some(20_000.0)
        });
        std::thread::sleep(Duration::from_millis(random.random_range(0..150)));
        drop(daemon);
        assert!(position() < sent.len(), "kill {kill} came after the end");
    }
    let space = space.with("INGEST_BUFFER_RECORDS", 400_000);
    space.serve("").until_caught_up();
    check_vectors(&space, &clicks, 11);
}

#[test]
fn importing_the_published_files_gives_the_same_totals() {
    let space = Workspace::new();
    for (counted, duplicate) in [(753_564, 0), (0, 753_564)] {
        let result: Value = succeed(space.command("import oulad --json").arg(shared_data("oulad")))
            .parse()
            .unwrap();
        assert!(result["counted"] == counted && result["duplicate"] == duplicate, "{result}");
    }
    check_vectors(&space, &clicks(), 4);
}
