"""Opens and closes aiokafka's clients, and diagnoses why they cannot connect."""

import asyncio
import errno
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import Any

import aiokafka.client
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRebalanceListener, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import AIOKafkaConnection, collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.settings import Settings
from nivaradi.plugins.kafka.errors import TRANSIENT_ERRORS, UnavailableError
from nivaradi.plugins.kafka.oauth import TokenCache
from nivaradi.plugins.kafka.settings import KafkaSettings

_CLOSING_SECONDS = 2
_PROBE_MS = 5_000
_KAFKAS_DEFAULT_LIMIT = 1_048_588
# The engine has a deadline of its own, so a slow batch is no reason to leave the group.
_NEVER_MS = 2**31 - 1

_closing: set[asyncio.Task[None]] = set()

# aiokafka has no `allow.auto.create.topics`. Each of its metadata requests would make the broker
# create a deleted topic again, with the default partitions and limits.
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)


class Cluster:
    def __init__(self, host_settings: Settings) -> None:
        self.settings = settings = host_settings.section(KafkaSettings)
        self.assumed_limit = _KAFKAS_DEFAULT_LIMIT
        """For a topic whose `max.message.bytes` this user may not read."""
        self.seen_inputs: set[str] = set()
        self._tokens = TokenCache(host_settings) if settings.uses_oauth else None
        self._security = {
            "client_id": "nivaradi",
            "security_protocol": settings.security_protocol,
            "ssl_context": _tls_context(settings) if settings.uses_tls else None,
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.username,
            "sasl_plain_password": settings.password and settings.password.get_secret_value(),
            "sasl_oauth_token_provider": self._tokens,
        }
        self._common = self._security | {
            "bootstrap_servers": list(settings.bootstrap_servers),
            # A request to join the group waits for the slowest member, or for its session to end.
            "request_timeout_ms": int((settings.timeout + settings.session_timeout) * 1000),
            "metadata_max_age_ms": 60_000,
        }
        # aiokafka logs each of ten retries a second as an error. `explain` says it once.
        if not logging.getLogger(__name__).isEnabledFor(logging.DEBUG):
            logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

    @asynccontextmanager
    async def deadline(self, action: str) -> AsyncIterator[None]:
        """Left alone, aiokafka would retry for ever."""
        seconds = self.settings.timeout
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            raise UnavailableError(f"Kafka did not {action} within {seconds:g} s.") from None

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self._common)
        try:
            await admin.start()
            yield admin
        finally:
            await _close(admin.close())

    @asynccontextmanager
    async def producer(self, transactional_id: str | None) -> AsyncIterator[AIOKafkaProducer]:
        producer = AIOKafkaProducer(
            **self._common, enable_idempotence=True, transactional_id=transactional_id
        )
        try:
            await producer.start()
            yield producer
        finally:
            await _close(producer.stop())

    @asynccontextmanager
    async def consumer(
        self, group: str, topics: tuple[str, ...], listener: ConsumerRebalanceListener | None = None
    ) -> AsyncIterator[AIOKafkaConsumer]:
        session_ms = int(self.settings.session_timeout * 1000)
        consumer = AIOKafkaConsumer(
            **self._common,
            group_id=group,
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            isolation_level="read_committed",
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 10,
            max_poll_interval_ms=_NEVER_MS,
            # A fetch for idle partitions holds up the next one for a busy partition this long.
            fetch_max_wait_ms=100,
            fetch_max_bytes=8 * 2**20,
        )
        consumer.subscribe(topics, listener=listener)
        try:
            async with asyncio.timeout(self.settings.timeout + self.settings.session_timeout):
                await consumer.start()
            yield consumer
        finally:
            await _close(consumer.stop())

    async def explain(self, fault: Exception) -> str:
        """Raises `NivaradiError` if the fault is in the credentials, which no wait will mend."""
        try:
            if self._tokens:
                await self._tokens.get()
        except UnavailableError as error:
            return str(error)
        return await self._find_unreachable() or _describe(fault)

    async def _find_unreachable(self) -> str | None:
        """aiokafka hides why it could not connect, so repeat its steps and catch the error."""
        faults = []
        for host, port, _ in collect_hosts(self.settings.bootstrap_servers, randomize=False):
            try:
                brokers = await self._list_brokers(host, port)
            except UnavailableError as error:
                faults.append(str(error))
                continue
            try:
                for _, advertised_host, advertised_port, *_ in brokers:
                    await self._list_brokers(advertised_host, advertised_port)
            except UnavailableError as error:
                return (
                    f"Kafka answers at {host}:{port}, but not at an address that it gives out "
                    f"(advertised.listeners): {error}."
                )
            return None
        return f"Cannot reach Kafka (kafka.bootstrap_servers): {'; '.join(faults)}."

    async def _list_brokers(self, host: str, port: int) -> Any:
        try:
            opening = create_conn(host, port, request_timeout_ms=_PROBE_MS, **self._security)
            with closing(await opening) as connection:
                return await self._ask_for_brokers(connection)
        except (errors.KafkaError, OSError) as error:
            if refusal := self._describe_refusal(error):
                raise ConnectorError(f"The broker at {host}:{port} {refusal}.") from None
            raise UnavailableError(f"{host}:{port} {self._describe_unreachable(error)}") from None

    async def _ask_for_brokers(self, connection: AIOKafkaConnection) -> Any:
        brokers = (await connection.send(MetadataRequest([]))).brokers
        # aiokafka takes the refusal of a token for success. The next answer is then empty.
        if self._tokens and not brokers:
            self._tokens.renew_soon()
            raise errors.SaslAuthenticationFailed
        return brokers

    def _describe_refusal(self, error: Exception) -> str | None:
        match error:
            case errors.SaslAuthenticationFailed() if self._tokens:
                return "refused the token (kafka.oauth_scope, kafka.oauth_extensions)"
            case errors.SaslAuthenticationFailed():
                return "refused the username or the password (kafka.username, kafka.password)"
            case errors.UnsupportedSaslMechanismError():
                return f"does not offer {self.settings.sasl_mechanism} (kafka.sasl_mechanism)"
            case errors.IllegalSaslStateError():
                return "takes no password there (kafka.security_protocol)"
            case ssl.SSLCertVerificationError(verify_message=why):
                return f"has a certificate that is not trusted (kafka.ca_file): {why.rstrip('.')}"
        return None

    def _describe_unreachable(self, error: Exception) -> str:
        match error:
            case socket.gaierror():
                return "is not a known host"
            case TimeoutError():
                return "does not answer"
            case errors.KafkaError() | ssl.SSLError() | ConnectionResetError():
                protocol = self.settings.security_protocol
                return (
                    f"hung up. It may not speak {protocol} (kafka.security_protocol), "
                    "or may want another certificate (kafka.cert_file)"
                )
            case OSError(errno=errno.EHOSTUNREACH | errno.ENETUNREACH):
                return "has no route to it"
        return "is closed"


def _describe(fault: Exception) -> str:
    match fault:
        case UnavailableError():
            return str(fault)
        case errors.TopicAuthorizationFailedError():
            return f"This user may not read or write a topic: {fault}."
        case errors.GroupAuthorizationFailedError():
            return f"This user may not join the group (kafka.group): {fault}."
        case errors.InvalidSessionTimeoutError():
            return "The broker does not allow this kafka.session_timeout."
        case errors.ProducerFenced():
            return "Another worker has taken over a partition."
        case TimeoutError():
            return "Kafka did not let this worker into the group in time."
    return f"Kafka failed with {fault}."


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise ConnectorError(f"Cannot use kafka.ca_file, which must be PEM: {error}") from None
    if settings.cert_file:
        try:
            # With no password given, OpenSSL would ask for one at the terminal.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
        except OSError as error:
            words = "kafka.cert_file and kafka.key_file, which must be unencrypted PEM"
            raise ConnectorError(f"Cannot use {words}: {error}") from None
    return context


async def _close(steps: Coroutine[Any, Any, None]) -> None:
    """A client cannot finish closing while its broker is away, so it may do that on its own."""

    async def quietly() -> None:
        with suppress(*TRANSIENT_ERRORS):
            await steps

    task = asyncio.create_task(quietly())
    _closing.add(task)
    task.add_done_callback(_closing.discard)
    await asyncio.wait([task], timeout=_CLOSING_SECONDS)
