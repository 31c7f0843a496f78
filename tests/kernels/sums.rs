//! The gradients of shared parameters on a device.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_close, download, gpu, samples, upload};
use crate::device::{open, singles, small};

#[differentiate(batch, gpu, wrt(table))]
fn gather<T: num_traits::Float>(at: u32, weight: T, table: &[T]) -> T {
    table[at as usize] * weight
}

/// The sum of each list, which is scattered to a slot of its own.
fn totals<T: rlx_ad::Real>(lists: &[Vec<T>]) -> Vec<T> {
    let at: Vec<u32> = (0..).zip(lists).flat_map(|(at, list)| vec![at; list.len()]).collect();
    let table = upload(&vec![T::one(); lists.len()]);
    download(&gpu_grad_gather(&upload(&at), &upload(&lists.concat()), &table).unwrap())
}

macro_rules! exact_sums {
    ($name:ident, $real:ident) => {
        #[test]
        fn $name() {
            let (large, small, infinity) = ($real::MAX, $real::MIN_POSITIVE, $real::INFINITY);
            let full = 2.0 - $real::EPSILON;
            let mut cases = vec![
                (vec![], 0.0),
                (vec![large, 1.0, large, -large, -large], 1.0),
                (vec![-1e30, small, 1e30], small),
                (vec![1.5 * small, -small], small / 2.0),
                (vec![large, large], infinity),
                (vec![-large; 3], -infinity),
                (vec![1.0, -infinity], -infinity),
                (vec![infinity, -infinity], $real::NAN),
                (vec![$real::NAN, 1.0], $real::NAN),
            ];
            // Every position of a term among the digits, with many carries.
            for exponent in -40..25 {
                let term = full * (-2.0 as $real).powi(exponent);
                cases.push(([vec![term; 1536], vec![-term; 512]].concat(), 1024.0 * term));
            }
            let (lists, expected): (Vec<Vec<$real>>, Vec<$real>) = cases.into_iter().unzip();
            for (at, (found, expected)) in totals(&lists).into_iter().zip(expected).enumerate() {
                assert!(found == expected || found.is_nan() && expected.is_nan(), "{at}: {found:e}, not {expected:e}");
            }
        }
    };
}

exact_sums!(scattered_singles_add_up_exactly, f32);
exact_sums!(scattered_doubles_add_up_exactly, f64);

#[test]
fn a_million_parameters_take_one_dispatch() {
    let gpu = open(Default::default()).1;
    let at: Vec<u32> = (0..200_000).map(|item| (item % 70_001) * 7919 % 1_000_000).collect();
    let (weights, table) = (singles(at.len(), 1), singles(1_000_000, 2));
    let (on_at, [on_weights, on_table]) =
        (gpu.upload(&at).unwrap(), [&weights, &table].map(|it| gpu.upload(it).unwrap()));
    let slopes = download(&gpu_grad_gather(&on_at, &on_weights, &on_table).unwrap());
    assert_close("slopes", &slopes, &batch_grad_gather(&at, &weights, &table), 1e-6);
    assert_eq!(gpu.dispatches(), 1);
}

#[differentiate(batch, gpu)]
fn layers(x: f32, first: &[f32], bias: &f32, second: &[f32]) -> f32 {
    let (width, mut total) = (first.len() / second.len(), *bias);
    for (row, weight) in first.chunks_exact(width).zip(second) {
        let inner: f32 = row.iter().enumerate().map(|(at, entry)| entry * (at as f32 * x).cos()).sum();
        if inner > -1.0 {
            total += weight * inner.tanh();
        }
    }
    total * total
}

#[test]
fn sums_have_the_same_bits_however_the_batch_is_split() {
    let (x, first, second) = (singles(1001, 1), singles(13 * 31, 2), singles(13, 3));
    let run = |gpu: &rlx_ad::gpu::Gpu| {
        let [x, first, bias, second] = [&x[..], &first, &[0.5], &second].map(|it| gpu.upload(it).unwrap());
        let (_, first, bias, second) = gpu_grad_layers(&x, &first, &bias, &second).unwrap();
        [first, bias, second].map(|it| download(&it)).concat()
    };
    let (_, for_first, for_bias, for_second) = batch_grad_layers(&x, &first, &0.5, &second);
    let (found, split) = (run(gpu()), small());
    assert_close("sums", &found, &[for_first, vec![for_bias], for_second].concat(), 2e-3);
    assert_eq!([run(gpu()), run(&split)], [found.clone(), found]);
    assert!(split.dispatches() > 4);
}

#[differentiate(batch, gpu, wrt(weights))]
fn series(x: f32, weights: &[f32]) -> f32 {
    weights.iter().enumerate().map(|(at, weight)| weight * (at as f32 + x).sqrt()).sum::<f32>().sin()
}

#[test]
fn a_sum_over_all_weights_needs_no_stack() {
    let gpu = open(Default::default()).1;
    let (x, weights) = ([2.5; 130], singles(3000, 2).iter().map(|it| it * 1e-4).collect::<Vec<_>>());
    let slopes = gpu_grad_series(&gpu.upload(&x).unwrap(), &gpu.upload(&weights).unwrap()).unwrap();
    let shaders = gpu.take_shaders().concat();
    assert!(shaders.contains("\nadd_together("));
    assert!(!shaders.contains("fn push"));
    assert_close("slopes", &download(&slopes), &batch_grad_series(&x, &weights), 1e-4);
}

#[differentiate(batch, gpu)]
fn recurrence(mut x: f32, weights: &[f32]) -> f32 {
    let mut at = 0;
    for round in 0..weights.len() * 30 {
        at = (at * 3 + round) % weights.len();
        x = 0.99 * x + 0.01 * (x * weights[at]).sin();
    }
    x
}

#[test]
fn a_part_of_a_workgroup_shares_a_stack() {
    let (gpu, x, weights) = (small(), singles(70, 1), singles(11, 2));
    let (own, shared) = gpu_grad_recurrence(&gpu.upload(&x).unwrap(), &gpu.upload(&weights).unwrap()).unwrap();
    let (expected, expected_shared) = batch_grad_recurrence(&x, &weights);
    assert_close("own", &download(&own), &expected, 1e-4);
    assert_close("shared", &download(&shared), &expected_shared, 1e-4);
}

#[derive(Clone, Copy, Differentiable)]
struct Mixed {
    narrow: f32,
    wide: f64,
    count: u32,
}

#[differentiate(batch, gpu)]
fn mix(x: f64, at: usize, table: &[Mixed], scale: &f64, shift: &f32) -> f64 {
    let Mixed { narrow, wide, count } = table[at];
    (f64::from(narrow * shift) * x + wide * scale * f64::from(count)).sin() + table[0].wide * x
}

#[test]
fn precisions_mix_in_one_gradient() {
    let (x, at): (_, Vec<usize>) = (samples(300, 1), (0..300).map(|item| item % 7).collect());
    let table = (0..7).map(|count| Mixed { narrow: count as f32 - 2.5, wide: 0.1 * f64::from(count), count });
    let table: Vec<Mixed> = table.collect();
    let (_, found, scale, shift) =
        gpu_grad_mix(&upload(&x), &upload(&at), &upload(&table), &upload(&[0.7]), &upload(&[0.25])).unwrap();
    let (_, expected, for_scale, for_shift) = batch_grad_mix(&x, &at, &table, &0.7, &0.25);
    for (found, expected) in download(&found).iter().zip(expected) {
        assert_close("narrow", &[found.narrow], &[expected.narrow], 1e-5);
        assert_close("wide", &[found.wide], &[expected.wide], 1e-12);
    }
    assert_close("scale", &download(&scale), &[for_scale], 1e-12);
    assert_close("shift", &download(&shift), &[for_shift], 1e-5);
}

#[test]
fn no_items_give_zeros_in_reused_memory() {
    let gpu = small();
    let (at, weights, table) = (gpu.upload(&[]).unwrap(), gpu.upload(&[]).unwrap(), gpu.upload(&[1.0f32; 5]).unwrap());
    drop(gpu.upload(&[7.0f32; 5]));
    assert_eq!(download(&gpu_grad_gather(&at, &weights, &table).unwrap()), [0.0; 5]);
    assert_eq!(download(&gpu.zeros::<f32>(5).unwrap()), [0.0; 5]);
}
