//! Calls that do not wait: their faults, and their second runs.

use rlx_ad::differentiate;
use rlx_ad::gpu::{Buffer, Error, Gpu};

use crate::check::{assert_close, download, gpu, upload};
use crate::device::{open, singles};

#[differentiate(gpu)]
fn checked(x: f32) -> f32 {
    assert!(x < 100.0);
    x + 1.0
}

/// It never ends at zero, which a result is before it is written.
#[differentiate(gpu)]
fn scaled_up(mut x: f32) -> f32 {
    while x < 1.0 {
        x *= 2.0;
    }
    x
}

#[test]
fn a_fault_reaches_what_was_computed_from_it_and_nothing_else() {
    let gpu = open(Default::default()).1;
    let fault = Error::Fault("an assertion failed or a panic was reached in `checked`, for item 1".into());
    let (good, bad) = (gpu.upload(&[1.0, 2.0]).unwrap(), gpu.upload(&[1.0, 200.0]).unwrap());
    let mut faulty = gpu_checked(&bad).unwrap();
    let (derived, unrelated) = (gpu_scaled_up(&faulty).unwrap(), gpu_checked(&good).unwrap());
    assert_eq!(unrelated.download(), Ok(vec![2.0, 3.0]));
    for buffer in [&derived, &faulty, &derived] {
        assert_eq!((buffer.download(), buffer.wait()), (Err(fault.clone()), Err(fault.clone())));
    }
    assert_eq!(gpu_checked(&derived).unwrap_err(), fault);
    gpu_write_checked(&good, &mut faulty).unwrap();
    assert_eq!(faulty.download(), Ok(vec![2.0, 3.0]));
    let mut derived = derived;
    derived.overwrite(&[4.0, 5.0]).unwrap();
    assert_eq!(derived.download(), Ok(vec![4.0, 5.0]));
}

#[test]
fn a_fault_outlasts_a_long_queue() {
    let outcome = (0..700).try_fold(upload(&[-200.0]), |x, _| gpu_checked(&x)).and_then(|x| x.download());
    assert!(matches!(outcome, Err(Error::Fault(message)) if message.contains("`checked`")));
}

#[differentiate(batch, gpu)]
fn settle(start: f32, steps: u32, pull: &f32) -> f32 {
    let mut x = start;
    for _ in 0..steps {
        x += 1e-3 * (pull - x * x * x);
    }
    x
}

#[differentiate(batch, gpu)]
fn step(x: f32, slope: f32) -> f32 {
    x - 0.05 * slope
}

/// Each round needs a deeper stack than all before it, and its results take the memory of earlier ones.
fn train(gpu: &Gpu, items: usize) {
    let (mut x, mut pull) = (singles(items, 1), [0.5]);
    let (mut on_x, mut on_pull) = (gpu.upload(&x).unwrap(), gpu.upload(&pull).unwrap());
    let lengths = [3, 200, 5, 700, 9, 2000].map(|steps| vec![steps; items]);
    let on_lengths: Vec<Buffer<u32>> = lengths.iter().map(|it| gpu.upload(it).unwrap()).collect();
    for (round, (steps, on_steps)) in lengths.iter().zip(&on_lengths).enumerate() {
        let (own, shared) = gpu_grad_settle(&on_x, on_steps, &on_pull).unwrap();
        (on_x, on_pull) = (gpu_step(&on_x, &own).unwrap(), gpu_step(&on_pull, &shared).unwrap());
        let (own, shared) = batch_grad_settle(&x, steps, &pull[0]);
        (x, pull) = (batch_step(&x, &own), [step(pull[0], shared)]);
        if round == 3 {
            pull = [0.25];
            on_pull.overwrite(&pull).unwrap();
        }
    }
    assert_close("x", &download(&on_x), &x, 1e-4);
    assert_close("pull", &download(&on_pull), &pull, 1e-4);
}

#[test]
fn calls_after_an_overflowing_stack_run_again() {
    train(&open(Default::default()).1, 20);
}

#[test]
fn threads_share_a_queue() {
    std::thread::scope(|scope| (20..24).for_each(|items| drop(scope.spawn(move || train(gpu(), items)))));
}

#[test]
fn long_work_is_split() {
    let gpu = open(Default::default()).1;
    let (items, longest) = if gpu.is_software() { (1 << 13, 50_000) } else { (1 << 20, 200_000) };
    let (start, pull) = (gpu.upload(&vec![0.0; items]).unwrap(), gpu.upload(&[8.0]).unwrap());
    let dispatches = [10, longest].map(|steps| {
        let (before, steps) = (gpu.dispatches(), gpu.upload(&vec![steps; items]).unwrap());
        (download(&gpu_settle(&start, &steps, &pull).unwrap()), gpu.dispatches() - before)
    });
    let [(_, short), (values, long)] = dispatches;
    assert!(short == 1 && long > 4, "{short} and {long} dispatches");
    assert_close("values", &values, &vec![2.0; items], 1e-4);
}
