"""ArTST (SpeechT5), and every other speech model that transformers can `generate` from."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from ..errors import OptionError
from ..hub import ModelFiles
from .audio import Samples
from .dialects import Choice, DialectTokens
from .pretrained import at_model_rate, hears_padding, load_network, load_processor
from .recognizer import DEFAULT_BEAMS, UNREPEATABLE_TOKENS, Dialects, Hypothesis, token_limit
from .settings import Decoding

_SEAMLESS_CODES = {"ar": "arb", "en": "eng", "fr": "fra"}
# SpeechT5's tokens are letters, which honest text repeats in far longer runs than word pieces.
_UNREPEATABLE_LETTERS = 12


class Generative:
    def __init__(
        self,
        files: ModelFiles,
        auto: str,
        decoding: Decoding,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self._processor, self._dialects = load_processor(files), DialectTokens.of(files)
        self._model = load_network(files, auto, device, dtype)
        self._language = decoding.language
        self._is_speecht5 = self._model.config.model_type == "speecht5"
        self._is_transducer = type(self._model).__name__.endswith(("TDT", "RNNT"))
        if self._is_transducer and (decoding.lm or (decoding.beams or 1) > 1):
            raise OptionError(f"{files.name} is a transducer, which takes no --beams or --lm")
        self._beams = decoding.beams or DEFAULT_BEAMS
        self._hypotheses = self._beams if decoding.lm else 1
        # ArTST was pretrained on clips of at most 15.6 s.
        self.window = 20.0 if self._is_speecht5 else 30.0

    @torch.inference_mode()
    def recognize(
        self, clips: Sequence[Samples], dialects: Dialects = (), *, forbid_repeats: bool = False
    ) -> list[list[Hypothesis]]:
        if len(clips) > 1 and hears_padding(self._model) and not self._is_speecht5:
            return [self.recognize([clip], forbid_repeats=forbid_repeats)[0] for clip in clips]
        inputs = self._inputs(clips)
        if self._is_transducer:
            return [[Hypothesis(text)] for text in self._texts(self._model.generate(**inputs)[0])]
        choices = self._prompt(inputs, dialects) if self._dialects.ids else [Choice()] * len(clips)
        output = self._model.generate(**inputs, **self._options(clips, forbid_repeats))
        # A model gives its prompt back; with none, it starts with one token of its own.
        separate = self._model.config.is_encoder_decoder
        prompt = inputs.get("decoder_input_ids" if separate else "input_ids")
        tokens = output.sequences[:, 1 if prompt is None else prompt.shape[1] :]
        ends = self._model.generation_config.eos_token_id
        is_end = torch.isin(tokens, torch.tensor(ends, device=tokens.device))
        scores = output.sequences_scores if self._hypotheses > 1 else torch.zeros(len(tokens))
        lengths = (is_end.cumsum(1) == 0).sum(1) + is_end.any(1)
        found = [
            # Beam search reports the mean over a transcript's tokens.
            Hypothesis(
                text, float(score) * int(length), bool(ended), choices[n // self._hypotheses]
            )
            for n, (text, score, length, ended) in enumerate(
                zip(self._texts(tokens), scores, lengths, is_end.any(1), strict=True)
            )
        ]
        return [found[n : n + self._hypotheses] for n in range(0, len(found), self._hypotheses)]

    def _prompt(self, inputs: dict[str, Any], forced: Dialects) -> list[Choice]:
        """Have each transcript start with a dialect's token."""
        start = self._model.config.decoder_start_token_id
        starts = torch.full((len(inputs["input_values"]), 1), start, device=self._model.device)
        logits = self._model(**inputs, decoder_input_ids=starts, use_cache=False).logits
        choices = self._dialects.choose(logits[:, 0], forced)
        tokens = starts.new_tensor(self._dialects.tokens(choices))
        inputs["decoder_input_ids"] = torch.column_stack([starts, tokens])
        return choices

    def _inputs(self, clips: Sequence[Samples]) -> dict[str, Any]:
        processor, model = self._processor, self._model
        audio, rate = at_model_rate(clips, processor)
        offered = {
            "language": self._language,
            "source_language": self._language,
            "sampling_rate": rate,
            "model_id": model.name_or_path,
            "format": ["wav"] * len(audio),
        }
        # Models that take a prompt build it in their processor, each from its own few arguments.
        request = getattr(processor, "apply_transcription_request", processor)
        wanted = {k: v for k, v in offered.items() if k in inspect.signature(request).parameters}
        if request is not processor:
            batch = request(audio=audio, **wanted)
        elif "language" in wanted:
            batch = processor(audio=audio, return_tensors="pt", **wanted)
        else:
            batch = processor.feature_extractor(
                audio,
                sampling_rate=rate,
                padding=True,
                return_attention_mask=True,
                return_tensors="pt",
            )
        moved = batch.to(model.device, model.dtype)
        inputs: dict[str, Any] = {
            name: value for name, value in moved.items() if torch.is_tensor(value)
        }
        if self._is_speecht5:
            inputs["encoder_outputs"] = self._encode_apart(inputs["input_values"], audio)
        return inputs

    def _encode_apart(self, padded: torch.Tensor, audio: Sequence[Samples]) -> BaseModelOutput:
        """The encoder hears each clip without padding; the decoder still takes them together."""
        encoder = self._model.get_encoder()
        states = [
            encoder(row[None, : len(clip)])[0][0] for row, clip in zip(padded, audio, strict=True)
        ]
        joined: Any = pad_sequence(states, batch_first=True)
        return BaseModelOutput(last_hidden_state=joined)

    def _options(self, clips: Sequence[Samples], forbid_repeats: bool) -> dict[str, Any]:
        config = self._model.config
        # Left to itself, `generate` would stop after 20 tokens.
        limit = max(map(token_limit, clips))
        for name in ("max_text_positions", "max_target_positions"):
            limit = min(limit, getattr(config, name, limit + 2) - 2)
        options: dict[str, Any] = {
            "max_new_tokens": limit,
            "do_sample": False,
            "num_beams": self._beams,
            "num_return_sequences": self._hypotheses,
            "length_penalty": 1.0,
            "return_dict_in_generate": True,
            "output_scores": self._hypotheses > 1,
        }
        if self._dialects.ids:
            options["suppress_tokens"] = list(self._dialects.ids.values())
        if forbid_repeats:
            size = _UNREPEATABLE_LETTERS if self._is_speecht5 else UNREPEATABLE_TOKENS
            options["no_repeat_ngram_size"] = size
        if config.model_type.startswith("seamless_m4t"):
            options["tgt_lang"] = _SEAMLESS_CODES.get(self._language, self._language)
        return options

    def _texts(self, tokens: torch.Tensor) -> list[str]:
        decode = self._processor.decode
        # Some models wrap the transcript in a sentence or tags, which their processor takes off.
        offered = {"return_format": "transcription_only", "strip_prefix": True}
        wanted = {k: v for k, v in offered.items() if k in inspect.signature(decode).parameters}
        return [decode(row, skip_special_tokens=True, **wanted).strip() for row in tokens]
