"""Refuse text whose script would make the score meaningless."""

import re
from collections import Counter
from collections.abc import Sequence

from ..errors import DataError

_SAMPLE = 16
_ARABIC = re.compile("[\u0621-\u064a\ufb50-\ufefc]")
_LATIN = re.compile("[A-Za-z]")
_TAG = re.compile(r"<\w+>|\[\w+\]")
# A capital or a symbol inside a word, or a word with no vowel: rare in English, French and Arabizi.
_BUCKWALTER = re.compile(
    r".*(?:[a-z][A-Z]|[A-Za-z][$*<>|{}&]|[$*<>|{}&][A-Za-z]).*|[A-Z]?[b-df-hj-np-tv-z]{3,}"
)
_BUCKWALTER_SHARE = 0.3
# Code-switching is no mismatch: only a side that is almost all in one script counts as in it.
_ALMOST_ALL = 0.9


def survey(texts: Sequence[str]) -> Counter[str]:
    """How many words of a sample are `Arabic` or `Latin`, and how many look like `Buckwalter`."""
    spoken = list(filter(None, texts))
    words = _TAG.sub(" ", " ".join(spoken[:: len(spoken) // _SAMPLE + 1])).split()
    latin = [word for word in words if _LATIN.search(word)]
    return Counter(
        Arabic=sum(bool(_ARABIC.search(word)) for word in words),
        Latin=len(latin),
        Buckwalter=sum(bool(_BUCKWALTER.fullmatch(word)) for word in latin),
    )


def check_scripts(
    references: Sequence[Counter[str]], systems: Sequence[Counter[str]], preset: str
) -> None:
    """Takes a survey of each reference and each system, as they were before normalisation."""
    surveys = {
        f"the {side}" + f" (set {number})" * (len(group) > 1): found
        for side, group in (("references", references), ("hypotheses", systems))
        for number, found in enumerate(group, 1)
    }
    scripts = {_script(found): side for side, found in reversed(surveys.items())}
    if "Arabic" in scripts and "Latin" in scripts:
        raise DataError(
            f"{scripts['Arabic']} are in Arabic script and {scripts['Latin']} in Latin; convert "
            "Buckwalter with ad-normalize --from buckwalter, or check the recogniser's language"
        )
    for side, found in surveys.items() if preset != "none" else ():
        if _script(found) == "Latin" and found["Buckwalter"] > _BUCKWALTER_SHARE * found["Latin"]:
            raise DataError(
                f"{side} look like Buckwalter, which --normalize {preset} would corrupt; "
                "use --normalize none, or convert with ad-normalize --from buckwalter"
            )


def _script(found: Counter[str]) -> str | None:
    total = found["Arabic"] + found["Latin"]
    return next((name for name in ("Arabic", "Latin") if found[name] > _ALMOST_ALL * total), None)
