import json
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from arabic_dialects.shared.artst.clips import hold_out, samples_of
from arabic_dialects.shared.artst.finetune import fine_tune
from arabic_dialects.shared.artst.recipes import PRESETS, Tuning
from arabic_dialects.shared.artst.whisper import WhisperLearner
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.progress import no_progress
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.source import Source
from arabic_dialects.shared.speech.manifests import clip_of
from arabic_dialects.shared.training.workspace import claim
from tests import warm
from tests.shared.speech import models
from tests.shared.speech.sounds import silence, write

QUICK = ("--batch-size", 8, "--eval-every", 1000, "--dialect-tokens", "--precision", "fp32")


def bare_wav2vec2(folder):
    """Pretrained only, as XLS-R is: no alphabet and no head."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "layerdrop": 0}
    config = transformers.Wav2Vec2Config(
        **sizes | models.CONVOLUTIONS | {"conv_dim": [64] * 3},
        intermediate_size=64,
        mask_time_prob=0,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
    )
    torch.manual_seed(0)
    transformers.Wav2Vec2Model(config).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor(return_attention_mask=True).save_pretrained(folder)
    return folder


STARTS = {
    "speecht5": lambda _: ("--preset", "tiny", "--max-steps", 100),
    "ctc": lambda to: ("-m", bare_wav2vec2(to), "--max-steps", 200, "--learning-rate", 8e-3),
    "whisper": lambda to: (
        *("-m", models.save_trainable_whisper(to), "--max-steps", 200, "--learning-rate", 4e-3),
    ),
}


@pytest.fixture(scope="module", params=STARTS)
def trained(request, manifest, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    options = (*STARTS[request.param](folder), *QUICK, "-o", folder / "model")
    rows = warm.run("ad-train", "asr", manifest, *options).records
    return request.param, folder / "model", rows


def hear(model, manifest, *options):
    return warm.run("ad-asr", manifest, "-m", model, "--split", "test", "--all-speech", *options)


def test_it_transcribes_unheard_clips_and_infers_their_dialect(trained, manifest):
    _, model, rows = trained
    assert (rows[-1]["wer"], rows[-1]["dialect_accuracy"], rows[-1]["best"]) == (0, 1, True)
    heard = hear(model, manifest).records
    assert [r["hyp"] for r in heard] == [r["text"] for r in heard]
    found = [(r["dialect_given"], r["dialect"], r["region"]) for r in heard]
    assert found == [("EG", "EG", "Nile")] * 4 + [("Morocco", "MA", "Maghreb")] * 4
    assert min(r["dialect_score"] for r in heard) > 0.5


def test_plain_transformers_loads_and_transcribes_it(trained, records):
    kind, folder, _ = trained
    processor = transformers.AutoProcessor.from_pretrained(folder)
    inputs = processor(
        audio=samples_of(clip_of(records[-1])), sampling_rate=16000, return_tensors="pt"
    )
    if kind == "ctc":
        ids = transformers.AutoModelForCTC.from_pretrained(folder)(**inputs).logits.argmax(2)
    else:
        model = transformers.AutoModelForSpeechSeq2Seq.from_pretrained(folder)
        prompt = (
            {"decoder_input_ids": torch.tensor([[257, 259, 261, 262]])} if kind == "whisper" else {}
        )
        ids = transformers.GenerationMixin.generate(model, **inputs, **prompt, max_new_tokens=20)
    assert processor.decode(ids[0], skip_special_tokens=True).strip() == records[-1]["text"]


def test_a_dialect_can_be_forced(trained, manifest, records):
    kind, model, _ = trained
    if kind == "ctc":
        assert hear(model, manifest, "--dialect", "EG").fails("only infer", status=2)
        return
    given = hear(model, manifest, "--dialect", "given").records
    assert [(r["hyp"], r["dialect"]) for r in given] == [
        (r["text"], r["dialect"]) for r in records[40:]
    ]
    assert hear(model, manifest, "--dialect", "Iraq").fails("has EG, MA", status=2)
    stranger = [records[0] | {"dialect": "IQ"}]
    assert warm.run("ad-asr", "-m", model, "--dialect", "given", input=stranger).fails("is IQ")

    from arabic_dialects.shared.speech.loading import load_recognizer
    from arabic_dialects.shared.speech.settings import Decoding

    recognizer, clip = (
        load_recognizer(locate(str(model)), Decoding()),
        samples_of(clip_of(records[0])),
    )
    free, against = (each[0].choice for each in recognizer.recognize([clip] * 2, [None, "MA"]))
    assert (free.dialect, against.dialect) == ("EG", "MA")
    assert free.score + against.score == pytest.approx(1)


def test_training_chains_into_new_characters_and_dialects(trained, records, tmp_path):
    kind, model, _ = trained
    more = [r | {"text": "é ب", "dialect": "Iraq"} for r in records[:4]] + records[32:40]
    options = ("-m", model, *QUICK, "--max-steps", 1, "--learning-rate", 1e-9, "-o", tmp_path / "m")
    if kind != "whisper":
        assert warm.run("ad-train", "asr", *options, input=more).fails("lacks 1", "é (4 times)")
    first, last = warm.run("ad-train", "asr", *options, "--add-characters", input=more).records
    assert first["wer"] == last["wer"] == 0
    assert list(json.loads((tmp_path / "m/ad-model.json").read_text())["dialects"]) == [
        "EG",
        "MA",
        "IQ",
    ]
    tokenizer = transformers.AutoProcessor.from_pretrained(tmp_path / "m").tokenizer
    assert tokenizer.decode(tokenizer.encode("بé ب"), skip_special_tokens=True) == "بé ب"


@pytest.mark.parametrize(
    ("start", "change", "words"),
    [
        (models.save_ctc, {"audio": "/nowhere.wav"}, "nowhere.wav: cannot read audio"),
        (models.save_ctc, {"text": " "}, "transcript is empty"),
        (models.save_ctc, {"text": "بت" * 20}, "40 tokens, too many for 0.5 s"),
        (models.save_ctc, {"text": "بَ"}, "ARABIC FATHA (1 times)"),
        (models.save_speecht5, {"text": "بت" * 21}, "43 tokens, and the model's limit is 40"),
        (models.save_trainable_whisper, {"text": "بت" * 300}, "1201 tokens, and the model's limit"),
        (models.save_trainable_whisper, {"text": "<|en|>"}, "as <|en|>"),
        (models.save_trainable_whisper, {"audio": "long.wav"}, "4.0 s, and the limit is 3"),
    ],
)
def test_faults_are_reported_before_training(start, change, words, records, tmp_path):
    if change.get("audio") == "long.wav":
        change = {"audio": str(write(tmp_path / "long.wav", silence(4)))}
    given = [*records[:4], records[4] | change, records[32]]
    options = ("asr", "-m", start(tmp_path), "--max-steps", 1, "-o", tmp_path / "m")
    assert warm.run("ad-train", *options, input=given).fails(words)
    assert not list(tmp_path.glob("m.*"))
    skipping = warm.run("ad-train", *options, "--rejects", tmp_path / "bad", input=given)
    assert (skipping.status, json.loads((tmp_path / "bad").read_text())["id"]) == (0, 4)


def test_mms_is_trained_in_its_arabic_alphabet(manifest, tmp_path):
    start = models.save_ctc(tmp_path, mms=True)
    options = ("-m", start, "--max-steps", 1, "--learning-rate", 1e-12, "-o", tmp_path / "m")
    assert warm.run("ad-train", "asr", manifest, *options).status == 0
    before, after = ([r["hyp"] for r in hear(m, manifest).records] for m in (start, tmp_path / "m"))
    assert before == after
    assert hear(start, manifest, "--dialect", "infer").fails("no dialect tokens", status=2)


def test_a_resumed_run_ends_as_an_unbroken_one(manifest, tmp_path):
    settings = replace(PRESETS["tiny"].tuning, max_steps=6, eval_every=2, batch_size=4)
    steps = []

    def dying(unit, _total):
        def advance(_count):
            steps.append(unit)
            if steps.count("steps") == 5:
                raise KeyboardInterrupt

        return nullcontext(advance)

    def fit(name, progress=no_progress):
        with claim(tmp_path / name) as workspace:
            source = Source([str(manifest)], Reading(need_text=False))
            return fine_tune(workspace, source, None, Tuning("tiny", settings), progress)

    with pytest.raises(KeyboardInterrupt):
        fit("broken", dying)
    assert fit("broken", dying)[-1]["train_loss"] == fit("whole")[-1]["train_loss"]
    assert steps.count("clips") == 2  # The 40 clips were heard once, in two tasks.
    weights = [(tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "broken")]
    assert weights[0] == weights[1]


def test_whisper_s_loss_is_transformers_own_and_thin_padding_stays_close(records, tmp_path):
    files, clips = locate(str(models.save_trainable_whisper(tmp_path))), records[:2]
    audio, labels, losses = [samples_of(clip_of(r)) for r in clips], [[5, 6, 7], [8]], {}
    for padding in ("thin", "full"):
        learner = WhisperLearner(files, Tuning("paper", PRESETS["paper"].tuning, padding=padding))
        batch = learner.collate(audio, labels)
        losses[padding] = learner(**batch)["loss"].item()
    features = learner.processor(audio, sampling_rate=16000, return_tensors="pt").input_features
    wanted = torch.nn.functional.pad(batch["labels"], (3, 0), value=-100)
    plain = learner.model(features, decoder_input_ids=batch["tokens"], labels=wanted).loss.item()
    assert losses["full"] == pytest.approx(plain, abs=1e-5)
    assert losses["thin"] == pytest.approx(plain, abs=0.01)


def test_whole_speakers_are_held_out():
    records = [{"id": n, "audio": f"{n}.wav", "speaker": n % 10} for n in range(100)]
    parts = hold_out(records, None, 0.2, seed=0)
    assert len(parts.held_out) == 20
    assert not np.intersect1d(np.array(parts.train) % 10, np.array(parts.held_out) % 10).size
