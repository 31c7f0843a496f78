//! Arrays, tuples and structs, as variables, parameters and results.

use rlx_ad::{Differentiable, NoTangent};

use crate::check::{assert_close, samples};
#[cfg(feature = "gpu")]
use crate::check::{download, upload};

program!(
    reads_of_a_shared_slice_at_each_items_own_index | a,
    b,
    w | {
        let position = (a + 2.0) * 1.99;
        let (cell, weight) = (position as usize, position.fract());
        (w[cell] * (1.0 - weight) + w[cell + 1] * weight) * b
    }
);

program!(
    an_index_that_is_only_valid_in_its_branch | a,
    b,
    w | {
        let at = (a * 20.0) as i32;
        if at >= 0 && (at as usize) < w.len() { w[at as usize] * b } else { a }
    }
);

program!(
    arrays_with_each_items_own_index | a,
    b,
    w | {
        let mut cells = [[1.0; 2]; 3];
        for (i, weight) in w.iter().enumerate() {
            cells[(i + (a + 2.0) as usize) % 3][i % 2] *= weight + b;
        }
        cells.swap(0, (b + 2.0) as usize % 3);
        for cell in cells[1].iter_mut() {
            *cell = cell.sin();
        }
        let [first, second] = cells[0].map(|x: f64| x * a);
        let ramp: [f64; 4] = std::array::from_fn(|i| i as f64 * b);
        first + second * cells[1][0] + cells[2][1] + ramp[(a + 2.0) as usize]
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Particle {
    is_fixed: bool,
    at: [f32; 2],
    kind: usize,
    mass: f64,
    #[differentiable(skip)]
    charge: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Well(f32, (i32, f64));

kernel!([batch(particle)]
fn advance(particle: &Particle, wells: &[Well], time: f32) -> (Particle, f32) {
    let Well(pull, (sign, loss)) = wells[particle.kind];
    let mut moved = *particle;
    if !moved.is_fixed {
        moved.at[1] += pull * time * moved.at[0] * sign as f32;
        moved.mass *= loss * f64::from(time);
    }
    moved.is_fixed = !moved.is_fixed;
    (moved, moved.at[1] * moved.mass as f32)
});

fn numbers(tangent: &ParticleTangent) -> [f64; 3] {
    [tangent.at[0].into(), tangent.at[1].into(), tangent.mass]
}

#[test]
fn structs_of_mixed_types() {
    let (x, wells) = (samples(70, 1), [Well(0.5, (-1, 0.9)), Well(1.5, (1, 0.7)), Well(2.0, (1, 0.1))]);
    let particle = |(i, &x): (usize, &f64)| Particle {
        is_fixed: i % 3 == 0,
        at: [x as f32, 0.5],
        kind: i % 2,
        mass: x * x,
        charge: 2.0,
    };
    let particles: Vec<Particle> = x.iter().enumerate().map(particle).collect();
    let seed = ParticleTangent { is_fixed: NoTangent, at: [1.0, 2.0], kind: NoTangent, mass: 3.0, charge: NoTangent };
    let seeds = vec![(seed, 0.5); particles.len()];
    let expected: Vec<_> = particles.iter().map(|it| vjp_advance(it, &wells, 0.25, seeds[0].clone())).collect();

    let compare =
        |values: Vec<(Particle, f32)>, own: Vec<ParticleTangent>, for_wells: Vec<WellTangent>, for_time: f32| {
            for ((value, gradient), (scalar, (scalar_gradient, ..))) in values.iter().zip(&own).zip(&expected) {
                assert_eq!((value.0.is_fixed, value.0.kind, value.0.charge), (scalar.0.is_fixed, scalar.0.kind, 2.0));
                assert_close("value", &[value.0.at[1], value.1], &[scalar.0.at[1], scalar.1], 1e-6);
                assert_close("gradient", &numbers(gradient), &numbers(scalar_gradient), 1e-6);
            }
            for (at, well) in for_wells.iter().enumerate() {
                let terms = expected.iter().map(|(_, (_, wells, _))| [wells[at].0.into(), wells[at].1.1]);
                let sums = terms.fold([0.0; 2], |sums, terms: [f64; 2]| [sums[0] + terms[0], sums[1] + terms[1]]);
                assert_close("well", &[well.0.into(), well.1.1], &sums, 1e-5);
            }
            assert_eq!((values.len(), own.len(), for_wells.len()), (70, 70, 3));
            assert_close("time", &[for_time], &[expected.iter().map(|(_, (.., time))| time).sum()], 1e-5);
        };
    let (values, (own, for_wells, for_time)) = batch_vjp_advance(&particles, &wells, 0.25, &seeds);
    compare(values, own, for_wells, for_time);
    #[cfg(feature = "gpu")]
    {
        let (values, (own, for_wells, for_time)) =
            gpu_vjp_advance(&upload(&particles), &upload(&wells), &upload(&[0.25]), &upload(&seeds)).unwrap();
        compare(download(&values), download(&own), download(&for_wells), download(&for_time)[0]);
    }
}
