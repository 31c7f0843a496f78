//! Trait objects.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn borrowed_objects_in_a_slice() {
    #[differentiate]
    trait Force {
        fn at(&self, r: f64) -> f64;
        fn twice(&self, r: f64) -> f64 {
            2.0 * self.at(r)
        }
    }

    #[derive(Differentiable)]
    struct Linear(f64);

    #[derive(Differentiable)]
    struct Table {
        values: Vec<f64>,
    }

    #[differentiate]
    impl Force for Linear {
        fn at(&self, r: f64) -> f64 {
            self.0 * r
        }
    }

    #[differentiate]
    impl Force for Table {
        fn at(&self, r: f64) -> f64 {
            self.values.iter().map(|v| (v * r).sin()).sum()
        }
    }

    #[differentiate]
    fn total(forces: &[&dyn Force], r: f64) -> f64 {
        let mut sum = 0.0;
        for force in forces {
            sum += force.at(r) * force.twice(sum + 1.0);
        }
        sum
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let (linear, table) = (Linear(x[0]), Table { values: vec![x[0] * x[1], x[1]] });
        total(&[&linear, &table], x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2]);
}

#[test]
fn layers_in_a_field() {
    #[differentiate]
    trait Layer {
        fn apply(&self, x: &[f64]) -> Vec<f64>;
        fn name(&self) -> &str {
            "layer"
        }
    }

    #[derive(Differentiable)]
    struct Scale(f64);

    struct Squash;

    #[differentiate]
    impl Layer for Scale {
        fn apply(&self, x: &[f64]) -> Vec<f64> {
            x.iter().map(|v| v * self.0).collect()
        }
    }

    #[differentiate]
    impl Layer for Squash {
        fn apply(&self, x: &[f64]) -> Vec<f64> {
            x.iter().map(|v| v.tanh()).collect()
        }
    }

    struct Network {
        layers: Vec<Box<dyn Layer>>,
    }

    #[differentiate]
    impl Network {
        fn run(&self, x: &[f64]) -> f64 {
            let mut h = x.to_vec();
            for layer in &self.layers {
                h = layer.apply(&h);
            }
            h.iter().sum()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let network = Network { layers: vec![Box::new(Scale(1.5)), Box::new(Squash), Box::new(Scale(0.5))] };
        network.run(x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn object_changes_itself() {
    #[differentiate]
    trait Filter {
        fn feed(&mut self, x: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Smoother {
        state: f64,
        rate: f64,
    }

    #[differentiate]
    impl Filter for Smoother {
        fn feed(&mut self, x: f64) -> f64 {
            self.state += self.rate * (x - self.state);
            self.state
        }
    }

    #[differentiate]
    fn run(filter: &mut dyn Filter, x: &[f64]) -> f64 {
        let mut y = 0.0;
        for v in x {
            y += filter.feed(*v * y + 1.0);
        }
        y
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut boxed: Box<dyn Filter> = Box::new(Smoother { state: x[0], rate: x[1] });
        let mut plain = Smoother { state: 0.0, rate: x[0] };
        boxed.feed(2.0) * boxed.feed(x[0]) + run(&mut plain, x) + run(boxed.as_mut(), x) + run(&mut *boxed, x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn object_from_a_factory() {
    #[differentiate]
    trait Payoff: Send + Sync {
        fn value(&self, spot: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Call(f64);

    #[derive(Differentiable)]
    struct Power(f64);

    #[differentiate]
    impl Payoff for Call {
        fn value(&self, spot: f64) -> f64 {
            (spot - self.0).max(0.0)
        }
    }

    #[differentiate]
    impl Payoff for Power {
        fn value(&self, spot: f64) -> f64 {
            spot.powf(self.0)
        }
    }

    #[differentiate]
    fn make(kind: usize, p: f64) -> Box<dyn Payoff> {
        match kind {
            0 => Box::new(Call(p)),
            _ => Box::new(Power(p)),
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut all = Vec::new();
        for kind in 0..2 {
            all.push(make(kind, x[0]));
        }
        all.iter().map(|p| p.value(x[1])).product()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn object_chosen_by_a_branch() {
    #[differentiate]
    trait Shape {
        fn area(&self) -> f64;
    }

    #[derive(Differentiable)]
    struct Square(f64);

    #[derive(Differentiable)]
    struct Disc(f64);

    #[differentiate]
    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiate]
    impl Shape for Disc {
        fn area(&self) -> f64 {
            3.0 * self.0 * self.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (square, disc) = (Square(x[0]), Disc(x[1]));
        let chosen: &dyn Shape = if x[0] > x[1] { &square } else { &disc };
        let all: Vec<Box<dyn Shape>> = vec![Box::new(Square(x[1])), Box::new(Disc(x[0] * x[1]))];
        let cast = Box::new(Disc(x[0])) as Box<dyn Shape>;
        chosen.area() * all[0].area() + all[1].area() + cast.area()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn shared_object() {
    use std::sync::Arc;

    #[differentiate]
    trait Curve {
        fn discount(&self, t: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Flat(f64);

    #[differentiate]
    impl Curve for Flat {
        fn discount(&self, t: f64) -> f64 {
            (-self.0 * t).exp()
        }
    }

    #[derive(Differentiable)]
    struct Bond {
        curve: Arc<dyn Curve>,
        coupon: f64,
    }

    #[differentiate]
    impl Bond {
        fn price(&self) -> f64 {
            (1..4).map(|t| self.coupon * self.curve.discount(t as f64)).sum()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let curve: Arc<dyn Curve> = Arc::new(Flat(x[0]));
        Bond { curve: curve.clone(), coupon: x[1] }.price() + Bond { curve, coupon: 1.0 }.price()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn objects_hold_objects() {
    #[differentiate]
    trait Node {
        fn eval(&self, x: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Leaf(f64);

    #[derive(Differentiable)]
    struct Times(Box<dyn Node>, Box<dyn Node>);

    #[differentiate]
    impl Node for Leaf {
        fn eval(&self, x: f64) -> f64 {
            self.0 + x
        }
    }

    #[differentiate]
    impl Node for Times {
        fn eval(&self, x: f64) -> f64 {
            self.0.eval(x) * self.1.eval(x * x)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut tree: Box<dyn Node> = Box::new(Leaf(x[0]));
        for _ in 0..3 {
            tree = Box::new(Times(tree, Box::new(Leaf(x[1]))));
        }
        tree.eval(x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn object_of_a_plain_trait_gives_constants() {
    trait Source {
        fn level(&self, step: usize) -> f64;
    }

    struct Ramp;

    impl Source for Ramp {
        fn level(&self, step: usize) -> f64 {
            step as f64
        }
    }

    #[differentiate]
    fn drive(sources: &[Box<dyn Source>], x: &[f64]) -> f64 {
        sources.iter().enumerate().map(|(i, s)| s.level(i + 1) * x[i] * x[0]).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let sources: Vec<Box<dyn Source>> = vec![Box::new(Ramp), Box::new(Ramp)];
        drive(&sources, x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn object_with_a_supertrait() {
    #[differentiate]
    trait Density {
        fn pdf(&self, x: f64) -> f64;
    }

    #[differentiate]
    trait Prior: Density {
        fn weight(&self, x: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Gauss(f64);

    #[differentiate]
    impl Density for Gauss {
        fn pdf(&self, x: f64) -> f64 {
            (-x * x * self.0).exp()
        }
    }

    #[differentiate]
    impl Prior for Gauss {
        fn weight(&self, x: f64) -> f64 {
            self.0 * x
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let prior: Box<dyn Prior> = Box::new(Gauss(x[0]));
        prior.pdf(x[1]) * prior.weight(x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn active_objects_in_a_field() {
    #[differentiate]
    trait Term {
        fn value(&self, t: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Slope(f64);

    #[derive(Differentiable)]
    struct Wave {
        rate: f64,
    }

    #[differentiate]
    impl Term for Slope {
        fn value(&self, t: f64) -> f64 {
            self.0 * t
        }
    }

    #[differentiate]
    impl Term for Wave {
        fn value(&self, t: f64) -> f64 {
            (self.rate * t).sin()
        }
    }

    #[derive(Differentiable)]
    struct Model {
        terms: Vec<Box<dyn Term>>,
        extra: Option<Box<dyn Term>>,
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut model = Model {
            terms: vec![Box::new(Slope(x[0])), Box::new(Wave { rate: x[1] }), Box::new(Slope(2.0))],
            extra: Some(Box::new(Slope(x[1]))),
        };
        model.terms.push(Box::new(Wave { rate: x[0] }));
        model.terms.iter().map(|term| term.value(x[0])).sum::<f64>()
            * model.extra.as_ref().map_or(1.0, |it| it.value(x[1]))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
#[should_panic(expected = "has no derivatives")]
fn object_without_the_attribute() {
    #[differentiate]
    trait Cost {
        fn of(&self, x: f64) -> f64;
    }
    struct Plain;
    impl Cost for Plain {
        fn of(&self, x: f64) -> f64 {
            x * x
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let cost: Box<dyn Cost> = Box::new(Plain);
        cost.of(x[1]) * x[0]
    }

    grad_f(&[0.6, 1.2]);
}

#[test]
fn builder_boxes_a_generic_value() {
    #[differentiate]
    trait Block {
        fn step(&mut self, u: f64) -> f64;
        fn reset(&mut self) {}
        fn boxed(&self) -> Box<dyn Block>;
    }

    #[derive(Differentiable, Clone)]
    struct Lag {
        k: f64,
        y: f64,
    }

    #[differentiate]
    impl Block for Lag {
        fn step(&mut self, u: f64) -> f64 {
            self.y += self.k * (u - self.y);
            self.y
        }
        fn boxed(&self) -> Box<dyn Block> {
            Box::new(self.clone())
        }
    }

    #[derive(Differentiable, Default)]
    struct Chain {
        blocks: Vec<Box<dyn Block>>,
    }

    #[differentiate]
    impl Chain {
        fn with(mut self, b: impl Block + 'static) -> Self {
            self.blocks.push(Box::new(b));
            self
        }
        fn run(&mut self, u: f64) -> f64 {
            self.blocks.iter_mut().fold(u, |v, b| b.step(v))
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut c = Chain::default().with(Lag { k: x[0], y: 0.0 }).with(Lag { k: x[1], y: 0.1 });
        let extra = c.blocks[0].boxed();
        c.blocks.push(extra);
        (0..3).map(|i| c.run(i as f64)).sum()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}
