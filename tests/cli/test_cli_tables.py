"""`frappe-lit status` on tables that could draw a confident and wrong answer."""

import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from frappe_lit import Learner, UnknownVariance
from frappe_lit.cli import main

FRONT = ["small", "large"]
LOWER = ("--minimise", "latency")


def runs(n=30, **means):
    """By default, small is the fastest and large the most accurate, and both beat slow."""
    means = means or {"small": (0.7, 10), "large": (0.9, 40), "slow": (0.6, 70)}
    values = np.random.default_rng(0).normal([*means.values()] * n, [0.03, 2]).round(3)
    return pd.DataFrame({"arm": [*means] * n, "accuracy": values[:, 0], "latency": values[:, 1]})


@pytest.fixture
def command(tmp_path, capsys):
    def run(data, *options, code=0):
        data = data.to_csv(index=False) if isinstance(data, pd.DataFrame) else data
        (tmp_path / "results").write_bytes(data.encode() if isinstance(data, str) else data)
        assert main(["status", str(tmp_path / "results"), *options]) == code
        return capsys.readouterr()

    return run


@pytest.fixture
def report(command):
    return lambda data, *options: json.loads(command(data, "--json", *options).out)


def answer(found):
    return found["pareto_set"] if found["done"] else None


def test_metrics_that_share_a_column_are_not_averaged(report):
    long = runs(A=(0.7, 90), B=(0.9, 30)).melt("arm", var_name="metric")
    assert answer(report(long, "--arm", "arm")) == ["A", "B"]


def test_pass_and_fail_are_a_score(report):
    frame = runs(200, good=(0, 400), fast=(0, 170))
    passed = np.random.default_rng(0).random(400) < np.tile([0.97, 0.3], 200)
    frame["accuracy"] = np.where(passed, "PASS", "FAIL")
    assert answer(report(frame, *LOWER)) == ["good", "fast"]


def test_a_price_with_its_currency(report, command):
    frame = runs().rename(columns={"latency": "cost"})
    frame["cost"] = frame["cost"].map("USD {:.2f}".format)
    assert answer(report(frame, "--minimise", "cost")) == FRONT
    assert report(frame)["objectives"]["cost"]["unit"] == "USD"
    assert "cost (in USD): maximise" in command(frame).out


def test_a_column_to_minimise_is_read_or_refused_by_a_cell(report, command):
    frame = runs().assign(review=["accepted", "rejected"] * 45)
    found = report(frame.assign(latency=frame["latency"].map("{} tokens".format)), *LOWER)
    assert answer(found) == FRONT
    assert "(and not 'review')" in found["notes"][-1]
    assert (
        "row 2, column 'review': 'accepted'" in command(frame, "--minimise", "review", code=2).err
    )


def test_copied_rows_are_noted_beside_the_verdict(report, command):
    frame = pd.concat([runs(3)] * 12)
    assert "rows repeat" in report(frame, *LOWER)["notes"][0]
    verdict = command(frame, *LOWER).out.split("\n\n")[1]
    assert verdict.startswith("Done") and "\nNote: rows repeat" in verdict


def test_repeated_items_count_once_when_named(report, command):
    rows = [(arm, f"q{i}", int(i < k)) for i in range(10) for arm, k in [("A", 8), ("B", 5)]]
    frame = pd.DataFrame(rows * 40, columns=["arm", "item", "correct"])
    assert "goes with the unused column 'item'" in str(report(frame)["notes"])
    found = report(frame, "--item", "item")
    assert (found["done"], found["question"]) == (False, "population")
    assert [arm["count"] for arm in found["arms"].values()] == [10, 10]
    assert answer(report(frame, "--item", "item", "--benchmark")) == ["A"]
    assert "needs --item" in command(frame, "--benchmark", code=2).err


def test_failed_runs_are_skipped_on_request(report, command):
    frame = runs().assign(state="done")
    frame.loc[[0, 3, 4], ["accuracy", "latency", "state"]] = [np.nan, np.nan, "failed"]
    assert "--skip-incomplete" in command(frame, *LOWER, code=2).err
    found = report(frame, *LOWER, "--skip-incomplete")
    assert answer(found) == FRONT
    assert re.search("2 of 30 for 'small', 1 of 30 for 'large'.* bias", found["notes"][0])


@pytest.mark.parametrize("options", [[], ["--item", "item"]])
def test_an_arm_that_always_failed_is_not_forgotten(report, options):
    frame = runs().assign(item=[f"q{i // 3}" for i in range(90)])
    frame.loc[frame["arm"] == "slow", "latency"] = np.nan
    found = report(
        frame, *LOWER, "--skip-incomplete", "--range", "accuracy=0:2,latency=0:99", *options
    )
    assert not found["done"] and found["arms"]["slow"]["count"] == 0


def test_two_files_joined(report):
    halves = runs()[:45].to_csv(index=False) + runs()[45:].to_csv(index=False)
    assert report(halves, *LOWER) == report(runs(), *LOWER)


def test_commas_in_names(report):
    frame = runs().set_axis(["arm", "acc,none", "loss,none"], axis=1)
    assert answer(report(frame, "--minimise", "loss,none")) == FRONT
    options = "--objectives loss,none,acc,none --epsilon acc,none=0.1 --range loss,none=0:99"
    loss, acc = report(frame, *options.split())["objectives"].values()
    assert acc["epsilon"] == 0.1 and "[0, 99]" in loss["noise"]


def test_cyrillic_from_windows(report):
    frame = runs(малая=(0.7, 10), большая=(0.9, 40), медленная=(0.6, 70))
    data = frame.to_csv(index=False, header=["модель", "точность", "задержка"]).encode("cp1251")
    found = report(data, "--minimise", "задержка")
    assert answer(found) == ["малая", "большая"] and "--encoding" in found["warnings"][0]
    assert report(data, "--minimise", "задержка", "--encoding", "cp1251") == found | {
        "warnings": []
    }


def test_nested_records(report):
    records = [{"arm": row.pop("arm"), "metrics": row} for row in runs().to_dict("records")]
    for text in json.dumps(records), "\n".join(map(json.dumps, records)):
        assert answer(report(text, "--minimise", "metrics.latency")) == FRONT


def test_formulas_that_were_never_computed(command, report):
    runs().assign(cost="=C2*2").to_excel(saved := io.BytesIO(), index=False)

    def with_zeros(flag):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as book, zipfile.ZipFile(saved) as source:
            for name in source.namelist():
                part = re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>0</v>", source.read(name))
                book.writestr(name, part.replace(b'fullCalcOnLoad="1"', flag))
        return data.getvalue()

    error = command(with_zeros(b'fullCalcOnLoad="1"'), "--objectives", "cost", code=2).err
    assert "row 2, column 'cost': the formula '=C2*2' was never computed" in error
    assert report(with_zeros(b""))["arms"]["small"]["means"]["cost"] == 0


def test_a_verdict_that_rests_on_a_guess_says_so(report, command):
    frame = runs(steady=(0, 200), spiky=(0, 150)).drop(columns="accuracy")
    found = report(frame, *LOWER)
    note = found["notes"][0]
    assert found["done"] and f"Note: {note}" in " ".join(command(frame, *LOWER).out.split())
    assert re.search("guess.*Gaussian.* 30 .* 14% .*--range latency=LOW:HIGH", note)
    assert (1 - 0.14) ** 30 > 0.01 > (1 - 0.15) ** 30
    proof = report(frame, *LOWER, "--range", "latency=0:5000")
    assert not proof["done"] and "Gaussian" not in str(proof["notes"])


def test_a_metric_that_is_constant_for_one_arm(report):
    frame = runs(40, good=(1, 10), bad=(9, 90), safe=(0, 50))
    frame = frame.set_axis(["arm", "lost", "cost"], axis=1)[["arm", "cost", "lost"]]
    frame.loc[frame["arm"] == "safe", "lost"] = 0
    found = report(frame, "--minimise", "cost,lost", "--next", "30")
    assert "safe" in found["blocking"].values() and found["blocking"]["objective"] == "lost"
    assert found["next"].count("bad") <= 2


def test_a_log_with_only_a_header(report, command):
    found = report("arm,accuracy,latency\n", *LOWER)
    assert (found["done"], found["samples"]) == (False, 0)
    assert found.keys() == report(runs(), *LOWER).keys()
    assert "no observations yet" in command("arm,x\n").out


def test_a_learner_starts_from_a_header(tmp_path):
    (tmp_path / "log.csv").write_text("arm,accuracy,latency\n")
    learner = Learner.from_observations(tmp_path / "log.csv", UnknownVariance(), arms=FRONT)
    assert (learner.objectives, learner.ask(2)) == (("accuracy", "latency"), FRONT)


def test_a_trade_off_settles_the_choice(report, command):
    words = "0.1 accuracy is worth 50 to 100 latency"
    found = report(runs(), *LOWER, "--trade-off", words)
    assert (answer(found), found["trade_offs"]) == (["large"], [words])
    assert f"Trade-off: {words}" in command(runs(), *LOWER, "--trade-off", words).out


@pytest.mark.parametrize("name", ["absent/front.png", "front.unknown"])
def test_a_plot_that_cannot_be_saved_leaves_the_report(command, tmp_path, name):
    out, err = command(runs(), *LOWER, "--json", "--plot", str(tmp_path / name), code=2)
    assert answer(json.loads(out)) == FRONT and "the plot was not saved" in err


def test_a_log_axis(command, tmp_path):
    options = "--plot", str(tmp_path / "front.svg"), "--log-axis", "Latency"
    command(runs(), *options)
    assert (tmp_path / "front.svg").exists()
    assert "not saved" in command(runs(a=(1, -9), b=(2, 9)), *options, code=2).err
