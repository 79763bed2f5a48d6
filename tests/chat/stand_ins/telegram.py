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


class Telegram(StandIn):
    name = "telegram"
    token = "900001:stand-in_SECRET"
    text_limit = 4096

    def __init__(self):
        super().__init__()
        self.basic_groups, self.anonymous = set(), set()
        self.moved, self.delays = {}, {}
        self.retry_after = 1
        self.inline_answers, self.menus = [], []
        self.updates = []
        """Those that the bot has not confirmed."""
        self._update_ids, self._message_ids = count(1), count(1)
        self._topics = defaultdict(set)
        self._polling = False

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
            "from": user_object(user, is_bot=kind == "bot"),
        }
        if kind == "caption":
            message["photo"] = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
        if kind == "forward":
            origin = {"type": "hidden_user", "date": 1, "sender_user_name": "someone"}
            message["forward_origin"] = origin
        if where.channel:
            self._topics[where.group].add(where.channel)
            created = {"name": "topic", "icon_color": 1}
            opening = message | {"message_id": 10**6, "forum_topic_created": created}
            message |= {"is_topic_message": True, "message_thread_id": where.channel}
            message["reply_to_message"] = opening
        if reply_to:
            quoted = reply_to.payload if isinstance(reply_to, Said) else self._message(reply_to)
            message["reply_to_message"] = {k: v for k, v in quoted.items() if "reply" not in k}
            message.setdefault("message_thread_id", reply_to.id)
        said = Said(message["message_id"], user, where, text, message | extra)
        self._write(said, text, entities)
        self.push(message=said.payload)
        return said

    async def edit(self, said, text):
        self._write(said, text)
        self.push(edited_message=said.payload | {"edit_date": int(time.time())})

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
        self._polling = True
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
            self.require(quoted.get("allow_sending_without_reply"), "replied message not found")
        viewer = chat if where == PRIVATE else None
        sent = Sent(next(self._message_ids), where, viewer, quoted.get("message_id"))
        self._fill(sent, body)
        self.sent.append(sent)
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

    async def _answer_callback_query(self, body):
        self.require(len(body.get("text", "")) <= 200, "the note is too long")
        self.notes += [body["text"]] if "text" in body else []

    async def _answer_inline_query(self, body):
        self.inline_answers.append(body)

    async def _get_chat_member(self, body):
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
        self.banned.add(self._punishable(body, "ban"))

    async def _unban_chat_member(self, body):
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
            return {"status": "member", "user": user_object(user)}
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
