"""Training of the dense networks that ship, for several targets with gaps."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from skqspr.encoders._network import scale_inputs
from skqspr.neural_network._graph._optimizer import FAST_TYPE

HIDDEN, BATCH, PEAK_RATE = (256, 192, 128), 512, 0.004
# The loss is the absolute error, rounded off within this many deviations.
ROUNDED = 0.03
# A column that hardly varies is not magnified beyond this.
LEAST_DEVIATION = 0.03


def scaling(X, Y, is_used=True):
    """Return a network without layers, which ignores the columns that are not used."""
    return {
        "x_mean": X.mean(axis=0, dtype=float).astype(np.float32),
        "x_weight": (is_used / X.std(axis=0).clip(LEAST_DEVIATION)).astype(np.float32),
        "y_mean": np.nanmean(Y, axis=0, dtype=float),
        "y_scale": np.nanstd(Y, axis=0, dtype=float),
    }


def train(scales, X, Y, odds, n_draws, *, weights=1.0, decay=0.02, seed=0):
    """Fit a network to the targets that each row has, drawing rows by their odds."""
    weights = torch.tensor(~np.isnan(Y) * weights, dtype=torch.float32)
    X = torch.tensor(scale_inputs(scales, X)).to(FAST_TYPE)
    Y = torch.tensor((Y - scales["y_mean"]) / scales["y_scale"]).float().nan_to_num()
    torch.manual_seed(seed)
    layers = [nn.Linear(*pair) for pair in pairwise([X.shape[1], *HIDDEN, Y.shape[1]])]
    network = nn.Sequential(*[m for layer in layers for m in (nn.SiLU(), layer)][1:])
    batches = np.random.default_rng(seed).choice(
        len(X), (n_draws // BATCH, BATCH), p=odds / odds.sum()
    )
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        PEAK_RATE,
        len(batches),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for rows in torch.tensor(batches):
        with torch.autocast("cpu", enabled=torch.bfloat16 == FAST_TYPE):
            outputs = network(X[rows]).float()
        errors = nn.functional.smooth_l1_loss(
            outputs, Y[rows], reduction="none", beta=ROUNDED
        )
        optimizer.zero_grad()
        (errors * weights[rows]).mean().backward()
        optimizer.step()
        schedule.step()
    network.requires_grad_(False)
    arrays = [(m.weight.T.contiguous().half().numpy(), m.bias.numpy()) for m in layers]
    return scales | {"layers": arrays}
