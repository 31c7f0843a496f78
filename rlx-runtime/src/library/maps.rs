//! Methods of `HashMap` and `BTreeMap`, and of their entries.

use super::declare::functions;
use crate::call::NoBack;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Directory, Payload, Ptr, Shadow, Slice};
use crate::tangent::{Differentiable, MapKey, ShadowOf, bytes_of, constant_shadow};

/// The link to `value`, which is that of `key` in a map with this `directory`.
fn place<V: Differentiable, M: Mode>(
    tape: Tape<M>,
    directory: Directory<ShadowOf<V, M>>,
    (key, value): (&impl MapKey, &V),
) -> Ptr<ShadowOf<V, M>> {
    if directory.is_constant() {
        return constant_shadow(tape, &value);
    }
    directory.get(&bytes_of(key)).unwrap_or(Ptr::ZERO)
}

/// The shadow of references to a key and its value.
type Pair<K, V, M> = (Ptr<ShadowOf<K, M>>, Ptr<ShadowOf<V, M>>);

/// A block with these shadows.
pub(super) fn listed<S: Shadow, M: Mode>(tape: Tape<M>, shadows: impl ExactSizeIterator<Item = S>) -> Slice<S> {
    let block = Slice::zeroed(tape, shadows.len());
    shadows.enumerate().for_each(|(position, shadow)| crate::shadow::Link::write(block.at(position), shadow));
    block
}

/// The entry of a map of std.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports this method on the entries of std's maps, and `{Self}` is not one"
)]
pub trait MapEntry<'a> {
    /// The map's value.
    type Value: Differentiable + 'a;
    /// The bytes of its key, and its value.
    fn parts(&mut self) -> (alloc::vec::Vec<u8>, Option<&mut Self::Value>);
    /// The value of one that has a value.
    fn into_value(self) -> &'a mut Self::Value;
}

/// A collection that `collect` can fill as its `FromIterator` does.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes `{Self}` for one of std's collections, and it is not one"
)]
pub trait OfStd {}

impl<C: OfStd> OfStd for &mut C {}
impl<T> OfStd for alloc::collections::VecDeque<T> {}
impl<K, V> OfStd for alloc::collections::BTreeMap<K, V> {}
#[cfg(feature = "std")]
impl<K, V, S> OfStd for std::collections::HashMap<K, V, S> {}

/// An empty one.
pub fn empty_collection<C: OfStd + Default>() -> C {
    C::default()
}

/// `collection` as it is.
pub fn of_std<C: OfStd>(collection: C) -> C {
    collection
}

/// The value of `entry`, if it has one.
pub fn occupied<'a, 'b, E: MapEntry<'b>>(entry: &'a mut E) -> Option<&'a mut E::Value> {
    entry.parts().1
}

/// The value of an `entry` that has one.
pub fn occupant<'a, E: MapEntry<'a>>(entry: E) -> &'a mut E::Value {
    entry.into_value()
}

functions! {
    impl [] |_, _|

    fn of_std[C: OfStd + Differentiable<ShadowShape = Directory<S>>, S: crate::shadow::Shape](collection: C => input) -> C, NoBack {
        (collection, (input.shadow, NoBack))
    }

    fn occupied['b, E: MapEntry<'b> + Differentiable<ShadowShape = Directory<<E::Value as Differentiable>::ShadowShape>>](
        entry: &'a mut E => input
    ) -> Option<&'a mut E::Value>, NoBack {
        let (key, value) = entry.parts();
        let link = value.as_ref().and_then(|_| crate::shadow::Link::read(input.shadow).get(&key));
        (value, (Payload(link.unwrap_or(Ptr::ZERO)), NoBack))
    }
    fn occupant[E: MapEntry<'a> + Differentiable<ShadowShape = Directory<<E::Value as Differentiable>::ShadowShape>>](
        entry: E => input
    ) -> &'a mut E::Value, NoBack {
        let mut entry = entry;
        let link = input.shadow.get(&entry.parts().0);
        (entry.into_value(), (link.unwrap_or(Ptr::ZERO), NoBack))
    }
}

/// Tells the impls for maps apart from all others.
pub struct Maps;

macro_rules! maps {
    ($name:ident, $($module:ident)::*, $map:ident [$($hasher:ident: $hashes:path)?], $($finds:tt)*) => {
        mod $name {
            use core::borrow::Borrow;
            use core::fmt::Debug;
            use $($module::)*{$map, Entry, Keys, Values, ValuesMut};

            use super::*;
            use crate::call::{CONVERT, Operands, Operator, Role, Swept};
            use crate::library::backs::{Inserted, Loaded, Spread};
            use crate::library::declare::{answer, methods, view};
            use crate::library::listed::listed_items;
            use crate::shadow::{Among, Indexes, LeadsTo, Link, Locator, Nil, Route, Traversal, cell};

            /// A key of this kind of map.
            pub trait Key: MapKey<Lasting: Debug + $($finds)*> + $($finds)* {}
            impl<K: MapKey<Lasting: Debug + $($finds)*> + $($finds)*> Key for K {}

            methods! {
                impl [K: Key, V: Differentiable $(, $hasher: $hashes)?] Inherent for $map<K, V $(, $hasher)?>, |tape|

                ByRef fn len(map: &$map<K, V $(, $hasher)?> => _) -> usize, NoBack {
                    answer(map.len())
                }
                ByRef fn is_empty(map: &$map<K, V $(, $hasher)?> => _) -> bool, NoBack {
                    answer(map.is_empty())
                }
                ByRef fn contains_key[Q: $($finds)* + ?Sized](map: &$map<K, V $(, $hasher)?> => _, key: &Q) -> bool, NoBack where [K: Borrow<Q>] {
                    answer(map.contains_key(key))
                }
                ByRef fn get[Q: $($finds)* + ?Sized](map: &'a $map<K, V $(, $hasher)?> => input, key: &Q) -> Option<&'a V>, NoBack where [K: Borrow<Q>] {
                    let found = map.get_key_value(key);
                    let link = found.map_or(Ptr::ZERO, |found| place(tape, input.shadow.read(), found));
                    view(found.map(|(_, value)| value), Payload(link))
                }
                ByMut fn get_mut[Q: $($finds)* + ?Sized](map: &'a mut $map<K, V $(, $hasher)?> => input, key: &Q) -> Option<&'a mut V>, NoBack where [K: Borrow<Q>] {
                    let link = map.get_key_value(key).map_or(Ptr::ZERO, |found| place(tape, input.shadow.read(), found));
                    view(map.get_mut(key), Payload(link))
                }
                ByMut fn insert(map: &mut $map<K, V $(, $hasher)?> => input, key: K, value: V => values) -> Option<V>, Inserted<ShadowOf<V, M>, 2> {
                    let (directory, shadow) = (input.or_constant(tape, &map).read(), values.or_constant(tape, &value));
                    let (old, place) = match map.entry(key) {
                        Entry::Occupied(mut entry) => {
                            let place = place(tape, directory, (entry.key(), entry.get()));
                            (Some(entry.insert(value)), place)
                        }
                        Entry::Vacant(entry) => {
                            let place = directory.add(tape, bytes_of(entry.key()));
                            entry.insert(value);
                            (None, place)
                        }
                    };
                    let (replaces, of_old) = (old.is_some(), place.read());
                    place.write(shadow);
                    (old, (Payload(of_old), Inserted { place, replaces }))
                }
                ByMut fn remove[Q: $($finds)* + ?Sized](map: &mut $map<K, V $(, $hasher)?> => input, key: &Q) -> Option<V>, Loaded<ShadowOf<V, M>, true> where [K: Borrow<Q>] {
                    let Some((key, value)) = map.remove_entry(key) else {
                        return (None, (Shadow::ZERO, Loaded { place: Ptr::ZERO, route: Route::NONE }));
                    };
                    let place = place(tape, input.shadow.read(), (&key, &value));
                    input.shadow.read().remove(&bytes_of(&key));
                    (Some(value), (Payload(place.read()), Loaded { place, route: Route::NONE }))
                }
                ByMut fn clear(map: &mut $map<K, V $(, $hasher)?> => input) -> (), NoBack {
                    map.clear();
                    input.shadow.read().remove_all();
                    answer(())
                }
                ByMut fn entry(map: &'a mut $map<K, V $(, $hasher)?> => input, key: K) -> Entry<'a, K, V>, NoBack {
                    view(map.entry(key), input.shadow.read())
                }
                ByRef fn keys(map: &'a $map<K, V $(, $hasher)?> => _) -> Keys<'a, K, V>, NoBack {
                    answer(map.keys())
                }
                ByRef fn values(map: &'a $map<K, V $(, $hasher)?> => input) -> Values<'a, K, V>, NoBack {
                    view(map.values(), listed(tape, map.iter().map(|pair| place(tape, input.shadow.read(), pair))))
                }
                ByMut fn values_mut(map: &'a mut $map<K, V $(, $hasher)?> => input) -> ValuesMut<'a, K, V>, NoBack {
                    let links = listed(tape, map.iter().map(|pair| place(tape, input.shadow.read(), pair)));
                    view(map.values_mut(), links)
                }
            }

            crate::__passes_through!([K, V] Keys<'_, K, V>, Nil, |_this, _shadow, _linker| Nil);
            listed_items!(['a, K, V: Differentiable] Values<'a, K, V>, &'a V, |this, shadow, linker| {
                let (values, current) = (alloc::vec::Vec::from_iter(this.clone()), *shadow);
                linker.relink_apart(values.iter(), |position| Some(current.at(position)))
            });
            listed_items!(['a, K, V: Differentiable] ValuesMut<'a, K, V>, &'a mut V, |_this, _shadow, _linker| untracked());
            crate::__passes_through!([K, V: Differentiable] Entry<'_, K, V>, Directory<V::ShadowShape>, |_this, _shadow, _linker| untracked());

            impl<'a, K: Key, V: Differentiable> MapEntry<'a> for Entry<'a, K, V> {
                type Value = V;
                fn parts(&mut self) -> (alloc::vec::Vec<u8>, Option<&mut V>) {
                    let key = bytes_of(self.key());
                    (key, if let Entry::Occupied(entry) = self { Some(entry.get_mut()) } else { None })
                }
                fn into_value(self) -> &'a mut V {
                    self.or_insert_with(|| unreachable!("the entry is occupied"))
                }
            }

            /// The value of `entry`, after `new` has given it one if it had none, with the shadow of that.
            fn settled<'a, K: Key, V: Differentiable, M: Mode>(
                tape: Tape<M>,
                (entry, directory): (Entry<'a, K, V>, Directory<ShadowOf<V, M>>),
                new: impl FnOnce() -> (ShadowOf<V, M>, V),
            ) -> Swept<&'a mut V, M, Inserted<ShadowOf<V, M>, 1>> {
                match entry {
                    Entry::Occupied(entry) => {
                        let link = place(tape, directory, (entry.key(), entry.get()));
                        (entry.into_mut(), (link, Inserted { place: Ptr::ZERO, replaces: false }))
                    }
                    Entry::Vacant(entry) => {
                        let ((shadow, value), place) = (new(), directory.add(tape, bytes_of(entry.key())));
                        place.write(shadow);
                        (entry.insert(value), (place, Inserted { place, replaces: false }))
                    }
                }
            }

            methods! {
                impl [K: Key, V: Differentiable] Inherent for Entry<'_, K, V>, |tape|

                ByValue fn or_insert(entry: Entry<'a, K, V> => input, value: V => values) -> &'a mut V, Inserted<ShadowOf<V, M>, 1> {
                    let directory = input.or_constant(tape, &entry);
                    settled(tape, (entry, directory), || (values.or_constant(tape, &value), value))
                }
                ByValue fn or_default(entry: Entry<'a, K, V> => input) -> &'a mut V, NoBack where [V: Default] {
                    let new = || {
                        let value = V::default();
                        (constant_shadow(tape, &value), value)
                    };
                    let (value, (link, _)) = settled(tape, (entry, input.shadow), new);
                    view(value, link)
                }
            }

            impl<K: Key + Borrow<Q>, Q: $($finds)* + ?Sized, V: Differentiable $(, $hasher: $hashes)?> Indexes<&Q, Maps> for $map<K, V $(, $hasher)?> {
                type Whole<M: Mode> = Directory<ShadowOf<V, M>>;
                type Element<M: Mode> = Ptr<ShadowOf<V, M>>;
                fn locate<M: Mode>(&self, tape: Tape<M>, key: &Q, map: Ptr<Self::Whole<M>>) -> Self::Element<M> {
                    place(tape, map.read(), self.get_key_value(key).expect("no entry found for key"))
                }
            }

            impl<const METHOD: u64, K: Key, V: Differentiable $(, $hasher)?> Locator<0, $map<K, V $(, $hasher)?>, Traversal<METHOD>, ()> {
                /// The shadows of the pairs that its iterators give.
                #[allow(clippy::type_complexity)]
                pub fn locate<M: Mode, L: LeadsTo<Directory<ShadowOf<V, M>>>>(
                    &self,
                    tape: Tape<M>,
                    map: &$map<K, V $(, $hasher)?>,
                    _: &Traversal<METHOD>,
                    link: L,
                ) -> L::Answer<Among<Slice<Pair<K, V, M>>>> {
                    link.look(|directory| {
                        let pair = |pair: (&K, &V)| (constant_shadow(tape, &pair.0), place(tape, directory.read(), pair));
                        Among(listed(tape, map.iter().map(pair)))
                    })
                }
            }

            #[diagnostic::do_not_recommend]
            impl<K: Key, V: Differentiable, const N: usize> Operator<CONVERT, Maps, (), $map<K, V>> for [(K, V); N] {
                type Back<M: Mode, F0: Role, F1: Role> = Spread<ShadowOf<Self, M>, 0>;
                fn sweep<M: Mode, F0: Role, F1: Role>(
                    tape: Tape<M>,
                    (pairs, ()): (Self, ()),
                    (input, _): Operands<Self, (), M, F0, F1>,
                ) -> Swept<$map<K, V>, M, Self::Back<M, F0, F1>> {
                    let (given, mut map) = (cell(tape, input.shadow), $map::<K, V>::new());
                    let (directory, mut router) = (constant_shadow(tape, &map), crate::shadow::Router::new(tape));
                    for (position, (key, value)) in pairs.into_iter().enumerate() {
                        let known = map.get_key_value(&key).map(|found| place(tape, directory, found));
                        let place = known.unwrap_or_else(|| directory.add(tape, bytes_of(&key)));
                        router.copy_one(crate::shadow::field::<0, 1, _, _>(given.items().at(position)), place);
                        map.insert(key, value);
                    }
                    (map, (directory, Spread { cell: given, route: router.finish() }))
                }
            }
        }
    };
}
maps!(sorted, alloc::collections::btree_map, BTreeMap [], Ord);

mod ordered {
    use alloc::collections::btree_map::{BTreeMap, Range};
    use core::borrow::Borrow;
    use core::marker::PhantomData;
    use core::ops::RangeBounds;

    use super::sorted::Key;
    use super::*;
    use crate::call::{Back, Indivisible, List};
    use crate::library::declare::{methods, view};
    use crate::library::listed::{Collected, collected};
    use crate::shadow::{Link, Tracked, recast};

    fn pair<K: Key, V: Differentiable, M: Mode>(
        tape: Tape<M>,
        map: Ptr<Directory<ShadowOf<V, M>>>,
        pair: (&K, &V),
    ) -> Pair<K, V, M> {
        (constant_shadow(tape, &pair.0), place(tape, map.read(), pair))
    }

    macro_rules! ends {
        ($($name:ident),*) => {
            methods! {
                impl [K: Key, V: Differentiable] Inherent for BTreeMap<K, V>, |tape|
                $(ByRef fn $name(map: &'a BTreeMap<K, V> => input) -> Option<(&'a K, &'a V)>, NoBack {
                    let found = map.$name();
                    view(found, Payload(found.map_or(Shadow::ZERO, |found| pair(tape, input.shadow, found))))
                })*
            }
        };
    }

    ends!(first_key_value, last_key_value);

    macro_rules! pops {
        ($($name:ident),*) => {
            methods! {
                impl [K: Key, V: Differentiable] Inherent for BTreeMap<K, V>, |tape|

                $(ByMut fn $name(map: &mut BTreeMap<K, V> => input) -> Option<(K, V)>, Popped<ShadowOf<K, M>, ShadowOf<V, M>> {
                    let Some((key, value)) = map.$name() else { return (None, (Shadow::ZERO, Popped(Ptr::ZERO, PhantomData))) };
                    let place = place(tape, input.shadow.read(), (&key, &value));
                    input.shadow.read().remove(&bytes_of(&key));
                    let shadow = Payload((constant_shadow(tape, &key), place.read()));
                    (Some((key, value)), (shadow, Popped(place, PhantomData)))
                })*
            }
        };
    }

    pops!(pop_first, pop_last);

    /// The reverse half of taking a pair whose key has the shadow `K`, and whose value's was in this place.
    #[derive(Clone, Copy)]
    pub struct Popped<K, S>(Ptr<S>, PhantomData<K>);

    impl<K: Copy, S: Copy> Indivisible for Popped<K, S> {}

    impl<K: Tracked, S: Tracked, M: Mode> Back<M> for Popped<K, S> {
        fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
            let Payload((_, adjoint)): Payload<(K, S)> = recast(seed);
            if !self.0.is_null() {
                self.0.accumulate(adjoint);
            }
            Out::ZEROS
        }
    }

    methods! {
        impl [K: Key, V: Differentiable] Inherent for BTreeMap<K, V>, |tape|
        ByRef fn range[Q: Ord + ?Sized, B: RangeBounds<Q>](map: &'a BTreeMap<K, V> => input, bounds: B) -> Collected<(&'a K, &'a V)>, NoBack
        where [K: Borrow<Q>] {
            let pairs = alloc::vec::Vec::from_iter(map.range(bounds));
            let shadows = listed(tape, pairs.iter().map(|found| pair(tape, input.shadow, *found)));
            view(collected(pairs), shadows)
        }
    }

    impl range {
        /// What stands for the method's own result.
        pub fn __rlx_result<K, V>(self, pairs: Range<'_, K, V>) -> Collected<(&K, &V)> {
            collected(pairs.collect())
        }
    }
}

#[cfg(feature = "std")]
maps!(hashed, std::collections::hash_map, HashMap [S: core::hash::BuildHasher], Eq + core::hash::Hash);

#[cold]
fn untracked<S>() -> S {
    panic!("#[differentiate] cannot follow a write into a map that it does not track: it is in a skipped field")
}
