//! What the consumer does on a bad day.

use std::ops::Range;

use rdkafka::admin::AdminOptions;
use rdkafka::producer::{BaseProducer, Producer};
use rdkafka::{Offset, TopicPartitionList};

use super::broker::{BROKER, PATIENCE, SCRAM_USER, send, wait};
use crate::support::{Daemon, Workspace};

fn workspace(topic: &str) -> Workspace {
    let space = BROKER.workspace(topic, "native", 1);
    space.import("courses", "course,module,start,end\nC,M,2026-03-23,2026-04-05");
    space
}

fn events(ids: Range<u32>) -> impl Iterator<Item = Option<String>> {
    ids.map(|id| {
        Some(format!(
            r#"{{"id":{id},"student":"s{}","course":"C","time":"2026-03-23T10:00:00Z"}}"#,
            id % 100
        ))
    })
}

fn until_counted(daemon: &Daemon, events: u32) {
    daemon.until_metric("weekwise_records_total", &["counted"], events.into());
}

fn delete_records_before(topic: &str, offset: Offset) {
    let mut partitions = TopicPartitionList::new();
    partitions.add_partition_offset(topic, 0, offset).unwrap();
    wait(BROKER.admin().delete_records(&partitions, &AdminOptions::new())).unwrap();
}

#[test]
fn every_codec_is_read_over_tls_and_scram_and_a_bad_record_costs_only_itself() {
    let (user, password) = SCRAM_USER;
    let space = workspace("secure")
        .with("KAFKA_BROKERS", &BROKER.secure_address)
        .with("KAFKA_PROPERTIES_SECURITY_PROTOCOL", "sasl_ssl")
        .with("KAFKA_PROPERTIES_SSL_CA_LOCATION", BROKER.certificate.display())
        .with("KAFKA_PROPERTIES_SASL_MECHANISM", "SCRAM-SHA-512")
        .with("KAFKA_PROPERTIES_SASL_USERNAME", user)
        .with("KAFKA_PROPERTIES_SASL_PASSWORD", "hunter2");
    BROKER.produce(
        "secure",
        "none",
        [None, Some(r#"{"student":"private"}"#.to_owned())].into_iter(),
    );
    for (number, codec) in (0..).zip(["gzip", "snappy", "lz4", "zstd"]) {
        BROKER.produce("secure", codec, events(number * 500..(number + 1) * 500));
    }
    let refused = space.serve("");
    refused.until_logged("cannot reach Kafka");
    assert!(
        refused.log().contains("uthentication") && !refused.log().contains("hunter2"),
        "{}",
        refused.log()
    );
    drop(refused);

    let space = space.with("KAFKA_PROPERTIES_SASL_PASSWORD", password);
    let daemon = space.serve("");
    until_counted(&daemon, 2000);
    assert_eq!(daemon.metric("weekwise_records_total", &[]), Some(2002.0));
    assert!(daemon.log().contains("rejected secure, partition 0, offset 1: `course` is missing"));
    assert!(!daemon.log().contains("private"));
    BROKER.until_mirrored(&daemon, "secure", 2002);
    daemon.stop();
}

#[test]
fn a_record_larger_than_a_fetch_is_read_whatever_size_the_producer_is_allowed() {
    let space = workspace("large").with("KAFKA_PROPERTIES_MESSAGE_MAX_BYTES", 4_000_000);
    let padded = events(0..3).map(|event| Some(event? + &" ".repeat(900_000)));
    BROKER.produce("large", "none", padded.chain(events(3..10)));
    until_counted(&space.serve(""), 10);
}

#[test]
fn aborted_records_do_not_count_and_markers_are_not_a_gap() {
    let space = workspace("transactions")
        .with("KAFKA_PROPERTIES_GROUP_PROTOCOL", "consumer")
        .with("KAFKA_PROPERTIES_GROUP_INSTANCE_ID", "first");
    let producer: BaseProducer = BROKER.client().set("transactional.id", "tests").create().unwrap();
    producer.init_transactions(PATIENCE).unwrap();
    for (ids, end) in [
        (0..10, BaseProducer::commit_transaction as fn(&_, _) -> _),
        (10..15, BaseProducer::abort_transaction),
    ] {
        producer.begin_transaction().unwrap();
        send(&producer, "transactions", events(ids));
        end(&producer, PATIENCE).unwrap();
    }
    let daemon = space.serve("");
    daemon.until_caught_up();
    BROKER.until_mirrored(&daemon, "transactions", 17);
    daemon.stop();
    // After this restart the partition has nothing more for us than a marker to pass.
    producer.begin_transaction().unwrap();
    send(&producer, "transactions", events(15..20));
    producer.abort_transaction(PATIENCE).unwrap();
    let daemon = space.serve("");
    BROKER.until_mirrored(&daemon, "transactions", 23);
    daemon.until_metric("weekwise_kafka_lag_records", &[], 0.0);
    daemon.stop();
    delete_records_before("transactions", Offset::End);
    space.serve("").until_caught_up();
    assert_eq!(space.events_in("C"), 10);
}

#[test]
fn a_slow_store_pauses_the_consumer() {
    let space = workspace("slow").with("INGEST_BUFFER_RECORDS", 1000);
    let daemon = space.serve("");
    daemon.until_caught_up();
    let blocker = space.store();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    BROKER.produce("slow", "lz4", events(0..100_000));
    daemon.until_metric("weekwise_kafka_paused", &[], 1.0);
    daemon.until("the rest to wait in Kafka", || {
        daemon.metric("weekwise_kafka_lag_records", &[]) > Some(80_000.0)
    });
    assert_eq!(daemon.get("/healthz", &[]).0, 200);
    drop(blocker);
    until_counted(&daemon, 100_000);
    assert_eq!(space.events_in("C"), 100_000);
}

#[test]
fn records_deleted_unread_stop_the_consumer_until_the_operator_agrees() {
    let space = workspace("gap");
    BROKER.produce("gap", "none", events(0..10));
    until_counted(&space.serve(""), 10);
    BROKER.produce("gap", "none", events(10..30));
    delete_records_before("gap", Offset::Offset(25));

    let daemon = space.serve("");
    daemon.until_logged("gap, partition 0: offsets 10 to 24 were deleted before they were read");
    daemon.until_metric("weekwise_kafka_lag_records", &[], 20.0);
    drop(daemon);
    assert_eq!(space.events_in("C"), 10);
    let space = space.with("KAFKA_ON_GAP", "resume");
    let daemon = space.serve("");
    until_counted(&daemon, 5);
    assert_eq!(daemon.metric("weekwise_kafka_lost_offsets_total", &[]), Some(15.0));
}

#[test]
fn a_re_created_topic_is_read_from_its_start() {
    let space = workspace("reborn");
    let re_create = |ids| {
        BROKER.delete_topic("reborn");
        BROKER.create_topic("reborn", 1);
        BROKER.produce("reborn", "none", events(ids));
    };
    BROKER.produce("reborn", "none", events(0..10));
    until_counted(&space.serve(""), 10);
    // Each new topic outgrows the stored position, so no offset is ever out of range.
    re_create(10..40);
    let daemon = space.serve("");
    until_counted(&daemon, 30);
    daemon.until_logged("the topic was re-created");
    re_create(40..100);
    until_counted(&daemon, 90);
    assert_eq!(space.events_in("C"), 100);
}

#[test]
fn a_store_restored_under_the_daemon_catches_up_by_itself() {
    let space = workspace("restored");
    BROKER.produce("restored", "none", events(0..10));
    let daemon = space.serve("");
    until_counted(&daemon, 10);
    let store = space.store();
    store.execute_batch("CREATE TEMP TABLE old_days AS SELECT * FROM days").unwrap();
    BROKER.produce("restored", "none", events(10..50));
    until_counted(&daemon, 50);
    let restore = "BEGIN IMMEDIATE; DELETE FROM days; INSERT INTO days SELECT * FROM old_days;
        UPDATE positions SET next_offset = 10; COMMIT";
    store.execute_batch(restore).unwrap();
    BROKER.produce("restored", "none", events(50..60));
    daemon.until("the lost events to come again", || space.events_in("C") == 60);
}
