"""`evaluate` and `fuse` as a user would assemble them from pandas and scikit-learn.

python -m benchmarks.speed_assembled evaluate SCORES TRIALS
python -m benchmarks.speed_assembled fuse OUTPUT TRIALS TRAIN_1 TRAIN_2 SCORES_1 SCORES_2
"""

import sys

import numpy as np
import pandas as pd

IDS = ["enroll", "test"]


def read(path: str, column: str) -> pd.DataFrame:
    return pd.read_csv(path, sep=" ", names=[*IDS, column])


def figures(llrs: np.ndarray, is_target: np.ndarray, weights: np.ndarray) -> list[float]:
    """EER, minimum DCF, Cllr and minimum Cllr."""
    from sklearn.isotonic import IsotonicRegression
    from sklearn.metrics import roc_curve

    weights = weights / np.where(is_target, weights @ is_target, weights @ ~is_target) / 2
    false_alarms, hits, _ = roc_curve(is_target, llrs, sample_weight=weights)
    best = IsotonicRegression().fit_transform(llrs, is_target, sample_weight=weights)
    return [
        false_alarms[np.abs(1 - hits - false_alarms).argmin()],
        (1 - hits + 9.9 * false_alarms).min(),
        weights @ np.logaddexp(0, np.where(is_target, -llrs, llrs)) / np.log(2),
        -weights @ np.log2(np.where(is_target, best, 1 - best).clip(1e-12)),
    ]


def evaluate(scores: str, trials: str) -> None:
    """As many resamples of speakers as idiovox draws. An id is SPEAKER-RECORDING."""
    table = read(trials, "label").merge(read(scores, "score"), on=IDS)
    llrs, is_target = table["score"].to_numpy(), (table["label"] == "target").to_numpy()
    numbers, ids = pd.factorize(pd.concat([table["enroll"], table["test"]]))
    speakers, names = pd.factorize(ids.str.partition("-").get_level_values(0))
    first, second = speakers[numbers].reshape(2, -1)
    rng, rows = np.random.default_rng(0), []
    for _ in range(200 if len(table) > 100_000 else 1000):
        drawn = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        weights = drawn[first] * np.where(is_target, 1.0, drawn[second])
        rows.append(figures(llrs[weights > 0], is_target[weights > 0], weights[weights > 0]))
    print(figures(llrs, is_target, np.ones(len(llrs))), np.percentile(rows, [2.5, 97.5], axis=0))


def fuse(output: str, trials: str, *files: str) -> None:
    """It writes the columns that idiovox does: the fusion, and each system calibrated."""
    from sklearn.linear_model import LogisticRegression

    train, table = (read(a, "a").merge(read(b, "b"), on=IDS) for a, b in (files[:2], files[2:]))
    train, fused = read(trials, "label").merge(train, on=IDS), table[IDS].copy()
    for name, columns in {"overall": ["a", "b"], "a": ["a"], "b": ["b"]}.items():
        model = LogisticRegression(class_weight="balanced")
        model.fit(train[columns], train["label"] == "target")
        fused[name] = model.decision_function(table[columns])
    fused.to_csv(output, sep="\t", index=False)


if __name__ == "__main__":
    {"evaluate": evaluate, "fuse": fuse}[sys.argv[1]](*sys.argv[2:])
