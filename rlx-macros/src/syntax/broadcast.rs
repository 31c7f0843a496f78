//! `broadcast!`, which becomes one loop. The attribute lowers the same loop, so the two cannot disagree.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, Lit, Member, Result, UnOp};

use crate::names::{quote_at, real_operands, runtime};
use crate::tokens::replace_idents;

/// The operands, and the code that uses a reference to each by its name. Its own variables end in `_`, as in a template.
pub(crate) struct Broadcast {
    pub(crate) operands: Vec<(Ident, Expr)>,
    pub(crate) code: TokenStream,
}

pub(crate) fn expand(expression: TokenStream) -> TokenStream {
    let runtime = runtime();
    if expression.to_string().replace(' ', "") == "@identify" {
        return quote!(#runtime::Plane((), ()));
    }
    let checked = super::check_nesting(expression.clone()).and_then(|()| syn::parse2(expression));
    let Broadcast { operands, code } = match checked.and_then(|expression| Broadcast::of(&expression)) {
        Ok(broadcast) => broadcast,
        Err(error) => return error.into_compile_error(),
    };
    // The variables of the loop must not be visible to the operands.
    let hide = |code| {
        replace_idents(code, &mut |_, name, _| {
            let hidden = Ident::new(&name.to_string(), Span::mixed_site().located_at(name.span()));
            (name.to_string().ends_with('_') && name != "_").then(|| quote!(#hidden))
        })
    };
    let (names, operands): (Vec<_>, Vec<_>) = operands.into_iter().map(|(name, it)| (hide(quote!(#name)), it)).unzip();
    let code = hide(code);
    quote!({
        use #runtime as __rt;
        #[allow(unused_mut, unused_parens, clippy::all, clippy::pedantic)]
        match (#(&#operands,)*) {
            (#(#names,)*) => { #code }
        }
    })
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

/// Whether `expr` takes its type from what it meets.
fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => {
            matches!(&literal.lit, Lit::Int(_) | Lit::Bool(_))
                || matches!(&literal.lit, Lit::Float(it) if it.suffix().is_empty())
        }
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        _ => false,
    }
}

impl Broadcast {
    pub(crate) fn of(expression: &Expr) -> Result<Self> {
        let mut broadcast = Self { operands: Vec::new(), code: TokenStream::new() };
        let (ending, inner) = match bare(expression) {
            Expr::MethodCall(call) if call.args.is_empty() && (call.method == "sum" || call.method == "unzip") => {
                (call.method.to_string(), &*call.receiver)
            }
            other => (String::new(), other),
        };
        let element = match bare(inner) {
            Expr::Tuple(pair) if ending == "unzip" => {
                let parts = pair.elems.iter().map(|part| broadcast.element(part)).collect::<Result<Vec<_>>>()?;
                quote!((#(#parts),*))
            }
            _ => broadcast.element(inner)?,
        };
        let planes = broadcast.operands.iter().map(|(name, operand)| quote_at!(operand.span()=> __rt::plane(#name)));
        let plane = planes.reduce(|all, plane| quote_at!(plane.span()=> __rt::Plane::with(#all, #plane)));
        let plane = plane
            .ok_or_else(|| Error::new(expression.span(), "`broadcast!` needs an operand that is not a literal"))?;
        let rest = match &*ending {
            "sum" => quote! {
                let mut total_ = __rt::total();
                for row_ in 0..__rt::Shell::count(&rows_) {
                    for col_ in 0..__rt::Shell::count(&cols_) {
                        let term_ = #element;
                        __rt::same_type(&total_, &term_);
                        total_ = total_ + term_;
                    }
                }
                total_
            },
            "unzip" => filling(&["first", "second"], &element),
            _ => filling(&["only"], &element),
        };
        broadcast.code = quote!(let plane_ = #plane; let rows_ = plane_.0; let cols_ = plane_.1; #rest);
        Ok(broadcast)
    }

    /// The code for one element of `expr`.
    fn element(&mut self, expr: &Expr) -> Result<TokenStream> {
        let span = expr.span();
        let builtin = |name: &str, operand: TokenStream| {
            let name = Ident::new(name, Span::call_site());
            quote_at!(span=> __rt::functions::#name(#operand))
        };
        Ok(match bare(expr) {
            literal if is_literal(literal) => quote!((#literal)),
            Expr::Unary(syn::ExprUnary { op: op @ UnOp::Neg(_), expr, .. }) => {
                let operand = self.element(expr)?;
                quote!((#op #operand))
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                if !matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)) {
                    return Err(Error::new(
                        op.span(),
                        "`broadcast!` has the operators `+`, `-`, `*` and `/`: call a function for others",
                    ));
                }
                self.widened(left, right, |left, right| quote!(#left #op #right))?
            }
            Expr::Cast(syn::ExprCast { expr, ty, .. }) => {
                let operand = self.element(expr)?;
                builtin("converted", quote_at!(span=> #operand, __rt::precision::<#ty>()))
            }
            Expr::Field(syn::ExprField { base, member: Member::Named(part), .. }) if part == "re" || part == "im" => {
                builtin(if part == "re" { "real_part" } else { "imaginary_part" }, self.element(base)?)
            }
            Expr::MethodCall(call) if self::is_elementwise(&call.method.to_string()) => {
                let (method, args) = (&call.method, Vec::from_iter(&call.args));
                match (&*method.to_string(), &args[..]) {
                    ("conj", []) => builtin("conj", self.element(&call.receiver)?),
                    ("square", []) => {
                        let operand = self.element(&call.receiver)?;
                        quote_at!(span=> ({ let base_ = #operand; base_ * base_ }))
                    }
                    ("powi", [exponent]) => {
                        let operand = self.element(&call.receiver)?;
                        quote!(#operand.#method(#exponent))
                    }
                    (_, [other]) => self.widened(&call.receiver, other, |left, right| quote!(#left.#method(#right)))?,
                    _ => {
                        let (receiver, args) = (self.element(&call.receiver)?, self.elements(&call.args)?);
                        quote!(#receiver.#method(#(#args),*))
                    }
                }
            }
            Expr::MethodCall(call) if call.method == "sum" || call.method == "unzip" => {
                return Err(Error::new(
                    call.method.span(),
                    format!("`{}` must come last in `broadcast!`", call.method),
                ));
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let args = self.elements(args)?;
                quote_at!(span=> #func(#(#args),*))
            }
            operand => {
                let name = format_ident!("operand{}_", self.operands.len());
                self.operands.push((name.clone(), syn::parse_quote_spanned!(span=> (#operand))));
                builtin("element", quote_at!(span=> #name, row_, col_))
            }
        })
    }

    fn elements<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Result<Vec<TokenStream>> {
        exprs.into_iter().map(|expr| self.element(expr)).collect()
    }

    /// `combine` on both sides, in the wider of their precisions.
    fn widened(
        &mut self,
        left: &Expr,
        right: &Expr,
        combine: impl Fn(TokenStream, TokenStream) -> TokenStream,
    ) -> Result<TokenStream> {
        let (a, b, span) = (self.element(left)?, self.element(right)?, right.span());
        if is_literal(left) || is_literal(right) {
            let combined = combine(a, b);
            return Ok(quote!((#combined)));
        }
        let [wide_left, wide_right] =
            [quote!(left_), quote!(right_)].map(|side| quote_at!(span=> __rt::functions::converted(#side, widest_)));
        let combined = combine(wide_left, wide_right);
        Ok(quote_at!(span=> ({
            let left_ = #a;
            let right_ = #b;
            let widest_ = __rt::widest(&left_, &right_);
            #combined
        })))
    }
}

/// Any other method gives an operand, as in `model.weights()`.
fn is_elementwise(method: &str) -> bool {
    real_operands(method).is_some()
        || matches!(method, "conj" | "square" | "norm" | "norm_sqr" | "arg" | "inv" | "powc")
}

/// The loop that fills a container for each of the `parts` of `element`.
fn filling(parts: &[&str], element: &TokenStream) -> TokenStream {
    let [values, rows, items] =
        ["", "_rows", "_items"].map(|of| Vec::from_iter(parts.iter().map(|part| format_ident!("{part}{of}_"))));
    quote! {
        #(let mut #rows = __rt::Shell::slots(&rows_);)*
        for row_ in 0..__rt::Shell::count(&rows_) {
            #(let mut #items = __rt::Shell::slots(&cols_);)*
            for col_ in 0..__rt::Shell::count(&cols_) {
                let (#(#values),*) = #element;
                #(#items[col_] = ::core::option::Option::Some(#values);)*
            }
            #(#rows[row_] = ::core::option::Option::Some(__rt::functions::filled(#items, cols_));)*
        }
        (#(__rt::functions::filled(#rows, rows_)),*)
    }
}
