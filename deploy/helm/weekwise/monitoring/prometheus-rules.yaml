# The one source of Weekwise's alerts. `make monitoring` writes their Grafana form.
#
# Each rule folds the replicas together and keeps `namespace`. Gauges of the store are read through
# last_over_time, so that replacing the only replica does not resolve and raise an alert again.
groups:
  - name: weekwise-cohorts
    interval: 1m
    rules:
      # A model's mean risk and the past rate of failing or withdrawing are on one scale, which the
      # high band's share is not. The margin is two standard errors, and at least five points.
      - alert: WeekwiseCohortAtRiskHigh
        expr: |
          max by (namespace, course, module) (last_over_time(weekwise_course_expected_at_risk_ratio{job="weekwise"}[10m]))
          > max by (namespace, course, module) (last_over_time(weekwise_course_usual_at_risk_ratio{job="weekwise"}[10m]))
            + clamp_min(1 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.05)
          unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        for: 30m
        labels: {severity: warning, audience: support}
        annotations:
          summary: "{{ $labels.course }}: {{ $value | humanizePercentage }} are expected to fail or withdraw, which is high for {{ $labels.module }}"
          runbook: docs/runbook.md#weekwisecohortatriskhigh

      # Models see ranks within the class, which hide much of a fall that many students share. This
      # counts the students who are away, and needs no model.
      - alert: WeekwiseCohortAbsenceHigh
        expr: |
          max by (namespace, course, module) (last_over_time(weekwise_course_absent_ratio{job="weekwise"}[10m]))
          > max by (namespace, course, module) (last_over_time(weekwise_course_usual_absent_ratio{job="weekwise"}[10m]))
            + clamp_min(1.2 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.15)
          unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        for: 30m
        labels: {severity: warning, audience: support}
        annotations:
          summary: "{{ $labels.course }}: {{ $value | humanizePercentage }} of the class has been away for two weeks, which is high for {{ $labels.module }}"
          runbook: docs/runbook.md#weekwisecohortabsencehigh

      # The engagement score is no probability, so it has no past rate to stand beside.
      - alert: WeekwiseCohortDisengaged
        expr: |
          max by (namespace, course, module) (last_over_time(weekwise_course_at_risk_ratio{job="weekwise"}[10m])) > 0.3
          and max by (namespace, course, module) (last_over_time(weekwise_course_flags{job="weekwise", band="high"}[10m])) >= 8
          and max by (namespace, course, module) (last_over_time(weekwise_course_has_model{job="weekwise"}[10m])) == 0
          and max by (namespace, course, module) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 2
          unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        for: 30m
        labels: {severity: warning, audience: support}
        annotations:
          summary: "{{ $labels.course }}: {{ $value | humanizePercentage }} of the class is in the high band of the engagement score"
          runbook: docs/runbook.md#weekwisecohortdisengaged

      # The margin is ten points, and more in a class so small that a few students make as much.
      - alert: WeekwiseCohortAtRiskRising
        expr: |
          max by (namespace, course, module) (last_over_time(weekwise_course_at_risk_ratio{job="weekwise"}[10m]))
          - max by (namespace, course, module) (last_over_time(weekwise_course_previous_at_risk_ratio{job="weekwise"}[10m]))
          > clamp_min(1.2 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.1)
          and max by (namespace, course, module) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 3
          unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        for: 30m
        labels: {severity: warning, audience: support}
        annotations:
          summary: "{{ $labels.course }}: another {{ $value | humanizePercentage }} of the class is in the high band since last week"
          runbook: docs/runbook.md#weekwisecohortatriskrising

      # The gauge compares whole weeks, and is absent near a course's start and end. It says nothing
      # of the students while events are held up, or when most courses fall quiet together.
      - alert: WeekwiseCohortActivityCollapsed
        expr: |
          max by (namespace, course, module) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m])) < 0.5
          unless on (namespace) (
            quantile by (namespace) (0.5, max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) < 0.5
            and count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) >= 5
          )
          unless on (namespace) max by (namespace) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[10m])) > 10000
          unless on (namespace) max by (namespace) (max_over_time(weekwise_kafka_up{job="weekwise"}[10m])) == 0
          unless on (namespace) max by (namespace) (max_over_time(weekwise_store_writable{job="weekwise"}[10m])) == 0
          unless on (namespace) time() - max by (namespace, source) (last_over_time(weekwise_source_last_seen_timestamp_seconds{job="weekwise"}[10m])) > 12 * 3600
        for: 1h
        labels: {severity: warning, audience: support}
        annotations:
          summary: "{{ $labels.course }}: activity in the last seven days is {{ $value | humanizePercentage }} of the usual"
          runbook: docs/runbook.md#weekwisecohortactivitycollapsed

  - name: weekwise-data
    interval: 1m
    rules:
      - alert: WeekwiseMostCoursesQuiet
        expr: |
          quantile by (namespace) (0.5, max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) < 0.5
          and count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) >= 5
        for: 1h
        labels: {severity: info, audience: operations}
        annotations:
          summary: "The median course has {{ $value | humanizePercentage }} of its usual activity: a holiday, or missing events"
          runbook: docs/runbook.md#weekwisemostcoursesquiet

      - alert: WeekwiseSourceSilent
        expr: |
          time() - max by (namespace, source) (last_over_time(weekwise_source_last_seen_timestamp_seconds{job="weekwise"}[10m])) > 12 * 3600
          and on (namespace) count by (namespace) (last_over_time(weekwise_course_info{job="weekwise"}[10m]))
        for: 15m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Nothing has come from {{ $labels.source }} for {{ $value | humanizeDuration }}"
          runbook: docs/runbook.md#weekwisesourcesilent

      - alert: WeekwiseRecordsRejected
        expr: |
          sum by (namespace, format) (increase(weekwise_records_total{job="weekwise", result="rejected"}[1h]))
          / sum by (namespace, format) (increase(weekwise_records_total{job="weekwise"}[1h])) > 0.01
          and sum by (namespace, format) (increase(weekwise_records_total{job="weekwise", result="rejected"}[1h])) >= 20
        for: 15m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the last hour's {{ $labels.format }} records could not be read"
          runbook: docs/runbook.md#weekwiserecordsrejected

      - alert: WeekwiseUnknownCourse
        expr: |
          max by (namespace, lms_id) (last_over_time(weekwise_unknown_course_students{job="weekwise"}[10m]))
        for: 1h
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "{{ $value | humanize }} students a day are active in {{ $labels.lms_id }}, which no course covers"
          runbook: docs/runbook.md#weekwiseunknowncourse

      - alert: WeekwiseOutcomesMissing
        expr: |
          count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_outcomes_missing{job="weekwise"}[10m])))
        for: 1h
        labels: {severity: info, audience: operations}
        annotations:
          summary: "Courses that ended over six weeks ago and have no outcomes: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwiseoutcomesmissing

      - alert: WeekwiseCoursesUnscored
        expr: |
          count by (namespace) (
            max by (namespace, course) (last_over_time(weekwise_course_state{job="weekwise", state="unscored"}[10m])) == 1
            and max by (namespace, course) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 1
          )
        for: 1h
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Running courses whose students have no flags: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwisecoursesunscored

  - name: weekwise-service
    interval: 1m
    rules:
      # A pod that is gone has no `up` at all, so an install is remembered for a day.
      - alert: WeekwiseDown
        expr: |
          (
            group by (namespace) (last_over_time(up{job="weekwise"}[1d]))
            unless group by (namespace) (up{job="weekwise"} == 1)
          )
          or group(absent_over_time(up{job="weekwise"}[1d]))
        for: 5m
        labels: {severity: critical, audience: operations}
        annotations:
          summary: "No replica of Weekwise answers"
          runbook: docs/runbook.md#weekwisedown

      - alert: WeekwiseStoreNotWritable
        expr: |
          min by (namespace) (last_over_time(weekwise_store_writable{job="weekwise"}[3m])) == 0
        for: 5m
        labels: {severity: critical, audience: operations}
        annotations:
          summary: "Events cannot be committed to the store"
          runbook: docs/runbook.md#weekwisestorenotwritable

      - alert: WeekwiseStoreNotReadable
        expr: |
          max by (namespace) (last_over_time(weekwise_store_readable{job="weekwise"}[3m])) == 0
        for: 5m
        labels: {severity: critical, audience: operations}
        annotations:
          summary: "No replica can read the store, so pages and cohort alerts are out"
          runbook: docs/runbook.md#weekwisestorenotreadable

      - alert: WeekwiseKafkaDown
        expr: |
          min by (namespace) (last_over_time(weekwise_kafka_up{job="weekwise"}[3m])) == 0
        for: 10m
        labels: {severity: critical, audience: operations}
        annotations:
          summary: "A replica cannot read from Kafka"
          runbook: docs/runbook.md#weekwisekafkadown

      # A small topic never falls far behind, so any lag counts while nothing is committed.
      - alert: WeekwiseIngestLagging
        expr: |
          max by (namespace, topic) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[3m])) > 10000
          or (
            max by (namespace, topic) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[3m])) > 0
            and on (namespace) sum by (namespace) (increase(weekwise_records_total{job="weekwise"}[10m])) == 0
          )
        for: 15m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "{{ $value | humanize }} records of {{ $labels.topic }} are waiting to be read"
          runbook: docs/runbook.md#weekwiseingestlagging

      # Offsets are mostly passed over as a replica starts, before its first scrape, which
      # increase() would miss.
      - alert: WeekwiseRecordsLost
        expr: |
          sum by (namespace, topic) (
            max_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[1h])
            - (
              last_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[10m] offset 1h)
              or 0 * max_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[1h])
            )
          ) > 0
        for: 1m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Kafka deleted up to {{ $value | humanize }} records of {{ $labels.topic }} before they were read"
          runbook: docs/runbook.md#weekwiserecordslost

      - alert: WeekwiseAnalysisStale
        expr: |
          count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_analysis_overdue{job="weekwise"}[10m])) == 1)
        for: 3h
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Running courses that have missed their scheduled analysis: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwiseanalysisstale

      - alert: WeekwiseAnalysisFailed
        expr: |
          count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_state{job="weekwise", state="failed"}[10m])) == 1)
        for: 30m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Running courses whose last analysis failed: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwiseanalysisfailed

      - alert: WeekwiseResultsUndelivered
        expr: |
          min by (namespace) (last_over_time(weekwise_outbox_messages{job="weekwise"}[10m])) > 0
        for: 30m
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "Results that Kafka has not acknowledged: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwiseresultsundelivered

      # Retries grow so far apart that the counter of failures would come and go.
      - alert: WeekwiseMailFailing
        expr: |
          max by (namespace) (last_over_time(weekwise_mails_failing{job="weekwise"}[10m])) > 0
        for: 2h
        labels: {severity: warning, audience: operations}
        annotations:
          summary: "People whose weekly mail keeps failing: {{ $value | humanize }}"
          runbook: docs/runbook.md#weekwisemailfailing
