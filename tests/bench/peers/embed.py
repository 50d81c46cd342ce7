"""The usual loop: batches of 32 in file order, every layer's masked mean."""

import sys

import numpy as np
import orjson
import torch
from transformers import AutoModel, AutoTokenizer, logging

logging.set_verbosity_error()
logging.disable_progress_bar()
tokenizer, model = (
    AutoTokenizer.from_pretrained(sys.argv[1]),
    AutoModel.from_pretrained(sys.argv[1]),
)
texts, rows = [orjson.loads(line)["text"] for line in sys.stdin.buffer], []
with torch.inference_mode():
    for start in range(0, len(texts), 32):
        batch = tokenizer(
            texts[start : start + 32], padding=True, truncation=True, return_tensors="pt"
        )
        mask = batch["attention_mask"][:, :, None]
        states = model(**batch, output_hidden_states=True).hidden_states
        rows.append(torch.stack([(s * mask).sum(1) / mask.sum(1) for s in states], 1).numpy())
np.save(sys.argv[2], np.concatenate(rows))
