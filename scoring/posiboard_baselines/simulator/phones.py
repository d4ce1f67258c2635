"""The simulated phones, which differ from each other as real ones do."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True)
class Phone:
    model: str
    #: Decibels added to every signal strength.
    gain: float
    #: Millibars added to every pressure.
    pressure_offset: float
    #: Seconds between Wi-Fi scans.
    scan_period: float


PHONES: Final = (
    Phone("Phone A", gain=0.0, pressure_offset=0.0, scan_period=2.0),
    Phone("Phone B", gain=-4.0, pressure_offset=0.9, scan_period=4.0),
    Phone("Phone C", gain=3.0, pressure_offset=-0.6, scan_period=3.0),
)
