//! `jacobian_f`, `hessian_f` and `hvp_f`, with their `write_` and `sparse_` forms.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Gradients, Public};
use crate::emit::Unit;
use crate::names::{facade, runtime};
use crate::syntax::{Parameter, Sweep};

impl Unit<'_> {
    /// The algebra with a tangent for each column of a chunk.
    fn chunk(&self) -> TokenStream {
        let runtime = runtime();
        let width = self.options.chunk.map_or(quote!({ #runtime::CHUNK }), |width| quote!(#width));
        quote!(#runtime::Directions<#width>)
    }

    pub(super) fn jacobian(&self, sweep: Sweep) -> Vec<Public> {
        let (facade, runtime, result) = (facade(), runtime(), &self.signature.result);
        let run = match sweep {
            Sweep::Reverse => self.dispatch("jacobian", "Reverse", None, quote!(&mut __table,)),
            _ => self.dispatch("jacobian", "Forward", Some(self.chunk()), quote!(&mut __table,)),
        };
        let bounds = if sweep == Sweep::Reverse { quote!() } else { self.rerun_bounds() };
        let mut functions = vec![
            Public {
                prefix: "jacobian",
                summary: "Returns the Jacobian of `{f}` with respect to {inputs}. It may run `{f}` several times.",
                result: quote!(#facade::Matrix),
                bounds: bounds.clone(),
                body: quote!(let mut __table = #runtime::Table::owned(); let _ = #run; __table.into_matrix()),
                ..Public::default()
            },
            Public {
                prefix: "write_jacobian",
                summary: "Returns the value of `{f}`, and overwrites the buffer with its Jacobian with respect to {inputs}. It may run `{f}` several times.",
                extra: quote!(layout_of_jacobian: #facade::Layout, entries_of_jacobian: &mut [f64],),
                result: quote!(#result),
                bounds,
                body: quote!(let mut __table = #runtime::Table::borrowed(layout_of_jacobian, entries_of_jacobian); #run),
                ..Public::default()
            },
        ];
        functions.extend(self.options.sparse.iter().flat_map(|_| self.sparse_jacobian()));
        functions
    }

    fn sparse_jacobian(&self) -> [Public; 2] {
        let (facade, result) = (facade(), &self.signature.result);
        let run = |matrix| self.dispatch("sparse_jacobian", "Forward", Some(self.chunk()), matrix);
        let (new, refill) = (run(quote!(&mut __matrix,)), run(quote!(matrix_of_jacobian,)));
        [
            Public {
                prefix: "sparse_jacobian",
                summary: "Returns the sparse Jacobian of `{f}` with respect to {inputs}. It runs `{f}` several times.",
                result: quote!(#facade::SparseMatrix),
                bounds: self.rerun_bounds(),
                body: quote!(let mut __matrix = ::core::default::Default::default(); let _ = #new; __matrix),
                ..Public::default()
            },
            Public {
                prefix: "write_sparse_jacobian",
                summary: "Returns the value of `{f}`, and refills the matrix with its sparse Jacobian with respect to {inputs}. It runs `{f}` several times.\n\n# Panics\n\nIf the matrix has another shape.",
                extra: quote!(matrix_of_jacobian: &mut #facade::SparseMatrix,),
                result: quote!(#result),
                bounds: self.rerun_bounds(),
                body: refill,
                ..Public::default()
            },
        ]
    }

    pub(super) fn hessian(&self) -> Vec<Public> {
        let (facade, runtime, result, scalar) = (facade(), runtime(), &self.signature.result, self.scalar());
        let Gradients { tuple, ty, zeros, owned, declared, borrowed } = self.gradients();
        let tangents: Vec<Ident> = self.params(Parameter::is_input).map(|input| input.named("tangent")).collect();
        let (types, unit) = (self.params(Parameter::is_input).map(Parameter::direction_type), self.unit_seeds());
        let directions = quote!(#(#tangents: #types,)*);
        let [hvp, write_hvp] = [owned, borrowed].map(|buffers| {
            self.dispatch("hvp", "Reverse", Some(quote!(#runtime::Direction)), quote!(#(#tangents,)* #unit #buffers))
        });
        let run = self.dispatch("hessian", "Reverse", Some(self.chunk()), quote!(&mut __table,));
        let mut bounds = self.of_scalar().bounds;
        bounds.extend(self.rerun_bounds());
        let mut functions = vec![
            Public {
                prefix: "hvp",
                summary: "Returns the Hessian of `{f}` with respect to {inputs}, times the given tangents.",
                extra: directions.clone(),
                result: self.wrapped(ty),
                body: quote!(#zeros let result = #hvp; #scalar::wrap(result, |_| #tuple)),
                ..self.of_scalar()
            },
            Public {
                prefix: "write_hvp",
                summary: "Returns the value of `{f}`, and overwrites the buffers with its Hessian with respect to {inputs}, times the given tangents.",
                extra: quote!(#directions #declared),
                result: quote!(#result),
                body: write_hvp,
                ..self.of_scalar()
            },
            Public {
                prefix: "hessian",
                summary: "Returns the Hessian of `{f}` with respect to {inputs}. It may run `{f}` several times.",
                result: self.wrapped(quote!(#facade::Matrix)),
                bounds: bounds.clone(),
                body: quote! {
                    let mut __table = #runtime::Table::owned();
                    let result = #run;
                    #scalar::wrap(result, |_| __table.into_matrix())
                },
                ..Public::default()
            },
            Public {
                prefix: "write_hessian",
                summary: "Returns the value of `{f}`, and overwrites the buffer with its Hessian with respect to {inputs}. It may run `{f}` several times.",
                extra: quote!(entries_of_hessian: &mut [f64],),
                result: quote!(#result),
                bounds: bounds.clone(),
                body: quote! {
                    let mut __table = #runtime::Table::borrowed(#facade::Layout::RowMajor, entries_of_hessian);
                    #run
                },
                ..Public::default()
            },
        ];
        functions.extend(self.options.sparse.iter().flat_map(|_| self.sparse_hessian(&bounds)));
        functions
    }

    fn sparse_hessian(&self, bounds: &TokenStream) -> [Public; 2] {
        let (facade, result, scalar) = (facade(), &self.signature.result, self.scalar());
        let run = |matrix| self.dispatch("sparse_hessian", "Reverse", Some(self.chunk()), matrix);
        let (new, refill) = (run(quote!(&mut __matrix,)), run(quote!(matrix_of_hessian,)));
        [
            Public {
                prefix: "sparse_hessian",
                summary: "Returns the sparse Hessian of `{f}` with respect to {inputs}, with both triangles. It runs `{f}` several times.",
                result: self.wrapped(quote!(#facade::SparseMatrix)),
                bounds: bounds.clone(),
                body: quote! {
                    let mut __matrix = ::core::default::Default::default();
                    let result = #new;
                    #scalar::wrap(result, |_| __matrix)
                },
                ..Public::default()
            },
            Public {
                prefix: "write_sparse_hessian",
                summary: "Returns the value of `{f}`, and refills the matrix with its sparse Hessian with respect to {inputs}. It runs `{f}` several times.\n\n# Panics\n\nIf the matrix has another shape.",
                extra: quote!(matrix_of_hessian: &mut #facade::SparseMatrix,),
                result: quote!(#result),
                bounds: bounds.clone(),
                body: refill,
                ..Public::default()
            },
        ]
    }
}
