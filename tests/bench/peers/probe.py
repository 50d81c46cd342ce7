"""A probe for each layer in turn: scikit-learn's on standardised features, or the paper's Adam."""

import sys
import time
from pathlib import Path

import numpy as np
import orjson
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits


@threadpool_limits.wrap(1)  # Faster than with more: its OpenMP and BLAS threads fight.
def regression(x, y, test):
    return (
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(x, y).predict(test)
    )


def adam(x, y, test):
    x, y = torch.from_numpy(x), torch.from_numpy(y)
    probe = torch.nn.Linear(x.shape[1], len(names))
    optimiser = torch.optim.Adam(probe.parameters(), 1e-3)
    for _ in range(10):
        for batch in torch.randperm(len(x)).split(32):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(probe(x[batch]), y[batch]).backward()
            optimiser.step()
    return probe(torch.from_numpy(test)).argmax(1).numpy()


torch.manual_seed(0)
torch.optim.Adam([torch.zeros(1)])  # Its lazy imports are not computing.
fit = {"scikit-learn": regression, "Adam": adam}[sys.argv[1]]
records = orjson.loads(Path(sys.argv[2]).read_bytes())
names, labels = np.unique([label for r in records for label in r["labels"]], return_inverse=True)
test = np.array([r["test"] for r in records for _ in r["labels"]])
places = [r["embedding"] for r in records]
rows = [i for e in places for i in (range(*e["rows"]) if "rows" in e else [e["row"]])]

start, scores = time.perf_counter(), []
dump = np.load(places[0]["file"], mmap_mode="r")
for layer in range(dump.shape[1]):
    x = dump[rows, layer].astype(np.float32)
    scores.append(
        float(f1_score(labels[test], fit(x[~test], labels[~test], x[test]), average="macro"))
    )
print(orjson.dumps({"seconds": time.perf_counter() - start, "f1": scores}).decode())
