"""The channel: tokens, TLS, errors and reconnection."""

import logging
import os
import random
import threading
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any, TypeVar

import grpc

from rankmask._messages import Outage
from rankmask.v1.camera_service_pb2_grpc import CameraServiceStub

Item = TypeVar("Item")
OnOutage = Callable[[Outage], None]

_FIRST_RETRY_SECONDS = 0.2
_LONGEST_RETRY_SECONDS = 3.0
_CHANNEL_OPTIONS = {
    # Pings find a server that vanished without closing the connection.
    "grpc.keepalive_time_ms": 15_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    # By default the channel's own backoff grows to two minutes.
    "grpc.initial_reconnect_backoff_ms": int(1000 * _FIRST_RETRY_SECONDS),
    "grpc.max_reconnect_backoff_ms": int(1000 * _LONGEST_RETRY_SECONDS),
}


class RankmaskError(Exception):
    """A call failed. `code` is the name of its gRPC status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class LostError(RankmaskError):
    """The server is gone or has cut the call, so trying again may work."""


def _translate(error: Any, flowed: bool = False) -> RankmaskError:
    code = error.code().name
    # At the start of a stream this code is a refusal. Later it is a server that shed its streams.
    shed = flowed and code == "RESOURCE_EXHAUSTED"
    kind = LostError if shed or code in ("UNAVAILABLE", "CANCELLED") else RankmaskError
    return kind(code, error.details())


def read_stream(stream: Iterable[Item]) -> Generator[Item, None, None]:
    """Yields the stream's items, with gRPC's errors as RankmaskError or LostError."""
    flowed = False
    try:
        for item in stream:
            flowed = True
            yield item
    except grpc.RpcError as error:
        raise _translate(error, flowed) from None


def log_outage(outage: Outage) -> None:
    subject = f"camera {outage.camera}" if outage.camera else "the server"
    logging.getLogger("rankmask").warning("nothing comes from %s: %s", subject, outage.reason)


class Connection:
    def __init__(
        self, address: str, token: str | None, tls: bool, ca_file: str | os.PathLike[str] | None
    ) -> None:
        token = (os.environ.get("RANKMASK_TOKEN", "") if token is None else token).strip()
        # gRPC's own complaint would quote the token.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the token must be printable ASCII")
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        options = list(_CHANNEL_OPTIONS.items())
        if tls or ca_file is not None:
            roots = None if ca_file is None else Path(ca_file).read_bytes()
            credentials = grpc.ssl_channel_credentials(roots)
            self._channel = grpc.secure_channel(address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._stub: Any = CameraServiceStub(self._channel)
        self._closed = threading.Event()
        self._access = (token, tls, ca_file)
        self.address = address

    def to(self, address: str) -> "Connection":
        """A new connection with the same token and trust."""
        return Connection(address, *self._access)

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def call(self, method: str, request: object, timeout: float) -> Any:
        try:
            return getattr(self._stub, method)(request, timeout=timeout, metadata=self._metadata)
        except grpc.RpcError as error:
            raise _translate(error) from None

    def open(self, method: str, request: object) -> Any:
        return getattr(self._stub, method)(request, metadata=self._metadata)

    def follow(
        self, stream: Callable[[], Generator[Item, None, None]], on_outage: OnOutage, retry: bool
    ) -> Generator[Item, None, None]:
        """Yields from one stream after another, until the connection is closed."""
        pause = _FIRST_RETRY_SECONDS
        while not self._closed.is_set():
            try:
                for item in read_stream(stream()):
                    pause = _FIRST_RETRY_SECONDS
                    yield item
            except (RankmaskError, ValueError) as error:  # ValueError: the channel was closed.
                if self._closed.is_set():
                    return
                if not (retry and isinstance(error, LostError)):
                    raise
                if pause == _FIRST_RETRY_SECONDS:
                    on_outage(Outage("", error.message))
            self._closed.wait(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)
