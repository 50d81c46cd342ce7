import pytest

from arabic_dialects.shared.errors import OptionError
from arabic_dialects.shared.tagging.tagmap import parse_tag_map

RENAMED = {
    "B-PERS": "B-PER",
    "I-MISC": "O",
    "B-GPE_Nation": "B-LOC",
    "B-GPE_Bloc": "B-ORG",
    "B-DATE": "B-DATE",
    "very good": "good",
    "O": "O",
}


def test_pairs_and_files_rename_types_and_whole_labels(tmp_path):
    path = tmp_path / "map.tsv"
    path.write_text(
        "# From ANERcorp\nPERS\tPER\nMISC O\n\nGPE=LOC\nGPE_Bloc=ORG\nvery good\tgood\n"
    )
    for given in ("PERS=PER, MISC=O,GPE=LOC,GPE_Bloc=ORG,very good=good", str(path)):
        assert list(map(parse_tag_map(given), RENAMED)) == list(RENAMED.values())


@pytest.mark.parametrize("given", ["missing.tsv", "A=B,C", "A=B,A=C", "A="])
def test_a_bad_map_is_refused(given):
    with pytest.raises(OptionError, match="--tag-map"):
        parse_tag_map(given)
