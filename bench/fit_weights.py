"""Fits the weights that rank sentences and decide whether the sources cover a question.

It uses the tuning half of the questions alone, and rewrites crates/engine/src/find/weights.json.
Build again afterwards.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from harness import Setup
from questions import Json, Trial, half_absent, holds_answer, whole

ROOT = Path(__file__).resolve().parent.parent
Array = npt.NDArray[np.float64]
Explained = list[tuple[Json, Json]]

SENTENCE_BY_WORDS = [
    *("passage_words", "own_keywords", "related_words", "word_pairs", "spelling"),
    *("inherited", "refers_back", "expected"),
]
SENTENCE_BY_ENCODERS = ["passage_logit", "logit", "own_keywords", "spelling", "expected"]
COVER_BY_WORDS = ["passage_keywords", "related_words"]
COVER_BY_ENCODERS = ["passage_logit", "logit", "passage_cosine", "cosine"]

# Words alone tell a missing subject poorly, so they decline only what is plainly not there.
KEPT_BY_WORDS = 0.98
DECLINED_BY_ENCODERS = 0.992
# So far out in the tail, the quantile rests on a few questions. Declining a little more is cheap.
DECLINING_MARGIN = 0.75
SHRINKAGE = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds qa/")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/lazaret")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(args.binary.resolve(), args.data.resolve(), Path(scratch), 1)
        weights = {"words": fit_words(setup), "encoders": fit_encoders(setup)}
    (ROOT / "crates/engine/src/find/weights.json").write_text(json.dumps(weights, indent=2) + "\n")


def explain(setup: Setup, trials: Sequence[Trial], encoders: str) -> Explained:
    command, env = ["search", "--explain"], {"LAZARET_ENCODERS": encoders}
    return [
        pair
        for trial in trials
        for pair in zip(trial.questions, trial.replies(setup, command, env), strict=True)
    ]


def fit_words(setup: Setup) -> Json:
    sets = [whole(setup, name, "tuning") for name in ("xquad-en", "xquad-ru", "covidqa")]
    halved = [half_absent(setup, name, "tuning", 600) for name in ("squad2", "xquad-ru")]
    cover, covered, _ = fit_cover(explain(setup, halved, "off"), COVER_BY_WORDS)
    return {
        "sentence": fit_sentence(explain(setup, sets, "off"), SENTENCE_BY_WORDS),
        "cover": {**cover, "constant": -round(np.quantile(covered, 1 - KEPT_BY_WORDS), 2)},
    }


def fit_encoders(setup: Setup) -> Json:
    sets = [whole(setup, name, "tuning") for name in ("xquad-en", "covidqa")]
    halved = explain(setup, [half_absent(setup, "squad2", "tuning", 1500)], "english")
    cover, _, absent = fit_cover(halved, COVER_BY_ENCODERS)
    bar = np.quantile(absent, DECLINED_BY_ENCODERS) + DECLINING_MARGIN
    return {
        "sentence": fit_sentence(explain(setup, sets, "english"), SENTENCE_BY_ENCODERS),
        "cover": {**cover, "constant": -round(bar, 2)},
    }


def fit_sentence(explained: Explained, names: Sequence[str]) -> Json:
    """Maximises the chance that a softmax over a question's sentences picks one that answers."""
    rows, answers = [], []
    groups: list[int] = []
    for question, reply in explained:
        held = [holds_answer(sentence["text"], question) for sentence in reply["sentences"]]
        if any(held):
            rows += [
                [each["signals"].get(name, 0) for name in names] for each in reply["sentences"]
            ]
            answers += held
            groups += [groups[-1] + 1 if groups else 0] * len(held)
    signals, right, group = np.array(rows), np.array(answers, float), np.array(groups)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(signals @ weights)
        of_all, of_right = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = signals.T @ (odds / of_all[group] - odds * right / of_right[group])
        penalty = SHRINKAGE * weights @ weights
        return float(np.log(of_all / of_right).sum() + penalty), slope + 2 * SHRINKAGE * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def fit_cover(explained: Explained, names: Sequence[str]) -> tuple[Json, Array, Array]:
    """Weights, and their scores for the questions that are covered and for the others."""
    signals = np.array([[reply["cover"].get(name, 0) for name in names] for _, reply in explained])
    covered = np.array([bool(question["answers"]) for question, _ in explained])
    doubtful = np.array(["certain" not in reply["cover"] for _, reply in explained])
    model = LogisticRegression(C=100, max_iter=1000).fit(signals[doubtful], covered[doubtful])
    weights = model.coef_[0].round(2)
    scores = np.where(doubtful, signals @ weights, 100)
    return dict(zip(names, weights.tolist(), strict=True)), scores[covered], scores[~covered]


if __name__ == "__main__":
    main()
