//! What the spelling of a type says.

use proc_macro2::Ident;
use syn::{
    GenericArgument, Generics, PathArguments, PathSegment, ReturnType, TraitBound, Type, TypeParamBound, WherePredicate,
};

use crate::ir::Ty;

/// The traits of num-traits and its relatives that mark a type parameter as a real scalar.
const SCALAR_BOUNDS: [&str; 10] =
    ["FloatCore", "RealField", "FloatConst", "Signed", "NumAssign", "NumOps", "NumRef", "Zero", "One", "DualNumCopy"];

/// How the names of other such traits end, the user's own among them.
const SCALAR_ENDINGS: [&str; 6] = ["Float", "Real", "Num", "Number", "Numeric", "Scalar"];

pub(super) const OPERATORS: [&str; 6] = ["Add", "Sub", "Mul", "Div", "Rem", "Neg"];

pub(crate) fn is_discrete_name(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u']);
    matches!(name, "bool" | "char") || matches!(width, Some("8" | "16" | "32" | "64" | "128" | "size"))
}

/// `ty` without the parentheses and invisible groups around it.
pub(super) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        other => other,
    }
}

pub(super) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

pub(super) fn first_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }
}

/// The first generic argument of `ty`, such as the payload of an `Option`.
pub(crate) fn payload_of(ty: &Type) -> Option<&Type> {
    first_argument(last_segment(ty)?)
}

/// Whether `name` is that of a float of std or of the crate `half`.
pub(crate) fn is_real_name(name: &str) -> bool {
    matches!(name, "f32" | "f64" | "f16" | "bf16")
}

/// What is known of `ty`, where `scalars` are the generic parameters that stand for real numbers.
pub(crate) fn ty_of(ty: &Type, scalars: &[Ident]) -> Ty {
    let inner = |ty: &Type| Box::new(ty_of(ty, scalars));
    match bare(ty) {
        Type::Reference(reference) => ty_of(&reference.elem, scalars).reference(reference.mutability.is_some()),
        Type::Slice(slice) => Ty::Slice(inner(&slice.elem)),
        Type::Array(array) => Ty::Array(inner(&array.elem)),
        Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|ty| ty_of(ty, scalars)).collect()),
        Type::Path(path) if scalars.iter().any(|scalar| path.path.is_ident(scalar)) => Ty::Real,
        _ => match last_segment(ty).map(|segment| (segment.ident.to_string(), first_argument(segment))) {
            Some((name, None)) if is_real_name(&name) => Ty::Real,
            Some((name, None)) if is_discrete_name(&name) => Ty::Discrete,
            Some((name, None)) if name == "str" || name == "String" => Ty::Inert,
            Some((name, Some(argument))) => match &*name {
                "Vec" => Ty::Vec(inner(argument)),
                "Result" => inner(argument).result(),
                "Option" => Ty::Fallible(inner(argument)),
                "Range" | "RangeInclusive" if *inner(argument) == Ty::Discrete => Ty::Inert,
                _ => Ty::Unknown,
            },
            _ => Ty::Unknown,
        },
    }
}

/// The traits among `bounds`.
pub(super) fn traits<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Vec<&'a TraitBound> {
    bounds
        .into_iter()
        .filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None })
        .collect()
}

/// The traits that bound the type parameter `param`.
pub(crate) fn bounds_of<'a>(param: &Ident, generics: &'a Generics) -> Vec<&'a TraitBound> {
    let declared = generics.type_params().filter(|it| it.ident == *param).flat_map(|it| &it.bounds);
    let required = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|it| match it {
        WherePredicate::Type(it) if matches!(bare(&it.bounded_ty), Type::Path(ty) if ty.path.is_ident(param)) => {
            Some(&it.bounds)
        }
        _ => None,
    });
    traits(declared.chain(required.flatten()))
}

pub(super) fn is_scalar_param(param: &Ident, generics: &Generics) -> bool {
    let names = bounds_of(param, generics).into_iter().filter_map(|bound| bound.path.segments.last());
    names.map(|name| &name.ident).any(suggests_scalar)
}

/// Whether a trait or an associated type of this `name` is likely to be that of a real scalar.
pub(crate) fn suggests_scalar(name: &Ident) -> bool {
    let name = name.to_string();
    let stem = ["Type", "Like", "Trait", "T"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    SCALAR_BOUNDS.contains(&&*name) || SCALAR_ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

/// If `ty` is a type parameter that is bounded only as an iterator or what gives one: the type of its items.
pub(super) fn item_type(ty: &Type, generics: &Generics) -> Option<Type> {
    let [bound] = bounds_of(&last_segment(ty)?.ident, generics)[..] else { return None };
    bound_item(bound, &["Iterator", "IntoIterator"])
}

/// The `Item` of `bound`, if that has one of these `names`.
pub(super) fn bound_item(bound: &TraitBound, names: &[&str]) -> Option<Type> {
    let last = bound.path.segments.last().filter(|last| names.iter().any(|name| last.ident == name))?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match Vec::from_iter(&arguments.args)[..] {
        [GenericArgument::AssocType(item)] if item.ident == "Item" => Some(item.ty.clone()),
        _ => None,
    }
}

/// Whether the bounds of `param` are those of a number. An integer may meet them too, so this counts only for inputs.
pub(super) fn is_numeric_param(param: &Ident, generics: &Generics) -> bool {
    let bounds: Vec<_> =
        bounds_of(param, generics).into_iter().filter_map(|bound| bound.path.segments.last()).collect();
    let is_numeric = |bound: &&PathSegment| {
        bound.ident == "Into" && first_argument(bound).is_some_and(|target| ty_of(target, &[]) == Ty::Real)
    };
    let is_operator = |bound: &&&PathSegment| OPERATORS.contains(&bound.ident.to_string().trim_end_matches("Assign"));
    // An operator with another type, as in `V: Mul<f64>`, is that of a vector.
    let is_closed = |bound: &PathSegment| {
        first_argument(bound).is_none_or(|operand| last_segment(operand).is_some_and(|name| name.ident == *param))
    };
    let mut operators = bounds.iter().filter(is_operator).peekable();
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let is_scaled = predicates.into_iter().any(|it| match it {
        WherePredicate::Type(it) if ty_of(&it.bounded_ty, &[]) == Ty::Real => {
            let mut operators = traits(&it.bounds).into_iter().filter_map(|bound| bound.path.segments.last());
            operators.any(|it| {
                it.ident == "Mul" && first_argument(it).is_some_and(|right| crate::tokens::is_same(right, param))
            }) && !bounds.iter().any(|bound| bound.ident == "Mul" || bound.ident == "Div")
        }
        _ => false,
    });
    bounds.iter().any(is_numeric) || operators.peek().is_some() && operators.all(|bound| is_closed(bound)) && !is_scaled
}

/// The `Fn` bound of the type parameter `param`, if a function pointer meets all its bounds.
pub(crate) fn call_signature<'a>(
    param: &Ident,
    generics: &'a Generics,
) -> Option<(&'a Option<syn::BoundLifetimes>, &'a PathArguments)> {
    let bounds = bounds_of(param, generics);
    let last = |bound: &'a TraitBound| bound.path.segments.last();
    let is_call = |bound: &&'a TraitBound| {
        last(bound).is_some_and(|name| matches!(name.arguments, PathArguments::Parenthesized(_)))
    };
    let is_marker = |bound: &&'a TraitBound| {
        last(bound).is_some_and(|name| ["Copy", "Clone", "Send", "Sync", "Sized"].iter().any(|it| name.ident == it))
    };
    let call = bounds
        .iter()
        .copied()
        .find(is_call)
        .filter(|_| bounds.iter().all(|bound| is_call(bound) || is_marker(bound)))?;
    Some((&call.lifetimes, &last(call)?.arguments))
}

/// If `ty` is a closure or a function, or points to one: its result, and whether a call needs `&mut`.
pub(super) fn callable(ty: &Type, generics: &Generics) -> Option<(ReturnType, bool)> {
    let bounds = match bare(ty) {
        Type::Reference(reference) => return callable(&reference.elem, generics),
        Type::FnPtr(function) => return Some((function.output.clone(), false)),
        Type::TraitObject(object) => traits(&object.bounds),
        _ if let Some(boxed) = last_segment(ty).filter(|it| it.ident == "Box").and_then(first_argument)
            && matches!(bare(boxed), Type::TraitObject(_)) =>
        {
            return callable(boxed, generics);
        }
        _ => bounds_of(&last_segment(ty)?.ident, generics),
    };
    bounds.into_iter().filter_map(|bound| bound.path.segments.last()).find_map(|name| match &name.arguments {
        PathArguments::Parenthesized(signature) => Some((signature.output.clone(), name.ident != "Fn")),
        _ => None,
    })
}

/// If `ty` is a type parameter that a function pointer can stand for, or a reference to one: the pointer's type.
pub(crate) fn as_function_pointer(ty: &Type, generics: &Generics) -> Option<Type> {
    if let Type::Reference(reference) = bare(ty) {
        let (mutability, target) = (reference.mutability, as_function_pointer(&reference.elem, generics)?);
        return Some(syn::parse_quote!(&'__opaque #mutability #target));
    }
    let mut bounds = bounds_of(&last_segment(ty)?.ident, generics);
    let is_marker = |name: &Ident| ["Copy", "Clone", "Send", "Sync", "Sized"].iter().any(|marker| name == marker);
    bounds.retain(|bound| !bound.path.segments.last().is_some_and(|last| is_marker(&last.ident)));
    let [bound] = bounds[..] else { return None };
    let PathArguments::Parenthesized(signature) = &bound.path.segments.last()?.arguments else { return None };
    let lifetimes = &bound.lifetimes;
    syn::parse2(quote::quote!(#lifetimes fn #signature)).ok()
}

/// What to call `ty`, if it is of a kind that can never have a tangent.
pub(super) fn opaque_kind(ty: &Type, generics: &Generics) -> Option<&'static str> {
    if matches!(bare(ty), Type::TraitObject(_)) {
        return Some("a `dyn` value");
    }
    let mut bounds =
        bounds_of(&last_segment(ty)?.ident, generics).into_iter().filter_map(|bound| bound.path.segments.last());
    bounds.any(|name| name.ident.to_string().ends_with("Iterator")).then_some("an iterator")
}

/// Whether a parameter of this type is left out of the inputs by default.
pub(super) fn is_constant_by_default(ty: &Type, generics: &Generics) -> bool {
    match bare(ty) {
        _ if callable(ty, generics).is_some() => true,
        Type::Reference(reference) => is_constant_by_default(&reference.elem, generics),
        Type::Slice(slice) => is_constant_by_default(&slice.elem, generics),
        Type::Array(array) => is_constant_by_default(&array.elem, generics),
        _ => last_segment(ty).is_some_and(|segment| match (&*segment.ident.to_string(), first_argument(segment)) {
            ("Vec" | "Option" | "Box", Some(argument)) => is_constant_by_default(argument, generics),
            (name, _) if is_discrete_name(name) || name == "str" || name == "String" => true,
            _ => converts_to_constant(&segment.ident, generics),
        }),
    }
}

/// Whether the type parameter `param` has a bound such as `Into<String>` or `AsRef<[usize]>`.
fn converts_to_constant(param: &Ident, generics: &Generics) -> bool {
    let bounds = bounds_of(param, generics).into_iter().filter_map(|bound| bound.path.segments.last());
    let mut targets = bounds.filter(|bound| bound.ident == "Into" || bound.ident == "AsRef").filter_map(first_argument);
    targets.any(|target| is_constant_by_default(target, &Generics::default()))
}

/// Whether `ty` is a type parameter that is converted into something else than a number. No rule follows that.
pub(super) fn is_converted(ty: &Type, generics: &Generics) -> bool {
    let bounds = last_segment(ty).into_iter().flat_map(|param| bounds_of(&param.ident, generics));
    let mut targets =
        bounds.filter_map(|bound| bound.path.segments.last().filter(|it| it.ident == "Into").and_then(first_argument));
    targets.any(|target| ty_of(target, &[]) != Ty::Real)
}

/// Whether only rustc can tell if `ty` has a tangent, and can do so without knowing the `generics`.
pub(crate) fn is_open(ty: &Type, generics: &Generics) -> bool {
    let names = generics.type_params().map(|it| &it.ident).chain(generics.const_params().map(|it| &it.ident));
    let names: Vec<_> = names.collect();
    !ty_of(ty, &[]).is_known() && !crate::tokens::mentions(ty, |word| names.contains(&word))
}

/// A constant that tells whether the concrete type `ty` has a tangent.
pub(crate) fn has_tangent(ty: &Type) -> proc_macro2::TokenStream {
    let (runtime, ty) = (crate::names::runtime(), super::with_static_lifetimes(ty));
    quote::quote!({ #[allow(unused_imports)] use #runtime::HasNoTangent as _; #runtime::Has::<#ty>::TANGENT })
}

/// `same`, provided that `ty` has a tangent. Otherwise it gives the only error about that.
///
/// Returns `None` if `ty` is known to have one, or depends on `generics`.
pub(crate) fn checked(ty: &Type, same: &Type, generics: &Generics) -> Option<Type> {
    let is_open = is_open(ty, generics);
    let (runtime, ty) = (crate::names::runtime(), super::with_static_lifetimes(ty));
    is_open.then(
        || syn::parse_quote!(<#runtime::Checked<{ #runtime::has_tangent::<#ty>() }> as #runtime::Passed>::Type<#same>),
    )
}
