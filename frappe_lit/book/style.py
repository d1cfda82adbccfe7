"""The look of every figure."""

import matplotlib.style
from cycler import cycler

from . import BLACK, BLUE, DARK_GREY, GREEN, GREY, LIGHT_GREY, ORANGE, PURPLE, RED, SKY


def use_style() -> None:
    """Draw all later figures in the book's style."""
    matplotlib.style.use(
        {
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, GREY]),
            "axes.axisbelow": True,
            "axes.edgecolor": DARK_GREY,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "figure.figsize": (6.4, 3.8),
            "font.size": 10.5,
            "grid.color": LIGHT_GREY,
            "image.cmap": "cividis",
            "legend.fontsize": 9.5,
            "legend.frameon": False,
            "lines.linewidth": 1.8,
            "xtick.labelsize": 9.5,
            "ytick.labelsize": 9.5,
        }
    )
