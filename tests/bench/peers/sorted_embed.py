"""A tuned loop: sorted by length, fp16, batches of 256. Prints texts a second, without start-up."""

import sys
import time

import orjson
import torch
from transformers import AutoModel, AutoTokenizer, logging

logging.set_verbosity_error()
logging.disable_progress_bar()
name, device = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModel.from_pretrained(name, dtype="float32" if device == "cpu" else "float16").to(
    device
)
began = time.perf_counter()
texts, rows = sorted((orjson.loads(line)["text"] for line in sys.stdin.buffer), key=len), []
with torch.inference_mode():
    for start in range(0, len(texts), 256):
        batch = tokenizer(texts[start : start + 256], padding=True, return_tensors="pt").to(device)
        mask = batch["attention_mask"][:, :, None]
        states = model(**batch, output_hidden_states=True).hidden_states
        rows.append(torch.stack([(s * mask).sum(1) / mask.sum(1) for s in states], 1).cpu())
print(len(texts) / (time.perf_counter() - began))
