"""The kernels of `models.rs` and `../gpu/main.rs` in JAX, on its default device. For one core, run this under `taskset -c 0`."""

import timeit
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

ITEMS = 1 << 20
QUEUED = 100
ROWS, WIDTH = 1 << 17, 8
HARMONICS = 256
RANGES = [(2, 80.0, 120.0), (3, 80.0, 120.0), (5, 0.1, 2.0), (7, 0.0, 0.05), (11, 0.1, 0.5)]


def normal(x: Array) -> Array:
    """The normal distribution function."""
    t = 1 / (1 + 0.2316419 * jnp.abs(x))
    series = 1.330274429
    for coefficient in [-1.821255978, 1.781477937, -0.356563782, 0.319381530]:
        series = series * t + coefficient
    tail = 0.3989422804014327 * jnp.exp(-0.5 * x * x) * series * t
    return jnp.where(x < 0, tail, 1 - tail)


def price(spot: Array, strike: Array, time: Array, rate: Array, volatility: Array) -> Array:
    """The Black-Scholes price of a call."""
    spread = volatility * jnp.sqrt(time)
    d = (jnp.log(spot / strike) + rate * time) / spread + 0.5 * spread
    return spot * normal(d) - strike * jnp.exp(-rate * time) * normal(d - spread)


def squared(errors: Array) -> tuple[Array, Array]:
    """The sum of the squares, and the squares."""
    return (errors**2).sum(), errors**2


def misfit(wave: Array, time: Array, measured: Array) -> tuple[Array, Array]:
    """The errors of a damped wave."""
    amplitude, decay, frequency, phase = wave
    return squared(amplitude * jnp.exp(-decay * time) * jnp.sin(frequency * time + phase) - measured)


def series(weights: Array, time: Array, measured: Array) -> tuple[Array, Array]:
    """The errors of a sine series."""
    harmonics = jnp.arange(len(weights), dtype=time.dtype)
    return squared((weights * jnp.sin(harmonics * time[:, None])).sum(1) - measured)


def rating(table: Array, user: Array, film: Array, measured: Array) -> tuple[Array, Array]:
    """The errors of products of two rows of a table."""
    return squared((table[user] * table[film]).sum(1) - measured)


def print_row(name: str, dtype: str, function: Callable[..., object], *arguments: Array) -> None:
    """Prints the best time of a call that is waited for, and of one among many that are queued."""
    compiled = jax.jit(function)

    def run(calls: int) -> None:
        for _ in range(calls):
            results = compiled(*arguments)
        jax.block_until_ready(results)

    times = [min(timeit.repeat(lambda: run(1), number=1, repeat=1000 if ON_GPU else 60))]
    if ON_GPU:
        times.append(min(timeit.repeat(lambda: run(QUEUED), number=1, repeat=20)) / QUEUED)
    print(f"| {name} | `{dtype}` |" + "".join(f" {time * 1e9 / ITEMS:.4g} |" for time in times))


def spread(prime: int, low: float, high: float, count: int = ITEMS) -> np.ndarray:
    """Numbers that are spread evenly over a range."""
    return low + (high - low) * (np.arange(count) * np.sqrt(prime) % 1)


ON_GPU = jax.default_backend() != "cpu"
print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}, in ns for each item\n")
print("| Kernel | Type | Waited for |" + " Queued |" * ON_GPU + "\n| --- | --- |" + " ---: |" * (1 + ON_GPU))
for label, dtype in [("f64", "float64"), ("f32", "float32")]:
    columns = [jnp.asarray(spread(*limits), dtype) for limits in RANGES]
    times, measured = columns[2], columns[4]
    print_row("Greeks", label, jax.vmap(jax.value_and_grad(price, range(5))), *columns)
    wave = jnp.asarray([1.5, 0.3, 4.0, 0.5], dtype)
    print_row("Fit", label, jax.value_and_grad(misfit, has_aux=True), wave, times, measured)
    if ON_GPU:
        weights = jnp.asarray(spread(13, -0.1, 0.1, HARMONICS), dtype)
        print_row("Series", label, jax.value_and_grad(series, has_aux=True), weights, times, measured)
        table = jnp.asarray(spread(13, -0.1, 0.1, ROWS * WIDTH).reshape(ROWS, WIDTH), dtype)
        users, films = (jnp.asarray(spread(prime, 0, ROWS), "uint32") for prime in [2, 3])
        print_row("Ratings", label, jax.value_and_grad(rating, has_aux=True), table, users, films, measured)
