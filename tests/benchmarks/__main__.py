"""`make bench`, or `make bench ARGS="boards uploads"` for some parts. It prints Markdown tables."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks.measuring import Figure
from tests.benchmarks.stage import Stage

PARTS = ("library", "commands", "boards", "uploads", "rescoring", "pages", "growth", "kaggle")
#: These set up their own data, and give their figures by name.
SELF_CONTAINED = ("rush", "trials")


def figures(part, stage):
    module = import_module(f"tests.benchmarks.{part}")
    if part in PARTS:
        return module.run(stage)
    return (Figure(name.replace("_", " ").capitalize(), value, "") for name, value in module.run().items())


def main(parts):
    if unknown := set(parts) - {*PARTS, *SELF_CONTAINED}:
        sys.exit(
            f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(PARTS + SELF_CONTAINED)}."
        )
    print(
        f"Simulated data; Python {platform.python_version()} on {os.cpu_count()} {platform.machine()} cores."
    )
    for part in parts or PARTS + SELF_CONTAINED:
        print(f"\n### {part.capitalize()}\n\n| What | Measured | Beside | Ratio |\n|---|--:|---|--:|")
        with tempfile.TemporaryDirectory(prefix="posiboard-bench-") as folder:
            for figure in figures(part, Stage(Path(folder))):
                print(figure, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
