//! What is true of a function's body as a whole.

use std::collections::{HashMap, HashSet};

use proc_macro2::Ident;
use syn::{Block, Expr, Item, Macro, Pat};

use super::names;
use crate::syntax::Signature;
use crate::tokens::{for_each_ident, mentions};
use crate::walk::visit::{self, Visit};

#[derive(Default)]
pub(in crate::lower) struct Survey {
    /// Whether it has unsafe code or makes raw pointers.
    pub(in crate::lower) has_unsafe: bool,
    /// If so, a constant's name may mean something else in the reverse sweep.
    pub(in crate::lower) has_items: bool,
    /// The variables that are used other than in messages and errors.
    computed_with: HashSet<String>,
    /// How often it has each word, and the variables that it declares.
    mentions: HashMap<String, usize>,
    declared: HashSet<String>,
    /// The variables that a `&` goes before.
    borrowed: HashSet<String>,
    /// The last names in the containers whose items are taken apart like those of a map.
    keyed: HashSet<String>,
    names_maps: bool,
    /// The last names in the receivers of a queue's own methods.
    queues: HashSet<String>,
    /// The variables whose declarations name a map or a queue, and that name.
    collections: HashMap<String, Ident>,
    /// The calls and literals that variables start with.
    initialisers: HashMap<String, Expr>,
    /// The iterators that are asked for their last items, or copied.
    reversed: Vec<Expr>,
}

/// The variable or the field that `container` ends in.
fn last_name(container: &Expr) -> Option<String> {
    match super::bare(container) {
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => last_name(expr),
        Expr::MethodCall(call)
            if names::is_adaptor(&call.method.to_string()) || call.method.to_string().contains("iter") =>
        {
            last_name(&call.receiver)
        }
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Field(field) => Some(quote::ToTokens::to_token_stream(&field.member).to_string()),
        Expr::Path(path) => Some(names::last(&path.path)),
        _ => None,
    }
}

/// Whether `pattern` is spelled like a key beside its value.
fn is_keyed(pattern: &Pat) -> bool {
    let Pat::Tuple(pair) = pattern else { return false };
    let is_key = |name: &str| name.starts_with('_') || names::is_in("k key name id label", name);
    match Vec::from_iter(&pair.elems)[..] {
        [Pat::Wild(_) | Pat::Reference(_), _] | [_, Pat::Reference(_)] => true,
        [Pat::Ident(first), _] => is_key(crate::syntax::source_name(&first.ident.to_string())),
        _ => false,
    }
}

fn is_map_name(word: &Ident) -> bool {
    word == "HashMap" || word == "BTreeMap"
}

/// The name in `segment`, if it is that of a map or a queue.
fn collection_name(segment: &syn::PathSegment) -> Option<Ident> {
    Some(segment.ident.clone()).filter(|name| is_map_name(name) || name == "VecDeque")
}

/// The map or the queue that `ty` is or refers to.
fn stated_collection(ty: &syn::Type) -> Option<Ident> {
    match ty {
        syn::Type::Reference(reference) => stated_collection(&reference.elem),
        syn::Type::Path(path) => collection_name(path.path.segments.last()?),
        _ => None,
    }
}

impl Survey {
    pub(in crate::lower) fn of(body: &Block) -> Self {
        let mut survey = Self::default();
        survey.visit_block(body);
        for_each_ident(quote::quote!(#body), &mut |word| *survey.mentions.entry(word.to_string()).or_default() += 1);
        survey.names_maps |= mentions(body, is_map_name);
        survey
    }

    pub(in crate::lower) fn with_parameters(mut self, signature: &Signature) -> Self {
        self.names_maps |= signature.params.iter().any(|param| mentions(&param.ty, is_map_name));
        for param in &signature.params {
            if let (Pat::Ident(variable), Some(name)) = (&param.pattern, stated_collection(&param.ty)) {
                self.collections.insert(variable.ident.to_string(), name);
            }
        }
        self
    }

    /// Whether the items of `container` may be a map's pairs of references, and not references themselves.
    ///
    /// Code for such items serves any container, but is slower. A map that is missed fails to compile.
    pub(in crate::lower) fn may_be_map(&self, container: &Expr) -> bool {
        self.names_maps || last_name(container).is_some_and(|name| self.keyed.contains(&name))
    }

    /// The call or the literal that gives the variable `expr` its value.
    pub(in crate::lower) fn initialiser(&self, expr: &Expr) -> Option<&Expr> {
        let Expr::Path(variable) = super::bare(expr) else { return None };
        self.initialisers.get(&variable.path.get_ident()?.to_string())
    }

    /// Whether it may ask for the last items of a chain that starts at `source`.
    pub(in crate::lower) fn may_go_backwards(&self, source: &Expr) -> bool {
        let mut pending: Vec<String> = Vec::new();
        for chain in &self.reversed {
            for_each_ident(quote::quote!(#chain), &mut |word| pending.push(word.to_string()));
        }
        let mut words = HashSet::new();
        while let Some(word) = pending.pop() {
            let start = self.initialisers.get(&word).filter(|_| !words.contains(&word));
            for_each_ident(quote::quote!(#start), &mut |word| pending.push(word.to_string()));
            words.insert(word);
        }
        let mut is_within = true;
        for_each_ident(quote::quote!(#source), &mut |word| is_within &= words.contains(&word.to_string()));
        is_within
    }

    /// The map or the queue that `value` is spelled to be or to refer to.
    fn collection(&self, value: &Expr) -> Option<Ident> {
        match super::bare(value) {
            Expr::Reference(reference) => self.collection(&reference.expr),
            Expr::Path(variable) => self.collections.get(&variable.path.get_ident()?.to_string()).cloned(),
            Expr::Call(call) => match &*call.func {
                Expr::Path(callee) => collection_name(callee.path.segments.iter().nth_back(1)?),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether `container` is a variable that is declared as a map.
    pub(in crate::lower) fn is_map(&self, container: &Expr) -> bool {
        self.collection(container).is_some_and(|name| is_map_name(&name))
    }

    /// Whether `container` is declared as a `VecDeque`, or used like one.
    pub(in crate::lower) fn is_queue(&self, container: &Expr) -> bool {
        self.collection(container).is_some_and(|name| name == "VecDeque")
            || last_name(container).is_some_and(|name| self.queues.contains(&name))
    }

    /// Whether the closure `variable` may become a `&dyn Fn`.
    pub(in crate::lower) fn may_become_object(&self, variable: &str) -> bool {
        self.borrowed.contains(variable) && self.mentions.contains_key("dyn")
    }

    /// How often the body names `variable` after declaring it. A parameter has `None`.
    pub(in crate::lower) fn uses(&self, variable: &str) -> Option<usize> {
        self.declared.contains(variable).then(|| self.mentions[variable] - 1)
    }

    pub(in crate::lower) fn computes_with(&self, variable: &Ident) -> bool {
        self.computed_with.contains(&variable.to_string())
    }
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Unsafe(_) | Expr::RawAddr(_) => self.has_unsafe = true,
            Expr::Cast(cast) => self.has_unsafe |= matches!(*cast.ty, syn::Type::Ptr(_)),
            Expr::MethodCall(call) => {
                self.has_unsafe |= call.method.to_string().contains("ptr");
                if names::is_in("rev rfold rfind rposition next_back cycle", &call.method.to_string()) {
                    self.reversed.push((*call.receiver).clone());
                }
                let takes_pairs = matches!(call.args.first(), Some(Expr::Closure(it)) if it.inputs.len() == 2);
                self.names_maps |= call.method == "into_values" || call.method == "retain" && takes_pairs;
                let is_of_queue = call.method.to_string().ends_with("front")
                    || call.method == "push_back"
                    || call.method == "pop_back";
                self.queues.extend(last_name(&call.receiver).filter(|_| is_of_queue));
                let is_paired = mentions(&call.receiver, |word| word == "zip" || word == "enumerate");
                let keyed =
                    matches!(call.args.last(), Some(Expr::Closure(it)) if it.inputs.last().is_some_and(is_keyed));
                self.keyed.extend(last_name(&call.receiver).filter(|_| keyed && !is_paired));
            }
            Expr::ForLoop(looped)
                if is_keyed(&looped.pat) && !mentions(&looped.expr, |word| word == "zip" || word == "enumerate") =>
            {
                self.keyed.extend(last_name(&looped.expr));
            }
            Expr::Reference(reference) => self.borrowed.extend(last_name(&reference.expr)),
            Expr::Path(path) => self.computed_with.extend(path.path.get_ident().map(Ident::to_string)),
            Expr::Call(call) => {
                if matches!(&*call.func, Expr::Path(callee) if names::last(&callee.path) == "Err" || names::is_constant_marker(&callee.path))
                {
                    let used = std::mem::take(&mut self.computed_with);
                    visit::visit_expr(self, expr);
                    self.computed_with = used;
                    return;
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let pattern = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        if let (Pat::Ident(variable), Some(init)) = (pattern, &local.init)
            && let made @ (Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_)) = super::bare(&init.expr)
        {
            self.initialisers.insert(variable.ident.to_string(), made.clone());
        }
        let stated = if let Pat::Type(typed) = &local.pat { stated_collection(&typed.ty) } else { None };
        if let Pat::Ident(variable) = pattern
            && let Some(name) = stated.or_else(|| self.collection(&local.init.as_ref()?.expr))
        {
            self.collections.insert(variable.ident.to_string(), name);
        }
        visit::visit_local(self, local);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.declared.insert(binding.ident.to_string());
    }

    fn visit_macro(&mut self, invocation: &Macro) {
        let is_message = names::is_reporting_macro(invocation)
            || names::is_error_macro(invocation)
            || names::last(&invocation.path) == "bail";
        for_each_ident(invocation.tokens.clone(), &mut |word| {
            self.has_unsafe |= word == "unsafe";
            self.computed_with.extend((!is_message).then(|| word.to_string()));
        });
    }

    fn visit_item(&mut self, _: &Item) {
        self.has_items = true;
    }
}
