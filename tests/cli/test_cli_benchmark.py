"""The benchmark runs and checks its rivals' answers. No timing is asserted."""

from frappe_lit.book.studies import benchmark
from frappe_lit.cli import main


def test_it_reports_each_figure(capsys, monkeypatch):
    monkeypatch.setattr(benchmark, "REPEATS", 1)
    assert main(["benchmark", "--quick"]) == 0
    report = capsys.readouterr().out
    for line in ("rewards alone", "cvxpy, 164 pieces", "Poisson, wide", "K = 200", "two workers"):
        assert line in report
    assert "nan" not in report and "ask and tell, 1,000 items" in report


def test_a_missing_or_wrong_solver_is_refused(capsys, tmp_path):
    assert main(["benchmark", "--crepon", str(tmp_path)]) == 2
    assert "no pareto_nd.py" in capsys.readouterr().err
    solver = "class PCnd:\n def __init__(self, means): pass\n def get_cost(self, w): return 1.0, w"
    (tmp_path / "pareto_nd.py").write_text(solver)
    assert main(["benchmark", "--crepon", str(tmp_path)]) == 2
    assert "gives the cost 1.0" in capsys.readouterr().err
