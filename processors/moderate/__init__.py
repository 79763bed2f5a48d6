"""Flags abuse, blocked words and spam. It only reports: a chat's policy decides what to do."""
