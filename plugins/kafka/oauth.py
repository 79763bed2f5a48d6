"""Tokens for SASL/OAUTHBEARER (RFC 7628): a cache, and the client credentials grant (RFC 6749)."""

import asyncio
import re
from time import monotonic
from urllib.parse import quote_plus

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError

from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.hooks import AccessToken
from nivaradi.bot.registry import registry
from nivaradi.bot.settings import Settings
from nivaradi.plugins.kafka.errors import UnavailableError
from nivaradi.plugins.kafka.rest import basic_auth, request_json
from nivaradi.plugins.kafka.settings import KafkaSettings

# As in Kafka's own clients.
_REFRESH_AFTER = 0.8
# For an endpoint that leaves out `expires_in`, as it may.
_ASSUMED_LIFETIME = 60
# aiokafka reconnects ten times a second, and asks for a token each time.
_RETRY_SECONDS = 1
_SERVICE = "The token endpoint (kafka.oauth_url)"


async def fetch_with_client_credentials(settings: Settings) -> AccessToken:
    kafka = settings.section(KafkaSettings)
    assert kafka.oauth_url
    assert kafka.oauth_client_id
    assert kafka.oauth_client_secret
    secret = kafka.oauth_client_secret.get_secret_value()
    scope = {"scope": kafka.oauth_scope} if kafka.oauth_scope else {}
    status, body = await request_json(
        kafka,
        _SERVICE,
        "POST",
        kafka.oauth_url,
        headers=basic_auth(quote_plus(kafka.oauth_client_id), quote_plus(secret)),
        data={"grant_type": "client_credentials", **scope},
    )
    if status in (400, 401, 403):
        # Only the error's code is quoted, since its description may repeat the request.
        code = str(body.get("error"))
        why = code if re.fullmatch("[a-z_]{1,40}", code) else f"status {status}"
        raise ConnectorError(
            f"{_SERVICE} refused the client with {why} "
            "(kafka.oauth_client_id, kafka.oauth_client_secret, kafka.oauth_scope)."
        )
    if status != 200 or not isinstance(token := body.get("access_token"), str):
        raise UnavailableError(f"{_SERVICE} gave no token, with status {status}.")
    return AccessToken(token, float(body.get("expires_in") or _ASSUMED_LIFETIME))


class TokenCache(AbstractTokenProvider):  # type: ignore[misc]
    """One token for all of a process's connections, renewed before it expires."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._kafka = settings.section(KafkaSettings)
        name, providers = self._kafka.token_provider, registry().token_providers
        if name not in providers:
            raise ConnectorError(
                f"There is no token provider named {name} (kafka.token_provider). The providers "
                f"are: {', '.join(sorted(providers))}.{registry().explain_broken()}"
            )
        self._provider = providers[name]
        self._lock = asyncio.Lock()
        self._value = ""
        self._error: Exception = UnavailableError(f"The token provider {name} gave a stale token.")
        self._refresh_at = self._expires_at = 0.0

    async def get(self) -> str:
        """A token that is still valid outlasts a failure to renew it."""
        async with self._lock:
            if monotonic() >= self._refresh_at:
                await self._refresh()
            if monotonic() >= self._expires_at:
                raise self._error.with_traceback(None)
            return self._value

    def renew_soon(self) -> None:
        """For a token that the broker has refused."""
        self._refresh_at = 0

    async def token(self) -> str:
        try:
            return await self.get()
        except (ConnectorError, UnavailableError) as error:
            # Any other type would kill the aiokafka task that is connecting.
            raise KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self._kafka.oauth_extensions

    async def _refresh(self) -> None:
        asked_at = monotonic()
        try:
            async with asyncio.timeout(self._kafka.timeout / 2):
                token = await self._provider.fetch(self._settings)
        except Exception as error:
            # A plugin's own message could hold a secret.
            vague = f"The token provider {self._provider.name} failed with {type(error).__name__}."
            is_ours = isinstance(error, ConnectorError | UnavailableError)
            self._error = error if is_ours else UnavailableError(vague)
            self._refresh_at = monotonic() + _RETRY_SECONDS
        else:
            self._value = token.value
            self._refresh_at = asked_at + token.lifetime * _REFRESH_AFTER
            self._expires_at = asked_at + token.lifetime
