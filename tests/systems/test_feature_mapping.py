import numpy as np
import pytest

from idiovox.systems.base import ConversationSide
from idiovox.systems.feature_mapping import FeatureMappingSettings

SOUNDS = np.array([[-10, 0], [10, 0]])
SETTINGS = FeatureMappingSettings(channels=2, components=2)


def record(seed, channel):
    """Two sounds, which the second channel moves in opposite ways."""
    rng = np.random.default_rng(seed)
    sounds = np.arange(600) % 2
    moved = SOUNDS + channel * np.array([[0, 2], [0, -2]])
    return (moved[sounds] + rng.normal(size=(600, 2))).astype(np.float32)


def corpus(label=None, speakers=12):
    sides = [
        ConversationSide(
            None, f"s{n % speakers}", str(n), 6, 0, **({label: str(n % 2)} if label else {})
        )
        for n in range(12)
    ]
    return sides, [record(n, n % 2) for n in range(12)]


@pytest.mark.parametrize("label", ["channel_label", "condition", None])
def test_mapping_removes_the_channel(label):
    mapping = SETTINGS.fit(*corpus(label))
    plain, moved = record(99, 0), record(99, 1)
    assert mapping.channel(plain) != mapping.channel(moved)
    assert np.abs(mapping.apply(plain) - mapping.apply(moved)).mean() < 0.05
    assert np.abs(plain - moved).mean() > 0.9


def test_labels_win_over_clusters():
    sides, frames = corpus("condition")
    mapping = SETTINGS.fit(sides, frames[::2] + frames[1::2])  # now each label has both channels
    first, second = mapping.channels
    assert np.abs(first.means - second.means).max() < 0.2


def test_channels_of_too_few_speakers_are_not_modelled():
    assert SETTINGS.fit(*corpus("channel_label", speakers=4)) is None
