"""Moderation of group chats.

`screening` looks at each message, `policy` decides, `enforcement` acts, and `reports` lets admins
review what was done.
"""
