"""The experiments of both papers, on any labelled corpus."""

from idiovox.studies.experiments.results import Figures, Result
from idiovox.studies.experiments.running import EXPERIMENTS, run_experiment

__all__ = ["EXPERIMENTS", "Figures", "Result", "run_experiment"]
