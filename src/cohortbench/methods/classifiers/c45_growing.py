"""Growing and pruning a C4.5 tree (Quinlan 1993, with the numeric splits of Quinlan 1996).

A node's patients are a list of rows and a list of weights: a row whose value is blank goes down every branch
with a part of its weight. Information is in bits. Comparisons allow the same slack as WEKA's J48 does,
because ties are common in small nodes and the slack decides them.
"""

import math

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.kernels import kernel

Data = tuple[Floats, Ints, Ints]  # columns by rows, outcomes, levels
# Per node: column, cut, first child (0 in a leaf; its siblings follow it), and the weight of each outcome.
Nodes = tuple[Ints, Floats, Ints, Floats]
Confidence = tuple[float, float]  # the pruning confidence, and its normal deviate

SLACK = 1e-6
_LEAST_GAP = 1e-5  # closer numbers are not parted
_GAIN_SLACK = 1e-3
_PRUNING_SLACK = 0.1  # errors by which a smaller tree may be worse


@kernel
def grow(data: Data, weights: Floats, root_orders: Ints, min_leaf: int, nodes: Nodes) -> int:
    """Split until no test is useful. Returns the number of nodes, or 0 if `nodes` has too little room.

    `root_orders` has a line for each numeric column: the rows by ascending value, blanks last.
    """
    x, y, levels = data
    column, cut, first, counts = nodes
    weight_of, reached = np.empty(len(y)), np.full(len(y), -1)
    pending, made = [(0, np.arange(len(y)), weights, root_orders)], 1
    while pending:
        node, rows, weights, parent_orders = pending.pop()
        others, events = counts[node, 0], counts[node, 1] = _count(y, rows, weights)
        column[node], cut[node], first[node] = 0, 0.0, 0
        if others + events < 2 * min_leaf - SLACK or min(others, events) < SLACK:
            continue
        for at, row in enumerate(rows):
            weight_of[row], reached[row] = weights[at], node
        orders = _narrowed(parent_orders, reached, node, len(rows))
        chosen, line, middle = _best_test(data, rows, weight_of, others + events, orders, min_leaf)
        if chosen < 0:
            continue
        if made + (levels[chosen] or 2) > len(first):
            return 0
        column[node], first[node] = chosen, made
        cut[node] = 0.0 if levels[chosen] else _observed_below(x[chosen], root_orders[line], middle)
        for branch_rows, branch_weights in _divide(x[chosen], levels[chosen], cut[node], rows, weights):
            pending.append((made, branch_rows, branch_weights, orders))
            made += 1
    _collapse(levels, nodes, made)
    return made


@kernel
def _count(y: Ints, rows: Ints, weights: Floats) -> tuple[float, float]:
    others = events = 0.0
    for at, row in enumerate(rows):
        others += weights[at] * (1 - y[row])
        events += weights[at] * y[row]
    return others, events


@kernel
def _narrowed(orders: Ints, reached: Ints, node: int, size: int) -> Ints:
    """The parent's sorted lists without the rows that went elsewhere, so that only the root sorts."""
    kept, filled = np.empty(len(orders) * size + 1, np.int64), 0
    for line in range(len(orders)):
        for at in range(orders.shape[1]):
            kept[filled] = orders[line, at]
            filled += reached[orders[line, at]] == node
    return kept[:filled].reshape((len(orders), size))


@kernel
def _best_test(
    data: Data, rows: Ints, weight_of: Floats, total: float, orders: Ints, min_leaf: int
) -> tuple[int, int, float]:
    """The column with the best gain ratio among those of at least average gain, or -1.

    For a numeric column, its line in `orders` and the midpoint to cut at come with it.
    """
    x, y, levels = data
    tests, lines, by_level = np.empty((len(x), 3)), np.empty(len(x), np.int64), np.empty((levels.max(), 2))
    # A column with nearly a level per row would inflate the average, unless all are like that.
    many = 0.3 * len(y) - SLACK
    all_many = levels.min() >= many
    line, gains, usable = 0, 0.0, 0
    for column in range(len(x)):
        lines[column] = line
        if levels[column]:
            test = _nominal_test(x[column], y, rows, weight_of, total, by_level[: levels[column]], min_leaf)
        else:
            test = _numeric_test(x[column], y, orders[line], weight_of, total, min_leaf)
            line += 1
        tests[column, 0], tests[column, 1], tests[column, 2] = test
        if not math.isnan(test[0]) and (all_many or levels[column] < many):
            gains += test[0]
            usable += 1
    chosen, best = -1, 0.0
    for column in range(len(x) if usable else 0):
        if tests[column, 0] >= gains / usable - _GAIN_SLACK and tests[column, 1] > best + SLACK:
            chosen, best = column, tests[column, 1]
    return chosen, lines[chosen], tests[chosen, 2]


@kernel
def _nominal_test(
    values: Floats, y: Ints, rows: Ints, weight_of: Floats, total: float, by_level: Floats, min_leaf: int
) -> tuple[float, float, float]:
    """Gain and gain ratio of one branch per level. NaN unless two branches reach `min_leaf`."""
    by_level[:] = 0.0
    for row in rows:
        if not math.isnan(values[row]):
            by_level[int(values[row]), y[row]] += weight_of[row]
    large = 0
    for level in range(len(by_level)):
        large += by_level[level, 0] + by_level[level, 1] > min_leaf - SLACK
    if large < 2:
        return np.nan, np.nan, np.nan
    others = events = left_over = sizes = 0.0
    for level in range(len(by_level)):
        others += by_level[level, 0]
        events += by_level[level, 1]
        left_over += _information(by_level[level, 0], by_level[level, 1])
        sizes += _x_log_x(by_level[level, 0] + by_level[level, 1])
    gain = _gain(_information(others, events) - left_over, others + events, total)
    return gain, _ratio(gain, sizes, others + events, total), np.nan


@kernel
def _numeric_test(
    values: Floats, y: Ints, order: Ints, weight_of: Floats, total: float, min_leaf: int
) -> tuple[float, float, float]:
    """Gain, gain ratio and midpoint of the cut with most gain, less the bits needed to name that cut."""
    known, others, events = 0, 0.0, 0.0
    while known < len(order) and not math.isnan(values[order[known]]):
        others += weight_of[order[known]] * (1 - y[order[known]])
        events += weight_of[order[known]] * y[order[known]]
        known += 1
    weight, before = others + events, _information(others, events)
    # Each side needs a tenth of the mean weight per outcome, within limits.
    least = float(min_leaf) if weight / 20 < min_leaf + SLACK else min(weight / 20, 25.0)
    if known < 2 * least - SLACK:
        return np.nan, np.nan, np.nan
    best, best_at, best_left, cuts, left_others, left_events = 0.0, 0, 0.0, 0, 0.0, 0.0
    for at in range(known - 1):
        row = order[at]
        left_others += weight_of[row] * (1 - y[row])
        left_events += weight_of[row] * y[row]
        left = left_others + left_events
        if values[row] + _LEAST_GAP < values[order[at + 1]] and min(left, weight - left) > least - SLACK:
            cuts += 1
            after = _information(left_others, left_events) + _information(
                others - left_others, events - left_events
            )
            gain = _gain(before - after, weight, total)
            if gain > best + SLACK:
                best, best_at, best_left = gain, at, left
    best -= math.log2(max(cuts, 1)) / total
    if best < SLACK:
        return np.nan, np.nan, np.nan
    low, high = values[order[best_at]], values[order[best_at + 1]]
    ratio = _ratio(best, _x_log_x(best_left) + _x_log_x(weight - best_left), weight, total)
    return best, ratio, (low + high) / 2 if (low + high) / 2 < high else low


@kernel
def _x_log_x(weight: float) -> float:
    return 0.0 if weight < SLACK else weight * math.log2(weight)


@kernel
def _information(others: float, events: float) -> float:
    """Bits needed for the outcomes of all these patients together."""
    return _x_log_x(others + events) - _x_log_x(others) - _x_log_x(events)


@kernel
def _gain(saved: float, known: float, total: float) -> float:
    """Bits saved per patient. Nothing is saved on those whose value is blank."""
    return 0.0 if abs(saved * known) < SLACK * total else saved / total


@kernel
def _ratio(gain: float, sizes: float, known: float, total: float) -> float:
    """Gain over the information in the split itself, in which blanks count as one more branch."""
    split = _x_log_x(total) - sizes - _x_log_x(total - known)
    return 0.0 if abs(split) < SLACK else gain * total / split


@kernel
def _observed_below(values: Floats, order: Ints, middle: float) -> float:
    """C4.5 cuts at a value that occurs somewhere in the training rows."""
    low, high = 0, len(order)
    while high - low > 1:
        between = (low + high) // 2
        low, high = (between, high) if values[order[between]] <= middle else (low, between)
    return values[order[low]]


@kernel
def _divide(
    values: Floats, levels: int, cut: float, rows: Ints, weights: Floats
) -> list[tuple[Ints, Floats]]:
    """Each branch's rows and weights. Blanks are shared in proportion to the weight of the known rows."""
    branches = levels or 2
    branch_of, sizes, known = (
        np.empty(len(rows), np.int64),
        np.zeros(branches + 1, np.int64),
        np.zeros(branches + 1),
    )
    for at, row in enumerate(rows):
        value = values[row]
        branch = branches if math.isnan(value) else int(value) if levels else int(value > cut)
        branch_of[at] = branch
        sizes[branch] += 1
        known[branch] += weights[at]
    total, parts = known[:branches].sum(), []
    for branch in range(branches):
        share = known[branch] / total if total >= SLACK else 1 / branches
        shared = branches if share > SLACK else branch
        size = sizes[branch] + (sizes[branches] if share > SLACK else 0)
        part_rows, part_weights, at, filled = np.empty(size, np.int64), np.empty(size), 0, 0
        while filled < size:
            part_rows[filled] = rows[at]
            part_weights[filled] = weights[at] * (1.0 if branch_of[at] == branch else share)
            filled += (branch_of[at] == branch) | (branch_of[at] == shared)
            at += 1
        parts.append((part_rows, part_weights))
    return parts


@kernel
def _collapse(levels: Ints, nodes: Nodes, made: int) -> None:
    """Make a leaf of each subtree that gets no more training rows right than a leaf would."""
    column, _, first, counts = nodes
    errors = np.empty(made)
    for node in range(made - 1, -1, -1):
        errors[node] = as_leaf = min(counts[node, 0], counts[node, 1])
        if first[node]:
            errors[node] = errors[first[node] : first[node] + (levels[column[node]] or 2)].sum()
            if errors[node] >= as_leaf - _GAIN_SLACK:
                first[node] = 0


@kernel
def prune(data: Data, weights: Floats, confidence: Confidence, raising: bool, nodes: Nodes) -> None:
    """From the leaves up, replace a subtree by a leaf or its largest branch if that promises no worse."""
    x, y, levels = data
    column, cut, first, counts = nodes
    errors = np.empty(len(first))
    pending = [(0, np.arange(len(y)), weights, False)]
    while pending:
        node, rows, weights, branches_done = pending.pop()
        counts[node, 0], counts[node, 1] = _count(y, rows, weights)
        errors[node] = as_leaf = _expected_errors(counts[node, 0], counts[node, 1], confidence)
        if not first[node]:
            continue
        if not branches_done:
            pending.append((node, rows, weights, True))
            parts = _divide(x[column[node]], levels[column[node]], cut[node], rows, weights)
            for branch, part in enumerate(parts):
                pending.append((first[node] + branch, part[0], part[1], False))
            continue
        as_tree, largest = 0.0, first[node]
        for child in range(first[node], first[node] + (levels[column[node]] or 2)):
            as_tree += errors[child]
            if counts[child].sum() > counts[largest].sum() - SLACK:
                largest = child
        as_branch = _errors_if_raised(data, nodes, largest, rows, weights, confidence) if raising else np.inf
        if as_leaf < min(as_tree, as_branch) + _PRUNING_SLACK + SLACK:
            first[node] = 0
        elif as_branch < as_tree + _PRUNING_SLACK + SLACK:
            # The raised branch now receives its siblings' rows too, so it is pruned afresh.
            column[node], cut[node], first[node] = column[largest], cut[largest], first[largest]
            pending.append((node, rows, weights, False))
        else:
            errors[node] = as_tree


@kernel
def _errors_if_raised(
    data: Data, nodes: Nodes, top: int, rows: Ints, weights: Floats, confidence: Confidence
) -> float:
    x, y, levels = data
    column, cut, first, _ = nodes
    pending, errors = [(top, rows, weights)], 0.0
    while pending:
        node, rows, weights = pending.pop()
        if first[node]:
            parts = _divide(x[column[node]], levels[column[node]], cut[node], rows, weights)
            for branch, part in enumerate(parts):
                pending.append((first[node] + branch, part[0], part[1]))
        else:
            others, events = _count(y, rows, weights)
            errors += _expected_errors(others, events, confidence)
    return errors


@kernel
def _expected_errors(others: float, events: float, confidence: Confidence) -> float:
    """The upper confidence limit for a leaf's number of errors."""
    weight, errors = others + events, min(others, events)
    if weight < SLACK:
        return 0.0
    if errors >= 1:
        return _score_limit(weight, errors, confidence[1])
    # The normal approximation fails below one error: go linearly from the exact limit for none.
    for_none = weight * (1 - confidence[0] ** (1 / weight))
    return for_none + errors * (_score_limit(weight, 1.0, confidence[1]) - for_none)


@kernel
def _score_limit(weight: float, errors: float, deviate: float) -> float:
    """Wilson's limit, with a continuity correction."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    corrected, square = errors + 0.5, deviate * deviate
    spread = deviate * math.sqrt(corrected * (1 - corrected / weight) + square / 4)
    return weight * (corrected + square / 2 + spread) / (weight + square)
