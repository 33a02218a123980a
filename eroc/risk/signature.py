"""A gene-pair signature: a small tree that asks only which of two markers is higher within a sample."""

import json
from dataclasses import asdict, dataclass

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.study.building import build

FORMAT = 1


@dataclass(frozen=True)
class Node:
    """A leaf, or the question "is `lower` below `higher`?" with the places of the nodes that follow each answer."""

    risk: float
    samples: int
    lower: str = ""
    higher: str = ""
    yes: int = 0
    no: int = 0


@dataclass(frozen=True)
class Signature:
    outcome: str
    nodes: list[Node]  # the root first, and each node before those that follow it
    format: int = FORMAT

    @property
    def markers(self) -> list[str]:
        return list(dict.fromkeys(name for node in self.nodes if node.yes for name in (node.lower, node.higher)))

    def risks(self, values: Array) -> Array:
        """`values` has a column for each of `markers`. NaN for a sample that lacks one on its path."""
        column = dict(zip(self.markers, values.T, strict=True))
        at = np.zeros(len(values), int)  # the node that each sample has reached
        risks = np.full(len(values), np.nan)
        for place, node in enumerate(self.nodes):
            here = at == place
            if node.yes:
                at[here & (column[node.lower] < column[node.higher])] = node.yes
                at[here & (column[node.lower] >= column[node.higher])] = node.no
            else:
                risks[here] = node.risk
        return risks

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def parse_signature(content: bytes) -> Signature:
    try:
        signature: Signature = build(Signature, json.loads(content), "signature")
        if signature.format > FORMAT:
            raise ErocError(f"it has format {signature.format}, from a newer release")
        ends = len(signature.nodes)
        joined = (
            not n.yes or place < min(n.yes, n.no) <= max(n.yes, n.no) < ends for place, n in enumerate(signature.nodes)
        )
        if not (ends and all(joined) and all(0 < node.risk < 1 for node in signature.nodes)):
            raise ErocError("its nodes do not make a tree of risks")
    except ValueError as error:
        raise ErocError(f"The signature cannot be used: {error}.") from error
    return signature
