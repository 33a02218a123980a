"""Each patient's course, put together from whichever flags, times and dates the file has."""

from dataclasses import dataclass

import numpy as np

from eroc.arrays import Array
from eroc.reading.draft import Draft
from eroc.reading.mapping import AS_DOCUMENTED, TIME_ROLES, Mapping
from eroc.reading.outcome.entries import DIED, NO, YES, Entry
from eroc.reading.outcomes import CENSORED, COMPETING, EVENT, Outcomes
from eroc.reading.questions import Choice, Question, mere_slips

_FEWEST_TO_JUDGE = 5
_DAYS_OF_SLACK = 2
_CLINIC_INTERVAL = 45  # by which two records of the last contact may differ


@dataclass(frozen=True, eq=False)
class Histories:
    """Days are from the start; NaN where not known."""

    happened: Array  # 1, 0, or NaN where the file does not say
    event_day: Array
    died: Array
    death_day: Array
    last_day: Array  # the last contact
    slack: Array  # days by which the event may follow it through rounding alone
    start: Array  # as a day number

    def outcomes(self, horizon: float) -> Outcomes:
        status = np.select(
            [np.isnan(self.happened), self.happened == 1, self.died], [np.nan, EVENT, COMPETING], CENSORED
        )
        end = np.where(self.died & ~np.isnan(self.death_day), self.death_day, self.last_day)
        return Outcomes(status, np.where(self.happened == 1, self.event_day, end), horizon)


def read_histories(draft: Draft, entries: dict[str, Entry], flags_offered: list[Choice]) -> Histories | None:
    """None unless the file says both whether the event happened and when something did.

    `flags_offered` are the answers to "who had the event?", should that be asked.
    """
    timed = entries.keys() & {*TIME_ROLES} or entries.keys() >= {"start_date", "event_date"} or "last_date" in entries
    if not (timed and entries.keys() & {"event", "event_time", "event_date"}):
        return None
    return _Builder(draft, entries, flags_offered).build()


def _finite(days: Array) -> Array:
    return np.where(np.isfinite(days), days, np.nan)


def _first_known(*columns: Array) -> Array:
    known = _finite(columns[0])
    for column in columns[1:]:
        known = np.where(np.isnan(known), _finite(column), known)
    return known


class _Builder:
    def __init__(self, draft: Draft, entries: dict[str, Entry], flags_offered: list[Choice]) -> None:
        self.flags_offered = flags_offered
        self.draft = draft
        self.outcome = draft.study.outcome
        self.entries = dict(entries)
        self.absent = Entry(-1, np.full(draft.size, np.nan), np.zeros(draft.size, bool))
        self.censored_at = self.absent.values

    def __getitem__(self, role: str) -> Entry:
        return self.entries.get(role, self.absent)

    def build(self) -> Histories:
        for role in ("event_time", "event_date"):
            self._set_aside_censoring_times(role, "event")
        for role in ("death_time", "death_date"):
            self._set_aside_censoring_times(role, "death")
        happened, event_day = self._occurrence("event")
        died, death_day = self._occurrence("death")
        # A death of unknown date ends follow-up at an unknown time.
        vague_death = (self["death_date"].unsure | self["death_time"].unsure) & np.isnan(death_day)
        died = (died == 1) | (self["event"].values == DIED)
        self._check_order(event_day, death_day)
        total = _first_known(self["last_date"].values, self["total_time"].values)
        stops = self._stops_at_event(happened == 1, event_day, _first_known(death_day, total))
        follow_up = self["follow_up"].values
        self._check_ends(happened == 0, _first_known(death_day, total))
        last_day = _first_known(np.where(stops & (happened == 1), np.nan, follow_up), total, self.censored_at)
        last_day[vague_death & np.isnan(follow_up) & (happened != 1)] = np.nan
        slack = sum(np.broadcast_to(entry.slack, self.draft.size) for entry in self.entries.values())
        return Histories(
            happened=happened,
            event_day=_first_known(event_day, follow_up) if stops else event_day,
            died=died,
            death_day=death_day,
            last_day=last_day,
            slack=np.asarray(slack),
            start=self["start_date"].values,
        )

    def _set_aside_censoring_times(self, role: str, flag: str) -> None:
        """A "time to recurrence" that is filled for those without one is the end of their follow-up, or 0."""
        entry = self[role]
        without = np.isin(self[flag].values, [NO, DIED])
        if entry is self.absent:
            return
        if flag in self.entries:
            nothing = without & (entry.values == 0)
            for_all = (without & entry.given).sum() > max(2, without.sum() / 2)
        else:
            nothing = (entry.values == 0) & ((entry.values == 0).mean() > 0.1)
            for_all = False
            if self.draft.size >= 20 and (entry.given & ~nothing).mean() > 0.97 and flag == "event":
                self._ask_for_flag(entry)
        ends = without & for_all & ~nothing
        self.censored_at = _first_known(self.censored_at, np.where(ends, entry.values, np.nan))
        self.entries[role] = entry._replace(values=np.where(nothing | ends, np.nan, entry.values))

    def _ask_for_flag(self, entry: Entry) -> None:
        label = self.outcome.label
        name = self.outcome.event
        if not self.draft.mapping.confirms(name):
            cause = f"{self.draft.header(entry.position)} is filled for everyone, and no column says who had {label}."
            everyone = Choice(f"They all had {label}", Mapping(answers={name: AS_DOCUMENTED}))
            self.draft.ask(
                Question(
                    cause, "", [*self.flags_offered, everyone], f"Otherwise add or match a column for {label}.", name
                )
            )

    def _occurrence(self, kind: str) -> tuple[Array, Array]:
        """Whether the event or the death happened, and on which day."""
        flag = self[kind]
        time = self[f"{kind}_time"]
        date = self[f"{kind}_date"]
        clash = np.abs(time.values - _finite(date.values)) > time.slack + date.slack + _DAYS_OF_SLACK
        self._dispute(clash, time.given & date.given, f"{kind}_time", f"{kind}_date")
        said = np.where(flag.values == DIED, NO, flag.values)
        happened = said.copy()
        if time is not self.absent or date is not self.absent:
            happened[np.isnan(happened) & ~flag.unsure] = NO
        happened[(time.unsure | date.unsure) & np.isnan(said)] = np.nan
        happened[time.given | date.given] = YES
        for role, entry in ((f"{kind}_time", time), (f"{kind}_date", date)):
            clash = (said == NO) & entry.given
            self._dispute(clash, ~np.isnan(said), kind, role)
            happened[clash] = np.nan
        # Of two records, the finer.
        finer = (date, time) if np.max(date.slack) < np.max(time.slack) else (time, date)
        return happened, _first_known(*(entry.values for entry in finer))

    def _dispute(self, clash: Array, compared: Array, first: str, second: str) -> None:
        if clash.any():
            pair = self[first].position, self[second].position
            choices = [self.draft.ignoring(position, "is wrong, or about something else") for position in pair]
            self.draft.dispute(clash, compared, self.outcome.roles[first], pair, choices)

    def _refuse(self, rows: Array, role: str, fault: str) -> None:
        if rows.any():
            self.draft.refuse(rows, self.outcome.roles[role], self[role].position, fault)

    def _check_order(self, event_day: Array, death_day: Array) -> None:
        death = "death_date" if "death_date" in self.entries else "death_time"
        if death not in self.entries:
            return
        after_death = f"is after {self.outcome.roles[death]}"
        for role in ("event_date", "event_time"):
            late = _finite(self[role].values) > death_day + self[role].slack + self[death].slack
            self._refuse(late, role, after_death)
        last = self["last_date"]
        seen_later = _finite(last.values) > death_day + last.slack + self[death].slack
        # A register may hold the day on which it last checked: for most of the dead, or one closing date for many.
        dates, counts = np.unique(
            (last.values + self["start_date"].values)[np.isfinite(last.values)], return_counts=True
        )
        checked = np.isin(
            last.values + self["start_date"].values, dates[counts >= max(_FEWEST_TO_JUDGE, counts.sum() / 10)]
        )
        both = (np.isfinite(last.values) & ~np.isnan(death_day)).sum()
        if seen_later.sum() < max(_FEWEST_TO_JUDGE, both / 2):
            self._refuse(seen_later & ~checked, "last_date", after_death)

    def _stops_at_event(self, events: Array, event_day: Array, end: Array) -> bool:
        """Whether the follow-up column gives the day of the event, as its documented name does, or runs on."""
        follow_up = self["follow_up"]
        name = self.outcome.time
        slack = follow_up.slack + self["event_time"].slack + self["event_date"].slack + _DAYS_OF_SLACK
        compared = events & follow_up.given & ~np.isnan(event_day)
        if compared.any():
            differs = compared & (np.abs(follow_up.values - event_day) > slack)
            if not mere_slips(int(differs.sum()), int(compared.sum())):
                header = self.draft.header(follow_up.position)
                self.draft.notes.append(
                    f"{header} does not stop at the {self.outcome.label}, so it was read as total follow-up."
                )
                return False
            horizon = self.outcome.horizon
            across = differs & ((follow_up.values < horizon) != (event_day < horizon))
            self._refuse(across, "follow_up", f"contradicts the time of the {self.outcome.label}")
            return True
        compared = events & follow_up.given & ~np.isnan(end)
        runs_on = compared & (np.abs(follow_up.values - end) <= slack + self["total_time"].slack)
        suspect = self.outcome.competing and runs_on.sum() >= max(_FEWEST_TO_JUDGE, 0.8 * compared.sum())
        if suspect and not self.draft.mapping.confirms(name):
            header = self.draft.header(follow_up.position)
            label = self.outcome.label
            choice = Choice(f"{header} does stop at the {label}", Mapping(answers={name: AS_DOCUMENTED}))
            cause = f"{header} should stop at the {label}, but seems to run on to death or the last contact."
            evidence = f"It does so for {self.draft.where(runs_on)}, of {int(compared.sum()):,} with {label}."
            self.draft.ask(
                Question(cause, evidence, [choice], f"Otherwise add the date of {label}, or the time to it.", name)
            )
        return True

    def _check_ends(self, without_event: Array, end: Array) -> None:
        """Two records of when follow-up ended must agree, if either puts it before the horizon."""
        follow_up = self["follow_up"]
        others = [role for role in ("last_date", "total_time") if role in self.entries]
        if not others:
            return
        last = self[others[0]]
        gap = np.fmin(np.abs(follow_up.values - end), np.abs(follow_up.values - _finite(last.values)))
        early = np.fmin(follow_up.values, end) < self.outcome.horizon
        clash = without_event & early & (gap > _CLINIC_INTERVAL + follow_up.slack + last.slack)
        self._dispute(clash, without_event & ~np.isnan(gap), "follow_up", others[0])
