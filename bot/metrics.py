"""The engine's Prometheus metrics. No label ever holds a chat, a user or any text."""

from collections import Counter as Tally
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, cast

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from nivaradi.processors import Result

SECONDS_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

MetricT = TypeVar("MetricT", Counter, Gauge, Histogram)


class Metrics:
    """Connectors add their own metrics through `counter`, `gauge` and `histogram`."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="nivaradi", registry=self.registry)
        self._made: dict[str, Counter | Gauge | Histogram] = {}
        self._messages = self.counter("messages", "Messages processed.", "source", "language")
        self._edits = self.counter("edits", "Edits made.", "kind")
        self._refused_edits = self.counter("refused_edits", "Edits refused.", "stage", "cause")
        self._flags = self.counter("flags", "Flags raised.", "kind")
        self._errors = self.counter("errors", "Messages that missed a stage.", "kind", "stage")
        self._stage_seconds = self.histogram("stage_seconds", "A stage's time on a batch.", "stage")
        self.wait_seconds = self.histogram("wait_seconds", "From submission to result.", "lane")
        self.queue_depth = self.gauge("queue_depth", "Messages waiting for a worker.", "lane")
        self.rejected = self.counter("rejected", "Messages refused by a full queue.", "source")
        self.workers_lost = self.counter("workers_lost", "Workers that died or overran.", "cause")
        self.connector_ready = self.gauge("connector_ready", "1 while it is ready.", "connector")

    def counter(self, name: str, meaning: str, *labels: str) -> Counter:
        """Register a counter, or get the one that has this name. So too `gauge` and `histogram`.

        Args:
            name: Without the prefix `nivaradi_`.
            meaning: Its help text.
            *labels: The names of its labels.
        """
        return self._add(Counter(f"nivaradi_{name}", meaning, labels, registry=None), name)

    def gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return self._add(Gauge(f"nivaradi_{name}", meaning, labels, registry=None), name)

    def histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        made = Histogram(
            f"nivaradi_{name}", meaning, labels, registry=None, buckets=SECONDS_BUCKETS
        )
        return self._add(made, name)

    def record_results(self, source: str, results: Sequence[Result]) -> None:
        _count(self._messages, ((source, result.language) for result in results))
        _count(self._edits, ((edit.kind,) for result in results for edit in result.edits))
        _count(self._flags, ((flag.kind,) for result in results for flag in result.flags))
        _count(self._errors, ((e.kind, e.stage or "all") for r in results for e in r.errors))

    def record_stages(
        self, stage_seconds: Mapping[str, float], refused_edits: Mapping[tuple[str, str], int]
    ) -> None:
        for stage, seconds in stage_seconds.items():
            self._stage_seconds.labels(stage).observe(seconds)
        for labels, count in refused_edits.items():
            self._refused_edits.labels(*labels).inc(count)

    def _add(self, metric: MetricT, name: str) -> MetricT:
        """A connector that is built anew after a fault gets the metrics that it had before."""
        if name not in self._made:
            self.registry.register(metric)
            self._made[name] = metric
        return cast(MetricT, self._made[name])


def _count(counter: Counter, labels: Iterable[tuple[str, ...]]) -> None:
    # A tally first, since each increment takes a lock.
    for values, count in Tally(labels).items():
        counter.labels(*values).inc(count)
