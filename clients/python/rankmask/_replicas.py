"""Follows a replica's pointers to the replicas that run the cameras."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Generator
from typing import Any, Generic

from rankmask._connection import Connection, Item, LostError, OnOutage, RankmaskError, read_stream
from rankmask._messages import Outage
from rankmask.v1 import camera_service_pb2 as api

Names = tuple[str, ...]
# Opens a stream of these cameras. The flag is the request's `this_replica`.
Stream = Callable[[Connection, Names, bool, OnOutage], Generator[Item, None, None]]

_ELSEWHERE = "FAILED_PRECONDITION"
# Replicas disagree for a while after a change, until each has read the new config.
_MOVED = (_ELSEWHERE, "NOT_FOUND")
_MOST_HOPS = 3
_LOOKUP_TIMEOUT_SECONDS = 3.0
_RETRY_SECONDS = 1.0
_REFRESH_SECONDS = 30.0
_CLOSE_CHECK_SECONDS = 0.2


def _owners(connection: Connection) -> dict[str, Names]:
    """The cameras at each address. Empty if the server is no replica."""
    reply = connection.call("ListReplicas", api.ListReplicasRequest(), _LOOKUP_TIMEOUT_SECONDS)
    return {replica.address: tuple(replica.cameras) for replica in reply.replicas}


class _Reader(Generic[Item]):
    """Reads one replica's stream on a thread, and waits after each item until it is taken."""

    def __init__(
        self,
        connection: Connection,
        cameras: Names,
        stream: Stream[Item],
        inbox: queue.SimpleQueue[tuple[_Reader[Item], Item | Outage | Exception]],
    ) -> None:
        self.connection = connection
        self.cameras = cameras
        self.taken = threading.Semaphore(0)
        self._inbox = inbox
        threading.Thread(target=self._run, args=(stream,), daemon=True).start()

    def close(self) -> None:
        self.connection.close()
        self.taken.release()

    def _run(self, stream: Stream[Item]) -> None:
        try:
            for item in read_stream(stream(self.connection, self.cameras, True, self._hand_over)):
                self._hand_over(item)
        except Exception as error:
            self._inbox.put((self, error))

    def _hand_over(self, item: Item | Outage) -> None:
        self._inbox.put((self, item))
        if not self.connection.closed:
            self.taken.acquire()


class _Merge(Generic[Item]):
    """One stream made of a stream from each replica. A lost replica does not disturb the others."""

    def __init__(
        self, entry: Connection, stream: Stream[Item], cameras: Names, on_outage: OnOutage
    ) -> None:
        self._entry = entry
        self._stream = stream
        self._cameras = cameras
        self._on_outage = on_outage
        self._inbox: queue.SimpleQueue[tuple[_Reader[Item], Item | Outage | Exception]]
        self._inbox = queue.SimpleQueue()
        self._readers: dict[str, _Reader[Item]] = {}
        self._reported: set[str] = set()
        self._started = False
        self._plan_at = 0.0

    def run(self, retry: bool) -> Generator[Item, None, None]:
        try:
            while not self._entry.closed:
                if time.monotonic() >= self._plan_at:
                    self._connect(retry)
                try:
                    reader, item = self._inbox.get(timeout=_CLOSE_CHECK_SECONDS)
                except queue.Empty:
                    continue
                address = reader.connection.address
                if reader.connection.closed:
                    continue
                if isinstance(item, Exception):
                    self._readers.pop(address).close()
                    self._recover(address, item, retry, _MOVED)
                    continue
                self._reported.discard(address)
                if isinstance(item, Outage):
                    self._on_outage(item)
                else:
                    yield item
                reader.taken.release()
        finally:
            for reader in self._readers.values():
                reader.close()

    def _recover(self, address: str, error: Exception, retry: bool, passing: Names) -> None:
        """Plans another try after a lost server or one of the `passing` codes, or else raises."""
        if not (retry and isinstance(error, RankmaskError)):
            raise error
        if not (isinstance(error, LostError) or error.code in passing):
            raise error
        self._plan_at = min(self._plan_at, time.monotonic() + _RETRY_SECONDS)
        if address not in self._reported:
            self._reported.add(address)
            self._on_outage(Outage("", f"{address}: {error.message}"))

    def _connect(self, retry: bool) -> None:
        self._plan_at = time.monotonic() + _REFRESH_SECONDS
        # The first address may be that of the very replica that was lost.
        asked = next((reader.connection for reader in self._readers.values()), self._entry)
        try:
            plan = self._plan(_owners(asked))
        except RankmaskError as error:
            self._recover(asked.address, error, retry, ("DEADLINE_EXCEEDED",))
            return
        for address, reader in list(self._readers.items()):
            if plan.get(address) != reader.cameras:
                self._readers.pop(address).close()
        for address in plan.keys() - self._readers.keys():
            connection = self._entry.to(address)
            self._readers[address] = _Reader(connection, plan[address], self._stream, self._inbox)
        self._started = True

    def _plan(self, owners: dict[str, Names]) -> dict[str, Names]:
        """What to ask each address for."""
        if not owners:
            return {self._entry.address: self._cameras}
        if not self._cameras:
            return dict.fromkeys(owners, ())
        wanted = set(self._cameras)
        unknown = wanted.difference(*owners.values())
        # As with one server, a stream outlives the removal of some of its cameras.
        if unknown == wanted or (unknown and not self._started):
            raise RankmaskError("NOT_FOUND", f"there is no camera named {min(unknown)}")
        shares = {address: tuple(sorted(wanted & set(names))) for address, names in owners.items()}
        return {address: names for address, names in shares.items() if names}


class Replicas:
    """Makes replicas look like one server. With one server it adds no call and no thread."""

    def __init__(self, entry: Connection) -> None:
        self._entry = entry
        self._lock = threading.Lock()
        self._others: dict[str, Connection] = {}
        self._addresses: dict[str, str] = {}  # By camera, as last heard.

    def close(self) -> None:
        self._entry.close()
        with self._lock:
            for connection in self._others.values():
                connection.close()

    def at(self, address: str) -> Connection:
        with self._lock:
            if address not in self._others:
                self._others[address] = self._entry.to(address)
            return self._others[address]

    def call(self, method: str, request: object, timeout: float) -> Any:
        name = getattr(request, "name", "")
        hops = 0
        while True:
            address = self._addresses.get(name)
            connection = self._entry if address is None else self.at(address)
            try:
                return connection.call(method, request, timeout)
            except RankmaskError as error:
                hops += 1
                # The remembered owner may have gone for good, so the first address is asked anew.
                stale = hops == 1 and address is not None and isinstance(error, LostError)
                self._addresses.pop(name, None)
                if hops > _MOST_HOPS or not (stale or error.code == _ELSEWHERE):
                    raise
                if not stale:
                    owners = _owners(connection).items()
                    self._addresses = {each: at for at, names in owners for each in names}

    def follow(
        self, stream: Stream[Item], cameras: Names, on_outage: OnOutage, retry: bool
    ) -> Generator[Item, None, None]:
        try:
            yield from self._entry.follow(
                lambda: stream(self._entry, cameras, False, on_outage), on_outage, retry
            )
            return
        except RankmaskError as error:
            if error.code != _ELSEWHERE:
                raise
        yield from _Merge(self._entry, stream, cameras, on_outage).run(retry)
