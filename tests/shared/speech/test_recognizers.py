"""CTC, SpeechT5 and generic models, in batches, against transformers on one clip at a time."""

import pytest
import torch
import transformers as hf

from arabic_dialects.shared.errors import DataError, OptionError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.speech.loading import load_recognizer
from arabic_dialects.shared.speech.settings import Decoding
from tests.shared.speech import models
from tests.shared.speech.sounds import RATE, babble

CLIPS = [babble(seconds, seed) for seed, seconds in enumerate([1.5, 0.7])]


def load(folder, **options):
    return load_recognizer(locate(str(folder)), Decoding(device="cpu", **options))


def texts(recognizer):
    return [" ".join(each[0].text.split()) for each in recognizer.recognize(CLIPS)]


def heard(processor, clip):
    return processor.feature_extractor(clip, sampling_rate=RATE, return_tensors="pt")


@pytest.mark.parametrize(("norm", "mms"), [("layer", False), ("group", False), ("layer", True)])
def test_ctc(tmp_path, norm, mms):
    folder = models.save_ctc(tmp_path, norm, mms)
    processor, model = (c.from_pretrained(folder) for c in (hf.AutoProcessor, hf.AutoModelForCTC))
    if mms:
        processor.tokenizer.set_target_lang("ara")
        model.load_adapter("ara")
    expected = []
    for clip in CLIPS:
        text = processor.decode(model(**heard(processor, clip)).logits[0].argmax(1))
        for control in ("<s>", "</s>", "<unk>"):
            text = text.replace(control, "")
        expected.append(" ".join(text.split()))
    assert texts(load(folder)) == expected
    assert set(expected[0]) & set(models.LETTERS)
    if mms:
        with pytest.raises(OptionError, match="'xx'"):
            load(folder, language="xx")


def test_a_language_model_corrects_a_ctc_transcript(tmp_path, monkeypatch):
    folder = models.save_ctc(tmp_path)
    numbers = hf.AutoTokenizer.from_pretrained(folder).get_vocab()
    logits = torch.zeros(9, len(numbers))
    logits[range(9), [numbers[letter] for letter in "سباح|جميل"]] = 12
    logits[0, numbers["ص"]] = 11
    found = []
    for lm in (None, models.save_arpa(tmp_path / "lm.arpa", "صباح جميل")):
        ctc = load(folder, lm=lm)
        monkeypatch.setattr(ctc.inner, "_log_probs", lambda _: [logits.log_softmax(1).numpy()])
        found += texts(ctc)
    assert found == ["سباح جميل", "صباح جميل"]


@pytest.mark.parametrize("beams", [1, 3])
def test_speecht5_is_not_cut_at_the_library_s_20_tokens(tmp_path, beams):
    folder = models.save_speecht5(tmp_path)
    processor = hf.AutoProcessor.from_pretrained(folder)
    model = hf.SpeechT5ForSpeechToText.from_pretrained(folder)
    tokens = [
        model.generate(**heard(processor, c), num_beams=beams, max_new_tokens=40) for c in CLIPS
    ]
    expected = [processor.decode(each[0], skip_special_tokens=True) for each in tokens]
    assert texts(load(folder, beams=beams)) == [" ".join(text.split()) for text in expected]
    assert len(expected[0]) > 20


def test_a_language_model_picks_another_of_speecht5_s_beams(tmp_path):
    folder = models.save_speecht5(tmp_path)
    idle = models.save_arpa(tmp_path / "idle.arpa", "x")
    first, *others = load(folder, lm=idle, lm_weight=0, word_bonus=0).recognize(CLIPS)[0]
    lm = models.save_arpa(tmp_path / "lm.arpa", others[0].text)
    assert load(folder, lm=lm).recognize(CLIPS)[0][0].text == others[0].text != first.text


def test_any_other_model_runs_through_generate(tmp_path):
    folder = models.save_moonshine(tmp_path)
    processor = hf.AutoProcessor.from_pretrained(folder)
    model = hf.AutoModelForSpeechSeq2Seq.from_pretrained(folder)
    for clip, text in zip(CLIPS, texts(load(folder, beams=1)), strict=True):
        tokens = model.generate(**heard(processor, clip), max_new_tokens=30)[0]
        assert text.startswith(processor.decode(tokens, skip_special_tokens=True))
        assert text


@pytest.mark.skipif(
    not hasattr(hf, "Qwen3ASRProcessor"), reason="this transformers has no Qwen3-ASR"
)
def test_a_prompted_model_is_told_the_language_and_its_prompt_is_left_out(tmp_path):
    folder = models.save_qwen(tmp_path)
    processor = hf.AutoProcessor.from_pretrained(folder)
    model = hf.AutoModelForSpeechSeq2Seq.from_pretrained(folder)
    for clip, text in zip(CLIPS, texts(load(folder, beams=1)), strict=True):
        inputs = processor.apply_transcription_request(clip, language="Arabic")
        tokens = model.generate(**inputs, max_new_tokens=30)[0, inputs["input_ids"].shape[1] :]
        assert text.startswith(processor.decode(tokens, skip_special_tokens=True))
        assert text


def test_a_fairseq_checkpoint_is_refused(tmp_path):
    (tmp_path / "artst_egy.pt").touch()
    with pytest.raises(DataError, match="fairseq"):
        load(tmp_path)


def test_a_model_with_no_head_is_refused(tmp_path):
    folder = models.save_ctc(tmp_path)
    hf.Wav2Vec2Model.from_pretrained(folder).save_pretrained(folder)
    with pytest.raises(DataError, match="lm_head"):
        load(folder)


def test_a_text_model_is_refused(tiny_bert):
    with pytest.raises(DataError, match="does not transcribe"):
        load(tiny_bert)
