import pytest

from arabic_dialects.shared.abdul.vocabulary import save_vocabulary, train_vocabulary
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.text.scripts import ABDUL
from tests.tiny import TWEETS

FRENCH = ["Où est l'eau ? À côté de l'école, à 50% #fin", "Le cœur a ses raisons"]


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("abdul") / "vocabulary"
    save_vocabulary(train_vocabulary([TWEETS, FRENCH], 500, ABDUL), folder, ABDUL)
    return locate(str(folder))
