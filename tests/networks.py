"""A tiny speaker network, and made-up speakers whom it can tell apart."""

import numpy as np
import onnx


def write_network(path, pooling="ReduceL2", shape="B, T, 80", **metadata):
    """Each band's spread over time: a poor embedding, with WeSpeaker's signature."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"""<ir_version: 8, opset_import: ["": 13]>
        tiny (float[{shape}] feats) => (float[B, D] embs) {{
            embs = {pooling}<axes = [1], keepdims = 0>(feats)
        }}"""
    onnx.helper.set_model_props(network := onnx.parser.parse_model(text), metadata)
    onnx.save(network, path)
    return path


def made_up_vector(name):
    speaker, session, _ = map(int, name.split("-"))
    own, noise = (
        np.random.default_rng(seed).normal(size=24) for seed in (speaker, [speaker, session, 1])
    )
    return own + 0.3 * noise


def made_up_samples(path):
    """Noise whose bands flutter by amounts that are the speaker's own."""
    depths = np.abs(made_up_vector(path.stem)).repeat(7)[:161]
    rng = np.random.default_rng(list(path.read_bytes()))
    levels = np.exp(depths * rng.choice([-1, 1], (1000, 1)))
    spectra = levels * np.exp(2j * np.pi * rng.random(levels.shape))
    return np.fft.irfft(spectra).ravel().astype(np.float32)
