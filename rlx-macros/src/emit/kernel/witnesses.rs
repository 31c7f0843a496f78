//! Asks rustc what a kernel's IR cannot tell. *Witnesses* carry the types out of a copy of the body that never runs.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, ExprPath, Path, Result, Type};

use crate::errors::Errors;
use crate::names::{key, without_generics};
use crate::syntax::{is_discrete_name, is_real_name, is_resolved, sites};

/// What is asked about one expression.
#[derive(PartialEq)]
pub(super) enum Question {
    Constant,
    /// That of a repeated array.
    Length,
    Function,
    /// The same, where it may also be one that the runtime knows.
    KnownFunction,
    Method {
        is_known: bool,
    },
    Operator,
    /// Whether what is indexed or iterated over is no struct.
    Indexable,
    /// Its type, which the runtime's function of this name must accept.
    Type(&'static str),
    /// The type that it converts to.
    Conversion,
    /// Whether it is an `Option`, a `Result` or an `Ordering`.
    Standard,
    /// A row of the rule table, which belongs to no expression.
    Rule(String),
}

#[derive(Default)]
pub(super) struct Sites {
    pub(super) witnesses: Vec<Ident>,
    /// The witnesses of literals, which may still need their default type.
    pub(super) literals: Vec<Ident>,
    /// What messages call each site, and its code.
    pub(super) lookups: Vec<(String, TokenStream)>,
    /// The witness of the current expression's value, which goes around it once its parts have theirs.
    own: Option<Ident>,
}

/// Puts witnesses into `body`, for `questions` about its numbered expressions.
pub(super) fn answer(questions: &[(usize, Question)], own_type: Option<&Type>, body: &mut Block) -> Result<Sites> {
    let unasked = |(_, question): &(usize, Question)| match question {
        Question::Rule(name) => {
            let row = format_ident!("{name}");
            (String::new(), quote!(__k::rule(__k::rules::#row)))
        }
        _ => (String::new(), quote!(__k::Site::BUILTIN)),
    };
    let mut all = Sites { lookups: questions.iter().map(unasked).collect(), ..Sites::default() };
    let mut errors = Errors::default();
    sites::each(body, &mut |number, expr| {
        let label = label(expr);
        for (site, (_, question)) in questions.iter().enumerate().filter(|(_, asked)| asked.0 == number) {
            match all.lookup(question, expr, own_type, quote!(__k::At<__Own, __D, #site>)) {
                Ok(lookup) => all.lookups[site] = (label.clone(), lookup),
                Err(error) => errors.push(error),
            }
        }
        if let Some(witness) = all.own.take() {
            *expr = Expr::Verbatim(quote!(__k::pass(#witness, #expr)));
        }
        // The borrow checker treats each closure on its own.
        if let Expr::Closure(syn::ExprClosure { body, .. }) = expr {
            **body = Expr::Verbatim(quote!({ __k::never(); #body }));
        }
    });
    errors.or(all)
}

/// Whether `name` is that of a number type that kernels hold.
pub(super) fn is_held(name: &str) -> bool {
    matches!(name, "f32" | "f64" | "i32" | "u32" | "i64" | "u64" | "isize" | "usize")
}

/// `code` as a message shows it.
fn spelled(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace(" as ", "\n").replace(' ', "").replace('\n', " as ")
}

fn label(expr: &Expr) -> String {
    match expr {
        Expr::Cast(cast) => format!("a cast to `{}`", spelled(&cast.ty)),
        Expr::MethodCall(call) => format!("the method `{}`", call.method),
        Expr::Binary(binary) => format!("the operator `{}`", spelled(&binary.op)),
        Expr::Unary(unary) => format!("the operator `{}`", spelled(&unary.op)),
        Expr::Index(_) => "`[..]`".to_owned(),
        Expr::Struct(literal) => format!("`{}`", spelled(&literal.path)),
        Expr::Call(call) => format!("`{}`", spelled(&call.func)),
        Expr::Path(_) | Expr::Lit(_) => format!("`{}`", spelled(expr)),
        _ => String::new(),
    }
}

/// The name of the segment that has `after` others after it.
fn segment(path: &Path, after: usize) -> String {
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

fn is_of_primitive(path: &ExprPath) -> bool {
    let module = segment(&path.path, 1);
    is_discrete_name(&module) || is_real_name(&module) || module == "str"
}

/// The path that `function` is.
fn path_of(function: &Expr) -> Option<ExprPath> {
    match function {
        Expr::Path(path) => Some(path.clone()),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => path_of(expr),
        _ => None,
    }
}

/// The method of an operator's trait.
fn operator_name(symbol: &str) -> String {
    const NAMES: &str = "+ add - sub * mul / div % rem & bitand | bitor ^ bitxor << shl >> shr";
    let name = |symbol| NAMES.split(' ').skip_while(|word| *word != symbol).nth(1);
    let assigning = symbol.strip_suffix('=').and_then(name).map(|name| format!("{name}_assign"));
    assigning.unwrap_or_else(|| name(symbol).unwrap_or(symbol).to_owned())
}

impl Sites {
    fn witness(&mut self) -> Ident {
        self.witnesses.push(format_ident!("__witness{}", self.witnesses.len()));
        self.witnesses[self.witnesses.len() - 1].clone()
    }

    fn of_value(&mut self) -> Ident {
        let witness = self.own.take().unwrap_or_else(|| self.witness());
        self.own.insert(witness).clone()
    }

    /// The witness of an operand, which stays a place if it is one.
    fn of_place(&mut self, expr: &mut Expr) -> Ident {
        let witness = self.witness();
        *expr = Expr::Verbatim(match may_be_unaligned(expr) {
            true => quote!((*__k::see_raw(#witness, &raw const #expr))),
            false => quote!((*__k::see(#witness, &(#expr)))),
        });
        witness
    }

    /// `at` is the type that stands for the site.
    fn lookup(
        &mut self,
        question: &Question,
        expr: &mut Expr,
        own: Option<&Type>,
        at: TokenStream,
    ) -> Result<TokenStream> {
        Ok(match (question, &mut *expr) {
            (Question::Constant, _) => {
                let (code, path) = (expr.to_token_stream(), path_of(expr));
                let is_literal = sites::is_literal(expr);
                let witness = self.of_place(expr);
                self.literals.extend(is_literal.then(|| witness.clone()));
                let constant = quote!(#witness.constant::<#at>(&(#code)));
                match path.filter(|it| segment(&it.path, 0).starts_with(char::is_lowercase) && !is_of_primitive(it)) {
                    Some(path) => function(&path, &witness, own, &at, Some(constant)),
                    None => constant,
                }
            }
            (Question::Length, Expr::Repeat(syn::ExprRepeat { len, .. })) => match **len {
                Expr::Infer(_) => return Err(Error::new(len.span(), "`_` as an array's length")),
                _ => quote!(__k::witness::<usize>().constant::<#at>(&(#len))),
            },
            (Question::Function | Question::KnownFunction, called) => {
                let callee = if let Expr::Call(call) = called { &mut *call.func } else { called };
                let Some(path) = path_of(callee).filter(|path| !is_of_primitive(path)) else {
                    return Err(Error::new(callee.span(), format!("`{}`", spelled(callee))));
                };
                let witness = self.of_place(callee);
                let known = quote!(__k::known(__k::identity(#witness)));
                function(&path, &witness, own, &at, (*question == Question::KnownFunction).then_some(known))
            }
            (Question::Method { is_known }, Expr::MethodCall(call)) => {
                let (witness, key) = (self.of_place(&mut call.receiver), key(&call.method.unraw().to_string()));
                let (owner, search) = (quote!(#witness.peel().peel()), quote!(__k::receiver::<#key, _, _>));
                match is_known {
                    true => quote!(#search(#owner).method_or_builtin::<#at, _>(#owner.form())),
                    false => quote!(#search(#owner).method::<#at>()),
                }
            }
            (Question::Indexable, Expr::Index(syn::ExprIndex { expr: whole, .. }))
            | (Question::Indexable, Expr::MethodCall(syn::ExprMethodCall { receiver: whole, .. })) => {
                let witness = self.of_place(whole);
                quote!(__k::builtin::<#at, _>(#witness.peel().peel().form()))
            }
            (Question::Operator, _) => self.operator(expr, &at),
            (Question::Conversion, Expr::Cast(syn::ExprCast { ty, .. })) => match spelled(ty) {
                name if is_held(&name) => quote!(__k::number::<#at, _>(__k::witness::<#ty>().form())),
                name if is_discrete_name(&name) || is_real_name(&name) => {
                    return Err(Error::new(ty.span(), format!("the type `{name}`: its numbers have 32 or 64 bits")));
                }
                // Casts are checked last, so a witness of this type could stay open.
                name if !matches!(**ty, Type::Path(_) | Type::Group(_)) || name.contains("<_") => {
                    return Err(Error::new(ty.span(), format!("a cast to `{name}`")));
                }
                _ => self.lookup(&Question::Type("number"), expr, own, at)?,
            },
            (Question::Conversion, _) => {
                // Those of num-traits give an `Option`. Any other function with such a name may do anything.
                let (witness, is_std) = (self.of_value(), converted(expr).is_some());
                quote!(__k::converted::<#at, _, _, #is_std>(#witness.form(), #witness.payload().form()))
            }
            (Question::Type(check), _) => {
                let (witness, check) = (self.of_value(), format_ident!("{check}"));
                quote!(__k::#check::<#at, _>(#witness.form()))
            }
            (Question::Standard, _) => {
                let witness = self.of_value();
                quote!(#witness.standard::<#at>())
            }
            _ => return Err(Error::new(expr.span(), "this function as a value")),
        })
    }

    fn operator(&mut self, expr: &mut Expr, at: &TokenStream) -> TokenStream {
        let (peeled, mut called) = (|witness| quote!(#witness.peel().peel()), quote!(::core::option::Option::None));
        let (name, first, second, forms) = match expr {
            Expr::Unary(unary) => {
                let (name, only) =
                    (if spelled(&unary.op) == "-" { "neg" } else { "not" }, self.of_place(&mut unary.expr));
                (name.to_owned(), only.clone(), quote!(__k::witness::<()>()), [peeled(only.clone()), peeled(only)])
            }
            Expr::Binary(binary) => {
                let [left, right] = [&mut binary.left, &mut binary.right].map(|side| self.of_place(side));
                (operator_name(&spelled(&binary.op)), left.clone(), quote!(#right), [peeled(left), peeled(right)])
            }
            _ => {
                let Some(value) = converted(expr) else { return quote!(__k::Site::BUILTIN) };
                let (from, to) = (self.witness(), self.of_value());
                *value = Expr::Verbatim(quote!(__k::pass(#from, #value)));
                if let Expr::Call(call) = expr {
                    let callee = self.of_place(&mut call.func);
                    called = quote!(::core::option::Option::Some(__k::identity(#callee)));
                }
                ("from".to_owned(), to.clone(), quote!(#from), [quote!(#to.payload()), quote!(#from)])
            }
        };
        let key = key(&name);
        quote!(__k::operands::<#key, _, _, _>(#first, #second).operator::<#at, _, _>(#called, #(#forms.form()),*))
    }
}

/// The operand, if `expr` is a call of `from` or `into`.
fn converted(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::MethodCall(call) if call.method == "into" => Some(&mut call.receiver),
        Expr::Call(call) => match path_of(&call.func) {
            Some(callee) if segment(&callee.path, 0) != "from" => None,
            _ => call.args.first_mut(),
        },
        _ => None,
    }
}

/// The search for the annotated function `path`, which has this `witness`. `otherwise` is the site if there is none.
fn function(
    path: &ExprPath,
    witness: &Ident,
    own_type: Option<&Type>,
    at: &TokenStream,
    otherwise: Option<TokenStream>,
) -> TokenStream {
    let (name, module) = (segment(&path.path, 0), segment(&path.path, 1));
    let is_own = |ty: &&Type| spelled(ty).replace("::<", "<") == spelled(&owner(path)).replace("::<", "<");
    if let Some(ty) = own_type.filter(is_own) {
        let key = key(&name);
        return quote!(__k::receiver::<#key, #ty, _>(__k::witness()).method::<#at>());
    }
    let is_associated = path.qself.is_some() || module.starts_with(char::is_uppercase);
    let (import, key) = (without_generics(&path.path), key(&format!("{module}::{name}")));
    // Without a hidden type of that name, the outer imports stay visible.
    let twin = match is_associated || name == "default" {
        true => quote!(__k::Qualified::<#key>),
        false => quote!({
            use __k::{Nameless as __Twin, Nameless::Rule};
            { use #import as __Twin; { use __Twin::*; Rule } }
        }),
    };
    match otherwise {
        Some(otherwise) => quote!(__k::call(#twin, #witness).function_or::<#at, _>(|| #otherwise)),
        None => quote!(__k::call(#twin, #witness).function::<#at>()),
    }
}

/// Whether `expr` could be in a packed struct, and is not in a temporary, of which there are no raw borrows.
fn may_be_unaligned(expr: &Expr) -> bool {
    fn is_place(expr: &Expr) -> bool {
        match expr {
            Expr::Field(field) => is_place(&field.base),
            Expr::Paren(inner) => is_place(&inner.expr),
            Expr::Group(inner) => is_place(&inner.expr),
            Expr::Index(index) => is_place(&index.expr),
            Expr::Path(path) => path.path.get_ident().is_some_and(is_resolved),
            Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
            Expr::Verbatim(code) => matches!(code.clone().into_iter().next(), Some(proc_macro2::TokenTree::Group(_))),
            _ => false,
        }
    }
    !matches!(expr, Expr::Path(_) | Expr::Verbatim(_)) && is_place(expr)
}
