"""Run transformers' Trainer on the caller's model, data and metric."""

import math
import os
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from ..encoders.hardware import choose_device
from ..encoders.kernels import cpu_has_bf16
from ..errors import DataError, OptionError
from ..progress import Advance, Progress, no_progress
from ..records.parallel import allowed_cores
from ..silence import silenced
from .batches import Data
from .checkpoints import WEIGHTS, Keeper, Metric, Outcome, changing_weights
from .settings import THREE_STAGE, Settings, process_count
from .workspace import Workspace


def train(
    workspace: Workspace,
    model: nn.Module,
    data: Data,
    settings: Settings,
    metric: Metric | None = None,
    *,
    progress: Progress = no_progress,
    stage: str = "training",
) -> Outcome:
    """Train `model`, or go on from where a killed run stopped, and leave it with its best weights.

    `model(**batch)` gives a mapping with the batch's mean `loss`. Seed it before you build it.
    A workspace can hold several trainings, each under its own `stage`.
    """
    epoch = data.steps_per_epoch(settings)
    if not epoch:
        raise DataError("nothing to train on")
    steps = settings.max_steps or math.ceil(settings.epochs * epoch)
    folder = workspace.folder / stage
    with silenced(1):  # Gloo announces its peers there, among our data.
        arguments = _arguments(folder, settings, steps)
    model.to(arguments.device)
    keeper = Keeper(folder, model, settings, metric, settings.eval_every or epoch)
    if not keeper.finished:
        trainer = _Trainer(model, arguments, data, settings, keeper)
        with (progress if workspace.leads else no_progress)("steps", steps) as advance:
            advance(keeper.outcome.steps)
            trainer.add_callback(_Advance(advance))
            trainer.train(resume_from_checkpoint=str(keeper.latest) if keeper.latest else None)
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    model.eval()
    return keeper.finish()


def apply(model: nn.Module, batch: Any) -> Any:
    """The model's output for a collated batch, on whichever device the model is."""
    device = next(model.parameters()).device
    return model(**{k: v.to(device) if isinstance(v, Tensor) else v for k, v in batch.items()})


def choose_precision(name: str, device: torch.device) -> str:
    """Mixed precision only where it is in the hardware: emulated, it is slower than fp32."""
    if name == "fp16" and device.type != "cuda":
        raise OptionError("--precision fp16: training in it needs a CUDA device")
    if name != "auto":
        return name
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and cpu_has_bf16() else "fp32"


def three_stage(step: int, warm: int, steps: int) -> float:
    """The share of the peak rate: up from 0.01, held until half way, then falling to 0.05."""
    if step < warm:
        return 0.01 + 0.99 * step / warm
    held = max(warm, steps / 2)
    return float(0.05 ** max(0, (step - held) / max(steps - held, 1)))


class _Arguments(TrainingArguments):
    """One device a process. Left alone, Trainer spreads one process over every GPU it sees."""

    @property
    def n_gpu(self) -> int:
        return min(1, int(super().n_gpu))

    @property
    def device(self) -> torch.device:
        own = super().device
        return own if process_count() > 1 else torch.device(os.environ["ACCELERATE_TORCH_DEVICE"])


def _arguments(folder: Path, settings: Settings, steps: int) -> TrainingArguments:
    device = choose_device(settings.device)
    precision = choose_precision(settings.precision, device)
    if process_count() == 1:
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
    return _Arguments(
        output_dir=str(folder),
        max_steps=steps,
        per_device_train_batch_size=settings.batch_size,
        gradient_accumulation_steps=settings.accumulate,
        learning_rate=settings.learning_rate,
        lr_scheduler_type=settings.schedule.replace(THREE_STAGE, "constant"),
        warmup_steps=settings.warmup,
        optim="adamw_torch_fused",
        weight_decay=settings.weight_decay,
        adam_beta1=settings.betas[0],
        adam_beta2=settings.betas[1],
        max_grad_norm=settings.clip,
        seed=settings.seed,
        use_cpu=device.type == "cpu",
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        ddp_backend="gloo" if device.type == "cpu" and process_count() > 1 else None,
        ddp_find_unused_parameters=True,
        ddp_timeout=24 * 3600,  # The other processes wait while the leader evaluates.
        # The loader starts at the right step by itself, and the keeper says when to save.
        ignore_data_skip=True,
        save_strategy="no",
        logging_strategy="no",
        logging_nan_inf_filter=False,
        log_level_replica="error",
        disable_tqdm=True,
        report_to=[],
    )


class _Trainer(Trainer):
    def __init__(
        self,
        model: nn.Module,
        arguments: TrainingArguments,
        data: Data,
        settings: Settings,
        keeper: Keeper,
    ) -> None:
        spare = min(4, allowed_cores() // process_count() - 1) * (arguments.device.type == "cuda")
        workers = max(0, spare) if settings.workers is None else settings.workers
        self._loader = data.loader(settings, keeper.outcome.steps, workers)
        self._keeper, self._schedule = keeper, settings.schedule
        super().__init__(model, arguments, callbacks=[keeper])
        self.remove_callback(PrinterCallback)
        self.model_accepts_loss_kwargs = False  # Each loss is a mean, which Trainer must scale.

    def get_train_dataloader(self) -> Any:
        return self._loader

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        if self._schedule == THREE_STAGE:
            warm = self.args.get_warmup_steps(num_training_steps)
            shape = partial(three_stage, warm=warm, steps=num_training_steps)
            self.lr_scheduler = LambdaLR(cast(Any, optimizer or self.optimizer), shape)
        return super().create_scheduler(num_training_steps, optimizer)

    def training_step(self, *args: Any, **kwargs: Any) -> Tensor:
        loss = super().training_step(*args, **kwargs)
        self._keeper.losses = self._keeper.losses + loss.detach()
        return loss

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # Counting them walks every parameter at every step.

    # A checkpoint holds what changes, under the model's own names: `save_pretrained` would write
    # frozen weights too, and rename some in ways that Trainer does not undo.
    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        assert output_dir is not None
        assert self.model is not None
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            save_file(changing_weights(self.model), Path(output_dir, WEIGHTS))

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        assert self.model is not None
        self.model.load_state_dict(load_file(Path(resume_from_checkpoint, WEIGHTS)), strict=False)


class _Advance(TrainerCallback):
    def __init__(self, advance: Advance) -> None:
        self._advance = advance

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._advance(1)
