//! `HashMap` and `BTreeMap`. Their numbers come in the order of their keys.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::{Borrow, BorrowMut};
use core::fmt::Debug;

use super::{
    Differentiable, Digest, Entries, Linker, MapKey, Mismatch, Part, ShadowOf, Step, Visitor, beside, bytes_of,
};
use crate::scalar::mode::Mode;
use crate::shadow::{Directory, Link, Shadow};

/// The bytes of each key, the key and its value, in the order of the keys.
fn sorted<'a, K: MapKey + 'a, V>(map: impl IntoIterator<Item = (&'a K, V)>) -> Vec<(Vec<u8>, &'a K, V)> {
    let mut all: Vec<_> = map.into_iter().map(|(key, value)| (bytes_of(key), key, value)).collect();
    all.sort_unstable_by(|(a, ..), (b, ..)| a.cmp(b));
    all
}

fn keys<K: MapKey<Lasting: Debug>, V>(all: &[(Vec<u8>, &K, V)]) -> String {
    format!("the keys {:?}", Vec::from_iter(all.iter().map(|(_, key, _)| key.lasting())))
}

macro_rules! maps {
    ([$($hasher:ident)?] $map:ident, $($bounds:tt)*) => {
        impl<K: MapKey<Lasting: Debug + $($bounds)*>, V: Differentiable $(, $hasher)?> Differentiable for $map<K, V $(, $hasher)?> {
            type Tangent = $map<K::Lasting, V::Tangent>;
            type TangentBuffer = Self::Tangent;
            type ShadowShape = Directory<V::ShadowShape>;
            const HAS_OWN_TYPE: bool = V::HAS_OWN_TYPE;
            const WRITES_OUTSIDE: bool = V::WRITES_OUTSIDE;

            fn add_to_digest(&self, digest: &mut Digest) {
                digest.add(self.len() as u64);
                sorted(self).iter().for_each(|(.., value)| V::add_to_digest(value, digest));
            }
            fn zero_tangent(&self) -> Self::Tangent {
                self.iter().map(|(key, value)| (key.lasting(), value.zero_tangent())).collect()
            }
            fn check_tangent_shape(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
                let (values, tangents) = (sorted(self), sorted(tangent));
                if !values.iter().map(|it| &it.0).eq(tangents.iter().map(|it| &it.0)) {
                    return Err(Mismatch { path: String::new(), value: keys(&values), tangent: keys(&tangents) });
                }
                values.into_iter().zip(tangents).try_for_each(|((.., value), (_, key, tangent))| {
                    V::check_tangent_shape(value, tangent.borrow()).map_err(|mismatch| mismatch.inside(&format!("[{key:?}]")))
                })
            }
            fn visit_numbers(&self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
                let others = other.map(sorted);
                for (i, (.., value)) in sorted(self).into_iter().enumerate() {
                    let other = beside::<V>(others.as_ref().map(|all| all[i].2));
                    visitor.inside(Step::Index(&[i]), |visitor| V::visit_numbers(value, other, visitor));
                }
            }
            fn visit_numbers_mut(&mut self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
                let others = other.map(sorted);
                for (i, (.., value)) in sorted(self).into_iter().enumerate() {
                    V::visit_numbers_mut(value, beside::<V>(others.as_ref().map(|all| all[i].2)), visitor);
                }
            }
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                if linker.is_borrowing() || !crate::shadow::varies::<ShadowOf<V, M>>() {
                    *shadow = Shadow::ZERO;
                    return;
                }
                let (all, current) = (sorted(self), *shadow);
                let shadows = linker.relink_apart(all.iter().map(|it| it.2), |at| current.get(&all[at].0));
                *shadow = Directory::new(linker.router.tape, all.into_iter().map(|it| it.0), shadows);
            }
            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                for (key, _, value) in sorted(self) {
                    match shadow.get(&key) {
                        Some(place) => entries.add::<V>(value, place),
                        None if super::Parameters::dimension(value) == 0 => {}
                        None => panic!("#[differentiate] cannot list the numbers of a map that a constant lends: clone it"),
                    }
                }
            }
            fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                for (place, tangent) in tangent.iter().filter_map(|(key, it)| Some((shadow.get(&bytes_of(key))?, it))) {
                    place.update(|shadow| V::import_tangent::<M>(tangent.borrow(), shadow, part));
                }
            }
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Tangent, part: Part) {
                for (key, tangent) in tangent {
                    match shadow.get(&bytes_of(key)) {
                        Some(place) => place.update(|shadow| V::export_tangent::<M>(shadow, tangent.borrow_mut(), part)),
                        None => tangent.visit_numbers_mut(None, &mut |_, _| 0.0),
                    }
                }
            }
        }
    };
}
maps!([] BTreeMap, Ord);
#[cfg(feature = "std")]
use std::collections::HashMap;
#[cfg(feature = "std")]
maps!([S] HashMap, Eq + core::hash::Hash);
