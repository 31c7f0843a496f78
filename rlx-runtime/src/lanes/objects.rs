//! The user's structs, and slices of them or of rows, which no lane changes.
//!
//! Code for lanes names none of their types. Each field that it uses has a *site*, which learns how to get there from a copy of
//! the user's code that never runs.
//!
//! # Safety argument
//! An object's address is used only as the type whose id it carries. A site's closure has no size, so any value of it is as
//! good as the one that was never made.

use core::any::TypeId;
use core::marker::PhantomData;
use core::ptr::null_mut;

use super::held::Held;
use super::input::{Describe, Element, Input, Pointer};
use super::integers::{Integer, Integers, LARGEST};
use super::machine::{Link, Machine};
use super::pack::{LANES, Mask, Pack};
use super::real::Real;
use super::runs::Owner;
use super::sequence::{Cell, Home, Sequence, State};
use super::small::{MOST_WORDS, Shape, columns, each_word, id_of, is_row, width};
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use super::value::{Kind, Value};
use crate::memory::blank;
use crate::scalar::mode::Mode;
use crate::tangent::Form;

/// A value of a type that lanes do not know.
#[derive(Clone, Copy)]
pub(super) struct Object {
    /// That of the first lane.
    address: *const u8,
    pub(super) ty: TypeId,
    /// It is null for a constant, and else lasts as long as the sum.
    owner: *const Owner,
    /// If lanes have different ones: one more than the position of their addresses. Else zero.
    lanes: usize,
    /// If it consists of so many active reals: the link of the first, or for different ones that of their copy. Else zero.
    reals: usize,
    link: Link,
}

impl Object {
    pub(super) const NONE: Object =
        Object { address: null_mut(), ty: TypeId::of::<()>(), owner: null_mut(), lanes: 0, reals: 0, link: Link::NONE };

    #[inline(always)]
    fn owner<'a>(&self) -> &'a Owner {
        // SAFETY: see the field.
        unsafe { self.owner.as_ref() }.unwrap_or(&Owner::CONSTANT)
    }

    /// The element so many `bytes` further, in a table that lanes share.
    #[inline(always)]
    fn later(self, bytes: usize) -> Object {
        let link = if self.reals == 0 { self.link } else { Link(self.link.0.wrapping_byte_add(bytes)) };
        Object { address: self.address.wrapping_add(bytes), link, ..self }
    }
}

/// A slice whose elements are no numbers.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// Its first element.
    first: Object,
    stride: usize,
    describe: Option<Describe>,
}

/// A value, and for a real where its adjoint goes.
pub(super) type Linked<M> = Step<(Value<M>, Link)>;

#[inline(always)]
fn unlinked<M: Mode>(value: Value<M>) -> Linked<M> {
    Ok((value, Link::NONE))
}

/// A row of the matrix that has these `cells` and `columns`.
#[inline(always)]
fn row_of<M: Mode>((cells, columns): (Sequence, usize), Integer(row): Integer) -> Linked<M> {
    unlinked(Value::sequence(cells.part(Integer(row * columns), Some(Integer((row + 1) * columns)))?))
}

impl<M: Mode> Machine<M> {
    /// A constant of the user's.
    #[inline(always)]
    pub fn constant(&mut self, constant: Input) -> Step<Value<M>> {
        Ok(self.shared(constant, &Owner::CONSTANT)?.0)
    }

    /// A copy of a `constant` that may be in a temporary, which lasts until the run ends.
    #[inline(always)]
    pub fn lasting<T>(&mut self, constant: &T) -> Step<Pointer<T>> {
        super::small::require!(size_of::<T>() <= size_of::<Pack>() && align_of::<T>() <= align_of::<Pack>());
        let copy = self.memory.constants.extend(1)?.cast::<T>();
        // SAFETY: there is room. A constant owns no memory, and the copy is never dropped.
        unsafe { copy.copy_from_nonoverlapping(constant, 1) };
        Ok(Pointer(copy))
    }

    /// What is at `input`, for all lanes.
    #[inline(always)]
    pub(super) fn shared(&mut self, input: Input, owner: &Owner) -> Linked<M> {
        let sequence = |home, partials: Option<*mut f64>, len: usize| {
            let partials = partials.unwrap_or(null_mut()).cast();
            unlinked(Value::sequence(Sequence::new::<M>(home, input.first.cast_mut(), partials, len as u32)))
        };
        match (input.element, input.len) {
            (Element::Object { size, .. }, len) => {
                let all = size.is_multiple_of(8).then(|| owner.partials(input.first, size / 8 * len.unwrap_or(1)));
                self.object(input, owner, 0, all.and_then(Result::ok).flatten().map(Link))
            }
            (Element::Real, None) => {
                let partial = owner.partials(input.first, 1)?;
                // SAFETY: an input is what it says.
                Ok((
                    Value::real(unsafe { self.broadcast(input.first.cast(), partial) }),
                    partial.map_or(Link::NONE, Link),
                ))
            }
            (Element::Real, Some(len @ ..=LARGEST)) => sequence(Home::Shared, owner.partials(input.first, len)?, len),
            (Element::Integer(4), Some(len @ ..=LARGEST)) => sequence(Home::NarrowIntegers, None, len),
            (_, Some(len @ ..=LARGEST)) => sequence(Home::Integers, None, len),
            (element, None) if let Some(integer) = input.integer(0).filter(|it| *it <= LARGEST as u64) => match element
            {
                Element::Truth => unlinked(Value::truth(Mask::of(integer != 0))),
                _ => unlinked(Value::integer(Integer(integer as usize))),
            },
            _ => unlinked(Value::blank()),
        }
    }

    /// The object or the table at `input`.
    #[inline(always)]
    fn object(&mut self, input: Input, owner: &Owner, lanes: usize, link: Option<Link>) -> Linked<M> {
        let Element::Object { ty, size, describe } = input.element else { return Err(Stop::Failed) };
        let (owner, reals) =
            (if owner.runs.all().is_empty() { core::ptr::null() } else { owner }, link.map_or(0, |_| size / 8));
        let first = Object { address: input.first, ty, owner, lanes, reals, link: link.unwrap_or(Link::NONE) };
        let Some(len) = input.len else { return unlinked(Value::object(first)) };
        self.memory.tables.push(Table { first, stride: size, describe })?;
        let table =
            Sequence::new::<M>(Home::Table, null_mut(), null_mut(), i32::try_from(len).or(Err(Stop::Failed))? as u32);
        unlinked(Value::sequence(table.in_table(self.memory.tables.len())))
    }

    /// What is at the `addresses`. Each has what is at `first`, but for its address.
    #[inline(always)]
    pub(super) fn separate(&mut self, first: Input, addresses: &Addresses, owner: &Owner) -> Linked<M> {
        let (unit, rows) = (self.unit, self.keep(*addresses)?);
        let integers = |position| unit.collect(|lane| Input { first: addresses.at(lane), ..first }.integer(position));
        // SAFETY: an input is what it says, and its owner has found the partial derivatives.
        unsafe {
            match (first.element, first.len) {
                (Element::Real, None) => match self.partials(owner, rows, 1)? {
                    None => Ok((
                        Value::real(Real::constant(self.unit.0.gather(|lane| addresses.at(lane).cast()))),
                        Link::NONE,
                    )),
                    partials => {
                        let cell = self.copy_rows(rows, partials, 1)?.first.cast::<Cell<M>>();
                        Ok((Value::real(self.unit.load(&(*cell).value)), Link::to(cell)))
                    }
                },
                (Element::Real, Some(len)) => {
                    let partials = self.partials(owner, rows, len)?;
                    unlinked(Value::sequence(self.copy_rows(rows, partials, len)?))
                }
                (Element::Object { size, .. }, len) => {
                    let is_small = len.is_none() && size.is_multiple_of(8) && (1..=MOST_WORDS).contains(&(size / 8));
                    let copy = match if is_small { self.partials(owner, rows, size / 8) } else { Ok(None) } {
                        Ok(partials @ Some(_)) => Some(self.copy_rows(rows, partials, size / 8)?.link::<M>(0)),
                        Err(Stop::Full) => return Err(Stop::Full),
                        _ => None,
                    };
                    self.object(first, owner, rows.list + 1, copy)
                }
                (Element::Hidden, _) => unlinked(Value::blank()),
                (element, None) => Ok((self.discrete(element, integers(0)?), Link::NONE)),
                (_, Some(len)) => {
                    let (count, packs) =
                        (i32::try_from(len).or(Err(Stop::Failed))?, self.memory.constants.extend(len)?);
                    for position in 0..len {
                        packs.add(position).write(unit.convert(integers(position)?).value);
                    }
                    unlinked(Value::sequence(Sequence::new::<M>(
                        Home::IntegerPacks,
                        packs.cast(),
                        null_mut(),
                        count as u32,
                    )))
                }
            }
        }
    }

    /// The `integers`, or the truths that they stand for.
    #[inline(always)]
    pub(super) fn discrete(&self, element: Element, integers: Integers) -> Value<M> {
        match element {
            Element::Truth => Value::truth(self.unit.integers_lt(self.unit.spread(Integer(0)), integers)),
            _ => Value::integers(integers),
        }
    }

    /// What `describe` finds from each of the `addresses`.
    #[inline(always)]
    fn described(&mut self, addresses: &Addresses, describe: impl Fn(*const u8) -> Input, owner: &Owner) -> Linked<M> {
        let (first, mut found, mut is_ragged) = (describe(addresses.at(0)), *addresses, false);
        for (lane, address) in found.0.iter_mut().enumerate() {
            let own = describe(addresses.at(lane));
            (*address, is_ragged) = (own.first.expose_provenance(), is_ragged | (own.len != first.len));
        }
        self.unit.0.apart(
            #[inline(always)]
            || if is_ragged { Err(Stop::Diverged) } else { self.separate(first, &found, owner) },
        )
    }

    #[inline(always)]
    fn addresses(&self, of: Object) -> Addresses {
        match self.memory.addresses.all().get(of.lanes.wrapping_sub(1)) {
            Some(own) => *own,
            None => Addresses([of.address.expose_provenance(); LANES]),
        }
    }

    /// The field of `object` that `describe` finds.
    #[inline(always)]
    fn field(&mut self, object: Object, describe: impl Copy + Fn(*const u8) -> Input) -> Linked<M> {
        let first = describe(object.address);
        // Unless a `Deref` finds it, the optimiser knows that all lanes have it at one offset.
        let offset = |whole: *const u8| describe(whole).first.addr().wrapping_sub(whole.addr());
        let own = offset(object.address);
        if let Input { element: Element::Real, len: None, .. } = first {
            let is_active = own < 8 * object.reals;
            if object.lanes == 0 && (is_active || object.owner.is_null()) {
                let partial = is_active.then(|| object.link.0.wrapping_byte_add(own));
                // SAFETY: an input is what it says.
                return Ok((
                    Value::real(unsafe { self.broadcast(first.first.cast(), partial) }),
                    partial.map_or(Link::NONE, Link),
                ));
            } else if let Some(cells) = object.link.cell::<M>()
                && is_active
                && let Some(lanes) = self.memory.addresses.all().get(object.lanes.wrapping_sub(1))
                && (0..LANES).all(|lane| offset(lanes.at(lane)) == own)
            {
                // SAFETY: it is one of the copy.
                return Ok(unsafe {
                    (Value::real(self.unit.load(&(*cells.add(own / 8)).value)), Link::to(cells.add(own / 8)))
                });
            }
        }
        self.unit.0.apart(
            #[inline(always)]
            move || match object.lanes {
                0 => self.shared(describe(object.address), object.owner()),
                _ => self.described(&self.addresses(object), describe, object.owner()),
            },
        )
    }

    /// A part of a tuple.
    #[inline(always)]
    pub(super) fn part_of_tuple(&mut self, object: Object, position: u64) -> Linked<M> {
        self.unit.0.apart(
            #[inline(always)]
            move || {
                let describe = Input::part_of_tuple(object.ty, position).ok_or(Stop::Failed)?;
                // SAFETY: it is for that type.
                self.field(object, |address| unsafe { describe(address) })
            },
        )
    }

    #[inline(always)]
    fn table(&self, of: Sequence) -> Option<Table> {
        let Table { first, stride, describe } = *self.memory.tables.all().get(of.table()?)?;
        // In place of an address, the sequence counts the elements that come before its own.
        Some(Table { first: first.later(of.first.addr() * stride), stride, describe })
    }

    /// The element at `position`, whatever it is.
    #[inline(always)]
    pub(super) fn find(&mut self, of: Sequence, position: Integer, mask: Mask) -> Linked<M> {
        of.check(position)?;
        if let Some(matrix) = of.matrix() {
            return row_of(matrix, position);
        } else if let Some(Table { first: first @ Object { lanes: 0, .. }, stride, describe: None }) = self.table(of) {
            return unlinked(Value::object(first.later(position.0 * stride)));
        }
        self.find_each(of, self.unit.spread(position), mask)
    }

    /// The same with a position for each lane of `mask`.
    #[inline(always)]
    fn find_each(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Linked<M> {
        self.unit.0.apart(
            #[inline(always)]
            move || self.find_here(of, positions, mask),
        )
    }

    #[inline(always)]
    fn find_here(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Linked<M> {
        let positions = self.unit.up_to(positions, of.last(), mask)?;
        let common = self.unit.agreed(positions, Mask::ALL);
        let Some(Table { first, stride, describe }) = self.table(of) else {
            return match (of.home, common) {
                _ if let Some(matrix) = of.matrix() => row_of(matrix, common.ok_or(Stop::Diverged)?),
                _ if of.has_integers() => Ok((Value::integers(self.gather_integers(of, positions, mask)?), Link::NONE)),
                _ if of.second.is_null() => Ok((Value::real(self.gather(of, positions, mask)?), Link::NONE)),
                (Home::Shared | Home::Cells, Some(at)) => {
                    Ok((Value::real(self.load::<false>(of, at)?), of.link::<M>(at.0)))
                }
                (Home::Cells, None) => Err(Stop::Diverged),
                _ => {
                    // SAFETY: they have been checked.
                    let one = unsafe { self.copy_parts(of, self.in_slice(of, positions)?, 1) }?;
                    Ok((Value::real(self.load::<false>(one, Integer(0))?), one.link::<M>(0)))
                }
            };
        };
        let object = |first_byte| Input {
            first: first_byte,
            element: Element::Object { ty: first.ty, size: stride, describe: None },
            len: None,
        };

        let describe = |address| match describe {
            // SAFETY: the positions have just been checked.
            Some(describe) => unsafe { describe(address) },
            None => object(address),
        };
        if let (0, Some(Integer(position))) = (first.lanes, common) {
            return self.shared(describe(first.address.wrapping_add(position * stride)), first.owner());
        }
        let mut addresses = self.addresses(first);
        let before = if first.lanes > 0 { of.first.addr() } else { 0 };
        for (address, position) in addresses.0.iter_mut().zip(positions.0) {
            *address += (before + position as usize) * stride;
        }
        self.described(&addresses, describe, first.owner())
    }

    /// The element at `position`. If it is `LINKED`, [`Machine::send_saved`] is the reverse.
    #[inline(always)]
    pub fn element<const LINKED: bool>(&mut self, of: Sequence, position: Integer, mask: Mask) -> Step<Value<M>> {
        let found = self.find(of, position, mask)?;
        self.linked::<LINKED>(found)
    }

    /// The same with a position for each lane of `mask`.
    #[inline(always)]
    pub fn elements<const LINKED: bool>(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Value<M>> {
        let found = match self.table(of) {
            Some(Table { first: first @ Object { lanes: 0, reals: 1..=MOST_WORDS, .. }, stride, describe: None }) => {
                let positions = self.unit.up_to(positions, of.last(), mask)?;
                let rows = self.keep(self.unit.addresses(first.address, positions, stride as u32))?;
                // SAFETY: the table consists of active reals.
                let link = unsafe { self.copy_rows(rows, Some(rows.moved(first.address, first.link.0)), first.reals) }?
                    .link::<M>(0);
                let address = first.address.wrapping_add(positions.0[0] as usize * stride);
                (Value::object(Object { address, lanes: rows.list + 1, link, ..first }), Link::NONE)
            }
            _ => self.find_each(of, positions, mask)?,
        };
        self.linked::<LINKED>(found)
    }

    #[inline(always)]
    pub(super) fn linked<const LINKED: bool>(&mut self, (value, link): (Value<M>, Link)) -> Step<Value<M>> {
        if LINKED {
            self.save(link)?;
        }
        Ok(value)
    }

    /// Reads the reals of what has the shape `S`, and returns the link of the first.
    #[inline(always)]
    pub(super) fn fetch<S: Shape>(&mut self, value: Value<M>, words: &mut [Real<M>]) -> Step<Link> {
        let ((len, form), row) = (const { (width(S::FORM), S::FORM) }, value.sequence);
        let (row, is_flat) = match const { columns(S::FORM) } {
            own @ 1.. if let Some((cells, columns)) = row.matrix() => (cells, columns == own),
            _ => (row, const { is_row(S::FORM) }),
        };
        let mut object = match value.kind {
            Kind::Sequence if is_flat && row.len()?.0 == len => {
                each_word!(S, |at| {
                    words[at] = self.load_at_hand::<false>(row, Integer(at)).ok_or(Stop::Failed)?;
                });
                return Ok(row.link::<M>(0));
            }
            Kind::Sequence
                if let (&Form::Array { element, len: count, .. }, Some(Table { first, .. })) =
                    (form, self.table(row)) =>
            {
                let is_whole = row.first.is_null() && row.len as usize == count && id_of(element) == Some(first.ty);
                is_whole.then_some(Object { reals: first.reals * count, ..first }).ok_or(Stop::Failed)?
            }
            Kind::Object if id_of(form) == Some(value.object.ty) => value.object,
            _ => return Stop::Failed.raise(),
        };
        let mut cells = object.link.cell::<M>().unwrap_or(null_mut());
        if object.reals < len && (object.lanes > 0 || !object.owner.is_null()) {
            (cells, object.link) = self.copy_object(object, len)?;
        }
        // SAFETY: its type consists of so many reals.
        unsafe {
            if cells.is_null() {
                let partials = (object.reals > 0).then_some(object.link.0);
                each_word!(S, |at| {
                    words[at] = self.broadcast(object.address.cast::<f64>().add(at), partials.map(|it| it.add(at)));
                });
            } else {
                each_word!(S, |at| {
                    words[at] = self.unit.load(&(*cells.add(at)).value);
                });
            }
        }
        Ok(object.link)
    }

    /// Cells with the `len` reals that `object` consists of, and their link.
    #[inline(always)]
    fn copy_object(&mut self, object: Object, len: usize) -> Step<(*mut Cell<M>, Link)> {
        self.unit.0.apart(
            #[inline(always)]
            move || {
                let rows = self.keep(self.addresses(object))?;
                // SAFETY: each lane has so many reals. A cell starts with its value.
                unsafe {
                    if let partials @ Some(_) = self.partials(object.owner(), rows, len)? {
                        let copy = self.copy_rows(rows, partials, len)?;
                        return Ok((copy.first.cast(), copy.link::<M>(0)));
                    }
                    self.overhead += 1 + len / 2;
                    let cells = self.zeros(len, State::Fixed)?.first.cast::<Cell<M>>();
                    self.transpose(self.rows(rows, 0), len, cells.cast(), size_of::<Cell<M>>() / size_of::<Pack>());
                    Ok((cells, Link::NONE))
                }
            },
        )
    }
}

/// The site of a field of a `T`, which `F` finds.
pub struct Field<T: ?Sized, F>(PhantomData<(*const T, F)>);

impl<T: ?Sized, F> Clone for Field<T, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, F> Copy for Field<T, F> {}

impl<T: ?Sized, F: Copy + Fn(&T) -> Input> Field<T, F> {
    /// One that has yet to learn.
    pub const NEW: Self = Self(PhantomData);

    /// Shows it the type of the whole.
    pub fn learn(self, _whole: Pointer<T>) {}

    /// Shows it the way to the field.
    #[inline(always)]
    pub fn find(self, _find: F) {}
}

/// A list of the sites of fields that have one name.
#[allow(private_interfaces)]
pub trait Fields: Copy {
    /// Whether one is for the type `ty`.
    fn has(ty: TypeId) -> bool;
    /// That field of `object`.
    fn of<M: Mode>(machine: &mut Machine<M>, object: Object) -> Linked<M>;
}

#[allow(private_interfaces)]
impl Fields for () {
    #[inline(always)]
    fn has(_: TypeId) -> bool {
        false
    }

    #[inline(always)]
    fn of<M: Mode>(_: &mut Machine<M>, _: Object) -> Linked<M> {
        Err(Stop::Failed)
    }
}

#[allow(private_interfaces)]
impl<T: ?Sized, F: Copy + Fn(&T) -> Input, Rest: Fields> Fields for (Field<T, F>, Rest) {
    #[inline(always)]
    fn has(ty: TypeId) -> bool {
        ty == typeid::of::<T>() || Rest::has(ty)
    }

    #[inline(always)]
    fn of<M: Mode>(machine: &mut Machine<M>, object: Object) -> Linked<M> {
        if const { size_of::<&T>() != size_of::<&u8>() || size_of::<F>() != 0 } || object.ty != typeid::of::<T>() {
            return Rest::of(machine, object);
        }
        // SAFETY: see the module's argument.
        machine.field(object, |address| blank::<F>()(unsafe { core::mem::transmute_copy(&address) }))
    }
}
