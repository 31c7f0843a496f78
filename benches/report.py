"""Runs the `gradients` benchmark and JAX on one core, prints a Markdown table and draws docs/performance.svg.

It needs Linux, for pinning, and the packages in requirements.txt. Each time is that of the fastest batch of calls.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH = ["cargo", "bench", "--bench", "gradients"]

# On a shared machine, a slow spell can outlast all batches of one contender.
PASSES = 4

# The benchmark's label, then the column's title and colour.
COLUMNS = {
    "exact gradient": ("Exact", "#0072b2"),
    "simd gradient": ("`simd`", "#56b4e9"),
    "by hand": ("By hand", "#009e73"),
    "tape": ("`reverse` crate", "#999999"),
    "jax": ("JAX", "#e69f00"),
    "jvp": ("JVP", None),
    "hvp": ("HVP", None),
}


def run_rust():
    """The seconds by workload and label, and each workload's value and slope."""
    times = {}
    # A fresh folder, so that no earlier run's results get mixed in.
    with tempfile.TemporaryDirectory() as results:
        environment = {**os.environ, "CRITERION_HOME": results}
        output = subprocess.run(BENCH, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        for path in sorted(Path(results).glob("*/*/new/sample.json")):
            workload, label = path.parts[-4:-2]
            sample = json.loads(path.read_text())
            best = min(nanoseconds / calls for nanoseconds, calls in zip(sample["times"], sample["iters"]))
            times.setdefault(workload, {})[label] = best * 1e-9
    lines = re.findall(r"^(\w+): value (\S+), slope (\S+)$", output, re.MULTILINE)
    return times, {workload: (float(value), float(slope)) for workload, value, slope in lines}


def figure(number):
    """Three significant digits, or all whole ones."""
    return f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"


def print_table(times):
    print("| Workload | Function, µs |", " | ".join(title for title, _ in COLUMNS.values()), "|")
    print("| --- |" + " ---: |" * (len(COLUMNS) + 1))
    for workload, row in times.items():
        ratios = [figure(row[label] / row["function"]) if label in row else "" for label in COLUMNS]
        print("|", " | ".join([workload, figure(row["function"] * 1e6), *ratios]), "|")


def draw(times, path):
    import matplotlib
    from matplotlib.figure import Figure

    # Text stays text and ids stay the same, so that the file is small and changes only with the results.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rlx-ad"})
    plot = Figure(figsize=(11, 4), layout="constrained")
    axes = plot.subplots()
    gradients = [label for label, (_, colour) in COLUMNS.items() if colour]
    width = 0.85 / len(gradients)
    for label in gradients:
        places, ratios = [], []
        for place, row in enumerate(times.values()):
            present = [other for other in gradients if other in row]
            if label in row:
                places.append(place + width * (present.index(label) - (len(present) - 1) / 2))
                ratios.append(row[label] / row["function"])
        title, colour = COLUMNS[label]
        bars = axes.bar(places, ratios, width, color=colour, label=title.replace("`", ""))
        axes.bar_label(bars, fmt=figure, fontsize=7, rotation=90, padding=2)
    axes.axhline(1, color="black", linewidth=0.6, zorder=0)
    axes.set_yscale("log")
    axes.margins(x=0.01, y=0.12)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylabel("Gradient time ÷ function time (lower is better)")
    axes.set_xticks(range(len(times)), list(times))
    axes.spines[["top", "right"]].set_visible(False)
    plot.legend(loc="outside upper center", ncols=len(gradients), frameon=False)
    plot.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    subprocess.run([*BENCH, "--no-run"], cwd=ROOT, check=True)
    # JAX sizes its thread pools when it starts, so this comes before the import. The benchmark inherits it.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    import jax_peer

    times = {}
    for _ in range(PASSES):
        latest, results = run_rust()
        for workload in jax_peer.WORKLOADS:
            latest[workload]["jax"] = jax_peer.time_gradient(workload, *results[workload])
        for workload, row in latest.items():
            best = times.setdefault(workload, row)
            best.update({label: min(time, best[label]) for label, time in row.items()})
    print_table(times)
    draw(times, ROOT / "docs" / "performance.svg")
    print(f"Drew docs/performance.svg. JAX is version {jax_peer.jax.__version__}.", file=sys.stderr)


if __name__ == "__main__":
    main()
