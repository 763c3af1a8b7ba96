import warnings

import numpy as np
import pandas as pd
import pytest

import cohortbench
from cohortbench.errors import UserError
from cohortbench.estimators.frames import Header


def test_each_dtype_gets_its_kind_and_categories_keep_their_order_and_unused_levels(patients):
    x = patients[0]
    header = Header.of(x)
    assert header.levels.tolist() == [0, 4, 2, 0, 0, 0, 3, 2, 0, 0]
    assert list(x.columns[header.ordinal]) == ["killip"]
    assert list(header.categories[1]) == ["west", "east", "north", "unused"]
    assert np.array_equal(np.isnan(header.coded(x)), x.isna())
    pd.testing.assert_frame_equal(header.decoded(header.coded(x), x), x.reset_index(drop=True))


def test_new_rows_are_matched_by_column_name_and_by_level_whatever_their_dtypes(patients):
    x, y = patients
    fitted = cohortbench.classifier("logistic").fit(x, y)
    recoded = x.assign(
        site=x.site.cat.reorder_categories(["unused", "north", "west", "east"]), smoker=1.0 * x.smoker
    )
    for new in (
        x.iloc[:, ::-1].assign(id="text"),
        recoded,
        x.astype(object),
        x.convert_dtypes(),
        x.to_numpy(),
    ):
        assert fitted.predict_proba(new) == pytest.approx(fitted.predict_proba(x))
    blank = x[:1].assign(stents=None, site=None)
    assert np.isfinite(fitted.predict_proba(blank)).all()


def test_an_unseen_level_counts_as_a_blank_and_is_named(patients):
    x, y = patients
    fitted = cohortbench.classifier("naive_bayes").fit(x, y)
    with pytest.warns(UserWarning, match="'site'.*'south'"):
        found = fitted.predict_proba(x.assign(site="south"))
    assert np.array_equal(found, fitted.predict_proba(x.assign(site=None)))


def test_lists_with_words_and_numbers_keep_their_numbers():
    assert Header.of([[1.5, "a"], [2, "b"], [3, "a"]]).levels.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: (x.assign(day=pd.Timestamp("2020-01-01")), y), "'day' holds datetime"),
        (lambda x, y: (x.assign(lab=[*map(str, range(149)), "<0.01"]), y), "'lab' holds numbers.*'<0.01'"),
        (lambda x, y: (x.assign(lab=[*range(149), "12 mg"]), y), "'lab' holds numbers.*'12 mg'"),
        (lambda x, y: (x.assign(lab=np.inf), y), "Infinite values in 'lab'"),
        (lambda x, y: (x.rename(columns={"ward": "site"}), y), "several columns named 'site'"),
        (lambda x, y: (pd.DataFrame({"id": [f"p{n}" for n in range(1001)]}), y), "'id' has 1,001 different"),
        (lambda x, y: (x[:0], y[:0]), "X is empty"),
        (lambda x, y: (x, y[1:]), "one value for each of the 150 rows"),
        (lambda x, y: (x, y.mask(x.smoker)), "y has blanks"),
        (lambda x, y: (x, ["no", "yes", np.nan] * 50), "y has blanks"),
        (lambda x, y: (x, 0 * y), "only one class"),
        (lambda x, y: (x, y + x.sex), "Only binary"),
    ],
)
def test_bad_training_rows_get_a_message_that_names_the_cause(change, message, patients):
    with pytest.raises(UserError, match=message):
        cohortbench.classifier("logistic").fit(*change(*patients))


def test_bad_new_rows_get_a_message_that_names_the_column(patients):
    x, y = patients
    fitted = cohortbench.classifier("logistic").fit(x, y)
    with pytest.raises(UserError, match=r"lacks columns.*'site', 'sex'"):
        fitted.predict(x.drop(columns=["site", "sex"]))
    with pytest.raises(UserError, match="'stents' held numbers in fit, but now has 'two'"):
        fitted.predict(x.assign(stents="two"))


@pytest.mark.parametrize("factor", [12, 0.1])
@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_a_column_in_other_units_is_named_with_both_ranges(method, factor, patients):
    x, y = patients
    apply = getattr(cohortbench.classifier("logistic").fit(x[:100], y[:100]), method)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        apply(x[100:])
    with pytest.warns(UserWarning, match=r"'age<65' seems to be in other units.* but from 4\d to 7\d in fit"):
        apply(x[100:].assign(**{"age<65": x["age<65"] * factor}))
