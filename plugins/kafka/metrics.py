"""The Kafka connector's Prometheus metrics."""

from collections import Counter

from nivaradi.bot.metrics import Metrics

SUCCESSES = PROCESSED, DELETED, SKIPPED = "processed", "deleted", "skipped"
"""What can become of a record. Any other outcome is the cause of its failure."""


class KafkaMetrics:
    def __init__(self, metrics: Metrics) -> None:
        self.lag = metrics.gauge("kafka_lag", "Records not yet finished.", "topic", "partition")
        self.write_seconds = metrics.histogram("kafka_write_seconds", "From send to receipt.")
        self.rebalances = metrics.counter("kafka_rebalances", "Assignments of partitions.")
        self.reconnects = metrics.counter("kafka_reconnects", "Fresh starts after a fault.")
        self._records = metrics.counter("kafka_records", "Records finished.", "outcome")
        self._failed = metrics.counter("kafka_failed", "Records in the failed topic.", "cause")
        # `rate` misses the first increase of a series that was not there before.
        for outcome in (*SUCCESSES, "failed"):
            self._records.labels(outcome)

    def count_outcomes(self, outcomes: Counter[str]) -> None:
        for outcome, count in outcomes.items():
            if outcome in SUCCESSES:
                self._records.labels(outcome).inc(count)
            else:
                self._records.labels("failed").inc(count)
                self._failed.labels(outcome).inc(count)
