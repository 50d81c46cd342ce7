"""Errors for people to read: the words that differ, in the alignment that WER counts."""

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein


def confusions(reference: str, hypothesis: str) -> Iterator[tuple[str, str]]:
    """Each error as (word said, word heard); a deletion or insertion leaves one side empty."""
    said, heard = reference.split(), hypothesis.split()
    for edit in Levenshtein.editops(said, heard):
        missed = "" if edit.tag == "insert" else said[edit.src_pos]
        yield missed, "" if edit.tag == "delete" else heard[edit.dest_pos]


def marked(reference: str, hypothesis: str) -> str:
    """One line with [words missed] and {words heard in their place}.

    Two aligned rows would not do: a terminal reorders each right-to-left row by itself.
    """
    said, heard = reference.split(), hypothesis.split()
    parts = []
    for operation, i, i_end, j, j_end in Levenshtein.opcodes(said, heard).as_list():
        pairs = zip(said[i:i_end], heard[j:j_end], strict=False)
        parts += {
            "equal": said[i:i_end],
            "replace": [f"[{missed}]{{{instead}}}" for missed, instead in pairs],
            "delete": [f"[{word}]" for word in said[i:i_end]],
            "insert": [f"{{{word}}}" for word in heard[j:j_end]],
        }[operation]
    return " ".join(parts)
