//! The smallest form of each fault that the random programs and others have found.

#![allow(
    clippy::obfuscated_if_else,
    clippy::single_element_loop,
    clippy::useless_vec,
    reason = "how a function is spelled is part of what is tested"
)]

use rlx_ad::{Differentiable, differentiate};

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Differentiable)]
struct Body {
    trail: Vec<f64>,
}

#[differentiate]
impl Point {
    fn scaled_x(self, by: f64) -> f64 {
        self.x * by
    }

    fn square_x(&mut self) -> f64 {
        self.x *= self.x;
        self.y
    }
}

/// Checks the value and the derivatives of `$f(x)` in both modes. All numbers must be exact in binary.
macro_rules! check {
    ($value_and_grad:ident, $jvp:ident, at $x:expr, value $value:expr, grad $grad:expr) => {
        assert_eq!($value_and_grad(&$x), ($value, $grad.to_vec()));
        for (input, partial) in $grad.into_iter().enumerate() {
            let direction: Vec<f64> = (0..$x.len()).map(|i| f64::from(i == input)).collect();
            assert_eq!($jvp(&$x, &direction), ($value, partial));
        }
    };
}

#[test]
fn reductions_combine_all_items() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let least = x.iter().copied().min_by(|a, b| a.total_cmp(b)).unwrap();
        least + x.iter().copied().reduce(|a, b| a * b).unwrap()
    }
    check!(value_and_grad_f, jvp_f, at [3.0, 2.0, 5.0], value 32.0, grad [10.0, 16.0, 6.0]);
}

#[test]
fn a_receiver_is_copied_before_arguments_change_it() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = Point { x: x[0], y: x[1] };
        let before = p.x.min(p.square_x());
        before + p.scaled_x(std::mem::replace(&mut p.x, x[1]))
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 18.0, grad [33.0, 0.0]);
}

#[test]
fn a_mutable_reference_from_a_pattern_takes_methods() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut body = Body { trail: vec![x[0]] };
        let Body { trail } = &mut body;
        trail.push(x[1]);
        body.trail[0] * body.trail[1]
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 6.0, grad [3.0, 2.0]);
}

#[test]
fn branches_are_coerced_to_the_declared_slice() {
    #[differentiate]
    fn longer<'a>(body: &'a Body, other: &'a [f64]) -> &'a [f64] {
        if body.trail.len() > other.len() { &body.trail } else { other }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let body = Body { trail: vec![x[0] * x[1]] };
        let chosen: &[f64] = if x[0] > 0.0 { &body.trail } else { x };
        chosen[0] + longer(&body, x)[1]
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 9.0, grad [3.0, 3.0]);
}

#[test]
fn a_compared_field_is_copied_before_the_other_side_changes_it() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = Point { x: x[0], y: x[1] };
        if p.x < p.square_x() { p.x } else { p.y }
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 4.0, grad [4.0, 0.0]);
}

#[test]
fn an_array_is_mapped_before_the_loop_over_it() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut total = x[0];
        for term in [x[1]; 2].map(|factor| factor * total) {
            total += term;
        }
        total
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 14.0, grad [7.0, 4.0]);
}

#[test]
fn a_derivative_reaches_a_constant_through_an_unwrapped_reference() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut values = [0.5_f64; 3];
        *values.last_mut().unwrap() *= x[0];
        values[2]
    }
    check!(value_and_grad_f, jvp_f, at [2.0], value 1.0, grad [0.5]);
}

#[test]
fn a_folded_zip_asks_an_iterator_of_inexact_length_for_one_item_too_many() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut product = 1.0;
        let sum: f64 = x.iter().inspect(|&item| product *= item).zip(0..1).map(|(item, _)| item).sum();
        sum + product
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value f(&[2.0, 3.0]), grad [4.0, 2.0]);
}

#[differentiate]
impl Body {
    fn then_some(&self, by: f64) -> f64 {
        self.trail[0] * by
    }
    fn collect(&self, position: usize) -> f64 {
        self.trail[position]
    }
}

#[test]
fn own_then_some_collect_and_constant() {
    #[differentiate]
    fn constant(t: f64) -> f64 {
        t * t
    }
    fn last() -> usize {
        1
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let body = Body { trail: x.to_vec() };
        let second: f64 = body.collect(1);
        body.then_some(second) + constant(x[last()]) + (x[0] > 0.0).then_some(x[0]).unwrap_or(x[1])
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 17.0, grad [4.0, 8.0]);
}

#[test]
fn an_infinite_tangent_goes_through_a_linear_rule_at_second_order() {
    #[differentiate(higher_order)]
    fn f(a: f64, x: f64) -> f64 {
        let z = (-f64::INFINITY - x) * (a * a + 0.5);
        (-z * z).exp() + a * x
    }
    assert_eq!(directional_grad_f(0.5, 1.0, [(1.0, 2.0); 2]), 4.0);
}

#[test]
fn a_finite_function_of_an_infinite_bound_is_flat_at_second_order() {
    #[differentiate(higher_order)]
    fn f(b: f64) -> f64 {
        ((f64::INFINITY - b) / (b * b + 0.5)).tanh() * b * b
    }
    assert_eq!(directional_grad_f(0.25, [1.0; 2]), 2.0);
}

#[test]
fn a_let_chain_hands_on_what_it_binds() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let first = if let Some(a) = x.first()
            && *a > 0.0
        {
            a * 0.5
        } else {
            1.0
        };
        let second = if x[0] > 0.0
            && let Some(&b) = x.get(1)
        {
            b * b
        } else {
            1.0
        };
        let (mut third, mut taken) = (0.0, 0);
        while let Some(c) = x.get(taken)
            && taken < 1
        {
            (third, taken) = (4.0 * c, taken + 1);
        }
        first + second + third
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 18.0, grad [4.5, 6.0]);
}

#[test]
fn a_constant_in_a_pattern_stays_one_inside_a_macro_and_a_closure() {
    const FIRST: usize = 0;
    #[differentiate]
    fn twice(g: impl Fn(usize) -> f64) -> f64 {
        g(0) + g(1)
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let parts = vec![
            match x.len() {
                FIRST => x[0],
                _ => x[1],
            },
            match x.get(2) {
                None => x[0],
                Some(v) => *v,
            },
        ];
        let passed = twice(|i| match i {
            FIRST => x[0],
            _ => 8.0 * x[1],
        });
        parts[0] * parts[1] + passed + x.iter().reduce(|a, b| if a > b { a } else { b }).map_or(0.0, |v| *v)
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 35.0, grad [4.0, 11.0]);
}

#[test]
fn a_fold_of_a_zipped_chain_makes_no_item_too_many() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut state = 1.0;
        let items = x.iter().map(|item| {
            state *= item;
            state
        });
        let total = items.chain(x.iter().copied()).zip(0..1_usize).fold(0.0, |total, (item, _)| total + item);
        total + state
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value f(&[2.0, 3.0]), grad [2.0, 0.0]);
}

#[test]
fn a_checkpointed_loop_changes_what_a_pattern_has_borrowed() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut both = (Point { x: x[0], y: x[1] }, Body { trail: x.to_vec() });
        let (Point { x: first, .. }, Body { trail }) = &mut both;
        #[differentiate(checkpoint)]
        for step in 0..2 {
            *first *= trail[step];
            trail[0] += *first;
        }
        both.0.x + both.1.trail[0]
    }
    check!(value_and_grad_f, jvp_f, at [2.0, 3.0], value 30.0, grad [29.0, 8.0]);
}

#[test]
fn a_closure_that_is_passed_on_divides_by_what_it_has_computed() {
    #[differentiate]
    fn twice(g: impl Fn(f64) -> f64) -> f64 {
        g(1.0) + g(3.0)
    }

    #[differentiate]
    fn f(a: f64, b: f64) -> f64 {
        twice(|t| (a * t).abs() / (1.0 + b * b) * a)
    }

    assert_eq!(grad_f(2.0, 1.0), (8.0, -8.0));
}

#[test]
fn methods_of_a_plain_trait_take_closures() {
    trait Apply<T> {
        fn by_value(&self, g: impl Fn(T) -> T + Copy) -> T;
        fn by_reference<G>(self, scale: T, g: &G) -> T
        where
            G: for<'a> Fn(&'a [T]) -> T;
        fn in_place(&mut self, g: &mut impl FnMut(T) -> T);
    }

    #[differentiate]
    impl Apply<f64> for Point {
        fn by_value(&self, g: impl Fn(f64) -> f64 + Copy) -> f64 {
            g(self.x) + g(self.y)
        }

        fn by_reference<G>(self, scale: f64, g: &G) -> f64
        where
            G: for<'a> Fn(&'a [f64]) -> f64,
        {
            scale * g(&[self.x, self.y])
        }

        fn in_place(&mut self, g: &mut impl FnMut(f64) -> f64) {
            self.x = g(self.x);
        }
    }

    #[differentiate]
    fn f(a: f64) -> f64 {
        let mut point = Point { x: a, y: 1.0 };
        point.in_place(&mut |x: f64| x * a);
        point.by_value(|t| t * a) + point.by_reference(2.0, &|both: &[f64]| both[0] * both[1])
    }

    assert_eq!(grad_f(3.0), 40.0);
}

#[test]
fn a_sum_of_unknown_length_inside_a_loop() {
    #[differentiate]
    fn f(x: &[f64], start: f64) -> f64 {
        let mut total = 0.0;
        for i in 0..x.len() {
            let ratio = x[std::convert::identity(i)];
            total += std::iter::successors(Some(start), |it| Some(*it * ratio)).take(3).sum::<f64>();
        }
        total
    }

    assert_eq!(grad_f(&[2.0, 3.0], 1.0), (vec![5.0, 7.0], 20.0));
}

#[test]
fn collections_behind_references_at_second_order() {
    use std::collections::{BTreeMap, VecDeque};

    type Entries = BTreeMap<usize, f64>;

    #[differentiate]
    fn fill(map: &mut BTreeMap<usize, f64>, x: f64) {
        map.extend([(0, x)]);
    }

    #[differentiate(wrt(x), hessian)]
    fn f(x: f64, scale: f64) -> f64 {
        let mut items = VecDeque::new();
        let mut entries: Entries = BTreeMap::new();
        let queue = &mut items;
        let map = &mut entries;
        queue.extend([x]);
        if !queue.is_empty() {
            queue[0] *= x;
        }
        fill(map, x);
        map.extend([(1, x)]);
        map.retain(|key, it: &mut f64| {
            *it *= scale;
            *key == 1
        });
        for each in [&mut entries] {
            each.retain(|key, _| *key < 5);
        }
        items[0] * entries.values().sum::<f64>()
    }

    assert_eq!((grad_f(3.0, 2.0), hvp_f(3.0, 2.0, 1.0)), (54.0, 36.0));
}

#[test]
fn generated_and_inspected_items_for_a_callee_and_a_checkpointed_loop() {
    #[differentiate]
    fn total(items: impl Iterator<Item = f64>) -> f64 {
        items.sum()
    }

    #[differentiate]
    fn f(x: f64) -> f64 {
        let (mut seen, mut product) = (0.0, 1.0);
        let powers = total(std::iter::successors(Some(x), |it| Some(it * x)).take(3).inspect(|&it| seen += it));
        #[differentiate(checkpoint)]
        for power in std::iter::successors(Some(x), |it| Some(it * x)).take(2) {
            product *= power;
        }
        powers + seen + product
    }

    assert_eq!(value_and_grad_f(2.0), (36.0, 46.0));
}

#[test]
fn a_method_whose_trait_has_a_parameter_that_its_type_lacks() {
    #[differentiate]
    trait Penalty<T: num_traits::Float> {
        fn cost(&self, error: T) -> T;
    }

    #[derive(Differentiable)]
    struct Power(i32);

    #[differentiate]
    impl<T: num_traits::Float> Penalty<T> for Power {
        fn cost(&self, error: T) -> T {
            error.powi(self.0)
        }
    }

    #[differentiate(wrt(x))]
    fn f(x: f64, given: &Power) -> f64 {
        Power(3).cost(x) + given.cost(x)
    }

    assert_eq!(grad_f(2.0, &Power(2)), 16.0);
}
