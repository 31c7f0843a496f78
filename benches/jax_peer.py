"""Three of the workloads in JAX, on the same inputs as in `workloads/`."""

import math
import timeit

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import logsumexp

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
# On one core, handing each call to another thread only adds to its time.
jax.config.update("jax_cpu_enable_async_dispatch", False)


class Rng:
    """The generator of `harness/rng.rs`."""

    def __init__(self, state):
        self.state = state

    def uniform(self):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 11) / 2**53

    def vec(self, n, low, high):
        return np.array([low + (high - low) * self.uniform() for _ in range(n)])


def lse(rng):
    return logsumexp, [rng.vec(10_000, 0, 1)]


def gmm(rng):
    d, k, n = 10, 25, 1000
    # The entries below the diagonal are stored column by column.
    columns, rows = np.triu_indices(d, 1)

    def objective(theta, points):
        logits, means, log_scales, below = jnp.split(theta, np.cumsum([k, k * d, k * d]))
        means, log_scales = means.reshape(k, d), log_scales.reshape(k, d)
        factors = jax.vmap(jnp.diag)(jnp.exp(log_scales)).at[:, rows, columns].set(below.reshape(k, -1))
        whitened = jnp.einsum("kij,knj->kni", factors, points - means[:, None])
        terms = (logits + log_scales.sum(1))[:, None] - 0.5 * (whitened**2).sum(2)
        return logsumexp(terms, axis=0).sum() - n * logsumexp(logits)

    return objective, [rng.vec(k * (1 + 2 * d + len(rows)), -1, 1), rng.vec(n * d, -2, 2).reshape(n, d)]


def lstm(rng):
    width, layers, length = 14, 2, 1024

    def objective(theta, text):
        params, outer = jnp.split(theta.reshape(-1, width), [8 * layers])

        def step(states, signal):
            new_states = []
            for (weight, bias), (hidden, cell) in zip(params.reshape(layers, 2, 4, width), states):
                gates = jnp.stack([signal, hidden, signal, hidden]) * weight + bias
                forget, admit, emit = jax.nn.sigmoid(gates[:3])
                cell = cell * forget + admit * jnp.tanh(gates[3])
                signal = emit * jnp.tanh(cell)
                new_states.append((signal, cell))
            return new_states, signal

        # Only the recurrence is in the loop. The rest runs on all steps at once.
        start = jnp.full(width, 0.1, dtype=theta.dtype)
        _, outputs = jax.lax.scan(step, [(start, start)] * layers, text[:-1] * outer[0])
        logits = outputs * outer[1] + outer[2]
        normaliser = jnp.log(2 + jnp.exp(logits).sum(1, keepdims=True))
        return -(text[1:] * (logits - normaliser)).mean()

    theta = rng.vec((8 * layers + 3) * width, 0, 1)
    return objective, [theta, rng.vec(length * width, 0, 1).round().reshape(length, width)]


WORKLOADS = {"gmm": gmm, "lse": lse, "lstm": lstm}


def time_gradient(name, value, slope):
    """The seconds for one compiled value and gradient, once they have matched the given value and slope."""
    objective, inputs = WORKLOADS[name](Rng(1))
    inputs = jax.device_put(inputs)
    compiled = jax.jit(jax.value_and_grad(objective)).lower(*inputs).compile()

    their_value, gradient = compiled(*inputs)
    their_slope = np.dot(gradient, Rng(2).vec(len(gradient), -1, 1))
    for theirs, ours in [(their_value, value), (their_slope, slope)]:
        if not math.isclose(theirs, ours, rel_tol=1e-9):
            raise SystemExit(f"{name}: JAX gives {theirs}, but rlx-ad gives {ours}")

    # As for the Rust benchmarks: the best of 15 batches of about 0.1 s.
    timer = timeit.Timer(lambda: jax.block_until_ready(compiled(*inputs)))
    calls, seconds = timer.autorange()
    calls = math.ceil(0.1 * calls / seconds)
    return min(timer.repeat(15, calls)) / calls
