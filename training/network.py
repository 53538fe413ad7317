"""The aligner's network, from the mel spectrum to phone states, and its training."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from idiovox.frontend.acoustic.spectrum import BANDS
from idiovox.phones import STATE_COUNT
from idiovox.runtime.progress import with_progress
from training.labels import UNLABELLED

BATCH, FRAMES = 24, 256
OUTER, INNER, BOTTLENECK = 128, 256, 48
PRIOR_POWER = 0.7


def layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (size - stride) // 2
    convolution = nn.Conv1d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU())


class Network(nn.Module):
    """A wide trunk at half the frame rate for context, and a narrow path at full rate for edges."""

    def __init__(self) -> None:
        super().__init__()
        self.front = layer(BANDS, OUTER, 5)
        self.down = layer(OUTER, INNER, 4, stride=2)
        self.trunk = nn.ModuleList(layer(INNER, INNER, 3, dilation=d) for d in (1, 2, 1, 3, 5, 1))
        self.up = nn.Conv1d(INNER, 2 * OUTER, 1)
        self.back = nn.Sequential(layer(OUTER, 192, 3), nn.Conv1d(192, BOTTLENECK, 1))
        self.states = nn.Conv1d(BOTTLENECK, STATE_COUNT, 1)

    def forward(self, spectrum: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, bands, an even number of frames) to the states' logits and the last layer."""
        fine = self.front(spectrum / 3)
        coarse = self.down(fine)
        for block in self.trunk:
            coarse = coarse + block(coarse)
        pairs = self.up(coarse).unflatten(1, (OUTER, 2))
        hidden = self.back(fine + pairs.transpose(2, 3).flatten(2))
        return self.states(hidden), hidden


class Exported(nn.Module):
    """What the product runs: (frames, bands) to scaled log-likelihoods and the last layer."""

    def __init__(self, network: Network, prior: np.ndarray) -> None:
        super().__init__()
        self.network = network
        self.log_prior = torch.tensor(PRIOR_POWER * np.log(prior), dtype=torch.float32)

    def forward(self, spectrum: Tensor) -> tuple[Tensor, Tensor]:
        logits, hidden = self.network(spectrum.T[None])
        return logits[0].T.log_softmax(1) - self.log_prior, hidden[0].T


def perturbed(spectra: Tensor) -> Tensor:
    """Cheap variety on top of the distorted copies: other vocal tracts, gains, and lost bands."""

    def smooth(knots: int, deviation: float) -> Tensor:
        curve = deviation * torch.randn(len(spectra), 1, knots)
        return functional.interpolate(curve, BANDS, mode="linear", align_corners=True).mT

    bands = torch.arange(BANDS)[:, None]
    source = bands + smooth(2, 1.3) + smooth(5, 0.7)
    spectra = torch.bmm((1 - (source.clamp(0, BANDS - 1) - bands.T).abs()).relu(), spectra)
    spectra = spectra * (1 + smooth(3, 0.08)) + smooth(2, 0.5) + smooth(8, 0.3)
    centre, width = (torch.rand(len(spectra), 1, 1) * top for top in (BANDS, 8))
    return spectra.masked_fill((bands - centre).abs() < width - 3, -2)


def train_network(examples: Sequence[tuple[np.ndarray, np.ndarray]], steps: int) -> bytes:
    """Learn from (channel-free spectrum, states) pairs, and return the network in ONNX form."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    lengths = np.array([len(labels) for _, labels in examples])
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.08)
    for _ in with_progress(range(steps), "Training the aligner", steps):
        # Stretching teaches other speaking rates.
        span = round(FRAMES * np.exp(rng.uniform(-0.15, 0.25)))
        frames = np.arange(FRAMES) * span // FRAMES if rng.random() < 0.5 else np.arange(FRAMES)
        chosen = rng.choice(len(examples), BATCH, p=lengths / lengths.sum())
        picks = [(*examples[i], frames + rng.integers(lengths[i] - frames[-1])) for i in chosen]
        spectra = torch.tensor(np.stack([spectrum[at] for spectrum, _, at in picks])).float().mT
        states = torch.tensor(np.stack([labels[at] for _, labels, at in picks])).long()
        inputs = perturbed(spectra)
        with torch.autocast("cpu"):
            logits, _ = network(inputs)
        loss = functional.cross_entropy(logits.float(), states, ignore_index=UNLABELLED)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    counts = sum(np.bincount(labels[labels >= 0], minlength=STATE_COUNT) for _, labels in examples)
    return export(Exported(network, (counts + 1) / np.sum(counts)).eval())


def export(network: Exported) -> bytes:
    file = io.BytesIO()
    names = ["spectrum", "likelihoods", "hidden"]
    torch.onnx.export(
        network,
        (torch.zeros(FRAMES, BANDS),),
        file,
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes={name: {0: "frames"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    return file.getvalue()
