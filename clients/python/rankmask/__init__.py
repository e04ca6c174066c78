"""Client for rankmask, a real-time background subtraction service."""

from rankmask._client import Client
from rankmask._connection import RankmaskError
from rankmask._messages import Box, Camera, Event, MaskFormat, Outage, Result, Setting, Zone

__all__ = [
    "Box",
    "Camera",
    "Client",
    "Event",
    "MaskFormat",
    "Outage",
    "RankmaskError",
    "Result",
    "Setting",
    "Zone",
]
