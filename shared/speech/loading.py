"""From a model's name to the recogniser that can run it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch

from ..encoders.hardware import DTYPES, Budget, choose_device
from ..encoders.kernels import cpu_has_bf16
from ..errors import DataError, OptionError
from ..hub import ModelFiles
from .audio import Samples
from .language_model import LanguageModel
from .recognizer import BATCH_CLIPS, Dialects, Hypothesis, Recognizer
from .settings import Decoding

# For each family of generating models: transformers' table of its members, and their loader.
_GENERATIVE = {
    "MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING_NAMES": "AutoModelForSpeechSeq2Seq",
    "MODEL_FOR_TDT_MAPPING_NAMES": "AutoModelForTDT",
    "MODEL_FOR_RNNT_MAPPING_NAMES": "AutoModelForRNNT",
    "MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES": "AutoModelForSeq2SeqLM",
}


@dataclass(frozen=True)
class _Reranked:
    """A recogniser whose beams a language model chooses between."""

    inner: Recognizer
    lm: LanguageModel

    @property
    def window(self) -> float:
        return self.inner.window

    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        found = self.inner.recognize(clips, dialects, forbid_repeats=forbid_repeats)
        return list(map(self.lm.rerank, found))


@dataclass(frozen=True)
class _Rationed:
    """A recogniser that takes fewer clips at once after its GPU has run out of memory."""

    inner: Recognizer
    budget: Budget = field(default_factory=lambda: Budget(BATCH_CLIPS))

    @property
    def window(self) -> float:
        return self.inner.window

    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        def in_parts(size: int) -> Iterator[list[Hypothesis]]:
            for part in (slice(n, n + size) for n in range(0, len(clips), size)):
                yield from self.inner.recognize(
                    clips[part], dialects[part], forbid_repeats=forbid_repeats
                )

        return self.budget.run(lambda size: list(in_parts(size)))


def load_recognizer(files: ModelFiles, decoding: Decoding) -> Recognizer:
    return _Rationed(_load(files, decoding))


def _load(files: ModelFiles, decoding: Decoding) -> Recognizer:
    if decoding.lm and decoding.beams == 1:
        raise OptionError("--lm chooses between beams, so it needs --beams 2 or more")
    lm = (
        LanguageModel(decoding.lm, decoding.lm_weight, decoding.word_bonus) if decoding.lm else None
    )
    kind = files.read_json("config.json").get("model_type")
    device = choose_device(decoding.device)
    dtype = _dtype(decoding.precision, device, is_whisper=kind == "whisper")

    recognizer: Recognizer
    if kind == "whisper":
        from .whisper.recognizer import Whisper

        recognizer = Whisper(files, decoding, device, dtype)
    else:
        from transformers.models.auto import modeling_auto as auto

        from .ctc import Ctc
        from .generative import Generative

        if kind in auto.MODEL_FOR_CTC_MAPPING_NAMES:
            return Ctc(files, decoding, lm, device, dtype)
        loaders = [name for table, name in _GENERATIVE.items() if kind in getattr(auto, table, ())]
        if not loaders:
            raise DataError(f"{files.name}: its type is {kind}, which does not transcribe speech")
        recognizer = Generative(files, loaders[0], decoding, device, dtype)
    return _Reranked(recognizer, lm) if lm else recognizer


def _dtype(precision: str, device: torch.device, *, is_whisper: bool) -> torch.dtype:
    """Only Whisper is known to lose nothing at half precision, where the hardware has it."""
    if precision != "auto":
        return DTYPES[precision]
    if is_whisper and device.type != "cpu":
        return torch.float16
    return torch.bfloat16 if is_whisper and cpu_has_bf16() else torch.float32
