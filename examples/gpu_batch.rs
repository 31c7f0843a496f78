//! The Greeks of a million options and the gradient of a calibration loss, on a GPU and checked against the processor.
//!
//! Run it with `cargo run --release --features gpu --example gpu_batch`.

use std::time::Instant;

use rlx_ad::gpu::{Error, Gpu};
use rlx_ad::{Differentiable, differentiate};

const OPTIONS: usize = 1_000_000;

/// A European call, and what moves its price.
#[derive(Clone, Copy, Differentiable)]
struct Call {
    spot: f32,
    time: f32,
    rate: f32,
    #[differentiable(skip)]
    strike: f32,
}

/// Volatility as a parabola in the logarithm of strike over spot.
#[derive(Clone, Copy, Differentiable)]
struct Smile {
    level: f32,
    skew: f32,
    curvature: f32,
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
#[differentiate]
fn normal(x: f32) -> f32 {
    const SERIES: [f32; 5] = [1.3302745, -1.821256, 1.7814779, -0.35656378, 0.31938154];
    let t = 1.0 / (1.0 + 0.2316419 * if x < 0.0 { -x } else { x });
    let tail = 0.3989423 * (-0.5 * x * x).exp() * SERIES.iter().fold(0.0, |sum, term| (sum + term) * t);
    if x < 0.0 { tail } else { 1.0 - tail }
}

#[differentiate(batch, gpu, simd)]
fn price(call: Call, volatility: f32) -> f32 {
    let spread = volatility * call.time.sqrt();
    let d = ((call.spot / call.strike).ln() + call.rate * call.time) / spread + 0.5 * spread;
    call.spot * normal(d) - call.strike * (-call.rate * call.time).exp() * normal(d - spread)
}

/// `call` and `quote` vary by item. All items share `smile`, so its gradient is summed.
#[differentiate(wrt(smile), batch, gpu, simd)]
fn loss(call: Call, quote: f32, smile: &Smile) -> f32 {
    let moneyness = (call.strike / call.spot).ln();
    (price(call, smile.level + moneyness * (smile.skew + moneyness * smile.curvature)) - quote).powi(2)
}

/// `OPTIONS` numbers that are spread evenly over a range.
fn spread(prime: f64, low: f64, high: f64) -> Vec<f32> {
    (0..OPTIONS).map(|at| (low + (high - low) * (at as f64 * prime.sqrt()).fract()) as f32).collect()
}

/// Runs `job` twice, as the first call compiles the kernel, and prints the time of the second.
fn timed<R>(what: &str, job: impl Fn() -> R) -> R {
    job();
    let (start, result) = (Instant::now(), job());
    println!("{what:<28} {:>8.2} ms", start.elapsed().as_secs_f64() * 1e3);
    result
}

fn assert_agree<const N: usize>(what: &str, on_gpu: [f32; N], on_cpu: [f32; N]) {
    let agree =
        on_gpu.iter().zip(on_cpu).all(|(found, expected)| (found - expected).abs() <= 1e-3 * (1.0 + expected.abs()));
    assert!(agree, "{what}: the GPU has {on_gpu:?}, and the processor {on_cpu:?}");
}

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let warning = if gpu.is_software() { " (a software driver: its times say nothing about a GPU)" } else { "" };
    println!("Adapter: {}{warning}", gpu.name());
    let (strikes, times, volatilities) = (spread(2.0, 70.0, 130.0), spread(3.0, 0.1, 2.0), spread(5.0, 0.15, 0.35));
    let calls: Vec<Call> =
        strikes.iter().zip(times).map(|(&strike, time)| Call { spot: 100.0, time, rate: 0.03, strike }).collect();

    let (device_calls, device_volatilities) = (gpu.upload(&calls)?, gpu.upload(&volatilities)?);
    let (quotes, (greeks, vegas)) = timed("Greeks on the adapter", || {
        // A call returns as soon as it is queued.
        gpu_value_and_grad_price(&device_calls, &device_volatilities).and_then(|it| it.0.wait().map(|()| it))
    })?;
    let (prices, (own, own_vegas)) =
        timed("Greeks on the processor", || batch_value_and_grad_price(&calls, &volatilities));
    let (values, greeks, vegas) = (quotes.download()?, greeks.download()?, vegas.download()?);
    let row = |price: f32, call: &CallTangent, vega: f32| [price, call.spot, call.time, call.rate, vega];
    for at in 0..OPTIONS {
        let (value, (scalar, vega)) = value_and_grad_price(calls[at], volatilities[at]);
        let found = row(values[at], &greeks[at], vegas[at]);
        assert_agree("Greeks", found, row(prices[at], &own[at], own_vegas[at]));
        assert_agree("Greeks", found, row(value, &scalar, vega));
    }
    println!("First option: price {:.4}, delta {:.4}, vega {:.4}", values[0], greeks[0].spot, vegas[0]);

    // The quotes are the prices from above, which have stayed on the device.
    let smile = Smile { level: 0.2, skew: -0.1, curvature: 0.3 };
    let device_smile = gpu.upload(&[smile])?;
    let gradient =
        timed("Calibration on the adapter", || gpu_grad_loss(&device_calls, &quotes, &device_smile)?.download())?;
    let expected = timed("Calibration on the processor", || batch_grad_loss(&calls, &prices, &smile));
    let [found, expected] = [&gradient[0], &expected].map(|it| [it.level, it.skew, it.curvature]);
    assert_agree("the gradient of the loss", found, expected);
    println!("Gradient of the loss: {found:?}\nAll results agree.");
    Ok(())
}
