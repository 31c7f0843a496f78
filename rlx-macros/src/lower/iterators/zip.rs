//! `zip`. One side drives the loop, and the other has to hand over an item when it is asked.

use proc_macro2::Span;
use quote::quote;
use syn::Expr;

use super::{Counted, Stream};
use crate::lower::analysis::{bare, names};
use crate::lower::{Item, Lowerer};

impl Lowerer {
    /// The consumer `folds` the pairs, or asks for one after the other.
    pub(super) fn zip(&mut self, left: Stream, other: &Expr, folds: bool, span: Span) -> Stream {
        let right = self.iterable(other);
        match (&left, &right) {
            (Stream::Counted(left), Stream::Counted(right)) => Stream::Counted(left.zip(self, right, folds)),
            (Stream::Counted(counted), Stream::Foreign { iterator, .. })
                if counted.acts && (counted.trust.is_random || folds && counted.trust.is_exact) =>
            {
                let (counted, iterator) = (counted.clone(), iterator.clone());
                // std does not make an item for which it knows that the other side has none.
                Stream::pushed(move |this, sink| {
                    let is_spent =
                        quote!(::core::iter::Iterator::size_hint(&#iterator).1 == ::core::option::Option::Some(0));
                    this.labelled(|this, end| {
                        this.repeat(Some(counted.count.clone()), span, |this, position| {
                            this.either(is_spent, |this| this.exit(end), |_| {});
                            let item = (counted.make)(this, position, false);
                            this.pull(
                                &right,
                                None,
                                &mut |this, other| sink(this, Item::Tuple(vec![item.clone(), other])),
                                end,
                            );
                        });
                    });
                })
            }
            // A fold of two whose lengths are exact makes no item too many.
            (_, Stream::Counted(second)) if folds && left.is_exact() && right.is_exact() && self.has_effects(&left) => {
                paired(super::adaptors::take(left, second.count.clone()), right, false)
            }
            _ if right.can_pull() => paired(left, right, false),
            (Stream::Counted(counted), _) if !self.has_effects(&left) => led_by_second(counted.clone(), right),
            _ if is_finite(other) && !self.has_effects(&right) => {
                let collected = self.collect(&right, None, span);
                let right = self.elements(collected, span);
                paired(left, right, false)
            }
            _ => self.refuse_stream(
                span,
                "#[differentiate] cannot step through both of these iterators together: `collect` the second one first",
            ),
        }
    }
}

/// Whether `chain` is spelled like one that ends.
fn is_finite(chain: &Expr) -> bool {
    let Expr::MethodCall(call) = bare(chain) else { return false };
    let name = call.method.to_string();
    let adds_few = |arg: &Expr| is_finite(arg) || matches!(arg, Expr::Closure(_) | Expr::Lit(_));
    names::is_source(&name)
        || name != "cycle" && names::is_adaptor(&name) && call.args.iter().all(adds_few) && is_finite(&call.receiver)
}

/// Pairs each item of `driven` with the next of `pulled`, which comes second unless they are `swapped`.
pub(super) fn paired(driven: Stream, pulled: Stream, swapped: bool) -> Stream {
    Stream::pushed(move |this, sink| {
        let taken = this.counter("taken", 0, Span::call_site());
        this.labelled(|this, end| {
            this.drive(&driven, &mut |this, item| {
                let mut pair = |this: &mut Lowerer, other| {
                    sink(
                        this,
                        Item::Tuple(if swapped { vec![other, item.clone()] } else { vec![item.clone(), other] }),
                    );
                };
                this.pull(&pulled, Some(&taken), &mut pair, end);
            });
        });
    })
}

/// `first` has no effects, so its items can be made late. `second` is not asked once `first` has run out.
fn led_by_second(first: Counted, second: Stream) -> Stream {
    let second = super::adaptors::take(second, first.count.clone());
    paired(second, Stream::Counted(first), true)
}
