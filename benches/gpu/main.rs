//! Prints a Markdown table of kernels on a GPU, beside JAX if `python3` has it there, and then one beside a plain copy.
//!
//! Each time is the best of many runs, which compute values and gradients. The results are checked against `batch`.

#[path = "../kernels/models.rs"]
mod models;
#[path = "../kernels/timing.rs"]
mod timing;

use std::process::Command;

use models::*;
use num_traits::Float;
use rlx_ad::gpu::{Buffer, Error, Gpu, wgpu};
use rlx_ad::{Real, differentiate};
use timing::best;

const QUEUED: usize = 100;
const HARMONICS: usize = 256;
const ROWS: usize = 1 << 17;
const WIDTH: usize = 8;
/// Enough to outweigh every cache.
const STREAMED: usize = 1 << 25;

/// Every item adds to the gradient of every weight.
#[differentiate(wrt(weights), batch, simd, gpu)]
fn series<T: Float>(time: T, measured: T, weights: &[T]) -> T {
    let mut total = T::zero();
    for (harmonic, weight) in weights.iter().enumerate() {
        total = total + *weight * (T::from(harmonic).unwrap() * time).sin();
    }
    (total - measured).powi(2)
}

/// Every item adds to the gradient of two rows, among a million parameters.
#[differentiate(wrt(table), batch, simd, gpu)]
fn rating<T: Float>(user: u32, film: u32, measured: T, table: &[[T; WIDTH]]) -> T {
    let mut total = T::zero();
    let (taste, traits) = (&table[user as usize], &table[film as usize]);
    for at in 0..WIDTH {
        total = total + taste[at] * traits[at];
    }
    (total - measured).powi(2)
}

/// With its value and gradient, it reads two numbers and writes three.
#[differentiate(gpu)]
fn product(x: f32, y: f32) -> f32 {
    x * y
}

/// The seconds of a call that is waited for, and of one among many that are queued.
fn times<T: rlx_ad::Differentiable>(gpu: &Gpu, call: impl Fn() -> Result<Buffer<T>, Error> + Sync) -> [f64; 2] {
    let run =
        |calls: usize| (0..calls).map(|_| call().unwrap()).fold(None, |_, last| Some(last)).unwrap().wait().unwrap();
    let queued = if gpu.is_software() { 2 } else { QUEUED };
    run(1);
    let [single, many] = best(if gpu.is_software() { 1 } else { 4 }, [&mut || run(1), &mut || run(queued)]);
    [single, many / queued as f64]
}

#[track_caller]
fn assert_agree<T: Real>(found: &[T], expected: &[T]) {
    let tolerance = T::epsilon().sqrt() * expected.iter().fold(T::zero(), |largest, it| largest.max(it.abs()));
    assert!(found.iter().zip(expected).all(|(&a, &b)| (a - b).abs() <= tolerance), "the adapter differs from `batch`");
}

fn print_rows<T: Real + Send + Sync>(gpu: &Gpu, peer: &str) -> Result<(), Error> {
    let print_row = |name: &str, own: [f64; 2]| {
        let label = format!("| {name} | `{}` |", std::any::type_name::<T>());
        let row = peer.lines().find_map(|line| line.strip_prefix(&label)).unwrap_or_default();
        let theirs: Vec<f64> = row.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
        let [single, queued] = [0, 1].map(|at| {
            let theirs = if theirs.len() == 2 { format!("{:.0}", theirs[at] * ITEMS as f64 / 1e3) } else { "".into() };
            format!("{:.0} | {theirs}", own[at] * 1e6)
        });
        println!("{label} {single} | {queued} |");
    };
    let columns = columns::<T>();
    let ([spots, strikes, times_of, rates, measured], wave) = (&columns, wave::<T>());
    let [s, k, t, r, v] = &columns.each_ref().map(|column| gpu.upload(column).unwrap());
    let greeks = || gpu_value_and_grad_price(s, k, t, r, v).map(|(_, slopes)| slopes.0);
    assert_agree(&greeks()?.download()?, &batch_grad_price(spots, strikes, times_of, rates, measured).0);
    print_row("Greeks", times(gpu, greeks));

    let shared = gpu.upload(&[wave])?;
    let fit = || gpu_value_and_grad_misfit(t, v, &shared).map(|(_, slopes)| slopes);
    assert_agree(&fit()?.download()?[0], &batch_grad_misfit(times_of, measured, &wave));
    print_row("Fit", times(gpu, fit));

    let weights = spread::<T>(13.0, -0.1, 0.1, HARMONICS);
    let shared = gpu.upload(&weights)?;
    let series = || gpu_value_and_grad_series(t, v, &shared).map(|(_, slopes)| slopes);
    assert_agree(&series()?.download()?, &batch_grad_series(times_of, measured, &weights));
    print_row("Series", times(gpu, series));

    let table = spread::<T>(13.0, -0.1, 0.1, ROWS * WIDTH);
    let ([users, films], table) = ([2.0, 3.0].map(|prime| spread(prime, 0.0, ROWS as f64, ITEMS)), table.as_chunks().0);
    let (user, film, shared) = (gpu.upload(&users)?, gpu.upload(&films)?, gpu.upload(table)?);
    let ratings = || gpu_value_and_grad_rating(&user, &film, v, &shared).map(|(_, slopes)| slopes);
    assert_agree(
        ratings()?.download()?.as_flattened(),
        batch_grad_rating(&users, &films, measured, table).as_flattened(),
    );
    print_row("Ratings", times(gpu, ratings));
    Ok(())
}

fn print_bandwidth(gpu: &Gpu) -> Result<(), Error> {
    let numbers = spread::<f32>(2.0, 0.5, 1.5, STREAMED);
    let (x, y, device) = (gpu.upload(&numbers)?, gpu.upload(&numbers)?, gpu.device());
    let [_, kernel] = times(gpu, || gpu_value_and_grad_product(&x, &y).map(|(values, _)| values));

    let (size, usage) = (4 * STREAMED as u64, wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST);
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let [a, b] = [(); 2].map(|()| device.create_buffer(&descriptor));
    device.queue().write_buffer(&a, 0, &numbers.iter().flat_map(|it| it.to_ne_bytes()).collect::<Vec<u8>>());
    let copies = if gpu.is_software() { 2 } else { QUEUED };
    let [copy] = best(
        4,
        [&mut || {
            let mut commands = device.create_command_encoder(&Default::default());
            (0..copies).for_each(|_| commands.copy_buffer_to_buffer(&a, 0, &b, 0, size));
            device.queue().submit([commands.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }],
    );
    let (kernel, copy) = (5.0 * size as f64 / kernel / 1e9, (2 * copies) as f64 * size as f64 / copy / 1e9);
    println!(
        "\nA memory-bound kernel moves {kernel:.0} GB/s, {:.0}% of a copy's {copy:.0} GB/s",
        100.0 * kernel / copy
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    let output = Command::new("python3").args(["-c", include_str!("../kernels/jax_peer.py")]).output();
    let peer = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let gpu = Gpu::allowing_software()?;
    let warning = if gpu.is_software() { ", a software driver: these are NOT the times of a GPU" } else { "" };
    let title = peer.split_once(',').map_or("JAX did not run", |(title, _)| title);
    println!("On {}{warning}. {title}. In µs for a call on {ITEMS} items\n", gpu.name());
    println!("| Kernel | Type | Waited for | JAX | Queued | JAX |\n| --- | --- |{}", " ---: |".repeat(4));
    print_rows::<f32>(&gpu, &peer)?;
    if gpu.supports_f64() {
        print_rows::<f64>(&gpu, &peer)?;
    }
    print_bandwidth(&gpu)
}
