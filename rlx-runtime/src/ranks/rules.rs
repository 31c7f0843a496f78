//! The derivatives of messages. Each is linear, so tangents take the way of the values, and adjoints the way back.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::Ranks;
use super::channel::Message;
use crate::call::{Input, NoBack, Postponed, Role};
use crate::flag::{Flag, Yes};
use crate::library::declare::{answer, methods};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::scalar::{Algebra, Perturbation};
use crate::shadow::{Leaf, Link, Opaque, Payload, Ptr, Shape, cell, handle};
use crate::tangent::{Differentiable, Entries, Linker, Mismatch, NoTangent, Part, ShadowOf, Visitor};

/// The shadow of [`Ranks`]: the address of its channel, if it is an argument of the generated function.
#[derive(Clone, Copy)]
pub struct Joined<M>(usize, PhantomData<M>);

// A survey gives up at it, so no loop is reversed before its time, which would differ between the ranks.
handle!([M: Mode] Joined<M>, Yes, Joined(0, PhantomData), |joined| if records::<M>() { joined.0 } else { 0 });

impl Shape for Joined<()> {
    type In<M: Mode> = Joined<M>;
}

impl Differentiable for Ranks {
    type Tangent = NoTangent;
    type TangentBuffer = NoTangent;
    type ShadowShape = Joined<()>;

    fn zero_tangent(&self) -> NoTangent {
        NoTangent
    }

    fn check_tangent_shape(&self, _: &NoTangent) -> Result<(), Mismatch> {
        Ok(())
    }

    fn link_shadow<M: Mode>(&self, shadow: &mut Joined<M>, linker: &mut Linker<M>) {
        if linker.is_for_input() {
            linker.router.tape.join(self.0.clone());
            shadow.0 = Rc::as_ptr(&self.0).addr();
            self.0.is_involved.set(false);
        }
    }

    fn visit_numbers(&self, _: Option<&NoTangent>, _: &mut impl Visitor) {}
    fn visit_numbers_mut(&mut self, _: Option<&NoTangent>, _: &mut impl Visitor) {}
    fn list_shadow<M: Mode>(&self, _: &mut Joined<M>, _: &mut Entries<M>) {}
    fn import_tangent<M: Mode>(_: &NoTangent, _: &mut Joined<M>, _: Part) {}
    fn export_tangent<M: Mode>(_: &Joined<M>, _: &mut NoTangent, _: Part) {}
}

/// The reverse of a message whose result has the shadow `R`, and whose value the shadow `S`.
type Returned<R, S, M> = Postponed<R, (Opaque, (Ptr<S>, ())), M>;
type InPlace<V, M> = Returned<ShadowOf<V, M>, ShadowOf<V, M>, M>;

methods! {
    impl [] Inherent for Ranks, |tape|

    ByRef fn rank(ranks: &Ranks => _) -> usize, NoBack {
        answer(ranks.rank())
    }
    ByRef fn size(ranks: &Ranks => _) -> usize, NoBack {
        answer(ranks.size())
    }
    ByRef fn bytes_sent(ranks: &Ranks => _) -> usize, NoBack {
        answer(ranks.bytes_sent())
    }
    ByMut fn sum[V: Differentiable](ranks: &mut Ranks => joined, value: V => input) -> V, InPlace<V, M> {
        let home = cell(tape, input.or_constant(tape, &value));
        let (value, job) = pass(tape, (ranks, joined), Message::Sum, (value, home));
        (value, (home.read(), Postponed { home, cells: (Opaque, (home, ())), job }))
    }
    ByMut fn broadcast[V: Differentiable](ranks: &mut Ranks => joined, value: V => input, root: usize) -> V, InPlace<V, M> {
        let home = cell(tape, input.or_constant(tape, &value));
        let (value, job) = pass(tape, (ranks, joined), Message::Broadcast { root }, (value, home));
        (value, (home.read(), Postponed { home, cells: (Opaque, (home, ())), job }))
    }
    ByMut fn exchange[V: Differentiable](
        ranks: &mut Ranks => joined, value: V => input, to: Option<usize>, from: Option<usize>
    ) -> Option<V>, Returned<Payload<ShadowOf<V, M>>, ShadowOf<V, M>, M> {
        let home = cell(tape, Payload(input.or_constant(tape, &value)));
        let (value, job) = pass(tape, (ranks, joined), Message::Exchange { to, from }, (value, home.payload()));
        (from.map(|_| value), (home.read(), Postponed { home, cells: (Opaque, (home.payload(), ())), job }))
    }
}

/// Sends `value` and the tangents at its `home`, in place. Returns what has arrived, and the job for the adjoints.
#[track_caller]
fn pass<V: Differentiable, M: Mode, F: Role>(
    tape: Tape<M>,
    (ranks, joined): (&Ranks, Input<F, Ptr<Joined<M>>>),
    message: Message,
    (value, home): (V, Ptr<ShadowOf<V, M>>),
) -> (V, Deferred<M>) {
    assert!(
        F::Active::ON && joined.shadow.read().0 == Rc::as_ptr(&ranks.0).addr(),
        "#[differentiate] needs the `Ranks` that sends a derivative as a `&mut` argument of the generated function"
    );
    ranks.0.is_involved.set(true);
    let value = ranks.pass(message, value, 2 * <M::Algebra as Algebra>::LEN + usize::from(records::<M>()));
    let (channel, mut leaves) = (ranks.0.clone(), Entries::PACKED);
    leaves.add(&value, home);
    if const { carries_tangents::<M>() } {
        transform(&leaves, each_tangent, |tangents| channel.pass(message, tangents));
    }
    let back = move |_| transform(&leaves, each_adjoint, |adjoints| channel.pass_back(message, adjoints));
    (value, Deferred::owning(tape, back))
}

/// Replaces some of the numbers of a leaf, in a fixed order.
type Each<M> = fn(&mut Leaf<f64, M>, &mut dyn FnMut(f64) -> f64);

fn each_tangent<M: Mode>(leaf: &mut Leaf<f64, M>, mut change: &mut dyn FnMut(f64) -> f64) {
    leaf.tangent.each_number(&mut change);
}

fn each_adjoint<M: Mode>(leaf: &mut Leaf<f64, M>, mut change: &mut dyn FnMut(f64) -> f64) {
    let mut adjoint = leaf.adjoint();
    adjoint.value = change(adjoint.value);
    adjoint.tangent.each_number(&mut change);
    leaf.set_adjoint(adjoint);
}

/// Lends `map` those numbers of all `leaves` as one list.
fn transform<M: Mode>(leaves: &Entries<M>, each: Each<M>, map: impl FnOnce(&mut [f64])) {
    let mut numbers = Vec::new();
    leaves.each(|_, leaf| each(leaf, &mut |number| *numbers.push_mut(number)));
    map(&mut numbers);
    let mut numbers = numbers.into_iter();
    leaves.each(|_, leaf| each(leaf, &mut |own| numbers.next().unwrap_or(own)));
}
