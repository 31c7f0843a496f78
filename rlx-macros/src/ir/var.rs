//! Variables, and the table of those of one function.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};

use super::{Activity, BlockId, Condition, Expr, MethodUse, Stability, Ty};
use crate::names::generated;

/// Whether a value gives mutable access to something that it does not own.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Lending {
    #[default]
    No,
    /// It came from a call that had such access.
    Maybe,
    Yes,
}

/// A type that generated code has to spell out.
#[derive(Clone)]
pub(crate) enum Annotation {
    /// As the user wrote it.
    Written(TokenStream),
    /// The witness of a frame, with the condition of each slot.
    Frame(Vec<Condition>),
    /// The witness of so many frames.
    Frames(usize),
    /// A group of witnesses.
    Group,
    /// The shadow of what has no derivative.
    Untracked,
    /// The adjoints of a call's arguments, with whether each is wanted.
    Adjoints(Vec<bool>),
}

pub(crate) struct VarInfo {
    pub(crate) id: usize,
    /// Names its Rust variable, which it shares with its [successor](Vars::successor).
    pub(crate) slot: usize,
    /// Whether it holds one of the function's own values. The others serve derivatives.
    pub(crate) is_value: bool,
    pub(crate) name: Ident,
    /// An expression that stands wherever the variable is used: a literal, or a place that must not be moved early.
    pub(crate) inline: Option<Expr>,
    pub(crate) ty: RefCell<Ty>,
    /// Whether it may change after its definition.
    pub(crate) mutable: Cell<bool>,
    /// Whether opaque code defines it, as a pattern does.
    pub(crate) is_bound: Cell<bool>,
    pub(crate) annotation: RefCell<Option<Annotation>>,
    pub(crate) lending: Cell<Lending>,
    /// For a callable: whether a call needs `&mut`.
    pub(crate) calls_mutate: Cell<bool>,
    pub(crate) stability: Cell<Stability>,
    /// Its methods that have been written out in place of their calls, which rustc has to confirm.
    pub(crate) methods: RefCell<Vec<MethodUse>>,
    /// Whether it seems to be of a type of the user's, and so no iterator: a parameter, a literal or the result of a `new`.
    pub(crate) is_record: Cell<bool>,
    /// Whether its value may come from something with hidden state, so that another run has to confirm it.
    pub(crate) is_traced: Cell<bool>,
    /// Whether it is a constant that counts as active only for a callee with a rule.
    pub(crate) is_offered: Cell<bool>,
    /// Whether it may have a destructor that its type does not show.
    pub(crate) owns: Cell<bool>,
    /// Whether its code makes temporaries, which last to the end of its drop scope.
    pub(crate) has_temporaries: Cell<bool>,
    /// For a number that is read from memory, and its link: whether its adjoint is sent there after the loop's others.
    pub(crate) is_put_off: Cell<bool>,
    /// Whether it refers to a variable that can change, in the function around its own, and stands for that.
    pub(crate) stands_for_target: Cell<bool>,
    /// For a variable of a checkpointed loop: whether the loop does nothing with it but `push`.
    pub(crate) is_only_pushed_to: Cell<bool>,
    /// For a link, or the shadow that it leads to: whether that may be on the machine's stack, where each sweep has its own.
    pub(crate) is_local: Cell<bool>,
    /// For the vector of a `collect`: whether each store to an element pushes that.
    pub(crate) is_filled_in_order: Cell<bool>,
    /// The parameter that alone determines it, in a function whose caller keeps its frame.
    pub(crate) origin: Cell<Option<usize>>,
    /// In a kernel: the number of the user's expression, at which rustc can be asked for its type or its callee.
    pub(crate) site: Cell<Option<usize>>,
    /// When it carries a derivative. Set by the activity pass.
    pub(crate) activity: Cell<Activity>,
    /// The variable that carries its type to the reverse sweep.
    pub(crate) witness: RefCell<Option<Var>>,
}

#[derive(Clone)]
pub(crate) struct Var(Rc<VarInfo>);

impl Deref for Var {
    type Target = VarInfo;

    fn deref(&self) -> &VarInfo {
        &self.0
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Var) -> bool {
        self.id == other.id
    }
}

impl Var {
    pub(crate) fn ty(&self) -> Ty {
        self.ty.borrow().clone()
    }

    /// Visits it, or the variables of the expression that it stands for.
    pub(crate) fn reads<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) {
        match &self.inline {
            Some(expr) => expr.reads(visit),
            None => visit(self),
        }
    }

    /// Gives it the type that the user wrote, if there is one.
    pub(crate) fn annotate(&self, ty: Option<impl quote::ToTokens>) {
        self.annotation.replace(ty.map(|ty| Annotation::Written(ty.into_token_stream())));
    }

    pub(crate) fn sited(self, site: Option<usize>) -> Self {
        self.site.set(site);
        self
    }

    pub(crate) fn is_active(&self) -> bool {
        self.activity.get().is_possible()
    }

    /// Whether it can matter when it is dropped.
    pub(crate) fn may_drop(&self) -> bool {
        self.inline.is_none() && (self.owns.get() || self.ty.borrow().may_drop())
    }

    pub(crate) fn is_stable(&self) -> bool {
        self.stability.get() != Stability::Never
    }

    pub(crate) fn span(&self) -> Span {
        self.name.span()
    }

    /// The name without its number.
    pub(crate) fn stem(&self) -> String {
        let name = self.name.to_string();
        name.rsplit_once("__v").map_or(&*name, |(stem, _)| stem).to_owned()
    }

    /// The name, pointing at `span` in error messages.
    pub(crate) fn at(&self, span: Span) -> Ident {
        let mut name = self.name.clone();
        name.set_span(generated(span));
        name
    }
}

/// All variables of a function. Their names are unique, so an identifier in any code names at most one.
#[derive(Clone, Default)]
pub(crate) struct Vars {
    all: Vec<Var>,
    by_name: HashMap<String, Var>,
    blocks: usize,
    /// Keeps the names of a closure's variables apart from those around it.
    suffix: String,
}

impl Vars {
    /// The table of a function that is nested in `depth` others.
    pub(crate) fn new(depth: usize) -> Self {
        Self { suffix: "n".repeat(depth), ..Self::default() }
    }

    pub(crate) fn is_nested(&self) -> bool {
        !self.suffix.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Var> {
        self.all.iter()
    }

    /// The variable that opaque code means by `name`.
    pub(crate) fn named(&self, name: &str) -> Option<&Var> {
        self.by_name.get(name)
    }

    /// A new variable for a value, named after `stem`.
    pub(crate) fn fresh(&mut self, stem: &str, ty: Ty, span: Span) -> Var {
        let var = self.add(self.name(stem, span), None, None, true, ty);
        self.by_name.insert(var.name.to_string(), var.clone());
        var
    }

    /// A new variable that serves derivatives.
    pub(crate) fn auxiliary(&mut self, stem: &str, ty: Ty, span: Span) -> Var {
        self.add(self.name(stem, span), None, None, false, ty)
    }

    /// A variable that stands for `expr`.
    pub(crate) fn inline(&mut self, expr: impl Into<Expr>, ty: Ty, span: Span) -> Var {
        self.add(self.name("t", span), None, Some(expr.into()), true, ty)
    }

    /// A second variable for the same Rust variable as `old`, from the point where derivatives reach it.
    pub(crate) fn successor(&mut self, old: &Var) -> Var {
        let var = self.add(old.name.clone(), Some(old.slot), None, true, old.ty());
        var.mutable.set(old.mutable.get());
        var
    }

    fn name(&self, stem: &str, span: Span) -> Ident {
        Ident::new(&format!("{stem}__v{}{}", self.all.len(), self.suffix), generated(span))
    }

    /// A new variable, of which all is true that is of `old`.
    pub(crate) fn like(&mut self, old: &Var) -> Var {
        let var = self.fresh(&old.stem(), old.ty(), old.span());
        var.mutable.set(old.mutable.get());
        var.annotation.replace(old.annotation.borrow().clone());
        var.stability.set(old.stability.get());
        var.activity.set(old.activity.get());
        var.methods.replace(old.methods.borrow().clone());
        var.witness.replace(old.witness.borrow().clone());
        var.lending.set(old.lending.get());
        var.is_traced.set(old.is_traced.get());
        var.owns.set(old.owns.get());
        var.has_temporaries.set(old.has_temporaries.get());
        var
    }

    fn add(&mut self, name: Ident, slot: Option<usize>, inline: Option<Expr>, is_value: bool, ty: Ty) -> Var {
        let var = Var(Rc::new(VarInfo {
            id: self.all.len(),
            slot: slot.unwrap_or(self.all.len()),
            is_value,
            name,
            inline,
            ty: RefCell::new(ty),
            mutable: Cell::default(),
            annotation: RefCell::default(),
            lending: Cell::default(),
            calls_mutate: Cell::default(),
            stability: Cell::default(),
            methods: RefCell::default(),
            is_record: Cell::default(),
            is_traced: Cell::default(),
            is_offered: Cell::default(),
            owns: Cell::default(),
            has_temporaries: Cell::default(),
            is_bound: Cell::default(),
            is_put_off: Cell::default(),
            is_local: Cell::default(),
            stands_for_target: Cell::default(),
            is_only_pushed_to: Cell::default(),
            is_filled_in_order: Cell::default(),
            origin: Cell::default(),
            site: Cell::default(),
            activity: Cell::default(),
            witness: RefCell::default(),
        }));
        self.all.push(var.clone());
        var
    }

    pub(crate) fn block_id(&mut self) -> BlockId {
        self.blocks += 1;
        BlockId(self.blocks)
    }
}
