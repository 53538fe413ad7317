"""DET and Tippett plots of columns of scores."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from idiovox.metrics.roc import threshold_curve
from idiovox.runtime.files import atomic_write
from idiovox.runtime.kinds import Kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DET_PERCENTS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 60)


def det_plot(columns: Mapping[str, np.ndarray], is_target: np.ndarray) -> "Figure":
    """Misses against false alarms, on axes where normal scores give straight lines."""
    from scipy.special import ndtri

    figure, axes = _canvas("False alarms (%)", "Misses (%)")
    curves = {}
    for name, scores in columns.items():
        roc = threshold_curve(scores, is_target)[1]
        misses, false_alarms = ndtri(np.clip(roc.error_rates(), 1e-9, 1 - 1e-9))
        label = f"{name} (EER {roc.hull().equal_error_rate():.1%})"
        (curves[label],) = axes.plot(false_alarms, misses)
    ticks = ndtri(np.array(DET_PERCENTS) / 100)
    limits = ticks[0], ticks[-1]
    axes.plot(limits, limits, ":", color="grey", linewidth=0.8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{percent:g}" for percent in DET_PERCENTS])
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    add_legend(figure, curves)
    return figure


def tippett_plot(columns: Mapping[str, np.ndarray], is_target: np.ndarray) -> "Figure":
    """For columns of natural-log likelihood ratios, the share of trials that reach each ratio."""
    figure, axes = _canvas("log₁₀ likelihood ratio", "Trials at or above the ratio (%)")
    axes.set_title("Solid: same speaker. Dashed: different speakers.", fontsize="medium")
    curves = {}
    for name, llrs in columns.items():
        levels, roc = threshold_curve(llrs, is_target)
        misses, false_alarms = roc.error_rates()
        edges = np.append(levels, levels[-1]) / np.log(10)
        (curves[name],) = axes.step(edges, 100 * (1 - misses))
        axes.step(edges, 100 * false_alarms, linestyle="--", color=curves[name].get_color())
    axes.axvline(0, color="grey", linewidth=0.8)
    add_legend(figure, curves)
    return figure


PLOTS = {"det.png": det_plot, "tippett.png": tippett_plot}


def save_plots(folder: Path, columns: Mapping[str, np.ndarray], is_target: np.ndarray) -> None:
    """Write det.png and tippett.png, without the columns that always abstain."""
    answering = {name: each for name, each in columns.items() if not np.isnan(each).all()}
    for name, plot in PLOTS.items():
        save_figure(folder / name, plot(answering, is_target))


def save_figure(path: Path, figure: "Figure") -> None:
    with atomic_write(path, replaces=[Kind.PICTURE]) as file:
        figure.savefig(file, format="png", dpi=150, bbox_inches="tight")


def _canvas(across: str, up: str) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 5), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.grid(alpha=0.3)
    return figure, axes


def add_legend(figure: "Figure", curves: Mapping[str, Any]) -> None:
    legend = figure.legend(curves.values(), curves, loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)  # the names are the user's
