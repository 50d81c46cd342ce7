from collections import Counter
from itertools import groupby, product

import kenlm
import numpy as np
import pytest

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.speech.language_model import LanguageModel
from arabic_dialects.shared.speech.prefix_search import prefix_search
from tests.shared.speech.models import save_arpa

SPELLINGS = ["", " ", "a", "b"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("with_lm", [False, True])
def test_it_finds_what_summing_every_path_finds(tmp_path, seed, with_lm):
    lm = LanguageModel(save_arpa(tmp_path / "lm", "ab b"), 0.3, 0.5) if with_lm else None
    frames = np.random.default_rng(seed).dirichlet([2] * 4, 5)
    chances = Counter()
    for path in product(range(4), repeat=5):
        text = " ".join("".join(SPELLINGS[token] for token, _ in groupby(path)).split())
        chances[text] += frames[range(5), path].prod()
    best = max(chances, key=lambda text: np.log(chances[text]) + (lm.score(text) if lm else 0))
    text, score = prefix_search(np.log(frames), SPELLINGS, 0, 500, lm)
    assert (text, score) == (best, pytest.approx(np.log(chances[best])))


def test_scores_are_kenlm_s_and_see_through_spelling(tmp_path, capfd):
    path = save_arpa(tmp_path / "lm.arpa", "الي المدرسة")
    lm = LanguageModel(path, 1, 0)
    assert capfd.readouterr().err == ""
    expected = kenlm.Model(str(path)).score("الي المدرسة") * np.log(10)
    assert lm.score("إِلى المدرسةِ ، .") == pytest.approx(expected)


def test_a_file_that_is_no_language_model(tmp_path):
    (tmp_path / "words.txt").write_text("نعم\n", encoding="utf-8")
    with pytest.raises(DataError, match=r"words\.txt: not an ARPA"):
        LanguageModel(tmp_path / "words.txt", 1, 0)
