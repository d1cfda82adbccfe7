"""The types that the core shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # an array with named fields. One of length 1 holds a bundle's scalars
Record = np.void
Callback = Callable[[float, float], float]


class Lead(NamedTuple):
    """What the lead of one arm over another is worth."""

    value: float
    row: int  # of the cone
    share: float  # the leading arm's part of the value


TIE = 1e-300  # slack that lets two noiseless scores which tie count as "at least as good"
NOBODY = -1  # in place of an arm
