//! The drivers that refill a sparse matrix: they bring its pattern up to date, and compute its compressed products.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Names;
use super::recorded::{copies, values};
use crate::emit::Unit;
use crate::names::facade;
use crate::syntax::Sweep;

impl Unit<'_> {
    pub(super) fn sparse_drivers(&self, names: &[Names], option: &Ident) -> TokenStream {
        if !self.options.has_matrices() {
            let message = "`sparse` goes with `jacobian` or `hessian`, as in `#[differentiate(jacobian, sparse)]`";
            return syn::Error::new(option.span(), message).into_compile_error();
        }
        let (facade, result) = (facade(), &self.signature.result);
        let driver = |name, sweep| {
            let (matrix, body) = (quote!(__matrix: &mut #facade::SparseMatrix), self.refill(names, sweep));
            self.driver(names, name, &matrix, &quote!(#result), self.rerun_bounds(), body)
        };
        let jacobian = self.options.jacobian.map(|sweep| driver("sparse_jacobian", Some(sweep)));
        let hessian = self.options.hessian.then(|| driver("sparse_hessian", None));
        quote!(#jacobian #hessian)
    }

    /// Refills `__matrix` with a Jacobian by this `sweep`, or else with a Hessian. The first run gets the arguments
    /// themselves, and any later one copies.
    fn refill(&self, names: &[Names], sweep: Option<Sweep>) -> TokenStream {
        let (add, values, (starts, copies)) = (Self::add_inputs(names), values(names), copies(names));
        let [detect, by_columns, by_rows] =
            [quote!(__detection.recorder()), quote!(__products.recorder()), quote!(&mut __recorder)]
                .map(|recorder| self.run_recorded(recorder, &values));
        let (compression, reverse) = match sweep {
            Some(Sweep::Forward) => (quote!(Columns), quote!(No)),
            Some(Sweep::Reverse) => (quote!(Rows), quote!(No)),
            Some(Sweep::Either) => (quote!(Either), quote!(No)),
            None => (quote!(Symmetric), quote!(Yes)),
        };
        // Exact values are the same in every instruction set, so one copy of this run serves all.
        let isa = if self.options.simd { quote!(<__M as __rt::Mode>::Isa) } else { quote!(__rt::Exact) };
        let columns = (sweep != Some(Sweep::Reverse)).then(|| {
            quote!(if __needs.columns {
                let mut __recorder = __rt::Recorder::<__M>::new(false).packed();
                { #copies #add }
                let mut __products = __rt::Compressed::new(__recorder, __matrix);
                while { #copies let _ = #by_columns; __products.advance(__matrix) } {}
            })
        });
        let rows = sweep.filter(|&sweep| sweep != Sweep::Forward).map(|_| {
            quote!(if __needs.rows {
                let mut __recorder = __rt::Recorder::<__rt::With<__M, (), __rt::Yes>>::new(true).packed();
                #copies
                #add
                let __last = #by_rows;
                __recorder.write_sparse_rows(__matrix);
            })
        });
        quote! {
            #starts
            let mut __recorder = __rt::Recorder::<__rt::Structural<#isa, __rt::#reverse>>::new(false).packed();
            #add
            let mut __detection = __rt::Detection::new(__recorder, __rt::Compression::#compression);
            let __result = #detect;
            while __detection.advance(__matrix) {
                #copies
                let _ = #detect;
            }
            let __needs = __detection.finish(__matrix);
            #columns
            #rows
            __result
        }
    }
}
