"""When a run is evaluated, saved and stopped, and which weights it ends with."""

import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Any

import orjson
import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import TrainerCallback

from ..errors import DataError
from ..records.atomic import atomic_path
from .batches import reseed
from .settings import Settings, process_rank
from .workspace import WHOLE, flush

WEIGHTS, _BEST, _FINISHED = "model.safetensors", "best.safetensors", "finished"


@dataclass(frozen=True)
class Metric:
    evaluate: Callable[[Any], dict[str, float]]
    """Scores the model on held-out data. It runs without dropout or gradients, on fixed seeds."""
    name: str = "loss"
    """The score that chooses the best weights."""
    higher_is_better: bool = False
    ties: tuple[str, ...] = ()
    """The scores that settle a tie."""
    at_start: bool = False
    """Also score the weights that training starts from, as step 0. They are never chosen."""


@dataclass
class Outcome:
    steps: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    """A row for each evaluation: `step`, the mean `train_loss` since the last, and the scores."""
    best: dict[str, float] = field(default_factory=dict)
    """The row of the weights that the model ends with."""

    def report(self, model: str, signature: str) -> list[dict[str, Any]]:
        return [
            {"model": model, "step": 0, "train_loss": None, **row}
            | {"best": row == self.best, "signature": signature}
            for row in self.history
        ]


def changing_weights(model: nn.Module) -> dict[str, Tensor]:
    """A copy of all that training can change: frozen weights need no saving."""
    stored = model.state_dict()
    changing = {name: p for name, p in model.named_parameters() if p.requires_grad}
    kept = changing | {name: b for name, b in model.named_buffers() if name in stored}
    return {name: each.detach().to("cpu", copy=True).contiguous() for name, each in kept.items()}


class Keeper(TrainerCallback):
    """Keeps one whole checkpoint in `folder`, with the history and the best weights so far."""

    def __init__(
        self, folder: Path, model: nn.Module, settings: Settings, metric: Metric | None, every: int
    ) -> None:
        self._folder, self._model, self._settings = folder, model, settings
        self._metric, self._every = metric, every
        self._leads, self._saved_at = process_rank() == 0, time.monotonic()
        self._best: dict[str, Tensor] = {}
        self.outcome, self.latest = Outcome(), None
        self.losses: Any = 0.0
        """The sum of each step's loss since the last evaluation."""
        marks = [(orjson.loads(p.read_bytes()), p.parent) for p in folder.glob(f"*/{WHOLE}")]
        if marks:
            mark, self.latest = max(marks, key=lambda each: each[0]["steps"])
            self.losses, self.outcome = mark.pop("losses"), Outcome(**mark)
            self._best = load_file(self.latest / _BEST)

    @property
    def finished(self) -> bool:
        return self.latest is not None and self.latest.name == _FINISHED

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._metric and self._metric.at_start and not self.outcome.history:
            self.outcome.history.append({"step": 0} | self._scores())

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        reseed(self._settings.seed, 1, state.global_step, process_rank())

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step = self.outcome.steps = state.global_step
        evaluating = step % self._every == 0 or step >= state.max_steps
        due = time.monotonic() - self._saved_at >= 60 * self._settings.checkpoint_every
        saving = evaluating or _as_the_leader_has(due)
        if saving and not all(p.sum().isfinite() for p in self._model.parameters()):
            raise DataError(f"training diverged by step {step}; try a lower --learning-rate")
        if evaluating:
            self._evaluate(step)
        waited = sum(row["step"] > self.outcome.best.get("step", 0) for row in self.outcome.history)
        if self._settings.patience and waited >= self._settings.patience:
            control.should_training_stop = True
        control.should_save = saving and not control.should_training_stop

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._seal(self._folder / f"checkpoint-{state.global_step}")

    def finish(self) -> Outcome:
        """Put the best weights in the model, and keep them in case publishing is cut short."""
        self._best = self._best or changing_weights(self._model)
        self._model.load_state_dict(self._best, strict=False)
        if not self.finished:
            self._seal(self._folder / _FINISHED)
        PartialState().wait_for_everyone()  # Publishing removes what another may yet be reading.
        return self.outcome

    def _evaluate(self, step: int) -> None:
        history, metric = self.outcome.history, self._metric
        since = step - (history[-1]["step"] if history else 0)
        row = _as_the_leader_has({"step": step, "train_loss": float(self.losses) / since})
        row, self.losses = row | self._scores(), 0.0
        history.append(row)
        if metric is None:
            self.outcome.best = row
            return
        choose = max if metric.higher_is_better else min
        trained = (each for each in history if each["step"])
        self.outcome.best = choose(trained, key=itemgetter(metric.name, *metric.ties))
        if self.outcome.best is row:
            self._best = changing_weights(self._model)

    def _scores(self) -> dict[str, float]:
        scores = {}
        if self._metric and self._leads:
            reseed(self._settings.seed, 2)
            with torch.no_grad():
                scores = {k: float(v) for k, v in self._metric.evaluate(self._model.eval()).items()}
        return dict(_as_the_leader_has(scores))

    def _seal(self, checkpoint: Path) -> None:
        PartialState().wait_for_everyone()
        if self._leads:
            checkpoint.mkdir(parents=True, exist_ok=True)
            save_file(self._best, checkpoint / _BEST)
            flush(checkpoint)
            with atomic_path(checkpoint / WHOLE) as path:
                mark = asdict(self.outcome) | {"losses": float(self.losses)}
                path.write_bytes(orjson.dumps(mark))
            for older in set(self._folder.iterdir()) - {checkpoint}:
                shutil.rmtree(older)
        PartialState().wait_for_everyone()
        self._saved_at = time.monotonic()


def _as_the_leader_has(value: Any) -> Any:
    """Processes that disagreed on when to save or stop would wait for each other for ever."""
    return broadcast_object_list([value])[0]
