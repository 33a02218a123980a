"""Descriptions of a cohort without their small counts. Withholding twice changes nothing more."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from eroc.results.cohort import Description, Fields, Flow, Group, TableOne
from eroc.results.curves import CurveSummary
from eroc.results.disclosure import Count, cells_to_withhold, shown, withheld
from eroc.results.estimate import UNDEFINED
from eroc.results.lineage import Step, Updated
from eroc.results.summary import Centre, Summary, TrainingSummary

Part = TypeVar("Part", Group, Centre)
AnySummary = TypeVar("AnySummary", bound=Summary)


def withhold_flow(flow: Flow) -> Flow:
    lost, non_events, events = withheld([flow.lost, flow.non_events, flow.events], last_resort=2)
    rate = math.nan if events is None else flow.rate
    return replace(flow, events=events, non_events=non_events, lost=lost, rate=rate, competing=shown(flow.competing))


def withhold_fields(fields: Fields) -> Fields:
    return {name: _together([description])[0] for name, description in fields.items()}


def _together(groups: list[Description]) -> list[Description]:
    """One field in several groups of patients, with the same cells withheld in each."""
    cells = [[*(each.counts or [each.known]), each.missing] for each in groups]
    *hidden, missing_hidden = cells_to_withhold(list(zip(*cells, strict=True)), last_resort=len(cells[0]) - 1)
    return [
        replace(
            each,
            known=None if missing_hidden else each.known,
            missing=None if missing_hidden else each.missing,
            counts=each.counts and [None if hide else count for count, hide in zip(each.counts, hidden, strict=True)],
        )
        for each in groups
    ]


def withhold_table(table: TableOne) -> TableOne:
    pairs = {name: _together([each, table.without_event[name]]) for name, each in table.with_event.items()}
    return TableOne(
        {name: pair[0] for name, pair in pairs.items()},
        {name: pair[1] for name, pair in pairs.items()},
        {name: _coarsened(p, pairs[name][0].counts or []) for name, p in table.p_values.items()},
    )


def _coarsened(p_value: float, counts: list[Count]) -> float:
    """An exact p would give a withheld count away."""
    if None not in counts:
        return p_value
    return round(p_value, 3) if any(counts) else math.nan


def withhold_parts(parts: Sequence[Part], last_resort: int | None = None) -> list[Part]:
    """Groups that add up to the cohort. A group's measures go with its events, since they imply them."""
    sizes = withheld([part.patients for part in parts], last_resort)
    outcomes = [[part.events, None if part.events is None else (part.patients or 0) - part.events] for part in parts]
    hidden = cells_to_withhold(outcomes)
    return [
        replace(part, patients=size, events=None, measures=None) if hide or size is None else part
        for part, size, hide in zip(parts, sizes, hidden, strict=True)
    ]


def withhold_summary(summary: AnySummary) -> AnySummary:
    summary = replace(summary, fields=withhold_fields(summary.fields))
    if not isinstance(summary, TrainingSummary):
        return summary
    centres = summary.by_centre
    curves = summary.curves
    return replace(
        summary,
        flow=withhold_flow(summary.flow),
        table_one=withhold_table(summary.table_one),
        by_centre=centres and replace(centres, centres=withhold_parts(centres.centres)),
        curves=curves and _withhold_learners(curves, list(summary.fields.values())),
    )


def _withhold_learners(curves: CurveSummary, fields: list[Description]) -> CurveSummary:
    terms = [
        term if fields[term.predictor].effect_is_shown(term.level) else replace(term, log_hazard_ratio=UNDEFINED)
        for term in curves.cox.terms
    ]
    return replace(curves, cox=replace(curves.cox, terms=terms), competing_events=shown(curves.competing_events))


def withhold_lineage(lineage: list[Step]) -> list[Step]:
    return [
        replace(step, fields=withhold_fields(step.fields)) if isinstance(step, Updated) else step for step in lineage
    ]
