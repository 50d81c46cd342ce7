"""SpeechT5 as a learner: new or loaded, with the CTC loss on its encoder beside the decoder's."""

from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from ..encoders.loading import load_model, loading
from ..hub import ModelFiles
from ..speech.audio import RATE, Samples
from ..speech.pretrained import load_processor
from .alphabets import speecht5_tokenizer
from .filterbank import FILTER_BANK, start_as_filter_bank
from .learner import UNSCORED, Learner, over_frames, over_limit, widened
from .recipes import Shape

CTC_HEAD = "ctc.safetensors"
"""transformers' class has no place for it, so it is saved beside the model, for later training."""


class SpeechT5Learner(Learner):
    def __init__(self, start: ModelFiles | Shape, ctc_weight: float = 0) -> None:
        super().__init__()
        self._ctc_weight, self.builds_alphabet = ctc_weight, isinstance(start, Shape)
        if isinstance(start, Shape):
            extractor = transformers.SpeechT5FeatureExtractor(do_normalize=True)
            self.processor = transformers.SpeechT5Processor(extractor, speecht5_tokenizer())
            self.model = new_model(start, len(self.processor.tokenizer))
        else:
            self.processor = load_processor(start)
            self.model = load_model(
                start, "AutoModelForSpeechSeq2Seq", ["masked_spec_embed"], mask_time_min_masks=0
            )
        config = self.model.config
        self.ctc_head = nn.Linear(config.hidden_size, config.vocab_size)
        if isinstance(start, ModelFiles) and (start.folder / CTC_HEAD).exists():
            with loading(start):
                self.ctc_head.load_state_dict(load_file(start.folder / CTC_HEAD))
        self._frames_a_second = RATE / prod(config.conv_stride)

    def add_characters(self, characters: Sequence[str]) -> None:
        self.processor.tokenizer = speecht5_tokenizer(self.processor.tokenizer, characters)

    def fit_vocabulary(self) -> None:
        size = max(len(self.processor.tokenizer), self.model.config.vocab_size)
        # Rows that all start as the mean would be slow to part in a model that knows nothing.
        self.model.resize_token_embeddings(size, mean_resizing=not self.builds_alphabet)
        self.ctc_head = widened(self.ctc_head, size)

    def too_long(self, ids: Sequence[int], seconds: float) -> str | None:
        limit = self.model.config.max_text_positions - 2
        return over_limit(ids, limit) or over_frames(ids, seconds, self._frames_a_second)

    def collate(self, clips: Sequence[Samples], labels: Sequence[list[int]]) -> dict[str, Tensor]:
        end = self.processor.tokenizer.eos_token_id
        batch = super().collate(clips, [[*ids, end] for ids in labels])
        return batch | {"attention_mask": _mask_of(clips)}

    def forward(
        self, input_values: Tensor, attention_mask: Tensor, labels: Tensor
    ) -> dict[str, Tensor]:
        output = self.model(input_values, attention_mask, labels=labels, use_cache=False)
        if not self._ctc_weight:
            return {"loss": output.loss}
        config = self.model.config
        log_probs = self.ctc_head(output.encoder_last_hidden_state).float().log_softmax(2)
        lengths = (labels != UNSCORED).sum(1) - 1  # Without the end token.
        ctc = functional.ctc_loss(
            log_probs.transpose(0, 1),
            labels.clamp(min=0),
            count_frames(config, attention_mask.sum(1)),
            lengths,
            blank=config.pad_token_id,
            reduction="sum",
            zero_infinity=True,
        )
        return {"loss": torch.lerp(output.loss.float(), ctc / lengths.sum(), self._ctc_weight)}

    def save(self, folder: Path) -> dict[str, Any]:
        facts = super().save(folder)
        if self._ctc_weight:
            save_file(self.ctc_head.state_dict(), folder / CTC_HEAD)
        return facts


def count_frames(config: Any, samples: Any) -> Any:
    """How many frames the convolutions make of a number of samples, or of a tensor of them."""
    for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
        samples = (samples - kernel) // stride + 1
    return samples


def _mask_of(clips: Sequence[Samples]) -> Tensor:
    lengths = torch.tensor(list(map(len, clips)))
    return (torch.arange(int(lengths.max())) < lengths[:, None]).long()


def new_model(shape: Shape, tokens: int) -> Any:
    heads = shape.width // (64 if shape.width > 256 else 32)
    settings: dict[str, Any] = {
        f"{side}_{name}": size
        for side, layers in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers))
        for name, size in (
            ("layers", layers),
            ("attention_heads", heads),
            ("ffn_dim", 4 * shape.width),
            ("layerdrop", 0.05 * (layers >= 6)),
        )
    }
    for name in ("positional", "hidden", "attention", "activation"):
        settings[f"{name}_dropout"] = float(shape.dropout)
    if shape.filters:
        settings |= FILTER_BANK | {"conv_dim": (shape.filters, shape.filters, shape.width)}
        # A narrow model's tokens would be lost under the positions that are added to them.
        settings |= {"scale_embedding": True, "initializer_range": 0.5 * shape.width**-0.5}
        settings |= {"num_conv_pos_embeddings": 16, "num_conv_pos_embedding_groups": 4}
        settings |= {"speech_decoder_postnet_layers": 2, "reduction_factor": 4}
        settings |= {f"speech_decoder_{net}_units": shape.width for net in ("prenet", "postnet")}
    config = transformers.SpeechT5Config(
        vocab_size=tokens,
        hidden_size=shape.width,
        max_text_positions=600,
        mask_time_min_masks=0,
        **settings,
    )
    model = transformers.SpeechT5ForSpeechToText(config)
    if shape.filters:
        start_as_filter_bank(model.get_encoder().prenet.feature_encoder)
    return model
