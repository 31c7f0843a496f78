//! `nth_grad_f` and `directional_grad_f`.

use quote::quote;

use super::Public;
use crate::emit::Unit;
use crate::names::{facade, runtime};
use crate::syntax::{Parameter, with_static_lifetimes};

impl Unit<'_> {
    pub(super) fn higher_order(&self) -> Vec<Public> {
        let (facade, runtime, result) = (facade(), runtime(), &self.signature.result);
        let inputs: Vec<&Parameter> = self.params(Parameter::is_input).collect();
        let (order, holds_derivative) =
            (quote!(#facade::Order<__ORDER>), quote!(for<'called> #result: #runtime::Derivative,));
        let (algebra, direction) = (quote!(<#order as #runtime::Directional>::Algebra), self.direction_type());
        let run = self.dispatch("directional", "Forward", Some(algebra), quote!(&direction_of_each_order,));
        let mut functions = vec![Public {
            prefix: "directional_grad",
            summary: "Returns a higher derivative of `{f}` with respect to {inputs}, contracted with one direction for each order.",
            omits_outputs: false,
            generics: quote!(const __ORDER: usize),
            extra: quote!(direction_of_each_order: [#direction; __ORDER],),
            result: quote!(#result),
            bounds: quote!(#holds_derivative #order: #runtime::Directional,),
            body: quote!(#runtime::derivative(__ORDER, #run)),
        }];
        if let [input] = inputs[..] {
            let run = self.dispatch("series", "Forward", Some(quote!(#runtime::Taylor<__ORDER>)), quote!());
            let input = with_static_lifetimes(input.referent());
            functions.push(Public {
                prefix: "nth_grad",
                summary: "Returns the derivative of `{f}` of the given order, with respect to {inputs}. Order 0 is the value.",
                omits_outputs: false,
                generics: quote!(const __ORDER: usize),
                extra: quote!(_: #order,),
                result: quote!(#result),
                bounds: quote!(#holds_derivative for<'called> #input: #runtime::SingleInput,),
                body: quote!(#runtime::derivative(__ORDER, #run)),
            });
        }
        functions
    }
}
