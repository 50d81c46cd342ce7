"""transformers' usual Whisper recipe, for an epoch: whisper_trainer.py MODEL RECORDS OUTPUT"""

import json
import sys
from pathlib import Path

import transformers

from arabic_dialects.shared.encoders.kernels import cpu_has_bf16
from arabic_dialects.shared.speech.audio import Clip, read_clip

name, manifest, output = sys.argv[1:]
processor = transformers.AutoProcessor.from_pretrained(name, language="ar", task="transcribe")
model = transformers.AutoModelForSpeechSeq2Seq.from_pretrained(name)


def collate(records):
    audio = [read_clip(Clip(Path(record["audio"]))) for record in records]
    batch = processor(audio, sampling_rate=16000, return_tensors="pt")
    labels = processor.tokenizer([r["text"] for r in records], padding=True, return_tensors="pt")
    return {
        **batch,
        "labels": labels.input_ids.masked_fill(labels.attention_mask == 0, -100)[:, 1:],
    }


arguments = transformers.TrainingArguments(
    output,
    num_train_epochs=1,
    per_device_train_batch_size=16,
    use_cpu=True,
    bf16=cpu_has_bf16(),
    save_strategy="no",
    disable_tqdm=True,
    remove_unused_columns=False,
)
records = list(map(json.loads, Path(manifest).read_bytes().splitlines()))
trainer = transformers.Trainer(model, arguments, collate, records)
trainer.train()
trainer.save_model()
