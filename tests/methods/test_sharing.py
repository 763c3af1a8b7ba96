from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods.sharing import FitLog, Memo, charge, logging_fits, note, shared, sharing
from tests.support import mixed_table


@pytest.fixture
def calls():
    return []


@pytest.fixture
def stage(calls):
    @shared
    def counted(table, size=1):
        calls.append(size)
        return np.zeros(size, dtype=np.uint8)

    return counted


def test_equal_tables_share_a_result_only_inside_a_memo(stage, calls):
    with sharing(Memo(1 << 20)):
        assert stage(mixed_table()) is stage(mixed_table())
        with sharing(None):
            stage(mixed_table())
        stage(mixed_table())
    stage(mixed_table())
    assert len(calls) == 3


def test_any_difference_between_tables_or_arguments_is_a_new_result(stage, calls):
    table, ones = mixed_table(), np.ones(120)
    changes = [
        {},
        {"x": table.x + 1e-15},
        {"outcome": table.relabelled(1 - table.y).outcome},
        {"levels": table.levels + 1},
        {"ordinal": ~table.ordinal},
        {"seed": 1},
        {"weights": ones},
        {"weights": ones, "counted": True},
        {"weights": 2 * ones},
        {"groups": np.arange(120)},
        {"groups": np.arange(120) // 2},
    ]
    with sharing(Memo(1 << 20)):
        for change in changes:
            stage(replace(table, **change))
        assert len(stage(table, size=2)) == 2
    assert len(calls) == len(changes) + 1


def test_a_reused_result_repeats_its_notes_and_its_cost():
    @shared
    def inner():
        note("few events")
        charge(FitLog(seconds=100))

    outer = shared(lambda: inner())
    with sharing(Memo(1 << 20)):
        for run in (outer, outer, inner):
            with logging_fits() as fit_log:
                run()
            assert list(fit_log.notes) == ["few events"] and 100 <= fit_log.seconds < 101


def test_large_results_are_bounded_and_never_push_out_small_ones(stage, calls):
    table, large = mixed_table(), Memo.LARGE + 1
    with sharing(Memo(4 * Memo.LARGE)):
        stage(table, 10)
        for size in range(large, large + 10):
            stage(table, size)
        calls.clear()
        for size in (10, large + 9, large, 20 * large, 20 * large):
            stage(table, size)
    assert calls == [large, 20 * large, 20 * large]


def test_a_stage_that_raises_is_tried_again(calls):
    @shared
    def failing():
        calls.append(1)
        raise ArithmeticError

    with sharing(Memo(1 << 20)):
        for _ in range(2):
            with pytest.raises(ArithmeticError):
                failing()
    assert len(calls) == 2
