import time


def eventually(condition, seconds=120):
    """The first true value of a condition that other processes bring about."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        # Asking more often would take the processor from those processes.
        time.sleep(0.25)
    return value
