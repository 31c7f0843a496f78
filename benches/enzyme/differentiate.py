"""Turns objective.bc into gradient.ll, in the current folder, for the CPU that the argument names.

compare.py runs this in the environment that has the package enzyme-ad, which holds Enzyme and a C++ compiler.
"""

import sys
from pathlib import Path

from enzyme_ad.jax import enzyme_call, primitives


def differentiate(cpu: str) -> None:
    """Compiles gradient.cpp with the objective linked in, which runs Enzyme on it."""
    source = Path(__file__).with_name("gradient.cpp").read_text()
    flags = ("-mlink-bitcode-file", "objective.bc", "-target-cpu", cpu, "-mllvm", "-enzyme-loose-types")
    flags += ("-resource-dir", primitives.resource_dir(), *primitives.cflags())
    shape = [("double", [1])]
    language = enzyme_call.Language.CPP
    enzyme_call.compile_to_llvm("gradient.ll", source, "kernel", shape, shape, flags, language, False, "")


if __name__ == "__main__":
    differentiate(sys.argv[1])
