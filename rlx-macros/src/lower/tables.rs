//! The syntax that nalgebra and ndarray have beside plain methods: literals, and constructors that take an iterator.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Macro, Token};

use super::analysis::{bare, names};
use super::{Binding, Lowerer, Want};
use crate::ir::{Ty, Var};
use crate::names::quote_at;

/// Whether `expr` is spelled like an iterator over the rows, columns or indexed entries of a table.
pub(super) fn iterates_over_table(expr: &Expr) -> bool {
    let list = "row_iter column_iter outer_iter axis_iter indexed_iter";
    matches!(bare(expr), Expr::MethodCall(call) if names::is_in(list, call.method.to_string().trim_end_matches("_mut")))
}

/// Whether `ty` is spelled like an array of ndarray with one axis.
pub(super) fn is_array(ty: &TokenStream) -> bool {
    syn::parse2::<syn::Path>(ty.clone()).is_ok_and(|path| names::is_in("Array Array1", &names::last(&path)))
}

/// The entries of a literal, in the order in which its macro evaluates and stores them.
#[derive(Default)]
struct Entries(Vec<Expr>);

impl Entries {
    /// Takes `entry`, and returns the name that stands for it.
    fn take(&mut self, entry: Expr) -> TokenStream {
        let name = Self::name(self.0.len());
        self.0.push(entry);
        quote!(#name)
    }

    fn name(position: usize) -> Ident {
        format_ident!("__entry{position}")
    }

    /// Takes the entries of ndarray's nested rows, and returns the rows with their names.
    fn nested(&mut self, parts: impl IntoIterator<Item = Expr>) -> TokenStream {
        let parts = parts.into_iter().map(|part| match part {
            Expr::Array(row) => {
                let row = self.nested(row.elems);
                quote!([#row])
            }
            entry => self.take(entry),
        });
        let parts: Vec<TokenStream> = parts.collect();
        quote!(#(#parts),*)
    }

    /// Likewise for nalgebra's rows, which go by columns.
    fn by_columns(&mut self, rows: &[Vec<Expr>]) -> TokenStream {
        let mut names = vec![Vec::new(); rows.len()];
        for col in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
            for (row, names) in rows.iter().zip(&mut names) {
                names.extend(row.get(col).map(|entry| self.take(entry.clone())));
            }
        }
        quote!(#(#(#names),*);*)
    }
}

/// Expressions with commas between them, in rows that end in semicolons.
fn rows(input: ParseStream) -> syn::Result<Vec<Vec<Expr>>> {
    let row = |input: ParseStream| {
        let mut entries = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            entries.push(input.parse()?);
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(entries)
    };
    Ok(Punctuated::<Vec<Expr>, Token![;]>::parse_terminated_with(input, row)?.into_iter().collect())
}

impl Lowerer {
    /// Lowers `invocation` if it has the name of a literal. It then compiles only if the macro is the library's.
    pub(super) fn table_literal(&mut self, invocation: &Macro) -> Option<Var> {
        let (name, path, span) = (names::last(&invocation.path), &invocation.path, invocation.path.span());
        let library = match &*name {
            _ if self.is_kernel() => return None,
            "vector" | "dvector" | "matrix" | "dmatrix" | "point" => "nalgebra",
            "array" => "ndarray",
            _ => return None,
        };
        let (rows, mut entries) = (invocation.parse_body_with(rows).ok()?, Entries::default());
        let layout = if name == "array" { entries.nested(rows.concat()) } else { entries.by_columns(&rows) };

        // rustc's message shows this name, if the import of the library's own macro makes it ambiguous.
        let (alias, module) = (format_ident!("only_the_macro_of_{library}_has_a_derivative"), Ident::new(&name, span));
        self.check(quote_at!(span=> {
            use #path as #alias;
            { use __rt::known::literals::#module::*; if false { let _ = #alias![0u8]; } }
        };));

        let (count, names) = (entries.0.len(), (0..entries.0.len()).map(Entries::name));
        let values: Vec<Var> = entries.0.iter().map(|entry| self.value(entry)).collect();
        let slots: Vec<String> = (0..count).map(|position| format!("entry{position}")).collect();
        let shell = quote_at!(span=> __rt::known::Literal::<_, _, #count>(|[#(#names),*]| #path![#layout]));
        let mut bindings = vec![("shell", Binding::Var(self.constant(shell, Ty::Inert, span)))];
        bindings.extend(slots.iter().map(String::as_str).zip(values.into_iter().map(Binding::Var)));
        let slots = slots.iter().map(|slot| format_ident!("{slot}_"));
        Some(self.template(
            bindings,
            quote_at!(span=> __rt::functions::filled([#(Some(#slots)),*], shell_)),
            Want::Value,
            span,
        ))
    }

    /// Lowers a call that is spelled like a library's constructor from an iterator. Its rule takes the items as a `Vec`.
    pub(super) fn table_of_items(&mut self, callee: &ExprPath, args: &[&Expr]) -> Option<Var> {
        let (name, span, (items, sizes)) = (names::last(&callee.path), callee.span(), args.split_last()?);
        let owner = callee.path.segments.iter().rev().nth(1).map(|owner| owner.ident.to_string()).unwrap_or_default();
        let is_of_library = match &*name {
            "from_iter" => owner.starts_with("Array"),
            "from_iterator" | "from_row_iterator" | "from_iterator_generic" => {
                self.is_stream(items)
                    || self.stays(items, Want::Value) && (owner.contains("Vector") || owner.contains("Matrix"))
            }
            _ => false,
        };
        let is_vector = self.variable(items).is_some_and(|var| matches!(var.ty(), Ty::Vec(_)));
        if !is_of_library || is_vector || self.is_kernel() {
            return None;
        }
        let mut values: Vec<Var> = sizes.iter().map(|size| self.value(size)).collect();
        let stream = self.iterable(items);
        values.push(self.collect(&stream, None, span));
        Some(self.table_from(quote!(#callee), values, span))
    }

    /// `function` of the `values`. It compiles only if that gives a library's table.
    pub(super) fn table_from(&mut self, function: TokenStream, values: Vec<Var>, span: proc_macro2::Span) -> Var {
        let names: Vec<String> = (0..values.len()).map(|position| format!("value{position}")).collect();
        let arguments = names.iter().map(|name| format_ident!("{name}_"));
        let bindings = names.iter().map(String::as_str).zip(values.into_iter().map(Binding::Var)).collect();
        let table = self.template(bindings, quote_at!(span=> #function(#(#arguments),*)), Want::Value, span);
        self.confirm(quote_at!(span=> __rt::known::is_table(&#table);));
        table
    }
}
