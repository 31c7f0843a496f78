//! Containers that are indexed by something other than integers, or through `Deref`.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3];

/// No variant is zero.
#[derive(Clone, Copy, Differentiable)]
enum Species {
    Prey = 1,
    Predator = 2,
}

#[derive(Differentiable)]
struct Counts(Vec<f64>);

#[differentiate]
impl Index<Species> for Counts {
    type Output = f64;

    fn index(&self, species: Species) -> &Self::Output {
        &self.0[species as usize]
    }
}

#[differentiate]
impl IndexMut<Species> for Counts {
    fn index_mut(&mut self, species: Species) -> &mut Self::Output {
        &mut self.0[species as usize]
    }
}

#[differentiate]
impl Index<(&str, usize)> for Counts {
    type Output = f64;

    fn index(&self, (name, offset): (&str, usize)) -> &f64 {
        &self.0[name.len() + offset]
    }
}

#[differentiate]
impl Index<String> for Counts {
    type Output = f64;

    fn index(&self, name: String) -> &f64 {
        &self.0[name.len()]
    }
}

#[derive(Differentiable)]
struct Series(Vec<f64>);

#[differentiate]
impl Deref for Series {
    type Target = [f64];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[differentiate]
impl DerefMut for Series {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

#[derive(Differentiable)]
struct Weighted(Vec<f64>, #[differentiable(skip)] Series);

#[derive(Differentiable)]
struct Model {
    scale: f64,
    #[differentiable(skip)]
    rates: HashMap<&'static str, f64>,
}

fn following(position: usize) -> usize {
    position + 1
}

all_mode_tests! {
    an_enum(x) {
        let (mut counts, order) = (Counts(x.to_vec()), [Species::Predator, Species::Prey]);
        for step in 0..3 {
            let species = order[step % 2];
            counts[species] *= counts[Species::Prey].sin();
        }
        digest(&counts.0)
    }
}

gradient_tests! {
    a_name_that_one_iteration_owns(x) {
        let (counts, mut total) = (Counts(x.to_vec()), 1.0);
        for offset in 0..2 {
            let owned = format!("{offset}");
            let name = owned.as_str();
            total *= counts[(name, offset)] + counts[("", offset)];
        }
        total
    }

    a_key_that_is_not_copy(x) {
        let (counts, mut total) = (Counts(x.to_vec()), 1.0);
        for len in 0..3 {
            total *= counts["a".repeat(len)].cos();
        }
        total
    }

    a_call_that_may_give_a_range(x) {
        let mut counts = Counts(x.to_vec());
        for step in 0..2 {
            counts.0[step] = x[following(step)];
        }
        digest(&counts.0)
    }

    a_map_in_a_skipped_field(x) {
        let (model, mut total) = (Model { scale: x[0], rates: HashMap::from([("slow", 0.5), ("fast", 2.0)]) }, x[1]);
        let names = ["slow", "fast"];
        for step in 0..3 {
            let name = names[step % 2];
            total = (total * model.rates[name]).sin() * model.scale;
        }
        total
    }

    a_skipped_field_with_a_deref_is_a_constant(x) {
        let (terms, mut total) = (Weighted(x.to_vec(), Series(vec![0.5, 1.5])), 0.0);
        for j in 0..2 {
            total += terms.0[j].sin() * terms.1[j];
        }
        total
    }

    a_target_that_the_supertrait_names(x) {
        let mut series = Series(x.to_vec());
        for step in 1..3 {
            series[step] *= series[step - 1];
        }
        digest(&series)
    }
}
