"""Pairs the speakers of two sides one to one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Ints


def best_pairs(gains: NDArray[Any]) -> tuple[Ints, Ints]:
    """Returns the rows and columns of the pairing that gains the most in all."""
    # Loading SciPy takes longer than scoring a call, and is needless if no two speakers want the same one.
    for table in (gains, gains.T) if gains.size else ():
        is_best = table == table.max(axis=1, keepdims=True)
        if is_best.sum(axis=0).max() == 1 and is_best.sum() == len(table):
            rows, columns = np.nonzero(is_best if table is gains else is_best.T)
            return rows, columns
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(gains, maximize=True)
    return np.asarray(rows, dtype=np.int64), np.asarray(columns, dtype=np.int64)
