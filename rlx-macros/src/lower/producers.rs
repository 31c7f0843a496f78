//! ndarray's `Zip`, and its methods that are written with that, as loops.
//!
//! ndarray chooses their order by the layout of the arrays. Where that could be noticed, the runtime checks it.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, ExprMethodCall};

use super::analysis::{Change, bare, names};
use super::{Binding, Lowerer, Want};
use crate::ir::Var;
use crate::names::{key, quote_at, stand_in};

/// The call of `Zip::from` or `Zip::indexed` at the start of `chain`, and all its operands.
fn zipped(chain: &Expr) -> Option<(&syn::Path, Vec<&Expr>)> {
    match bare(chain) {
        Expr::MethodCall(call) if call.method == "and" && call.args.len() == 1 => {
            zipped(&call.receiver).map(|(start, operands)| (start, operands.into_iter().chain(&call.args).collect()))
        }
        Expr::Call(call) if let Expr::Path(syn::ExprPath { path, .. }) = &*call.func => {
            let is_zip = path.segments.iter().nth_back(1)?.ident == "Zip" && call.args.len() == 1;
            (is_zip && names::is_in("from indexed", &names::last(path))).then(|| (path, vec![&call.args[0]]))
        }
        _ => None,
    }
}

impl Lowerer {
    /// Lowers `call` if it is one of them.
    pub(super) fn producer_method(&mut self, call: &ExprMethodCall, want: Want) -> Option<Var> {
        let (name, span, args) = (call.method.to_string(), call.method.span(), Vec::from_iter(&call.args));
        let function = *args.last().filter(|it| self.is_function(it) && !self.is_kernel())?;
        let changes =
            |(name, _): &(syn::Ident, Var)| self.change_of(&syn::parse_quote!(#name), [function]) != Change::No;
        let is_noticed = self.variables_in(function).iter().any(changes);
        if let Some((start, operands)) = zipped(&call.receiver) {
            return self.zip_of_producers(call, (start, &operands), is_noticed, want);
        }
        let code = match (&*name, args.len()) {
            ("map_axis", 2) => quote_at!(span=>
                let across_ = __rt::known::producers::other_axis(&*array_, first_);
                ::ndarray::Array1::from_iter(array_.axis_iter(across_).map(f_))
            ),
            ("fold_axis", 3) => quote_at!(span=>
                __rt::known::producers::shape_of(&*array_, #is_noticed);
                let mut all_ = ::ndarray::Array::from_elem(__rt::known::producers::shape_without(&*array_, first_), second_);
                for part_ in array_.axis_iter(first_) {
                    for (old_, item_) in all_.iter_mut().zip(part_.iter()) { *old_ = f_(&*old_, item_); }
                }
                all_
            ),
            ("zip_mut_with", 2) => quote_at!(span=>
                __rt::known::producers::shape_of(first_, #is_noticed);
                let other_ = first_.broadcast(__rt::known::producers::shape_of(&*array_, #is_noticed)).unwrap();
                for (own_, item_) in array_.iter_mut().zip(other_.iter()) { f_(own_, item_); }
            ),
            _ => return None,
        };
        let mutable = name == "zip_mut_with";
        let place = self.place_for(&call.receiver, mutable).peeled();
        // A trait's method would beat ndarray's, which lies behind a `Deref`.
        let (method, key, anything) =
            (&call.method, Literal::u64_unsuffixed(key(&name)), args.iter().map(|_| quote!(__rt::anything())));
        let stand_in = stand_in(method, args.len(), quote!(&mut self), quote!());
        self.check(quote_at!(span=>
            use __rt::Unrivalled as _;
            #stand_in
            __rt::stood_in(__rt::forwarding::<#key, _>(&#place).__rlx_own().#method(#(#anything),*));
        ));
        let mut bindings = vec![("array", Binding::Var(self.borrow(place, mutable, span)))];
        for (slot, arg) in ["first", "second"].into_iter().zip(&args[..args.len() - 1]) {
            bindings.push((slot, Binding::Var(self.value(arg))));
        }
        bindings.push(("f", Binding::Closure(self.callable(function))));
        Some(self.template(bindings, code, want, span))
    }

    fn zip_of_producers(
        &mut self,
        call: &ExprMethodCall,
        (start, operands): (&syn::Path, &[&Expr]),
        is_noticed: bool,
        want: Want,
    ) -> Option<Var> {
        let (name, method, span) = (call.method.to_string(), &call.method, call.method.span());
        let (slots, (items, pattern, args)) =
            (Vec::from_iter((0..operands.len()).map(|at| format!("producer{at}"))), walk(start, operands.len(), span));
        let body = match (&*name, call.args.len()) {
            ("for_each", 1) => quote_at!(span=> for #pattern in #items { f_(#args); }),
            ("fold", 2) => quote_at!(span=> #items.fold(start_, |state_, #pattern| f_(state_, #args))),
            ("all" | "any", 1) => quote_at!(span=> #items.#method(|#pattern| f_(#args))),
            ("map_collect", 1) => quote_at!(span=>
                ::ndarray::Array::from_shape_vec(shape_, #items.map(|#pattern| f_(#args)).collect::<__rt::Vec<_>>()).unwrap()
            ),
            _ => return None,
        };
        self.check(quote_at!(span=> let _: ::ndarray::Zip<_, _> = #start(&[0u8][..]);));
        let mut bindings = Vec::new();
        for (slot, operand) in slots.iter().zip(operands) {
            let value = self.value(operand);
            bindings.push((&**slot, Binding::Var(value)));
        }
        if call.args.len() == 2 {
            bindings.push(("start", Binding::Var(self.value(&call.args[0]))));
        }
        bindings.push(("f", Binding::Closure(self.callable(call.args.last()?))));
        let (is_noticed, others) =
            (is_noticed || name != "for_each", slots[1..].iter().map(|slot| format_ident!("{slot}_")));
        let code = quote_at!(span=>
            let shape_ = __rt::known::producers::shape_of(&producer0_, #is_noticed);
            #(__rt::known::producers::check_shape(&#others, #is_noticed, &shape_);)*
            #body
        );
        Some(self.template(bindings, code, want, span))
    }
}

/// The chain over `count` producers, the pattern for its items, and those as the closure takes them.
fn walk(start: &syn::Path, count: usize, span: Span) -> (TokenStream, TokenStream, TokenStream) {
    let producers = (1..count).map(|at| format_ident!("producer{at}_"));
    let mut items = Vec::from_iter((0..count).map(|at| format_ident!("item{at}_")));
    let mut chain = quote_at!(span=> producer0_.into_iter() #(.zip(#producers))*);
    let mut pattern =
        items.iter().map(|item| quote!(#item)).reduce(|all, item| quote!((#all, #item))).unwrap_or_default();
    if names::last(start) == "indexed" {
        (chain, pattern) =
            (quote_at!(span=> #chain.zip(::ndarray::indices(shape_.clone()))), quote!((#pattern, index_)));
        items.insert(0, format_ident!("index_"));
    }
    (chain, pattern, quote!(#(#items),*))
}
