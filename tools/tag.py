"""ad-tag"""

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import encoder_options, model_option, tag_map_option
from ..shared.hub import locate
from ..shared.tagging.tagmap import parse_tag_map


@command("ad-tag", example="ad-clean examples/tweets | ad-tag -m camelbert-ner")
@filter_options()
@model_option(required=True)
@tag_map_option("the model's tags")
@encoder_options
def main(job: Job, model: str, tag_map: str | None, device: str, precision: str) -> None:
    """Apply a word tagger or a sentence classifier, from transformers or from ad-train text.

    A tagger gives `pred_tags`, one for each of `tokens`, which are the text's space-separated
    words unless the record has its own. A classifier gives `pred` and its probability,
    `pred_score`; both are null for blank text. Text longer than the model's window is covered in
    several.
    """
    renaming, files = parse_tag_map(tag_map), locate(model)
    from ..shared.encoders.heads import Predictor
    from ..shared.tagging.annotate import annotate

    job.write(annotate(job.source.batches(), Predictor(files, device, precision), renaming))
