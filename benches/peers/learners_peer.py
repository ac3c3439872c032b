"""scikit-learn's and LightGBM's learners, with settings like ours, on one thread.

Usage: learners_peer.py JOB TABLE   JOB is `learners` or `outliers`, and TABLE is the JSON file that
benches/learners.rs wrote. Prints a JSON list of each peer's CPU seconds and predictions.
"""

import json
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, IsolationForest, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
Predict = Callable[[Array], Array]
Fit = Callable[[Array, Array], Predict]
Result = dict[str, object]


@dataclass
class Table:
    """A nominal value is its index. A fold is its training rows and its test rows."""

    values: Array
    nominal: list[int]
    labels: Array
    classes: int
    timed_folds: list[list[list[int]]]
    scored_folds: list[list[list[int]]]

    def scaled(self, scaler: MinMaxScaler | StandardScaler) -> Array:
        """Centred, with an input for each nominal value."""
        one_hot = (OneHotEncoder(sparse_output=False), self.nominal)
        inputs = make_column_transformer(one_hot, remainder=scaler).fit_transform(self.values)
        return np.ascontiguousarray(inputs - inputs.mean(axis=0), np.float32)


def read(path: Path) -> Table:
    table = json.loads(path.read_text())
    arrays = {"values": np.array(table["values"]).T, "labels": np.array(table["labels"])}
    return Table(**table | arrays)


def estimator(make: Callable[..., Any], **settings: object) -> Fit:
    return lambda inputs, labels: make(**settings).fit(inputs, labels).predict


def tree(inputs: Array, labels: Array) -> Predict:
    model = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=1)
    return partial(model.fit(inputs, labels, check_input=False).predict, check_input=False)


def light_gbm(table: Table, inputs: Array, labels: Array) -> Predict:
    many = {"objective": "multiclass", "num_class": table.classes}
    settings = (many if table.classes > 2 else {"objective": "binary"}) | {
        "learning_rate": 0.08,
        "max_depth": 4,
        "num_leaves": 16,
        "min_data_in_leaf": 5,
        "lambda_l2": 1.0,
        "bagging_fraction": 0.7,
        "bagging_freq": 1,
        "feature_fraction_bynode": 0.4,
        "max_cat_to_onehot": 255,
        "force_row_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    data = lightgbm.Dataset(inputs, labels, categorical_feature=table.nominal)
    model = lightgbm.train(settings, data, num_boost_round=100, keep_training_booster=True)
    if table.classes > 2:
        return lambda rows: model.predict(rows).argmax(axis=1)
    return lambda rows: (model.predict(rows) > 0.5).astype(int)


def network(classes: int, inputs: Array, labels: Array) -> Predict:
    """As many units and steps as src/learn/learners/network.rs takes."""
    rows, width = inputs.shape
    epochs = max(30, round(1000 / math.ceil(rows / 16)))
    model = MLPClassifier(
        [min(max((width + classes) // 2, 4), 24)],
        activation="logistic",
        batch_size=16,
        # Our rate falls from twice this to nothing.
        learning_rate_init=0.015,
        alpha=0.05 * 16 / rows,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=1,
    )
    return model.fit(inputs, labels).predict


def peers(table: Table) -> Iterator[tuple[str, str, Array, Fit]]:
    """Our learner's name, the peer's, its inputs in the form that it is quickest on, and it."""
    by_column = np.asfortranarray(table.values, np.float32)
    standard = table.scaled(StandardScaler())
    tried = math.ceil(math.sqrt(table.values.shape[1]))
    forest = estimator(RandomForestClassifier, max_features=tried, random_state=1)
    boosting = estimator(
        HistGradientBoostingClassifier,
        learning_rate=0.08,
        max_depth=4,
        min_samples_leaf=5,
        l2_regularization=1.0,
        max_features=0.4,
        categorical_features=table.nominal or None,
        early_stopping=False,
        random_state=1,
    )
    yield "c45", "DecisionTree", by_column, tree
    yield "naive-bayes", "GaussianNB", by_column, estimator(GaussianNB)
    yield "forest", "RandomForest", by_column, forest
    two_classes_only = ["liblinear"] if table.classes == 2 else []
    for solver in ["lbfgs", "newton-cg", "newton-cholesky", *two_classes_only]:
        yield "logistic", solver, standard, estimator(LogisticRegression, solver=solver)
    yield "network", "MLP", table.scaled(MinMaxScaler()), partial(network, table.classes)
    yield "boosting", "LightGBM", by_column, partial(light_gbm, table)
    yield "boosting", "HistGradientBoosting", table.values, boosting


def best(work: Callable[[], object]) -> float:
    """The least CPU seconds of at least two runs, so that one is warm."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.3:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def dealt(inputs: Array, labels: Array, folds: list[list[list[int]]]) -> list[tuple[Array, ...]]:
    return [(inputs[training], labels[training], inputs[test]) for training, test in folds]


def cross_validate(fit: Fit, folds: list[tuple[Array, ...]]) -> list[list[int]]:
    return [fit(training, labels)(test).tolist() for training, labels, test in folds]


def learners(table: Table) -> Iterator[Result]:
    for learner, name, inputs, fit in peers(table):
        seconds = best(partial(fit, inputs, table.labels))
        classes = cross_validate(fit, dealt(inputs, table.labels, table.scored_folds))
        yield {"work": learner, "name": name, "seconds": seconds, "classes": classes}
    folds = dealt(table.values.astype(np.float32), table.labels, table.timed_folds)
    seconds = best(partial(cross_validate, tree, folds))
    yield {"work": "folds", "name": "DecisionTree", "seconds": seconds}


def outliers(table: Table) -> Iterator[Result]:
    rows = np.ascontiguousarray(table.values, np.float32)
    seconds = best(lambda: IsolationForest(random_state=1).fit(rows).score_samples(rows).argsort())
    yield {"work": "outliers", "name": "IsolationForest", "seconds": seconds}


if __name__ == "__main__":
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    warnings.simplefilter("ignore", ConvergenceWarning)
    job = {"learners": learners, "outliers": outliers}[sys.argv[1]]
    with threadpool_limits(1):
        print(json.dumps(list(job(read(Path(sys.argv[2]))))))
