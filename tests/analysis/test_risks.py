from pytest import approx

from tests.analysis.studies import cohort, judged


def test_a_resampled_winner_is_judged_by_its_recalibrated_risks(tmp_path):
    made = cohort(600, level=-2.5)
    found = judged(tmp_path, made, resampling=["oversample"])[1]
    assert found.winner.cell.predictions().scores.mean() > 2 * made.y.mean()
    assert found.risks.calibration.mean_risk == approx(made.y.mean(), abs=0.02)
    assert "recalibrated" in found.risks.notes[0]


def test_a_calibrated_classifier_is_not_corrected_twice(tmp_path):
    made = cohort(400, level=-2.5)
    grid = {"classifiers": [{"logistic": {"calibrate": "platt"}}], "resampling": ["oversample"]}
    risks = judged(tmp_path, made, validation={"nested": False}, **grid)[1].risks
    assert not risks.notes
    assert risks.calibration.mean_risk == approx(made.y.mean(), abs=0.02)


def test_margins_never_pass_for_risks(tmp_path):
    made = cohort(600)
    risks = judged(tmp_path / "nested", made, classifiers=["svm_linear"])[1].risks
    assert risks.calibration.mean_risk == approx(made.y.mean(), abs=0.02)
    assert risks.calibration.slope.estimate == approx(1, abs=0.15) and "10 of 10 splits" in risks.notes[0]
    found = judged(tmp_path / "naive", made, classifiers=["svm_linear"], validation={"nested": False})[1]
    assert "not risks until" in found.risks.reason and found.winner.roc
