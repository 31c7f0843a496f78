//! Derivatives of whole jobs, against finite differences of one rank's input at a time.

#![allow(clippy::needless_range_loop, reason = "how a function is spelled is part of what is tested")]

use approx::assert_relative_eq;
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::Communicator;
use rlx_ad::{Differentiable, Ranks, VectorSpace, constant, differentiate};

use crate::succeeds;

const STEP: f64 = 1e-5;

fn numbers(ranks: &Ranks, shift: f64) -> Vec<f64> {
    (0..3).map(|i| (shift + 1.7 * ranks.rank() as f64 + 0.9 * i as f64).sin()).collect()
}

fn moved(x: &[f64], direction: &[f64], step: f64) -> Vec<f64> {
    x.iter().zip(direction).map(|(x, direction)| x + step * direction).collect()
}

/// Checks the derivatives of the `f(x, ranks)` in scope.
macro_rules! check_f {
    () => {
        succeeds(|ranks| {
            let (x, direction) = (numbers(ranks, 0.4), numbers(ranks, 2.0));
            let (value, gradient) = value_and_grad_f(&x, ranks);
            assert_eq!(value, f(&x, ranks));
            for (rank, i) in (0..ranks.size()).flat_map(|rank| (0..3).map(move |i| (rank, i))) {
                let unit = Vec::from_iter((0..3).map(|at| f64::from(at == i && rank == ranks.rank())));
                let slope = (f(&moved(&x, &unit, STEP), ranks) - f(&moved(&x, &unit, -STEP), ranks)) / (2.0 * STEP);
                assert_relative_eq!(ranks.sum(gradient.dot(&unit)), slope, epsilon = 1e-6, max_relative = 1e-6);
            }
            let slope = ranks.sum(gradient.dot(&direction));
            assert_relative_eq!(jvp_f(&x, ranks, &direction).1, slope, epsilon = 1e-10, max_relative = 1e-10);

            let [ahead, behind] = [STEP, -STEP].map(|step| grad_f(&moved(&x, &direction, step), ranks));
            let change =
                Vec::from_iter(ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / (2.0 * STEP)));
            let product = hvp_f(&x, ranks, &direction);
            assert_relative_eq!(product[..], change[..], epsilon = 1e-5, max_relative = 1e-5);
        })
    };
}

#[differentiate]
fn around(value: f64, ranks: &mut Ranks) -> f64 {
    let (rank, size) = (ranks.rank(), ranks.size());
    ranks.exchange(value, Some((rank + 1) % size), Some((rank + size - 1) % size)).unwrap()
}

#[test]
fn a_sum_that_each_rank_uses_differently() {
    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let mean = ranks.sum(x[0] * x[1]) / ranks.size() as f64;
        ranks.sum((x[2] - mean).powi(2) * (1 + ranks.rank()) as f64).sin()
    }

    check_f!();
}

#[test]
fn a_long_sum_of_terms_with_messages_and_uneven_work() {
    #[differentiate]
    fn term(x: &[f64], i: usize, ranks: &mut Ranks) -> f64 {
        let mut own = 0.0;
        for k in 0..40 * ranks.rank() {
            own += (x[k % 3] * 0.01 * k as f64).sin() / 100.0;
        }
        around(own + x[i % 3], ranks) * x[1]
    }

    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let mut total = 0.0;
        for i in 0..300 {
            total += term(x, i, ranks);
        }
        let direct: f64 = (0..300).map(|i| ranks.sum(x[i % 3].sin()) * x[0]).sum();
        ranks.sum((total / 300.0).sin() * (direct / 300.0))
    }

    check_f!();
}

#[test]
fn ranks_that_send_constants_or_ignore_what_arrives() {
    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let (last, mut own) = (ranks.size() - 1, 0.0);
        if ranks.rank() == last {
            ranks.broadcast([x[0] * x[1], x[2]], last);
            ranks.sum(x[0].exp());
        } else {
            let pair = ranks.broadcast([0.0; 2], last);
            own = pair[0] * pair[1] * x[1] * ranks.sum(1.5);
        }
        let previous = ranks.rank().checked_sub(1);
        let next = if ranks.rank() < last { Some(ranks.rank() + 1) } else { None };
        let arrived = ranks.exchange(x[2] * x[2], next, previous);
        if let (Some(arrived), true) = (arrived, ranks.rank() % 2 == 1) {
            own += arrived * x[0];
        }
        ranks.sum(own)
    }

    check_f!();
}

#[test]
fn inner_sums_whose_adjoints_are_zero_on_some_ranks() {
    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let mut least = f64::INFINITY;
        for i in 0..3 {
            let mut distance = 0.0;
            for j in 0..3 {
                distance += (around(x[j], ranks) - x[i]).powi(2);
            }
            least = least.min(distance);
        }
        let mut shifted = vec![0.0; 3];
        for i in 0..3 {
            shifted[i] = around(x[i], ranks);
        }
        ranks.sum(least * shifted[0] + shifted[1] * shifted[2].sin())
    }

    check_f!();
}

#[test]
fn structs_and_buffers_in_place() {
    #[derive(Differentiable)]
    struct Moments {
        count: usize,
        mass: f64,
        parts: Vec<(f64, f64)>,
    }

    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let all = ranks.sum(Moments { count: 2, mass: x[0] * x[0], parts: vec![(x[1], 1.0), (x[2], x[0] * x[1])] });
        let mut buffer = x.to_vec();
        ranks.sum(&mut buffer[1..]);
        let (previous, next) = (ranks.rank().checked_sub(1), Some(ranks.rank() + 1).filter(|&it| it < ranks.size()));
        ranks.exchange(&mut buffer[..2], next, previous);
        let nothing = ranks.sum(x[..0].to_vec());
        let own = all.mass * all.parts[1].1 + all.parts[0].0 * buffer[0] * buffer[1] * buffer[2];
        ranks.sum(own * (all.count + nothing.len()) as f64)
    }

    check_f!();
}

#[test]
fn messages_in_closures_and_trait_objects() {
    #[differentiate]
    trait Stage {
        fn run(&self, x: f64, ranks: &mut Ranks) -> f64;
    }

    #[derive(Differentiable)]
    struct Shift(f64);

    #[differentiate]
    impl Stage for Shift {
        fn run(&self, x: f64, ranks: &mut Ranks) -> f64 {
            around(x, ranks) * self.0
        }
    }

    #[differentiate]
    fn twice(x: f64, mut step: impl FnMut(f64) -> f64) -> f64 {
        let mut y = x;
        for _ in 0..2 {
            y = step(y);
        }
        y
    }

    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let stage: Box<dyn Stage> = Box::new(Shift(x[0]));
        let y = stage.run(x[1], ranks);
        let y = twice(y, |it| around(it, ranks).sin() * x[2]);
        ranks.sum(y * constant(2.0))
    }

    check_f!();
}

#[test]
fn each_message_is_sent_once_in_each_direction() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], ranks: &mut Ranks) -> f64 {
        let mut total = 0.0;
        for _ in 0..1000 {
            total += around(x[0], ranks) * around(x[0], ranks);
        }
        total
    }

    succeeds(|ranks| {
        assert_eq!((f(&[f64::INFINITY], ranks), ranks.bytes_sent()), (f64::INFINITY, 16_000));
        assert_eq!((jvp_f(&[f64::INFINITY], ranks, &[0.0]).1, ranks.bytes_sent()), (0.0, 48_000));
        assert_eq!((vjp_f(&[3.0], ranks, 1.0).1, ranks.bytes_sent()), (vec![6000.0], 80_000));
    });
}

#[test]
fn seeds_that_differ_and_higher_orders() {
    #[differentiate(wrt(x), pullback, higher_order)]
    fn f(x: f32, ranks: &mut Ranks) -> f32 {
        ranks.sum(x * x * x)
    }

    succeeds(|ranks| {
        let (rank, size) = (ranks.rank() as f32, ranks.size() as f32);
        assert_eq!(nth_grad_f(rank, ranks, rlx_ad::Order::<3>), 6.0 * size);
        let (_, back) = pullback_f(2.0, ranks);
        assert_eq!((back(1.0), back(rank)), (12.0 * size, 6.0 * size * (size - 1.0)));
    });
}

#[test]
fn a_failure_that_all_ranks_share() {
    #[differentiate(wrt(x))]
    fn f(x: f64, ranks: &mut Ranks) -> Option<f64> {
        let total = ranks.sum(x);
        if total < 0.0 { None } else { Some(total * total) }
    }

    succeeds(|ranks| {
        assert_eq!(grad_f(-1.0, ranks), None);
        assert_eq!(grad_f(1.0, ranks), Some(2.0 * ranks.size() as f64));
    });
}

#[test]
fn a_call_without_messages_is_each_ranks_own() {
    #[differentiate(wrt(x))]
    fn f(x: f64, sends: bool, ranks: &mut Ranks) -> f64 {
        if sends { ranks.sum(x) } else { x * x }
    }

    succeeds(|ranks| {
        let x = ranks.rank() as f64;
        assert_eq!((grad_f(x, true, ranks), grad_f(x, false, ranks)), (1.0, 2.0 * x));
    });
}

#[test]
fn a_field_with_a_part_of_the_world() {
    #[derive(Differentiable)]
    struct Solver {
        ranks: Ranks,
    }

    #[differentiate(wrt(x))]
    fn f(x: f64, solver: &mut Solver) -> f64 {
        solver.ranks.sum(x).powi(2)
    }

    succeeds(|world| {
        let half = SimpleCommunicator::world().split_by_color(Color::with_value(world.rank() as i32 % 2)).unwrap();
        let mut solver = Solver { ranks: Ranks::of(&half) };
        assert_eq!(grad_f(1.0, &mut solver), 2.0 * world.size().div_ceil(2) as f64);
    });
}
