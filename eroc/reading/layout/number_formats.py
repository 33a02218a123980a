"""Excel's number formats that make an identifier of a number, such as 0000000, 000 000 0000 and "H"0000."""

import re

_LITERAL = r'"[^"]*"|\\.|[ ()/-]'
_UNSHOWN = re.compile(r'("[^"]*"|\\.)|\[(?:\$-|[A-Za-z]{3})[^]]*\]|[_*].|;.*')  # locale, colour, padding, negatives
_PATTERN = re.compile(rf"(?:{_LITERAL}|[0#])+")
_PART = re.compile(rf"{_LITERAL}|[0#]")


class IdentifierFormat:
    def __init__(self, parts: list[str]) -> None:
        self._parts = parts
        self._places = [at for at, part in enumerate(parts) if part in ("0", "#")]
        self._zeros = len(self._places) - self._places.index(parts.index("0"))
        self._literals = [part[1:] if part[0] == "\\" else part.strip('"') for part in parts]

    @property
    def _identifies(self) -> bool:
        """Words after a few digits are a unit, as in 000 "days", and leave the number a number."""
        before = "".join(self._literals[: self._places[0]])
        after = "".join(self._literals[self._places[-1] + 1 :])
        if after.strip(" )"):
            return self._zeros > 3 and len(after) < 3
        return self._zeros > 1 or any(map(str.isalpha, before))

    @classmethod
    def of(cls, code: str) -> "IdentifierFormat | None":
        shown = _UNSHOWN.sub(lambda match: match[1] or "", code)
        parts = _PART.findall(shown)
        if not _PATTERN.fullmatch(shown) or "0" not in parts:
            return None
        found = cls(parts)
        return found if found._identifies else None

    def show(self, value: int) -> str:
        digits = str(value).zfill(self._zeros)
        texts = self._literals.copy()
        for at in reversed(self._places[1:]):
            texts[at] = digits[-1:]
            digits = digits[:-1]
        texts[self._places[0]] = digits
        return "".join(texts).strip()
