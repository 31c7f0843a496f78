"""The kernels of `models.rs` in JAX, on its default device. For one core, run this under `taskset -c 0`."""

import timeit

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

ITEMS = 1 << 20
RANGES = [(2, 80.0, 120.0), (3, 80.0, 120.0), (5, 0.1, 2.0), (7, 0.0, 0.05), (11, 0.1, 0.5)]


def normal(x):
    t = 1 / (1 + 0.2316419 * jnp.abs(x))
    series = 1.330274429
    for coefficient in [-1.821255978, 1.781477937, -0.356563782, 0.319381530]:
        series = series * t + coefficient
    tail = 0.3989422804014327 * jnp.exp(-0.5 * x * x) * series * t
    return jnp.where(x < 0, tail, 1 - tail)


def price(spot, strike, time, rate, volatility):
    spread = volatility * jnp.sqrt(time)
    d = (jnp.log(spot / strike) + rate * time) / spread + 0.5 * spread
    return spot * normal(d) - strike * jnp.exp(-rate * time) * normal(d - spread)


def misfit(wave, time, measured):
    amplitude, decay, frequency, phase = wave
    errors = (amplitude * jnp.exp(-decay * time) * jnp.sin(frequency * time + phase) - measured) ** 2
    return errors.sum(), errors


def print_row(name, dtype, function, *arguments):
    compiled = jax.jit(function)
    best = min(timeit.repeat(lambda: jax.block_until_ready(compiled(*arguments)), number=1, repeat=60))
    print(f"| {name} | {dtype} | {best * 1e9 / ITEMS:.2f} |")


print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}\n\n| Kernel | Type | ns for each item |\n| --- | --- | ---: |")
for dtype in ["float64", "float32"]:
    columns = [low + (high - low) * (np.arange(ITEMS) * np.sqrt(prime) % 1) for prime, low, high in RANGES]
    columns = [jnp.asarray(column, dtype) for column in columns]
    print_row("Greeks", dtype, jax.vmap(jax.value_and_grad(price, range(5))), *columns)
    wave = jnp.asarray([1.5, 0.3, 4.0, 0.5], dtype)
    print_row("Fit", dtype, jax.value_and_grad(misfit, has_aux=True), wave, columns[2], columns[4])
