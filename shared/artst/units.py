"""Speech as discrete units: the nearest of some cluster centres to each 20 ms of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from scipy.fft import dct
from sklearn.cluster import MiniBatchKMeans
from torch import Tensor

from ..encoders.hardware import choose_device
from ..errors import DataError
from ..hub import locate
from ..progress import Progress
from ..records.atomic import atomic_path
from ..speech.audio import Clip, Samples
from ..speech.pretrained import load_extractor, load_network
from ..speech.whisper.spectrogram import HOP, log_mel
from ..training.workspace import Workspace
from .clips import samples_of

MFCC = "mfcc"
_TEACHER_LAYER = 6
_MOST_FRAMES_CLUSTERED = 200_000


@dataclass(frozen=True)
class Features:
    """`mfcc`, as HuBERT's first round uses; or a speech encoder's sixth layer, as SpeechT5 does."""

    name: str
    device: str

    def __call__(self, samples: Samples) -> Tensor:
        if self.name == MFCC:
            return _mfcc(samples)
        extractor, model = self._teacher
        inputs = extractor(samples, sampling_rate=extractor.sampling_rate, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs.to(model.device), output_hidden_states=True).hidden_states
        return torch.as_tensor(states[min(_TEACHER_LAYER, len(states) - 1)][0]).cpu()

    @cached_property
    def _teacher(self) -> tuple[Any, Any]:
        files = locate(self.name)
        model = load_network(files, "AutoModel", choose_device(self.device), torch.float32)
        if model.main_input_name == "input_ids" or model.config.is_encoder_decoder:
            raise DataError(f"--units-from {self.name}: not a speech encoder such as HuBERT")
        # The layers above the next are never read.
        model.encoder.layers = model.encoder.layers[: _TEACHER_LAYER + 1]
        return load_extractor(files), model


def _mfcc(samples: Samples) -> Tensor:
    """Thirteen coefficients with their first and second differences."""
    spectrum = log_mel(samples, -(-len(samples) // HOP), 40).numpy()
    coefficients = dct(spectrum, axis=0, norm="ortho")[:13]
    slopes = np.gradient(coefficients, axis=1)
    return torch.from_numpy(np.vstack([coefficients, slopes, np.gradient(slopes, axis=1)]).T[1::2])


@dataclass(frozen=True)
class Units:
    centres: Tensor
    values: NDArray[np.uint16]
    """Of all clips, end to end, on disk."""
    edges: NDArray[np.int64]

    def __getitem__(self, clip: int) -> NDArray[np.uint16]:
        return self.values[self.edges[clip] : self.edges[clip + 1]]


def cluster(clips: Sequence[Clip], features: Features, count: int, seed: int) -> Tensor:
    """Centres for the frames of a random share of the clips."""
    frames, total = [], 0
    for n in np.random.default_rng(seed).permutation(len(clips)):
        frames.append(features(samples_of(clips[n])))
        if (total := total + len(frames[-1])) >= _MOST_FRAMES_CLUSTERED:
            break
    if total < count:
        raise DataError(f"too little speech for {count} clusters: {total} frames of 20 ms")
    means = MiniBatchKMeans(count, batch_size=10_000, n_init=3, random_state=seed)
    return torch.from_numpy(means.fit(torch.cat(frames).numpy()).cluster_centers_).float()


def label(
    clips: Sequence[Clip],
    features: Features,
    find_centres: Callable[[], Tensor],
    key: str,
    workspace: Workspace,
    progress: Progress,
) -> Units:
    """Write every clip's units into the workspace, unless that is done for the same `key`."""
    values, described = workspace.folder / "units", workspace.folder / "centres.safetensors"

    def write() -> list[int]:
        centres, counts = find_centres(), []
        save_file({"centres": centres}, described)
        with atomic_path(values) as path, path.open("wb") as file:  # noqa: SIM117
            with progress("clips", len(clips)) as advance:
                for clip in clips:
                    nearest = torch.cdist(features(samples_of(clip)), centres).argmin(1)
                    file.write(nearest.numpy().astype(np.uint16).tobytes())
                    counts.append(len(nearest))
                    advance(1)
        return counts

    edges = np.cumsum([0, *workspace.once("units", key, write)])
    return Units(load_file(described)["centres"], np.memmap(values, np.uint16, "r"), edges)
