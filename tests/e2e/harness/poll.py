"""Waiting for a condition instead of for a time."""

import os
import time

# Seconds. Only a failing test waits this long, so it can allow for sanitizers on a busy machine.
PATIENCE = float(os.environ.get("VENN_PATIENCE", "60"))


def until(condition, what):
    """Polls `condition` and returns its first true value."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.002
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.05)
    return value
