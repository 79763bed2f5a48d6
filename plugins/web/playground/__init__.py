"""The page at `/`. It holds no secret, so it needs no token: it asks for one when the API does."""

from importlib.resources import files

from aiohttp import web

_HEADERS = {
    # The browser itself then refuses anything from elsewhere, and any script in a user's text.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def routes() -> list[web.RouteDef]:
    return [
        _file("/", "index.html", "text/html"),
        _file("/playground.css", "playground.css", "text/css"),
        _file("/playground.js", "playground.js", "text/javascript"),
    ]


def _file(path: str, name: str, content_type: str) -> web.RouteDef:
    text = files(__name__).joinpath(name).read_text(encoding="utf-8")

    async def send(_: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=_HEADERS)

    return web.get(path, send)
