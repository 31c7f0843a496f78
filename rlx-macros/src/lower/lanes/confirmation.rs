//! Has rustc tell what the names in code for lanes mean, in a copy of the user's code that never runs.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Result, parse_quote};

use super::source::{Site, Source, root};
use super::translate::Guesses;
use crate::ir::lanes::{Confirmation, Op, Program, Stmt};
use crate::lower::analysis::{bare, names};
use crate::names::{field_key, key, real_operands};
use crate::syntax::sites;

/// The containers that get a method from their slices, so that a trait would come first.
#[derive(PartialEq)]
pub(super) enum Borrowed {
    ByAll,
    ByArrays,
}

/// Whether `call` is of such a method, on anything but one of the `slices`.
pub(super) fn borrowed_method(call: &syn::ExprMethodCall, slices: &[Ident]) -> Option<Borrowed> {
    let is_slice = matches!(bare(&call.receiver), Expr::Path(it) if slices.iter().any(|name| it.path.is_ident(name)));
    match (&*call.method.to_string(), call.args.len()) {
        _ if is_slice => None,
        ("len" | "is_empty", 0) => Some(Borrowed::ByArrays),
        ("iter" | "iter_mut" | "to_vec", count) => (count == 0).then_some(Borrowed::ByAll),
        ("fill" | "copy_from_slice" | "split_at" | "split_at_mut", 1) | ("swap", 2) => Some(Borrowed::ByAll),
        (name, count) => (names::is_source(name) && count == 1).then_some(Borrowed::ByAll),
    }
}

/// The runtime's `Input` for `place`, whose type rustc has to know already.
pub(super) fn known_input(place: impl ToTokens) -> TokenStream {
    quote!({ use __rt::lanes::Whole as _; __rt::lanes::Pointer(&raw const #place).behind().behind().input() })
}

/// The runtime's `Value` for a `constant`. One whose type rustc has to learn has a `site`, and may be generic.
pub(super) fn constant_value(constant: impl ToTokens, site: Option<usize>) -> TokenStream {
    let is_promoted = site.map_or(quote!(__rt::lanes::Pointer(__it).is_plain_data()), |site| {
        let site = format_ident!("__constant{site}");
        quote!({ #site.alike(__it); false })
    });
    quote!({
        use __rt::lanes::Whole as _;
        let __it = &#constant;
        let __it = if #is_promoted { __rt::lanes::Pointer(__it) } else { __m.lasting(__it)? };
        __m.constant(__it.behind().behind().input())?
    })
}

/// Tests that the method `name` of a reference is that of the number.
fn probe(name: &str) -> Option<TokenStream> {
    let others = match (name, real_operands(name)) {
        ("powi", _) => quote!(3),
        ("clamp", _) => quote!(-1.0, 1.0),
        (_, Some(1)) => quote!(),
        ("max" | "min" | "powf" | "hypot" | "atan2", _) => quote!(0.75),
        _ => return None,
    };
    let name = format_ident!("{name}");
    Some(quote!(__rt::lanes::agrees(|__x: &f64| __x.#name(#others), |__x: f64| __x.#name(#others))))
}

/// The code around the copy.
#[derive(Default)]
struct Witnesses {
    /// Declarations, and what has to wait until rustc has seen all of the copy.
    before: TokenStream,
    after: TokenStream,
    tests: Vec<TokenStream>,
    /// The variables that the sweeps get.
    sites: Vec<Ident>,
}

impl Source {
    /// `code` is what this was made from, and `copy` puts it where it never runs. `program` learns where its sites are.
    pub(super) fn confirmation(
        &self,
        (mut code, copy): (Block, impl FnOnce(Block) -> TokenStream),
        is_outside: &dyn Fn(&Ident) -> bool,
        (program, guesses): (&mut Program, &Guesses),
    ) -> Result<Confirmation> {
        let mut all = Witnesses::default();
        for name in &guesses.methods {
            all.tests.push(probe(name).ok_or_else(|| Error::new(code.span(), format!("`{name}` on a reference")))?);
        }
        all.tests.extend(
            self.records.iter().map(|ty| quote!(const { __rt::lanes::width(&__rt::lanes::Inspect::<#ty>::FORM) > 0 })),
        );
        let (mut operators, mut keys) = (BTreeMap::new(), BTreeSet::new());
        program.body.walk(&mut |_, stmt| match stmt {
            Stmt::Let(_, Op::Operator(site, name, _)) => drop(operators.insert(*site, *name)),
            Stmt::Let(_, Op::Get(_, key)) => drop(keys.insert(*key)),
            _ => {}
        });
        // Fields that are spelled alike share a site.
        let mut fields = BTreeMap::new();
        sites::each(&mut code, &mut |number, expr| {
            if matches!(expr, Expr::Field(it) if keys.contains(&field_key(&it.member)))
                && !root(expr).is_some_and(is_outside)
            {
                fields.entry(expr.to_token_stream().to_string()).or_insert(number);
            }
        });
        let fields: BTreeSet<usize> = fields.into_values().collect();
        sites::each(&mut code, &mut |number, expr| {
            let updates = crate::tokens::optional(guesses.updates.get(&number));
            let rule = match (self.sites.get(&number), operators.get(&number), expr) {
                (Some(site), _, expr) => all.show(site, number, expr),
                (_, Some(name), expr) => Some(all.operator(name, number, expr)),
                (_, _, Expr::Field(field)) if fields.contains(&number) => {
                    program.fields.entry(field_key(&field.member)).or_default().push(number);
                    return all.field(number, field);
                }
                // A callee's type may have lifetimes, which would escape if the borrow checker saw this code.
                (_, _, Expr::Closure(syn::ExprClosure { body, .. })) => {
                    return **body = parse_quote!({ __rt::diverge(); #body });
                }
                _ => None,
            };
            if let Some(rule) = rule {
                let site = all.declare("callee", number, quote!(Callee));

                all.after.extend(rule);
                all.tests.push(quote!(#site.exists(#updates)));
                all.sites.push(site);
            }
        });
        all.tests.extend(self.sizes.tests());
        let (Witnesses { before, after, tests, sites }, macros) = (all, &self.macros);
        program.sites = sites;
        let copy = (!before.is_empty()).then(|| copy(code));
        let sites = quote! {
            use __rt::lanes::{NoLanes as _, Unfound as _, Uninspected as _, Whole as _};
            #before
            if false { #macros __rt::diverge(); { #copy }; #after };

        };

        Ok(Confirmation { sites, tests })
    }
}

impl Witnesses {
    fn declare(&mut self, stem: &str, number: usize, ty: TokenStream) -> Ident {
        let name = format_ident!("__{stem}{number}");
        self.before.extend(quote!(let #name = __rt::lanes::#ty::NEW;));
        name
    }

    /// Has `expr` show its types. If it is a callee, returns the statement that finds its rule.
    fn show(&mut self, site: &Site, number: usize, expr: &mut Expr) -> Option<TokenStream> {
        let (callee, mut function) = (format_ident!("__callee{number}"), None);
        if let Expr::Call(syn::ExprCall { func, .. }) = expr {
            let identity = function.insert(self.declare("function", number, quote!(Identity)));
            **func = parse_quote!(__rt::again(&#identity.learn(#func), #func));
        }
        let mut result = |expr: &mut Expr| {
            let identity = self.declare("result", number, quote!(Identity));
            *expr = parse_quote!(#identity.learn(#expr));
            identity
        };
        let (test, rule) = match (site, expr) {
            (Site::Function(rule), _) => (quote!(#callee.is_of(#function)), Some(rule.clone())),
            (Site::Standard(standard), _) => (quote!(#function.is_instance_of(&#standard)), None),
            (Site::Generated(standard, len), expr) => {
                let result = result(expr);
                (quote!(#function.is_instance_of(&#standard) && #result.has_length(#len)), None)
            }
            (Site::Constructor(name), expr) => {
                let (key, result) = (key(name), result(expr));
                let rule = match &**name {
                    "zeros" => quote!(#result.zeros()),
                    _ => quote!(__rt::probe::<#key, _, _, _>(#result.alike(__rt::lanes::imagined())).find().0),
                };
                (quote!(#callee.is_of(#function)), Some(rule))
            }
            (Site::Literal, expr) => {
                let (result, function) = (result(expr), function.iter());
                (quote!(#result.is_small() #(&& #function.constructs(#result))*), None)
            }
            (Site::Constant, expr) => {
                let identity = self.declare("constant", number, quote!(Identity));
                *expr = parse_quote!((*#identity.alike(&#expr)));
                self.sites.push(identity);
                return None;
            }
            (Site::Method, Expr::MethodCall(syn::ExprMethodCall { receiver, method, .. })) => {
                let key = key(&syn::ext::IdentExt::unraw(method).to_string());
                let rule = quote!(__rt::probe::<#key, _, _, _>(__whole).strip().strip().strip().for_lanes().find().0.in_lanes());
                shown(receiver, quote!(#callee.learn(#rule);));
                return Some(TokenStream::new());
            }
            (Site::Borrowed(borrowed), Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. })) => {
                let view = if *borrowed == Borrowed::ByAll { quote!(as_container) } else { quote!(as_array) };
                let (rival, args) = (
                    self.declare("rival", number, quote!(Identity)),
                    args.iter().map(|_| quote!(__rt::lanes::imagined())),
                );
                shown(
                    receiver,
                    quote!({
                        use __rt::lanes::{Last as _, NoContainer as _};
                        let __behind = __rt::lanes::Pointer(&raw const *__whole).behind().behind().behind();
                        #rival.learn(__behind.#view().#method(#(#args),*));
                    }),
                );
                (quote!(#rival.is(&__rt::lanes::Unrivalled)), None)
            }
            _ => (quote!(false), None),
        };
        self.tests.push(test);
        rule.map(|rule| quote!(#callee.learn((#rule).in_lanes());))
    }

    /// The same for the operator `name`.
    fn operator(&mut self, name: &str, number: usize, expr: &mut Expr) -> TokenStream {
        let (own, key, callee) =
            (self.declare("operands", number, quote!(Operands)), key(name), format_ident!("__callee{number}"));
        let search = if name.ends_with("assign") { quote!(of_assignment) } else { quote!(of_operator) };
        *expr = match &*expr {
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) if name.ends_with("assign") => {
                parse_quote!(#own.result({ #own.target(&raw const (#left)); #left #op #own.right(#right) }))
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                parse_quote!(#own.result(#own.left(#left) #op #own.right(#right)))
            }
            Expr::Unary(syn::ExprUnary { op, expr, .. }) => {
                parse_quote!(#own.result({ #own.right(()); #op #own.left(#expr) }))
            }
            other => other.clone(),
        };
        quote!(#callee.learn(#own.#search::<#key, _>().find().in_lanes());)
    }

    fn field(&mut self, number: usize, syn::ExprField { base, member, .. }: &mut syn::ExprField) {
        let site = self.declare("field", number, quote!(Field));
        shown(base, quote!(#site.learn(__rt::lanes::Pointer(&raw const *__whole).behind().behind().behind());));
        // The type of a tuple's part may be open until the end.
        let input = match member {
            syn::Member::Named(_) => known_input(quote!(__it.#member)),
            syn::Member::Unnamed(_) => quote!(__rt::lanes::Input::of_any(&raw const __it.#member)),
        };
        self.after.extend(quote!(#site.find(|__it| #input);));
        self.sites.push(site);
    }
}

/// Puts a `lesson` about `__whole`, a reference to it, into the place `whole`.
fn shown(whole: &mut Expr, lesson: TokenStream) {
    *whole = parse_quote!((*{ let __whole = &#whole; #lesson __whole }));
}
