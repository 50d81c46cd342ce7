"""transformers' usual masked-LM recipe: a line an example, each batch padded to its longest.

padded_mlm.py MODEL CORPUS OUTPUT trains a new model of MODEL's size and tokenizer for an epoch.
"""

import sys
from pathlib import Path

import transformers

from arabic_dialects.shared.encoders.kernels import cpu_has_bf16

like, corpus, output = sys.argv[1:]
tokenizer = transformers.AutoTokenizer.from_pretrained(like)
model = transformers.BertForMaskedLM(transformers.AutoConfig.from_pretrained(like))
lines = Path(corpus).read_text(encoding="utf-8").splitlines()
# Long lines overflow into more examples, so that both sides train on the same tokens.
encoded = tokenizer(lines, truncation=True, return_overflowing_tokens=True)
arguments = transformers.TrainingArguments(
    output,
    num_train_epochs=1,
    per_device_train_batch_size=16,
    use_cpu=True,
    bf16=cpu_has_bf16(),
    save_strategy="no",
    disable_tqdm=True,
)
collator = transformers.DataCollatorForLanguageModeling(tokenizer)
examples = [{"input_ids": ids} for ids in encoded["input_ids"]]
trainer = transformers.Trainer(model, arguments, collator, examples)
trainer.train()
trainer.save_model()
