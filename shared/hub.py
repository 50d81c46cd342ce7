"""From an alias, a hub id or a folder to a model's files on this machine."""

import difflib
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import orjson

from .errors import DataError

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
DEFAULT_RECOGNISER = "openai/whisper-large-v3-turbo"


@dataclass(frozen=True)
class Known:
    id: str
    licence: str
    dialect: str | None = None
    """A place, for a model of one variety."""
    pretraining_tokens: float | None = None


_CAMEL = "CAMeL-Lab/bert-base-arabic-camelbert-"
_APACHE, _RESEARCH, _NC = "Apache-2.0", "research only", "CC BY-NC 4.0"
_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ALIASES = {
    "xlm-r": Known(DEFAULT_ENCODER, "MIT"),
    "mbert": Known("google-bert/bert-base-multilingual-cased", _APACHE),
    "minilm": Known(_MINILM, _APACHE),
    "camelbert-msa": Known(_CAMEL + "msa", _APACHE, "MSA", 12.6e9),
    "camelbert-da": Known(_CAMEL + "da", _APACHE, None, 5.8e9),
    "camelbert-mix": Known(_CAMEL + "mix", _APACHE, None, 17.3e9),
    "camelbert-ca": Known(_CAMEL + "ca", _APACHE),
    "araroberta-sa": Known("reemalyami/AraRoBERTa-SA", _APACHE, "SA", 45.4e6),
    "araroberta-egy": Known("reemalyami/AraRoBERTa-EGY", _APACHE, "EG", 37.2e6),
    "araroberta-ku": Known("reemalyami/AraRoBERTa-KU", _APACHE, "KW"),
    "araroberta-om": Known("reemalyami/AraRoBERTa-OM", _APACHE, "OM", 3.8e6),
    "araroberta-lb": Known("reemalyami/AraRoBERTa-LB", _APACHE, "LB", 3.6e6),
    "araroberta-jo": Known("reemalyami/AraRoBERTa-JO", _APACHE, "JO", 2.6e6),
    "araroberta-dz": Known("reemalyami/AraRoBERTa-DZ", _APACHE, "DZ", 1.9e6),
    "saudibert": Known("faisalq/SaudiBERT", _NC, "SA", 2.7e9),
    "egybert": Known("faisalq/EgyBERT", _NC, "EG", 1.07e9),
    "dziribert": Known("alger-ia/dziribert", _APACHE, "DZ", 20e6),
    "darijabert": Known("SI2M-Lab/DarijaBERT", _RESEARCH, "MA", 100e6),
    "marbert": Known("UBC-NLP/MARBERT", _RESEARCH),
    "marbertv2": Known("UBC-NLP/MARBERTv2", _RESEARCH),
    "arbert": Known("UBC-NLP/ARBERT", _RESEARCH, "MSA"),
    "arabert": Known("aubmindlab/bert-base-arabertv02", "custom", "MSA"),
    "camelbert": Known(_CAMEL + "mix-did-madar-corpus26", _APACHE),
    "camelbert-madar6": Known(_CAMEL + "mix-did-madar-corpus6", _APACHE),
    "camelbert-nadi": Known(_CAMEL + "mix-did-nadi", _APACHE),
    "camelbert-twitter": Known(_CAMEL + "msa-did-madar-twitter5", _APACHE),
    "camelbert-ner": Known(_CAMEL + "da-ner", _APACHE),
    "camelbert-sentiment": Known(_CAMEL + "da-sentiment", _APACHE),
    "opus-ar-fr": Known("Helsinki-NLP/opus-mt-ar-fr", _APACHE),
    "whisper-tiny": Known("openai/whisper-tiny", _APACHE),
    "whisper-base": Known("openai/whisper-base", _APACHE),
    "whisper-small": Known("openai/whisper-small", _APACHE),
    "whisper-medium": Known("openai/whisper-medium", _APACHE),
    "whisper-large": Known("openai/whisper-large-v3", _APACHE),
    "whisper-turbo": Known(DEFAULT_RECOGNISER, "MIT"),
    "mms": Known("facebook/mms-1b-all", _NC),
    "artst": Known("MBZUAI/artst_asr", "non-commercial"),
    "artst-v2": Known("MBZUAI/artst_asr_v2", "non-commercial"),
    "artst-v2-qasr": Known("MBZUAI/artst_asr_v2_qasr", "non-commercial"),
    "artst-v3": Known("MBZUAI/artst_asr_v3", "non-commercial"),
    "artst-v3-qasr": Known("MBZUAI/artst_asr_v3_qasr", "non-commercial"),
}

# Repositories also hold optimiser states and other frameworks' weights, gigabytes of them.
_SETTINGS = ("*.json", "*.txt", "*.model", "*.spm", "*.jinja")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model", "*.spm")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """The hub id, or the folder as the user gave it."""
    folder: Path
    revision: str
    """The hub's commit, or for a folder a digest of its files."""

    def read_json(self, file: str) -> dict[str, Any]:
        """One of the model's settings files; empty where it has none."""
        path = self.folder / file
        try:
            settings = orjson.loads(path.read_bytes()) if path.exists() else {}
        except orjson.JSONDecodeError as error:
            raise DataError(f"{path}: damaged: {error}") from error
        if not isinstance(settings, dict):
            raise DataError(f"{path}: damaged: not a JSON object")
        return settings


def cache_folder() -> Path:
    """Where converted tokenizers and models are kept. It may not exist, or be writable."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("AD_CACHE") or Path(home, "arabic-dialect-tools"))


def known(name: str) -> Known | None:
    """What the alias table says of an alias or a hub id."""
    by_id = (each for each in ALIASES.values() if each.id.lower() == name.lower())
    return ALIASES.get(name.lower()) or next(by_id, None)


def short_name(name: str) -> str:
    """A model's alias, where it has one."""
    entry = known(name)
    return next((alias for alias, each in ALIASES.items() if each is entry), name)


def locate(name: str, extra: Sequence[str] = (), *, weights: bool = True) -> ModelFiles:
    """Download only what is missing. `extra` has patterns of further files, such as an adapter."""
    path, entry = Path(name).expanduser(), known(name)
    if (path / "config.json").is_file():
        return ModelFiles(name, path, _digest(path))
    if entry is None and (path.exists() or not _HUB_ID.fullmatch(name)):
        problem = "not a model folder: no config.json" if path.exists() else "no such folder"
        if path.suffix == ".pt" or any(path.glob("*.pt")):
            problem = "a fairseq .pt checkpoint, which transformers cannot load"
        raise DataError(f"{name}: {problem}")
    repository = entry.id if entry else name
    folder = _cached(repository, extra, weights) or _download(repository, extra, weights)
    return ModelFiles(repository, folder, folder.name[:12])


def _digest(folder: Path) -> str:
    """Samples of each file, so that a copy keeps its revision and retraining changes it."""
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        if any(fnmatch(path.name, each) for each in (*_SETTINGS, *_WEIGHTS, "*.safetensors")):
            size = path.stat().st_size
            with path.open("rb") as file:
                for offset in range(0, size, max(4096, size // 1024)):
                    file.seek(offset)
                    digest.update(file.read(4096))
    return digest.hexdigest()[:12]


def _cached(repository: str, extra: Sequence[str], weights: bool) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    # A speech model that was only pretrained, such as XLS-R, has no vocabulary.
    kinds = ModelFiles(repository, folder, "").read_json("config.json").get("architectures") or [""]
    bare = ["preprocessor_config.json"] * kinds[0].endswith(("ForPreTraining", "Model"))
    needed = [(*_VOCABULARIES, *bare), *[_WEIGHTS] * weights, *([pattern] for pattern in extra)]
    shards = {
        shard
        for index in folder.glob("*.index.json")
        if any(folder.glob(f"{index.name.split('.')[0]}-*"))
        for shard in orjson.loads(index.read_bytes())["weight_map"].values()
    }
    present = all(any(any(folder.glob(pattern)) for pattern in each) for each in needed)
    return folder if present and all((folder / shard).exists() for shard in shards) else None


def _download(repository: str, extra: Sequence[str], with_weights: bool) -> Path:
    from huggingface_hub import hf_hub_download, model_info

    try:
        info = model_info(repository, timeout=10)
        files = [each.rfilename for each in info.siblings or ()]
        top = [file for file in files if "/" not in file and "fp32" not in file]
        weights = next(filter(None, ([f for f in top if fnmatch(f, p)] for p in _WEIGHTS)), [])
        if not weights or "config.json" not in files:
            fairseq = any(file.endswith(".pt") for file in files)
            found = "only fairseq .pt checkpoints" if fairseq else "no model"
            raise DataError(f"{repository}: holds {found}, which transformers cannot load")
        wanted = [f for f in top if any(fnmatch(f, pattern) for pattern in _SETTINGS)]
        wanted += [f for f in files if any(fnmatch(f, pattern) for pattern in extra)]
        # Weights come last: once they are there, the folder is whole.
        wanted += weights * with_weights
        return Path([hf_hub_download(repository, file) for file in wanted][-1]).parent
    except DataError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's classes too.
        reason = next(iter(str(error).splitlines()), type(error).__name__).split(" (Request")[0]
        reason = re.split(r"\. |: None", reason)[0]
        raise DataError(
            f"{repository}: not a folder, not cached, and cannot be downloaded ({reason[:120]}); "
            + _advice(repository, getattr(getattr(error, "response", None), "status_code", None))
        ) from error


def _advice(repository: str, status: int | None) -> str:
    if "/" not in repository and (close := difflib.get_close_matches(repository.lower(), ALIASES)):
        return f"did you mean {close[0]}?"
    if status is None:
        offline = ", without HF_HUB_OFFLINE" * ("HF_HUB_OFFLINE" in os.environ)
        return f"run once with a network{offline}, or give a folder"
    unknown = "check the name; " * (known(repository) is None)
    return f"{unknown}a gated model needs `hf auth login`; or give a folder"
