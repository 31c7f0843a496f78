"""Differentiates a workload's own Rust code with Enzyme, as nightly Rust's `std::autodiff` would.

rustc's optimised LLVM IR goes to the Enzyme of the Python package enzyme-ad, and the result becomes a shared library.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent.parent / "target/enzyme"
LLVM = TOOLS / "llvm/bin"
PYTHON = TOOLS / "python/bin/python"

# The tools have to read rustc's IR, so this follows `rustc -vV`.
LLVM_TOOLS = "llvm-tools=22"
PACKAGES = ["enzyme-ad==0.0.16", "jax==0.10.2"]

# One module with all callees. Its loops stay scalar until Enzyme has differentiated them.
RUSTC_FLAGS = [
    *["--edition=2024", "--crate-type=staticlib", "--emit=llvm-ir", "-Awarnings"],
    *["-Copt-level=3", "-Cpanic=abort", "-Clto=fat", "-Ccodegen-units=1"],
    *["-Cno-vectorize-loops", "-Cno-vectorize-slp", "-Cllvm-args=-unroll-runtime=0"],
]

ANNOTATIONS = r"use rlx_ad::.*|#\[differentiate.*\]|(, )?\bDifferentiable\b"

# The package's LLVM is newer than the tools, and it hides every function but its own entry point.
RESPELLINGS = [
    (r", target_mem\w*: \w+", ""),
    (r"(distinct !\{!\d+), i1 \w+", r"\1"),
    (r" \+inf\b", " 0x7FF0000000000000"),
    (r" -inf\b", " 0xFFF0000000000000"),
    (r" [+-]qnan\b", " 0x7FF8000000000000"),
    (r" f(0x[0-9A-F]{16})\b", r" \1"),
    (r"define internal (.*@write_grad\()", r"define \1"),
]


def install() -> None:
    """Puts LLVM's tools and Enzyme under the target folder, unless they are there."""
    if not LLVM.exists():
        subprocess.check_call(["micromamba", "create", "-qy", "-p", LLVM.parent, "-c", "conda-forge", LLVM_TOOLS])
    if not PYTHON.exists():
        subprocess.check_call([sys.executable, "-m", "venv", TOOLS / "python"])
    subprocess.check_call([PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", *PACKAGES])


def build_gradient(workload: str, cpu: str, crates: list[str], library: Path) -> None:
    """Builds `library` for rustc's target `cpu`. `crates` are the flags that find the workload's dependencies.

    Raises `subprocess.SubprocessError`, with the tool's output, if a step fails or takes over five minutes.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def run(*command: str | Path) -> None:
            """Runs one step."""
            subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)

        def extract(function: str, module: str) -> None:
            """Turns the module into bitcode, without what the function does not reach."""
            keep = ["-passes=internalize,globaldce", f"-internalize-public-api-list={function}", "-strip-debug"]
            run(LLVM / "opt", *keep, f"{module}.ll", "-o", f"{module}.bc")

        source = (HERE.parent / f"workloads/{workload}.rs").read_text()
        (folder / "workload.rs").write_text(re.sub(ANNOTATIONS, "", source))
        shutil.copy(HERE / "objective.rs", folder)
        shutil.copy(HERE.parent / "harness/rng.rs", folder)
        run("rustc", "objective.rs", *RUSTC_FLAGS, f"-Ctarget-cpu={cpu}", *crates)
        extract("objective", "objective")

        # Unlike rustc, the C++ compiler's front end does not know the name `native`.
        resolved_cpu = re.findall(r'"target-cpu"="([^"]+)"', (folder / "objective.ll").read_text())[0]
        run(PYTHON, HERE / "differentiate.py", resolved_cpu)
        gradient = (folder / "gradient.ll").read_text()
        for pattern, replacement in RESPELLINGS:
            gradient = re.sub(pattern, replacement, gradient)
        (folder / "gradient.ll").write_text(gradient)
        extract("write_grad", "gradient")
        run(LLVM / "llc", "-O3", "-filetype=obj", "-relocation-model=pic", "gradient.bc", "-o", "gradient.o")
        run("cc", "-shared", "-Wl,--no-undefined", "gradient.o", "-lm", "-o", library)
