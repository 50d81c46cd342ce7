"""Write a small corpus of made-up dialects, spoken by espeak-ng: synthesise.py FOLDER [CLIPS]

The words are model-written. A dialect has its own first words and says some letters its own way.
Every voice speaks every dialect, and no voice is in two splits.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

NOUNS = "قَلَم قَمَر جَمَل جَبَل كِتَاب سَمَك ثَوْب ذَهَب قَهْوَة دَجَاج مَكْتَب طَرِيق".split()  # noqa: SIM905
# Each file's first words, and its changes of sound.
VARIETIES = {
    "MSA": ("أُرِيدُ هُنَاكَ", "", ""),
    "dialects/north": ("بِدِّي شُوفْ", "قث", "ءت"),
    "dialects/south": ("أَبْغَى وَيْنْ", "قج", "غي"),
    "dialects/coast": ("عَاوِزْ هَاتْ", "ذك", "زش"),
    "unseen/island": ("بِدِّي هَاتْ", "جث", "شس"),
    "switched/north": ("بِدِّي شُوفْ", "قث", "ءت"),
}
FRENCH = {"taxi": "تَاكْسِي", "bus": "بُوسْ", "radio": "رَادْيُو"}
VOICES = {
    "train": "m1 m2 m3 m4 m7 f1 f2 f4 f5 adam linda steph",
    "dev": "m5 belinda",
    "test": "m6 f3 paul",
}
SHARES = {"train": 0.7, "dev": 0.1, "test": 0.2}


def write_variety(folder, name, clips):
    openers, written, said = VARIETIES[name]
    chance, rows = random.Random(name), ["audio\ttext\tdialect\tspeaker\tsplit"]
    manifest = folder / f"{name}.tsv"
    (folder / name).mkdir(parents=True, exist_ok=True)
    for split, share in SHARES.items():
        for _ in range(round(share * clips)):
            words = [chance.choice(openers.split()), *chance.sample(NOUNS, 2)]
            if name.startswith("switched"):
                words[chance.choice([1, 2])] = chance.choice(list(FRENCH))
            sound = " ".join(FRENCH.get(word, word) for word in words)
            voice, audio = chance.choice(VOICES[split].split()), f"{manifest.stem}/{len(rows)}.wav"
            pitch, speed = chance.randint(25, 75), chance.randint(150, 200)
            options = f"-z -v ar+{voice} -p {pitch} -s {speed} -w".split()
            sound = sound.translate(str.maketrans(written, said))
            subprocess.run(["espeak-ng", *options, manifest.parent / audio, sound], check=True)
            text = re.sub("[\u064b-\u0652]", "", " ".join(words))
            rows.append("\t".join([audio, text, manifest.stem, voice, split]))
    manifest.write_text("\n".join(rows) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for variety in VARIETIES:
        write_variety(Path(sys.argv[1]), variety, int(sys.argv[2]) if sys.argv[2:] else 300)
