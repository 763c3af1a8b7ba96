"""The calculator, in Chromium, says what `predict` says."""

import re

import pandas as pd
import pytest

from cohortbench.cohorts.values import spelt
from cohortbench.commands.fit import fit_and_save
from cohortbench.methods.imputation import draws
from tests.explaining.models import (
    AGE,
    CREATININE,
    EQUATIONS,
    LABEL,
    OUTCOME,
    PREDICTORS,
    TREES,
    WARD,
    WARDS,
    Explained,
    config_of,
    patients,
)
from tests.runs import compute

PHONE = {"viewport": {"width": 390, "height": 844}}
NEW = pd.concat([patients(8, seed=1, blanks=0), patients(24, seed=2, blanks=0.3)], ignore_index=True)
ENTER = """rows => rows.map(row => {
    const inputs = [...document.querySelectorAll("input, select")];
    for (const input of inputs) input.value = row[input.name];
    inputs[0].dispatchEvent(new Event("change"));
    const listed = (id, words) => {
        const items = [...document.querySelectorAll(`#${id} li`)];
        const each = items.map(({ children }) => `${children[0].textContent} (${children[1].textContent})`);
        return items.length ? `${words} ${each.join("; ")}.` : "";
    };
    const warnings = [...document.querySelectorAll(".warning")].map(each => each.textContent);
    const none = document.getElementById("no-reason");
    return {
        risk: document.getElementById("risk").dataset.risk,
        warned: warnings.some(text => /range/.test(text)),
        reasons: none.checkVisibility() ? none.textContent
            : `${listed("raised", "Raised by")} ${listed("lowered", "Lowered by")}`.trim(),
    };
})"""


def assert_agrees(visit, model, frame):
    """Returns what `predict` gave."""
    texts = frame.map(lambda x: x if isinstance(x, str) else "" if pd.isna(x) else spelt(float(x)))
    shown = pd.DataFrame(visit(model.files / "calculator.html").evaluate(ENTER, texts.to_dict("records")))
    expected = model.predicted(frame)
    assert pd.to_numeric(shown.risk).tolist() == pytest.approx(expected.risk.tolist(), abs=1e-7, nan_ok=True)
    assert shown.reasons.tolist() == expected.reasons.tolist()
    assert shown.warned.tolist() == expected.warning.str.contains("range").tolist()
    return expected


@pytest.mark.parametrize("name", EQUATIONS | TREES)
def test_it_gives_the_risks_and_reasons_of_predict(explained, visit, name):
    expected = assert_agrees(visit, explained(name), NEW)
    assert expected.risk.std() > 0.05
    assert expected.blanks.max() > 1


def test_the_blend_under_test_has_products_and_trees(explained):
    interactions = explained("blend").saved.formula.sums[0].interactions
    assert {type(each).__name__ for each in interactions if each.weight} == {"Product", "Boosting"}


def test_blanks_that_are_linked_to_no_other_column_agree_too(visit, tmp_path, monkeypatch):
    """With 400 rows, their draws fall exactly between two quantiles."""
    monkeypatch.setattr(draws, "MOST_LINKED", 3)
    assert_agrees(visit, Explained.of(tmp_path, *EQUATIONS["additive"], patients(400)), NEW)


def test_a_level_of_test_rows_alone_is_not_offered(visit, tmp_path):
    frame = patients().assign(later=lambda rows: (rows[WARD] == WARDS[2]) | (rows.index % 5 == 0))
    study = {"classifiers": ["additive"], "validation": {"rows": {"column": "later", "test": [True]}}}
    plan = compute(config_of(tmp_path, study, {}, frame), tmp_path)
    fit_and_save(plan, None, None, None, tmp_path / "my.model")
    model, page = Explained(tmp_path), visit(Explained(tmp_path).files / "calculator.html")
    offered = page.get_by_label(WARD).locator("option").all_text_contents()
    assert set(offered) == {"Unknown", *WARDS} - {WARDS[2]}
    assert_agrees(visit, model, NEW)


def test_a_level_that_training_lacked_is_unknown(visit, tmp_path):
    frame = patients().assign(site=lambda rows: (rows.index % 2).where(rows[WARD] != WARDS[2]))
    study = {"classifiers": ["additive"], "validation": {"site": "site"}}
    model = Explained.of(tmp_path, study, {}, frame)
    assert_agrees(visit, model, NEW)
    page = visit(model.files / "calculator.html")
    page.get_by_label(AGE).fill("70")
    unknown = page.get_attribute("#risk", "data-risk")
    page.get_by_label(WARD).select_option(WARDS[2])
    assert page.get_attribute("#risk", "data-risk") == unknown
    assert page.get_by_text("fitted to no such patient").is_visible()


def test_it_has_the_limits_of_predict(visit, tmp_path):
    settings = {"range": {CREATININE: [0.2, 12]}, "missing": {AGE: [-1]}}
    model = Explained.of(tmp_path, *EQUATIONS["additive"][:1], settings)
    span = model.saved.columns[0].span
    ages = [end + step for end in (*span.usual, *span.possible) for step in (-0.5, 0, 0.5)]
    changes = [{AGE: age} for age in (*ages, -1, 999)] + [{CREATININE: x} for x in (0.1, 0.2, 11, 13)]
    odd = pd.DataFrame([NEW.iloc[0].to_dict() | change for change in changes])
    expected = assert_agrees(visit, model, pd.concat([odd, NEW], ignore_index=True))
    for words in ("far outside", "is outside the development", "outside its `range`"):
        assert expected.warning.str.contains(words).any()


@pytest.mark.parametrize(("typed", "said"), [("1,2", None), ("1,200", "a comma"), ("1.2 mg", "not a number")])
def test_a_decimal_comma_is_read_unless_it_could_part_thousands(explained, visit, typed, said):
    page = visit(explained("additive").files / "calculator.html")
    page.get_by_label(LABEL).fill("1.2")
    risk = page.get_attribute("#risk", "data-risk")
    page.get_by_label(LABEL).fill(typed)
    page.keyboard.press("Tab")
    assert page.get_attribute("#risk", "data-risk") == ("" if said else risk)
    assert said is None or page.get_by_text(said).is_visible()


def test_it_works_by_keyboard_on_a_phone_and_stores_nothing(explained, visit):
    model, patient = explained("additive"), NEW[:1].assign(**{WARD: WARDS[2], "grade": "IV"})
    page = visit(model.files / "calculator.html", **PHONE)
    for name in PREDICTORS:
        page.keyboard.press("Tab")
        value = patient[name][0]
        page.keyboard.type(value[:4] if isinstance(value, str) else spelt(float(value)))
    risk = model.predicted(patient).risk[0]
    assert page.inner_text("#risk") == f"{risk:.1%}"
    assert page.inner_text("#average") == f"{model.saved.about.event_rate:.1%}"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]
    assert page.url.endswith("calculator.html")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#remarks") == "Enter what is known of the patient."
    assert page.evaluate("document.activeElement.name") == AGE


def test_users_text_stays_text_and_the_page_may_load_nothing(explained, visit):
    page = visit(explained("blend").files / "calculator.html")
    assert OUTCOME in page.title()
    assert page.locator("label").all_inner_texts() == [LABEL if x == CREATININE else x for x in PREDICTORS]
    assert set(page.get_by_label(WARD).locator("option").all_inner_texts()) == {"Unknown", *WARDS}
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_it_shows_validation_and_cautions_and_holds_no_extreme_patient(visit, tmp_path):
    frame = patients(90)
    frame.loc[0, CREATININE] = 3.21987
    study = {"classifiers": ["logistic"], "validation": {"folds": 3, "repeats": 1}}
    fit_and_save(
        compute(config_of(tmp_path, study, {}, frame), tmp_path), None, None, None, tmp_path / "my.model"
    )
    model = Explained(tmp_path)
    page, found = visit(model.files / "calculator.html"), model.saved.about.validation
    auc = "{:.2f} ({:.2f} to {:.2f})".format(found["auc"], *found["auc_interval"])
    assert re.search(rf"AUC\s+{re.escape(auc)}", page.inner_text("#performance"))
    assert page.locator(".caution").all_inner_texts() == model.saved.cautions != []
    assert "3.21987" not in page.content()
