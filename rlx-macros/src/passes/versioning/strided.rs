//! Containers that may have an `Index` of their own. If the runtime finds one *strided*, its view is the slice behind that
//! `Index`, and the fast version computes the positions.

use proc_macro2::Span;

use super::Converter;
use super::views::{View, element, inspected};
use crate::ir::{Expr, Op, Place, Step, Stmt, Subscript, Ty, Var, Vars, intrinsic};

#[derive(Clone)]
pub(super) struct Strided {
    /// The witness of the types of the container and its index.
    pub(super) guess: Var,
    /// An index that is spelled like the loop's, and made of `usize`.
    sample: Expr,
    /// Its sizes and its layout, and for several axes the layout alone, which the reverse sweep keeps.
    measured: Var,
    layout: Option<Var>,
}

fn constant(var: &Var, value: Expr) -> Stmt {
    Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant }
}

impl Strided {
    pub(super) fn subscripted(&self, inspected: Expr) -> Expr {
        intrinsic!(".by", inspected, &self.sample)
    }

    pub(super) fn layout(&self) -> Option<Stmt> {
        Some(constant(self.layout.as_ref()?, intrinsic!("Measured::layout", &self.measured)))
    }
}

impl Converter<'_> {
    /// The element at `place`, which `index` selects in `container`.
    pub(super) fn strided_element(&mut self, place: &Place, container: Place, index: &Var) -> Option<Place> {
        let mut sample = self.survey.tuples.get(&index.slot).cloned().unwrap_or(index.into());
        let axes = if let Expr::Var(only) = &sample { vec![only] } else { components(&sample)? };
        let axes = axes.into_iter().map(|axis| self.index(axis)).collect::<Option<Vec<Var>>>()?;
        match sample.parts_mut() {
            parts if parts.is_empty() => sample = 0.into(),
            parts => parts.into_iter().for_each(|part| *part = 0.into()),
        }
        let view = self.view(place, container)?;
        if self.views[view].strided.is_none() {
            let guess = self.guess();
            let mut receipt = |stem| self.copier.vars.fresh(stem, Ty::Receipt, place.span);
            let (measured, layout) = (receipt("measured"), (axes.len() > 1).then(|| receipt("layout")));
            self.views[view].strided = Some(Strided { guess, sample, measured, layout });
        }
        let View { var, strided, .. } = &self.views[view];
        let (view, Strided { guess, sample, measured, layout }) = (var.clone(), strided.clone()?);
        (sample.parts().len().max(1) == axes.len()).then_some(())?;
        self.confirm_index(place, guess);
        let Some(layout) = layout else { return Some(element(&view, &axes[0])) };
        self.replaced.insert(self.copier.var(index).slot);
        let position = self.copier.vars.fresh("position", Ty::Discrete, index.span());
        self.out.push(intrinsic!("Measured::check", measured, Expr::array(&axes)).into());
        self.out.push(constant(&position, intrinsic!("position_in", layout, Expr::array(&axes))));
        Some(element(&view, &position))
    }

    /// A container may have an `Index` for each type of integer. Only the general version has the user's index.
    fn confirm_index(&mut self, place: &Place, guess: Var) {
        let mut place = place.clone();
        let Some(Step::Index {
            index: Subscript::Position(index) | Subscript::Other(index),
            located: Some(located),
            ..
        }) = place.steps.last_mut()
        else {
            return;
        };
        let (witness, located) = (self.guess(), located.id);
        let show = |index: &Var| intrinsic!("assumed_index", &witness, Expr::shared(index));
        let mut shown = show(index);
        // A literal gets its type from its use.
        if index.inline.is_some() {
            let copy = self.copier.vars.auxiliary("index", Ty::Discrete, index.span());
            let bound = vec![(copy.clone(), std::mem::replace(index, copy.clone()).into())];
            let uses = Expr::Tuple(vec![Expr::shared(place), show(&copy)]);
            shown = Expr::Let(bound, Box::new(Expr::Field(Box::new(uses), 1)));
        }
        let shown = self.unreached(shown, 0.into());
        self.questions.push((located, shown.into()));
        self.guesses.push(intrinsic!("is_indexed_by", guess, witness));
    }
}

fn components(index: &Expr) -> Option<Vec<&Var>> {
    index.parts().into_iter().map(|part| if let Expr::Var(axis) = part { Some(axis) } else { None }).collect()
}

/// The statements that measure the containers before a loop of `count` iterations. Their answer joins the `guesses`.
pub(super) fn measure(views: &[View], count: &Var, guesses: &mut Vec<Expr>, vars: &mut Vars) -> Vec<Stmt> {
    if views.iter().all(|view| view.strided.is_none()) {
        return Vec::new();
    }
    // Only then is it known that the way to a container has no effects, and that the loop would take it too.
    let may_look = vars.fresh("may_look", Ty::Discrete, Span::call_site());
    let conditions = [vec![Expr::binary("!=", count, 0)], guesses.clone()].concat();
    let (mut stmts, mut all) = (vec![constant(&may_look, Expr::Confirmed(conditions))], Expr::Constant("ALL_STRIDED"));
    for View { lender, strided, is_written, .. } in views {
        let Some(strided @ Strided { guess, measured, .. }) = strided else { continue };
        let container = strided.subscripted(inspected(Expr::shared(lender.clone())));
        let found = intrinsic!(if *is_written { ".measure_mut" } else { ".measure" }, container, guess);
        stmts.push(constant(measured, Expr::select(&may_look, found, intrinsic!("blank"))));
        all = intrinsic!("Measured::and", measured, all);
    }
    let answer = vars.fresh("all_strided", Ty::Receipt, Span::call_site());
    stmts.push(constant(&answer, all));
    guesses.push(intrinsic!("AllStrided::holds", answer));
    stmts
}
