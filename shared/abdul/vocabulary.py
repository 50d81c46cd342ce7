"""Train a WordPiece vocabulary, and save it as a tokenizer that transformers loads."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import orjson
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from ..errors import DataError
from ..manifest import write_manifest
from ..text.scripts import mapped_text_test
from .mapping import CONTINUES, normalizer, pre_tokenizer

SPECIAL = {name: f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
_FEWEST_LETTERS, _MOST_LETTERS = 64, 1000
_WORDS_A_LINE = 1000


def train_vocabulary(
    batches: Iterable[list[str]], size: int, table: Mapping[str, str]
) -> Tokenizer:
    """At most `size` pieces, from batches of texts. Memory grows only with the distinct words."""
    tokenizer = Tokenizer(models.WordPiece())
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer(table), pre_tokenizer(table)
    words = _common_letters_only(_count_words(batches, tokenizer), size)
    if not words:
        raise DataError("the corpus is empty: no words in the input")
    tokenizer.model = models.WordPiece(
        _pieces(words, size), unk_token=SPECIAL["unk"], continuing_subword_prefix=CONTINUES
    )
    tokenizer.add_special_tokens(list(SPECIAL.values()))
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B:1 [SEP]:1",
        special_tokens=[(name, tokenizer.token_to_id(name)) for name in ("[CLS]", "[SEP]")],
    )
    tokenizer.decoder = decoders.WordPiece(CONTINUES)
    return tokenizer


def save_vocabulary(tokenizer: Tokenizer, folder: Path, table: Mapping[str, str]) -> None:
    settings = {
        "tokenizer_config.json": {
            # BertTokenizer would put its own normaliser in place of the saved one.
            "tokenizer_class": "PreTrainedTokenizerFast",
            **{f"{name}_token": token for name, token in SPECIAL.items()},
        },
        "config.json": {"model_type": "bert", "vocab_size": tokenizer.get_vocab_size()},
    }
    folder.mkdir()
    write_manifest(folder, "vocab", mapping=table)
    tokenizer.save(str(folder / "tokenizer.json"))
    for name, values in settings.items():
        (folder / name).write_bytes(orjson.dumps(values, option=orjson.OPT_INDENT_2))


def _count_words(batches: Iterable[list[str]], tokenizer: Tokenizer) -> Counter[str]:
    """No step of the mapping looks past a space, so each distinct spelling is mapped once."""
    normalize, split = tokenizer.normalizer.normalize_str, tokenizer.pre_tokenizer.pre_tokenize_str
    is_mapped = mapped_text_test(normalize)
    raw: Counter[str] = Counter()
    mapped: Counter[str] = Counter()
    for texts in batches:
        (mapped if is_mapped and is_mapped(texts) else raw).update(" ".join(texts).split())
    words: Counter[str] = Counter()
    for spelling, count in chain(
        zip(map(normalize, raw), raw.values(), strict=True), mapped.items()
    ):
        for word, _ in split(spelling):
            words[word] += count
    return words


def _common_letters_only(words: Counter[str], size: int) -> Counter[str]:
    """A letter takes two entries, so stray scripts could fill a small vocabulary."""
    letters: Counter[str] = Counter()
    for word, count in words.items():
        for letter in word:
            letters[letter] += count
    room = min(max(size // 20, _FEWEST_LETTERS), _MOST_LETTERS, (size - len(SPECIAL)) // 2)
    kept = set(sorted(letters, key=lambda letter: (-letters[letter], letter))[:room])
    return Counter({word: count for word, count in words.items() if kept.issuperset(word)})


def _pieces(words: Counter[str], size: int) -> dict[str, int]:
    def lines() -> Iterator[str]:
        for word, count in words.items():
            for done in range(0, count, _WORDS_A_LINE):
                yield f"{word} " * min(_WORDS_A_LINE, count - done)

    # The library breaks ties by id, and numbers inner letters in a random order unless given them.
    inner = sorted({CONTINUES + letter for word in words for letter in word[1:]})
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        special_tokens=[*SPECIAL.values(), *inner],
        continuing_subword_prefix=CONTINUES,
        show_progress=False,
    )
    learner = Tokenizer(models.WordPiece())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    learner.train_from_iterator(lines(), trainer)
    return dict(learner.get_vocab())
