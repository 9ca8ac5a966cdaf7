from dataclasses import replace

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier as LibraryNeighbours

from reportgen.fitting.estimators import Estimator
from reportgen.fitting.fit import fit_all
from reportgen.fitting.fold import Matrices
from reportgen.fitting.outputs import declared
from reportgen.fitting.pipeline import Apply, Input
from reportgen.fitting.shortcuts import forest, kernel, registry
from tests.fitting.shortcuts.folds import WEIGHTS, any_form, held_to_plain, pick, random_features, random_fold


class KNeighborsClassifier(LibraryNeighbours):
    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def cases(count):
    for seed in range(count):
        random = np.random.default_rng(seed)
        yield random, random_fold(random, pick(random, 2, 2, 3, 4))


def plain_case(form=np.array):
    random = np.random.default_rng(0)
    fold = random_fold(random, 2)
    fold = replace(
        fold,
        train=np.arange(30),
        test=np.arange(30, 48),
        truth=np.arange(30) % 2,
        outputs=declared(["predicted", "score"]),
    )
    return fold, Matrices(form(random.normal(size=(30, 3))), form(random.normal(size=(18, 3))))


def test_a_forests_first_trees_are_the_smaller_forest(monkeypatch):
    monkeypatch.setattr(forest, "MANY_TREES", 6)
    for random, fold in cases(150):
        name = pick(random, "RandomForestClassifier", "ExtraTreesClassifier")
        fixed = {"class_weight": pick(random, None, None, *WEIGHTS, "balanced_subsample")}
        fixed |= pick(
            random, {}, {"max_depth": 2}, {"bootstrap": True, "max_samples": 0.7}, {"bootstrap": False}
        )
        fixed |= pick(
            random,
            {},
            {"criterion": "entropy", "max_features": None},
            {"min_samples_leaf": 2, "random_state": 9},
            {"min_samples_split": 7, "min_impurity_decrease": 0.01},
            pick(random, {"min_samples_leaf": 0.1}, {"ccp_alpha": 0.02}, {"max_leaf_nodes": 4}),
        )
        family = [Estimator.of(name, n_estimators=trees, **fixed) for trees in (2, 6, 1)]
        assert held_to_plain(fold, family, random_features(random, fold, any_form(random))) == family


@pytest.mark.parametrize("agrees", [True, False])
def test_trees_are_grown_apart_only_if_the_first_agrees_with_scikit_learns(agrees, monkeypatch):
    fold, given = plain_case()
    if not agrees:
        monkeypatch.setattr(
            forest, "_regrown", lambda tree, _, train, labels: iter([tree.fit(train, labels)])
        )
    estimator = Estimator.of("RandomForestClassifier", n_estimators=30)
    assert held_to_plain(fold, [estimator], given)
    trees = list(forest._trees(fold.build(estimator), 30, np.float32(given.train), fold.truth))
    is_known = sklearn.__version__.startswith(forest.BUILDER_VERSIONS)
    assert len(set(trees)) == (2 if agrees and is_known else 30)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_gaps_take_the_plain_path(form):
    fold, given = plain_case(form)
    given.test[0, 0] = np.nan
    names = "RandomForestClassifier", "KNeighborsClassifier"
    estimators = [Estimator.of("SVC", kernel="linear"), *map(Estimator.of, names)]
    assert not registry.fit(fold, estimators, given)


def test_counts_serve_an_svc_as_they_do_on_the_plain_path():
    fold, given = plain_case(lambda values: sparse.csr_matrix((values * 3).astype(int))[:, ::-1])
    assert held_to_plain(fold, [Estimator.of("SVC")], given, tolerance=1e-11)


def test_one_neighbour_query_serves_every_k_but_for_ties():
    taken = []
    for random, fold in cases(120):
        metric = pick(random, "minkowski", "minkowski", "manhattan", "cosine")
        family = [
            Estimator.of("KNeighborsClassifier", n_neighbors=k, metric=metric) for k in (1, 2, 7, 4, 20, 99)
        ]
        taken.append(len(held_to_plain(fold, family, random_features(random, fold, any_form(random)))))
    assert {1, 4} <= set(taken)  # only the largest k where there are ties, and all where there are none


def test_a_sparse_svc_equals_libsvms_own_kernel(monkeypatch):
    monkeypatch.setattr(kernel, "BLOCK", 200)
    taken = set()
    for random, fold in cases(120):
        name, gamma = pick(random, "linear", "rbf"), pick(random, "scale", "auto", 0.3)
        fixed = {"kernel": name, "gamma": gamma, "class_weight": pick(random, *WEIGHTS)}
        family = [Estimator.of("SVC", C=cost, **fixed) for cost in (0.1, 10)]
        quick = held_to_plain(fold, family, random_features(random, fold, sparse.csr_matrix), tolerance=1e-11)
        assert quick == family or name == "rbf"
        taken |= {(name, len(fold.target.classes))} if quick else set()
    assert len(taken) == 6


@pytest.mark.parametrize(
    "estimator",
    [
        Estimator.of("SVC", kernel="poly", class_weight="balanced"),
        Estimator.of("SVC", kernel="linear"),
        Estimator.of("NuSVC", nu=0.3),
        Estimator.of("AdaBoostClassifier", n_estimators=2),
        Estimator.of("HistGradientBoostingClassifier", max_iter=2),
    ],
    ids=repr,
)
def test_the_sign_of_the_margin_is_the_prediction(estimator):
    taken = [held_to_plain(fold, [estimator], random_features(random, fold)) for random, fold in cases(20)]
    assert [estimator] in taken


def test_an_svc_leaves_the_shared_matrix_unsorted():
    fold, given = plain_case(lambda values: sparse.csr_matrix(values)[:, ::-1])
    before = given.train.indices.copy()
    assert held_to_plain(fold, [Estimator.of("SVC")], given, tolerance=1e-11)
    assert before[:3].tolist() == [2, 1, 0] and (given.train.indices == before).all()


def test_a_kernel_too_large_to_hold_is_not_made(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_ROWS", 29)
    fold, given = plain_case(sparse.csr_matrix)
    assert not list(kernel.fit(fold, [fold.build(Estimator.of("SVC"))], given))


@pytest.mark.parametrize(
    "estimator",
    [
        Estimator.of("KNeighborsClassifier", weights="distance"),
        Estimator.of("RandomForestClassifier", oob_score=True, bootstrap=False),
        Estimator.of("SVC", gamma=-1),
    ],
    ids=repr,
)
def test_shortcuts_decline_when_in_doubt(estimator):
    fold, given = plain_case()
    assert not registry.fit(fold, [estimator], given)


def test_a_users_class_of_the_same_name_is_left_alone(monkeypatch):
    fold, given = plain_case()
    monkeypatch.setattr(Estimator, "type", KNeighborsClassifier)
    assert not registry.fit(fold, [Estimator("mine.KNeighborsClassifier", "{}")], given)


def test_a_bad_value_fails_alone_and_leaves_the_others_scores_as_they_were():
    fold, given = plain_case(sparse.csr_matrix)
    good, bad = (Apply(Estimator.of("SVC", C=cost), Input("matrix")) for cost in (2, -1))
    fold.memo[Input("matrix")] = given
    fits = fit_all(fold, [bad, good])
    assert fits[bad].failure == "SVC: InvalidParameterError"
    alone = registry.fit(fold, [good.estimator], given)[good.estimator]
    np.testing.assert_array_equal(fits[good].outputs["score"], alone.outputs["score"])
