//! Runs of one function that can be seeded and read number by number. All operators that run a sweep several times use it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::borrow::BorrowMut;

use crate::memory::{Deferred, Session, StoreId, Tape};
use crate::scalar::Number;
use crate::scalar::mode::{Mode, records};
use crate::shadow::{Link, Nil, Ptr, Route, Shadow, Slice, cell};
use crate::tangent::{Differentiable, Entries, Label, Linker, Part, ShadowOf, check, fresh_shadow};

/// Where the shadow of an input or a result is, and a tangent of its shape.
struct Port<G: Differentiable> {
    zero: G,
    home: Slice<Nil>,
    import: fn(&G::TangentBuffer, Slice<Nil>),
    export: fn(Slice<Nil>, &mut G),
}

fn port<T: Differentiable, M: Mode>(value: &T, home: Ptr<ShadowOf<T, M>>) -> Box<dyn Any> {
    let port: Port<T::Tangent> = Port {
        zero: value.zero_tangent(),
        home: home.as_slice().erased(),
        import: |seed, home| {
            Slice::typed(home).at(0).update(|shadow| T::import_tangent::<M>(seed, shadow, Part::Adjoint))
        },
        export: |home, gradient| {
            T::export_tangent::<M>(&Slice::typed(home).at(0).read(), gradient.borrow_mut(), Part::Adjoint)
        },
    };
    Box::new(port)
}

/// The ports of a [`Recorder`], in the order of the parameters. The result's comes first among the `results`.
#[derive(Default)]
pub(super) struct Ports {
    inputs: Vec<Box<dyn Any>>,
    results: Vec<Box<dyn Any>>,
}

fn typed<G: Differentiable + 'static>(port: &dyn Any) -> &Port<G> {
    port.downcast_ref().expect("generated code names the type of each tangent")
}

impl Ports {
    /// Checks the shape of `seed`, and adds it to the adjoints of a result.
    #[track_caller]
    pub(super) fn seed<G: Differentiable + 'static>(&self, position: usize, label: Label, seed: &G::TangentBuffer) {
        let port = typed::<G>(&*self.results[position]);
        check(label, &port.zero, seed);
        (port.import)(seed, port.home);
    }

    /// The adjoints of an input.
    pub(super) fn gradient<G: Differentiable + Clone + 'static>(&self, position: usize) -> G {
        let port = typed::<G>(&*self.inputs[position]);
        let mut gradient = port.zero.clone();
        (port.export)(port.home, &mut gradient);
        gradient
    }
}

/// The inputs' shadows last through all runs. Each run has a store of its own, and copies what it could change.
pub struct Recorder<M: Mode> {
    session: Session<M>,
    homes: Vec<Box<dyn Any>>,
    /// The numbers of the inputs, and those of the last run's results.
    pub(super) columns: Entries<M>,
    pub(super) rows: Entries<M>,
    /// How many of the rows belong to the returned value.
    returned: Option<usize>,
    /// Whether that value is a `None` or an `Err`.
    pub(super) has_failed: bool,
    pub(super) ports: Option<Ports>,
    is_repeatable: bool,
    store: Option<StoreId>,
    copies: Route,
    /// The last run's reverse sweep, and the height of the stack before it.
    back: Option<(Deferred<M>, usize)>,
}

impl<M: Mode> Recorder<M> {
    /// A run can be reversed more than once only if it `is_repeatable`.
    pub fn new(is_repeatable: bool) -> Self {
        let (columns, rows, copies) = (Entries::NONE, Entries::NONE, Route::NONE);
        let (homes, returned, has_failed, ports, store, back) = Default::default();
        Self {
            session: Session::open(),
            homes,
            columns,
            rows,
            returned,
            has_failed,
            ports,
            is_repeatable,
            store,
            copies,
            back,
        }
    }

    /// Also lets whole tangents in and out.
    pub fn with_ports(self) -> Self {
        Self { ports: Some(Ports::default()), ..self }
    }

    /// Lists neighbouring numbers together, for an operator that only goes through them in order.
    pub fn packed(self) -> Self {
        Self { columns: Entries::PACKED, rows: Entries::PACKED, ..self }
    }

    /// Before the first run: adds the next input.
    pub fn add_input<T: Differentiable>(&mut self, value: &T) {
        let tape = self.session.tape();
        let home = cell(tape, fresh_shadow(tape, value));
        self.columns.add(value, home);
        self.ports.iter_mut().for_each(|ports| ports.inputs.push(port(value, home)));
        self.homes.push(Box::new(home));
    }

    /// Starts a run, and forgets the last.
    pub fn begin(&mut self) -> Tape<M> {
        let tape = self.session.tape();
        if let Some(last) = self.store {
            tape.switch(last);
            tape.release(last);
        }
        tape.switch(*self.store.insert(tape.acquire(self.is_repeatable)));
        self.rows.clear();
        (self.returned, self.copies, self.back) = (None, Route::NONE, None);
        tape
    }

    /// The shadow that the run gets for an input, and where its adjoint goes.
    pub fn input<T: Differentiable>(&mut self, position: usize, value: &T) -> (ShadowOf<T, M>, Ptr<ShadowOf<T, M>>) {
        let home: Ptr<_> = *self.homes[position].downcast_ref().expect("every run has inputs of the same types");
        let (mut shadow, mut linker) = (Shadow::ZERO, Linker::copying(self.session.tape()));
        <ShadowOf<T, M>>::assign(&mut shadow, &home.read());
        value.link_shadow(&mut shadow, &mut linker);
        self.copies = self.copies.and(linker.router.finish());
        (shadow, home)
    }

    /// Adds the next result, and returns where its seed will be.
    pub fn result<T: Differentiable>(&mut self, value: &T, shadow: ShadowOf<T, M>) -> Ptr<ShadowOf<T, M>> {
        let home = cell(self.session.tape(), shadow);
        self.rows.add(value, home);
        if self.returned.is_none() {
            (self.returned, self.has_failed) = (Some(self.rows.len()), !T::table_extent_of(value).is_present);
        }
        self.ports.iter_mut().for_each(|ports| ports.results.push(port(value, home)));
        home
    }

    /// Ends a run. `reverse` must borrow nothing.
    #[inline(always)]
    pub fn end(&mut self, reverse: impl Fn(Tape<M>) + Copy) {
        if const { records::<M>() } {
            let tape = self.session.tape();
            self.back = Some((Deferred::new(tape, reverse), tape.height()));
        }
    }

    pub(super) fn tape(&self) -> Tape<M> {
        self.session.tape()
    }

    /// Seeds the returned scalar, if there is one.
    pub(super) fn seed_result(&self, seed: Number<f64, M>) {
        self.rows.each(|row, leaf| {
            if row < self.returned.unwrap_or(0) {
                leaf.set_adjoint(leaf.adjoint() + seed);
            }
        });
    }

    /// Adds what the seeds give to the adjoints of the columns.
    pub(super) fn reverse(&self) {
        let tape = self.session.tape();
        if let Some((back, height)) = self.back {
            tape.set_height(height);
            back.run(tape);
            self.copies.undo(tape);
        }
    }

    /// Clears all adjoints, so that a repeatable run can take other seeds.
    pub(super) fn rewind(&self) {
        let tape = self.session.tape();
        if let Some(store) = self.store {
            tape.switch(store);
            tape.clear_adjoints(store);
            tape.switch(store);
        }
        self.columns.each(|_, leaf| leaf.clear());
    }
}
