"""The chat bot's behaviour, written once. A platform's plugin only translates to and from it."""
