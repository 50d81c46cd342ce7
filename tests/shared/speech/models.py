"""Tiny random speech models, in the file layouts of the published ones, and a language model."""

import io
import json
from itertools import pairwise

import torch

LETTERS = "ابتثجحخدذرزسشصضطظعغفقكلمنهوي"
CONVOLUTIONS = {"conv_dim": [16] * 3, "conv_stride": [10, 8, 4], "conv_kernel": [10, 8, 4]}
CONVOLUTIONS |= {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}
LAYERS = {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 64}.items()
}


def save_whisper(folder):
    from tokenizers import Tokenizer, decoders, models
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    words = [f"▁{a}{b}" for a in LETTERS[:8] for b in LETTERS[8:16]]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, words[0]))
    tokenizer.decoder = decoders.Metaspace()
    controls = "endoftext startoftranscript en ar translate transcribe notimestamps"
    tokenizer.add_special_tokens([f"<|{name}|>" for name in controls.split()])
    end = len(words)
    config = WhisperConfig(
        vocab_size=end + 7,
        d_model=32,
        init_std=0.2,
        max_target_positions=64,
        decoder_start_token_id=end + 1,
        begin_suppress_tokens=[end],
        **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], end),
        **LAYERS,
    )
    torch.manual_seed(0)
    model = WhisperForConditionalGeneration(config)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):
                parameter.normal_(0, 0.1)
        # A padding token's row starts as zeros, and a transcript would then never end.
        model.model.decoder.embed_tokens.weight[end].normal_(0, 0.25)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def save_trainable_whisper(folder):
    """With a processor and a tokenizer of bytes, and a window of 3 s."""
    import transformers as hf
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {
        token: n for n, token in enumerate([*sorted(ByteLevel.alphabet()), "<|endoftext|>"])
    }
    tokenizer = hf.WhisperTokenizer(vocab=vocabulary, merges=[])
    controls = "startoftranscript en ar translate transcribe notimestamps"
    tokenizer.add_special_tokens({"extra_special_tokens": [f"<|{n}|>" for n in controls.split()]})
    hf.WhisperProcessor(hf.WhisperFeatureExtractor(chunk_length=3), tokenizer).save_pretrained(
        folder
    )
    ends = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 256)
    config = hf.WhisperConfig(
        vocab_size=len(tokenizer),
        d_model=32,
        init_std=0.15,
        max_source_positions=150,
        max_target_positions=64,
        decoder_start_token_id=257,
        begin_suppress_tokens=[256],
        **ends | LAYERS,
    )
    torch.manual_seed(0)
    hf.WhisperForConditionalGeneration(config).save_pretrained(folder)
    return folder


def save_ctc(folder, norm="layer", mms=False):
    """With `mms`, English is loaded at first, and Arabic has its own adapter and alphabet."""
    import transformers as hf
    from safetensors.torch import save_file

    alphabets = {"eng": "abcdefgh", "ara": LETTERS}
    vocabularies = {
        language: {
            token: n for n, token in enumerate(["<pad>", "<s>", "</s>", "<unk>", "|", *each])
        }
        for language, each in alphabets.items()
    }
    (folder / "vocab.json").write_text(json.dumps(vocabularies if mms else vocabularies["ara"]))
    tokenizer = hf.Wav2Vec2CTCTokenizer(folder / "vocab.json", target_lang="eng" if mms else None)
    extractor = hf.Wav2Vec2FeatureExtractor(return_attention_mask=norm == "layer")
    hf.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    for language in ["ara", "eng"] if mms else ["ara"]:
        config = hf.Wav2Vec2Config(
            vocab_size=len(vocabularies[language]),
            hidden_size=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=32,
            initializer_range=0.5,
            feat_extract_norm=norm,
            do_stable_layer_norm=norm == "layer",
            adapter_attn_dim=4 if mms else None,
            **CONVOLUTIONS,
        )
        model = hf.Wav2Vec2ForCTC(config)
        if mms:
            adapter = {name: each.data for name, each in model._get_adapters().items()}
            save_file(adapter, folder / f"adapter.{language}.safetensors")
    model.save_pretrained(folder)
    return folder


def save_speecht5(folder):
    import sentencepiece
    import transformers as hf

    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([LETTERS, " ".join(LETTERS)]),
        model_writer=trained,
        model_type="char",
        minloglevel=2,
        bos_id=0,
        pad_id=1,
        eos_id=2,
        unk_id=3,
    )
    (folder / "spm_char.model").write_bytes(trained.getvalue())
    tokenizer = hf.SpeechT5Tokenizer(str(folder / "spm_char.model"))
    hf.SpeechT5Processor(hf.SpeechT5FeatureExtractor(), tokenizer).save_pretrained(folder)
    config = hf.SpeechT5Config(
        vocab_size=len(tokenizer),
        hidden_size=32,
        initializer_range=0.5,
        max_text_positions=42,
        **LAYERS,
        **CONVOLUTIONS,
    )
    torch.manual_seed(0)
    hf.SpeechT5ForSpeechToText(config).save_pretrained(folder)
    return folder


def save_moonshine(folder):
    """A model that nothing in the package knows by name."""
    import transformers as hf
    from tokenizers import Tokenizer, models

    vocabulary = {token: n for n, token in enumerate(["<unk>", "<s>", "</s>", *LETTERS])}
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(models.WordLevel(vocabulary, "<unk>")),
        bos_token="<s>",
        eos_token="</s>",
    )
    extractor = hf.Wav2Vec2FeatureExtractor(do_normalize=False, return_attention_mask=True)
    hf.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(folder)
    sizes = {
        f"{side}_num_{name}": 2
        for side in ("encoder", "decoder")
        for name in ("hidden_layers", "attention_heads")
    }
    config = hf.MoonshineConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=32,
        initializer_range=0.3,
        **sizes,
    )
    torch.manual_seed(0)
    hf.MoonshineForConditionalGeneration(config).save_pretrained(folder)
    return folder


def save_qwen(folder):
    """A decoder-only model, whose prompt holds the audio and names the language."""
    import transformers as hf
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["<unk>", "<end>", "<audio>", "<open>", "<close>", "language", "Arabic", *LETTERS]
    backend = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    audio = {"audio_token": "<audio>", "audio_bos_token": "<open>", "audio_eos_token": "<close>"}
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<end>", extra_special_tokens=audio
    )
    template = "<open><audio><close>{{ messages[-1].content[0].text }}"
    hf.Qwen3ASRProcessor(hf.Qwen3ASRFeatureExtractor(), tokenizer, template).save_pretrained(folder)
    encoder = {"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 32}
    encoder |= {"d_model": 32, "output_dim": 32, "downsample_hidden_size": 4}
    decoder = {"model_type": "qwen3", "vocab_size": len(words), "hidden_size": 32, "head_dim": 16}
    decoder |= {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2}
    decoder |= {"intermediate_size": 32, "initializer_range": 0.5}
    config = hf.Qwen3ASRConfig(
        audio_config=encoder, text_config=decoder, audio_token_id=2, pad_token_id=1, eos_token_id=1
    )
    torch.manual_seed(0)
    hf.Qwen3ASRForConditionalGeneration(config).save_pretrained(folder)
    return folder


def save_arpa(path, sentence):
    """A bigram model that expects this one sentence."""
    words = ["<s>", *sentence.split(), "</s>"]
    unigrams = ["-6\t<unk>\t0", *(f"-1\t{word}\t-0.5" for word in dict.fromkeys(words))]
    bigrams = list(dict.fromkeys(f"-0.1\t{a} {b}" for a, b in pairwise(words)))
    counts = [f"ngram 1={len(unigrams)}", f"ngram 2={len(bigrams)}"]
    parts = [
        ["\\data\\", *counts],
        ["\\1-grams:", *unigrams],
        ["\\2-grams:", *bigrams],
        ["\\end\\"],
    ]
    path.write_text("\n\n".join(map("\n".join, parts)) + "\n", encoding="utf-8")
    return path
