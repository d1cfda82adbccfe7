"""What leans on numba's internals: bundles, the cache, and leaving the process as it was."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from frappe_lit._core._numba import cache
from frappe_lit._core.interrupts import deferred_interrupt, listen
from frappe_lit._core.jit import Bundle, compiled, helper
from frappe_lit.steps import stopping

FRONT = "import frappe_lit as fl; print(fl.pareto_set([[1, 2]] + [[0, 0]] * 999))"  # compiles


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cache.folder.cache_clear()
    yield tmp_path / "frappe-lit"
    cache.folder.cache_clear()


def test_a_bundle_carries_arrays_callbacks_and_methods_and_stays_in_its_process(own_cache):
    class Sums(Bundle):
        totals: np.ndarray
        combine: object

        def accumulate(self, x):
            self.totals[0] = self.combine(self.totals[0], twice(x))

    @helper
    def twice(x):
        return 2 * x

    @compiled
    def run(sums):
        sums.accumulate(1.0)
        sums.accumulate(2.0)

    sums = Sums(np.ones(1), lambda x, y: x * y)
    run(sums)
    assert sums.totals[0] == 8
    with pytest.raises(TypeError, match="belongs to this process"):
        pickle.dumps(sums)


def test_a_damaged_cache_is_compiled_again_and_mended(own_cache):
    assert python(FRONT) == "[0]"
    files = list(own_cache.glob("*/*"))
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    assert python(FRONT) == "[0]"
    assert files and all(cache.read(file.name) for file in files)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of a file")
def test_a_full_disk_costs_only_the_cache(own_cache):
    assert python(f"import resource; resource.setrlimit(1, (9, 9)); {FRONT}") == "[0]"
    assert not list(own_cache.glob("*/*"))


def test_only_versions_that_have_long_been_unused_are_removed(own_cache):
    for name, days in ("a" * 16, 31), ("b" * 16, 29), ("notes", 99):
        (own_cache / name).mkdir(parents=True)
        os.utime(own_cache / name, (time.time() - days * 86_400,) * 2)
    assert {cache.folder().name, "b" * 16, "notes"} == {path.name for path in own_cache.iterdir()}


@pytest.mark.parametrize(
    ("file", "old", "new", "same"),
    [
        ("types.py", "1e-300", "1e-299", False),
        ("types.py", "# in place", "# and in place", True),
        ("types.py", '"""What the', '"""It is\n\n    what the', True),
        ("drive/build.py", "2_000", "3_000", True),
    ],
)
def test_the_key_covers_only_what_is_compiled(file, old, new, same, tmp_path, monkeypatch):
    copy = shutil.copytree(cache.CORE, tmp_path / "core", ignore=shutil.ignore_patterns("*.pyc"))
    (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
    key = cache.fingerprint.__wrapped__
    before = key()
    monkeypatch.setattr(cache, "CORE", copy)
    assert new in (copy / file).read_text("utf-8") and (key() == before) == same


def test_the_key_covers_the_chapters_formulas_and_their_constants(monkeypatch):
    before = cache.fingerprint.__wrapped__()
    monkeypatch.setattr(stopping, "DROP_SHARE", 0.5)
    assert cache.fingerprint.__wrapped__() != before
    monkeypatch.undo()
    monkeypatch.setattr(cache, "BORROWED", [*cache.BORROWED, stopping.plain_threshold])
    assert cache.fingerprint.__wrapped__() != before


def test_a_compile_is_announced_once_and_only_on_a_terminal(own_cache, capsys, monkeypatch):
    for terminal in False, True:
        cache._announce.cache_clear()
        monkeypatch.setattr(sys.stderr, "isatty", lambda terminal=terminal: terminal)
        assert compiled(lambda x: x)(1 if terminal else 1.0) == 1
        assert compiled(lambda x, y: y)(1 if terminal else 1.0, 2) == 2
        assert capsys.readouterr().err.count("compiling") == terminal


def test_importing_and_compiling_change_nothing_for_other_code(own_cache):
    code = """
import os, signal, numba
from numba.core import event
def state():
    settings = {name: repr(value) for name, value in vars(numba.config).items() if name.isupper()}
    listeners = [listener for found in event._registered.values() for listener in found]
    settings["index"] = numba.cpython.slicing.fix_index
    return settings, listeners, signal.getsignal(signal.SIGINT), dict(os.environ)
numba.njit(lambda: 0)()
before = state()
import frappe_lit as fl
fl.Learner, fl.simulate
assert not os.listdir(os.environ["NUMBA_CACHE_DIR"])
fl.pareto_set([[1.0]] * 2000)
assert os.listdir(os.environ["NUMBA_CACHE_DIR"])
print(state() == before)
"""
    assert python(code) == "True"


def test_ctrl_c_waits_for_a_safe_moment():
    reached = []
    with pytest.raises(KeyboardInterrupt), deferred_interrupt():
        listen()
        signal.raise_signal(signal.SIGINT)
        reached.append("after the signal")
        listen()
        reached.append("after listening")
    assert reached == ["after the signal"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("moment", ["numpy", "numba", "compile"])
def test_ctrl_c_while_the_command_starts_is_one_line(moment, own_cache):
    spied = "'.part' in str(args[0])" if moment == "compile" else f"args[0] == {moment!r}"
    code = f"""
import signal, sys
from frappe_lit.cli import main
def spy(name, args):
    if name in ("import", "open") and {spied}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(spy)
sys.exit(main(["cov-boost", "--runs", "1"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "frappe-lit: interrupted\n")


CRAMPED = """
import numpy as np, frappe_lit as fl
rng = np.random.default_rng(0)
wide, redundant = np.eye(3) + 0.2, [[1, 0], [0, 1], [1, 1]]
for K, L, W in [(1, 1, [[1]]), (2, 3, wide), (9, 2, redundant), (9, 6, None)]:
    for family in FAMILIES:
        instance = fl.Instance(rng.uniform(size=(K, L)), family, W if W is None else fl.Cone(W))
        for sampler, stopping in STRATEGIES:
            fl.simulate(instance, 0.9, 1, 0, sampler, stopping, max_samples=BUDGET)
print("ran")
"""


def test_no_index_of_a_compiled_run_is_out_of_bounds():
    settings = "import frappe_lit as fl; FAMILIES, BUDGET = [fl.Gaussian(0.1)], 3000"
    code = f"{settings}; STRATEGIES = [('frappe', 'pairwise')]{CRAMPED}"
    assert python(code, NUMBA_BOUNDSCHECK="1") == "ran"


def test_nor_of_any_strategy_in_plain_python():
    settings = "import frappe_lit as fl; FAMILIES, BUDGET = [fl.Gaussian(0.01), fl.Poisson()], 45"
    pairs = [("frappe", rule) for rule in ("pairwise", "verify", "glr")]
    pairs += [("talk", "prets"), ("track-and-stop", "stylised"), ("ape", "ape")]
    code = f"{settings}; STRATEGIES = {pairs}{CRAMPED}"
    assert python(code, NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="ignore") == "ran"
