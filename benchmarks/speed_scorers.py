"""Time our SVMs and mixtures against scikit-learn's: same inputs, same scores, one thread.

python benchmarks/speed_scorers.py
"""

import time
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from idiovox.scorers.mixture import Mixture, refine
from idiovox.scorers.ranks import RankTable
from idiovox.scorers.svm import Trainer, kernel_values

REPEATS = 3


def timed(job, repeats=REPEATS):
    """The least CPU time of several runs, so that compiling doesn't count, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def report(task, peer, ours, theirs, tolerance):
    (our_time, our_scores), (their_time, their_scores) = ours, theirs
    difference = np.abs(our_scores - their_scores).max() / np.abs(their_scores).max()
    assert difference < tolerance, f"{task}: the scores differ by {difference:.1e} of the largest"
    print(
        f"| {task} | {peer} | {their_time:.3f} | {our_time:.3f} "
        f"| {their_time / our_time:.1f}× | {difference:.0e} |",
        flush=True,
    )


def race_svms(rng, size, features, speakers):
    """Ranked counts with shared habits. Both sides compute their kernel values once, alike."""
    habits = rng.normal(size=(size + 2 * speakers, 30)) @ rng.normal(0, 0.08, (30, features))
    counts = rng.poisson(np.exp(habits + rng.normal(size=features)))
    frequencies = counts / counts.sum(axis=1, keepdims=True)
    vectors = RankTable.of(frequencies[:size]).ranks(frequencies)
    background, enrolments, tests = np.split(vectors, [size, size + speakers])
    cost = 1 / (background.astype(float) ** 2).sum(axis=1).mean()
    labels, weights = np.arange(size + 1) == size, {True: 500, False: 1}

    def kernels():
        pairs = [(background, background), (enrolments, background), (enrolments, enrolments)]
        pairs += [(tests, background), (tests, enrolments)]
        return [kernel_values(left, right, None) for left, right in pairs]

    def ours(gram, cross, own, test_background, test_own):
        trainer, scores = Trainer(gram, cost), []
        for row in range(speakers):
            negatives, positives, offset = trainer.train(cross[[row]], own[row, row, None, None])
            scores.append(test_background @ negatives + test_own[:, row] * positives + offset)
        return np.array(scores)

    def precomputed(gram, cross, own, test_background, test_own):
        matrix, scores = np.pad(gram, (0, 1)), []
        for row in range(speakers):
            matrix[-1] = matrix[:, -1] = np.append(cross[row], own[row, row])
            svc = SVC(C=cost, kernel="precomputed", class_weight=weights).fit(matrix, labels)
            dual = np.zeros(size + 1)
            dual[svc.support_] = svc.dual_coef_[0]
            values = test_background @ dual[:-1] + test_own[:, row] * dual[-1] + svc.intercept_
            scores.append(values / np.sqrt(dual @ matrix @ dual))
        return np.array(scores)

    def linear():
        svc = LinearSVC(C=cost, loss="hinge", class_weight=weights, random_state=0)
        return svc.fit(np.vstack([background, enrolments[:1]]), labels).decision_function(tests)

    task = f"{speakers} SVMs against {size:,} sides of {features:,} features, {speakers} tests"
    linear_time, _ = timed(linear, 1)
    peer = f"SVC, precomputed (LinearSVC: {linear_time:.2f} s a speaker)"
    whole = timed(lambda: ours(*kernels())), timed(lambda: precomputed(*kernels()))
    report(task, peer, *whole, 2e-3)  # SVC stops at 1e-3 of the margin
    values = kernels()
    solving = timed(lambda: ours(*values)), timed(lambda: precomputed(*values))
    report("the same, given the kernel values", "SVC, precomputed", *solving, 2e-3)


def race_mixtures(rng, components, features, count, speakers):
    """Both sides get the same float32 frames, and start EM from the same mixture."""
    centres = rng.normal(0, 0.6, (components, features))
    frames = centres[rng.integers(0, components, count)] + rng.normal(size=(count, features))
    frames, iterations = frames.astype(np.float32), 5
    weights = np.full(components, 1 / components, np.float32)
    start = Mixture(weights, centres.astype(np.float32), np.full(centres.shape, 2, np.float32))
    peer = GaussianMixture(
        components,
        covariance_type="diag",
        max_iter=iterations,
        tol=0,
        reg_covar=0,
        init_params="random_from_data",  # the cheapest; the given start replaces it
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    )
    test, shape = frames[:6000], f"{components:,} × {features}"
    our_time, mixture = timed(lambda: refine(start, frames, iterations, 0))
    their_time, _ = timed(lambda: peer.fit(frames), 2)
    ours, theirs = (our_time, mixture.log_likelihoods(test)), (their_time, peer.score_samples(test))
    task = f"train a {shape} mixture: {iterations} iterations, {count:,} frames"
    report(task, "GaussianMixture", ours, theirs, 1e-3)  # rounding builds up over the iterations

    ours = timed(lambda: mixture.log_likelihoods(frames))
    theirs = timed(lambda: peer.score_samples(frames))
    report(
        f"score {count:,} frames on all of its components", "GaussianMixture", ours, theirs, 1e-3
    )

    shifts = rng.normal(0, 0.05, (speakers, components, features)).astype(np.float32)

    peer.weights_, peer.means_ = mixture.weights, mixture.means
    peer.precisions_cholesky_ = mixture.variances**-0.5
    best = np.argsort(-peer.predict_proba(test), axis=1)[:, :5]

    def ratios(score):
        totals = []
        for shift in [0, *shifts]:
            peer.means_ = mixture.means + shift
            totals.append(score(test))
        return np.array(totals[1:]) - totals[0]

    def best_five(frames):
        shares = np.take_along_axis(peer.predict_proba(frames), best, axis=1).sum(axis=1)
        return np.mean(peer.score_samples(frames) + np.log(shares), dtype=float)

    # It has no shortlist: time its plain score, and take the best five from it off the clock.
    theirs = timed(lambda: ratios(peer.score), 1)[0], ratios(best_five)
    ours = timed(lambda: mixture.log_ratios(shifts, [test])[:, 0])
    task = f"score {speakers} speakers on {len(test):,} frames, best 5 components"
    report(task, "GaussianMixture, which must compute them all", ours, theirs, 1e-3)


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    rng = np.random.default_rng(0)
    print("| task | scikit-learn's way | its seconds | ours | speed-up | relative difference |")
    print("| --- | --- | --- | --- | --- | --- |")
    with threadpool_limits(1):
        race_svms(rng, size=300, features=10_000, speakers=200)
        race_svms(rng, size=1128, features=10_000, speakers=200)
        race_mixtures(rng, components=256, features=60, count=50_000, speakers=20)
        race_mixtures(rng, components=2048, features=39, count=60_000, speakers=20)


if __name__ == "__main__":
    main()
