"""Model files of earlier formats, brought up to the current one before they are unpacked."""

from collections.abc import Callable, Mapping
from typing import Any

Fields = dict[str, Any]

_MEASURES = {"clarity": "dynamic_range", "treble": "high_band_ratio", "bass": "low_band_ratio"}


def migrated(packed: Any, version: int) -> Any:
    return _rewritten(packed, _FROM_FORMAT_1) if version == 1 else packed


def _rewritten(packed: Any, changes: Mapping[str, Callable[[Fields], None]]) -> Any:
    """Change the fields of every object whose tag is in `changes`, innermost first."""
    if isinstance(packed, list):
        return [_rewritten(each, changes) for each in packed]
    if not isinstance(packed, dict):
        return packed
    packed = {key: _rewritten(each, changes) for key, each in packed.items()}
    if isinstance(tag := packed.get("class"), str) and tag in changes:
        changes[tag](packed["fields"])
    return packed


def _cosine(fields: Fields) -> None:
    fields["wccn"] = fields.pop("whitening")


def _calibration(fields: Fields) -> None:
    _combination(fields)
    fields["out_of_domain"] = fields.pop("novelty")


def _combination(fields: Fields) -> None:
    fields["measures"] = [_MEASURES.get(name, name) for name in fields["measures"]]


def _backend(fields: Fields) -> None:
    """Format 1 left the guards' settings to the code, which had these values."""
    calibrations = {
        name: each["fields"] for name, each in fields["calibrations"]["mapping"].items()
    }
    guards = [
        _packed("out-of-domain-guard", min_factor=0.02),
        _packed("shared-text-guard", same_text=0.5, voice_weight=0.5),
        _packed("wordless-guard", doubt=0.3),
        _packed("music-guard", shares=[0.1, 0.2]),
        _packed("copy-guard"),
        _packed("pool-guard"),
    ]
    if usual := {
        name: each["usual_channel"] for name, each in calibrations.items() if each["channel"]
    }:
        channel = calibrations[next(iter(usual))]["channel"]
        guards.append(
            _packed("shared-channel-guard", usual={"mapping": usual}, channel=channel, doubt=0.3)
        )
    if fields.pop("in_english", True):
        guards.append(_packed("language-guard", foreign_share=0.5, voice_weight=0.5))
    fields |= {"guards": guards, "bound": _packed("bound", ranges=fields.pop("bounds"))}


def _packed(tag: str, **fields: Any) -> Fields:
    return {"class": tag, "fields": fields}


_FROM_FORMAT_1 = {
    "backend": _backend,
    "fitted-cosine": _cosine,
    "calibration": _calibration,
    "combination": _combination,
}
