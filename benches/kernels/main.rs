//! Prints a Markdown table of the time for each item of a batch. The feature `rayon` adds a column.
//!
//! Each time is the best of many runs, which compute values and gradients into buffers that exist already.

mod models;
mod timing;

use std::hint::black_box;

use models::*;
use rlx_ad::Real;
use timing::best;

#[cfg(feature = "rayon")]
fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> Option<R> {
    Some(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job))
}

#[cfg(not(feature = "rayon"))]
fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> Option<R> {
    (threads == 1).then(job)
}

/// `jobs` are the loop without and with `simd`, then the batch likewise.
fn print_row<T>(name: &str, jobs: [&mut (dyn FnMut() + Send); 4]) {
    let [plain, vector, exact, batch] = jobs;
    let (mut times, mut paired) = ([f64::INFINITY; 4], None);
    for _ in 0..10 {
        let turn = on_threads(1, || best(1, [&mut *plain, &mut *vector, &mut *exact, &mut *batch])).unwrap();
        times = std::array::from_fn(|job| turn[job].min(times[job]));
        paired = on_threads(2, || best(1, [&mut *batch])[0].min(paired.unwrap_or(f64::INFINITY)));
    }
    let gain = paired.map(|paired| format!("{:.2}", times[3] / paired)).unwrap_or_default();
    let each: String = times.iter().map(|time| format!(" {:.2} |", time * 1e9 / ITEMS as f64)).collect();
    println!("| {name} | `{}` |{each} {:.1} | {gain} |", std::any::type_name::<T>(), times[0].min(times[1]) / times[3]);
}

#[track_caller]
fn assert_agree<T: Real>(found: &[T], expected: &[T]) {
    let is_close =
        |(&a, &b): (&T, &T)| (a - b).abs() <= T::epsilon().sqrt() * T::from(10).unwrap() * (T::one() + b.abs());
    assert!(found.iter().zip(expected).all(is_close), "a batch differs from the loop");
}

fn greeks<T: Real + Send + Sync>() {
    let [s, k, t, r, v] = &columns::<T>();
    let mut outputs: [[Vec<T>; 6]; 4] = std::array::from_fn(|_| std::array::from_fn(|_| vec![T::zero(); ITEMS]));
    let [plain, vector, exact, batch] = &mut outputs;
    macro_rules! each_item {
        ($function:ident, $outputs:ident) => {
            &mut || {
                let [a, b, c, d, e, f] = black_box(&mut *$outputs).each_mut().map(|column| &mut column[..ITEMS]);
                for i in 0..ITEMS {
                    (a[i], (b[i], c[i], d[i], e[i], f[i])) = $function(s[i], k[i], t[i], r[i], v[i]);
                }
            }
        };
    }
    macro_rules! at_once {
        ($function:ident, $outputs:ident) => {
            &mut || {
                let [a, b, c, d, e, f] = black_box(&mut *$outputs);
                $function(s, k, t, r, v, a, b, c, d, e, f)
            }
        };
    }
    let jobs: [&mut (dyn FnMut() + Send); 4] = [
        each_item!(value_and_grad_exact_price, plain),
        each_item!(value_and_grad_price, vector),
        at_once!(batch_write_grad_exact_price, exact),
        at_once!(batch_write_grad_price, batch),
    ];
    print_row::<T>("Greeks", jobs);
    outputs.iter().for_each(|found| assert_agree(&found.concat(), &outputs[0].concat()));
}

fn fit<T: Real + Send + Sync>() {
    let ([_, _, times, _, measured], wave) = (&columns::<T>(), &wave::<T>());
    let mut outputs: [(Vec<T>, [T; 4]); 4] = std::array::from_fn(|_| (vec![T::zero(); ITEMS], [T::zero(); 4]));
    let [plain, vector, exact, batch] = &mut outputs;
    macro_rules! each_item {
        ($function:ident, $outputs:ident) => {
            &mut || {
                let mut sums = [0.0; 4];
                for (value, (&time, &measured)) in black_box(&mut $outputs.0).iter_mut().zip(times.iter().zip(measured))
                {
                    let slopes;
                    (*value, slopes) = $function(time, measured, wave);
                    (0..4).for_each(|at| sums[at] += slopes[at].to_f64().unwrap());
                }
                $outputs.1 = sums.map(|sum| T::from(sum).unwrap());
            }
        };
    }
    let jobs: [&mut (dyn FnMut() + Send); 4] = [
        each_item!(value_and_grad_exact_misfit, plain),
        each_item!(value_and_grad_misfit, vector),
        &mut || batch_write_grad_exact_misfit(times, measured, wave, &mut exact.0, &mut exact.1),
        &mut || batch_write_grad_misfit(times, measured, wave, &mut batch.0, &mut batch.1),
    ];
    print_row::<T>("Fit", jobs);
    outputs.iter().for_each(|found| assert_agree(&found.1, &outputs[0].1));
}

fn main() {
    println!("{ITEMS} items with {}, in ns for each\n", rlx_ad::instruction_set());
    println!(
        "| Kernel | Type | Loop | Loop, `simd` | Batch | Batch, `simd` | Gain over the faster loop | Gain from a second thread |"
    );
    println!("| --- | --- |{}", " ---: |".repeat(6));
    greeks::<f64>();
    greeks::<f32>();
    fit::<f64>();
    fit::<f32>();
}
