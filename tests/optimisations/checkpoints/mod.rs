//! Loops marked `#[differentiate(checkpoint)]`.

mod borrowed;
mod iterators;
mod memory;

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{derivatives_of_f, digest, gradient_tests};
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3];

#[differentiate]
fn swing(state: &mut [f64], stiffness: f64, dt: f64) {
    state[1] -= dt * stiffness * state[0].sin();
    state[0] += dt * state[1];
}

#[differentiate]
fn swung(state: &[f64], stiffness: f64) -> Vec<f64> {
    vec![state[0] + 0.02 * state[1], state[1] - 0.02 * stiffness * state[0].sin()]
}

#[derive(Clone, Differentiable)]
struct Chain {
    links: Vec<Vec<f64>>,
    #[differentiable(skip)]
    name: String,
}

/// Has no tangent.
#[derive(Clone)]
struct Noise(u32);

impl Noise {
    fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f64::from(self.0 >> 20) / 4096.0
    }
}

gradient_tests! {
    numbers_and_a_running_total(x) {
        let (mut angle, mut speed, mut cost) = (x[0], 0.0, 0.0);
        #[differentiate(checkpoint)]
        for step in (0..200).step_by(2) {
            speed -= 0.02 * x[1] * angle.sin();
            angle += 0.02 * speed;
            cost += (angle - x[2]).powi(2) / (1 + step) as f64;
        }
        cost + angle * speed
    }

    a_vector_that_is_replaced_and_used_afterwards(x) {
        let mut state = x[..2].to_vec();
        #[differentiate(checkpoint)]
        for _ in 0..60 {
            state = swung(&state, x[2]);
        }
        state.push(x[0]);
        state[0] *= state[2];
        digest(&state)
    }

    a_slice_that_is_lent_on(x) {
        let mut whole = [x[0], x[1], x[2]];
        let state = &mut whole[..2];
        #[differentiate(checkpoint)]
        for _ in 0..45 {
            swing(state, x[2], 0.03);
        }
        digest(&whole)
    }

    nested_vectors_that_grow(x) {
        let mut chain = Chain { links: vec![x.to_vec()], name: String::new() };
        #[differentiate(checkpoint)]
        for step in 0..40 {
            let last = chain.links.len() - 1;
            let next = (chain.links[last][0] * x[step % 3]).cos();
            if step % 7 == 0 {
                chain.links.push(vec![next]);
                chain.name.push('o');
            } else {
                chain.links[last].insert(0, next);
            }
        }
        chain.links[2].push(x[1]);
        chain.links.iter().map(|link| digest(link)).sum::<f64>() * chain.name.len() as f64
    }

    what_the_loop_has_read_changes_afterwards(x) {
        let (mut rates, mut value) = (x.to_vec(), 0.5);
        {
            let offsets = vec![0.1, 0.2];
            #[differentiate(checkpoint)]
            for step in 0..30 {
                value = (value * rates[step % 3] + offsets[step % 2]).sin();
            }
        }
        rates.fill(value);
        digest(&rates)
    }

    a_while_loop_with_jumps_and_a_generator(x) {
        let (mut time, mut value, mut noise, mut count) = (0.0, x[0], Noise(7), 0);
        let drift = |at: f64| x[1] * at.cos();
        #[differentiate(checkpoint)]
        'steps: while time < 10.0 {
            count += 1;
            time += 0.05 * (1.0 + noise.draw());
            if count % 4 == 0 {
                continue;
            }
            for part in 0..2 {
                if count + part == 71 {
                    break 'steps;
                }
                value += 0.02 * (drift(value) + x[2] * noise.draw());
            }
        }
        value * time * noise.draw() + count as f64
    }

    one_inside_another(x) {
        let mut value = x[0];
        #[differentiate(checkpoint)]
        for _ in 0..12 {
            #[differentiate(checkpoint)]
            for _ in 0..12 {
                value += 0.01 * (x[1] * value).cos();
            }
            value *= 1.0 + 0.1 * x[2];
        }
        value
    }

    in_each_term_of_a_long_sum(x) {
        let mut total = 0.0;
        for path in 0..300 {
            let mut value = x[0] + 0.001 * path as f64;
            #[differentiate(checkpoint)]
            for _ in 0..10 {
                value += 0.1 * x[1] * value.cos();
            }
            total += value * x[2];
        }
        total
    }

    one_that_no_derivative_reaches(x) {
        let mut scale = 1.0;
        #[differentiate(checkpoint)]
        for _ in 0..20 {
            scale *= 1.1;
        }
        scale * x[0]
    }
}

#[test]
fn any_number_of_steps_in_any_precision_and_with_simd() {
    #[differentiate]
    #[differentiate(simd, name = simd_f)]
    fn f<T: Float>(x: &[T], steps: usize) -> T {
        let mut value = x[0];
        #[differentiate(checkpoint)]
        for _ in 0..steps {
            value = value + (value * x[1]).cos() * x[2] * x[2];
        }
        value
    }

    for steps in [0, 1, 7, 8, 9, 17, 18] {
        derivatives_of_f!(steps).match_differences(AT);
        derivatives_of_f!(simd, steps).match_differences(AT);
        derivatives_of_f!(steps).are_near(&[0.6_f32, 1.2, -0.3], &grad_f(AT, steps));
    }
}

#[derive(Differentiable)]
struct Pendulum {
    state: [f64; 2],
    stiffness: f64,
    #[differentiable(skip)]
    steps: Cell<usize>,
}

#[differentiate]
impl Pendulum {
    fn run(&mut self) {
        #[differentiate(checkpoint)]
        for _ in 0..50 {
            swing(&mut self.state, self.stiffness, 0.02);
            self.steps.set(self.steps.get() + 1);
        }
    }
}

#[test]
fn a_method_changes_its_receiver_once() {
    let start = || Pendulum { state: [0.6, 0.0], stiffness: 1.5, steps: Cell::new(0) };
    let (mut plain, mut differentiated) = (start(), start());
    plain.run();
    let seed = PendulumTangent { state: [1.0, 0.0], ..plain.zero_tangent() };
    let ((), gradient) = differentiated.vjp_run(&seed);
    assert_eq!((differentiated.state, differentiated.steps.get()), (plain.state, 50));

    let angle = |x: &[f64]| {
        let mut pendulum = Pendulum { stiffness: x[0], ..start() };
        pendulum.run();
        pendulum.state[0]
    };
    assert_relative_eq!(gradient.stiffness, crate::check::differences(angle, &[1.5])[0], max_relative = 1e-8);
}

#[test]
fn a_million_steps_take_little_memory() {
    macro_rules! last_angle {
        ($(#[$mark:meta])? $name:ident) => {
            #[differentiate]
            fn $name(stiffness: f64, steps: usize) -> f64 {
                let (mut angle, mut speed) = (1.0_f64, 0.0);
                $(#[$mark])?
                for _ in 0..steps {
                    speed -= 1e-5 * stiffness * angle.sin();
                    angle += 1e-5 * speed;
                }
                angle
            }
        };
    }
    last_angle!(taped);
    last_angle!(
        #[differentiate(checkpoint)]
        checkpointed
    );

    let (mut want, mut got) = (0.0, 0.0);
    let all = peak_bytes(|| want = grad_taped(2.0, 1_000_000));
    let few = peak_bytes(|| got = grad_checkpointed(2.0, 1_000_000));
    assert_relative_eq!(got, want, max_relative = 1e-10);
    assert!(all > 16_000_000 && few < all / 10, "{all} and {few} bytes");
    let hundredth = peak_bytes(|| grad_checkpointed(2.0, 10_000));
    assert!(few < 15 * hundredth, "{few} and {hundredth} bytes");
}

static RUNS: AtomicUsize = AtomicUsize::new(0);

#[test]
#[should_panic(expected = "needs a checkpointed loop to do the same")]
fn a_step_that_changes_when_it_runs_again_panics() {
    #[differentiate]
    fn f(mut x: f64) -> f64 {
        #[differentiate(checkpoint)]
        for _ in 0..3 {
            x *= 1.0 + RUNS.fetch_add(1, Ordering::Relaxed) as f64;
        }
        x
    }

    grad_f(2.0);
}
