//! The compiler behind [rlx-ad](https://docs.rs/rlx-ad). Depend on `rlx-ad`, which re-exports its macros.

mod derive;
mod emit;
mod errors;
mod expand;
mod ir;
mod lower;
#[cfg(test)]
mod mutation_tests;
mod names;
mod passes;
mod syntax;
mod tokens;
mod walk;

use proc_macro::TokenStream;

/// Generates the derivatives of a function, or of the methods of an `impl` block or a trait. The item stays as written.
///
/// On an inline module, it stands for the attribute and the derive on everything inside.
///
/// For `f` it generates `grad_f`, `value_and_grad_f`, `write_grad_f`, `jvp_f`, `vjp_f` and `write_vjp_f`, each with
/// documentation of its own. A function that is only called by differentiated code needs no options.
///
/// | Option | Meaning |
/// | --- | --- |
/// | `wrt(a, b)` | The inputs. Other parameters are constants |
/// | `outputs(y)` | `&mut` parameters that are results and not inputs. Adds `jvp_only_f` and `vjp_only_f` |
/// | `name = g` | Names the generated functions after `g` |
/// | `simd` | Lets the value use reordered sums, fused multiply-add and vector math, and drops the guard against 0 × ∞ in smooth rules |
/// | `nan_safe` | With `simd`, keeps the guard against 0 × ∞ in products and other smooth rules |
/// | `pullback`, `jacobian`, `hessian`, `higher_order` | Add those operators. `chunk = N` sets the columns of one run |
/// | `batch`, `gpu` | Add `batch_grad_f`, `gpu_grad_f` and their relatives, for many items at once |
/// | `slopes(x = ..)`, `forward = g`, `reverse = g` | A custom rule in place of the body's derivative |
/// | `explain`, `no_fusion` | Add `explain_f`; keep elementwise loops apart |
/// | `skip` | On a method: leaves it out |
/// | `checkpoint` | On a loop: keeps memory in proportion to the square root of its steps |
#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    names::find_facade();
    expand::expand(options.into(), item.into()).into()
}

/// Applies an expression to each element of its operands, in one loop.
///
/// Operands are real or complex numbers, and tuples, arrays, slices and vectors of them, with up to two axes. The manual's
/// page on tangents and broadcasting lists the operations.
#[proc_macro]
pub fn broadcast(expression: TokenStream) -> TokenStream {
    names::find_facade();
    syntax::broadcast::expand(expression.into()).into()
}

/// Gives a struct or enum `Foo` the tangent type `FooTangent`, so that it can carry derivatives.
///
/// A field marked `#[differentiable(skip)]` may be of any type, and is held constant.
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(item: TokenStream) -> TokenStream {
    names::find_facade();
    derive::expand(item.into(), false).into()
}

/// The derive in an annotated module, which holds the fields of types without a tangent constant.
#[doc(hidden)]
#[proc_macro_derive(LenientlyDifferentiable, attributes(differentiable))]
pub fn derive_leniently(item: TokenStream) -> TokenStream {
    names::find_facade();
    derive::expand(item.into(), true).into()
}

/// Refuses an inherent method that hides a default method of an annotated trait.
#[doc(hidden)]
#[proc_macro]
pub fn unhidden_defaults(input: TokenStream) -> TokenStream {
    emit::unhidden_defaults(input.into()).into()
}

/// Defines the associated types that a generic function bounds.
#[doc(hidden)]
#[proc_macro]
pub fn projections(input: TokenStream) -> TokenStream {
    emit::associated::projections(input.into()).into()
}

/// Makes a type of rlx-ad its own tangent.
#[doc(hidden)]
#[proc_macro_derive(OwnTangent)]
pub fn derive_own_tangent(item: TokenStream) -> TokenStream {
    names::find_facade();
    derive::expand_own_tangent(item.into()).into()
}
