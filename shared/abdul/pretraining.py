"""Pretrain BERT as a masked language model, from scratch or from a checkpoint."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from ..encoders.hardware import choose_device
from ..encoders.loading import load_model, load_tokenizer
from ..encoders.padded import window_of
from ..encoders.tokenizing import Ints, Tokenizer
from ..errors import DataError
from ..hub import ModelFiles
from ..manifest import read_manifest
from ..progress import Progress, no_progress
from ..records import Record
from ..records.reports import signature
from ..records.source import Source
from ..training.batches import Data
from ..training.checkpoints import Metric
from ..training.corpus import Blocks, Packer, source_key
from ..training.trainer import apply, train
from ..training.workspace import Workspace
from .headstart import give_head_start
from .masking import IGNORED, MaskedPlaces, Masker
from .recipes import Recipe, Shape


def pretrain(
    workspace: Workspace,
    source: Source,
    files: ModelFiles,
    recipe: Recipe,
    progress: Progress = no_progress,
) -> list[Record]:
    """Publish the model, and give a row for each evaluation.

    `files` has the tokenizer, and also the weights if the recipe has no shape.
    """
    read_manifest(files)
    settings, tokenizer = recipe.settings, load_tokenizer(files)
    masker = _masker(tokenizer, files.name, recipe.mask_rate)
    transformers.logging.disable_progress_bar()
    transformers.set_seed(settings.seed)
    if recipe.shape:
        model = new_model(recipe.shape, recipe.length, tokenizer)
        tokenizer.model_max_length = recipe.length
    else:
        # A sentence encoder or a classifier has lost its masked-LM head, and gets a new one.
        model = load_model(files, "AutoModelForMaskedLM", fresh=["cls.", "lm_head.", "vocab_"])
        window = min(window_of(model.base_model), tokenizer.model_max_length)
        recipe = replace(recipe, length=min(recipe.length, window))
    packer = Packer(Tokenizer(files).ids, masker.last, masker.size, recipe.held_out)
    with progress("texts", None) as advance:
        key = source_key(source, files.revision, recipe.held_out)
        corpus = packer.corpus(source.batches(), key, workspace, advance)
    counts = corpus.counts(masker.size)
    counts[masker.special] = 0
    if not counts.any() or np.isin(corpus.held_out, masker.special).all():
        raise DataError(f"{files.name}: its vocabulary knows none of the corpus's words")
    if recipe.shape and recipe.shape.head_start:
        give_head_start(model, counts)
    if choose_device(settings.device).type == "cpu":
        model.set_attn_implementation("eager")  # The fused kernel's backward pass is slower there.
    facts = {name: value for name, value in vars(recipe).items() if name != "settings"}
    workspace.begin("mlm", settings, start=files.revision, data=corpus.digest, **facts)

    room = recipe.length - 2
    held_out = _held_out(Blocks(corpus.held_out, room), masker, counts, settings.batch_size)
    blocks: Any = Blocks(corpus.train, room)
    outcome = train(
        workspace, MaskedPlaces(model), Data(blocks, masker), settings, held_out, progress=progress
    )

    def save(folder: Path) -> None:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)

    sizes = {"train_tokens": len(corpus.train), "held_out_tokens": len(corpus.held_out)}
    workspace.publish(save, **sizes, best=outcome.best, history=outcome.history)
    stamp = signature(start=files.revision, data=corpus.digest, seed=settings.seed)
    return outcome.report(workspace.output.name, stamp)


def new_model(shape: Shape, length: int, tokenizer: Any) -> Any:
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        max_position_embeddings=length,
        num_hidden_layers=shape.depth,
        hidden_size=shape.width,
        intermediate_size=4 * shape.width,
        num_attention_heads=shape.heads,
        hidden_dropout_prob=float(shape.dropout),
        attention_probs_dropout_prob=float(shape.dropout),
    )
    return transformers.BertForMaskedLM(config)


def _masker(tokenizer: Any, name: str, rate: float) -> Masker:
    ids = (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id)
    if None in ids:
        raise DataError(f"{name}: its tokenizer has no mask, first or separator token")
    return Masker(*ids, tokenizer.all_special_ids, len(tokenizer), rate)


def _held_out(blocks: Blocks, masker: Masker, counts: Ints, batch_size: int) -> Metric:
    """The loss, and on the same tokens that of add-one frequencies.

    Every chosen token is hidden: one left in sight would beat the frequencies by being copied.
    """
    hide = replace(masker, noisy=False)
    unigram = torch.from_numpy(-np.log((counts + 1) / (counts + 1).sum()))

    def evaluate(model: Any) -> dict[str, float]:
        totals = np.zeros(3)
        for start in range(0, len(blocks), batch_size):
            batch = hide([blocks[i] for i in range(len(blocks))[start : start + batch_size]])
            hidden = batch["labels"][batch["labels"] != IGNORED]
            loss = float(apply(model, batch)["loss"])
            totals += (loss * len(hidden), float(unigram[hidden].sum()), len(hidden))
        return {"loss": totals[0] / totals[2], "unigram_loss": totals[1] / totals[2]}

    return Metric(evaluate)
