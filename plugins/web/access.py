"""Authentication and CORS. Without a token, the API serves this machine's programs alone."""

import hmac
from ipaddress import ip_address

from aiohttp import hdrs, web

from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.plugins.web.settings import WebSettings

# Add-ons that the user has installed. No site's page can have such an origin.
_ADD_ONS = ("chrome-extension://", "moz-extension://", "safari-web-extension://", "app://")
_PROXY_HEADERS = (hdrs.FORWARDED, hdrs.X_FORWARDED_FOR, "X-Real-IP")
EDITOR_KEY = "editor_key"
"""The variable in a route's path, for clients that take nothing but a URL."""
NEEDS_TOKEN = "Without web.token (NIVARADI_WEB__TOKEN), the API is served on loopback alone."


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class AccessControl:
    def __init__(self, settings: WebSettings) -> None:
        self._token = settings.token.get_secret_value() if settings.token else None
        self._editor_key = settings.editor_key.get_secret_value() if settings.editor_key else None
        self._origins = settings.origins
        self.is_closed = not self._token and not is_loopback(settings.host)
        """True when only health, metrics and holders of the editor key are served."""

    def check_caller(self, request: web.Request) -> None:
        if self._is_from_another_site(request):
            reason = "Another site's page may use the API only if web.origins names that site."
            raise RequestError(ErrorKind.FORBIDDEN, reason)
        if EDITOR_KEY in request.match_info:
            if not _matches(request.match_info[EDITOR_KEY], self._editor_key):
                raise RequestError(ErrorKind.BAD_TOKEN, "The URL does not hold web.editor_key.")
        elif self.is_closed or not (self._token or _is_addressed_locally(request)):
            raise RequestError(ErrorKind.FORBIDDEN, NEEDS_TOKEN)

    def check_token(self, request: web.Request, api_key: str = "") -> None:
        """Call `check_caller` first, which checks the key in a path that has one."""
        scheme, _, bearer = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else api_key
        if (
            self._token
            and EDITOR_KEY not in request.match_info
            and not _matches(given, self._token)
        ):
            raise RequestError(ErrorKind.BAD_TOKEN)

    async def preflight(self, request: web.Request) -> web.Response:
        self.check_caller(request)
        asked = request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, "")
        headers = {hdrs.ACCESS_CONTROL_ALLOW_HEADERS: asked, hdrs.ACCESS_CONTROL_MAX_AGE: "600"}
        return web.Response(status=204, headers=headers)

    async def add_cors_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        """A browser hides a response from other origins unless the response names them."""
        response.headers[hdrs.VARY] = hdrs.ORIGIN
        if self._trusts(origin := request.headers.get(hdrs.ORIGIN, "")):
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin

    def _trusts(self, origin: str) -> bool:
        return origin.startswith(_ADD_ONS) or origin in self._origins

    def _is_from_another_site(self, request: web.Request) -> bool:
        origin = request.headers.get(hdrs.ORIGIN, "")
        if self._trusts(origin):
            return False
        # An image's or a link's GET has this header but no Origin. Older browsers lack it.
        if site := request.headers.get("Sec-Fetch-Site"):
            return site not in ("same-origin", "none")
        return bool(origin) and origin.partition("://")[2] != request.host


def _matches(given: str, secret: str | None) -> bool:
    return secret is not None and given.isascii() and hmac.compare_digest(given, secret)


def _is_addressed_locally(request: web.Request) -> bool:
    """Stops DNS rebinding: a site whose name points at 127.0.0.1 still sends that name as Host."""
    host = request.host
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return is_loopback(name) and not any(header in request.headers for header in _PROXY_HEADERS)
