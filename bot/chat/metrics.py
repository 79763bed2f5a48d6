"""The bot's Prometheus metrics, for one platform."""

from nivaradi.bot.metrics import Metrics


class ChatMetrics:
    def __init__(self, metrics: Metrics, platform: str) -> None:
        self._platform = platform
        self._events = metrics.counter("chat_events", "Events received.", "platform", "kind")
        self._dropped = metrics.counter("chat_dropped", "Work left undone.", "platform", "cause")
        self._actions = metrics.counter(
            "chat_actions", "Moderation actions taken.", "platform", "step", "outcome"
        )
        self.reply_seconds = metrics.histogram(
            "chat_reply_seconds", "From a request's arrival to its answer.", "platform"
        ).labels(platform)

    def receive(self, kind: str) -> None:
        self._events.labels(self._platform, kind).inc()

    def drop(self, cause: str) -> None:
        self._dropped.labels(self._platform, cause).inc()

    def act(self, action: str, outcome: str) -> None:
        self._actions.labels(self._platform, action, outcome).inc()
