"""What a training run found. The fields' names are the keys under "details" in metrics.json."""

from dataclasses import dataclass

from eroc.arrays import Array
from eroc.results.origin import Origin
from eroc.results.summary import TrainingSummary


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingResult(Origin, TrainingSummary):
    """The summary that the model stores, and what only its report has."""

    net_benefit: dict[str, Array]  # of the held-out risks, by policy, at each threshold
