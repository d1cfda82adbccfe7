"""Read delimited text, JSON or an xlsx workbook as a grid of cells."""

import csv
import io
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import chardet
import numpy as np

from .records import JSON_START, record_rows
from .workbooks import workbook_rows

MAX_BYTES = 200_000_000
MAX_CELLS = 25_000_000

# What spreadsheets write. A table has few letters to judge by, so rare encodings are left out.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["mac-roman", *(f"cp{n}" for n in range(1250, 1257)), "cp932", "cp949", "gb18030"]


class Grid(NamedTuple):
    """The rows of a file that are not blank, padded with "" to one width."""

    cells: np.ndarray  # of text; numbers in a workbook or in JSON stay numbers
    rows: np.ndarray  # each row's number in a spreadsheet, from 1; JSON's keys are row 0
    delimiter: str | None = None
    encoding: str | None = None
    notes: Sequence[str] = ()


def read_grid(
    path: str | os.PathLike[str], sheet: str | None = None, encoding: str | None = None
) -> Grid:
    """Read a file, telling its format from its content and not from its name."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(path) else error.strerror
        raise ValueError(f"cannot read {path}: {cause}") from error
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of {MAX_BYTES / 1e6:g} MB")
    if data.startswith(b"PK\x03\x04"):
        rows, notes = workbook_rows(data, sheet)
        return Grid(*_pad(rows), notes=notes)
    if sheet is not None:
        raise ValueError(f"sheet {sheet!r} was given, but the file is not an xlsx workbook")
    try:
        encoding = (
            encoding
            or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
        )
        text = data.decode(encoding or "binary data")
    except (LookupError, UnicodeError) as error:
        raise ValueError(
            f"the file cannot be read as text ({error}): "
            "name its encoding with --encoding, or save it as UTF-8 CSV or as xlsx"
        ) from error
    if JSON_START.match(text):
        return Grid(*_pad(record_rows(text), start=0), encoding=encoding)
    delimiter = max("\t;|,", key=lambda candidate: _fit(text[:100_000], candidate))
    # Parsing is strict, or a stray quote would swallow rows. Spaces after a quote are harmless.
    lines = io.StringIO(re.sub(rf'" +(?=[{delimiter}\r\n]|\Z)', '"', text), newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    return Grid(*_pad(reader), delimiter, encoding)


def encoding_warning(encoding: str | None) -> list[str]:
    """Unicode can be recognised. Which older encoding a file has is a matter of odds."""
    if encoding is None or encoding.lower().startswith(("ascii", "utf")):
        return []
    return [f"the file was read as {encoding}. If names look wrong, set --encoding."]


def _pad(records: Iterable[Sequence[Any]], start: int = 1) -> tuple[np.ndarray, np.ndarray]:
    flat: list[Any] = []
    widths, rows, width, number = [], [], 0, 0
    try:
        for number, record in enumerate(records, start):
            if record and (str(record[-1]).strip() or "".join(map(str, record)).strip()):
                flat += record
                widths.append(len(record))
                rows.append(number)
                if len(rows) * (width := max(width, len(record))) > MAX_CELLS:
                    raise ValueError(f"row {number} is past the limit of {MAX_CELLS:,} cells")
    except csv.Error as error:
        cause = f"a stray or unclosed quotation mark, or a huge cell ({error})"
        raise ValueError(f"row {number + 1} has {cause}") from error
    if not rows:
        raise ValueError("the file is empty")
    cells = np.full((len(rows), width), "", dtype=object)
    cells[np.arange(width) < np.array(widths)[:, None]] = np.array(flat, dtype=object)
    return cells, np.array(rows, dtype=np.int64)


def _fit(sample: str, delimiter: str) -> int:
    """Score a delimiter: the right one gives rows of equal width, and cells that are numbers.

    `csv.Sniffer` is misled by a title above the table, and by decimal commas.
    """
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    records = [record for record in itertools.islice(reader, 200) if len(record) > 1]
    cells = [cell.strip() for record in records for cell in record]
    numbers = sum(bool(re.fullmatch(r"[-+]?\d[\d.,]*", cell)) for cell in cells)
    unsplit = sum(";" in cell or "\t" in cell for cell in cells)
    return numbers - unsplit + max(Counter(map(len, records)).values(), default=0)
