"""Made-up sound: babble that a voice detector takes for speech, noise, and files of them."""

from fractions import Fraction

import av
import numpy as np
from scipy.signal import lfilter, resample_poly

RATE = 16_000
VOWELS = np.array([[730, 1090, 2440], [270, 2290, 3010], [300, 870, 2240], [530, 1840, 2480]])


def babble(seconds, seed=0):
    """Syllables from a buzz of varying pitch, through three resonances that glide."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(seconds * RATE)) / RATE
    pitch = 125 + 25 * np.sin(2 * np.pi * 0.9 * time + seed) + 8 * np.sin(2 * np.pi * 4 * time)
    sound = lfilter([1], [1, -0.95], np.diff(np.floor(np.cumsum(pitch) / RATE), prepend=0))
    targets = VOWELS[rng.integers(len(VOWELS), size=int(seconds * 4) + 2)]
    for formant in targets.T:
        state, blocks = np.zeros(2), []
        for start in range(0, len(sound), 160):
            hertz = np.interp(start / RATE * 4, range(len(formant)), formant)
            poles = [1, -2 * 0.98 * np.cos(2 * np.pi * hertz / RATE), 0.98**2]
            block, state = lfilter([sum(poles)], poles, sound[start : start + 160], zi=state)
            blocks.append(block)
        sound = np.concatenate(blocks)
    sound = np.diff(sound, prepend=0) * (0.1 + np.sin(np.pi * 4 * time) ** 2)
    return (0.4 * sound / np.abs(sound).max() + rng.normal(0, 1e-3, len(time))).astype(np.float32)


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def machine_noise(seconds):
    time = np.arange(int(seconds * RATE)) / RATE
    rumble = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(0, 0.02, len(time)))
    return (rumble + 0.1 * np.sin(2 * np.pi * 100 * time)).astype(np.float32)


def write(path, samples, rate=RATE, channels=1, codec=None, picture=False):
    """Encode `samples`, which are at 16 kHz. Only the last channel has the sound."""
    planes = np.zeros((channels, -(-len(samples) * rate // RATE)), np.float32)
    planes[-1] = resample_poly(samples, rate, RATE)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[channels]
    with av.open(f"file:{path}", "w") as file:
        if picture:
            video = file.add_stream("mpeg4", 1, width=16, height=16)
        audio = file.add_stream(codec or file.default_audio_codec, rate, layout=layout)
        if picture:
            file.mux(video.encode(av.VideoFrame(16, 16, "yuv420p")) + video.encode(None))
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
        file.mux(audio.encode(frame) + audio.encode(None))
    return path
