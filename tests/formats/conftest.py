import pytest


@pytest.fixture
def write(tmp_path):
    """Make a file in the test's folder."""

    def make(name, text="x", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return make
