groups:
  - name: nivaradi
    rules:
      - alert: NivaradiDown
        # Ours and not `up`, which would depend on what the scrape job is called.
        expr: absent(nivaradi_connector_ready)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Nivaradi process can be scraped.

      - alert: NivaradiConnectorNotReady
        expr: nivaradi_connector_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.connector }} is not ready. /readyz says why."

      - alert: NivaradiKafkaStalled
        expr: |
          sum by (instance) (nivaradi_kafka_lag) > 0
          unless sum by (instance) (rate(nivaradi_kafka_records_total[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Records are waiting, and none is being finished.

      - alert: NivaradiKafkaFallingBehind
        expr: |
          sum by (topic) (nivaradi_kafka_lag) > 100000
          and sum by (topic) (nivaradi_kafka_lag) > sum by (topic) (nivaradi_kafka_lag offset 10m)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The backlog on {{ $labels.topic }} is growing. Add processes or partitions."

      - alert: NivaradiKafkaRecordsFailing
        expr: |
          sum(rate(nivaradi_kafka_records_total{outcome="failed"}[5m]))
          / sum(rate(nivaradi_kafka_records_total[5m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of records go to the failed topic. Mend the cause, then run nivaradi replay.

      - alert: NivaradiStageFailing
        expr: |
          sum by (stage) (rate(nivaradi_errors_total{kind="stage_failed"}[5m]))
          / on () group_left sum(rate(nivaradi_messages_total[5m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 1% of messages miss the stage {{ $labels.stage }}. The log has the traceback."

      - alert: NivaradiWorkersDying
        # One bad message costs up to three workers before it is singled out.
        expr: sum by (instance, cause) (increase(nivaradi_workers_lost_total[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: Workers keep being replaced. Check the memory limit and engine.deadline.

      - alert: NivaradiOverloaded
        expr: sum by (source) (rate(nivaradi_rejected_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A full queue is refusing messages from {{ $labels.source }}."

      - alert: NivaradiSlowForPeople
        expr: |
          histogram_quantile(0.99,
            sum by (le) (rate(nivaradi_wait_seconds_bucket{lane="people"}[5m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of chat and web messages wait more than 2.5 s.
