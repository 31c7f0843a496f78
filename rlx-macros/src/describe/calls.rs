//! Calls of functions, associated functions, constructors and closures.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, Path, Type};

use super::expressions::{bare, variable};
use super::{Describer, Kind, OMITTED, Outcome, list, refuse, spelled, term};
use crate::names::{key, real_operands, without_generics};
use crate::syntax::{is_discrete_name, is_real_name};

/// The name of the segment that has `after` others after it.
pub(super) fn segment(path: &Path, after: usize) -> String {
    path.segments.iter().rev().nth(after).map(|segment| segment.ident.unraw().to_string()).unwrap_or_default()
}

/// `path` without its last segment.
fn owner(path: &ExprPath) -> TokenStream {
    if let Some(owner) = path.qself.as_ref().filter(|owner| owner.position == 0 && path.path.segments.len() == 1) {
        return owner.ty.to_token_stream();
    }
    let mut owner = path.path.clone();
    owner.segments.pop();
    owner.segments.pop_punct();
    owner.into_token_stream()
}

impl Describer<'_> {
    /// Whether `path` goes through a real type.
    pub(super) fn is_of_real(&self, path: &ExprPath) -> bool {
        let owner = spelled(&owner(path));
        is_real_name(&owner) || self.signature.scalars.iter().any(|scalar| *scalar == owner)
    }

    pub(super) fn call(&mut self, expr: &mut Expr) -> Outcome {
        let Expr::Call(call) = expr else { return self.expression(expr) };
        let callee = match bare(&call.func) {
            Expr::Path(callee) if variable(&call.func).is_none() => callee.clone(),
            _ => {
                let mut parts = vec![self.any_expression(&mut call.func)?];
                parts.extend(self.expressions(&mut call.args)?);
                return term("invoke", parts, Kind::Unknown);
            }
        };
        let (name, module, label) =
            (segment(&callee.path, 0), segment(&callee.path, 1), format!("`{}`", spelled(&callee)));
        match (&*module, &*name, call.args.len()) {
            (_, "Some" | "Ok" | "Err", _) => refuse(&callee, "an `Option` or a `Result`"),
            ("Vec" | "Box" | "String", ..) => refuse(&callee, format!("{label}: it cannot allocate")),
            (_, _, count) if name.starts_with(char::is_uppercase) && !(count == 0 && self.is_of_real(&callee)) => {
                let values = self.expressions(&mut call.args)?;
                let fields = values.iter().enumerate().map(|(at, value)| list("field", [&at.to_string(), &value.text]));
                let fields: Vec<String> = fields.collect();
                let head = [self.made(expr, "made", label), name, OMITTED.to_owned()];
                term("struct", head.into_iter().chain(fields), Kind::Unknown)
            }
            (_, _, 0) if self.is_of_real(&callee) => self.constant(expr, Kind::Unknown),
            (_, "from", 1) => {
                let (value, key) = (self.expression(&mut call.args[0])?, key("from"));
                let kind = if is_real_name(&module) { Kind::Real } else { Kind::Unknown };
                let callee = self.sites.of_place(&mut call.func);
                let called = quote!(::core::option::Option::Some(__k::identity(#callee)));
                let (from, to) = (self.sites.of_value(&mut call.args[0]), self.sites.of_value(expr));
                let site = self.sites.add(label.clone(), |at| {
                    quote!(__k::operands::<#key, _, _, _>(#to, #from).operator::<#at, _, _>(#called, #to.form(), #from.form()))
                });
                let made = self.sites.add(label, |at| quote!(__k::made::<#at, _>(#to.form())));
                term("from", [site, made, value.text], kind)
            }
            (_, _, count)
                if self.is_of_real(&callee) && real_operands(&name) == Some(count - usize::from(name == "powi")) =>
            {
                let mut parts = vec![name.clone(), OMITTED.to_owned(), self.rule(&name)];
                parts.extend(self.expressions(&mut call.args)?.into_iter().map(|operand| operand.text));
                term("method", parts, Kind::Real)
            }
            (owner, "constant", 1) if owner.is_empty() || owner == crate::names::facade_name() => {
                self.std_call(expr, name)
            }
            ("" | "array", "from_fn", 1) | ("mem", "swap", 2) => self.std_call(expr, name),
            _ => self.annotated_call(call, &callee, label),
        }
    }

    /// The site of a row of the rule table, if `name` has one that needs nothing more.
    pub(super) fn rule(&mut self, name: &str) -> String {
        let row = quote::format_ident!("{name}");
        if name == "powi" {
            OMITTED.to_owned()
        } else {
            self.sites.add(String::new(), |_| quote!(__k::rule(__k::rules::#row)))
        }
    }

    fn std_call(&mut self, expr: &mut Expr, name: String) -> Outcome {
        let Expr::Call(call) = expr else { return self.expression(expr) };
        let is_spelled = matches!(bare(&call.func), Expr::Path(callee) if callee.path.segments.len() > 1);
        let args = match &*name {
            "from_fn" if is_spelled => vec![self.function_argument(&mut call.args[0], &[Kind::Discrete])?],
            _ => self.expressions(&mut call.args)?,
        };
        let callee = self.sites.of_place(&mut call.func);
        self.sites.add(String::new(), |_| quote!(__k::known(__k::identity(#callee))));
        let (made, kind) = match &*name {
            "from_fn" => (self.made(expr, "made", "this array".to_owned()), Kind::Sequence(Box::default())),
            "constant" => (OMITTED.to_owned(), args[0].kind.clone()),
            _ => (OMITTED.to_owned(), Kind::Unknown),
        };
        term("std", [name, made].into_iter().chain(args.into_iter().map(|arg| arg.text)), kind)
    }

    fn annotated_call(&mut self, call: &mut ExprCall, callee: &ExprPath, label: String) -> Outcome {
        let args = self.expressions(&mut call.args)?;
        let (name, module) = (segment(&callee.path, 0), segment(&callee.path, 1));
        if is_discrete_name(&module) || is_real_name(&module) || module == "str" {
            return refuse(callee, label);
        }
        let is_own = |ty: &&Type| spelled(ty).replace("::<", "<") == spelled(&owner(callee)).replace("::<", "<");
        let site = match self.own_type.filter(is_own) {
            Some(ty) => {
                let key = key(&name);
                self.sites.add(label, |at| quote!(__k::receiver::<#key, #ty, _>(__k::witness()).method::<#at>()))
            }
            None => {
                let is_associated = callee.qself.is_some() || module.starts_with(char::is_uppercase);
                let (path, key) = (without_generics(&callee.path), key(&format!("{module}::{name}")));
                // Without a hidden type of that name, the outer imports stay visible.
                let twin = match is_associated || name == "default" {
                    true => quote!(__k::Qualified::<#key>),
                    false => quote!({
                        use __k::{Nameless as __Twin, Nameless::Rule};
                        { use #path as __Twin; { use __Twin::*; Rule } }
                    }),
                };
                let witness = self.sites.of_place(&mut call.func);
                self.sites.add(label, |at| quote!(__k::call(#twin, #witness).function::<#at>()))
            }
        };
        term("call", [site].into_iter().chain(args.into_iter().map(|arg| arg.text)), Kind::Unknown)
    }
}
