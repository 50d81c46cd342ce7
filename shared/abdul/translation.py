"""Translate words with a sequence-to-sequence model, each distinct word once."""

import re

import torch

from ..encoders.hardware import choose_device
from ..encoders.loading import load_model, load_tokenizer
from ..hub import locate
from ..text.letters import is_arabic

_BATCH_WORDS = {"cpu": 64, "mps": 256, "cuda": 1024}
_MOST_TOKENS, _MOST_WORDS, _LONGEST_WORD = 16, 4, 32
# Models trained on subtitles make a sentence of a word: "- Le livre."
_PHRASE = re.compile(r"\w(?:.*\w)?")


class Translator:
    def __init__(self, model: str, device: str = "auto") -> None:
        self._device = choose_device(device)
        files = locate(model)
        self._model = load_model(files, "AutoModelForSeq2SeqLM").to(self._device)
        self._tokenizer = load_tokenizer(files)
        self._known: dict[str, str | None] = {}

    def __call__(self, words: list[str]) -> list[str | None]:
        fresh = {word for word in words if word not in self._known and len(word) <= _LONGEST_WORD}
        queue = sorted(fresh, key=lambda word: (len(word), word))
        step = _BATCH_WORDS[self._device.type]
        for start in range(0, len(queue), step):
            batch = queue[start : start + step]
            self._known.update(zip(batch, map(usable, self._generate(batch)), strict=True))
        return [self._known.get(word) for word in words]

    @torch.inference_mode()
    def _generate(self, words: list[str]) -> list[str]:
        inputs = self._tokenizer(words, padding=True, return_tensors="pt").to(self._device)
        ids = self._model.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False)
        return list(self._tokenizer.batch_decode(ids, skip_special_tokens=True))


def usable(output: str) -> str | None:
    """The translation without stray punctuation; None if it rambles, stutters or is Arabic."""
    phrase = _PHRASE.search(output)
    words = phrase[0].split() if phrase else []
    sound = 0 < len({word.strip(",.").lower() for word in words}) == len(words) <= _MOST_WORDS
    return " ".join(words) if sound and not any(map(is_arabic, output)) else None
