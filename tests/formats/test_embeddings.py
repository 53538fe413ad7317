import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.formats.embeddings import read_embeddings


def written(path, content):
    if isinstance(content, dict):
        np.savez(path, **content)
    else:
        path.write_bytes(content.encode("latin-1"))
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("e.ark", "a  [ 3 4 ]\nb/c.wav  [ 0 -2e0 ]\n"),
        ("e.txt", "a  [\n  3 4 ]\nb/c.wav  [\n  0 -2 ]\n"),
        ("e.csv", "a,3,4\r\nb/c.wav,0,-2\r\n"),
        ("e.CSV", "id,x,y\na,3,4\nb/c.wav,0,-2\n"),
        ("e.csv", ",0,1\na,3,4\nb/c.wav,0,-2\n"),
        ("e.npz", {"a": np.array([[3, 4]]), "b/c.wav": np.array([0, -2], np.float16)}),
    ],
)
def test_every_format_gives_unit_vectors(tmp_path, name, content):
    found = read_embeddings(written(tmp_path / name, content))
    assert list(found) == ["a", "b/c.wav"]
    np.testing.assert_allclose(list(found.values()), [[0.6, 0.8], [0, -1]], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.ark", "a \0BFV \x04\x02\0\0\0", "binary"),
        ("e.ark", "a [ 1 2 ]\nb [ 1 2", "expected"),
        ("e.scp", "a x.ark:12\n", "expected"),
        ("e.ark", "a [\n1 2\n3 4 ]", "one row"),
        ("e.ark", "a [ 1 2 ]\na [ 1 3 ]", "twice"),
        ("e.csv", "a,1,2\nb,1,2,3", "3 numbers"),
        ("e.csv", "a,1,nan", "finite"),
        ("e.csv", "a,0,0", "all 0"),
        ("e.csv", "id,x,y", "no embedding"),
        ("e.npz", "not a zip", "not an .npz"),
        ("e.npz", {"a": np.array([{}, 1], object)}, "pickled"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_embeddings(written(tmp_path / name, content))


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["ark", "csv"]), st.text('ab[] \n,"019e-.', max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, suffix, text):
    try:
        found = read_embeddings(written(tmp_path_factory.getbasetemp() / f"e.{suffix}", text))
    except InputError:
        return
    np.testing.assert_allclose(np.linalg.norm(list(found.values()), axis=1), 1, atol=1e-5)
