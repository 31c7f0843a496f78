//! Expressions, places and types.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use crate::ir::{Annotation, Expr, Intrinsic, Literal, Opaque, Place, Rule, Step, Subscript, Var};
use crate::names::{generated, quote_at};
use crate::tokens::{list, replace_idents};

impl ToTokens for Var {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match &self.inline {
            Some(expr) => expr.to_tokens(tokens),
            None => self.name.to_tokens(tokens),
        }
    }
}

/// `var`, pointing at `span` in error messages.
fn located(var: &Var, span: Span) -> TokenStream {
    if var.inline.is_some() { var.to_token_stream() } else { var.at(span).into_token_stream() }
}

fn operator(symbol: &str) -> TokenStream {
    let last = symbol.len() - 1;
    let spacing = |at| if at == last { proc_macro2::Spacing::Alone } else { proc_macro2::Spacing::Joint };
    symbol
        .char_indices()
        .map(|(at, mark)| proc_macro2::TokenTree::from(proc_macro2::Punct::new(mark, spacing(at))))
        .collect()
}

/// The item `name` of the runtime.
fn runtime_item(name: &str, span: Span) -> TokenStream {
    let segments = name.split("::").map(|segment| Ident::new(segment, generated(span)));
    quote_at!(span=> __rt #(::#segments)*)
}

/// `expr`, in parentheses if an operator could take it apart.
fn operand(expr: &Expr) -> TokenStream {
    match expr {
        Expr::Unary(..) | Expr::Binary(..) | Expr::Cast(..) | Expr::If(_) | Expr::Let(..) => quote!((#expr)),
        _ => quote!(#expr),
    }
}

impl ToTokens for Expr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Expr::Var(var) => return var.to_tokens(tokens),
            Expr::Literal(Literal::Written(literal)) => quote!(#literal),
            Expr::Literal(Literal::Bool(answer)) => quote!(#answer),
            Expr::Literal(Literal::Byte(number)) => quote!(#number),
            Expr::Literal(Literal::Size(number)) => quote!(#number),
            Expr::Unary(symbol, of) => [operator(symbol), operand(of)].into_iter().collect(),
            Expr::Binary(symbol, left, right) => {
                [operand(left), operator(symbol), operand(right)].into_iter().collect()
            }
            Expr::Cast(of, ty) => [operand(of), quote!(as #ty)].into_iter().collect(),
            Expr::If(parts) => {
                let [condition, yes, no] = &**parts;
                quote!(if #condition { #yes } else { #no })
            }
            Expr::Let(bound, result) => {
                let bound = bound.iter().map(|(var, value)| quote!(let #var = #value;));
                quote!({ #(#bound)* #result })
            }
            Expr::Array(elements) => quote!([#(#elements),*]),
            Expr::Tuple(parts) => quote!((#(#parts,)*)),
            Expr::List(items) => list(items),
            Expr::Field(whole, position) => {
                let position = syn::Index::from(*position);
                quote!(#whole.#position)
            }
            Expr::Place(place) => return place.to_tokens(tokens),
            // An `IndexMut` of the user's has to agree with the `Index` that finds the shadow.
            Expr::Borrow { mutable: true, of, span } if matches!(&**of, Expr::Place(it) if it.is_located()) => {
                quote_at!(*span=> __rt::same_place(&raw const #of, &mut #of))
            }
            Expr::Borrow { mutable: true, of, span } => quote_at!(*span=> &mut #of),
            Expr::Borrow { of, span, .. } => quote_at!(*span=> &#of),
            // Any method that Rust prefers to std's can neither change the container nor give a real number.
            Expr::Len(place) => quote_at!(place.span=> __rt::inert((*&#place).len())),
            Expr::Address(var) => quote!(&raw mut #var),
            Expr::Subscript(index) => quote!((#index)),
            Expr::Opaque(code) => return code.to_tokens(tokens),
            Expr::Intrinsic(call) => return call.to_tokens(tokens),
            Expr::Constant(name) => runtime_item(name, Span::call_site()),
            Expr::Rule(rule) => return rule.to_tokens(tokens),
            Expr::Witness(ty) => quote!(<#ty>::NEW),
            Expr::Holds(condition) => return condition.to_tokens(tokens),
            Expr::OrElse(parts) => {
                let [first, second] = &**parts;
                quote!(match #first { ::core::option::Option::Some(__payload) => __payload, _ => #second })
            }
            Expr::Roots(shadows) => super::rounds::roots(shadows, TokenStream::new()),
            Expr::Confirmed(guesses) => quote!(true #(&& #guesses)*),
            Expr::Lanes(program) => super::lanes::terms(program),
            Expr::Tape => quote!(__tape),
            Expr::Seed => quote!(__seed),
        });
    }
}

impl ToTokens for Intrinsic {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (span, (keys, holes)) = (self.span.unwrap_or_else(Span::call_site), &self.keys);
        let mut args = self.args.iter().map(|arg| match (arg, self.span) {
            (Expr::Var(var), Some(span)) => located(var, span),
            (Expr::Tape, _) => quote_at!(span=> __tape),
            _ => arg.to_token_stream(),
        });
        let callee = match self.name.strip_prefix('.') {
            Some(method) => {
                let (receiver, method) = (args.next(), Ident::new(method, generated(span)));
                quote_at!(span=> #receiver.#method)
            }
            None => runtime_item(self.name, span),
        };
        let (keys, holes) =
            (keys.iter().copied().map(proc_macro2::Literal::u64_unsuffixed), vec![quote_at!(span=> _); *holes]);
        let generics = (self.keys != Default::default()).then(|| quote_at!(span=> ::<#(#keys,)* #(#holes),*>));
        tokens.extend(quote_at!(span=> #callee #generics(#(#args),*)));
    }
}

impl ToTokens for Opaque {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if self.operands.iter().all(|(named, current)| named == current) {
            return self.code.to_tokens(tokens);
        }
        tokens.extend(replace_idents(self.code.clone(), &mut |_, name, _| {
            self.operands
                .iter()
                .find(|(named, _)| named.name == *name)
                .map(|(_, current)| located(current, name.span()))
        }));
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.steps.iter().fold(located(&self.root, self.span), |whole, step| match step {
            Step::Deref { is_written: true } => quote_at!(self.span=> (*#whole)),
            Step::Field { written: Some(member), .. } => {
                quote_at!(syn::spanned::Spanned::span(member)=> #whole.#member)
            }
            Step::Index { index, written: Some(span), .. } => quote_at!(*span=> #whole[#index]),
            _ => whole,
        }));
    }
}

impl ToTokens for Subscript {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Subscript::Position(position) => quote!(#position),
            Subscript::Range { start, end, inclusive: true } => quote!(#start..=#end),
            Subscript::Range { start, end, .. } => quote!(#start..#end),
            Subscript::Other(index) => quote!(::core::clone::Clone::clone(&#index)),
            Subscript::FromEnd(position) => quote!(__rt::FromEnd(#position)),
            Subscript::Between(before, after) => quote!(__rt::Between(#before, #after)),
            Subscript::Standard(method) => quote!(__rt::Traversal::<#method>),
        });
    }
}

impl ToTokens for Rule {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = Ident::new(&self.name, Span::call_site());
        tokens.extend(match (&self.parameter, &*self.name) {
            (Some(parameter), _) => quote!(__rt::rules::#name(#parameter)),
            (None, "powi") => quote!(__rt::rules::#name(0)),
            (None, _) => quote!(__rt::rules::#name),
        });
    }
}

impl ToTokens for Annotation {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Annotation::Written(ty) => ty.clone(),
            Annotation::Frame(slots) => {
                let flags = slots.iter().map(|when| when.flag());
                quote!(__rt::Witness<(#(__rt::Slot<#flags, _>,)*)>)
            }
            Annotation::Frames(count) => {
                let holes = vec![quote!(_); *count];
                quote!(__rt::Witness<(#(#holes,)*)>)
            }
            Annotation::Group => quote!(_),
            Annotation::Untracked => quote!(__rt::Opaque),
            Annotation::Adjoints(wanted) => {
                list(wanted.iter().map(|&it| if it { quote!(_) } else { quote!(__rt::Opaque) }))
            }
        });
    }
}
