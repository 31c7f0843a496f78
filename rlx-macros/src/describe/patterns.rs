//! Patterns.

use syn::{Expr, Lit, Pat, RangeLimits};

use super::expressions::{Literal, member_name};
use super::{Describer, Kind, OMITTED, Outcome, list, refuse, spelled};

impl Describer<'_> {
    /// Also declares the variables of `pattern`, which matches a value of this kind.
    pub(super) fn pattern(&mut self, pattern: &Pat, kind: &Kind) -> Outcome<String> {
        Ok(match pattern {
            Pat::Wild(_) => OMITTED.to_owned(),
            Pat::Paren(inner) => self.pattern(&inner.pat, kind)?,
            Pat::Type(typed) => self.pattern(&typed.pat, &self.kind_of(&typed.ty).or(kind.clone()))?,
            Pat::Reference(reference) => list("deref", [self.pattern(&reference.pat, kind)?]),
            Pat::Ident(binding) if binding.by_ref.is_some() && binding.mutability.is_some() => {
                return refuse(pattern, "`ref mut`: match on `&mut` instead");
            }
            Pat::Ident(binding) => {
                self.variables.insert(binding.ident.clone(), kind.clone());
                let variable = list("variable", [binding.ident.to_string()]);
                match &binding.subpat {
                    Some((_, inner)) => list("all", [variable, self.pattern(inner, kind)?]),
                    None => variable,
                }
            }
            Pat::TupleStruct(tuple) if ["Some", "Ok", "Err"].iter().any(|name| tuple.path.is_ident(name)) => {
                return refuse(pattern, "an `Option` or a `Result`");
            }
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                let named = elems.len() - usize::from(matches!(elems.last(), Some(Pat::Rest(_))));
                let fields = elems.iter().take(named).enumerate();
                let fields =
                    fields.map(|(at, part)| Ok(list("field", [at.to_string(), self.pattern(part, &kind.part(at))?])));
                list("fields", fields.collect::<Outcome<Vec<_>>>()?)
            }
            Pat::Struct(record) => {
                let field = |it: &syn::FieldPat| {
                    Ok(list("field", [member_name(&it.member), self.pattern(&it.pat, &Kind::Unknown)?]))
                };
                list("fields", record.fields.iter().map(field).collect::<Outcome<Vec<_>>>()?)
            }
            Pat::Slice(slice) => list(
                "elements",
                slice.elems.iter().map(|it| self.pattern(it, &kind.item())).collect::<Outcome<Vec<_>>>()?,
            ),
            Pat::Or(choice) => {
                let declared = self.variables.len();
                let cases = choice.cases.iter().map(|case| self.pattern(case, kind)).collect::<Outcome<Vec<_>>>()?;
                if self.variables.len() != declared {
                    return refuse(pattern, "a `|` pattern that declares variables");
                }
                list("any", cases)
            }
            Pat::Lit(literal) => comparison("eq", &Expr::Lit(literal.clone()))?,
            Pat::Range(range) => {
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
                let bounds = [("ge", &range.start), (below, &range.end)];
                let bounds = bounds.into_iter().filter_map(|(name, bound)| Some(comparison(name, bound.as_ref()?)));
                list("all", bounds.collect::<Outcome<Vec<_>>>()?)
            }
            Pat::Path(_) => {
                return refuse(pattern, format!("the variant or constant `{}` as a pattern", spelled(pattern)));
            }
            _ => return refuse(pattern, format!("`{}` in this pattern", spelled(pattern))),
        })
    }
}

fn comparison(name: &str, bound: &Expr) -> Outcome<String> {
    match (Literal::of(bound), bound) {
        (Some(literal), _) => Ok(list("compare", [name, &literal.untyped().text])),
        (_, Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. })) => Ok(list("compare", [name, &spelled(truth)])),
        _ => refuse(bound, format!("`{}` as a pattern", spelled(bound))),
    }
}
