"""The engine's instructions for each job, by Valgrind: python -m benchmarks.instructions

Unlike a time, the count is the same in every run, and so shows the effect of a small change.
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import output_of, print_table
from benchmarks.workloads import WORKLOADS

JOBS = 300_000
RUN = (
    "import rtsim; from benchmarks import measuring, workloads;"
    "print(measuring.completed_jobs(rtsim.simulate(workloads.WORKLOADS[{!r}]({}))))"
)


def row(workload):
    with TemporaryDirectory() as folder:
        counts = Path(folder, "counts")
        options = ("--tool=callgrind", f"--callgrind-out-file={counts}", "--toggle-collect=CPyPy_*Clock___advance")
        jobs = int(output_of("valgrind", *options, sys.executable, "-c", RUN.format(workload, JOBS)))
        return workload, f"{int(re.search(r'totals: ([0-9]+)', counts.read_text())[1]) / jobs:,.0f}"


if __name__ == "__main__":
    print_table(("Workload", "Instructions a job"), map(row, WORKLOADS))
