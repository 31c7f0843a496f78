//! One seed's program: its text, and what is asked of it.

use crate::generator::{self, Grammar, Text};

const GRADIENT: &str = "Gradient(value_and_grad_f)";

/// A weight, the options of `f`, and the operators that are checked. Each operator is a copy of `f` to compile.
const CHECKS: [(u64, &str, &[&str]); 9] = [
    (20, "", &[GRADIENT]),
    (10, "", &["Jvp(jvp_f)"]),
    (5, "hessian", &["Hvp(hvp_f)"]),
    (
        3,
        "pullback",
        &["Pullback(|a, b, x, w| { let (value, back) = pullback_f(a, b, x, w); back(3.0); (value, back(1.0)) })"],
    ),
    (1, "hessian, chunk = 4", &["Hessian(|a, b, x, w| hessian_f(a, b, x, w).into_vec())"]),
    (2, "jacobian, sparse", &["SparseJacobian(write_sparse_jacobian_f, jacobian_f)"]),
    (2, "hessian, sparse, chunk = 4", &["SparseHessian(write_sparse_hessian_f, hessian_f)"]),
    (1, "higher_order", &["Curvature(|a, b, x, w, da, db, dx| directional_grad_f(a, b, x, w, [(da, db, dx); 2]))"]),
    (
        1,
        "",
        &["Curvature(|a, b, x, w, da, db, dx| {
    #[differentiate(wrt(t), higher_order)]
    fn along(t: f64, start: [f64; 4], x: &[f64], dx: &[f64], w: &[f64]) -> f64 {
        let moved: Vec<f64> = x.iter().zip(dx).map(|(x, dx)| x + t * dx).collect();
        f(start[0] + t * start[1], start[2] + t * start[3], &moved, w)
    }
    nth_grad_along(0.0, [a, da, b, db], x, dx, w, rlx_ad::Order::<2>)
})"],
    ),
];

pub struct Program {
    pub seed: u64,
    pub theme: String,
    pub text: Text,
}

impl Program {
    pub fn new(seed: u64, grammar: &Grammar) -> Program {
        let (text, theme) = generator::program(seed, grammar);
        Program { seed, theme, text }
    }

    fn is_about_loops(&self) -> bool {
        ["looping", "guessing", "precision", "threading"].contains(&&*self.theme)
    }

    /// `simd` compiles a function for each of three instruction sets, so it is kept for where it changes most.
    fn has_simd(&self) -> bool {
        self.seed.is_multiple_of(if self.is_about_loops() { 4 } else { 30 }) && !self.text.needs_exact_mode()
    }

    /// Whether to reverse all its sums early, which short loops would otherwise never be.
    pub fn is_always_early(&self) -> bool {
        self.seed.is_multiple_of(3) == self.is_about_loops()
    }

    fn check(&self) -> (&str, &[&str]) {
        let weighted = CHECKS.iter().flat_map(|check| (0..check.0).map(move |_| (check.1, check.2)));
        let all: Vec<_> = weighted.collect();
        // Ties matter most at second order. The stride spreads each check over the seeds.
        let is_second_order = self.theme == "tie" && self.seed.is_multiple_of(2);
        let (options, operators) = all[(self.seed * 17 % all.len() as u64) as usize];
        // Trait objects serve neither higher orders nor another width.
        let is_unserved = options.contains("chunk") || operators[0].starts_with("Curvature");
        let is_unserved = is_unserved && ["Response", "chained("].iter().any(|it| self.text.on_floats("").contains(it));
        if is_second_order || is_unserved { (CHECKS[2].1, CHECKS[2].2) } else { (options, operators) }
    }

    /// The module with its derivatives, or with the plain function alone.
    pub fn on_floats(&self, has_derivatives: bool) -> String {
        let Program { seed, text, .. } = self;
        let (has_simd, (options, operators)) = (self.has_simd(), self.check());
        let (code, operators) = if has_derivatives {
            let simd = if has_simd { "simd, " } else { "" };
            let code = text.on_floats(&format!("#[differentiate({simd})]"));
            (code.replace(")]\npub fn f(", &format!("wrt(a, b, x), {options})]\npub fn f(")), operators)
        } else {
            (text.on_floats("").replace("#[differentiate(checkpoint)]", ""), &[][..])
        };
        let operators: String = operators.iter().map(|operator| format!("Operator::{operator}, ")).collect();
        let reorders = has_simd || text.has_parallel_sum();
        let facts = format!("seed: {seed}, reorders: {reorders}, is_about_loops: {}", self.is_about_loops());
        format!(
            "use super::*;\n{code}pub const PROGRAM: Program = \
             Program {{ {facts}, plain: f, oracle: oracle::seed_{seed}::f, operators: &[{operators}] }};\n"
        )
    }
}
