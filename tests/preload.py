"""Imported once by the process that `warm.py` forks from, so that no command pays for it."""

import gc
import importlib
import pkgutil

import arabic_dialects.shared
from tests import manpages, warm  # noqa: F401

_MODELS = ("bert", "speecht5", "wav2vec2", "whisper")
for name in (
    *(
        each.name
        for each in pkgutil.walk_packages(
            arabic_dialects.shared.__path__, "arabic_dialects.shared."
        )
    ),
    *(f"transformers.models.{model}.modeling_{model}" for model in _MODELS),
    "transformers.models.auto.processing_auto",
    "sklearn.svm",
):
    importlib.import_module(name)
manpages.programs()
gc.freeze()
