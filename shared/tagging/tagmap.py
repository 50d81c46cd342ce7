"""Rename one corpus's tags or labels to another's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import OptionError

_SPAN_TAG = re.compile(r"([BIES][-_])(.+)")
_PAIR = re.compile(r"([^=\t]+)[=\t]([^=\t]+)")


@dataclass(frozen=True)
class TagMap:
    """A name is a whole tag, an entity type, or its first part: `PER` covers `B-PER_Artist`."""

    names: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, tag: str) -> str:
        if tag in self.names or not (span := _SPAN_TAG.fullmatch(tag)):
            return self.names.get(tag, tag)
        prefix, kind = span.groups()
        family = re.split(r"[-_.:]", kind)[0]
        renamed = self.names.get(kind) or self.names.get(family, kind)
        return "O" if renamed == "O" else prefix + renamed

    def __str__(self) -> str:
        return ",".join(f"{old}={new}" for old, new in sorted(self.names.items()))


def parse_tag_map(given: str | None) -> TagMap:
    """From `OLD=NEW,OLD=NEW`, or from a file with a pair on each line, split by `=` or a tab."""
    if given is None:
        return TagMap()
    if "=" in given:
        pairs = given.split(",")
    elif Path(given).exists():
        pairs = Path(given).read_text("utf-8-sig", "replace").splitlines()
    else:
        raise OptionError(f"--tag-map {given}: neither a file nor pairs such as PERS=PER,MISC=O")
    names: dict[str, str] = {}
    for pair in filter(None, map(str.strip, pairs)):
        parts = pair.split()
        if match := _PAIR.fullmatch(pair):
            parts = [part.strip() for part in match.groups()]
        elif pair.startswith("#"):
            continue
        if len(parts) != 2:
            raise OptionError(f"--tag-map: {pair[:40]!r} is not a pair such as PERS=PER")
        if names.setdefault(*parts) != parts[1]:
            raise OptionError(f"--tag-map: {parts[0]} is mapped twice")
    return TagMap(names)
