"""ad-embed"""

import re

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import encoder_options, model_option, pooling_options
from ..shared.errors import OptionError
from ..shared.hub import DEFAULT_ENCODER, locate


def _layers(_ctx: click.Context, _param: click.Parameter, given: str) -> list[int] | None:
    numbers: list[int] = []
    for part in [] if given == "all" else given.replace("last", "-1").split(","):
        span = re.fullmatch(r"\s*(-?\d{1,4})(?:(?<!-\d)-(\d{1,4}))?\s*", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise click.BadParameter(f"{part!r} is not a layer or a range, such as 4-8")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers or None


@command("ad-embed", example="ad-clean examples/tweets | ad-embed -m minilm --npy tweets.npy")
@filter_options()
@model_option(default=DEFAULT_ENCODER)
@click.option("--npy", metavar="FILE", required=True, help="The dump; FILE.json describes it.")
@pooling_options
@click.option("--per-word", is_flag=True, help="A row for each word, not for each text.")
@click.option(
    "--layers",
    metavar="LIST",
    default="all",
    callback=_layers,
    help="Such as 0,4-8,-1, where 0 is the embeddings and -1 the last.",
)
@encoder_options
def main(
    job: Job,
    model: str,
    npy: str,
    pool: str | None,
    subword: str,
    per_word: bool,
    layers: list[int] | None,
    device: str,
    precision: str,
) -> None:
    """Dump every layer of an encoder to a .npy of shape (rows, layers, width).

    Records pass on with `embedding` naming their row, for ad-probe and ad-cka. Text longer than
    the model's window is covered in several. Blank text gets a null embedding.
    """
    if per_word and pool:
        raise OptionError("--per-word takes --subword, not --pool")
    for path in (npy, f"{npy}.json"):
        job.protect_inputs(path, "--npy")
    from ..shared.encoders.dumps import Destination
    from ..shared.encoders.pooling import Pooling

    files, pooling = locate(model), Pooling("per-word" if per_word else pool or "mean", subword)
    to = Destination(npy, job.source.count(pooling.count_rows), job.source.reading.shard)
    from ..shared.encoders.embedding import embed_records
    from ..shared.encoders.encoder import Encoder

    encoder = Encoder(files, device, precision)
    job.write(embed_records(job.source.batches(), encoder, pooling, to, layers))
