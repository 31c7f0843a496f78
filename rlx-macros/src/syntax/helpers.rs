//! Inlines a method's small helpers from its own `impl` block, such as `self.height(row, column)`, into its loops.
//!
//! Behind a call, an element's link is found and saved anew each time, and the loop gets no second version.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{Attribute, BinOp, Block, Expr, ExprMethodCall, FnArg, ImplItemFn, Item, Macro, Pat, ReturnType, Type, UnOp};

use super::resolve::{is_resolved, resolve_helper};
use super::{Signature, ty_of};
use crate::ir::Ty;
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// The most expressions that may take the place of one call.
const LARGEST: usize = 200;

/// A method of `&self` that computes a number from numbers and fields, without a loop or a jump.
pub(crate) struct Helper {
    name: Ident,
    params: Vec<(Pat, Type)>,
    result: Type,
    body: Block,
    size: usize,
    /// The methods that it calls on `self`.
    callees: Vec<Ident>,
}

impl Helper {
    /// `method` has no `Self` in it, and no options of its own.
    pub(crate) fn of(method: &ImplItemFn) -> Option<Self> {
        let ImplItemFn { attrs, sig, block, .. } = method;
        let is_number = |ty: &Type| matches!(ty_of(ty, &[]), Ty::Real | Ty::Discrete);
        let is_idle =
            |it: &Attribute| ["doc", "inline", "must_use", "allow"].iter().any(|name| it.path().is_ident(name));
        let param = |arg: &FnArg| match arg {
            FnArg::Typed(it) if is_number(&it.ty) && it.attrs.is_empty() => Some(((*it.pat).clone(), (*it.ty).clone())),
            _ => None,
        };
        let ReturnType::Type(_, result) = &sig.output else { return None };
        let is_plain = sig.receiver()?.to_token_stream().to_string() == quote!(&self).to_string()
            && sig.to_token_stream().to_string().starts_with("fn ")
            && sig.generics.params.is_empty()
            && attrs.iter().all(is_idle);
        let mut shape = Shape::default();
        shape.visit_block(block);
        (is_plain && is_number(result) && !shape.is_unfit).then_some(Self {
            name: sig.ident.clone(),
            params: sig.inputs.iter().skip(1).map(param).collect::<Option<_>>()?,
            result: (**result).clone(),
            body: block.clone(),
            size: shape.size,
            callees: shape.callees,
        })
    }

    /// Its size with all callees inlined, unless that exceeds `room` or one is no helper.
    fn full_size(&self, helpers: &[Helper], room: usize) -> Option<usize> {
        self.callees.iter().try_fold(self.size, |size, name| {
            Some(size + helpers.iter().find(|it| it.name == *name)?.full_size(helpers, room.checked_sub(size)?)?)
        })
    }
}

fn is_named(expr: &Expr, name: &Ident) -> bool {
    matches!(expr, Expr::Path(path) if path.qself.is_none() && path.path.is_ident(name))
}

/// Whether `expr` makes no temporary. Rust would drop one after the call, and the `let` of a parameter drops it before.
fn has_no_temporaries(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => true,
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => has_no_temporaries(expr),
        Expr::Binary(syn::ExprBinary {
            left,
            op: BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_),
            right,
            ..
        }) => has_no_temporaries(left) && has_no_temporaries(right),
        Expr::Call(call) => matches!(*call.func, Expr::Path(_)) && call.args.iter().all(has_no_temporaries),
        Expr::MethodCall(call) => is_borrowed_in_place(&call.receiver) && call.args.iter().all(has_no_temporaries),
        other => is_borrowed_in_place(other),
    }
}

fn is_borrowed_in_place(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(path) => path.path.get_ident().is_some_and(is_resolved),
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_borrowed_in_place(expr),
        Expr::Index(index) => is_borrowed_in_place(&index.expr) && has_no_temporaries(&index.index),
        _ => false,
    }
}

#[derive(Default)]
struct Shape {
    size: usize,
    callees: Vec<Ident>,
    has_items: bool,
    /// Whether it could mean something else in another method, where `self` may be a `&mut`, or is no small matter.
    is_unfit: bool,
}

impl Visit<'_> for Shape {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_self = |expr: &Expr| matches!(expr, Expr::Path(path) if path.path.is_ident("self"));
        self.size += 1;
        match expr {
            Expr::Field(field) if is_self(&field.base) => return,
            Expr::MethodCall(call) if is_self(&call.receiver) && call.turbofish.is_none() => {
                self.callees.push(call.method.clone());
                return call.args.iter().for_each(|arg| self.visit_expr(arg));
            }
            Expr::Path(_) => self.is_unfit |= is_self(expr),
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Lit(_) | Expr::Paren(_) | Expr::Group(_) => {}
            Expr::Field(_) | Expr::Index(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::Tuple(_) => {}
            Expr::If(_) | Expr::Block(_) => {}
            _ => self.is_unfit = true,
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &Item) {
        (self.has_items, self.is_unfit) = (true, true);
    }

    fn visit_macro(&mut self, _: &Macro) {
        self.is_unfit = true;
    }

    fn visit_attribute(&mut self, _: &Attribute) {
        self.is_unfit = true;
    }
}

/// Inlines `helpers` into a resolved `body`, which has so many `variables`. rustc has to confirm each call that is gone.
pub(crate) fn inline(helpers: &[Helper], signature: &mut Signature, body: &mut Block, variables: usize) {
    if helpers.is_empty() {
        return;
    }
    let mut shape = Shape::default();
    shape.visit_block(body);
    let has_generics =
        signature.generics.params.len() - signature.generics.lifetimes().count() > signature.generic_starts.0;
    let Some(receiver) = signature.params.first_mut().filter(|first| first.name == "self") else { return };
    // An item or a generic parameter could give a helper's names another meaning.
    if let (Pat::Ident(own), Ty::Ref { to, .. }) = (&receiver.pattern, &receiver.known)
        && **to == Ty::Unknown
        && !shape.has_items
        && !has_generics
    {
        let mut inliner =
            Inliner { helpers, receiver: own.ident.clone(), variables, in_loop: false, inlined: Vec::new() };
        inliner.visit_block_mut(body);
        receiver.inlined = inliner.inlined;
    }
}

struct Inliner<'a> {
    helpers: &'a [Helper],
    receiver: Ident,
    variables: usize,
    in_loop: bool,
    /// Each helper's name in its first call, and the number of its arguments.
    inlined: Vec<(Ident, usize)>,
}

impl Inliner<'_> {
    fn expansion(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let helper = self.helpers.iter().find(|it| it.name == call.method && it.params.len() == call.args.len())?;
        (is_named(&call.receiver, &self.receiver) && call.turbofish.is_none()).then_some(())?;
        helper.full_size(self.helpers, LARGEST).filter(|size| *size <= LARGEST)?;

        let (mut patterns, types): (Vec<Pat>, Vec<Type>) = helper.params.iter().cloned().unzip();
        let (mut body, mut result): (_, Pat) = (helper.body.clone(), syn::parse_quote!(__result));
        let all = patterns.iter_mut().chain([&mut result]);
        self.variables = resolve_helper(all, &mut body, &self.receiver, self.variables).ok()?;
        self.visit_block_mut(&mut body);
        if self.inlined.iter().all(|(name, _)| *name != call.method) {
            self.inlined.push((call.method.clone(), call.args.len()));
        }
        let (args, ty) = (call.args.iter(), &helper.result);
        syn::parse2(quote!(({ #(let #patterns: #types = #args;)* let #result: #ty = #body; #result }))).ok()
    }
}

impl VisitMut for Inliner<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let outer = self.in_loop;
        let fits = outer && matches!(expr, Expr::MethodCall(call) if call.args.iter().all(has_no_temporaries));
        self.in_loop |= matches!(expr, Expr::ForLoop(_) | Expr::Closure(_));
        visit_mut::visit_expr_mut(self, expr);
        self.in_loop = outer;
        if let (Expr::MethodCall(call), true) = (&*expr, fits)
            && let Some(expansion) = self.expansion(call)
        {
            *expr = expansion;
        }
    }
}
