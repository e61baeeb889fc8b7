"""REVEAL: Boolean rules from state transitions (Liang, Fuhrman and Somogyi 1998)."""

from math import comb

import numpy as np
import pandas as pd
from scipy import special

from .._errors import ArgumentError, DataError, GeneError, SampleError
from .._jit import njit

_MAX_INPUTS = 10
# Counting steps, of which one core makes roughly a billion a second.
_MAX_STEPS = 10**11
_MAX_CANDIDATES = 20
_THRESHOLDS = ("kmeans", "median", "mean")


def reveal(before: pd.DataFrame, after: pd.DataFrame | None = None, *, max_inputs: int = 3) -> pd.DataFrame:
    """Find the smallest sets of inputs that determine each gene's next state, and their Boolean rules.

    Inputs X determine an output Y when their mutual information equals the entropy of Y. Sets of 0, 1, 2, ...
    inputs are tried in turn, and a gene's search ends at the first size that fits.

    Parameters
    ----------
    before
        States of 0 and 1, one gene a column. Without `after`, the rows are one time course.
    after
        The state that follows each row of `before`.
    max_inputs
        The most inputs that a gene may have. A search of more than 10¹¹ steps is refused.

    Returns
    -------
    The `table` of :class:`nickbio.evaluation.BooleanRules`, with at most 20 candidates a gene, and with
    tuples in two more columns: `inputs` and their `signs`.

    Examples
    --------
    >>> before = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]})
    >>> after = pd.DataFrame({"A": [1, 0, 1, 0], "B": [0, 0, 0, 1]})
    >>> nb.stats.reveal(before, after)[["gene", "status", "rule"]]
      gene  status     rule
    0    A  unique    NOT B
    1    B  unique  A AND B
    """
    if after is None:
        before, after = before.iloc[:-1], before.iloc[1:]
    genes = before.columns
    if genes.has_duplicates:
        raise GeneError(f"The gene {genes[genes.duplicated()][0]!r} occurs twice. Give each gene one column.")
    if before.shape != after.shape or set(genes) != set(after.columns):
        raise DataError(
            f"The states before {before.shape} and after {after.shape} differ in their rows or genes. "
            "Give one row a transition and the same genes in both."
        )
    if len(before) < 2 or genes.empty:
        raise SampleError(
            f"There are {len(before)} transitions of {len(genes)} genes. REVEAL needs at least 2 transitions."
        )
    check_search_size(len(genes), len(before), max_inputs)
    inputs, outputs = _as_bits(before), _as_bits(after[genes])

    counts = np.arange(len(inputs) + 1)
    x_log_x = special.xlogy(counts, counts)
    n_on = outputs.sum(axis=0)
    entropy = x_log_x[-1] - x_log_x[n_on] - x_log_x[len(inputs) - n_on]
    # For each gene: the entropy left unexplained, the number of exact fits, and the best sets of inputs.
    found: list[tuple[float, int, np.ndarray]] = [(np.inf, 0, np.empty((0, 0)))] * len(genes)
    pending = np.arange(len(genes))
    for size in range(min(max_inputs, len(genes)) + 1):
        left, n_exact, sets = _search(inputs.T.copy(), outputs[:, pending].copy(), size, x_log_x)
        for i, gene in enumerate(pending.tolist()):
            if left[i] < found[gene][0] - 1e-9:
                found[gene] = (left[i], n_exact[i], sets[i, : max(n_exact[i], 1)])
        pending = pending[n_exact == 0]
        if not pending.size:
            break

    rows = []
    for gene, (unexplained, n_sets, candidates) in enumerate(found):
        for candidate, chosen in enumerate(candidates):
            rule = _describe(inputs[:, chosen], outputs[:, gene], genes[chosen])
            status = "several" if n_sets else "none"
            if n_sets == 1 and not rule["n_unseen"]:
                status = "unique"
            rows.append(
                {
                    "gene": genes[gene],
                    "candidate": candidate,
                    "status": status,
                    **rule,
                    "n_input_sets": n_sets,
                    "information": 1.0 if n_sets else max(0.0, 1 - unexplained / entropy[gene]),
                }
            )
    return pd.DataFrame(rows)


def check_search_size(n_genes: int, n_transitions: int, max_inputs: int) -> None:
    """Refuse a search that would not finish."""
    if not isinstance(max_inputs, int | np.integer) or not 1 <= max_inputs <= _MAX_INPUTS:
        raise ArgumentError(f"max_inputs is {max_inputs!r}. Give a whole number from 1 to {_MAX_INPUTS}.")
    n_sets = [comb(n_genes, size) for size in range(max_inputs + 1)]
    steps = n_genes * sum(n * (n_transitions + 4 * 2**size) for size, n in enumerate(n_sets))
    if steps > _MAX_STEPS:
        raise ArgumentError(
            f"The search is too large: {sum(n_sets):,} sets of up to {max_inputs} inputs for each of "
            f"{n_genes:,} genes over {n_transitions:,} transitions take {steps:.1e} steps, and the limit is "
            f"{_MAX_STEPS:.0e}. Choose fewer genes or lower max_inputs."
        )


def binarize(values: np.ndarray, threshold: str | float) -> np.ndarray:
    """Turn each column into 0 and 1, keeping missing values. Data that are all 0 and 1 stay as they are."""
    missing = np.isnan(values)
    if not isinstance(threshold, str):
        cuts = np.full(values.shape[1], threshold)
    elif threshold not in _THRESHOLDS:
        raise ArgumentError(f"threshold is {threshold!r}. Give a number or one of {', '.join(_THRESHOLDS)}.")
    elif np.isin(values[~missing], (0, 1)).all():
        return values
    else:
        cut = _two_means_cut if threshold == "kmeans" else np.median if threshold == "median" else np.mean
        cuts = np.array([cut(column[~np.isnan(column)]) for column in values.T])
    return np.where(missing, np.nan, values > cuts)


def _two_means_cut(values: np.ndarray) -> float:
    """Find the top of the lower group in the split with the least variance within groups."""
    ordered = np.sort(values)
    n_below = np.arange(1, len(ordered))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (n_below * (len(ordered) - n_below))
    return float(ordered[between.argmax()])


def _as_bits(states: pd.DataFrame) -> np.ndarray:
    if (is_other := ~states.isin([0, 1]).to_numpy(dtype=bool)).any():
        row, column = np.argwhere(is_other)[0]
        raise DataError(
            f"The gene {states.columns[column]!r} has the state {states.iat[row, column]}, not 0 or 1. "
            "Use nickbio.tl.reveal, which binarises expression values."
        )
    return states.to_numpy(dtype=np.int32)


@njit(cache=True, nogil=True)
def _search(
    inputs: np.ndarray, outputs: np.ndarray, size: int, x_log_x: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Try every set of `size` rows of `inputs` on every column of `outputs`."""
    n_genes, n_transitions = inputs.shape
    n_outputs = outputs.shape[1]
    least = np.full(n_outputs, np.inf)
    n_exact = np.zeros(n_outputs, dtype=np.int64)
    sets = np.zeros((n_outputs, _MAX_CANDIDATES, size), dtype=np.int64)
    seen, n_on = np.zeros(2**size, dtype=np.int32), np.zeros((2**size, n_outputs), dtype=np.int32)
    left = np.zeros(n_outputs)
    chosen = np.arange(size)
    while True:
        seen[:], n_on[:], left[:] = 0, 0, 0.0
        for t in range(n_transitions):
            state = 0
            for gene in chosen:
                state = 2 * state + inputs[gene, t]
            seen[state] += 1
            for j in range(n_outputs):
                n_on[state, j] += outputs[t, j]
        for state, n in enumerate(seen):
            for j in range(n_outputs if n > 1 else 0):
                left[j] += x_log_x[n] - x_log_x[n_on[state, j]] - x_log_x[n - n_on[state, j]]
        for j in range(n_outputs):
            # One contradiction leaves at least 2 log 2.
            if left[j] < 1:
                if n_exact[j] < _MAX_CANDIDATES:
                    sets[j, n_exact[j]] = chosen
                n_exact[j] += 1
                least[j] = 0.0
            elif left[j] < least[j] - 1e-9:
                least[j], sets[j, 0] = left[j], chosen

        last = size - 1
        while last >= 0 and chosen[last] == n_genes - size + last:
            last -= 1
        if last < 0:
            return least, n_exact, sets
        chosen[last] += 1
        for i in range(last + 1, size):
            chosen[i] = chosen[i - 1] + 1


def _describe(inputs: np.ndarray, output: np.ndarray, names: pd.Index) -> dict[str, object]:
    """Read a rule off the transitions, by majority where they disagree."""
    size = len(names)
    bits = 1 << np.arange(size)[::-1]
    states = inputs @ bits
    n_on, n_off = (np.bincount(states[output == value], minlength=2**size) for value in (1, 0))
    truth = np.where(n_on + n_off == 0, np.nan, n_on > n_off)
    signs = []
    for bit in bits:
        off = np.flatnonzero((np.arange(2**size) & bit) == 0)
        change = truth[off | bit] - truth[off]
        signs.append(int((change > 0).any()) - int((change < 0).any()))
    return {
        "rule": _formula(truth, bits, names),
        "truth_table": "".join("?" if np.isnan(value) else str(int(value)) for value in truth),
        "inputs": tuple(names),
        "signs": tuple(signs),
        "n_inputs": size,
        "n_unseen": int(np.isnan(truth).sum()),
        "n_errors": int(np.minimum(n_on, n_off).sum()),
    }


def _formula(truth: np.ndarray, bits: np.ndarray, names: pd.Index) -> str:
    """Write a short OR of ANDs: each term drops all the inputs that it can without covering a 0."""
    uncovered, zeros = np.flatnonzero(truth == 1), np.flatnonzero(truth == 0)
    if not uncovered.size or not zeros.size:
        return "1" if uncovered.size else "0"
    terms = []
    while uncovered.size:
        state, kept = uncovered[0], len(truth) - 1
        for bit in bits:
            if ((zeros ^ state) & kept & ~bit).all():
                kept &= ~bit
        uncovered = uncovered[((uncovered ^ state) & kept) != 0]
        terms.append(
            [f"{name}" if state & bit else f"NOT {name}" for name, bit in zip(names, bits, strict=True) if kept & bit]
        )
    if len(terms) == 1:
        return " AND ".join(terms[0])
    return " OR ".join(term[0] if len(term) == 1 else f"({' AND '.join(term)})" for term in reversed(terms))
