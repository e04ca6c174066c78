"""The calls of rankmask.v1.CameraService."""

from __future__ import annotations

import os
import queue
from collections.abc import Generator, Iterable, Mapping
from typing import Any, get_args

from rankmask._connection import Connection, OnOutage, log_outage
from rankmask._decoding import Picture, decode_jpeg
from rankmask._messages import Camera, Event, MaskFormat, Outage, Result, Setting
from rankmask._replicas import Names, Replicas
from rankmask.v1 import camera_service_pb2 as api
from rankmask.v1 import result_pb2

SettingValues = Mapping[str, str | float | bool]


def _options(mask_format: MaskFormat, frame: bool, crops: bool) -> result_pb2.ResultOptions:
    if mask_format not in get_args(MaskFormat):
        raise ValueError(f"mask_format is {mask_format!r}; use one of {get_args(MaskFormat)}")
    name = f"MASK_FORMAT_{mask_format.upper()}"
    return result_pb2.ResultOptions(mask_format=name, frame=frame, crops=crops)


def _as_text(settings: SettingValues | None) -> dict[str, str]:
    return {key: str(value) for key, value in (settings or {}).items()}


class Client:
    """A connection to a server, or through any replica to all of them. Threads may share it.

    `token` defaults to $RANKMASK_TOKEN. `tls` trusts the usual authorities, and `ca_file` turns on
    TLS and trusts only that file. `timeout` is in seconds, for calls that are not streams. With
    `reconnect`, streams wait for a lost server in place of raising RankmaskError.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: bool = False,
        ca_file: str | os.PathLike[str] | None = None,
        timeout: float = 30,
        reconnect: bool = True,
    ) -> None:
        self._replicas = Replicas(Connection(address, token, tls, ca_file))
        self._timeout = timeout
        self._reconnect = reconnect

    def close(self) -> None:
        """Also ends the streams that other threads are reading."""
        self._replicas.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def results(
        self,
        *cameras: str,
        mask_format: MaskFormat = "coco_rle",
        frame: bool = False,
        crops: bool = False,
        max_fps: float = 0,
        only_motion: bool = False,
        prefetch: int = 0,
        on_outage: OnOutage = log_outage,
    ) -> Generator[Result, None, None]:
        """Yields the results of these cameras, or of all if none is named.

        A result is asked for when the loop is ready for one, so a slow loop gets the newest, with
        the number it missed in `dropped`. `prefetch` lets that many more wait on this side, which
        trades freshness for throughput on a slow link. `on_outage` hears why results have stopped.
        """
        options = _options(mask_format, frame, crops)
        one_more = api.SubscribeFreshRequest(credits=1)

        def stream(
            connection: Connection, names: Names, this_replica: bool, report: OnOutage
        ) -> Generator[Result, None, None]:
            subscription = api.SubscribeRequest(
                cameras=names,
                options=options,
                max_fps=max_fps,
                only_motion=only_motion,
                this_replica=this_replica,
            )
            requests: queue.SimpleQueue[api.SubscribeFreshRequest | None] = queue.SimpleQueue()
            requests.put(api.SubscribeFreshRequest(subscription=subscription, credits=1 + prefetch))
            call = connection.open("SubscribeFresh", iter(requests.get, None))
            try:
                for response in call:
                    if response.HasField("result"):
                        yield Result(response.result)
                    elif response.HasField("outage"):
                        report(Outage(response.outage.camera, response.outage.reason))
                    requests.put(one_more)
            finally:
                call.cancel()
                requests.put(None)

        return self._replicas.follow(stream, cameras, on_outage, self._reconnect)

    def events(
        self, *cameras: str, on_outage: OnOutage = log_outage
    ) -> Generator[Event, None, None]:
        """Yields how things stand (`initial`), then changes. Reconnecting starts afresh."""

        def stream(
            connection: Connection, names: Names, this_replica: bool, _: OnOutage
        ) -> Generator[Event, None, None]:
            request = api.WatchEventsRequest(cameras=names, this_replica=this_replica)
            call = connection.open("WatchEvents", request)
            try:
                for response in call:
                    if response.HasField("event"):
                        yield Event.from_proto(response.event)
            finally:
                call.cancel()

        return self._replicas.follow(stream, cameras, on_outage, self._reconnect)

    def latest(
        self,
        name: str,
        *,
        mask_format: MaskFormat = "coco_rle",
        frame: bool = False,
        crops: bool = False,
    ) -> Result:
        request = api.GetLatestResultRequest(name=name, options=_options(mask_format, frame, crops))
        return Result(self._call(request).result)

    def frame(self, name: str, *, max_width: int = 0) -> Picture:
        return decode_jpeg(self._call(api.GetFrameRequest(name=name, max_width=max_width)).jpeg)

    def background(self, name: str, *, max_width: int = 0) -> Picture:
        request = api.GetBackgroundRequest(name=name, max_width=max_width)
        return decode_jpeg(self._call(request).jpeg)

    def cameras(self) -> list[Camera]:
        request = api.ListCamerasRequest()
        replies = [self._call(request)]
        for address in replies[0].other_replicas:
            replies.append(self._replicas.at(address).call("ListCameras", request, self._timeout))
        found = {camera.name: camera for reply in replies for camera in reply.cameras}
        return [Camera.from_proto(found[name]) for name in sorted(found)]

    def camera(self, name: str) -> Camera:
        return Camera.from_proto(self._call(api.GetCameraRequest(name=name)).camera)

    def settings(self) -> list[Setting]:
        found = self._call(api.ListSettingsRequest()).settings
        return [Setting(s.key, s.help, s.allowed, s.default_value) for s in found]

    def add_camera(self, name: str, source: str, settings: SettingValues | None = None) -> Camera:
        request = api.AddCameraRequest(name=name, settings=_as_text(settings) | {"source": source})
        return Camera.from_proto(self._call(request).camera)

    def update_camera(
        self, name: str, settings: SettingValues | None = None, *, clear: Iterable[str] = ()
    ) -> Camera:
        """The keys in `clear` go back to the config file's value, or to the default."""
        keys = [clear] if isinstance(clear, str) else clear
        request = api.UpdateCameraRequest(name=name, settings=_as_text(settings), clear=keys)
        return Camera.from_proto(self._call(request).camera)

    def remove_camera(self, name: str) -> None:
        self._call(api.RemoveCameraRequest(name=name))

    def reset_model(self, name: str) -> None:
        self._call(api.ResetModelRequest(name=name))

    def freeze_model(self, name: str, frozen: bool = True) -> None:
        self._call(api.FreezeModelRequest(name=name, frozen=frozen))

    def _call(self, request: object) -> Any:
        method = type(request).__name__.removesuffix("Request")
        return self._replicas.call(method, request, self._timeout)
