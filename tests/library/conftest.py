import shutil
from types import SimpleNamespace

import pytest

from idiovox.library import Library


@pytest.fixture(scope="session")
def files(examples):
    return SimpleNamespace(
        anna=examples / "anna-1.opus", again=examples / "anna-2.opus", beth=examples / "beth-1.opus"
    )


@pytest.fixture(scope="session")
def _enrolled(tmp_path_factory, files):
    library = Library(tmp_path_factory.mktemp("library") / "speakers.sqlite")
    library.enroll("anna", files.anna)
    library.enroll("beth", files.beth)
    return library.path


@pytest.fixture
def library(_enrolled, tmp_path):
    """Anna and Beth with one recording each, alone in a folder."""
    (tmp_path / "library").mkdir()
    return Library(shutil.copy(_enrolled, tmp_path / "library"))
