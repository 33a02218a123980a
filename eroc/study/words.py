"""A header as whole words, and the phrases that it mentions."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

Words = frozenset[str]

_LONGEST_HEADER = 300
_SIGNS = str.maketrans({"+": " positive ", "#": " number ", "%": " percent "})
# A short prefix stays on its capital, so that ypT and pN are one word each.
_CAPITAL = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z][a-z])(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUN_ON_END = re.compile(r"(?<=[a-z])(?=(?:date|days|months|years|time|status|stage|grade|type)(?![a-z]))", re.I)
_RUN_ON_START = re.compile(r"(?<![a-z])(date|days|months|time)(of|to)", re.I)
_YES_OR_NO = re.compile(r"\b(?:y(?:es)?(?: or)? no?|yn|0 1|1 0)\b")
_PLURAL = re.compile(r"(?<=\w\w[^siu\W])s$")

# Words that add nothing to what a header names.
FILLER: Words = frozenset(
    [
        "a",
        "an",
        "at",
        "by",
        "for",
        "in",
        "of",
        "on",
        "s",
        "the",
        "to",
        "was",
        "any",
        "patient",
        "value",
        "code",
        "coded",
        "status",
        "result",
        "category",
        "score",
        "type",
        "number",
        "num",
        "count",
        "total",
        "present",
    ]
)


def _singular(word: str) -> str:
    return _PLURAL.sub("", word)


@lru_cache(maxsize=4096)
def words_of(header: str) -> Words:
    plain = unicodedata.normalize("NFKD", header[:_LONGEST_HEADER]).translate(_SIGNS)
    plain = _CAPITAL.sub(" ", _RUN_ON_END.sub(" ", _RUN_ON_START.sub(r"\1 \2 ", plain)))
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    spaced = " ".join(re.findall(r"[^\W\d_]+|\d+", plain.casefold()))
    return frozenset(map(_singular, _YES_OR_NO.sub(" ", spaced).split()))


@lru_cache(maxsize=4096)
def _stems(phrase: str) -> tuple[str, ...]:
    return tuple(_singular(word) for word in phrase.casefold().split())


def _matching(words: Words, stem: str) -> Words:
    return frozenset(word for word in words if fnmatchcase(word, stem)) if "*" in stem else words & {stem}


def mentioned(words: Words, phrases: Iterable[str]) -> Words:
    """The words that make up any of the phrases. A phrase's words may come in any order, and * is any letters."""
    found: Words = frozenset()
    for phrase in phrases:
        matches = [_matching(words, stem) for stem in _stems(phrase)]
        if all(matches):
            found = found.union(*matches)
    return found
