"""CTC models: MMS, wav2vec 2.0, XLS-R, w2v-BERT and their kin."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import torch

from ..errors import OptionError
from ..hub import ModelFiles, locate
from .audio import Samples
from .dialects import INFER, DialectTokens
from .language_model import LanguageModel
from .prefix_search import prefix_search
from .pretrained import at_model_rate, hears_padding, load_network, load_processor
from .recognizer import Dialects, Hypothesis
from .settings import Decoding

_MMS_CODES = {"ar": "ara", "en": "eng", "fr": "fra"}
# A language model votes only when a word ends, so many spellings must last until then.
_BEAMS_WITH_LM = 64


def switch_language(files: ModelFiles, model: Any, tokenizer: Any, language: str) -> None:
    """MMS has an adapter and an alphabet for each language, and starts with English ones."""
    if not getattr(tokenizer, "target_lang", None):
        return
    language = _MMS_CODES.get(language, language)
    if language not in tokenizer.vocab:
        raise OptionError(f"{files.name} does not know the language {language!r}")
    tokenizer.set_target_lang(language)
    if getattr(model.config, "adapter_attn_dim", None):
        locate(files.name, [f"adapter.{language}.safetensors"])
        model.load_adapter(language)


def token_names(tokenizer: Any, size: int) -> list[str]:
    """The first `size` tokens, by id; empty for an id that has none."""
    # A tokenizer that has switched language still gives its first language's added tokens.
    tokens = getattr(tokenizer, "decoder", None)
    if not isinstance(tokens, dict):
        tokens = {number: token for token, number in tokenizer.get_vocab().items()}
    return [tokens.get(number, "") for number in range(size)]


class Ctc:
    window = 30.0

    def __init__(
        self,
        files: ModelFiles,
        decoding: Decoding,
        lm: LanguageModel | None,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        if decoding.dialect not in (None, INFER):
            raise OptionError(f"--dialect: {files.name} is a CTC model, which can only infer one")
        self._processor, self._dialects = load_processor(files), DialectTokens.of(files)
        self._model = load_network(files, "AutoModelForCTC", device, dtype)
        switch_language(files, self._model, self._processor.tokenizer, decoding.language)
        self._lm = lm
        self._beams = decoding.beams or (_BEAMS_WITH_LM if lm else 1)
        self._spellings = self._spell(self._model.config.vocab_size)
        blank = self._processor.tokenizer.pad_token_id
        self._blank: int = self._model.config.pad_token_id if blank is None else blank

    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        return [[self._with_dialect(self._decode(each), each)] for each in self._log_probs(clips)]

    def _with_dialect(self, hypothesis: Hypothesis, log_probs: Samples) -> Hypothesis:
        if not self._dialects.ids:
            return hypothesis
        anywhere = torch.from_numpy(log_probs).logsumexp(0, keepdim=True)
        return replace(hypothesis, choice=self._dialects.choose(anywhere, ())[0])

    def _spell(self, size: int) -> list[str]:
        """Each token as text, with a space for a word boundary and nothing for a control."""
        tokenizer = self._processor.tokenizer
        special = dict.fromkeys(tokenizer.all_special_tokens, "")
        special[str(getattr(tokenizer, "word_delimiter_token", " "))] = " "
        case = str.lower if getattr(tokenizer, "do_lower_case", False) else str
        names = token_names(tokenizer, size)
        return [special.get(name, case(name).replace("\u2581", " ")) for name in names]

    @torch.inference_mode()
    def _log_probs(self, clips: Sequence[Samples]) -> list[Samples]:
        model = self._model
        can_pad = hasattr(model, "_get_feat_extract_output_lengths") and not hears_padding(model)
        if len(clips) > 1 and not can_pad:
            return [self._log_probs([clip])[0] for clip in clips]
        audio, rate = at_model_rate(clips, self._processor)
        inputs = self._processor.feature_extractor(
            audio, sampling_rate=rate, padding=True, return_attention_mask=True, return_tensors="pt"
        ).to(model.device, model.dtype)
        log_probs = model(**inputs).logits.float().log_softmax(-1).cpu().numpy()
        if len(clips) == 1:
            return [log_probs[0]]
        lengths = model._get_feat_extract_output_lengths(inputs["attention_mask"].sum(-1)).tolist()
        return [each[:length] for each, length in zip(log_probs, lengths, strict=True)]

    def _decode(self, log_probs: Samples) -> Hypothesis:
        if self._beams > 1:
            found = prefix_search(log_probs, self._spellings, self._blank, self._beams, self._lm)
            return Hypothesis(*found)
        tokens = (token for token, _ in groupby(log_probs.argmax(1)) if token != self._blank)
        return Hypothesis(" ".join("".join(self._spellings[t] for t in tokens).split()))
