"""What the chapters use to draw and to report. The library itself never imports this package."""

from frappe_lit._io.reports.palette import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
)
from frappe_lit.book.checks import expect, expect_between
from frappe_lit.book.figures import show, slider
from frappe_lit.book.style import use_style
from frappe_lit.book.text import about, mean_se, rate, show_source, table

__all__ = [
    "BLACK",
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "YELLOW",
    "about",
    "expect",
    "expect_between",
    "mean_se",
    "rate",
    "show",
    "show_source",
    "slider",
    "table",
    "use_style",
]
