"""Smooths noisy counts with SciPy, on derivatives from Rust and from JAX. Checks that both agree, and times them."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import smoothing
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, minimize

jax.config.update("jax_enable_x64", True)

Vector = NDArray[np.float64]

SIZE: int = 100_000
STIFFNESS: float = 5.0


@dataclass
class Objective:
    """A function of the levels, with what a Newton method needs of it."""

    value: Callable[[Vector], float]
    value_and_gradient: Callable[[Vector], tuple[float, Vector]]
    hessian_product: Callable[[Vector, Vector], Vector]

    def minimise(self) -> OptimizeResult:
        """Finds the best levels, starting from zeros."""
        return minimize(
            self.value_and_gradient, np.zeros(SIZE), jac=True, hessp=self.hessian_product, method="Newton-CG"
        )


def in_rust(counts: Vector) -> Objective:
    """The objective of src/lib.rs."""
    return Objective(
        lambda levels: smoothing.value(levels, counts, STIFFNESS),
        lambda levels: smoothing.value_and_gradient(levels, counts, STIFFNESS),
        lambda levels, direction: smoothing.hessian_product(levels, direction, counts, STIFFNESS),
    )


def in_jax(counts: Vector) -> Objective:
    """The same, compiled by JAX. The results are converted for SciPy, which also waits for them."""
    data = jnp.asarray(counts)

    def objective(levels: jax.Array) -> jax.Array:
        jumps = jnp.sqrt(jnp.diff(levels) ** 2 + 0.01)
        return jnp.sum(jnp.exp(levels) - data * levels) + STIFFNESS * jnp.sum(jumps)

    value, both = jax.jit(objective), jax.jit(jax.value_and_grad(objective))
    product = jax.jit(lambda levels, direction: jax.jvp(jax.grad(objective), (levels,), (direction,))[1])
    return Objective(
        lambda levels: float(value(levels)),
        lambda levels: tuple(map(np.asarray, both(levels))),
        lambda levels, direction: np.asarray(product(levels, direction)),
    )


def milliseconds(job: Callable[[], object], runs: int) -> str:
    """The shortest time of `job`."""
    return f"{1e3 * min(timeit.repeat(job, number=1, repeat=runs)):.2f}"


def main() -> None:
    """Prints a row of times for each implementation."""
    random = np.random.default_rng(0)
    truth = 2.0 + np.sign(np.sin(np.arange(SIZE) / 500.0))
    counts, direction = random.poisson(np.exp(truth)).astype(np.float64), random.normal(size=SIZE)
    rust, peer = in_rust(counts), in_jax(counts)

    levels = rust.minimise().x
    assert np.mean((levels - truth) ** 2) < 0.02, "the fit has missed the true levels"
    np.testing.assert_allclose(levels, peer.minimise().x, atol=1e-4)
    np.testing.assert_allclose(rust.value(levels), peer.value(levels), rtol=1e-11)
    gradient = rust.value_and_gradient(truth)[1]
    np.testing.assert_allclose(gradient, peer.value_and_gradient(truth)[1], atol=1e-11)
    np.testing.assert_allclose(*(it.hessian_product(levels, direction) for it in (rust, peer)), atol=1e-10)
    assert not gradient.flags.owndata, "NumPy has copied the gradient"

    print("| ms | Value | Value and gradient | Hessian product | Whole fit |")
    for name, it in [("rlx-ad", rust), (f"JAX {jax.__version__}", peer)]:
        times = [
            milliseconds(lambda: it.value(levels), 200),
            milliseconds(lambda: it.value_and_gradient(levels), 200),
            milliseconds(lambda: it.hessian_product(levels, direction), 200),
            milliseconds(it.minimise, 5),
        ]
        print(f"| {name} | {' | '.join(times)} |")


if __name__ == "__main__":
    main()
