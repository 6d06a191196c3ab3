import time

# Only a failing test waits this long; a busy machine may need a good part of it.
PATIENCE = 60


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """Returns the first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
        pause = min(2 * pause, 0.15)
    return value
