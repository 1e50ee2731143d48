"""`timer.py FILE PROGRAM…` runs a program, and writes its exit code, seconds, CPU seconds and MB to FILE.

It is a small process of its own, because Linux counts a parent's peak memory into its child's.
"""

import os
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    # The usage includes that of the program's own children.
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
    seconds, megabytes = (
        time.perf_counter() - began,
        usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
    )
    with open(sys.argv[1], "w") as file:  # noqa: PTH123
        print(
            os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, megabytes, file=file
        )
