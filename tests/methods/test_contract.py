"""What the engine relies on from every method. A new spec is tested without a line being added here."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.build import build, build_learner
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.sharing import Memo, sharing
from cohortbench.metrics.ranking import auc
from cohortbench.models.packing import pack
from cohortbench.specs import REGISTRY
from cohortbench.specs.choices import choose
from tests.methods.tiny import every, installed, suited, tiny
from tests.support import make, mixed_table

AXES = ("selector", "classifier", "resampling")
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outcome(axis, name, table, **options):
    """Run a method as the engine does, check what it returns, and give that as arrays."""
    method = build(tiny(axis, name, **options))
    if axis == "classifier":
        scores = stages.fit_and_score(suited(table, name), method, table.x)
        assert scores.shape == (len(table),) and scores.dtype == np.float64 and np.isfinite(scores).all()
        assert not method.can("probabilities") or 0 <= scores.min() <= scores.max() <= 1
        return [scores]
    if axis == "resampling":
        rows = stages.resample(table, method, make("classifier", "logistic"))
        assert rows.width == table.width and (method.can("missing") or not rows.has_blanks)
        return [rows.x, rows.y, rows.row_weights]
    selection = stages.select(table, method)
    columns = selection.columns
    assert columns.dtype == np.int64 and columns.tolist() == sorted(set(columns) & set(range(table.width)))
    assert selection.scores is not None or not method.can("ranks")
    if selection.scores is not None:
        assert selection.scores.shape == (table.width,) and not np.isnan(selection.scores).any()
    json.dumps(dict(selection.details), allow_nan=False)
    x = stages.selected(impute(table)[1], selection).x
    assert np.isfinite(x).all()
    return [columns, x, *([] if selection.scores is None else [selection.scores])]


def same(first, second):
    return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(first, second, strict=True))


@every(*AXES)
@pytest.mark.parametrize("blanks", [0, 0.1])
def test_a_method_is_deterministic_and_writes_to_nothing_that_is_shared(axis, name, blanks):
    table = replace(mixed_table(60, blanks=blanks), groups=np.arange(60) // 2)
    digest, alone = replace(table).digest, outcome(axis, name, table)
    np.random.seed(1)
    with sharing(Memo(1 << 26)):
        assert same(outcome(axis, name, table), alone)
        # Logistic regression now reads, from the memo, the imputed and encoded rows that the method had.
        fresh = replace(mixed_table(60, blanks=blanks), groups=table.groups)
        shared = stages.fit_and_score(table, make("classifier", "logistic"), table.x)
    assert np.array_equal(shared, stages.fit_and_score(fresh, make("classifier", "logistic"), fresh.x))
    assert replace(table).digest == digest


def awkward_tables():
    table = mixed_table(60)
    flat, empty = table.x.copy(), table.x.copy()
    flat[:, [1, 4]] = [2, 0.1]
    empty[:, [2, 3, 5]] = np.nan
    empty[0] = np.nan
    yield "all nominal", table.columns(np.array([1, 2]))
    yield "one number", table.columns(np.array([0]))
    yield "one nominal column", table.columns(np.array([1]))
    yield "constant columns", replace(table, x=flat)
    yield "only constant columns", replace(table, x=np.ones_like(flat))
    yield "blank columns and a blank row", replace(table, x=empty)
    yield "unused levels", replace(table, levels=table.levels * 2)
    yield (
        "a single level",
        replace(table, x=table.x * [1, 0, 1, 1, 1, 1], levels=np.array([0, 1, 2, 0, 0, 0])),
    )
    yield "equal columns", table.columns(np.array([0, 0, 1, 1, 2, 2]))
    yield "huge and minute units", replace(table, x=table.x * [1e9, 1, 1, 1, 1e-9, 1] + [1e12, 0, 0, 0, 0, 0])
    yield "separable", table.relabelled(table.x[:, 0] > 0)
    yield "wide", mixed_table(16, noise=26, seed=1)
    for events in (2, 3, 5):
        yield f"{events} events", table.relabelled(np.arange(60) < events)
    yield "2 without the event", table.relabelled(np.arange(60) >= 2)


@every(*AXES)
def test_a_method_runs_on_awkward_tables_unless_it_needs_more_rows_than_columns(axis, name):
    tables = list(awkward_tables())
    # JAX compiles anew for each shape of table.
    for kind, table in tables[1::5] if REGISTRY[axis][name].extra else tables:
        try:
            outcome(axis, name, table)
        except Skip as reason:
            assert kind == "wide" and f"{len(table)} rows" in str(reason), kind
        except Exception as error:
            error.add_note(f"The table: {kind}")
            raise


def edge_values(option):
    """Each word that an option takes, its lowest value, and the highest of a share."""
    if option.kind == "flag":
        return [not option.default]
    lowest = [max(option.low, 1e-6) if option.low > 0 else option.low] if np.isfinite(option.low) else []
    return [*option.words, *lowest, *([1] if option.high == 1 else [])]


@every(*AXES)
def test_a_method_runs_at_the_edge_of_each_option(axis, name):
    spec, table = REGISTRY[axis][name], mixed_table(60, blanks=0.05)
    for key, option in {} if spec.extra else spec.options.items():
        for value in edge_values(option):
            try:
                outcome(axis, name, table, **{key: value})
            except Exception as error:
                error.add_note(f"The option: {key} = {value}")
                raise


@every(*AXES)
def test_with_one_event_a_method_runs_or_says_that_it_needs_more(axis, name):
    try:
        outcome(axis, name, mixed_table(60).relabelled(np.arange(60) == 7))
    except Skip as reason:
        assert "at least 2" in str(reason)


@every("classifier")
def test_a_classifier_learns_and_scores_each_row_by_itself(name):
    choice = tiny("classifier", name) if name == "cnn" else choose("classifier", name)
    test, model = (
        mixed_table(200, seed=1),
        stages.fit(suited(mixed_table(200 if name != "cnn" else 60), name), build(choice)),
    )
    x = test.x.copy()
    scores = model.score(x)
    assert np.array_equal(x, test.x) and (name in ("majority", "cnn") or auc(test.y, scores) > 0.7)
    assert model.score(x[7:8]) == pytest.approx(scores[7:8], abs=1e-5)


@every("classifier", outcome="binary")
def test_weights_are_honoured_or_refused(name):
    table, classifier = mixed_table(60), build(tiny("classifier", name))
    if name == "cart":
        table.x[:, [0, 3, 4, 5]] = 0  # a full tree shows weights only in leaves that it cannot split
    heavy = [replace(table, weights=np.where(table.y == outcome, 20.0, 1.0)) for outcome in (0, 1)]
    if classifier.can("weights"):
        low, high = (stages.fit(rows, classifier).score(mixed_table(60, seed=1).x).mean() for rows in heavy)
        assert high > low
    else:
        with pytest.raises(Skip, match="weights"):
            stages.fit(heavy[0], classifier)


@every("classifier", able="counts")
@pytest.mark.parametrize("blanks", [0, 0.1])
def test_counts_give_the_model_of_repeated_rows(name, blanks):
    table, counts = mixed_table(60, blanks=blanks), np.random.default_rng(0).integers(1, 4, 60)
    classifier, test = make("classifier", name), mixed_table(100, seed=1).x
    repeated = table.rows(np.repeat(np.arange(60), counts))
    expected = stages.fit_and_score(repeated, classifier, test)
    found = stages.fit_and_score(replace(table, weights=counts * 1.0, counted=True), classifier, test)
    # A classifier that draws at random need only agree as well as it does with itself under other seeds.
    chance = max(
        np.abs(stages.fit_and_score(replace(repeated, seed=seed), classifier, test) - expected).mean()
        for seed in (1, 2, 3)
    )
    assert np.abs(found - expected).mean() <= 1.5 * chance + (
        1e-6 if classifier.can("probabilities") else 5e-3
    )


@every("classifier", able="missing")
def test_only_a_classifier_that_declares_it_learns_from_where_blanks_are(name):
    def told_by_blanks(seed):
        table = mixed_table(200, seed=seed).relabelled(np.arange(200) % 2).columns(np.array([2, 4]))
        table.x[table.y == 1, 0] = np.nan
        return table

    classifier, train, test = build(tiny("classifier", name)), told_by_blanks(0), told_by_blanks(1)
    found = auc(test.y, classifier.fit(train).score(test.x))
    # Filling with the mode gives half of the information away: an AUC of 0.75.
    assert found > 0.95 if classifier.can("reads_blanks") else found < 0.85


@every("classifier")
def test_a_model_that_holds_patient_rows_declares_it(name):
    table, classifier = mixed_table(60).columns(np.array([0, 4, 5])), build(tiny("classifier", name))
    arrays = pack(stages.fit(suited(table, name), classifier))[1].values()
    # Scaling keeps the order of a column's values, which is enough to recognise it.
    order = np.argsort(table.x[:, 0])
    columns = [array.reshape(60, -1)[:, 0] for array in arrays if array.shape[:1] == (60,)]
    assert classifier.can("keeps_rows") or not any(np.array_equal(np.argsort(c), order) for c in columns)


@every("classifier")
def test_importance_and_out_of_bag_scores_have_the_shape_of_the_table(name):
    table, classifier = mixed_table(60), build(tiny("classifier", name))
    importance, held_out = classifier.importance(table), classifier.out_of_bag(table)
    assert importance is None or (importance.shape == (6,) and np.isfinite(importance).all())
    assert held_out is None or held_out.shape == (60,)


@pytest.fixture(scope="module")
def memo():
    return Memo(1 << 28)


@every("selector")
def test_every_combination_runs_on_a_table_with_blanks_or_is_skipped_with_a_true_reason(name, memo):
    table, test = mixed_table(60, blanks=0.08), mixed_table(20, blanks=0.08, seed=1).x
    specs = [spec for spec in REGISTRY["classifier"].values() if "binary" in spec.outcomes]
    classifiers = [spec.name for spec in specs if installed(spec) and (not spec.extra or name == "none")]
    with sharing(memo):
        selection = stages.select(table, build(tiny("selector", name)))
        if selection.projection is not None:
            imputer, table = impute(table)
            test = imputer.apply(test)
        train = stages.selected(table, selection)
        for classifier in classifiers:
            for resampling in REGISTRY["resampling"]:
                learner = build_learner(tiny("classifier", classifier), tiny("resampling", resampling))
                needs = {"class_weight": "weights", "threshold": "probabilities"}.get(resampling)
                if needs and not learner.can(needs):
                    with pytest.raises(Skip, match=needs):
                        _ = learner.cut, stages.fit(train, learner)
                else:
                    scores = stages.fit(train, learner).score(selection.apply(test))
                    assert np.isfinite([*scores, learner.cut]).all(), (classifier, resampling)
