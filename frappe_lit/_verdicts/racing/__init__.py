"""A race's scores, and the tests on them: `steps/race.py`, with running sums."""
