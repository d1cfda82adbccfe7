"""The CSV file to which `identify` adds each result, and from which it resumes."""

import csv
import io
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def as_cell(name: Any) -> str:
    """A name as text. A quote in front keeps a spreadsheet from running it as a formula."""
    text = str(name)
    return f"'{text}" if isinstance(name, str) and re.match(r"[-+=@\t\r]", text) else text


class ResultLog:
    """A header, "arm" and the objectives, and then a row for each result."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        with self.path.open("a+b") as file:  # fails before any work if it cannot be written
            file.seek(0)
            data = file.read()
        # A row with no line end may have lost its last digits.
        self._end = data.rfind(b"\n") + 1 or len(data)
        self._cut, self._open_line = data[self._end :], bool(data) and b"\n" not in data
        try:
            text = data[: self._end].decode("utf-8-sig")
            rows = [row for row in csv.reader(io.StringIO(text, newline="")) if row]
        except (UnicodeDecodeError, csv.Error) as error:
            raise ValueError(f"the log {self.path} is not a UTF-8 CSV file: {error}") from None
        if rows and (rows[0][0] != "arm" or len(rows[0]) < 2):
            raise ValueError(f'the log {self.path} must start with "arm,", not with {rows[0][0]!r}')
        self.columns: list[str] = rows[0][1:] if rows else []
        self._rows = rows[1:]

    def read(self, arms: Sequence[str], objectives: Sequence[Any]) -> tuple[list[str], list[Any]]:
        """The arm and the reward of each row so far."""
        columns, known = list(map(as_cell, objectives)), set(arms)
        if self.columns not in ([], columns):
            raise ValueError(f"the log {self.path} has objectives {self.columns}, not {columns}")
        rewards = []
        for number, (arm, *cells) in enumerate(self._rows, 2):
            where = f"row {number} of the log {self.path}"
            if arm not in known:
                raise ValueError(f"{where} has the arm {arm!r}, which is not one of the arms given")
            try:
                rewards.append([float(cell) for cell, _ in zip(cells, columns, strict=True)])
            except ValueError:
                raise ValueError(f"{where} needs {len(columns)} numbers, not {cells}") from None
        return [row[0] for row in self._rows], rewards

    def add(self, arm: str, reward: Sequence[float], objectives: Sequence[Any]) -> None:
        """Append one row in one write, after the header if there is none yet."""
        if self._cut:
            warnings.warn(f"dropped the log's unfinished last line, {self._cut!r}", stacklevel=3)
            os.truncate(self.path, self._end)
        text = io.StringIO()
        text.write("\r\n" * self._open_line)
        if not self.columns:
            self.columns = list(map(as_cell, objectives))
            csv.writer(text).writerow(["arm", *self.columns])
        csv.writer(text).writerow([arm, *reward])
        with self.path.open("ab") as file:
            file.write(text.getvalue().encode("utf-8"))
        self._cut, self._open_line = b"", False
