"""The model card's figures: `python measure.py DATA NADI2023_TWT.tsv MultiTest.csv [MODEL]`.

Only the halves that played no part in tuning are read.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sources import COUNTRIES, FLORES_TRAINING_LINES

from arabic_dialects.shared.did.decision import Decider, Deciding
from arabic_dialects.shared.did.loading import load_identifier
from arabic_dialects.shared.places import require_place
from arabic_dialects.shared.records.reports import render
from arabic_dialects.shared.records.source import Source

data, nadi_path, aoc_path, *model = sys.argv[1:]
identify = Decider(load_identifier(model[0] if model else None), Deciding())

nadi = identify(list(Source([nadi_path]))[1::2])
gold = [require_place(record["label"]) for record in nadi]
codes, given = np.array([p.code for p in gold]), np.array([r["dialect"] or "" for r in nadi])
in_region = np.array([p.region == r["region"] for p, r in zip(gold, nadi, strict=True)])
precision, recall, f1, _ = precision_recall_fscore_support(codes, given, labels=COUNTRIES)
rows = [
    {
        "country": code,
        "precision": p,
        "recall": r,
        "f1": f,
        "region": in_region[codes == code].mean(),
    }
    for code, p, r, f in zip(COUNTRIES, precision, recall, f1, strict=True)
]
print(
    render(
        [{k: v if k == "country" else f"{v:.2f}" for k, v in r.items()} for r in rows], "markdown"
    )
)

score, right = np.array([r["dialect_score"] or 0 for r in nadi]), codes == given
gaps = np.bincount(np.minimum(score * 10, 9).astype(int), score - right)
print(f"macro-F1 {f1.mean():.3f}, accuracy {right.mean():.3f}, region {in_region.mean():.3f}")
print(f"calibration error {np.abs(gaps).sum() / len(nadi):.3f}")
print(f"called MSA {np.mean(given == 'MSA'):.3f}")
for least in (0.5, 0.8):
    sure = (score >= least) & (given != "MSA")
    print(
        f"a country at {least} or more: {sure.mean():.3f} of tweets, {right[sure].mean():.3f} right"
    )

msa = identify([record for record in Source([aoc_path]) if record["label"] == "MSA"])
print(f"AOC's MSA recalled: {np.mean([r['dialect'] == 'MSA' for r in msa]):.3f} of {len(msa)}")
for path in sorted(Path(data).glob("flores200/other-languages/*")):
    others = identify(list(Source([str(path)]))[FLORES_TRAINING_LINES:])
    print(f"{path.stem} rejected: {np.mean([r['dialect'] is None for r in others]):.3f}")
