//! What can be told about a field from how its type is spelled.

use syn::{GenericArgument, Ident, PathArguments, Type};

const DISCRETE: [&str; 16] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "bool", "char", "str",
    "String",
];

/// A type's outermost name, and the types directly inside it.
fn outline(ty: &Type) -> Option<(String, Vec<&Type>)> {
    Some(match ty {
        Type::Group(group) => return outline(&group.elem),
        Type::Paren(paren) => return outline(&paren.elem),
        Type::Reference(reference) => ("&".into(), vec![&reference.elem]),
        Type::Slice(slice) => ("[]".into(), vec![&slice.elem]),
        Type::Array(array) => ("[;]".into(), vec![&array.elem]),
        Type::Tuple(tuple) => ("()".into(), tuple.elems.iter().collect()),
        Type::Path(path) if path.qself.is_none() => {
            let last = path.path.segments.last()?;
            let mut inner = Vec::new();
            if let PathArguments::AngleBracketed(arguments) = &last.arguments {
                for argument in &arguments.args {
                    if let GenericArgument::Type(ty) = argument {
                        inner.push(ty);
                    }
                }
            }
            (last.ident.to_string(), inner)
        }
        _ => return None,
    })
}

/// Whether `ty` plainly holds no real number.
pub(super) fn is_discrete(ty: &Type) -> bool {
    outline(ty).is_some_and(|(name, inner)| match name.as_str() {
        "&" | "[]" | "[;]" | "()" => inner.into_iter().all(is_discrete),
        "Vec" | "Option" => inner.len() == 1 && is_discrete(inner[0]),
        name => inner.is_empty() && DISCRETE.contains(&name),
    })
}

/// Where a field's tangent needs a box. That of a pointer is inline, so a recursive one would have infinite size.
pub(super) enum Recursion {
    None,
    /// Around the whole tangent.
    Boxed,
    /// Around the payload of an `Option`.
    Optional,
}

pub(super) fn recursion(ty: &Type, owner: &Ident) -> Recursion {
    match outline(ty) {
        _ if !reaches(ty, owner, false) => Recursion::None,
        Some((name, _)) if name == "Option" => Recursion::Optional,
        _ => Recursion::Boxed,
    }
}

/// Whether `ty` has `owner` among its parts, and not only a namesake.
pub(super) fn names_owner(ty: &Type, owner: &Ident) -> bool {
    let is_named = |part: &&Type| crate::tokens::mentions(*part, |word| word == owner);
    outline(ty).is_none_or(|(_, inner)| inner.iter().any(is_named)) && is_named(&ty)
}

/// Whether `ty` holds an `owner` behind a pointer and outside any `Vec`. Without a pointer it is only a namesake.
fn reaches(ty: &Type, owner: &Ident, behind_pointer: bool) -> bool {
    outline(ty).is_some_and(|(name, inner)| match name.as_str() {
        name if owner == name => behind_pointer,
        "Vec" | "[]" | "PhantomData" => false,
        name => {
            inner.into_iter().any(|ty| reaches(ty, owner, behind_pointer || matches!(name, "&" | "Box" | "Rc" | "Arc")))
        }
    })
}
