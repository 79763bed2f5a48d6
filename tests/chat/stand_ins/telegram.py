"""The part of the Bot API that the bot uses, with the refusals and quirks that matter."""

import asyncio
import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count

from aiohttp import web

from tests.chat.stand_ins.base import (
    BOT,
    GROUP,
    PRIVATE,
    RejectedError,
    Said,
    Sent,
    StandIn,
    Where,
    name_of,
)

# Ids need 52 bits.
_SUPERGROUPS = -(2**51)
_PLAIN_FIELDS = {"text", "callback_query_id", "inline_query_id", "language_code"}
_FAULTS = {
    "sendMessage": "send",
    "deleteMessage": "delete",
    "getChatMember": "member",
    "getUpdates": "poll",
}
_OTHER_ADMIN_RIGHTS = (
    *("can_be_edited", "can_manage_video_chats", "can_promote_members", "can_invite_users"),
    *("can_post_stories", "can_edit_stories", "can_delete_stories"),
)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def entity(text, words, kind, **extra):
    offset = units(text[: text.index(words)])
    return {"type": kind, "offset": offset, "length": units(words), **extra}


def covered(text, found):
    data = text.encode("utf-16-le")
    return data[found["offset"] * 2 : (found["offset"] + found["length"]) * 2].decode("utf-16-le")


def user_object(user, is_bot=False):
    name = name_of(user)
    return {"id": user, "is_bot": is_bot or user == BOT, "first_name": name, "username": name}


def poll_object(question, options):
    choices = [
        {"persistent_id": str(number), "text": option, "voter_count": 0}
        for number, option in enumerate(options)
    ]
    switches = "is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting"
    poll = {"id": "1", "type": "regular", "question": question, "total_voter_count": 0}
    return poll | dict.fromkeys([*switches, "members_only"], False) | {"options": choices}


class Telegram(StandIn):
    name = "telegram"
    token = "900001:stand-in_SECRET"
    text_limit = 4096

    def __init__(self):
        super().__init__()
        self.basic_groups, self.anonymous = set(), set()
        self.hides_members = False
        self.ban_ends = {}
        self.threads = {}
        """The channel's post that each comment is under, the bot's own included."""
        self.moved, self.delays = {}, {}
        self.retry_after = 1
        self.inline_answers, self.menus = [], []
        self.updates = []
        """Those that the bot has not confirmed."""
        self._update_ids, self._message_ids = count(1), count(1)
        self._topics = defaultdict(set)
        self._polling, self._allowed_updates = False, ()

    def application(self):
        application = web.Application()
        application.router.add_post("/bot{token}/{method}", self._handle)
        return application

    # What people do

    def mention(self, user):
        return f"@{name_of(user)}"

    def reference(self, where):
        return str(self.chat_id(where))

    def chat_id(self, where, user=None):
        if where == PRIVATE:
            return user
        return -where.group if where.group in self.basic_groups else _SUPERGROUPS - where.group

    def chat(self, where, user=None):
        if where == PRIVATE:
            return {"id": user, "type": "private"}
        kind = "group" if where.group in self.basic_groups else "supergroup"
        return {"id": self.chat_id(where), "type": kind, "title": f"Group {where.group}"}

    async def say(
        self, user, text, where=GROUP, reply_to=None, age=0, kind="text", entities=(), **extra
    ):
        message = {
            "message_id": next(self._message_ids),
            "date": int(time.time() - age),
            "chat": self.chat(where, user),
            "from": self._user(user) | ({"is_bot": True} if kind == "bot" else {}),
        }
        if kind == "caption":
            message["photo"] = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
        if kind == "forward":
            origin = {"type": "hidden_user", "date": 1, "sender_user_name": "someone"}
            message["forward_origin"] = origin
        if kind == "poll":
            question, *options = text.split("|")
            message["poll"], text = poll_object(question, options), ""
        if kind == "button":
            button = {"text": "Open", "url": text}
            message["reply_markup"], text = {"inline_keyboard": [[button]]}, "look"
        if where.channel:
            self._topics[where.group].add(where.channel)
            created = {"name": "topic", "icon_color": 1}
            opening = message | {"message_id": 10**6, "forum_topic_created": created}
            message |= {"is_topic_message": True, "message_thread_id": where.channel}
            message["reply_to_message"] = opening
        if reply_to:
            quoted = reply_to.payload if isinstance(reply_to, Said) else self._message(reply_to)
            message["reply_to_message"] = {k: v for k, v in quoted.items() if "reply" not in k}
            is_post = quoted.get("is_automatic_forward")
            if post := reply_to.id if is_post else self.threads.get(reply_to.id):
                self.threads[message["message_id"]] = post
            message.setdefault("message_thread_id", post or reply_to.id)
        said = Said(message["message_id"], user, where, text, message | extra)
        self._write(said, text, entities)
        self.push(message=said.payload)
        return said

    async def edit(self, said, text):
        self._write(said, text)
        self.push(edited_message=said.payload | {"edit_date": int(time.time())})

    async def forward(self, user, said, hidden=False):
        """To the bot, in private. Telegram says who wrote the message and when, but not where."""
        author = said.payload["from"]
        origin = {"type": "user", "sender_user": author}
        if hidden:
            origin = {"type": "hidden_user", "sender_user_name": author["first_name"]}
        origin["date"] = said.payload["date"]
        return await self.say(user, said.text, PRIVATE, forward_origin=origin)

    async def enter(self, user, where=GROUP, by=None):
        """A member joins. Telegram tells of it twice, if the bot has asked for both."""
        if (where.group, user) in self.banned:
            return
        self.absent.discard((where.group, user))
        shared = {
            "chat": self.chat(where),
            "from": self._user(by or user),
            "date": int(time.time()),
        }
        number, joined = next(self._message_ids), self._user(user)
        self.push(message=shared | {"message_id": number, "new_chat_members": [joined]})
        if "chat_member" in self._allowed_updates and self.bot_rights:
            old, new = ({"status": status, "user": joined} for status in ("left", "member"))
            self.push(chat_member=shared | {"old_chat_member": old, "new_chat_member": new})

    async def touch(self, said):
        """An edit that changes no text, as a reaction or a preview brings."""
        await self.edit(said, said.text)

    async def redeliver(self, said):
        self.push(message=said.payload)

    async def press(self, user, sent, data):
        query = {"id": "1", "from": user_object(user), "chat_instance": "1", "data": data}
        self.push(callback_query=query | {"message": self._message(sent)})

    async def type(self, user, text):
        self.push(inline_query={"id": "1", "from": user_object(user), "query": text, "offset": ""})

    async def join(self, where, statuses=("left", "member")):
        old, new = ({"status": status, "user": user_object(BOT)} for status in statuses)
        change = {"chat": self.chat(where), "from": user_object(1), "date": int(time.time())}
        self.push(my_chat_member=change | {"old_chat_member": old, "new_chat_member": new})

    async def kick_bot(self, where):
        self.left.add(where.group)
        await self.join(where, ("member", "left"))

    def upgrade(self, where):
        """Make the group a supergroup, and return its old id and its new."""
        old = self.chat_id(where)
        self.basic_groups.remove(where.group)
        self.moved[old] = self.chat_id(where)
        return old, self.moved[old]

    def push(self, **update):
        self.updates.append({"update_id": next(self._update_ids), **json.loads(json.dumps(update))})
        self.changed()

    async def delivered(self):
        await self.until(lambda: not self.updates)

    async def connected(self):
        await self.until(lambda: self._polling)

    def _user(self, user):
        return user_object(user) | {"first_name": self.names.get(user, name_of(user))}

    def _write(self, said, text, entities=()):
        found = [
            {"type": kind, "offset": units(text[: match.start()]), "length": units(match[0])}
            for kind, pattern in {"bot_command": r"^/[\w@]+", "mention": r"\B@\w+"}.items()
            for match in re.finditer(pattern, text)
        ]
        keys = ("caption", "caption_entities") if "photo" in said.payload else ("text", "entities")
        said.text = text
        said.payload |= zip(keys, (text, [*found, *entities]), strict=True) if text else ()

    # What the bot does

    async def _handle(self, request):
        method = request.match_info["method"]
        form = await request.post()
        body = {key: raw if key in _PLAIN_FIELDS else json.loads(raw) for key, raw in form.items()}
        self.requests.append((method, body))
        self.changed()
        try:
            if request.match_info["token"] != self.token:
                raise RejectedError(401, "Unauthorized")
            self.fail_as_planned(_FAULTS.get(method), request)
            if body.get("chat_id") in self.moved:
                raise RejectedError(400, "upgraded", migrate_to_chat_id=self.moved[body["chat_id"]])
            if "chat_id" in body and self._where(body).group in self.left:
                raise RejectedError(403, "Forbidden: bot was kicked from the supergroup chat")
            result = await getattr(self, re.sub(r"^|(?=[A-Z])", "_", method).lower())(body)
            await asyncio.sleep(self.delays.get(method, 0))
            return web.json_response({"ok": True, "result": True if result is None else result})
        except RejectedError as error:
            details = {"retry_after": self.retry_after} if error.status == 429 else error.details
            answer = {"ok": False, "description": error.description, "parameters": details}
            return web.json_response(answer, status=error.status)
        finally:
            self.changed()

    async def _get_me(self, body):
        self._polling = False
        return user_object(BOT) | {
            "can_read_all_group_messages": self.hears_everything,
            "supports_inline_queries": True,
        }

    async def _delete_webhook(self, body):
        self.require(not body.get("drop_pending_updates"), "the backlog is needed for moderation")

    async def _set_my_commands(self, body):
        self.menus.append(body)

    async def _get_updates(self, body):
        self._polling, self._allowed_updates = True, body["allowed_updates"]
        self.updates = [u for u in self.updates if u["update_id"] >= body.get("offset", 0)]
        self.changed()
        with suppress(TimeoutError):
            await self.until(lambda: self.updates, body.get("timeout", 0))
        return self.updates[: body.get("limit", 100)]

    async def _send_message(self, body):
        where, chat = self._where(body), body["chat_id"]
        if chat in self.unreachable:
            raise RejectedError(403, "Forbidden: bot can't initiate conversation with a user")
        self.require(where.channel in {0, *self._topics[where.group]}, "message thread not found")
        quoted = body.get("reply_parameters", {})
        if quoted.get("message_id") in self.deleted:
            if not quoted.get("allow_sending_without_reply"):
                raise RejectedError(400, "Bad Request: message to be replied not found")
            quoted = {}
        viewer = chat if where == PRIVATE else None
        sent = Sent(next(self._message_ids), where, viewer, quoted.get("message_id"))
        self._fill(sent, body)
        self.sent.append(sent)
        if sent.reply_to in {*self.threads, *self.threads.values()}:
            self.threads[sent.id] = self.threads.get(sent.reply_to, sent.reply_to)
        return self._message(sent)

    async def _edit_message_text(self, body):
        if not (sent := self.find(body["message_id"])):
            raise RejectedError(400, "Bad Request: message to edit not found")
        if all(sent.raw.get(key) == body.get(key) for key in ("text", "entities", "reply_markup")):
            raise RejectedError(400, "Bad Request: message is not modified")
        self._fill(sent, body)
        return self._message(sent)

    async def _delete_message(self, body):
        if body["message_id"] in self.deleted:
            raise RejectedError(400, "Bad Request: message to delete not found")
        if "delete" not in self.bot_rights and not self.find(body["message_id"]):
            raise RejectedError(400, "Bad Request: message can't be deleted")
        self.deleted.add(body["message_id"])

    async def _delete_messages(self, body):
        self.require(1 <= len(body["message_ids"]) <= 100, "bad number of messages")
        if "delete" not in self.bot_rights:
            raise RejectedError(400, "Bad Request: message can't be deleted")
        self.deleted.update(body["message_ids"])

    async def _answer_callback_query(self, body):
        self.require(len(body.get("text", "")) <= 200, "the note is too long")
        self.notes += [body["text"]] if "text" in body else []

    async def _answer_inline_query(self, body):
        self.inline_answers.append(body)

    async def _get_chat_member(self, body):
        if self.hides_members and not self.bot_rights and body["user_id"] != BOT:
            raise RejectedError(400, "Bad Request: CHAT_ADMIN_REQUIRED")
        return self._member(self._where(body).group, body["user_id"])

    async def _get_chat_administrators(self, body):
        group = self._where(body).group
        return [self._member(*admin) for admin in self.admins if admin[0] == group]

    async def _restrict_chat_member(self, body):
        key = self._punishable(body, "mute")
        if key[0] in self.basic_groups:
            raise RejectedError(400, "Bad Request: method is available only for supergroups")
        self.banned.discard(key)
        if body["permissions"]["can_send_messages"]:
            self.muted.pop(key, None)
        else:
            seconds = body.get("until_date", 0) - time.time()
            self.require(30 <= seconds <= 366 * 86_400, "this mute would last for ever")
            self.muted[key] = seconds

    async def _ban_chat_member(self, body):
        key = self._punishable(body, "ban")
        self.absent.add(key)
        # A basic group has no list of banned members.
        if key[0] not in self.basic_groups:
            self.banned.add(key)
            self.ban_ends[key] = seconds = (
                body.get("until_date") and body["until_date"] - time.time()
            )
            self.require(not seconds or 30 <= seconds <= 366 * 86_400, "this ban would not end")

    async def _unban_chat_member(self, body):
        if self._where(body).group in self.basic_groups:
            raise RejectedError(
                400, "Bad Request: method is available for supergroup and channel chats only"
            )
        self.require(body.get("only_if_banned"), "this would remove a member who is present")
        self.banned.discard(self._punishable(body, "ban"))

    async def _ban_chat_sender_chat(self, body):
        self.banned.add((self._where(body).group, body["sender_chat_id"]))

    async def _unban_chat_sender_chat(self, body):
        self.banned.discard((self._where(body).group, body["sender_chat_id"]))

    def _punishable(self, body, right):
        key = self._where(body).group, body["user_id"]
        if right not in self.bot_rights:
            raise RejectedError(400, "Bad Request: not enough rights to restrict chat member")
        if key in self.admins:
            raise RejectedError(400, "Bad Request: user is an administrator of the chat")
        return key

    def _member(self, group, user):
        rights = (self.bot_rights or None) if user == BOT else self.admins.get((group, user))
        if (group, user) in self.banned:
            return {"status": "kicked", "user": user_object(user), "until_date": 0}
        if rights is None:
            status = "left" if (group, user) in self.absent else "member"
            return {"status": status, "user": user_object(user)}
        return dict.fromkeys(_OTHER_ADMIN_RIGHTS, False) | {
            "status": "administrator",
            "user": user_object(user),
            "is_anonymous": user in self.anonymous,
            "can_manage_chat": True,
            "can_change_info": "configure" in rights,
            "can_delete_messages": "delete" in rights,
            "can_restrict_members": "mute" in rights,
        }

    def _where(self, body):
        chat = body["chat_id"]
        group = _SUPERGROUPS - chat if chat < _SUPERGROUPS else -chat
        return PRIVATE if chat > 0 else Where(group, body.get("message_thread_id", 0))

    def _fill(self, sent, body):
        text, entities = body["text"], body.get("entities", [])
        rows = body.get("reply_markup", {}).get("inline_keyboard", [])
        buttons = {b["text"]: b["callback_data"] for r in rows for b in r if "callback_data" in b}
        self.require(text.strip() and units(text) <= self.text_limit, "bad length of text")
        self.require("parse_mode" not in body, "members' text would be read as markup")
        self.require(len(entities) <= 100, "entities would be dropped")
        self.require(all(covered(text, found) for found in entities), "an entity is out of place")
        self.require(all(len(data.encode()) <= 64 for data in buttons.values()), "data too long")
        quiet = [covered(text, e) for e in entities if e["type"] in ("code", "pre", "text_link")]
        sent.pings = [n for n in re.findall(r"\B@\w{3,}", text) if not any(n in q for q in quiet)]
        sent.pings += [covered(text, e) for e in entities if e["type"] == "text_mention"]
        sent.marked = [covered(text, found) for found in entities if found["type"] == "bold"]
        sent.text, sent.buttons, sent.raw = text, buttons, body

    def _message(self, sent):
        topic = {"is_topic_message": True, "message_thread_id": sent.where.channel}
        return (topic if sent.where.channel else {}) | {
            "message_id": sent.id,
            "date": int(time.time()),
            "chat": self.chat(sent.where, sent.viewer),
            "from": user_object(BOT),
            "text": sent.text,
        }
