"""`OUTPUT.partial`, where a run keeps what it needs to resume until its model is whole."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from ..errors import DataError
from ..manifest import write_manifest
from ..records.atomic import atomic_path
from .settings import Settings, process_rank

WHOLE = "whole.json"
"""Written last in a checkpoint: one without it was cut short."""
_LOCK, _IDENTITY = "lock", "run.json"


@dataclass
class Workspace:
    output: Path
    folder: Path
    leads: bool
    """Under torchrun, only the leading process writes."""
    identity: dict[str, Any] = field(default_factory=dict)

    @property
    def resumable(self) -> bool:
        return any(self.folder.glob(f"*/*/{WHOLE}"))

    def begin(self, kind: str, settings: Settings, **facts: Any) -> None:
        """Say which run this is. `facts` has all else that decides its result, data included."""
        serialized = orjson.dumps({"kind": kind, **facts, **settings.identity()})
        self.identity = orjson.loads(serialized)
        if self.resumable:
            before = orjson.loads((self.folder / _IDENTITY).read_bytes())
            for name in before | self.identity:
                if (old := before.get(name)) != (new := self.identity.get(name)):
                    raise DataError(
                        f"{self.folder}: holds a different run ({name} was {str(old)[:40]}, is "
                        f"{str(new)[:40]}); repeat that command to resume it, or remove the folder"
                    )
        elif self.leads:
            with atomic_path(self.folder / _IDENTITY) as path:
                path.write_bytes(serialized)

    def once(self, name: str, key: str | None, make: Callable[[], Any]) -> Any:
        """What `make` gives, as JSON, unless another process or a killed run has made just that.

        `key` names all that it depends on; None if that cannot be known.
        """
        mark = self.folder / f"{name}.json"
        with (self.folder / f"{name}.lock").open("ab") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            done = orjson.loads(mark.read_bytes()) if key and mark.exists() else {"key": ""}
            if done["key"] != key:
                mark.unlink(missing_ok=True)
                done = {"key": key, "made": make()}
                with atomic_path(mark) as path:
                    path.write_bytes(orjson.dumps(done))
        return done["made"]

    def publish(self, save: Callable[[Path], Any], **facts: Any) -> None:
        """`save` fills a folder, which becomes the output. It may return more facts."""

        def fill(folder: Path) -> None:
            folder.mkdir()
            training, saved = dict(self.identity), save(folder) or {}
            write_manifest(folder, training.pop("kind"), **saved, **facts, training=training)

        self.publish_path(fill)

    def publish_path(self, save: Callable[[Path], object]) -> None:
        """`save` makes a file or a folder, in a format with a version of its own."""
        if not self.leads:
            return
        staging = self.folder / "publishing"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        model = staging / self.output.name
        save(model)
        mode = (self.folder / _LOCK).stat().st_mode  # safetensors ignores the umask.
        for path in filter(Path.is_file, staging.rglob("*")):
            path.chmod(mode)
        flush(staging)
        _refuse_occupied(self.output)
        if self.output.is_dir():
            self.output.rmdir()
        model.rename(self.output)
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def claim(output: str | Path) -> Iterator[Workspace]:
    """Enter before any work: an output that cannot be had then costs nothing."""
    target = Path(output).resolve()
    _refuse_occupied(Path(output))
    workspace = Workspace(target, target.with_name(f"{target.name}.partial"), process_rank() == 0)
    if not workspace.leads:
        yield workspace
        return
    folder = workspace.folder
    if _occupied(folder) and not (folder / _LOCK).exists():
        raise DataError(f"{folder}: is in the way, and is no unfinished run; move it")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / _LOCK).open("ab")
    except OSError as error:
        raise DataError(f"{output}: cannot write: {error.strerror}") from error
    with lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise DataError(f"{output}: another process is training it") from None
        try:
            yield workspace
        finally:
            if not workspace.resumable:
                shutil.rmtree(folder, ignore_errors=True)


def digest(items: Iterable[Any]) -> str:
    """Names training data, given as anything that JSON holds, among a run's facts."""
    total = hashlib.sha256()
    for item in items:
        total.update(orjson.dumps(item, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")
    return total.hexdigest()[:16]


def flush(folder: Path) -> None:
    """Make a folder's files outlast a power cut."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as written:
            os.fsync(written.fileno())


def _occupied(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def _refuse_occupied(output: Path) -> None:
    if _occupied(output):
        held = "holds a model" if (output / "config.json").exists() else "exists"
        raise DataError(f"{output}: already {held}; choose another -o, or remove it first")
