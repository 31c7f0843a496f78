//! The same kernels on a GPU, and a memory-bound one beside a plain copy.

use rlx_ad::gpu::{Error, Gpu, wgpu};
use rlx_ad::{Real, differentiate};

use crate::best;
use crate::models::*;

/// With its value and gradient, it reads two numbers and writes three.
#[differentiate(gpu)]
fn product(x: f32, y: f32) -> f32 {
    x * y
}

/// Enough to outweigh the wait for each call, and every cache.
const STREAMED: usize = 1 << 25;

fn print_rows<T: Real + Send + Sync>(gpu: &Gpu) -> Result<(), Error> {
    let [s, k, t, r, v] = &columns::<T>().map(|column| gpu.upload(&column).unwrap());
    let [a, b, c, d, e, f, misfits] = &mut [(); 7].map(|()| gpu.zeros(ITEMS).unwrap());
    let (wave, sums) = (&gpu.upload(&[wave::<T>()])?, &mut gpu.zeros(1)?);
    let times = best(
        5,
        [&mut || gpu_write_grad_price(s, k, t, r, v, a, b, c, d, e, f).unwrap(), &mut || {
            gpu_write_grad_misfit(t, v, wave, misfits, sums).unwrap();
        }],
    );
    for (name, time) in ["Greeks", "Fit"].into_iter().zip(times) {
        println!("| {name} | `{}` | {:.3} |", std::any::type_name::<T>(), time * 1e9 / ITEMS as f64);
    }
    Ok(())
}

fn print_bandwidth(gpu: &Gpu, device: &wgpu::Device) {
    let [x, y, values, for_x, for_y] = &mut [(); 5].map(|()| gpu.zeros(STREAMED).unwrap());
    let (size, usage) = (4 * STREAMED as u64, wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST);
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let [a, b, c, d] = [(); 4].map(|()| device.create_buffer(&descriptor));
    let [kernel, copy] = best(
        5,
        [&mut || gpu_write_grad_product(x, y, values, for_x, for_y).unwrap(), &mut || {
            let mut commands = device.create_command_encoder(&Default::default());
            commands.copy_buffer_to_buffer(&a, 0, &b, 0, size);
            commands.copy_buffer_to_buffer(&c, 0, &d, 0, size);
            device.queue().submit([commands.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }],
    );
    let (kernel, copy) = (5.0 * size as f64 / kernel / 1e9, 4.0 * size as f64 / copy / 1e9);
    println!(
        "\nA memory-bound kernel moves {kernel:.1} GB/s, {:.0}% of a copy's {copy:.1} GB/s",
        100.0 * kernel / copy
    );
}

pub fn print_table() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let warning = if gpu.is_software() { ", a software driver: these are NOT the times of a GPU" } else { "" };
    println!("\nOn {}{warning}\n\n| Kernel | Type | ns for each item |\n| --- | --- | ---: |", gpu.name());
    print_rows::<f32>(&gpu)?;
    if gpu.supports_f64() {
        print_rows::<f64>(&gpu)?;
    }
    print_bandwidth(&gpu, gpu.device());
    Ok(())
}
