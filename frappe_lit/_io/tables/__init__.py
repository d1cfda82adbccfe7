"""Files and data frames in: a table with one row for each observation, read and checked."""

from .columns import match_column, match_columns
from .observations import Observations, read_observations, read_rows

__all__ = ["Observations", "match_column", "match_columns", "read_observations", "read_rows"]
