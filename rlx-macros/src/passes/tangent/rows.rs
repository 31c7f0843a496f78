//! What the reverse of a dot product needs of its rows.

use super::Tangent;
use crate::ir::{
    Condition, Define, Expr, KeptRow, Loop, Place, Replay, Row, Snapshot, Stability, Target, Ty, intrinsic,
};

impl Tangent<'_> {
    /// In front of `looped`. After it, a call that takes memory would make the optimiser spill its total.
    pub(super) fn keep_rows(&mut self, looped: &mut Loop) {
        let (Some(product), Some(count)) = (&mut looped.dot_product, &looped.limit) else { return };
        let Some(Target::Variable(total)) = self.homes.get(&product.total.id) else {
            looped.dot_product = None;
            return;
        };
        product.total = total.clone();
        let is_short = looped.bound.as_ref().map(|it| intrinsic!("is_constant", &it.length));
        for Row { element, start } in &product.rows {
            let (root, index) = (&element.root, element.steps.len() - 1);
            let link = root.is_active().then(|| self.link_through(element, index));
            let address = self.address(&Place { steps: element.steps[..index].to_vec(), ..element.clone() });
            let stability = if address.is_some() { root.stability.get() } else { Stability::Never };

            let offset = self.vars.auxiliary("start", Ty::Discrete, root.span());
            let start = Expr::select(Expr::binary("==", count, 0), 0, start);
            let replay = Some(Replay { is_address: true, ..Replay::of(start.clone()) });
            self.out.push(Define { optional: true, replay, ..Define::plain(&offset, start) }.into());

            let leaves = link.as_ref().map_or(intrinsic!("blank"), Expr::from);
            let (values, active) = (Expr::shared(element.container(index)), Expr::Holds(root.activity.get().into()));
            let is_whole = |it: &&Snapshot| {
                it.element.indices().zip(element.indices()).all(|(a, b)| a.operands().eq(b.operands()))
            };
            let mut value = match looped.snapshots.iter().filter(|it| it.element.root == *root).find(is_whole) {
                Some(Snapshot { state, .. }) => {
                    intrinsic!("Row::of_copy", intrinsic!(".cover", state, Expr::Tape, values, &leaves, &active, count))
                }
                None => intrinsic!("Row::copied", Expr::Tape, values, &leaves, &active, &offset, count),
            };
            if let Some(is_short) = &is_short {
                value = Expr::select(is_short, intrinsic!("blank"), value);
            }
            let in_place =
                address.map(|address| intrinsic!("Row::in_place", Expr::Tape, address, leaves, active, &offset));
            let is_in_place = Condition::always().and(stability, true);
            let value = in_place.iter().fold(value, |copy, own| own.clone().only_if(is_in_place.clone(), copy));
            let replay = in_place.map(|own| Replay { value: own, needs: stability, is_address: true });
            let numbers = self.vars.auxiliary("row", Ty::Inert.reference(false), root.span());
            self.out
                .push(Define { optional: true, is_on_demand: true, replay, ..Define::plain(&numbers, value) }.into());
            product.kept.push(KeptRow { numbers, is_in_place, link, offset });
        }
    }
}
