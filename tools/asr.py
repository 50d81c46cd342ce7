"""ad-asr: transcribe speech."""

from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import device_option, language_option, model_option
from ..shared.cli.streams import FILTER_FORMATS
from ..shared.errors import OptionError
from ..shared.hub import DEFAULT_RECOGNISER, locate
from ..shared.records.atomic import is_file_output
from ..shared.records.reports import signature
from ..shared.speech.settings import SUBTITLE_FORMATS, Decoding


@command(
    "ad-asr",
    example="ad-asr -m whisper-small clips.jsonl | ad-wer --by dialect\n"
    "ad-asr lecture.mp4 -o lecture.srt",
)
@filter_options("speech", formats=(*FILTER_FORMATS, *SUBTITLE_FORMATS))
@model_option(default=DEFAULT_RECOGNISER)
@click.option("--segments", is_flag=True, help="A record for each phrase, with its start and end.")
@click.option("--resume", is_flag=True, help="Continue the interrupted job that had the same -o.")
@click.option(
    "--all-speech",
    is_flag=True,
    help="Also transcribe what does not sound like speech, such as song.",
)
@language_option
@click.option(
    "--dialect",
    metavar="infer|given|PLACE",
    help="For a model with dialect tokens: have it choose and fill `dialect`, force each record's "
    "own, or force one.  [default: infer]",
)
@click.option(
    "--beams",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Beam width.  [default: 5; for CTC models 1, or 64 with --lm]",
)
@click.option(
    "--lm",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A word n-gram model, ARPA or KenLM binary.",
)
@click.option("--lm-weight", default=Decoding.lm_weight, metavar="X", help="How much --lm counts.")
@click.option(
    "--word-bonus", default=Decoding.word_bonus, metavar="X", help="Added by --lm for each word."
)
@click.option(
    "--padding",
    type=click.Choice(["auto", "thin", "full"]),
    default=Decoding.padding,
    help="Whisper pads clips to 30 s. thin computes an eighth of that padding; auto does so for "
    "models that were trained on it, or measured to lose nothing by it.",
)
@device_option
@click.option(
    "--precision",
    type=click.Choice(["auto", "fp32", "fp16", "bf16"]),
    default=Decoding.precision,
    help="Arithmetic. auto is half precision for Whisper where the hardware has it, else fp32.",
)
def main(job: Job, model: str, segments: bool, resume: bool, **choices: Any) -> None:
    """Transcribe speech, adding `hyp` and `duration` to each record.

    A FILE is audio or video, a folder of them, a list of paths, a Kaldi data folder, or a
    manifest: JSONL, NeMo, Common Voice or CSV. Silence and noise give an empty transcript.
    """
    from ..shared.speech.dialects import INFER, DialectTokens
    from ..shared.speech.journal import Journal, Transcribe
    from ..shared.speech.manifests import read_speech
    from ..shared.speech.results import as_records, as_subtitles, checked_start, results
    from ..shared.speech.transcribe import transcribe

    decoding, subtitled = Decoding(**choices), job.to in SUBTITLE_FORMATS
    to_file = is_file_output(job.output)
    if resume and not to_file:
        raise OptionError("--resume needs the -o FILE of the job to continue")
    job.reading(keep_blank=False)
    job.protect_inputs(job.output, "-o", decoding.lm or "")
    batches = read_speech(job.source)
    if not (first := checked_start(batches, job.source, job.to)):
        return

    from ..shared.speech.loading import load_recognizer

    files, timed = locate(model), segments or subtitled
    dialects = DialectTokens.of(files)
    dialects.check(decoding.dialect, files.name)
    inferred = bool(dialects.ids) and decoding.dialect in (None, INFER)
    made_with = signature(model=files.revision, timed=timed, **asdict(decoding) | {"device": None})
    journal = Journal(Path(f"{job.output}.partial"), made_with, resume=resume) if to_file else None
    recognizer = load_recognizer(files, decoding)
    with job.progress("s of audio") as advance:
        run: Transcribe = partial(
            transcribe,
            recognizer=recognizer,
            timed=timed,
            all_speech=decoding.all_speech,
            advance=advance,
        )
        run = partial(journal.remembering, run) if journal else run
        forced = partial(dialects.forced, decoding.dialect)
        found = results(chain(first, batches), run, job.source, forced)
        job.quiet = True  # One bar is enough.
        if subtitled:
            job.stream.write(as_subtitles(found, job.to))
        else:
            made = (as_records(*result, segments=segments, inferred=inferred) for result in found)
            job.write(([{"text": r["hyp"]} for r in b] if job.to == "text" else b) for b in made)
    if journal:
        job.stream.flush()
        journal.discard()
