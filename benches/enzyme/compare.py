"""Prints the table of the `gradients` benchmark with Enzyme's column filled, from the same run.

Enzyme gets every advantage: no bounds checks, the faster of a baseline build and one for this CPU, and a `malloc` that
keeps its pages. Its cell stays empty, with the reason on stderr, if it cannot build a gradient or the gradient is wrong.
This needs x86-64 Linux with glibc, a C compiler and micromamba. The first run installs Enzyme in target/enzyme.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import toolchain

BENCHES = Path(__file__).resolve().parent.parent
CPUS = ["x86-64", "native"]
# No trimming and no mapping, so that nobody pays for page faults.
KEEP_PAGES = {"MALLOC_TRIM_THRESHOLD_": str(2**40), "MALLOC_MMAP_MAX_": "0"}


def build_benchmark(workloads: list[str]) -> tuple[str, list[str]]:
    """The benchmark's executable, and the rustc flags that find the nalgebra which it uses, if it does."""
    command = ["cargo", "bench", "--package=benchmarks", "--bench=gradients", "--no-run"]
    command += [f"--features={','.join(workloads)}", "--message-format=json-render-diagnostics"]
    output = subprocess.check_output(command, cwd=BENCHES.parent)
    messages = map(json.loads, output.splitlines())
    artifacts = {message["target"]["name"]: message for message in messages if "filenames" in message}
    executable = artifacts["gradients"]["executable"]
    crates = [f"-Ldependency={Path(executable).parent}"]
    if "nalgebra" in artifacts:
        crates.append(f"--extern=nalgebra={artifacts['nalgebra']['filenames'][0]}")
    return executable, crates


def build_gradients(workload: str, crates: list[str], folder: Path) -> None:
    """Fills `folder` with a library for each CPU that Enzyme can build one for."""
    for cpu in CPUS:
        try:
            toolchain.build_gradient(workload, cpu, crates, folder / f"{cpu}.so")
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
            lines = (failure.stderr or b"").decode(errors="replace").splitlines()
            reason = next((line for line in lines if "error:" in line.lower()), str(failure))
            print(f"{workload}, enzyme for {cpu}: {reason[:300]}", file=sys.stderr)


def main() -> int:
    """Times each workload in a process of its own, since Enzyme's code may crash. Returns 1 if one of them fails."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", help="the workloads to build and time, or none for all")
    known = tomllib.loads((BENCHES / "Cargo.toml").read_text())["features"]["workloads"]
    chosen = parser.parse_args().workloads
    workloads = chosen or known
    if unknown := set(workloads) - set(known):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")

    toolchain.install()
    executable, crates = build_benchmark(chosen or ["workloads"])
    status = 0
    for index, workload in enumerate(workloads):
        with tempfile.TemporaryDirectory() as folder:
            build_gradients(workload, crates, Path(folder))
            command = [executable, workload, "--enzyme", folder]
            run = subprocess.run(command, env=os.environ | KEEP_PAGES, stdout=subprocess.PIPE, text=True)
        # Every process prints the table's two header lines.
        for line in run.stdout.splitlines()[2 if index else 0 :]:
            print(line, flush=True)
        if run.returncode != 0:
            print(f"{workload}: the benchmark ended with status {run.returncode}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
