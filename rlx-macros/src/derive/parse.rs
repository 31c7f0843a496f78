//! The user's type in one form: a struct is an enum with a single unnamed variant.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Generics, Ident, Member, Result, Type, Visibility};

use super::generics::{self, Detach};
use super::spelling::{self, Recursion};
use crate::syntax::{checked, has_tangent, is_open};
use crate::walk::visit_mut::VisitMut;

pub(super) struct Item {
    pub(super) vis: Visibility,
    pub(super) name: Ident,
    pub(super) tangent: Ident,
    pub(super) is_enum: bool,
    pub(super) variants: Vec<Variant>,
    /// The user's generics, with the bounds that the impl needs.
    pub(super) generics: Generics,
    /// The generics of the tangent and the shadow.
    pub(super) kept: Generics,
}

pub(super) struct Variant {
    pub(super) name: Option<Ident>,
    pub(super) style: Style,
    pub(super) fields: Vec<Field>,
}

#[derive(Clone, Copy)]
pub(super) enum Style {
    Named,
    Tuple,
    Unit,
}

pub(super) struct Field {
    pub(super) vis: Visibility,
    pub(super) member: Member,
    pub(super) skipped: bool,
    /// If it is held constant unless its type has a tangent: a constant that tells.
    pub(super) has_tangent: Option<TokenStream>,
    /// The type without `Self`, as the user has written it.
    pub(super) written: Type,
    /// The same, as the impl spells it.
    pub(super) ty: Type,
    /// The same with `'static` for the item's lifetimes.
    pub(super) detached: Type,
    pub(super) recursion: Recursion,
    /// The field's name in the shadow, unique across variants.
    pub(super) slot: Ident,
}

impl Item {
    pub(super) fn new(mut input: DeriveInput, is_lenient: bool) -> Result<Self> {
        no_options(&input.attrs)?;
        let (name, arguments) = (&input.ident, input.generics.split_for_impl().1);
        let own = syn::parse2(quote!(#name #arguments))?;
        Detach::SelfType(&own).visit_derive_input_mut(&mut input);

        let mut slots = 0;
        let mut variant = |name, fields| Variant::new(&input, name, fields, &mut slots);
        let mut variants: Vec<Variant> = match &input.data {
            Data::Struct(data) => vec![variant(None, &data.fields)?],
            Data::Enum(data) => (data.variants.iter())
                .map(|each| no_options(&each.attrs).and_then(|()| variant(Some(each.ident.clone()), &each.fields)))
                .collect::<Result<_>>()?,
            Data::Union(data) => {
                let message = "a union cannot be `Differentiable`, because its active field is unknown: use an enum";
                return Err(Error::new(data.union_token.span, message));
            }
        };
        let types = variants.iter().flat_map(Variant::tracked).map(|field| &field.detached);
        let (generics, kept) = generics::split(&input.ident, &input.generics, types);
        for field in variants.iter_mut().flat_map(|variant| &mut variant.fields).filter(|field| !field.skipped) {
            let is_open = is_open(&field.detached, &input.generics) && !spelling::is_discrete(&field.ty);
            if is_lenient && is_open && !spelling::names_owner(&field.ty, &input.ident) {
                let (facade, runtime, has_tangent) =
                    (crate::names::facade(), crate::names::runtime(), has_tangent(&field.ty));
                let pick = |ty: &Type| syn::parse_quote!(#runtime::Pick<#has_tangent, #ty, #facade::NoTangent>);
                (field.ty, field.detached) = (pick(&field.ty), pick(&field.detached));
                field.has_tangent = Some(has_tangent);
                continue;
            }
            let check = |ty: &Type| {
                checked(&field.detached, ty, &input.generics)
                    .filter(|_| matches!(field.recursion, Recursion::None) && !spelling::is_discrete(ty))
            };
            if let Some((ty, detached)) = check(&field.ty).zip(check(&field.detached)) {
                (field.ty, field.detached) = (ty, detached);
            }
        }
        Ok(Self {
            tangent: format_ident!("{}Tangent", input.ident),
            is_enum: matches!(input.data, Data::Enum(_)),
            vis: input.vis,
            name: input.ident,
            variants,
            generics,
            kept,
        })
    }

    /// The tangent type, which is its own.
    pub(super) fn into_tangent(mut self) -> Self {
        for field in self.variants.iter_mut().flat_map(|variant| &mut variant.fields) {
            field.ty = Type::Verbatim(super::tangent::field_type(field));
            (field.detached, field.has_tangent) = (field.ty.clone(), None);
        }
        Self { name: self.tangent.clone(), generics: self.kept.clone(), ..self }
    }

    /// The unskipped fields of all variants.
    pub(super) fn tracked(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(Variant::tracked)
    }
}

impl Variant {
    fn new(input: &DeriveInput, name: Option<Ident>, fields: &Fields, slots: &mut usize) -> Result<Self> {
        let style = match fields {
            Fields::Named(_) => Style::Named,
            Fields::Unnamed(_) => Style::Tuple,
            Fields::Unit => Style::Unit,
        };
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let mut detached = field.ty.clone();
            Detach::Lifetimes(&input.generics).visit_type_mut(&mut detached);
            *slots += 1;
            Ok(Field {
                vis: field.vis.clone(),
                member,
                skipped: is_skipped(&field.attrs)?,
                has_tangent: None,
                written: field.ty.clone(),
                ty: field.ty.clone(),
                detached,
                recursion: spelling::recursion(&field.ty, &input.ident),
                slot: format_ident!("part{}", *slots),
            })
        });
        Ok(Self { name, style, fields: fields.collect::<Result<_>>()? })
    }

    pub(super) fn tracked(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.skipped)
    }

    /// A literal or a pattern of this variant of `owner`.
    pub(super) fn with(&self, owner: impl ToTokens, part: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let name = self.name.iter();
        let (members, parts) = (self.fields.iter().map(|field| &field.member), self.fields.iter().map(part));
        quote!(#owner #(::#name)* { #(#members: #parts),* })
    }

    /// A pattern that binds each field to [`Field::binding`].
    pub(super) fn pattern(&self, owner: impl ToTokens, role: &str) -> TokenStream {
        self.with(owner, |field| field.binding(role).into_token_stream())
    }
}

impl Field {
    /// The field's name or position, as the user reads it.
    pub(super) fn label(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        }
    }

    pub(super) fn binding(&self, role: &str) -> Ident {
        format_ident!("__{role}_{}", self.slot)
    }

    /// What its type's methods get of the [`Field::binding`] of this `role`, which may be `mutable`.
    pub(super) fn lent(&self, role: &str, mutable: bool) -> TokenStream {
        let (runtime, binding) = (crate::names::runtime(), self.binding(role));
        let method = if mutable { quote!(kept_mut) } else { quote!(kept) };
        match &self.has_tangent {
            Some(has_tangent) => quote!(<#runtime::Checked<#has_tangent> as #runtime::Picks>::#method(#binding)),
            None => quote!(#binding),
        }
    }

    /// `<Type as Differentiable>::name`.
    pub(super) fn projection(&self, name: &str) -> TokenStream {
        projection(&self.detached, name)
    }
}

/// `<ty as Differentiable>::name`, spanning exactly `ty`, so that rustc merges the errors of all its uses into one.
pub(super) fn projection(ty: &Type, name: &str) -> TokenStream {
    let (first, last) = ends(ty);
    let (facade, name) = (crate::names::facade(), Ident::new(name, last));
    let bound = located(quote!(#facade::Differentiable), last);
    quote_spanned!(first=> <#ty as #bound>::#name)
}

/// The spans of the first and the last token of `ty`.
pub(super) fn ends(ty: &Type) -> (Span, Span) {
    let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// `tokens` with `span` on the outermost ones.
pub(super) fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: proc_macro2::TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(relocate).collect()
}

fn options(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("differentiable"))
}

fn no_options(attributes: &[Attribute]) -> Result<()> {
    let message = "`#[differentiable(..)]` goes on a field, and its only option is `skip`";
    options(attributes).next().map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, message)))
}

fn is_skipped(attributes: &[Attribute]) -> Result<bool> {
    let mut skipped = false;
    for attribute in options(attributes) {
        if !attribute.parse_args::<Ident>().is_ok_and(|option| option == "skip") {
            return Err(Error::new_spanned(&attribute.meta, "unknown option: expected `#[differentiable(skip)]`"));
        }
        skipped = true;
    }
    Ok(skipped)
}
