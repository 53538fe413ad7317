"""Training the speaker network on spliced crops, with an additive margin."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from idiovox.augmentation.seeds import Random
from idiovox.frontend.acoustic.spectrum import BANDS, FLOOR
from idiovox.runtime.progress import with_progress
from training.speaker_network.muon import Muon
from training.speaker_network.network import DIMENSIONS, Network, export
from training.speaker_network.spectra import Spectra, make_spectra

BATCH, FRAMES = 96, 120
LONG_FROM = 0.88  # of a cycle; then crops double in length, to be more like real recordings
LEVEL_FRAMES = 40  # drawn from outside a crop, to estimate the recording's mean
RATE, DECAY = 4e-3, 0.15
SCALE, MARGIN = 30.0, 0.2
CHECKPOINT_STEPS = 100


class Cycle(NamedTuple):
    """One rise and fall of the learning rate."""

    steps: int
    echo_share: float  # of the crops, which get an imitated room on top of their own
    evenness: float  # 1 hears every speaker equally often, and 0 every copy


CYCLES = Cycle(4400, 0, 1), Cycle(9000, 0.3, 0.5)


def train_speaker_network(data: Path, folder: Path) -> bytes:
    """The network in ONNX form. `folder` keeps the spectra and a checkpoint, to resume from."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (saved := folder / "spectra.npz").exists():
        np.savez(unfinished := folder / "partial.npz", **vars(make_spectra(data)))
        unfinished.replace(saved)
    with np.load(saved) as arrays:
        spectra = Spectra(**arrays)
    return export(_train(spectra, folder / "checkpoint.pt"))


def crops(spectra: Spectra, chosen: np.ndarray, frames: int, rng: Random) -> Tensor:
    """Three pieces of each copy at a random tempo, then LEVEL_FRAMES from anywhere in it."""
    count, lengths = len(chosen), spectra.lengths[chosen, None]
    times = np.arange(frames)
    piece = (times[:, None] >= rng.integers(frames, size=(count, 1, 2))).sum(axis=2)
    at = np.take_along_axis(rng.integers(lengths, size=(count, 3)), piece, 1)
    at += (times * np.exp(rng.uniform(-0.15, 0.15, (count, 1)))).astype(int)
    at = np.c_[at % lengths, rng.integers(lengths, size=(count, LEVEL_FRAMES))]
    starts = spectra.lengths.cumsum()[chosen, None] - lengths
    return torch.from_numpy(spectra.frames[starts + at]).float()


def with_echo(power: Tensor, share: float) -> Tensor:
    """Smear some crops over time, as a room with a reverberation time of 0.2 to 2.5 s would."""
    rows = torch.nonzero(torch.rand(len(power)) < share)[:, 0]
    times = torch.arange(power.shape[1] - LEVEL_FRAMES)
    lags = (times[:, None] - times) % len(times)
    decay_frames = 20 * 12.5 ** torch.rand(len(rows), 1)
    tails = 1e-6 ** (times / decay_frames)
    crops, others = power[rows, :-LEVEL_FRAMES], power[rows, -LEVEL_FRAMES:]
    tail = (tails / tails.sum(1, keepdim=True))[:, lags] @ crops
    # The phases of reflections are random, so the tail's power flutters.
    tail *= (0.5 * torch.randn(tail.shape)).exp()
    wet = torch.rand(len(rows), 1, 1)
    power[rows, :-LEVEL_FRAMES] = torch.lerp(crops, tail, wet)
    power[rows, -LEVEL_FRAMES:] = torch.lerp(others, tail[:, :LEVEL_FRAMES], wet)
    return power


def perturbed(spectra: Tensor, noise: np.ndarray, echo_share: float, rng: Random) -> Tensor:
    """Cheap variety on top of the copies, and the subtraction of each band's mean."""
    count, length, _ = spectra.shape

    def uniform(low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(count, 1, 1)

    def smooth(knots: int, deviation: float) -> Tensor:
        curve = deviation * torch.randn(count, 1, knots)
        return functional.interpolate(curve, BANDS, mode="linear", align_corners=True)

    def sometimes(share: float) -> Tensor:
        return uniform(0, 1) < share

    bands = torch.arange(BANDS)
    at = rng.integers(len(noise) - length, size=(count, 1)) + np.arange(length)
    background = torch.from_numpy(noise[at]).float().add_(smooth(6, 1.0) - uniform(2, 8)).exp_()
    power = with_echo(spectra.exp_(), echo_share).addcmul_(background, sometimes(0.5).float())
    lost = (bands - uniform(42, 62)).relu() * uniform(0.5, 4) * sometimes(0.3)
    lost += (uniform(0, 7) - bands).relu() * uniform(0.5, 2) * sometimes(0.3)
    spectra = power.mul_((smooth(8, 0.7) - lost.clamp(max=25)).exp()).add_(FLOOR).log_()
    spectra, others = spectra[:, :-LEVEL_FRAMES], spectra[:, -LEVEL_FRAMES:]
    # The exact mean of a recording would be a fingerprint of it, so use a rough one.
    mean = torch.lerp(others.mean(1, keepdim=True), spectra.mean(1, keepdim=True), uniform(0.2, 1))
    kept = ((bands - uniform(0, BANDS)).abs() > uniform(-2, 4)).float()
    return (spectra - mean).mul_(kept * (1 + smooth(4, 0.06)))


def margin_loss(vectors: Tensor, centres: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Softmax over cosines, with an additive margin against the true speaker."""
    logits = SCALE * functional.normalize(vectors) @ functional.normalize(centres).T
    logits.scatter_add_(1, labels[:, None], torch.full((len(labels), 1), -SCALE * margin))
    return functional.cross_entropy(logits, labels)


def _train(spectra: Spectra, checkpoint: Path) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Network().to(memory_format=torch.channels_last)
    centres = nn.Embedding(int(spectra.labels.max()) + 1, DIMENSIONS)
    nn.init.normal_(centres.weight, std=0.05)
    matrices, others = [], [centres.weight]
    for weights in network.parameters():
        (matrices if weights.ndim in (2, 4) and len(weights) > 1 else others).append(weights)
    muon, adam = (
        Muon(matrices, RATE, DECAY),
        torch.optim.AdamW(others, RATE, weight_decay=0.05, fused=True),
    )
    parts = {"network": network, "centres": centres, "muon": muon, "adam": adam}
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        done = state["step"]
        for name, part in parts.items():
            part.load_state_dict(state[name])

    plan = [(cycle, within) for cycle in CYCLES for within in range(1, cycle.steps + 1)][done:]
    copies = np.bincount(spectra.labels)[spectra.labels].astype(float)
    for step, (cycle, within) in enumerate(with_progress(plan, "Training", len(plan)), done + 1):
        # Seeding each step makes a resumed run the same as an unbroken one.
        rng = np.random.default_rng(step)
        torch.manual_seed(step)
        progress, chances = within / cycle.steps, copies**-cycle.evenness
        stretch = 2 if progress > LONG_FROM else 1
        chosen = rng.choice(len(chances), BATCH // stretch, p=chances / chances.sum())
        cropped = crops(spectra, chosen, FRAMES * stretch, rng)
        inputs = perturbed(cropped, spectra.noise, cycle.echo_share, rng)
        labels = torch.from_numpy(spectra.labels[chosen])
        margin = MARGIN * float(np.clip((step / CYCLES[0].steps - 0.1) / 0.3, 0, 1))
        loss = margin_loss(network.train()(inputs), centres.weight, labels, margin)
        loss.backward()
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = RATE * min(within / 60, 1, (1.005 - progress) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        if step % CHECKPOINT_STEPS == 0:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"step": step}, unfinished := checkpoint.with_suffix(".partial"))
            unfinished.replace(checkpoint)
    return network
