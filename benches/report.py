"""Runs the `gradients` benchmark and JAX on one core, prints a Markdown table and draws docs/performance.svg.

It needs Linux, for pinning, and the packages in requirements.txt. Each time is that of the fastest batch of calls.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH = ["cargo", "bench", "--bench", "gradients", "--features", "workloads"]

# On a shared machine, a slow spell can outlast all batches of one contender.
PASSES = 4

# The benchmark's label, then the column's title and colour.
COLUMNS = {
    "exact": ("Exact", "#0072b2"),
    "simd": ("`simd`", "#56b4e9"),
    "by-hand": ("By hand", "#009e73"),
    "tape": ("`reverse` crate", "#999999"),
    "jax": ("JAX", "#e69f00"),
    "jvp": ("JVP", None),
    "simd-jvp": ("JVP, `simd`", None),
    "hvp": ("HVP", None),
}


def run_rust() -> tuple[dict[str, dict[str, float]], dict[str, tuple[float, float]]]:
    """The seconds by workload and label, and each workload's value and slope."""
    output = subprocess.check_output([*BENCH, "--", "--raw"], cwd=ROOT, text=True)
    rows: dict[str, dict[str, float]] = {}
    for workload, label, number in map(str.split, output.splitlines()):
        rows.setdefault(workload, {})[label] = float(number)
    results = {workload: (row.pop("value"), row.pop("slope")) for workload, row in rows.items()}
    times = {workload: {label: time * 1e-6 for label, time in row.items()} for workload, row in rows.items()}
    return times, results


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
    plot = Figure(figsize=(16, 4), layout="constrained")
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
