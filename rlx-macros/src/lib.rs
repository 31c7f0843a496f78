//! The compiler behind [rlx-ad](https://docs.rs/rlx-ad). Depend on `rlx-ad`, which re-exports both macros.

mod derive;
mod describe;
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

use proc_macro::TokenStream;

/// Generates the derivatives of a function, or of the methods of an `impl` block.
#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(options.into(), item.into()).into()
}

/// Applies an expression to each element of its operands, in one loop.
///
/// Operands are real or complex numbers, and tuples, arrays, slices and vectors of them, with up to two axes. The manual's
/// page on tangents and broadcasting lists the operations.
#[proc_macro]
pub fn broadcast(expression: TokenStream) -> TokenStream {
    syntax::broadcast::expand(expression.into()).into()
}

/// Gives a struct or enum `Foo` the tangent type `FooTangent`, so that it can carry derivatives.
///
/// A field marked `#[differentiable(skip)]` may be of any type, and is held constant.
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(item: TokenStream) -> TokenStream {
    derive::expand(item.into()).into()
}

/// Makes a type of rlx-ad its own tangent.
#[doc(hidden)]
#[proc_macro_derive(OwnTangent)]
pub fn derive_own_tangent(item: TokenStream) -> TokenStream {
    derive::expand_own_tangent(item.into()).into()
}
