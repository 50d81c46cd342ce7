"""Whisper as a recogniser: its prompt, its banned tokens and the choice of padding."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event

import torch

from ...encoders.loading import loading
from ...encoders.weights import Weights, read_tensors
from ...hub import ModelFiles
from ...manifest import read_manifest
from ...text.letters import is_arabic
from ..audio import Samples
from ..dialects import Choice, DialectTokens
from ..loops import repeats
from ..recognizer import DEFAULT_BEAMS, UNREPEATABLE_TOKENS, Dialects, Hypothesis, token_limit
from ..settings import Decoding
from .checkpoint import control, fingerprint, prompt_of, read_tokenizer
from .network import Decoder, Encoder
from .search import Rules, beam_search
from .thinning import seconds_of

# The weights on which thin padding was measured to cost no accuracy (docs/speech.md).
THIN_BY_DEFAULT = {
    "8eaeac122f0bbc54": "openai/whisper-base",
    "acc8b11a05c85ca1": "openai/whisper-small",
    "47005bda6e1fe84d": "openai/whisper-large-v3-turbo",
}


class Whisper:
    """Transcribes in the language asked for: it never guesses one, and never translates."""

    def __init__(
        self, files: ModelFiles, decoding: Decoding, device: torch.device, dtype: torch.dtype
    ) -> None:
        settings = files.read_json("config.json") | files.read_json("generation_config.json")
        with loading(files):
            tensors, self._tokenizer = read_tensors(files.folder), read_tokenizer(files)
        self.window = seconds_of(settings["max_source_positions"])
        self._language, self._dialects = decoding.language, DialectTokens.of(files)
        prompt = prompt_of(files, self._tokenizer, decoding.language)
        self._most_tokens: int = settings["max_target_positions"] - len(prompt) - 1

        end = control(self._tokenizer, "endoftext")
        # Every token after the end token is a control or a timestamp.
        controls = range(end + 1, settings["vocab_size"])
        banned = sorted({*(settings.get("suppress_tokens") or ()), *controls})
        banned_first = banned + (settings.get("begin_suppress_tokens") or [end])
        self._rules = Rules(
            prompt,
            end,
            torch.tensor(banned, device=device),
            torch.tensor(banned_first, device=device),
            decoding.beams or DEFAULT_BEAMS,
            is_stuck=lambda tokens: repeats(self._text(tokens)),
        )

        safe = read_manifest(files).get("thin_padding") or fingerprint(tensors) in THIN_BY_DEFAULT
        thin = bool(safe) if decoding.padding == "auto" else decoding.padding == "thin"
        weights = Weights(tensors, device, dtype).under("model")
        with loading(files):
            self._encoder = Encoder(weights.under("encoder"), settings, thin=thin)
            self._decoder = Decoder(weights.under("decoder"), settings)

    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        unrepeatable = UNREPEATABLE_TOKENS * forbid_repeats
        rules = replace(self._rules, unrepeatable=unrepeatable, cancelled=Event())
        # Cores do more on clips of their own than they do sharing each small product.
        threads = torch.get_num_threads() if rules.banned.is_cpu else 1
        lanes = max(n for n in (1, 2, 4) if n == 1 or (threads % n == 0 and len(clips) >= 2 * n))
        if lanes == 1:
            return self._search(clips, dialects, rules)
        shares = ([each[lane::lanes] for lane in range(lanes)] for each in (clips, dialects))
        with ThreadPoolExecutor(lanes, "lane", _use_threads, (threads // lanes,)) as pool:
            try:
                found = list(pool.map(partial(self._search, rules=rules), *shares))
            finally:
                rules.cancelled.set()  # Ctrl-C reaches only this thread.
                torch.set_num_threads(threads)
        return [found[n % lanes][n // lanes] for n in range(len(clips))]

    @torch.inference_mode()
    def _search(
        self, clips: Sequence[Samples], forced: Dialects, rules: Rules
    ) -> list[list[Hypothesis]]:
        limits = [min(token_limit(clip), self._most_tokens) for clip in clips]
        size = self._decoder.most_clips(max(limits) * rules.beams)
        if len(clips) > size:
            first = self._search(clips[:size], forced[:size], rules)
            return first + self._search(clips[size:], forced[size:], rules)
        choices = [Choice()] * len(clips)

        def dialect_tokens(logits: torch.Tensor) -> list[int]:
            choices[:] = self._dialects.choose(logits, forced)
            return self._dialects.tokens(choices)

        extend = dialect_tokens if self._dialects.ids else None
        searched = beam_search(self._decoder, self._encoder(clips), limits, rules, extend)
        found = [
            [Hypothesis(self._text(b.tokens), b.score, b.finished, choice) for b in beams]
            for beams, choice in zip(searched, choices, strict=True)
        ]
        return list(map(in_arabic_script, found)) if self._language == "ar" else found

    def _text(self, tokens: Sequence[int]) -> str:
        # Tokens are bytes, so a transcript can hold half a letter.
        return str(self._tokenizer.decode(tokens)).replace("\N{REPLACEMENT CHARACTER}", "").strip()


def in_arabic_script(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """Even when told to expect Arabic, Whisper may write a short word as an English one.

    So beams wholly in another script are dropped, unless all are: then it was really said.
    """

    def is_foreign(text: str) -> bool:
        return any(map(str.isalpha, text)) and not any(map(is_arabic, text))

    arabic = [each for each in hypotheses if not is_foreign(each.text)]
    return arabic if any(any(map(str.isalpha, each.text)) for each in arabic) else hypotheses


def _use_threads(count: int) -> None:
    # A new thread's first call into torch resets its count, so that call must come first.
    torch.get_num_threads()
    torch.set_num_threads(count)
