"""The textbook tests on plain arrays, made of the pieces that `Assessment` puts together for a study."""

from cohortbench.analysis.inference import corrected_t, from_influence, least_error
from cohortbench.metrics.ranking import auc_influence
from cohortbench.outcomes import rarer_count
from cohortbench.specs.metrics import UNIT


def delong_variance(y, scores, groups=None):
    return from_influence(*auc_influence(y, scores), groups).error ** 2


def delong_test(y, first, second):
    (one, of_one), (other, of_other) = auc_influence(y, first), auc_influence(y, second)
    estimate = from_influence(one - other, of_one - of_other)
    return estimate.at_least(least_error(rarer_count(y))).difference((-1.0, 1.0))


def corrected_t_interval(values, test_to_train):
    return corrected_t(values, test_to_train).interval(UNIT)


def corrected_t_test(first, second, test_to_train):
    return corrected_t(first - second, test_to_train).difference((-1.0, 1.0))
