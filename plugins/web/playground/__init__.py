"""Serves the playground at `/`. The page needs no token, and asks for one when the API does."""

from importlib.resources import files
from string import Template

from aiohttp import web

from nivaradi.bot.settings import Settings

_HEADERS = {
    # The browser itself then refuses anything from elsewhere, and any script in a user's text.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def routes(settings: Settings) -> list[web.RouteDef]:
    translation = settings.translation
    page = Template(_read("index.html")).substitute(
        keep_english="checked" if translation.keep_english else "",
        spell_english="checked" if translation.spell_english else "",
    )
    scripts = ("playground.js", "choices.js", "view.js", "wording.js")
    return [
        _route("/", page, "text/html"),
        _route("/playground.css", _read("playground.css"), "text/css"),
        *(_route(f"/{name}", _read(name), "text/javascript") for name in scripts),
    ]


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _route(path: str, text: str, content_type: str) -> web.RouteDef:
    async def send(_: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=_HEADERS)

    return web.get(path, send)
