"""What a feature is called: its subtype in the paper's figure 7, and a phonetician's name."""

from idiovox.systems.prosody.features import Feature

SUBTYPES = ("D1", "D2", "D3", "E1", "E2", "E3", "P1", "P2", "P3", "P4", "P5", "P6")
PAUSING = "pausing"

_DURATION = {
    "syllable": ("D1", "syllable length"),
    "nucleus": ("D2", "vowel length"),
    "onset and nucleus": ("D2", "length of onset and vowel"),
    "nucleus and coda": ("D2", "length of the rhyme"),
    "onset": ("D3", "length of opening consonants"),
    "coda": ("D3", "length of closing consonants"),
}
_CONTOUR = (  # measures, then the subtype and name for pitch and for energy
    (("maximum",), ("P1", "pitch peaks"), ("E1", "loudness peaks")),
    (("mean",), ("P1", "pitch of syllables"), ("E1", "loudness of syllables")),
    (("minimum",), ("P1", "pitch troughs"), ("E1", "loudness troughs")),
    (("range",), ("P1", "size of pitch movements"), ("E1", "size of loudness changes")),
    (
        ("mean slope", "steepest rise", "steepest fall"),
        ("P2", "speed of pitch movements"),
        ("E2", "speed of loudness changes"),
    ),
    (
        ("first slope", "last slope", "first slope frames", "last slope frames"),
        ("P3", "pitch at syllable edges"),
        ("E2", "attack and decay of loudness"),
    ),
    (
        ("rising frames", "falling frames", "fall-rise changes", "pattern"),
        ("P5", "rise and fall of pitch"),
        ("E3", "rise and fall of loudness"),
    ),
    (("halved frames", "doubled frames"), ("P4", "creak and octave jumps")),
    (("voiced frames",), ("P6", "share of voicing")),
)
_BY_MEASURE = {
    (kind, measure): description
    for measures, *descriptions in _CONTOUR
    for kind, description in zip(("pitch", "energy"), descriptions, strict=False)
    for measure in measures
}


def _describe(feature: Feature) -> tuple[str, ...]:
    if feature.type == "duration":
        return _DURATION[feature.region]
    return _BY_MEASURE[feature.type, feature.measure]


def subtype(feature: Feature) -> str:
    return _describe(feature)[0]


def family(feature: Feature) -> str:
    return "pitch height" if feature.follows_absolute_pitch else _describe(feature)[1]
