//! Has rustc confirm what the names in code for lanes are taken for, in a copy of the user's code that never runs.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Result, parse_quote};

use super::calls::Probes;
use super::source::{Callee, Source, callee, has_site};
use crate::ir::lanes::Confirmation;
use crate::lower::analysis::{bare, names};
use crate::names::{key, real_operands};
use crate::walk::visit_mut::{self, VisitMut};

/// The containers that get a method from their slices, so that a trait would come first.
#[derive(PartialEq)]
pub(super) enum Borrowed {
    ByAll,
    ByArrays,
}

/// Whether `expr` calls such a method, on anything but one of the `slices`.
pub(super) fn borrowed_method(expr: &Expr, slices: &[Ident]) -> Option<Borrowed> {
    let Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) = expr else { return None };
    let is_slice = matches!(bare(receiver), Expr::Path(it) if slices.iter().any(|name| it.path.is_ident(name)));
    match (&*method.to_string(), args.len()) {
        _ if is_slice => None,
        ("len" | "is_empty", 0) => Some(Borrowed::ByArrays),
        ("iter" | "iter_mut" | "to_vec", count) => (count == 0).then_some(Borrowed::ByAll),
        ("fill" | "copy_from_slice" | "split_at" | "split_at_mut", 1) | ("swap", 2) => Some(Borrowed::ByAll),
        (name, count) => (names::is_source(name) && count == 1).then_some(Borrowed::ByAll),
    }
}

impl Source {
    /// Tests that the callees and the `probes` are what they seem. `copy` puts the user's code where it never runs.
    pub(super) fn confirmation(
        &self,
        (mut code, copy): (Block, impl FnOnce(Block) -> TokenStream),
        is_outside: &dyn Fn(&Ident) -> bool,
        probes: &Probes,
    ) -> Result<Confirmation> {
        let mut tests = Vec::new();
        for name in probes {
            let others = match (&**name, real_operands(name)) {
                ("powi", _) => quote!(3),
                ("clamp", _) => quote!(-1.0, 1.0),
                (_, Some(1)) => quote!(),
                ("max" | "min" | "powf" | "hypot" | "atan2", _) => quote!(0.75),
                _ => return Err(Error::new(code.span(), format!("`{name}` on a reference"))),
            };
            let name = format_ident!("{name}");
            tests.push(quote!(__rt::lanes::agrees(|__x: &f64| __x.#name(#others), |__x: f64| __x.#name(#others))));
        }
        let mut identities: Vec<Ident> = (0..self.callees.len()).map(identity).collect();
        tests.extend(self.callees.iter().zip(&identities).map(|(callee, identity)| match callee {
            Callee::Annotated(rule) => quote!(__rt::lanes::Lanewise::is_of(#rule, #identity)),
            Callee::Standard(function) => quote!(#identity.is_instance_of(&#function)),
        }));
        let mut witnesses = Witnesses { callees: 0, sites: 0, borrowed: Vec::new(), slices: &self.slices, is_outside };
        witnesses.visit_block_mut(&mut code);
        let borrowed = witnesses.borrowed.iter().filter(|it| **it == Borrowed::ByAll).count();
        if [witnesses.callees, witnesses.sites, borrowed] != [identities.len(), self.sites.len(), self.borrowed_methods]
        {
            return Err(Error::new(code.span(), "a call or a field inside a macro"));
        }
        for rival in (0..witnesses.borrowed.len()).map(rival) {
            tests.push(quote!(#rival.is(&__rt::lanes::Unrivalled)));
            identities.push(rival);
        }
        let sites: Vec<Ident> = (0..self.sites.len()).map(site).collect();
        tests.extend(
            sites.iter().zip(&self.sites).filter(|(_, is_method)| **is_method).map(|(site, _)| quote!(#site.exists())),
        );
        let kinds = self.sites.iter().map(|is_method| if *is_method { quote!(Method) } else { quote!(Field) });
        let (copy, macros) = ((identities.len() + sites.len() > 0).then(|| copy(code)), &self.macros);
        let sites = quote! {
            use __rt::lanes::{NoLanes as _, Whole as _};
            #(let #identities = __rt::lanes::Identity::NEW;)*
            #(let #sites = __rt::lanes::#kinds::NEW;)*
            if false { #macros __rt::diverge(); #copy };
            let __sites = (#(#sites,)*);
        };
        Ok(Confirmation { sites, tests })
    }
}

fn site(position: usize) -> Ident {
    format_ident!("__site{position}")
}

/// The runtime's `Input` for `place`, whose type rustc has to know already.
pub(super) fn known_input(place: impl ToTokens) -> TokenStream {
    quote!({ use __rt::lanes::Whole as _; __rt::lanes::Pointer(&raw const #place).behind().behind().input() })
}

fn rival(position: usize) -> Ident {
    format_ident!("__rival{position}")
}

fn identity(position: usize) -> Ident {
    format_ident!("__identity{position}")
}

/// Has each callee and each site show its types. They count in the order of the [`Rewriter`].
struct Witnesses<'a> {
    callees: usize,
    sites: usize,
    borrowed: Vec<Borrowed>,
    slices: &'a [Ident],
    is_outside: &'a dyn Fn(&Ident) -> bool,
}

impl VisitMut for Witnesses<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (position, own) =
            (callee(expr).map(|_| self.callees), has_site(expr, self.is_outside).then(|| site(self.sites)));
        self.callees += usize::from(position.is_some());
        self.sites += usize::from(own.is_some());
        let borrowed = borrowed_method(expr, self.slices);
        visit_mut::visit_expr_mut(self, expr);
        let shown = |whole: &Expr, lesson: TokenStream| parse_quote!((*{ let __whole = &#whole; #own.learn(#lesson); __whole }));
        match expr {
            Expr::Field(syn::ExprField { base, member, .. }) if own.is_some() => {
                let field = known_input(quote!(__it.#member));
                **base = shown(
                    base,
                    quote!(__rt::lanes::Pointer(&raw const *__whole).behind().behind().behind(), |__it| #field),
                );
            }
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, .. }) if own.is_some() => {
                let key = key(&syn::ext::IdentExt::unraw(method).to_string());
                **receiver = shown(
                    receiver,
                    quote!(__rt::probe::<#key, _, _, _>(__whole).strip().strip().strip().find().0.in_lanes()),
                );
            }
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) if let Some(borrowed) = borrowed => {
                let view = if borrowed == Borrowed::ByAll { quote!(as_container) } else { quote!(as_array) };
                let (rival, args) = (rival(self.borrowed.len()), args.iter().map(|_| quote!(__rt::lanes::imagined())));
                self.borrowed.push(borrowed);
                **receiver = parse_quote!((*{
                    let __whole = &#receiver;
                    {
                        use __rt::lanes::{Last as _, NoContainer as _};
                        let __behind = __rt::lanes::Pointer(&raw const *__whole).behind().behind().behind();
                        #rival.learn(__behind.#view().#method(#(#args),*));
                    }
                    __whole
                }));
            }
            _ => {}
        }
        // A callee's type may have lifetimes, which would escape if the borrow checker saw this code.
        if let Expr::Closure(syn::ExprClosure { body, .. }) = expr {
            **body = parse_quote!({ __rt::diverge(); #body });
        }
        if let (Some(position), Expr::Call(syn::ExprCall { func, .. })) = (position.map(identity), expr) {
            **func = parse_quote!(__rt::again(&#position.learn(#func), #func));
        }
    }
}
