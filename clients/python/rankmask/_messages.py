"""The service's messages as plain Python values."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cached_property
from typing import Literal

import numpy as np
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import NDArray

from rankmask import _decoding
from rankmask.v1 import camera_pb2, result_pb2

MaskFormat = Literal["coco_rle", "packed_bits", "png", "none"]


def _enum_name(message: Message, field_name: str) -> str:
    """CAMERA_STATE_DOWN gives "down". A value from a newer server gives "unspecified"."""
    values = message.DESCRIPTOR.fields_by_name[field_name].enum_type.values_by_number
    prefix = values[0].name.removesuffix("UNSPECIFIED")
    return str(
        values.get(getattr(message, field_name), values[0]).name.removeprefix(prefix).lower()
    )


def _time(stamp: Timestamp) -> datetime:
    return datetime.fromtimestamp(stamp.seconds + stamp.nanos * 1e-9, timezone.utc)


@dataclass(frozen=True)
class Box:
    """A connected piece of foreground, in pixels of the source."""

    x: int
    y: int
    width: int
    height: int
    area: int
    crop_jpeg: bytes = field(default=b"", repr=False)

    @cached_property
    def crop(self) -> _decoding.Picture | None:
        """RGB. None unless crops were asked for and fitted in the message."""
        return _decoding.decode_jpeg(self.crop_jpeg) if self.crop_jpeg else None


@dataclass(frozen=True)
class Zone:
    foreground_ratio: float
    motion: bool


class Result:
    """What one frame gave. The mask and the pictures are decoded on first use."""

    def __init__(self, proto: result_pb2.Result) -> None:
        self.proto = proto
        self.camera: str = proto.camera
        self.sequence: int = proto.sequence
        self.source_seconds: float = proto.source_seconds
        self.wall_time: datetime = _time(proto.wall_time)
        self.width: int = proto.width
        self.height: int = proto.height
        self.state: str = _enum_name(proto, "state")
        self.reason: str = proto.reason
        self.epoch: int = proto.epoch
        self.dropped: int = proto.dropped
        self.foreground_ratio: float = proto.foreground_ratio
        self.motion: bool = proto.motion
        self.truncated: bool = proto.truncated

    def __repr__(self) -> str:
        return f"<Result {self.camera} {self.sequence}: {self.state}, {len(self.boxes)} boxes>"

    @cached_property
    def mask(self) -> _decoding.Mask:
        """Booleans, as height x width."""
        mask = self.proto.mask
        match mask.WhichOneof("form"):
            case "coco_rle":
                return _decoding.decode_coco_rle(mask.coco_rle, self.width, self.height)
            case "packed_bits":
                return _decoding.decode_packed_bits(mask.packed_bits, self.width, self.height)
            case "png":
                return _decoding.decode_png_mask(mask.png)
        raise ValueError('this result has no mask; ask with a mask_format other than "none"')

    @cached_property
    def boxes(self) -> list[Box]:
        """Largest first."""
        return [Box(b.x, b.y, b.width, b.height, b.area, b.crop_jpeg) for b in self.proto.boxes]

    @cached_property
    def xyxy(self) -> NDArray[np.int32]:
        """The boxes as N x 4: left, top, right, bottom. Right and bottom are outside the box."""
        corners = [(b.x, b.y, b.x + b.width, b.y + b.height) for b in self.proto.boxes]
        return np.array(corners, np.int32).reshape(-1, 4)

    @cached_property
    def zones(self) -> dict[str, Zone]:
        return {zone.name: Zone(zone.foreground_ratio, zone.motion) for zone in self.proto.zones}

    @cached_property
    def frame(self) -> _decoding.Picture | None:
        """RGB. None unless the frame was asked for and fitted in the message."""
        return _decoding.decode_jpeg(self.proto.frame_jpeg) if self.proto.frame_jpeg else None


@dataclass(frozen=True)
class Outage:
    """Why no results come. `camera` is empty if it is the server that cannot be reached."""

    camera: str
    reason: str


@dataclass(frozen=True)
class Event:
    kind: str
    camera: str
    zone: str
    wall_time: datetime
    reason: str
    initial: bool

    @staticmethod
    def from_proto(proto: camera_pb2.Event) -> Event:
        kind, time = _enum_name(proto, "kind"), _time(proto.wall_time)
        return Event(kind, proto.camera, proto.zone, time, proto.reason, proto.initial)


@dataclass(frozen=True)
class Camera:
    name: str
    state: str
    reason: str
    width: int
    height: int
    epoch: int
    frozen: bool
    frames_processed: int
    frames_dropped: int
    subscribers: int
    settings: dict[str, str]
    overridden: list[str]
    added_by_api: bool
    fps: float
    foreground_ratio: float

    @staticmethod
    def from_proto(proto: camera_pb2.Camera) -> Camera:
        values = {name: getattr(proto, name) for name in Camera.__dataclass_fields__}
        values["state"] = _enum_name(proto, "state")
        values["settings"] = dict(proto.settings)
        values["overridden"] = list(proto.overridden)
        return Camera(**values)


@dataclass(frozen=True)
class Setting:
    key: str
    help: str
    allowed: str
    default: str
