"""The bot's Prometheus metrics."""

from nivaradi.bot.metrics import Metrics


class Meters:
    def __init__(self, metrics: Metrics) -> None:
        self.events = metrics.counter("chat_events", "Events received.", "platform", "kind")
        self.dropped = metrics.counter("chat_dropped", "Work left undone.", "platform", "cause")
        self.reply_seconds = metrics.histogram(
            "chat_reply_seconds", "From a message's arrival to the end of its answer.", "platform"
        )
        self.actions = metrics.counter(
            "chat_actions", "Moderation steps taken.", "platform", "step", "outcome"
        )
