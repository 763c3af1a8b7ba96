import pytest

from tests.cohorts.registry import notes, read, refusal, registry, saved

TABLE = registry()
EVENT = (TABLE.died == "Yes").tolist()


def spelt(folder, event, other):
    return saved(folder, TABLE.assign(died=[event if each else other for each in EVENT]))


@pytest.mark.parametrize(("event", "other"), [(1, 0), (1.0, 0.0), ("TRUE", "false"), (" YES", "no")])
def test_plain_codings_are_guessed(event, other, tmp_path):
    assert read(spelt(tmp_path, event, other)).y.tolist() == EVENT


@pytest.mark.parametrize(("event", "other"), [(1, 2), ("Cardiac", "NonCardiac"), ("dead", "alive")])
def test_other_codings_are_listed_not_guessed(event, other, tmp_path):
    path = spelt(tmp_path, event, other)
    assert all(part in refusal(path) for part in (f"'{event}'", f"'{other}'", "`positive`"))
    assert read(path, positive=str(event).upper()).y.tolist() == EVENT


@pytest.mark.parametrize(
    ("positive", "event", "other"),
    [(True, "Yes", "No"), (1, 1.0, 2.0), ("1", 1.0, 0.0), (False, "No", "Yes")],
)
def test_bare_yaml_values_match_the_file(positive, event, other, tmp_path):
    assert read(spelt(tmp_path, event, other), positive=positive).y.tolist() == EVENT


def test_several_values_can_be_the_event_and_the_mapping_is_shown(tmp_path):
    path = saved(tmp_path, TABLE.assign(died=["alive", "cardiac", "other", "alive"] * 20))
    cohort = read(path, positive=["cardiac", "other"])
    assert cohort.y.tolist() == [0, 1, 1, 0] * 20
    assert cohort.outcome_values.names == ("alive", "cardiac", "other")
    assert "'cardiac', 'other'; no event is 'alive'" in notes(cohort)
    assert "Did you mean 'other'" in refusal(path, positive=["cardiac", "othre"])


def test_rows_without_an_outcome_are_left_out_and_counted(tmp_path):
    cohort = read(saved(tmp_path, TABLE.assign(died=[None, "?", "NA", *TABLE.died[3:]])))
    assert cohort.y.tolist() == EVENT[3:]
    assert "3 rows with no outcome" in notes(cohort)


def test_an_unknown_outcome_is_never_counted_as_survival(tmp_path):
    path = saved(tmp_path, TABLE.assign(died=["Unknown", *TABLE.died[1:]]))
    assert "'Unknown', which would count as no event" in refusal(path, positive="yes")
    assert read(path, missing={"died": "unknown"}).y.tolist() == EVENT[1:]


def test_an_outcome_must_exist_and_have_both_classes(tmp_path):
    assert "Did you mean 'died'" in refusal(saved(tmp_path, TABLE), outcome="deid")
    assert "different values" in refusal(saved(tmp_path, TABLE), outcome="creat")
    assert "No row has the event" in refusal(spelt(tmp_path, "no", "no"))


def test_the_outcome_at_a_horizon_never_counts_the_censored_as_survivors(tmp_path):
    table = TABLE.assign(died=[1, 1, 1, 0, 0, 0, 0, 0] * 10, days=[5, 30, 31, 29, 30, 400, None, 90] * 10)
    path = saved(tmp_path, table)
    message = refusal(path, time="days", horizon=30, censored="stop")
    assert "10 patients" in message and "cannot count as survivors" in message
    cohort = read(path, time="days", horizon=30, censored="drop")
    assert cohort.y.tolist() == [1, 1, 0, 0, 0, 0] * 10
    assert cohort.left_out == {"days": "the follow-up time"}
    assert "10 rows censored" in notes(cohort)
