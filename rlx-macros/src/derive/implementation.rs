//! The `Differentiable` impl, which visits the unskipped fields of the current variant.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::parse::{Field, Item, projection};
use super::spelling::Recursion;
use super::tangent::{label, scrutinee};
use crate::names::{facade, field_key, key, runtime};

/// The function that does `Differentiable`'s `method` for the field's tangent.
fn callee(field: &Field, method: &str) -> TokenStream {
    let (runtime, ty, name) = (runtime(), &field.ty, format_ident!("{method}"));
    match field.recursion {
        Recursion::None => projection(ty, method),
        Recursion::Boxed => quote!(<#runtime::InBox as #runtime::Recursive<#ty>>::#name),
        Recursion::Optional => quote!(<#runtime::InOption as #runtime::Recursive<#ty>>::#name),
    }
}

/// The field's tangent, as [`callee`] takes it.
fn lent(field: &Field, borrow: TokenStream) -> TokenStream {
    let tangent = field.binding("tangent");
    match field.recursion {
        Recursion::None => quote!(::core::borrow::#borrow(#tangent)),
        Recursion::Boxed | Recursion::Optional => quote!(#tangent),
    }
}

/// A `match` of the value or the tangent that runs `step` for each unskipped field.
fn each_field(item: &Item, of_tangent: bool, step: impl Fn(&Field) -> TokenStream) -> TokenStream {
    let tangent = &item.tangent;
    let (subject, owner, role) = if of_tangent {
        (quote!(__tangent), quote!(#tangent), "tangent")
    } else {
        (quote!(self), quote!(Self), "value")
    };
    let arms = item.variants.iter().map(|variant| {
        let (pattern, steps) = (variant.pattern(&owner, role), variant.tracked().map(&step));
        quote!(#pattern => { #(#steps)* })
    });
    let subject = scrutinee(item, subject);
    quote!(match #subject { #(#arms)* })
}

fn zero_tangent(item: &Item) -> TokenStream {
    let (facade, this) = (facade(), scrutinee(item, quote!(self)));
    let arms = item.variants.iter().map(|variant| {
        let pattern = variant.pattern(quote!(Self), "value");
        let zeros = variant.with(&item.tangent, |field| {
            let (zero, value) = (callee(field, "zero_tangent"), field.lent("value", false));
            if field.skipped { quote!(#facade::NoTangent) } else { quote!(#zero(#value)) }
        });
        quote!(#pattern => #zeros)
    });
    quote!(match #this { #(#arms,)* })
}

fn check_tangent_shape(item: &Item) -> TokenStream {
    let (runtime, tangent) = (runtime(), &item.tangent);
    if item.variants.is_empty() {
        return quote!(match *self {});
    }
    let arms = item.variants.iter().map(|variant| {
        let (values, tangents) = (variant.pattern(quote!(Self), "value"), variant.pattern(tangent, "tangent"));
        let checks = variant.tracked().map(|field| {
            let (check, value) = (callee(field, "check_tangent_shape"), field.lent("value", false));
            let (tangent, step) = (lent(field, quote!(Borrow::borrow)), format!(".{}", field.label()));
            quote!(#check(#value, #tangent).map_err(|__mismatch| __mismatch.inside(#step))?;)
        });
        quote!((#values, #tangents) => { #(#checks)* ::core::result::Result::Ok(()) })
    });
    let name_of = |subject, owner: TokenStream| {
        let patterns = item.variants.iter().map(|variant| variant.with(&owner, |_| quote!(_)));
        let names = item.variants.iter().map(|variant| label(item, variant));
        quote!(match #subject { #(#patterns => #names,)* })
    };
    let (own, other) = (name_of(quote!(self), quote!(Self)), name_of(quote!(__tangent), quote!(#tangent)));
    let different =
        item.is_enum.then(|| quote!(_ => ::core::result::Result::Err(#runtime::Mismatch::variants(#own, #other)),));
    quote!(match (self, __tangent) { #(#arms)* #different })
}

/// The body of `visit_numbers` or `visit_numbers_mut`.
fn visit(item: &Item, method: &str) -> TokenStream {
    let (runtime, tangent, this) = (runtime(), &item.tangent, scrutinee(item, quote!(self)));
    let arms = item.variants.iter().map(|variant| {
        let (values, tangents) = (variant.pattern(quote!(Self), "value"), variant.pattern(tangent, "tangent"));
        let steps = variant.tracked().map(|field| {
            let (visit, value, label) =
                (callee(field, method), field.lent("value", method.ends_with("_mut")), field.label());
            let other = lent(field, quote!(Borrow::borrow));
            quote!(#runtime::Visitor::inside(__visitor, #runtime::Step::Field(#label), |__visitor| {
                let __other = match __other {
                    ::core::option::Option::Some(#tangents) => ::core::option::Option::Some(#other),
                    _ => ::core::option::Option::None,
                };
                #visit(#value, __other, __visitor);
            });)
        });
        quote!(#values => { #(#steps)* })
    });
    quote!(match #this { #(#arms)* })
}

pub(super) fn expand(item: &Item) -> TokenStream {
    let (facade, runtime, Item { name, tangent, .. }) = (facade(), runtime(), item);
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    let kept = item.kept.split_for_impl().1;
    let (zero_tangent, check_tangent_shape) = (zero_tangent(item), check_tangent_shape(item));
    let (visit, visit_numbers_mut) = (visit(item, "visit_numbers"), visit(item, "visit_numbers_mut"));
    let link_one = |field: &Field| {
        let (link, value, slot) = (projection(&field.ty, "link_shadow"), field.lent("value", false), &field.slot);
        quote!(#link(#value, &mut __shadow.#slot, __linker);)
    };
    let link = each_field(item, false, link_one);
    let link_field_shadow = each_field(item, false, |field| {
        let (key, link) = (field_key(&field.member), link_one(field));
        quote!(if __name == #key { #link })
    });
    let digest = each_field(item, false, |field| {
        let (digest, value, slot) =
            (projection(&field.ty, "add_to_digest"), field.lent("value", false), key(&field.slot.to_string()));
        quote!(__digest.add(#slot); #digest(#value, __digest);)
    });
    let list = each_field(item, false, |field| {
        let (list, value, slot) = (projection(&field.ty, "list_shadow"), field.lent("value", false), &field.slot);
        quote!(#list(#value, &mut __shadow.#slot, __entries);)
    });
    let import = each_field(item, true, |field| {
        let (import, tangent, slot) =
            (callee(field, "import_tangent"), lent(field, quote!(Borrow::borrow)), &field.slot);
        quote!(#import::<__M>(#tangent, &mut __shadow.#slot, __part);)
    });
    let export = each_field(item, true, |field| {
        let (export, slot) = (callee(field, "export_tangent"), &field.slot);
        let tangent = lent(field, quote!(BorrowMut::borrow_mut));
        quote!(#export::<__M>(&__shadow.#slot, #tangent, __part);)
    });
    let (mode, shadow) = (quote!(__M: #runtime::Mode), quote!(#runtime::ShadowOf<Self, __M>));
    let (linker, part) = (quote!(__linker: &mut #runtime::Linker<__M>), quote!(__part: #runtime::Part));
    // Not `Self::Tangent`, which is ambiguous in an enum with such a variant.
    let (tangent, form) = (quote!(#tangent #kept), super::form::constant(item));
    let (outlets, destructor) = (super::outlets::items(item), super::outlets::announce_destructor());
    let is_identical_to = super::copies::is_identical_to(item);
    let walk = quote!(__other: ::core::option::Option<&#tangent>, __visitor: &mut impl #runtime::Visitor);
    quote! {
        #[automatically_derived]
        impl #parameters #facade::Differentiable for #name #arguments #bounds {
            type Tangent = #tangent;
            type TangentBuffer = #tangent;
            type ShadowShape = __Shape #kept;
            const HAS_OWN_TYPE: ::core::primitive::bool = true;
            #form
            #outlets
            #is_identical_to

            #[inline]
            fn try_to_clone(&self) -> ::core::option::Option<Self> where Self: ::core::marker::Sized {
                #[allow(unused_imports)]
                use #runtime::NoClone as _;
                #runtime::Cloning(self).attempt()
            }

            #[inline]
            fn add_to_digest(&self, __digest: &mut #runtime::Digest) {
                #digest
            }

            #[inline]
            fn zero_tangent(&self) -> #tangent {
                #zero_tangent
            }

            #[inline]
            fn check_tangent_shape(&self, __tangent: &#tangent) -> ::core::result::Result<(), #runtime::Mismatch> {
                #check_tangent_shape
            }

            fn visit_numbers(&self, #walk) {
                #destructor
                #visit
            }

            fn visit_numbers_mut(&mut self, #walk) {
                #visit_numbers_mut
            }

            #[inline]
            fn link_shadow<#mode>(&self, __shadow: &mut #shadow, #linker) {
                <Self as #facade::Differentiable>::check_destructor();
                #link
            }

            #[inline(always)]
            fn link_field_shadow<#mode>(&self, __name: ::core::primitive::u64, __shadow: &mut #shadow, #linker) {
                #link_field_shadow
            }

            fn list_shadow<#mode>(&self, __shadow: &mut #shadow, __entries: &mut #runtime::Entries<__M>) {
                #list
            }

            #[inline]
            fn import_tangent<#mode>(__tangent: &#tangent, __shadow: &mut #shadow, #part) {
                #import
            }

            #[inline]
            fn export_tangent<#mode>(__shadow: &#shadow, __tangent: &mut #tangent, #part) {
                #export
            }
        }
    }
}
