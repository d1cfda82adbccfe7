import signal

import pytest


@pytest.fixture(autouse=True, scope="session")
def hear_ctrl_c():
    """A shell starts a background job with SIGINT ignored, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
