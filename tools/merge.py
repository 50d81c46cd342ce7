"""ad-merge"""

import click

from ..shared.cli import Job, command, filter_options
from ..shared.records.merging import merge

_EXAMPLE = """for i in 0 1; do ad-clean --shard $i/2 examples/tweets | ad-did -o part-$i.jsonl; done
ad-merge part-*.jsonl"""


@command("ad-merge", example=_EXAMPLE)
@filter_options("rows", per_record=False)
@click.option("--npy", metavar="FILE", help="Also join the shards' dumps into this one.")
@click.option("--allow-empty", is_flag=True, help="An empty FILE is a shard that kept no record.")
def main(job: Job, npy: str | None, allow_empty: bool) -> None:
    """Put the outputs of --shard back into the order of their input.

    Give each shard's FILE, in any order. A shard that is missing, cut short or from another job is
    an error. Records go on pointing into their own shard's dump, unless --npy joins the dumps.
    """
    batches = merge(job.source, allow_empty)
    if npy:
        from ..shared.encoders.dumps import Destination
        from ..shared.encoders.references import count_rows, join_dumps

        for path in (npy, f"{npy}.json"):
            job.protect_inputs(path, "--npy")
        batches = join_dumps(batches, Destination(npy, job.source.count(count_rows)))
    job.write(batches)
