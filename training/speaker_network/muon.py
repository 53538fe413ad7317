"""The optimiser of the network's matrices."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum (Jordan et al. 2024), in float32: torch's own needs fast bfloat16."""

    def __init__(self, parameters: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(parameters, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        group = self.param_groups[0]
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            update = weights.grad.lerp(momentum.lerp_(weights.grad, 0.07), 0.93).flatten(1)
            update = update / (update.norm() + 1e-12)
            for _ in range(5):
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            size = 0.2 * max(update.shape) ** 0.5  # that of an AdamW step
            weights.mul_(1 - group["lr"] * group["decay"])
            weights.sub_(update.view(weights.shape), alpha=group["lr"] * size)
