# Written by `make monitoring` from prometheus-rules.yaml. Change that file.
apiVersion: 1
groups:
- folder: Weekwise
  interval: 1m
  name: weekwise-cohorts
  orgId: 1
  rules:
  - annotations:
      runbook: docs/runbook.md#weekwisecohortatriskhigh
      summary: '{{ .Labels.course }}: {{ .Values.A.Value | humanizePercentage }} are expected to fail or withdraw, which is high for {{ .Labels.module }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, course, module) (last_over_time(weekwise_course_expected_at_risk_ratio{job="weekwise"}[10m])) > max by (namespace, course, module) (last_over_time(weekwise_course_usual_at_risk_ratio{job="weekwise"}[10m])) + clamp_min(1 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.05) unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: support
      severity: warning
    noDataState: OK
    title: WeekwiseCohortAtRiskHigh
    uid: weekwise-cohort-at-risk-high
  - annotations:
      runbook: docs/runbook.md#weekwisecohortabsencehigh
      summary: '{{ .Labels.course }}: {{ .Values.A.Value | humanizePercentage }} of the class has been away for two weeks, which is high for {{ .Labels.module }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, course, module) (last_over_time(weekwise_course_absent_ratio{job="weekwise"}[10m])) > max by (namespace, course, module) (last_over_time(weekwise_course_usual_absent_ratio{job="weekwise"}[10m])) + clamp_min(1.2 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.15) unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: support
      severity: warning
    noDataState: OK
    title: WeekwiseCohortAbsenceHigh
    uid: weekwise-cohort-absence-high
  - annotations:
      runbook: docs/runbook.md#weekwisecohortdisengaged
      summary: '{{ .Labels.course }}: {{ .Values.A.Value | humanizePercentage }} of the class is in the high band of the engagement score'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, course, module) (last_over_time(weekwise_course_at_risk_ratio{job="weekwise"}[10m])) > 0.3 and max by (namespace, course, module) (last_over_time(weekwise_course_flags{job="weekwise", band="high"}[10m])) >= 8 and max by (namespace, course, module) (last_over_time(weekwise_course_has_model{job="weekwise"}[10m])) == 0 and max by (namespace, course, module) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 2 unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: support
      severity: warning
    noDataState: OK
    title: WeekwiseCohortDisengaged
    uid: weekwise-cohort-disengaged
  - annotations:
      runbook: docs/runbook.md#weekwisecohortatriskrising
      summary: '{{ .Labels.course }}: another {{ .Values.A.Value | humanizePercentage }} of the class is in the high band since last week'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, course, module) (last_over_time(weekwise_course_at_risk_ratio{job="weekwise"}[10m])) - max by (namespace, course, module) (last_over_time(weekwise_course_previous_at_risk_ratio{job="weekwise"}[10m])) > clamp_min(1.2 / sqrt(max by (namespace, course, module) (last_over_time(weekwise_course_students{job="weekwise"}[10m]))), 0.1) and max by (namespace, course, module) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 3 unless max by (namespace, course, module) (last_over_time(weekwise_course_flags_held{job="weekwise"}[10m])) == 1
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: support
      severity: warning
    noDataState: OK
    title: WeekwiseCohortAtRiskRising
    uid: weekwise-cohort-at-risk-rising
  - annotations:
      runbook: docs/runbook.md#weekwisecohortactivitycollapsed
      summary: '{{ .Labels.course }}: activity in the last seven days is {{ .Values.A.Value | humanizePercentage }} of the usual'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, course, module) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m])) < 0.5 unless on (namespace) ( quantile by (namespace) (0.5, max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) < 0.5 and count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) >= 5 ) unless on (namespace) max by (namespace) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[10m])) > 10000 unless on (namespace) max by (namespace) (max_over_time(weekwise_kafka_up{job="weekwise"}[10m])) == 0 unless on (namespace) max by (namespace) (max_over_time(weekwise_store_writable{job="weekwise"}[10m])) == 0 unless on (namespace) time() - max by (namespace, source) (last_over_time(weekwise_source_last_seen_timestamp_seconds{job="weekwise"}[10m])) > 12 * 3600
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1h
    labels:
      audience: support
      severity: warning
    noDataState: OK
    title: WeekwiseCohortActivityCollapsed
    uid: weekwise-cohort-activity-collapsed
- folder: Weekwise
  interval: 1m
  name: weekwise-data
  orgId: 1
  rules:
  - annotations:
      runbook: docs/runbook.md#weekwisemostcoursesquiet
      summary: 'The median course has {{ .Values.A.Value | humanizePercentage }} of its usual activity: a holiday, or missing events'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: quantile by (namespace) (0.5, max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) < 0.5 and count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_activity_ratio{job="weekwise"}[10m]))) >= 5
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1h
    labels:
      audience: operations
      severity: info
    noDataState: OK
    title: WeekwiseMostCoursesQuiet
    uid: weekwise-most-courses-quiet
  - annotations:
      runbook: docs/runbook.md#weekwisesourcesilent
      summary: Nothing has come from {{ .Labels.source }} for {{ .Values.A.Value | humanizeDuration }}
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: time() - max by (namespace, source) (last_over_time(weekwise_source_last_seen_timestamp_seconds{job="weekwise"}[10m])) > 12 * 3600 and on (namespace) count by (namespace) (last_over_time(weekwise_course_info{job="weekwise"}[10m]))
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 15m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseSourceSilent
    uid: weekwise-source-silent
  - annotations:
      runbook: docs/runbook.md#weekwiserecordsrejected
      summary: '{{ .Values.A.Value | humanizePercentage }} of the last hour''s {{ .Labels.format }} records could not be read'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: sum by (namespace, format) (increase(weekwise_records_total{job="weekwise", result="rejected"}[1h])) / sum by (namespace, format) (increase(weekwise_records_total{job="weekwise"}[1h])) > 0.01 and sum by (namespace, format) (increase(weekwise_records_total{job="weekwise", result="rejected"}[1h])) >= 20
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 15m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseRecordsRejected
    uid: weekwise-records-rejected
  - annotations:
      runbook: docs/runbook.md#weekwiseunknowncourse
      summary: '{{ .Values.A.Value | humanize }} students a day are active in {{ .Labels.lms_id }}, which no course covers'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, lms_id) (last_over_time(weekwise_unknown_course_students{job="weekwise"}[10m]))
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1h
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseUnknownCourse
    uid: weekwise-unknown-course
  - annotations:
      runbook: docs/runbook.md#weekwiseoutcomesmissing
      summary: 'Courses that ended over six weeks ago and have no outcomes: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_outcomes_missing{job="weekwise"}[10m])))
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1h
    labels:
      audience: operations
      severity: info
    noDataState: OK
    title: WeekwiseOutcomesMissing
    uid: weekwise-outcomes-missing
  - annotations:
      runbook: docs/runbook.md#weekwisecoursesunscored
      summary: 'Running courses whose students have no flags: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: count by (namespace) ( max by (namespace, course) (last_over_time(weekwise_course_state{job="weekwise", state="unscored"}[10m])) == 1 and max by (namespace, course) (last_over_time(weekwise_course_week{job="weekwise"}[10m])) >= 1 )
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1h
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseCoursesUnscored
    uid: weekwise-courses-unscored
- folder: Weekwise
  interval: 1m
  name: weekwise-service
  orgId: 1
  rules:
  - annotations:
      runbook: docs/runbook.md#weekwisedown
      summary: No replica of Weekwise answers
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: ( group by (namespace) (last_over_time(up{job="weekwise"}[1d])) unless group by (namespace) (up{job="weekwise"} == 1) ) or group(absent_over_time(up{job="weekwise"}[1d]))
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 5m
    labels:
      audience: operations
      severity: critical
    noDataState: OK
    title: WeekwiseDown
    uid: weekwise-down
  - annotations:
      runbook: docs/runbook.md#weekwisestorenotwritable
      summary: Events cannot be committed to the store
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: min by (namespace) (last_over_time(weekwise_store_writable{job="weekwise"}[3m])) == 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 5m
    labels:
      audience: operations
      severity: critical
    noDataState: OK
    title: WeekwiseStoreNotWritable
    uid: weekwise-store-not-writable
  - annotations:
      runbook: docs/runbook.md#weekwisestorenotreadable
      summary: No replica can read the store, so pages and cohort alerts are out
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace) (last_over_time(weekwise_store_readable{job="weekwise"}[3m])) == 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 5m
    labels:
      audience: operations
      severity: critical
    noDataState: OK
    title: WeekwiseStoreNotReadable
    uid: weekwise-store-not-readable
  - annotations:
      runbook: docs/runbook.md#weekwisekafkadown
      summary: A replica cannot read from Kafka
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: min by (namespace) (last_over_time(weekwise_kafka_up{job="weekwise"}[3m])) == 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 10m
    labels:
      audience: operations
      severity: critical
    noDataState: OK
    title: WeekwiseKafkaDown
    uid: weekwise-kafka-down
  - annotations:
      runbook: docs/runbook.md#weekwiseingestlagging
      summary: '{{ .Values.A.Value | humanize }} records of {{ .Labels.topic }} are waiting to be read'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace, topic) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[3m])) > 10000 or ( max by (namespace, topic) (last_over_time(weekwise_kafka_lag_records{job="weekwise"}[3m])) > 0 and on (namespace) sum by (namespace) (increase(weekwise_records_total{job="weekwise"}[10m])) == 0 )
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 15m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseIngestLagging
    uid: weekwise-ingest-lagging
  - annotations:
      runbook: docs/runbook.md#weekwiserecordslost
      summary: Kafka deleted up to {{ .Values.A.Value | humanize }} records of {{ .Labels.topic }} before they were read
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: sum by (namespace, topic) ( max_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[1h]) - ( last_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[10m] offset 1h) or 0 * max_over_time(weekwise_kafka_lost_offsets_total{job="weekwise"}[1h]) ) ) > 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 1m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseRecordsLost
    uid: weekwise-records-lost
  - annotations:
      runbook: docs/runbook.md#weekwiseanalysisstale
      summary: 'Running courses that have missed their scheduled analysis: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_analysis_overdue{job="weekwise"}[10m])) == 1)
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 3h
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseAnalysisStale
    uid: weekwise-analysis-stale
  - annotations:
      runbook: docs/runbook.md#weekwiseanalysisfailed
      summary: 'Running courses whose last analysis failed: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: count by (namespace) (max by (namespace, course) (last_over_time(weekwise_course_state{job="weekwise", state="failed"}[10m])) == 1)
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseAnalysisFailed
    uid: weekwise-analysis-failed
  - annotations:
      runbook: docs/runbook.md#weekwiseresultsundelivered
      summary: 'Results that Kafka has not acknowledged: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: min by (namespace) (last_over_time(weekwise_outbox_messages{job="weekwise"}[10m])) > 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 30m
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseResultsUndelivered
    uid: weekwise-results-undelivered
  - annotations:
      runbook: docs/runbook.md#weekwisemailfailing
      summary: 'People whose weekly mail keeps failing: {{ .Values.A.Value | humanize }}'
    condition: B
    data:
    - datasourceUid: weekwise-prometheus
      model:
        datasource:
          type: prometheus
          uid: weekwise-prometheus
        expr: max by (namespace) (last_over_time(weekwise_mails_failing{job="weekwise"}[10m])) > 0
        instant: true
        range: false
        refId: A
      refId: A
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        datasource:
          type: __expr__
          uid: __expr__
        expression: is_number($A) || is_nan($A) || is_inf($A)
        refId: B
        type: math
      refId: B
      relativeTimeRange:
        from: 0
        to: 0
    execErrState: Error
    for: 2h
    labels:
      audience: operations
      severity: warning
    noDataState: OK
    title: WeekwiseMailFailing
    uid: weekwise-mail-failing
