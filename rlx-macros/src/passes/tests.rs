//! The IR after each pass, and the verifier's answer to a corrupted reverse sweep.
//!
//! After a deliberate change, `UPDATE_EXPECT=1 cargo test -p rlx-ad-macros` rewrites the files in `snapshots/`.

use expect_test::expect_file;
use quote::quote;
use syn::{ItemFn, parse_quote};

use crate::expand::compile;
use crate::ir::{Block, Define, Expr, Function, Stmt, Var, verify};
use crate::syntax::{Options, Signature};

fn compiled(item: &ItemFn, inspect: &mut dyn FnMut(&str, &Function)) -> Function {
    let mut signature = Signature::read(&item.sig, &item.block, &item.vis, &Options::default(), None, false).unwrap();
    compile(&mut signature, &item.block, &[], inspect).unwrap()
}

/// Compares the IR after each stage that changes it with `snapshots/<function>.ir`.
fn snapshot(item: &ItemFn) {
    let (mut stages, mut previous) = (String::new(), String::new());
    compiled(item, &mut |stage, function| {
        let text = function.to_string();
        if text != previous {
            stages += &format!("==== {stage}\n{text}\n");
        }
        previous = text;
    });
    expect_file![format!("{}/src/passes/snapshots/{}.ir", env!("CARGO_MANIFEST_DIR"), item.sig.ident)]
        .assert_eq(&stages);
}

fn recurrence() -> ItemFn {
    parse_quote! {
        fn recurrence(x: f64, trips: usize) -> f64 {
            let mut v = x;
            for _ in 0..trips {
                v = (v * x).exp().tanh();
            }
            v
        }
    }
}

#[test]
fn a_value_carried_around_a_loop() {
    snapshot(&recurrence());
}

#[test]
fn a_sum_over_a_slice() {
    snapshot(&parse_quote! {
        fn scaled_sum(x: &[f64], scale: f64) -> f64 {
            x.iter().map(|v| scale * v).sum()
        }
    });
}

#[test]
fn an_exit_from_a_loop() {
    snapshot(&parse_quote! {
        fn early_exit(mut x: f64) -> f64 {
            loop {
                if x > 9.0 {
                    return x;
                }
                x *= x;
            }
        }
    });
}

#[test]
fn a_call_and_a_store() {
    snapshot(&parse_quote! {
        fn call_and_store(out: &mut [f64], x: f64) {
            out[0] = callee(out[1], x);
        }
    });
}

#[test]
fn elementwise_loops_with_an_invariant_and_a_stencil() {
    snapshot(&parse_quote! {
        fn smooth(x: &[f64], squares: &mut [f64], out: &mut [f64]) {
            for i in 1..x.len() {
                squares[i] = x[0] * x[i] * x[i - 1];
            }
            for i in 1..x.len() {
                out[i] = squares[i] + x[i];
            }
        }
    });
}

#[test]
fn a_sum_over_an_inner_loop_with_a_function_of_one_number() {
    snapshot(&parse_quote! {
        fn fit(weights: &[f64], points: usize) -> f64 {
            let mut total = 0.0;
            for i in 0..points {
                let mut value = 0.0;
                for weight in weights {
                    value += weight * i as f64;
                }
                total += 1.0 / (1.0 + value.exp());
            }
            total
        }
    });
}

/// How many loops the forward sweep of a function with the `body` has.
fn loops(options: &Options, body: proc_macro2::TokenStream) -> usize {
    let item: ItemFn = parse_quote!(fn f(a: &mut [f64], b: &mut [f64], x: f64, n: usize) { #body });
    let mut signature = Signature::read(&item.sig, &item.block, &item.vis, options, None, false).unwrap();
    let mut count = 0;
    let function = compile(&mut signature, &item.block, &[], &mut |_, _| {}).unwrap();
    function.forward.walk(&mut |stmt| count += usize::from(matches!(stmt, Stmt::Loop(_))));
    count
}

#[test]
fn loops_are_fused_only_where_each_iteration_has_its_own_elements() {
    let after = |second| quote!(for i in 0..n { a[i] = x * b[i]; } #second);
    let (usual, apart) = (Options::default(), Options { no_fusion: true, ..Options::default() });
    let elementwise = after(quote!(let mut c = vec![0.0; n]; for j in 0..n { c[j] = a[j] * a[j]; b[j] = c[j]; }));
    assert_eq!((loops(&usual, elementwise.clone()), loops(&apart, elementwise)), (1, 2));
    for second in [
        quote!(for i in 0..n {
            b[i] = a[i + 1];
        }),
        quote!(for i in 0..n {
            b[i + 1] = a[i];
        }),
        quote!(for i in 0..n {
            b[i] = a[0];
        }),
        quote!(for i in 1..n + 1 {
            b[i] = a[i];
        }),
        quote!(for i in 0..n - 1 {
            b[i] = a[i];
        }),
        quote!(a[0] = x; for i in 0..n { b[i] = a[i]; }),
    ] {
        assert_eq!(loops(&usual, after(second.clone())), 2, "{second}");
    }
}

/// The lines of the printed IR that compute a rule's value or slope: those of the forward and of the reverse sweep.
fn evaluations(item: &ItemFn) -> [Vec<String>; 2] {
    let text = compiled(item, &mut |_, _| {}).to_string();
    let (forward, reverse) = text.split_once("\nreverse\n").expect("there is a reverse sweep");
    let evaluates = |line: &&str| line.contains("evaluate(") || line.contains("slope(");
    [forward, reverse].map(|sweep| sweep.lines().filter(evaluates).map(str::to_owned).collect())
}

#[test]
fn exp_and_tanh_are_not_evaluated_again_on_the_way_back() {
    // A sum's operands could all be read again, which is where replaying a rule is most tempting.
    let sum = parse_quote! {
        fn sum(x: &[f64]) -> f64 {
            x.iter().map(|v| v.exp() * v.tanh()).sum()
        }
    };
    for [forward, reverse] in [recurrence(), sum].iter().map(evaluations) {
        for rule in ["rules::exp", "rules::tanh"] {
            let value = format!("evaluate({rule},");
            assert_eq!(forward.iter().filter(|line| line.contains(&value)).count(), 1, "{forward:#?}");
            assert!(!reverse.iter().any(|line| line.contains(rule)), "{reverse:#?}");
        }
    }
}

/// Removes the first restore inside a loop from `block`, and puts what `replace` makes of it in its place.
fn replace_restore(block: &mut Block, replace: impl FnOnce(Restore) -> Option<Stmt>) {
    let mut replace = Some(replace);
    for_each_loop(block, |body| {
        body.rewrite(&mut |inner| {
            let Some(at) = inner.stmts.iter().position(|stmt| matches!(stmt, Stmt::Restore { .. })) else { return };
            let Some(replace) = replace.take() else { return };
            let Stmt::Restore { var, frame, slot } = inner.stmts.remove(at) else { unreachable!() };
            inner.stmts.splice(at..at, replace(Restore { var, frame, slot }));
        });
    });
    assert!(replace.is_none(), "no loop restores a value");
}

fn for_each_loop(block: &mut Block, mut change: impl FnMut(&mut Block)) {
    block.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if let Stmt::Loop(looped) = stmt {
                change(&mut looped.body);
            }
        }
    });
}

/// The parts of a [`Stmt::Restore`].
struct Restore {
    var: Var,
    frame: Var,
    slot: usize,
}

impl From<Restore> for Stmt {
    fn from(Restore { var, frame, slot }: Restore) -> Self {
        Stmt::Restore { var, frame, slot }
    }
}

/// Asserts that the verifier reports `fault` once `corrupt` has changed the reverse sweep of [`recurrence`].
#[track_caller]
fn assert_rejected(fault: &str, corrupt: impl FnOnce(&mut Block)) {
    let mut function = compiled(&recurrence(), &mut |_, _| {});
    corrupt(&mut function.reverse);
    let verdict = verify::scopes(&function, true).and(verify::provisions(&function));
    assert!(verdict.as_ref().is_err_and(|reported| reported.contains(fault)), "{verdict:?} for\n{function}");
}

#[test]
fn the_verifier_rejects_a_read_of_what_the_last_iteration_left() {
    assert_rejected("which it has not been given", |reverse| replace_restore(reverse, |_| None));
}

#[test]
fn the_verifier_rejects_a_read_of_an_iterations_value_after_the_loop() {
    assert_rejected("which it has not been given", |reverse| {
        let mut read = None;
        replace_restore(reverse, |restore| {
            read = Some(Expr::from(&restore.var).into());
            Some(restore.into())
        });
        reverse.stmts.extend(read);
    });
}

#[test]
fn the_verifier_rejects_a_restore_hoisted_out_of_its_loop() {
    assert_rejected("outside the mirror of the block that defines it", |reverse| {
        let Some(Stmt::Pop(outer)) = reverse.stmts.first() else { panic!("the sweep starts with its own frame") };
        let (frame, mut hoisted) = (outer.var.clone(), None);
        replace_restore(reverse, |restore| {
            hoisted = Some(Restore { frame, ..restore }.into());
            None
        });
        reverse.stmts.splice(1..1, hoisted);
    });
}

#[test]
fn the_verifier_rejects_a_restore_from_another_slot() {
    assert_rejected("neither restored from its slot nor replayed", |reverse| {
        replace_restore(reverse, |restore| Some(Restore { slot: restore.slot + 1, ..restore }.into()));
    });
}

#[test]
fn the_verifier_rejects_a_definition_that_is_not_a_replay() {
    assert_rejected("neither restored from its slot nor replayed", |reverse| {
        replace_restore(reverse, |restore| Some(Define::plain(&restore.var, 1).into()));
    });
}
