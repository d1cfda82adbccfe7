"""The simplex method for a small matrix game. (Equation 6.4)

It maximises sum(y) subject to payoffs @ y <= 1, and the dual solution is our strategy. In the
tableau, the last column holds the right-hand sides and the last row the objective.
"""

from .jit import inlined
from .types import NOBODY, Floats, Ints

IMPROVES = 1e-9  # a column enters if it improves the objective at this rate
NOT_ZERO = 1e-12  # the least entry to pivot on


@inlined
def solve_game(table: Floats, arms: int, pieces: int, labels: Ints, z: Floats) -> None:
    """Find the z in the simplex that maximises min over j of z . table[:, j].

    The payoffs fill `table[:arms, :pieces]`; none is negative and no column is all zero. The table
    needs one more row and column, and is overwritten. `labels` tracks where each arm's slack is.
    """
    for a in range(arms):
        table[a, pieces], labels[pieces + a] = 1.0, a
    for j in range(pieces):
        table[arms, j], labels[j] = -1.0, NOBODY
    table[arms, pieces] = 0.0
    for _ in range(4 * (arms + pieces)):
        column = _entering_column(table, arms, pieces)
        row = _leaving_row(table, arms, pieces, column) if column != NOBODY else NOBODY
        if row == NOBODY:
            break
        _pivot(table, arms, pieces, row, column)
        labels[column], labels[pieces + row] = labels[pieces + row], labels[column]
    _read_strategy(table, arms, pieces, labels, z)


@inlined
def _entering_column(table: Floats, arms: int, pieces: int) -> int:
    column, steepest = NOBODY, -IMPROVES
    for j in range(pieces):
        if table[arms, j] < steepest:
            column, steepest = j, table[arms, j]
    return column


@inlined
def _leaving_row(table: Floats, arms: int, pieces: int, column: int) -> int:
    """The row with the least ratio of right-hand side to entry, found without dividing."""
    row, side, entry = NOBODY, 1.0, 0.0
    for a in range(arms):
        if table[a, column] > NOT_ZERO and table[a, pieces] * entry < side * table[a, column]:
            row, side, entry = a, table[a, pieces], table[a, column]
    return row


@inlined
def _pivot(table: Floats, arms: int, pieces: int, row: int, column: int) -> None:
    inverse, table[row, column] = 1 / table[row, column], 1.0
    for j in range(pieces + 1):
        table[row, j] *= inverse
    for a in range(arms + 1):
        factor = table[a, column]
        if a != row and factor != 0:
            table[a, column] = 0.0
            for j in range(pieces + 1):
                table[a, j] -= factor * table[row, j]


@inlined
def _read_strategy(table: Floats, arms: int, pieces: int, labels: Ints, z: Floats) -> None:
    total = 0.0
    for a in range(arms):
        z[a] = 0.0
    for j in range(pieces):
        if labels[j] != NOBODY and table[arms, j] > 0:
            z[labels[j]] = table[arms, j]
            total += table[arms, j]
    for a in range(arms):
        z[a] = z[a] / total if total > 0 else 1 / arms
