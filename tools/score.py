"""ad-score"""

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import plot_option, seed_option, tag_map_option
from ..shared.errors import OptionError
from ..shared.places import Level
from ..shared.records.reports import signature
from ..shared.tagging.tagmap import parse_tag_map


@command("ad-score", example="ad-did dev.tsv | ad-score --gold label --pred dialect --plot dev.png")
@report_options(by_split=True)
@click.option("--gold", metavar="FIELD", help="The truth.  [default: tags, label or dialect_given]")
@click.option("--pred", metavar="FIELD", help="The guess.  [default: pred_tags, pred or dialect]")
@click.option(
    "--level",
    type=click.Choice(["city", "country", "region"]),
    help="Compare places at this level.  [default: the finest that both fields have]",
)
@click.option("--by", metavar="FIELD", help="Also score each group of records.")
@click.option("--spans", is_flag=True, help="A row for each entity type, counting whole spans.")
@click.option(
    "--matrix", "confusion", is_flag=True, help="Write the confusion matrix's cells instead."
)
@tag_map_option("tags or labels in both fields")
@plot_option("Draw the confusion matrix")
@seed_option
def main(
    job: Job,
    gold: str | None,
    pred: str | None,
    level: Level | None,
    by: str | None,
    spans: bool,
    confusion: bool,
    tag_map: str | None,
    plot: str | None,
    seed: int,
) -> None:
    """Score predicted labels or word tags against gold ones.

    A row for each class, then `all`: macro averages over the classes that either field has, a 95%
    bootstrap interval, accuracy, balanced accuracy and, for BIO tags, span F1. Places match in
    any spelling. A null prediction is wrong; a record with no gold value is left out.
    """
    if confusion and (by or spans):
        raise OptionError("--matrix takes neither --by nor --spans")
    job.protect_inputs(plot, "--plot")
    from ..shared.scoring.pairs import choose_fields, read_pairs
    from ..shared.scoring.report import confusions, score_rows

    renaming, records = parse_tag_map(tag_map), job.records()
    pairs = read_pairs(records, choose_fields(records, gold, pred), level, renaming)
    if unlabelled := len(records) - len(pairs.records):
        job.note(f"left out {unlabelled} with no {pairs.fields[0]}")
    rows = score_rows(pairs, by, spans, seed)
    if confusion:
        cells = confusions(pairs).most_common()
        rows = [{"gold": truth, "pred": guess, "count": count} for (truth, guess), count in cells]
    if plot:
        from ..shared.plots.confusion import draw_confusion

        draw_confusion(plot, confusions(pairs), places=pairs.level is not None)
    about = {"level": pairs.level} if pairs.level else {}
    fields = dict(zip(("gold", "pred"), pairs.fields, strict=True))
    unit = "span" if spans else "word" if pairs.words else "text"
    stamp = signature(**fields, **about, unit=unit, tag_map=str(renaming) or None, seed=seed)
    job.report([row | about | {"signature": stamp} for row in rows])
