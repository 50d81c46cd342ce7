"""A run with every source of randomness. As a script, it is what torchrun starts."""

import sys
from dataclasses import replace

import torch
from safetensors.torch import save_file

from arabic_dialects.shared.training.batches import Data
from arabic_dialects.shared.training.checkpoints import Metric
from arabic_dialects.shared.training.settings import Settings
from arabic_dialects.shared.training.trainer import train
from arabic_dialects.shared.training.workspace import claim

SETTINGS = Settings(epochs=4, batch_size=4, accumulate=2, learning_rate=0.05, checkpoint_every=0)
POINTS = [i / 20 - 1 for i in range(42)]


class Line(torch.nn.Module):
    def __init__(self, dies_at=None):
        super().__init__()
        self.calls, self.dies_at = 0, dies_at
        nn = torch.nn
        self.layers = nn.Sequential(nn.Linear(1, 16), nn.Dropout(0.1), nn.Linear(16, 1))

    def forward(self, x, y):
        self.calls += self.training
        if self.calls == self.dies_at:
            raise KeyboardInterrupt
        return {"loss": (self.layers(x) - y).square().mean()}


def collate(points):
    x = torch.tensor(points)[:, None]
    return {"x": x, "y": 2 * x + 0.05 * torch.randn_like(x)}


def fit(output, dies_at=None, examples=POINTS, metric=None, **changes):
    settings = replace(SETTINGS, device="cpu", **changes)
    with claim(output) as workspace:
        workspace.begin("toy", settings)
        torch.manual_seed(0)
        model = Line(dies_at)
        metric = metric or Metric(lambda line: line(**collate(POINTS[:8])))
        outcome = train(workspace, model, Data(examples, collate), settings, metric)
        workspace.publish(
            lambda folder: save_file(model.state_dict(), folder / "model.safetensors"),
            history=outcome.history,
        )
    return model, outcome


if __name__ == "__main__":
    trained, _ = fit(sys.argv[1])
    print(trained.calls, trained.layers[0].weight.sum().item())
