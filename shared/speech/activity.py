"""Voice activity: how likely each 32 ms of audio is to be speech, by the Silero model."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution

import numpy as np
import onnxruntime

from .audio import Samples

FRAME = 512
_CONTEXT = 64
_STATE_SHAPE = (1, 1, 128)
# The model misses faint speech, so a quiet block is turned up.
_PEAK = 0.1
_MOST_GAIN = 100.0


def with_activity(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, Samples]]:
    """Pair each block with a probability per frame. All but the last must be whole frames."""
    hidden = cell = np.zeros(_STATE_SHAPE, np.float32)
    context = np.zeros(_CONTEXT, np.float32)
    for block in blocks:
        gain = max(_PEAK / max(float(np.abs(block).max()), _PEAK / _MOST_GAIN), 1.0)
        padded = np.concatenate([context, block * gain, np.zeros(-len(block) % FRAME, np.float32)])
        frames = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + FRAME)[::FRAME]
        activity, hidden, cell = _session().run(
            ["speech_probs", "hn", "cn"], {"input": frames.copy(), "h": hidden, "c": cell}
        )
        context = padded[-_CONTEXT:]
        yield block, activity.ravel()


@cache
def _session() -> onnxruntime.InferenceSession:
    # Located, not imported: importing the package limits torch to one thread.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
