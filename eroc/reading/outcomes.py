"""What happened to each patient."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError

CENSORED, EVENT, COMPETING = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Without `days`, a status of EVENT or CENSORED is a plain yes or no. NaN is not recorded."""

    status: Array
    days: Array | None = None
    horizon: float = 0
    rough: bool = False  # many of the days only stand in for a yes or no

    @property
    def gives_curves(self) -> bool:
        return self.days is not None and not self.rough

    def __len__(self) -> int:
        return len(self.status)

    @cached_property
    def event(self) -> Array:
        """1 for the event before the horizon, otherwise 0. A lost patient's 0 counts for nothing: they weigh 0."""
        in_time = True if self.days is None else self.days < self.horizon
        event: Array = ((self.status == EVENT) & in_time).astype(float)
        return event

    @cached_property
    def lost(self) -> Array:
        if self.days is None:
            return np.zeros(len(self), bool)
        lost: Array = (self.status == CENSORED) & (self.days < self.horizon)
        return lost

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def non_events(self) -> int:
        return len(self) - self.events - int(self.lost.sum())

    @property
    def rate(self) -> float:
        """The share with the event by the horizon, by Aalen and Johansen: the sum of S(t-) d(t) / n(t) over days t."""
        if self.days is None or not self.lost.any():
            return float(self.event.mean()) if len(self) else np.nan
        _, day = np.unique(np.minimum(self.days, self.horizon), return_inverse=True)
        at_risk = np.bincount(day)[::-1].cumsum()[::-1]
        still_clear = (1 - np.bincount(day, ~self.lost) / at_risk).cumprod()
        return float(np.r_[1, still_clear[:-1]] @ (np.bincount(day, self.event) / at_risk))

    @property
    def timed_days(self) -> Array:
        if self.days is None:
            raise ErocError("This needs follow-up times, and the outcome is a plain yes or no.")
        return self.days

    @property
    def recorded(self) -> Array:
        recorded: Array = ~np.isnan(self.status if self.days is None else self.status + self.days)
        return recorded

    def take(self, rows: Array) -> "Outcomes":
        return replace(self, status=self.status[rows], days=None if self.days is None else self.days[rows])
