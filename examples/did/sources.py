"""The built-in model's training text, from open corpora and from this folder's model-written text.

A text has one or more possible classes: a corpus labelled as a whole, or by region, only narrows
them down.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from arabic_dialects.shared.did.identifier import OTHER
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.source import Source

HERE = Path(__file__).parent
GULF = "AE BH KW OM QA SA"
LEVANT = "JO LB PS SY"
MAGHREB = "DZ LY MA TN"
COUNTRIES = sorted(f"{GULF} {LEVANT} {MAGHREB} EG SD IQ YE".split())
CLASSES = [*COUNTRIES, "MSA", OTHER]

_BY_REGION = {
    "msa": "MSA",
    "egypt": "EG",
    "nile": "EG SD",
    "gulf": f"{GULF} IQ YE",
    "levant": LEVANT,
    "magreb": MAGHREB,
}
_TATOEBA = {"ara": "MSA", "arq": "DZ", "arz": "EG", "ary": "MA", "acm": "IQ"}
_BANKING = {"MSA": "MSA", "Moroccan": "MA", "PAL": "PS", "Saudi": "SA", "Tunisian": "TN"}
_FLORES = {"arb": "MSA", "aeb": "TN", "ajp": "JO PS", "apc": "LB SY", "ary": "MA", "arz": "EG"}
_GATITOS = {"aeb": "TN", "apc": LEVANT, "apd-SD": "SD", "ar-MA": "MA", "arz": "EG", "ayl": "LY"}
_SHORTCODE = re.compile(r":[^\s:]+:")
FLORES_TRAINING_LINES = 506
"""The other half of each non-Arabic file is kept for measuring."""

# Kind of text, files, and their classes: fixed, or by the value of a column.
_CORPORA = [
    ("tweets", "afrisenti/arq_*.tsv", "DZ"),
    ("tweets", "afrisenti/ary_*.tsv", "MA"),
    ("tweets", "arsarcasm-v2/*.csv", ("dialect", _BY_REGION)),
    ("tweets", "isarcasmeval/*.csv", ("dialect", _BY_REGION)),
    ("tweets", "brighter/ary_*.csv", "MA"),
    ("tweets", "iraqi-ia2d/all.tsv", "IQ MSA"),
    ("tweets", "saudi-irony/*.csv", "SA MSA"),
    ("tweets", "shami/Lebanees.txt", "LB"),
    ("tweets", "shami/Palestinian.txt", "PS"),
    ("tweets", "shami/jordinian.txt", "JO"),
    ("formal", "brighter/arq_*.csv", "DZ"),
    ("formal", "tatoeba/all.tsv", ("label", _TATOEBA)),
    ("formal", "yemeni-proverbs/all.tsv", "YE"),
    *(("formal", f"arbanking77/*_{name}_test.csv", code) for name, code in _BANKING.items()),
    *(("formal", f"flores200/{name}_Arab.devtest", code) for name, code in _FLORES.items()),
    *(("formal", f"gatitos/en_{name}.tsv", code) for name, code in _GATITOS.items()),
    ("tweets", "flores200/other-languages/*.devtest", OTHER),
]


@dataclass(frozen=True)
class Text:
    text: str
    classes: tuple[str, ...]
    kind: str


def open_corpora(folder: Path) -> list[Text]:
    texts = []
    for kind, pattern, classes in _CORPORA:
        paths = sorted(folder.glob(pattern))
        if not paths:
            raise SystemExit(f"{folder / pattern}: missing; docs/model-card.md lists the sources")
        for path in paths:
            records = list(
                Source([str(path)], Reading(field="2" if "gatitos" in pattern else None))
            )
            for record in records[: FLORES_TRAINING_LINES if classes == OTHER else None]:
                own = classes if isinstance(classes, str) else classes[1].get(record[classes[0]])
                if own:
                    texts.append(
                        Text(_SHORTCODE.sub(" ", record["text"]), tuple(own.split()), kind)
                    )
    return list(dict.fromkeys(texts))


def written() -> list[Text]:
    """Sentences, and word lists whose `[own]`, `[shared]` and `[local]` sections are the kinds."""
    texts = [
        Text(line, (path.stem,), "written")
        for path in sorted(HERE.glob("written/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    for path in sorted(HERE.glob("words/*.txt")):
        _, *sections = re.split(r"\[(\w+)\]", path.read_text(encoding="utf-8"))
        for kind, entries in zip(sections[::2], sections[1::2], strict=True):
            texts += [Text(e.strip(), (path.stem,), kind) for e in re.split("[,\n]", entries)]
    return [text for text in dict.fromkeys(texts) if text.text]
