"""An identifier saved as one file: safetensors, with its settings and a checksum in the header."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import DataError

FORMAT_VERSION = 1
_KEY = "arabic-dialect-tools"


@dataclass(frozen=True)
class ModelFile:
    method: str
    labels: list[str]
    settings: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def checksum(self) -> int:
        value = zlib.crc32(orjson.dumps([self.method, self.labels, self.settings]))
        for name in sorted(self.arrays):
            value = zlib.crc32(np.ascontiguousarray(self.arrays[name]).data, value)
        return value

    def to_bytes(self) -> bytes:
        about = {"format_version": FORMAT_VERSION, "checksum": self.checksum()}
        header = about | {"method": self.method, "labels": self.labels, "settings": self.settings}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        return save(arrays, {_KEY: orjson.dumps(header).decode()})


def read_model_file(path: str | Path) -> ModelFile:
    try:
        with safe_open(path, "numpy") as file:
            header = orjson.loads((file.metadata() or {})[_KEY])
            if header["format_version"] > FORMAT_VERSION:
                raise DataError(
                    f"{path}: saved by a newer release of arabic-dialect-tools; upgrade"
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        model = ModelFile(header["method"], header["labels"], header["settings"], arrays)
        intact = model.checksum() == header["checksum"]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DataError(f"{path}: not a model from `ad-train did`, or cut short") from error
    if not intact:
        raise DataError(f"{path}: damaged: its checksum does not match")
    return model
