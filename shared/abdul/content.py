"""Which words of a sentence may switch language: nouns, adjectives and names."""

import re
from collections.abc import Sequence
from functools import cache

from ..text.letters import ARABIC_LETTERS

# Spelt as the default preset leaves them. MSA first, then the dialects.
_PARTICLES = """
    لا لم لن ما ماذا لماذا متي اين كيف كم هل قد لقد سوف ثم او ام اما بل حتي اذ اذا لو لولا كي لكي
    الا كما مما عما فيما بما بينما عندما حينما كلما ربما انما حيث حين هنا هناك هنالك الان ايضا جدا
    فقط دائما ابدا معا نعم يا اي ايه ايها انا نحن انت انتم انتن انتما هو هي هم هن هما هذا هذه هذان
    هذين هاتان هاتين هؤلاء ذلك تلك ذاك اولئك هكذا كذلك الذي التي الذين اللذان اللتان اللذين اللاتي
    اللواتي ذو ذي ذات كان كانت كانوا كنت كنا يكون تكون يكن تكن ليس ليست ليسوا تم يتم منذ سوي عبر رغم
    اللي الي لي واش علاش كيفاش وقتاش فين وين منين شكون شنو اش ايش شو ليش ليه ازاي امتي هاد هادا هادي
    هاذا هاذي هادو هداك هاديك ده دي دول كده هيك باش عشان علشان مش مو ماشي موش راه راهو راهي راني راك
    رانا راهم بصح بس برك غير بزاف برشا كتير اوي شويه كاين حنا احنا نتا نتي نتوما انتو هوما دابا دروك
"""
_BEFORE_PRONOUNS = """
    في من الي علي عن مع ل ب عند لدي بين بعد قبل تحت فوق امام خلف وراء حول خلال ضد نحو دون مثل غير
    كل بعض جميع نفس ان لكن لان كان لعل ليت معا ديال تاع متاع بتاع
"""
_PRONOUNS = ("", "ي", "ني", "نا", "ك", "كم", "كن", "كما", "ه", "ها", "هم", "هن", "هما", "و")
# Nouns that are spelt like one of those with its clitics.
_LOOK_ALIKES = "فلك بني لبن لبنه لبني"
_CONJUNCTIONS, _PREPOSITIONS = ("", "و", "ف"), ("", "ب", "ل")

_WORD = re.compile(f"[{ARABIC_LETTERS}]{{2,}}")
# Universal, Penn, CATiB, CAMeL and QCRI names, alone or in a compound such as DET+NOUN+NSUFF.
_NOMINAL = re.compile(r"(?:^|\+)(?:DT)?(?:NOUN|PROPN?|ADJ|NOM|NNP?S?|JJ[RS]?)(?![A-Z])", re.I)
_OTHER_SPEECH = re.compile(
    r"(?:^|\+)(?:VERB|V|VRB|VB[DPN]?|[PIC]V|AUX|ADP|PREP|IN|PRT|PART|PRON|PRP|DET|ADV|RB|[CS]?CONJ"
    r"|CC|NUM|CD|INTJ|INTERJ|PUNCT?|PNX)(?![A-Z])",
    re.I,
)


@cache
def _function_words() -> frozenset[str]:
    stems = _PARTICLES.split()
    stems += [stem + ending for stem in _BEFORE_PRONOUNS.split() for ending in _PRONOUNS]
    forms = {a + b + stem for a in _CONJUNCTIONS for b in _PREPOSITIONS for stem in stems}
    return frozenset(forms.difference(_LOOK_ALIKES.split()))


def content_positions(words: Sequence[str], tags: Sequence[str] | None) -> list[int]:
    """`words` are folded by the default preset. Where no tag decides, function words stay."""
    tagged = zip(words, tags or [""] * len(words), strict=True)
    return [i for i, (word, tag) in enumerate(tagged) if _WORD.fullmatch(word) and _open(word, tag)]


def _open(word: str, tag: str) -> bool:
    if _NOMINAL.search(tag) or tag.startswith(("B-", "I-")):
        return True
    return not _OTHER_SPEECH.search(tag) and word not in _function_words()
