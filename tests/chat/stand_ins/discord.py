"""The part of Discord's gateway and REST API that the bot uses."""

import json
import re
import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count

from aiohttp import web

from tests.chat.stand_ins import discord_objects as objects
from tests.chat.stand_ins.base import BOT, GROUP, PRIVATE, RejectedError, Said, Sent, StandIn

_EPOCH_MILLISECONDS = 1_420_070_400_000
_MEMBERS, _MESSAGE_CONTENT, _EPHEMERAL = 1 << 1, 1 << 15, 64
_JOIN_MESSAGE, _THINKING = 7, 5
_HEARTBEAT, _IDENTIFY, _RESUME, _RECONNECT, _HELLO, _ACKNOWLEDGED = 1, 2, 6, 7, 10, 11
_STRING, _CHANNEL = 3, 7
_MARKUP = re.compile(r"`([^`]*)`|\*\*(.+?)\*\*|__(.+?)__")


class Discord(StandIn):
    name = "discord"
    token = "stand-in.discord.SECRET"
    text_limit = 2000

    def __init__(self):
        super().__init__()
        self.groups = [1, 2]
        self.roles = defaultdict(list)
        self.denied = {}
        """Permissions that everyone lacks, by channel."""
        self.commands, self.identified, self.forbidden = [], [], []
        self.grants_members_intent, self.posts_joins, self.requires_2fa = True, True, False
        self.joined = {}
        self.retry_after = 0.05
        self._socket = None
        self._interactions = {}
        self._sequence, self._counter, self._beats = count(1), count(1), 0

    def application(self):
        messages, hook = "/channels/{channel}/messages", "/webhooks/{application}/{token}"
        routes = {
            "GET /users/@me": lambda *_: objects.user(BOT),
            "GET /oauth2/applications/@me": lambda *_: objects.application(),
            "GET /applications/{application}/commands": lambda *_: self.commands,
            "PUT /applications/{application}/commands": self._put_commands,
            "POST /users/@me/channels": self._open_private_chat,
            f"POST {messages}": self._send,
            f"PATCH {messages}/{{message}}": self._edit,
            f"DELETE {messages}/{{message}}": self._delete,
            f"POST {messages}/bulk-delete": self._delete_many,
            "DELETE /guilds/{guild}/members/{user}": self._kick,
            "GET /guilds/{guild}/members/{user}": self._get_member,
            "PATCH /guilds/{guild}/members/{user}": self._time_out,
            "PUT /guilds/{guild}/bans/{user}": self._ban,
            "DELETE /guilds/{guild}/bans/{user}": self._unban,
            "POST /interactions/{interaction}/{token}/callback": self._acknowledge,
            f"POST {hook}": self._follow_up,
            f"PATCH {hook}/messages/@original": self._edit_original,
        }
        application = web.Application()
        application.router.add_get("/", self._gateway)
        for route, answer in routes.items():
            method, path = route.split()
            application.router.add_route(method, f"/api/v10{path}", self._rest(answer))
        return application

    # What people do

    def mention(self, user):
        return f"<@{user}>"

    def reference(self, where):
        return f"<#{objects.channel_id(where)}>"

    async def say(self, user, text, where=GROUP, reply_to=None, age=0, kind="text"):
        """A command goes through Discord's own menus wherever they can express it."""
        name, _, rest = text.partition(" ")
        menus = {
            f"/{c['name'].lower()}": c for c in self.commands if (c["type"] == 3) == bool(reply_to)
        }
        if kind == "text" and not age and name in menus and not (reply_to and rest):
            return await self._command(user, where, menus[name], rest, reply_to)
        message = objects.message(self._snowflake(age), user, where, text)
        message["author"]["bot"] |= kind == "bot"
        message["mentions"] = [objects.user(int(n)) for n in re.findall(r"<@!?(\d+)>", text)]
        message["mention_roles"] = re.findall(r"<@&(\d+)>", text)
        if where != PRIVATE:
            message["member"] = self._member(where.group, user)
        if kind == "forward":
            message |= {"content": "", "message_snapshots": [objects.snapshot(text)]}
        if kind == "button":
            message |= {"content": "", "message_snapshots": [objects.snapshot("look", text)]}
        if kind == "poll":
            question, *options = text.split("|")
            message |= {"content": "", "poll": objects.poll(question, options)}
        if reply_to:
            quoted = self._payload(reply_to) | ({} if self._is_shown(reply_to) else {"content": ""})
            reference = {"message_id": quoted["id"], "channel_id": quoted["channel_id"]}
            message |= {"type": 19, "message_reference": reference, "referenced_message": quoted}
        said = Said(int(message["id"]), user, where, text, message)
        await self.redeliver(said)
        return said

    async def edit(self, said, text):
        said.text = text
        said.payload |= {"content": text, "edited_timestamp": datetime.now(UTC).isoformat()}
        await self.touch(said)

    async def touch(self, said):
        """An update that changes no text, as a pin or a preview brings."""
        await self.dispatch("MESSAGE_UPDATE", said.payload)

    async def redeliver(self, said):
        # The bot lacks Manage Threads, and nobody has added it to the private thread.
        if said.where.channel != objects.PRIVATE_THREAD:
            blank = {} if self._is_shown(said) else {"content": ""}
            await self.dispatch("MESSAGE_CREATE", said.payload | blank)

    async def forward(self, user, said):
        """To the bot, in private. Discord says which message it was, but not who wrote it."""
        message = objects.message(self._snowflake(), user, PRIVATE, "")
        source = {
            key: said.payload[key] for key in ("channel_id", "guild_id") if key in said.payload
        }
        message["message_reference"] = source | {"type": 1, "message_id": str(said.id)}
        message["message_snapshots"] = [objects.snapshot(said.text)]
        await self.dispatch("MESSAGE_CREATE", message)
        return Said(int(message["id"]), user, PRIVATE, said.text, message)

    async def enter(self, user, where=GROUP):
        """A member joins. The event needs an intent, and the server may post a message too."""
        if (key := (where.group, user)) in self.banned:
            return
        self.absent.discard(key)
        self.joined[key] = datetime.now(UTC).isoformat()
        member, guild = self._member(*key), {"guild_id": str(objects.guild_id(where.group))}
        if self.identified[-1] & _MEMBERS:
            await self.dispatch("GUILD_MEMBER_ADD", member | guild)
        if self.posts_joins:
            message = objects.message(self._snowflake(), user, where, "")
            await self.dispatch(
                "MESSAGE_CREATE", message | {"type": _JOIN_MESSAGE, "member": member}
            )

    def _is_shown(self, message):
        """Without the content intent, only what is meant for the bot, or is its own, has text."""
        is_for_bot = message.where == PRIVATE or message.user == BOT or str(BOT) in message.text
        return self.hears_everything or is_for_bot

    async def press(self, user, sent, data):
        await self._interact(user, sent.where, 3, {"custom_id": data, "component_type": 2}, sent)

    async def join(self, where):
        self.groups.append(where.group)
        # Said outright, since for 2 s after READY the client takes a missing field for false.
        await self.dispatch("GUILD_CREATE", self._guild(where.group) | {"unavailable": None})
        await self.until(lambda: any(sent.where.group == where.group for sent in self.sent))

    async def kick_bot(self, where):
        self.left.add(where.group)
        await self.dispatch("GUILD_DELETE", {"id": str(objects.guild_id(where.group))})

    async def ask_to_reconnect(self):
        socket, self._socket = self._socket, None
        await socket.send_json({"op": _RECONNECT, "d": None})

    async def dispatch(self, event, data):
        await self.connected()
        await self._socket.send_json({"op": 0, "t": event, "s": next(self._sequence), "d": data})

    async def delivered(self):
        """The client answers in order, so its heartbeat shows that it has read all before."""
        await self.connected()
        beats = self._beats
        await self._socket.send_json({"op": _HEARTBEAT, "d": None})
        await self.until(lambda: self._beats > beats)

    async def connected(self):
        await self.until(lambda: self._socket is not None and self._beats)

    async def _command(self, user, where, command, rest, target):
        data = {"id": "1", "name": command["name"], "type": command["type"], "options": []}
        resolved = data["resolved"] = {"users": {}, "roles": {}, "messages": {}}
        if target:
            data["target_id"] = str(target.id)
            resolved["messages"][str(target.id)] = self._payload(target)
        for option in command.get("options", ()):
            pattern = r"\d\S*" if option["name"] == "duration" else "(?s:.+)"
            if option["type"] != _STRING:
                pattern = r"<#(\d+)>" if option["type"] == _CHANNEL else r"<@&?(\d+)>"
            if match := re.match(pattern, rest):
                value, rest = match[match.lastindex or 0], rest[match.end() :].strip()
                # Members may fill the options in any order.
                data["options"].insert(0, option | {"value": value})
                if match[0].startswith("<@&") and option["type"] != _STRING:
                    resolved["roles"][value] = objects.role(value, 1)
                elif option["type"] not in (_STRING, _CHANNEL):
                    resolved["users"][value] = objects.user(int(value))
        return Said(await self._interact(user, where, 2, data), user, where, "", {})

    async def _interact(self, user, where, kind, data, sent=None):
        number = self._snowflake()
        self._interactions[f"t{number}"] = {"user": user, "where": where, "sent": sent}
        event = {"id": str(number), "application_id": str(BOT), "type": kind, "data": data}
        event |= {"token": f"t{number}", "version": 1, "attachment_size_limit": 1}
        event["channel"] = objects.channel(where, user)
        if where == PRIVATE:
            event["user"] = objects.user(user)
        else:
            allowed = str(objects.WRITING & ~self.denied.get(where, 0))
            event["member"] = self._member(where.group, user) | {"permissions": allowed}
            event["guild_id"] = str(objects.guild_id(where.group))
        await self.dispatch(
            "INTERACTION_CREATE", event | ({"message": self._payload(sent)} if sent else {})
        )
        return number

    # What the bot does

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._beats = 0
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 40_000}})
        async for frame in socket:
            op, data = frame.json()["op"], frame.json()["d"]
            if op == _HEARTBEAT:
                self._beats += 1
                await socket.send_json({"op": _ACKNOWLEDGED, "d": None})
            elif op == _RESUME:
                await socket.send_json(
                    {"op": 0, "t": "RESUMED", "s": next(self._sequence), "d": {}}
                )
                self._socket = socket
            elif op == _IDENTIFY:
                await self._identify(socket, data)
            self.changed()
        if self._socket is socket:
            self._socket = None
        return socket

    async def _identify(self, socket, data):
        self.identified.append(data["intents"])
        refused = _MESSAGE_CONTENT * (not self.hears_everything)
        if data["intents"] & (refused | _MEMBERS * (not self.grants_members_intent)):
            await socket.close(code=4014)
            return
        guilds = [self._guild(group) | {"unavailable": False} for group in self.groups]
        ready = {"user": objects.user(BOT), "session_id": "1"}
        ready["resume_gateway_url"] = self.url.replace("http", "ws")
        ready["guilds"] = [{"id": guild["id"], "unavailable": True} for guild in guilds]
        for event, payload in [("READY", ready), *(("GUILD_CREATE", guild) for guild in guilds)]:
            await socket.send_json({"op": 0, "t": event, "s": next(self._sequence), "d": payload})
        self._socket = socket

    def _rest(self, answer):
        async def handle(request):
            body = await request.json() if request.can_read_body else None
            self.requests.append((f"{request.method} {request.path_qs}", body))
            # The library paces itself by these, and takes a 429 without `Via` for a ban.
            headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
            headers |= {f"X-RateLimit-{name}": "50" for name in ("Limit", "Remaining")}
            headers["X-RateLimit-Reset-After"] = "0.01"
            try:
                authorised = request.headers.get("Authorization") == f"Bot {self.token}"
                if not authorised and "token" not in request.match_info:
                    raise RejectedError(401, "Unauthorized")
                result, status = answer(request, body), 200
            except RejectedError as error:
                result = {"message": error.description, "code": 0, "retry_after": self.retry_after}
                result |= error.details
                status = error.status
                self.forbidden += [request.path] if status == 403 else []
            self.changed()
            return web.Response(body=json.dumps(result).encode(), status=status, headers=headers)

        return handle

    def _put_commands(self, request, body):
        permissions = (command["default_member_permissions"] for command in body)
        self.commands = [
            command | {"id": "1", "default_member_permissions": bits and str(bits)}
            for command, bits in zip(body, permissions, strict=True)
        ]
        return self.commands

    def _open_private_chat(self, request, body):
        return objects.channel(PRIVATE, int(body["recipient_id"]))

    def _send(self, request, body):
        self.fail_as_planned("send", request)
        where, viewer = objects.where_is(request.match_info["channel"])
        if viewer in self.unreachable or where.group in self.left or self.denied.get(where):
            raise RejectedError(403, "Missing Access")
        quoted = body.get("message_reference", {})
        reply_to = int(quoted["message_id"]) if quoted else None
        if reply_to in self.deleted:
            self.require(quoted.get("fail_if_not_exists") is False, "unknown message")
        return self._post(Sent(self._snowflake(), where, viewer, reply_to), body)

    def _edit(self, request, body):
        if not (sent := self.find(request.match_info["message"])):
            raise RejectedError(404, "Unknown Message")
        return self._fill(sent, body)

    def _delete(self, request, body):
        self.fail_as_planned("delete", request)
        if (number := int(request.match_info["message"])) in self.deleted:
            raise RejectedError(404, "Unknown Message")
        if not self.find(number):
            self._check_right("delete")
        self.deleted.add(number)

    def _delete_many(self, request, body):
        self.require(2 <= len(body["messages"]) <= 100, "bad number of messages")
        self._check_right("delete")
        self.deleted.update(map(int, body["messages"]))

    def _kick(self, request, body):
        self.absent.add(self._punishable(request, "kick"))

    def _get_member(self, request, body):
        self.fail_as_planned("member", request)
        if (key := self._key(request)) in self.absent:
            raise RejectedError(404, "Unknown Member")
        return self._member(*key)

    def _time_out(self, request, body):
        key = self._punishable(request, "mute")
        self.muted.pop(key, None)
        if until := body["communication_disabled_until"]:
            seconds = datetime.fromisoformat(until).timestamp() - time.time()
            self.require(0 < seconds <= 28 * 86_400, "a timeout lasts 28 days at most")
            self.muted[key] = seconds
        return self._member(*key)

    def _ban(self, request, body):
        self.require(request.query["delete_message_seconds"] == "0", "messages would be wiped")
        self.banned.add(key := self._punishable(request, "ban"))
        self.absent.add(key)

    def _unban(self, request, body):
        if (key := self._punishable(request, "ban")) not in self.banned:
            raise RejectedError(404, "Unknown Ban")
        self.banned.remove(key)

    def _acknowledge(self, request, body):
        interaction = self._interactions[request.match_info["token"]]
        self.require("deferred" not in interaction, "the interaction was acknowledged twice")
        interaction["deferred"] = body
        return {"interaction": {"id": request.match_info["interaction"]}}

    def _follow_up(self, request, body):
        self.fail_as_planned("send", request)
        interaction = self._interactions[request.match_info["token"]]
        self.require("deferred" in interaction, "the interaction was never acknowledged")
        self.require(
            interaction["sent"] or "answer" in interaction, "a first follow-up is deprecated"
        )
        where, is_private = interaction["where"], body.get("flags", 0) & _EPHEMERAL
        viewer = interaction["user"] if is_private or where == PRIVATE else None
        if interaction["sent"] and viewer:
            self.notes.append(body["content"])
        return self._post(Sent(self._snowflake(), where, viewer), body)

    def _edit_original(self, request, body):
        self.fail_as_planned("send", request)
        interaction = self._interactions[request.match_info["token"]]
        if sent := interaction["sent"] or interaction.get("answer"):
            return self._fill(sent, body)
        deferral, where = interaction["deferred"], interaction["where"]
        self.require(deferral["type"] == _THINKING, "there is no response to edit")
        is_private = where == PRIVATE or deferral.get("data", {}).get("flags", 0) & _EPHEMERAL
        interaction["answer"] = Sent(
            self._snowflake(), where, interaction["user"] if is_private else None
        )
        return self._post(interaction["answer"], body)

    def _post(self, sent, body):
        payload = self._fill(sent, body)
        self.sent.append(sent)
        return payload

    def _fill(self, sent, body):
        content, rows = body["content"], body.get("components", [])
        buttons = [button for row in rows for button in row["components"]]
        self.require(content.strip() and len(content) <= self.text_limit, "bad length of content")
        self.require(len(rows) <= 5, "too many rows of buttons")
        self.require(all(len(row["components"]) <= 5 for row in rows), "a row is too long")
        self.require(len({b["custom_id"] for b in buttons}) == len(buttons), "an id is repeated")
        mentions = re.findall(r"@everyone|@here|<@[!&]?\d+>", content)
        sent.pings = [] if body.get("allowed_mentions") == {"parse": []} else mentions or ["?"]
        shown = " ".join([content, *(embed["description"] for embed in body.get("embeds", ()))])
        sent.marked = [bold or line for code, bold, line in _MARKUP.findall(shown) if not code]
        sent.text = _MARKUP.sub(lambda match: match[match.lastindex], content)
        sent.buttons, sent.raw = {b["label"]: b["custom_id"] for b in buttons}, body
        return self._payload(sent)

    def _punishable(self, request, right):
        key = self._key(request)
        self._check_right(right)
        if {objects.HIGH_ROLE, objects.TIED_ABOVE} & {*self.roles[key[1]]}:
            raise RejectedError(403, "Missing Permissions")
        return key

    def _check_right(self, right):
        if right not in self.bot_rights:
            raise RejectedError(403, "Missing Permissions")
        if self.requires_2fa and right != "mute":
            raise RejectedError(403, "Two factor is required for this operation", code=60003)

    def _key(self, request):
        return objects.group_of(request.match_info["guild"]), int(request.match_info["user"])

    def _member(self, group, user):
        rights, joined = self.admins.get((group, user), ()), self.joined.get((group, user))
        member = objects.member(user, rights, self.roles[user], joined)
        return member | {"nick": self.names.get(user)}

    def _guild(self, group):
        return objects.guild(group, self.bot_rights, self.denied)

    def _payload(self, message):
        if isinstance(message, Said):
            return message.payload
        return objects.message(
            message.id, BOT, message.where, message.raw["content"], message.viewer
        )

    def _snowflake(self, age=0):
        return (int((time.time() - age) * 1000) - _EPOCH_MILLISECONDS << 22) + next(self._counter)
