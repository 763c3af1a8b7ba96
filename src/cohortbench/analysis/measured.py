"""All that is measured of one model's risks in patients whom it had not seen."""

from dataclasses import dataclass

from cohortbench.analysis.assessment import AUC, BRIER, LOG_LOSS, Assessment
from cohortbench.analysis.calibration import Calibration, SmoothCurve, calibration, smooth_calibration
from cohortbench.analysis.curves import DecisionCurve, Numbers, RocCurve, decision_curve, roc_curve
from cohortbench.analysis.groups import RiskGroup, judge_groups
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.performance import AtCutOff, at_cut_off, mean_risk
from cohortbench.analysis.predicted import Predicted


@dataclass(frozen=True)
class Measured:
    auc: Interval | None  # None where no split's test rows have both outcomes
    log_loss: Interval | None
    brier: Interval | None
    ratio: Interval  # observed over expected
    calibration: Calibration
    curve: SmoothCurve | None
    at_cut_off: AtCutOff
    decision: DecisionCurve
    roc: RocCurve | None
    groups: tuple[RiskGroup, ...]

    @property
    def beats_chance(self) -> bool:
        return self.auc is not None and self.auc.low > 0.5


def measure_risks(predicted: Predicted, assessment: Assessment, group_cuts: Numbers) -> Measured:
    risks = predicted.risks
    given = assessment.y, risks, assessment.units, assessment.weights
    auc, log_loss, brier = (
        assessment.interval(each, assessment.score(each, predicted)) for each in (AUC, LOG_LOSS, BRIER)
    )
    return Measured(
        auc=auc,
        log_loss=log_loss,
        brier=brier,
        ratio=assessment.observed.over(mean_risk(risks, assessment)),
        calibration=calibration(*given),
        curve=smooth_calibration(*given),
        at_cut_off=at_cut_off(risks, predicted.cuts, assessment),
        decision=decision_curve(assessment.y, risks, weights=assessment.weights),
        roc=roc_curve(assessment.folds(risks)),
        groups=judge_groups(risks, assessment, group_cuts),
    )
