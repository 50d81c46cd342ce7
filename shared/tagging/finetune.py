"""Fine-tune an encoder on a task, once for each seed, and publish the results."""

import shutil
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import set_seed

from ..encoders.tokenizing import Tokenizer
from ..errors import OptionError
from ..hub import ModelFiles
from ..manifest import write_manifest
from ..progress import Progress, no_progress
from ..records import Record
from ..records.reports import signature
from ..records.writing import to_jsonl
from ..scores import has_spans
from ..training.checkpoints import Metric
from ..training.trainer import train
from ..training.workspace import Workspace, digest
from .examples import Examples
from .network import Network
from .recipes import Recipe
from .task import Task

SCORES = "scores.jsonl"


def fine_tune(
    workspace: Workspace,
    files: ModelFiles,
    task: Task,
    recipe: Recipe,
    progress: Progress = no_progress,
) -> None:
    """The output is the best seed's model. Of several seeds, each also has a folder inside it."""
    if recipe.best_by == "span_f1" and not (task.words and has_spans(task.labels)):
        raise OptionError("--best-by span_f1 needs tags such as B-PER and I-PER")
    choices = {name: value for name, value in asdict(recipe).items() if name != "settings"}
    data = digest([task.texts, task.gold, task.labels, task.parts])
    workspace.begin("text", recipe.settings, revision=files.revision, data=data, **choices)
    run, first = _Run(workspace, files, task, recipe, progress), recipe.settings.seed
    results = {seed: run.fit(seed) for seed in range(first, first + recipe.seeds)}
    best = max(results, key=lambda seed: run.merit(results[seed]))

    def gather(folder: Path) -> None:
        (shutil.copytree if recipe.seeds > 1 else shutil.move)(run.saved(best), folder)
        for seed in results if recipe.seeds > 1 else ():
            shutil.move(run.saved(seed), folder)
        (folder / SCORES).write_bytes(to_jsonl(run.report(results)))

    workspace.publish_path(gather)


Scores = dict[str, dict[str, float]]
"""One model's, on each part that it did not learn from."""


class _Run:
    def __init__(
        self,
        workspace: Workspace,
        files: ModelFiles,
        task: Task,
        recipe: Recipe,
        progress: Progress,
    ) -> None:
        self._workspace, self._files, self._task = workspace, files, task
        self._recipe, self._progress = recipe, progress
        tokenizer, config = Tokenizer(files), files.read_json("config.json")
        self._pad = config.get("pad_token_id") or 0
        # RoBERTa's relatives count positions from one past their padding id.
        skipped = 0 if config.get("model_type") == "bert" else 2
        positions = config.get("max_position_embeddings", 512) - skipped
        window = min(recipe.max_length, tokenizer.limit, positions)
        self._parts = {
            name: Examples(task, part, tokenizer, window, self._pad)
            for name, part in asdict(task.parts).items()
            if part
        }

    def saved(self, seed: int) -> Path:
        return self._workspace.folder / "models" / f"seed-{seed}"

    def merit(self, scores: Scores) -> float:
        return scores.get("held_out", {}).get(self._recipe.best_by, 0)

    def fit(self, seed: int) -> Scores:
        task, parts, workspace = self._task, self._parts, self._workspace
        settings = replace(self._recipe.settings, seed=seed)
        set_seed(seed)
        network = Network(self._files, task.labels[: task.learnt], task.words, self._recipe)
        ids = [torch.tensor([self._pad]), *(part.ids for part in parts.values())]
        network.narrow_embeddings(torch.cat(ids))
        shares = np.bincount(parts["train"].gold) / len(parts["train"].gold)
        network.offsets += self._recipe.balance * torch.from_numpy(np.log(shares))
        metric, size = None, 2 * settings.batch_size
        if "held_out" in parts:
            evaluate = partial(parts["held_out"].score, batch_size=size)
            metric = Metric(evaluate, self._recipe.best_by, higher_is_better=True)
        data, stage = parts["train"].data(), f"seed-{seed}"
        outcome = train(
            workspace, network, data, settings, metric, progress=self._progress, stage=stage
        )
        if not workspace.leads:
            return {}
        held_out = {k: v for k, v in outcome.best.items() if k not in ("step", "train_loss")}
        scores = {"held_out": held_out} if metric else {}
        if "test" in parts:
            with torch.no_grad():
                scores["test"] = parts["test"].score(network, size)
        folder = self.saved(seed)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        facts: dict[str, Any] = {"encoder": self._files.name, "target": task.field}
        facts |= {"head": network.save(folder), **asdict(outcome)}
        write_manifest(folder, "text", **facts, training=workspace.identity | {"seed": seed})
        return scores

    def report(self, results: dict[int, Scores]) -> list[Record]:
        """A row for each part and seed, then for each part the mean and standard deviation."""
        files, rows = self._files, []
        stamp = signature(model=files.name, revision=files.revision, best_by=self._recipe.best_by)
        for part, names in next(iter(results.values())).items():
            about = {"model": files.name, "target": self._task.field, "part": part}
            own = [about | {"seed": seed} | scores[part] for seed, scores in results.items()]
            total: Record = about | {"summary": True, "seeds": len(own)}
            for name in names:
                values = [scores[part][name] for scores in results.values()]
                spread = float(np.std(values, ddof=1)) if len(values) > 1 else None
                total |= {name: float(np.mean(values)), f"{name}_sd": spread}
            rows += [row | {"signature": stamp} for row in (*own, total)]
        return rows
