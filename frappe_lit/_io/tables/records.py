"""JSON and JSON Lines as rows. A nested key is joined to its parents: "metrics.latency"."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

JSON_START = re.compile(r"((//|```|#).*\n)?([\s\[]*\{\s*[\"'}]|\s*\[\s*[\[\]])")
_SPACE = re.compile(r"\s*")


def record_rows(text: str) -> Iterator[list[Any]]:
    """The keys, and then a row for each record."""
    try:
        found = list(_documents(text))
        records = [dict(_leaves(r)) for r in (_records(found[0]) if len(found) == 1 else found)]
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"the file is not valid JSON or JSON Lines: {error}") from error
    keys = list({key: None for record in records for key in record})
    yield keys
    yield from ([record.get(key, "") for key in keys] for record in records)


def _documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        document, end = decoder.raw_decode(text, start)
        yield document


def _records(document: Any) -> list[Any]:
    """A list of records, an object around one, pandas' other layouts, or a single record."""
    if isinstance(document, list):
        return document
    lists = dict(_lists(document))
    if len(lists) > 1:
        raise ValueError(f"the JSON holds several lists of records, {list(lists)}: keep only one")
    if lists:
        return lists.popitem()[1]
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        document = pd.DataFrame(document["data"], None, document["columns"], object).to_dict("list")
    if all(key.isdigit() for key in document):
        return list(document.values())
    kinds = {type(value) for value in document.values()}
    numbered = kinds == {dict} and all(key.isdigit() for v in document.values() for key in v)
    if kinds == {list} or numbered:
        return pd.DataFrame(document, dtype=object).to_dict("records")
    return [document]


def _lists(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value


def _leaves(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(record, dict):
        raise ValueError(f'each record must be like {{"arm": "a", "cost": 1}}, not {record!r:.60}')
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None and value == value:
            yield f"{prefix}{key}", json.dumps(value) if isinstance(value, list) else value
        else:
            yield f"{prefix}{key}", ""
