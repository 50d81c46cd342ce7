"""Tiny random encoders, in the file layouts that published Arabic models use."""

import json
from collections import Counter

from tests.conftest import ROOT

TWEETS = (ROOT / "examples" / "tweets").read_text(encoding="utf-8").splitlines()
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZE |= {"intermediate_size": 64, "max_position_embeddings": 66, "initializer_range": 0.2}


def _wordpiece(folder):
    """vocab.txt alone, as CAMeLBERT and DziriBERT have."""
    from tokenizers import normalizers, pre_tokenizers

    # Counted here: the library's trainer breaks ties differently on every run.
    text = normalizers.BertNormalizer().normalize_str(" ".join(TWEETS))
    words = Counter(word for word, _ in pre_tokenizers.BertPreTokenizer().pre_tokenize_str(text))
    letters = sorted(set("".join(words)))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    pieces += [f"##{letter}" for letter in letters if letter.isalnum()]
    pieces = list(dict.fromkeys(pieces + [word for word, _ in words.most_common()]))[:800]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    return len(pieces)


def _byte_level(folder):
    """vocab.json and merges.txt with no tokenizer config, as AraRoBERTa has."""
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(TWEETS, 800, special_tokens=special, show_progress=False)
    tokenizer.save_model(str(folder))
    return tokenizer.get_vocab_size()


def _unigram(folder):
    """tokenizer.json alone, as SaudiBERT and EgyBERT have."""
    from tokenizers import SentencePieceUnigramTokenizer

    tokenizer = SentencePieceUnigramTokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(TWEETS, 800, False, special, unk_token="<unk>")
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer.get_vocab_size()


def save_model(folder, kind="bert", auto="AutoModelForMaskedLM", **settings):
    """A model of the transformers type `kind`; RoBERTa's weights go in a .bin."""
    import torch
    import transformers

    folder.mkdir(parents=True, exist_ok=True)
    size = {"roberta": _byte_level, "xlm-roberta": _unigram}.get(kind, _wordpiece)(folder)
    config = transformers.AutoConfig.for_model(kind, vocab_size=size, **SIZE | settings)
    torch.manual_seed(0)
    model = getattr(transformers, auto).from_config(config)
    for name, weight in model.named_parameters():
        if "bias" in name or "Norm" in name:  # Zeros and ones would hide a mix-up.
            weight.data += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)
    if kind == "roberta":
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
    elif kind not in ("bert", "xlm-roberta"):
        (folder / "tokenizer_config.json").write_text(
            json.dumps({"tokenizer_class": "BertTokenizer"})
        )
    return folder
