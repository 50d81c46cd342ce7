"""ad-wer: score transcripts."""

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import seed_option
from ..shared.errors import OptionError
from ..shared.records.reports import signature


@command(
    "ad-wer",
    example="ad-asr clips.jsonl | ad-wer --by dialect\n"
    "ad-wer --ref text --hyp before.txt --hyp after.txt",
)
@report_options("speech", by_split=True)
@click.option(
    "--ref", "refs", metavar="FILE", multiple=True, help="References. Several add AV- and MR-WER."
)
@click.option(
    "--hyp",
    "hyps",
    metavar="FILE",
    multiple=True,
    help="A system's transcripts. Each further one is tested against the first.",
)
@click.option(
    "--layout",
    type=click.Choice(["auto", "kaldi", "trn", "plain"]),
    default="auto",
    help="Of the lines of --ref and --hyp: ID WORDS, WORDS (ID), or words alone.",
)
@click.option(
    "--normalize",
    type=click.Choice(["artst", "leaderboard", "none"]),
    default="artst",
    help="The ad-normalize preset to apply to both sides.",
)
@click.option(
    "--missing",
    type=click.Choice(["error", "skip", "empty"]),
    default="error",
    help="For an id with no hypothesis: stop, leave it out, or score it as silence.",
)
@click.option("--by", metavar="FIELD", help="A row for each value, and their macro average.")
@click.option("--align", is_flag=True, help="First show each utterance: [missed] and {heard}.")
@click.option(
    "--confusions", type=click.IntRange(1), metavar="N", help="First list the N commonest errors."
)
@seed_option
def main(
    job: Job,
    refs: tuple[str, ...],
    hyps: tuple[str, ...],
    layout: str,
    normalize: str,
    missing: str,
    by: str | None,
    align: bool,
    confusions: int | None,
    seed: int,
) -> None:
    """Report word and character error rates, with 95% intervals.

    Reads records that have `hyp` and either `text` or `refs`, as ad-asr writes them; or joins
    --ref and --hyp files on id, which may be records, Kaldi text, trn or plain lines.
    """
    from ..shared.records.parallel import ordered_map
    from ..shared.wer import report
    from ..shared.wer.join import join
    from ..shared.wer.script_check import check_scripts
    from ..shared.wer.tally import Scoring, add_up
    from ..shared.wer.transcripts import Transcripts
    from ..shared.wer.utterances import Pairing

    if align and confusions:
        raise OptionError("give --align or --confusions, not both")
    if hyps and tuple(job.source.paths) != ("-",):
        raise OptionError("with --hyp, name every file by --ref or --hyp")
    hyps = hyps or (tuple(job.source.paths) if refs else ())
    if [*refs, *hyps].count("-") > 1:
        raise OptionError("standard input can be only one of the files")
    job.protect_inputs(job.output, "-o", *refs, *hyps)

    pairing, scoring = Pairing(by, missing), Scoring(normalize, align, confusions or 0)
    if hyps:
        files = ([Transcripts(path, job.source, layout) for path in side] for side in (refs, hyps))
        batches = join(next(files), next(files), pairing)
        tally = add_up(ordered_map(lambda batch, _: scoring.tally(batch), batches, parallel=True))
    else:
        tally = add_up(job.source.map(lambda records: scoring.tally(pairing.of_records(records))))
    check_scripts(tally.scripts[: tally.references], tally.scripts[tally.references :], normalize)
    if tally.skipped:
        job.note(f"left out {tally.skipped} ids with a reference or hypothesis missing")
    if tally.emptied:
        job.note(f"scored {tally.emptied} missing hypotheses as silence")

    stamp = signature(normalize=normalize, references=tally.references, missing=missing, seed=seed)
    rows = report.rows(tally, hyps, scoring, by, seed)
    hidden = report.FOR_PROGRAMS + (report.OF_TOTALS if align else ())
    job.report([row | {"signature": stamp} for row in rows], hide=hidden)
