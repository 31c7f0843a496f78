//! Three of the workloads, with their outer sums written for rayon.

#![allow(clippy::ptr_arg, reason = "they take what the workloads take")]

use rayon::prelude::*;
use rlx_ad::differentiate;

use crate::workloads::cameras::{Sighting, project};
use crate::workloads::gmm::{Sample, log_sum_exp, triangular_product};

#[differentiate(wrt(theta))]
pub fn cameras(theta: &[f64], sightings: &Vec<Sighting>) -> f64 {
    let (cameras, points) = theta.split_at(8 * 50);
    sightings
        .par_iter()
        .map(|s| {
            let [u, v] = project(&cameras[8 * s.camera..][..8], &points[3 * s.point..][..3]);
            ((u - s.pixel[0]).powi(2) + (v - s.pixel[1]).powi(2)).ln_1p()
        })
        .sum()
}

#[differentiate(wrt(theta))]
pub fn gmm(theta: &[f64], sample: &Sample) -> f64 {
    let (d, k) = (sample.dim, sample.components);
    let triangle = d * (d - 1) / 2;
    let (logits, rest) = theta.split_at(k);
    let (means, rest) = rest.split_at(k * d);
    let (log_scales, below) = rest.split_at(k * d);
    let scales: Vec<f64> = log_scales.iter().map(|q| q.exp()).collect();
    let log_dets: Vec<f64> = log_scales.chunks(d).map(|q| q.iter().sum()).collect();

    let total: f64 = (sample.points.par_chunks(d))
        .map_init(
            || (vec![0.0; d], vec![0.0; d], vec![0.0; k]),
            |(centred, whitened, terms), point| {
                for c in 0..k {
                    for j in 0..d {
                        centred[j] = point[j] - means[c * d + j];
                    }
                    let column = &below[c * triangle..(c + 1) * triangle];
                    triangular_product(&scales[c * d..(c + 1) * d], column, centred, whitened);
                    let distance: f64 = whitened.iter().map(|w| w * w).sum();
                    terms[c] = logits[c] + log_dets[c] - 0.5 * distance;
                }
                log_sum_exp(terms)
            },
        )
        .sum();
    total - (sample.points.len() / d) as f64 * log_sum_exp(logits)
}

#[differentiate(wrt(theta))]
pub fn paths(theta: &[f64], shocks: &Vec<f64>) -> f64 {
    let (spot, rate, volatility) = (theta[0] + 0.8, theta[1], &theta[2..]);
    let dt = 1.0 / volatility.len() as f64;
    let payoffs = |path: &[f64]| {
        let (mut price, mut mean) = (spot, 0.0);
        for (sigma, z) in volatility.iter().zip(path) {
            price *= ((rate - 0.5 * sigma * sigma) * dt + sigma * dt.sqrt() * z).exp();
            mean += price * dt;
        }
        0.5 * (mean - 1.0 + ((mean - 1.0).powi(2) + 1e-4).sqrt())
    };
    (-rate).exp() * shocks.par_chunks(volatility.len()).map(payoffs).sum::<f64>() / 2000.0
}
