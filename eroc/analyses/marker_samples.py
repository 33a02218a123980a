"""The samples that a marker analysis may use, and who was left out."""

from dataclasses import dataclass, field, replace

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.cohort import Cohort
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.marker_repeats import repeated_samples
from eroc.reading.markers import Markers
from eroc.reading.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Samples:
    markers: Markers
    outcomes: Outcomes
    outcome_name: str
    clinical: Cohort | None = None
    left_out: dict[str, list[str]] = field(default_factory=dict)  # who, by reason: for the terminal only

    def without(self, unwanted: Array, reason: str) -> "Samples":
        return replace(
            self,
            markers=self.markers.take(~unwanted),
            outcomes=self.outcomes.take(~unwanted),
            clinical=self.clinical.take(np.flatnonzero(~unwanted)) if self.clinical else None,
            left_out=self.left_out | {reason: [str(row) for row in self.markers.rows[unwanted]]},
        )

    def one_per_patient(self, mapping: Mapping) -> "Samples":
        return self.without(repeated_samples(self.markers, mapping), "Rows that repeat a patient or a sample")


def own_outcome(markers: Markers, column: str, mapping: Mapping = NO_MAPPING) -> Samples:
    known, outcomes = markers.with_outcomes(column)
    unrecorded = [str(row) for row in np.setdiff1d(markers.rows, known.rows)]
    return Samples(known, outcomes, column, left_out={"Rows without an outcome": unrecorded}).one_per_patient(mapping)


def joined(markers: Markers, cohort: Cohort, column: str | None = None, mapping: Mapping = NO_MAPPING) -> Samples:
    """Those in both tables, with the outcome in the markers' `column`, or else the cohort's."""
    own = own_outcome(markers, column, mapping) if column else None
    markers = own.markers if own else markers
    if not (any(markers.ids) and any(cohort.ids)):
        raise ErocError("Joining needs an id column in both the marker file and the cohort.")
    place = {identifier: position for position, identifier in enumerate(cohort.ids) if identifier}
    matched = np.array([identifier in place for identifier in markers.ids])
    if not matched.any():
        raise ErocError(f"No id is in both files: compare '{markers.ids[0]}' with '{cohort.ids[0]}'.")
    positions = np.array([place[identifier] for identifier in markers.ids[matched]])
    unsampled = np.setdiff1d(np.arange(len(cohort)), positions)
    left_out = {
        "Samples with no usable patient in the cohort": _names(markers.ids[~matched], markers.rows[~matched]),
        "Patients with no sample": _names(cohort.ids[unsampled], cohort.rows[unsampled]),
    }
    clinical = cohort.take(positions)
    markers = markers.take(matched)
    if own:
        return Samples(markers, own.outcomes.take(matched), own.outcome_name, clinical, own.left_out | left_out)
    return Samples(markers, clinical.outcomes, cohort.study.outcome.phrase, clinical, left_out).one_per_patient(mapping)


def _names(ids: Array, rows: Array) -> list[str]:
    return [identifier or f"row {row}" for identifier, row in zip(ids, rows, strict=True)]
