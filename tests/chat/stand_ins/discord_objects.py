"""Discord's objects, with the fields that the library cannot do without."""

from tests.chat.stand_ins.base import BOT, PRIVATE, Where, name_of

PRIVATE_THREAD, THREAD = 8, 9
OWNER, BOT_ROLE, HIGH_ROLE, LOW_ROLE = 100_000, 7_001, 7_002, 7_003
TIED_BELOW, TIED_ABOVE = 7_004, 7_000
"""These share the position of the bot's role. Of such roles, the lower id ranks higher."""
SEND_MESSAGES, SEND_IN_THREADS, READ_HISTORY, VIEW = 1 << 11, 1 << 38, 1 << 16, 1 << 10
WRITING = SEND_MESSAGES | SEND_IN_THREADS | READ_HISTORY | VIEW
_RIGHTS = {"configure": 1 << 5, "delete": 1 << 13, "mute": 1 << 40, "kick": 1 << 1, "ban": 1 << 2}
_GUILDS, _PRIVATE_CHANNELS, _RIGHT_ROLES = 5_000, 10**9, 8_000
_LONG_AGO = "2020-01-01T00:00:00+00:00"


def guild_id(group):
    return _GUILDS + group


def group_of(guild):
    return int(guild) - _GUILDS


def channel_id(where, user=None):
    return (
        _PRIVATE_CHANNELS + user if where == PRIVATE else guild_id(where.group) * 10 + where.channel
    )


def where_is(channel):
    """The place, and the person whose private chat it is."""
    if (channel := int(channel)) > _PRIVATE_CHANNELS:
        return PRIVATE, channel - _PRIVATE_CHANNELS
    return Where(group_of(channel // 10), channel % 10), None


def user(number, is_bot=False):
    names = {"username": name_of(number), "discriminator": "0", "avatar": None}
    return {"id": str(number), "bot": is_bot or number == BOT, **names}


def member(number, rights=(), roles=(), joined=None):
    roles = [*roles, *(_RIGHT_ROLES + list(_RIGHTS).index(right) for right in rights)]
    return {
        "user": user(number),
        "roles": list(map(str, roles)),
        "flags": 0,
        "joined_at": joined or _LONG_AGO,
    }


def channel(where, person=None, denied=0):
    number = str(channel_id(where, person))
    if where == PRIVATE:
        return {"id": number, "type": 1, "recipients": [user(person)]}
    guild = str(guild_id(where.group))
    shared = {"id": number, "guild_id": guild, "name": f"channel-{where.channel}"}
    if where.channel not in (THREAD, PRIVATE_THREAD):
        overwrite = {"id": guild, "type": 0, "allow": "0", "deny": str(denied)}
        return shared | {"type": 0, "position": where.channel, "permission_overwrites": [overwrite]}
    state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": _LONG_AGO}
    return shared | {
        "type": 11 if where.channel == THREAD else 12,
        "parent_id": str(channel_id(Where(where.group))),
        "owner_id": str(OWNER),
        "message_count": 0,
        "member_count": 0,
        "thread_metadata": state,
    }


def role(number, position, permissions=0):
    return {
        "id": str(number),
        "name": "role",
        "position": position,
        "permissions": str(permissions),
    }


def guild(group, bot_rights, denied):
    own = role(BOT_ROLE, 10, sum(_RIGHTS[right] for right in bot_rights))
    return {
        "id": str(guild_id(group)),
        "name": f"Group {group}",
        "owner_id": str(OWNER),
        "member_count": 4,
        "roles": [
            role(guild_id(group), 0, WRITING),
            role(LOW_ROLE, 1),
            *(role(_RIGHT_ROLES + n, 2 + n, bit) for n, bit in enumerate(_RIGHTS.values())),
            own | {"tags": {"bot_id": str(BOT)}},
            *(role(number, 10) for number in (TIED_BELOW, TIED_ABOVE)),
            role(HIGH_ROLE, 20),
        ],
        "members": [member(BOT, roles=[BOT_ROLE])],
        "channels": [
            channel(Where(group, n), denied=denied.get(Where(group, n), 0)) for n in range(3)
        ],
        "threads": [channel(Where(group, THREAD))],
    }


def message(number, author, where, content, person=None):
    in_guild = {} if where == PRIVATE else {"guild_id": str(guild_id(where.group))}
    return in_guild | {
        "id": str(number),
        "type": 0,
        "channel_id": str(channel_id(where, person or author)),
        "author": user(author),
        "content": content,
        "mentions": [],
        "mention_roles": [],
    }


def poll(question, options):
    answers = [{"answer_id": n, "poll_media": {"text": text}} for n, text in enumerate(options, 1)]
    return {
        "question": {"text": question},
        "answers": answers,
        "expiry": "2099-01-01T00:00:00+00:00",
    }


def snapshot(content, url=None):
    fields = {"type": 0, "embeds": [], "attachments": [], "edited_timestamp": None}
    if url:
        button = {"type": 2, "style": 5, "label": "Open", "url": url}
        fields["components"] = [{"type": 1, "components": [button]}]
    return {"message": {"content": content, "timestamp": _LONG_AGO, **fields}}


def application():
    flags = {"bot_public": True, "bot_require_code_grant": False, "flags": 0}
    names = {"name": "Nivaradi", "description": "", "icon": None, "verify_key": ""}
    return {"id": str(BOT), "owner": user(OWNER), **flags, **names}
