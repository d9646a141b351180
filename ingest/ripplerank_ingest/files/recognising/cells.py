"""Reads one cell as people and spreadsheets write it. Each function raises ValueError with the cause."""

import math
import re
import unicodedata

from ...events import shortened_rel
from ...identity import with_scheme
from ...limits import MAX_URL_BYTES
from ..report import quote

# No name, flag or number is longer. Normalising can make text 18 times as long, and is slow on long runs of accents.
MAX_NORMALISED_CHARS = 256
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "vrai", "oui", "wahr", "ja", "verdadero", "vero"), True),
    **dict.fromkeys(("false", "no", "n", "faux", "non", "falsch", "nein", "falso"), False),
}
_NO_VALUE = ("", "na", "nan", "null", "none")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD = re.compile(r"[\w-]+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
# Without a scheme any word or number would parse as a host, and a relative link's file name as a domain.
_BARE_ADDRESS = re.compile(
    r"(//)?(localhost|\d+(\.\d+){3}|([^\s/@:.?#]+\.)+(?!(html?|php|aspx?|pdf)\b)[^\W\d_][^\s/@:.?#]+)"
    r"\.?(:\d+)?([/?#]|$)",
    re.IGNORECASE,
)
_OTHER_SCHEME = re.compile(r"(mailto|tel|sms|callto|javascript|data):|(?!https?:)[a-z][a-z0-9+.-]*://", re.I)


class SkipRow(ValueError):
    """The cell is valid, but its row makes no event. Skipped rows are counted by the message."""


def keyword(text: str) -> str:
    """Return a column name or a keyword without its letter case, spaces and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", _plain(text)).casefold()


def is_filled(text: str) -> bool:
    return keyword(text) not in _NO_VALUE


def is_address(text: str) -> bool:
    start = text[:MAX_URL_BYTES]  # The pattern needs memory for each label that it passes.
    return start[:8].lower().startswith(("https://", "http://")) or bool(_BARE_ADDRESS.match(start))


def address(text: str) -> str:
    """Return the cell as an absolute URL."""
    if text.startswith(("https://", "http://")):
        return text
    if is_address(text):
        return with_scheme(text)
    if _OTHER_SCHEME.match(text):
        raise SkipRow("not a web page (mailto:, tel: and the like)")
    if not text:
        raise ValueError("the cell is empty")
    raise ValueError(f"{quote(text)} is not a web address; write it like https://example.com/a")


def flag(text: str, default: bool = False) -> bool:
    if not is_filled(text):
        return default
    if (number := _number(text)) in (0, 1):
        return bool(number)
    if (value := _FLAGS.get(keyword(text))) is None:
        raise ValueError(f"{quote(text)} is neither true nor false")
    return value


def rel(text: str) -> str:
    """Return the words of a `rel` attribute, however they were joined."""
    words = dict.fromkeys(_plain(word[0]) for word in _WORD.finditer(text))
    return shortened_rel(" ".join(words))


def rating(text: str) -> float:
    """Read a rating. It has no thousands, so a comma is a decimal comma. An empty cell is 0."""
    value = _number(text) if text else 0.0
    if not 0 <= value <= 100:
        raise ValueError(f"{quote(text)} is not a rating from 0 to 100")
    return value


def whole_number(text: str) -> int:
    """Read a rank or a status code. It has no fraction, so a mark before three digits separates thousands."""
    plain = _plain(text)
    value = _number(re.sub(r"\D", "", plain) if _THOUSANDS.fullmatch(plain) else plain)
    if not (value.is_integer() and 1 <= value < 2**53):
        raise ValueError(f"{quote(text)} is not a whole number from 1 up")
    return int(value)


def _number(text: str) -> float:
    try:
        return float(_plain(text).replace(",", "."))
    except ValueError:
        return math.nan


def _plain(text: str) -> str:
    """Normalise full-width and similar characters. Long text is cut, and ends in "…" so that it is not a number."""
    cut = "…" if len(text) > MAX_NORMALISED_CHARS else ""
    return unicodedata.normalize("NFKC", text[:MAX_NORMALISED_CHARS]) + cut
