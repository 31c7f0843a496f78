//! The `impl` block or the trait around a method. Derivatives live outside it, where `Self` has to be spelled out.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Generics, ImplItem, ImplItemFn, ItemImpl, ItemTrait, Lifetime, Path, PathArguments, Result, Type, parse_quote,
};

use super::helpers::Helper;
use super::lifetimes::{for_each_lifetime, is_elided};
use super::types::bare;
use super::{TraitRef, ty_of};
use crate::ir::Ty;
use crate::tokens::{is_punct, is_same, replace_idents};
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// How a block of methods relates to a trait.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Inherent,
    Implements,
    /// It is the trait with this id, seen as an impl for a type parameter.
    Declares(u64),
}

pub(crate) struct ImplContext {
    pub(crate) relation: Relation,
    pub(crate) generics: Generics,
    pub(crate) self_ty: Type,
    pub(crate) trait_path: Option<Path>,
    /// The methods that others of the block may inline.
    pub(crate) helpers: Vec<Helper>,
    /// The methods in the vtable, if it is a trait that has objects.
    pub(crate) dispatched: Vec<Ident>,
    associated: Vec<(Ident, Type)>,
    /// Those among them that the block does not define itself.
    elsewhere: Vec<Ident>,
}

impl ImplContext {
    pub(crate) fn of(block: &ItemImpl) -> Result<Self> {
        let associated = block.items.iter().filter_map(|item| match item {
            ImplItem::Type(alias) if alias.generics.params.is_empty() => Some((alias.ident.clone(), alias.ty.clone())),
            _ => None,
        });
        let mut context = Self {
            relation: if block.trait_.is_some() { Relation::Implements } else { Relation::Inherent },
            generics: block.generics.clone(),
            self_ty: (*block.self_ty).clone(),
            trait_path: block.trait_.as_ref().map(|(path, _)| path.clone()),
            helpers: Vec::new(),
            dispatched: Vec::new(),
            associated: associated.collect(),
            elsewhere: Vec::new(),
        };
        for_each_lifetime(&mut context.self_ty, |lifetime| {
            if is_elided(lifetime) {
                *lifetime = Lifetime::new(&format!("'__self{}", context.generics.params.len()), Span::call_site());
                context.generics.params.insert(0, parse_quote!(#lifetime));
            }
        });
        if let Some(clause) = &context.generics.where_clause {
            context.generics.where_clause = Some(syn::parse2(context.spell_self(clause))?);
        }
        if let Some(path) = &context.trait_path {
            context.trait_path = Some(syn::parse2(context.spell_self(path))?);
        }
        if !matches!(&*block.self_ty, Type::Path(ty) if ty.path.is_ident("__Self")) {
            context.associated.extend(context.inherited());
            context.name_elsewhere(block);
        }
        Ok(context)
    }

    pub(crate) fn of_trait(declaration: &ItemTrait, id: u64) -> Result<Self> {
        let (name, supertraits, (params, arguments, clause)) =
            (&declaration.ident, declaration.supertraits.iter(), declaration.generics.split_for_impl());
        let mut block: ItemImpl = syn::parse2(quote!(impl #params #name #arguments for __Self #clause {}))?;
        block.generics.params.push(parse_quote!(__Self));
        block.generics.make_where_clause().predicates.push(parse_quote!(__Self: #name #arguments #(+ #supertraits)*));
        Ok(Self { relation: Relation::Declares(id), ..Self::of(&block)? })
    }

    /// Finds the associated types that `block` names and does not define, since a supertrait or a macro does.
    fn name_elsewhere(&mut self, block: &ItemImpl) {
        struct Named(Vec<Ident>);
        impl Visit<'_> for Named {
            fn visit_type_path(&mut self, ty: &syn::TypePath) {
                if let [owner, name] = Vec::from_iter(&ty.path.segments)[..] {
                    let is_plain = owner.ident == "Self" && ty.qself.is_none() && name.arguments.is_none();
                    self.0.extend(is_plain.then(|| name.ident.clone()));
                }
                visit::visit_type_path(self, ty);
            }
        }
        let (mut named, (_, arguments, _)) = (Named(Vec::new()), self.generics.split_for_impl());
        named.visit_item_impl(block);
        for name in named.0.into_iter().filter(|_| self.trait_path.is_some()) {
            if self.associated.iter().all(|(defined, _)| *defined != name) {
                let alias = format_ident!("__{name}");
                self.associated.push((name.clone(), parse_quote!(<Self as __Elsewhere #arguments>::#alias)));
                self.elsewhere.push(name);
            }
        }
    }

    /// `items`, with the trait that names those types. Only in an impl does rustc look for one in the supertraits.
    pub(crate) fn with_associated_types(&self, items: TokenStream) -> TokenStream {
        if self.elsewhere.is_empty() {
            return items;
        }
        let Self { self_ty, trait_path, elsewhere, .. } = self;
        let aliases: Vec<_> = elsewhere.iter().map(|name| format_ident!("__{name}")).collect();
        let (params, arguments, predicates) = self.generics.split_for_impl();
        quote!(#[allow(private_bounds, private_interfaces, unreachable_pub, missing_docs)] const _: () = {
            pub trait __Elsewhere #params: #trait_path #predicates { #(type #aliases: ?::core::marker::Sized;)* }
            impl #params __Elsewhere #arguments for #self_ty #predicates { #(type #aliases = Self::#elsewhere;)* }
            #items
        };)
    }

    /// The associated type that one of std's traits has from its supertrait.
    fn inherited(&self) -> Option<(Ident, Type)> {
        let arguments = &self.trait_path.as_ref()?.segments.last()?.arguments;
        Some(match &*self.trait_name()? {
            "IndexMut" => (parse_quote!(Output), parse_quote!(<Self as ::core::ops::Index #arguments>::Output)),
            "DerefMut" => (parse_quote!(Target), parse_quote!(<Self as ::core::ops::Deref>::Target)),
            _ => return None,
        })
    }

    pub(crate) fn trait_name(&self) -> Option<String> {
        Some(self.trait_path.as_ref()?.segments.last()?.ident.to_string())
    }

    /// Whether this is an impl that a generic bound may lead to. Orphan rules allow that only for the user's own types.
    pub(crate) fn serves_generic_code(&self) -> bool {
        let Type::Path(ty) = bare(&self.self_ty) else { return false };
        let is_foreign = |name: &Ident| name == "Box" || self.generics.type_params().any(|param| param.ident == *name);
        let is_own = ty_of(&self.self_ty, &[]) == Ty::Unknown
            && !ty.path.segments.iter().any(|segment| is_foreign(&segment.ident));
        self.relation == Relation::Implements
            && is_own
            && self.trait_path.as_ref().is_some_and(|path| TraitRef(path).may_be_annotated())
    }

    /// Whether it declares or implements a trait without parameters for what is spelled like a real scalar.
    pub(crate) fn is_of_scalars(&self) -> bool {
        let is_param =
            |name: &Ident| is_same(name, &self.self_ty) && super::types::is_scalar_param(name, &self.generics);

        (ty_of(&self.self_ty, &[]) == Ty::Real || self.generics.type_params().any(|param| is_param(&param.ident)))
            && self.trait_path.as_ref().is_some_and(has_no_arguments)
    }

    /// Whether this may be an impl for another crate's type, to whose rules only hidden methods of its trait can lead.
    pub(crate) fn serves_through_hooks(&self) -> bool {
        let is_unknown = self.serves_generic_code() && self.generics.params.is_empty();
        let may_be_foreign = (is_unknown
            || matches!(ty_of(&self.self_ty, &[]), Ty::Array(_) | Ty::Tuple(_) | Ty::Vec(_)))
            && self.generics.type_params().count() + self.generics.lifetimes().count() == 0
            && self.trait_path.as_ref().is_some_and(|path| has_no_arguments(path) && TraitRef(path).may_be_annotated());
        self.relation == Relation::Implements && (self.is_of_scalars() || may_be_foreign)
    }

    /// Whether it declares a trait that has those methods.
    pub(crate) fn has_hooks(&self) -> bool {
        matches!(self.relation, Relation::Declares(_)) && self.trait_path.as_ref().is_some_and(has_no_arguments)
    }

    /// `method` with no `Self` in it.
    pub(crate) fn detach(&self, method: &ImplItemFn) -> Result<ImplItemFn> {
        let mut method = method.clone();
        Associated(self).visit_impl_item_fn_mut(&mut method);
        syn::parse2(self.spell_self(&method))
    }

    fn spell_self(&self, code: &impl ToTokens) -> TokenStream {
        let mut ty = bare(&self.self_ty).clone();
        if let Type::Path(path) = &mut ty {
            // `Type::<T>` is valid in both types and expressions.
            for segment in &mut path.path.segments {
                if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                    arguments.colon2_token = Some(Default::default());
                }
            }
        }
        replace_idents(code.to_token_stream(), &mut |_, ident, after| {
            let qualifies = is_punct(after.first(), ':') && is_punct(after.get(1), ':');
            (ident == "Self")
                .then(|| if qualifies && !matches!(ty, Type::Path(_)) { quote!(<#ty>) } else { quote!(#ty) })
        })
    }
}

fn has_no_arguments(path: &Path) -> bool {
    path.segments.iter().all(|it| it.arguments.is_none())
}

/// Replaces `Self::Output` and the like by their definitions.
struct Associated<'a>(&'a ImplContext);

impl Associated<'_> {
    fn definition(&self, path: &Path) -> Option<&Type> {
        let name = &path.segments.get(1).filter(|_| path.segments[0].ident == "Self")?.ident;
        self.0.associated.iter().find(|(defined, _)| defined == name).map(|(_, ty)| ty)
    }
}

impl VisitMut for Associated<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::Path(path) = ty
            && path.path.segments.len() == 2
            && let Some(definition) = self.definition(&path.path)
        {
            *ty = definition.clone();
        } else if let (Type::Path(path), Some(owner), Relation::Implements) =
            (&*ty, &self.0.trait_path, self.0.relation)
            && let [first, generic] = Vec::from_iter(&path.path.segments)[..]
            && first.ident == "Self"
        {
            *ty = parse_quote!(<Self as #owner>::#generic);
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }

    fn visit_path_mut(&mut self, path: &mut Path) {
        if let Some(Type::Path(definition @ syn::TypePath { qself: None, .. })) = self.definition(path) {
            let rest = path.segments.iter().skip(2).cloned();
            let mut spelled = definition.path.clone();
            spelled.segments.extend(rest);
            *path = spelled;
        }
        visit_mut::visit_path_mut(self, path);
    }
}
