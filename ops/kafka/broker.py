"""One real Apache Kafka node on loopback, run from its Maven artifact.

`make kafka` runs this file. The tests and the benchmarks import it.
"""

import argparse
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_POM = Path(__file__).with_name("pom.xml")
_CACHE = Path(__file__).parents[2] / "build" / "kafka"
_RESOLVE = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_CLUSTER_ID = "bml2YXJhZGktbG9jYWwtMQ"
_WARNINGS_ONLY = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
_START_SECONDS = 180

# Starts in half the time, and takes less from whatever else runs on the machine.
LIGHT_JVM = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
FULL_JVM = ("-Xmx1g", "-XX:+UseParallelGC")

_ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "num.partitions": 4,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    # After a kill, the node has to wait out its own former session.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "log.cleaner.dedupe.buffer.size": 2**21,
}


class BrokerError(Exception):
    pass


class Broker:
    """`listeners` maps the name of each further listener to its security protocol."""

    def __init__(
        self,
        folder: Path,
        port: int = 0,
        jvm: Sequence[str] = LIGHT_JVM,
        listeners: Mapping[str, str] = {},
    ) -> None:
        self._protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **listeners}
        free = _claim_addresses([port] + [0] * (len(self._protocols) - 1))
        self.addresses = dict(zip(self._protocols, free, strict=True))
        self.address = self.addresses["PLAINTEXT"]
        self.process: subprocess.Popen[bytes] | None = None
        self._java = ["java", *jvm, _WARNINGS_ONLY, "-cp", fetch_classpath()]
        self._log, self._config = folder / "broker.log", folder / "server.properties"

    def format(self, properties: Mapping[str, object] = {}, arguments: Sequence[str] = ()) -> None:
        """Write its configuration and make its storage, before the first start."""
        config = _ONE_NODE | {
            "log.dirs": self._config.with_name("data").as_posix(),
            "listeners": ",".join(f"{name}://{at}" for name, at in self.addresses.items()),
            "listener.security.protocol.map": ",".join(map(":".join, self._protocols.items())),
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            **properties,
        }
        self._config.write_text("".join(f"{key}={value}\n" for key, value in config.items()))
        command = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(self._config)]
        _run([*self._java, *command, *arguments])

    def start(self) -> None:
        """Return once it takes connections."""
        with self._log.open("ab") as log:
            command = [*self._java, "kafka.Kafka", str(self._config)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        host, port = self.address.split(":")
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((host, int(port))):
                return
            time.sleep(0.1)
        self.kill()
        raise BrokerError(f"The broker did not start:\n{self._log.read_text()[-3000:]}")

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


@contextmanager
def running_broker(port: int = 0, jvm: Sequence[str] = LIGHT_JVM) -> Iterator[Broker]:
    """An empty broker, whose records last as long as the block."""
    with tempfile.TemporaryDirectory(prefix="nivaradi-kafka-") as folder:
        broker = Broker(Path(folder), port, jvm)
        broker.format()
        try:
            broker.start()
            yield broker
        finally:
            broker.kill()


def _claim_addresses(wanted: Sequence[int]) -> list[str]:
    """A free port for each 0. All are held at once, so that no two are the same."""
    try:
        sockets = [socket.create_server(("127.0.0.1", port)) for port in wanted]
    except OSError:
        raise BrokerError(f"Port {wanted[0]} is taken. Try: make kafka KAFKA_PORT=9192") from None
    addresses = [f"127.0.0.1:{held.getsockname()[1]}" for held in sockets]
    for held in sockets:
        held.close()
    return addresses


def fetch_classpath() -> str:
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        raise BrokerError(f"A broker needs Java 17 and Maven. Not found: {', '.join(missing)}.")
    listing = _CACHE / f"classpath-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:12]}.txt"
    jars = listing.read_text().split(os.pathsep) if listing.exists() else []
    if not jars or not all(Path(jar).exists() for jar in jars):
        # On Windows it is mvn.cmd, which only its full name finds.
        maven = str(shutil.which("mvn"))
        _run([maven, "-B", "-q", "-f", str(_POM), _RESOLVE, f"-Dmdep.outputFile={listing}"])
    return listing.read_text()


def _run(command: Sequence[str]) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed:\n{done.stdout[-3000:]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting Kafka. The first start downloads about 60 MB.", flush=True)
    try:
        with suppress(KeyboardInterrupt), running_broker(port) as broker:
            print(f"Kafka is at {broker.address}. Ctrl-C stops it and deletes its records. Try:")
            print(f"  NIVARADI_KAFKA__BOOTSTRAP_SERVERS={broker.address} .venv/bin/nivaradi serve")
            sys.stdout.flush()
            assert broker.process
            sys.exit(f"The broker has ended with status {broker.process.wait()}.")
    except BrokerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
