"""What the recognisers that run through transformers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ..encoders.loading import load_model, loading
from ..errors import DataError
from ..hub import ModelFiles
from .audio import RATE, Samples

_PROCESSOR_SETTINGS = [f"{name}_config.json" for name in ("processor", "preprocessor", "tokenizer")]


def load_network(files: ModelFiles, auto: str, device: torch.device, dtype: torch.dtype) -> Any:
    # The vector that masks audio in training is often left out, and never used here.
    return load_model(files, auto, fresh=["masked_spec_embed"], dtype=dtype).to(device).eval()


def load_processor(files: ModelFiles) -> Any:
    from transformers import AutoProcessor, Wav2Vec2Processor

    # A model's own language model needs pyctcdecode, and --lm does that job here.
    named = (files.read_json(name).get("processor_class") for name in _PROCESSOR_SETTINGS)
    kind: Any = Wav2Vec2Processor if "Wav2Vec2ProcessorWithLM" in named else AutoProcessor
    with loading(files):
        processor = kind.from_pretrained(files.folder, trust_remote_code=False)
    if not (hasattr(processor, "tokenizer") and hasattr(processor, "feature_extractor")):
        raise DataError(f"{files.name}: needs both a tokenizer and an audio feature extractor")
    return processor


def load_extractor(files: ModelFiles) -> Any:
    from transformers import AutoFeatureExtractor

    with loading(files):
        return AutoFeatureExtractor.from_pretrained(files.folder, trust_remote_code=False)


def at_model_rate(clips: Sequence[Samples], processor: Any) -> tuple[list[Samples], int]:
    """The clips at the sampling rate that the model was trained on, and that rate."""
    rate: int = processor.feature_extractor.sampling_rate
    if rate == RATE:
        return list(clips), rate
    from scipy.signal import resample_poly

    return [resample_poly(clip, rate, RATE).astype(np.float32) for clip in clips], rate


def hears_padding(model: Any) -> bool:
    """Group norm spans the whole input, so in a batch a clip's padding would change its text."""
    return any(isinstance(module, torch.nn.GroupNorm) for module in model.modules())
