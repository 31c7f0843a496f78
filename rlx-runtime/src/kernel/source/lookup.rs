//! Turns what rustc has inferred into sites.
//!
//! None of this may fail to compile outside a kernel. So each lookup is a method on the first of several types that
//! dereference to each other, and the last of them has no conditions and refuses on instantiation.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ops::Deref;

use super::position::Position;
use super::{Depth, HasForm, Identity, Kernel, Resolved, Site, Witness, identity};
use crate::kernel::refusal::{check_form, require};
use crate::kernel::rules::Row;
use crate::scalar::Rule;
use crate::tangent::form::{Form, Ty};

/// The name belongs to the function `K`, which has the signature of `F`.
pub trait Names<K, F> {}

/// `()` implements this if `K` is the method `KEY` of `T`. Level 0 has the inherent methods, and 1 those of traits.
pub trait Defines<const KEY: u64, const LEVEL: u8, K, T: ?Sized> {}

/// `()` implements this if `K` is the operator `KEY` on these types.
pub trait Operates<const KEY: u64, K, L: ?Sized, R: ?Sized> {}

/// Names an associated function by the key of `Type::name`.
pub struct Qualified<const KEY: u64>;

/// Stands in for the hidden type beside a function that has none.
pub enum Nameless {
    /// Each such type has this variant. A glob import finds it, and unlike a path does not fail on a module.
    Rule,
}

/// The search for a function of the type `F` by its name.
pub struct Call<Name, F, K>(Witness<F>, PhantomData<(Name, K)>);

/// The search for the method `KEY` of `T`.
pub struct Receiver<const KEY: u64, const LEVEL: u8, T: ?Sized, K>(PhantomData<(K, T)>);

/// The search for the operator `KEY`.
pub struct Operands<const KEY: u64, L: ?Sized, R: ?Sized, K>(PhantomData<(K, *const L, R)>);

/// The end of a search for the function `K`. Its methods settle that type, which nothing else would.
pub struct Unfound<K = ()>(PhantomData<K>);

macro_rules! fall_back {
    ($([$($generics:tt)*] $from:ty => $to:ident<$($argument:tt),*>;)*) => {$(
        impl<$($generics)*> Deref for $from {
            type Target = $to<$($argument),*>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                Box::leak(Box::new($to(PhantomData)))
            }
        }
    )*};
}

fall_back! {
    [Name, F, K] Call<Name, F, K> => Unfound<K>;
    [const KEY: u64, T: ?Sized, K] Receiver<KEY, 0, T, K> => Receiver<KEY, 1, T, K>;
    [const KEY: u64, T: ?Sized, K] Receiver<KEY, 1, T, K> => Unfound<K>;
    [const KEY: u64, L: ?Sized, R: ?Sized, K] Operands<KEY, L, R, K> => Unfound<K>;
}

/// Starts the search for the function that has this name.
#[inline]
pub fn call<Name, F, K>(_name: Name, callee: Witness<F>) -> Call<Name, F, K> {
    Call(callee, PhantomData)
}

/// Starts the search for the method `KEY`.
#[inline]
pub fn receiver<const KEY: u64, T: ?Sized, K>(_: Witness<T>) -> Receiver<KEY, 0, T, K> {
    Receiver(PhantomData)
}

/// Starts the search for the operator `KEY`.
#[inline]
pub fn operands<const KEY: u64, L: ?Sized, R: ?Sized, K>(_: Witness<L>, _: Witness<R>) -> Operands<KEY, L, R, K> {
    Operands(PhantomData)
}

#[inline]
fn function<P: Position, K: Kernel>(called: Option<Identity>) -> Site {
    const { require(P::Depth::HAS_ROOM, P::LABEL, &["it is recursive, or nested more than 20 calls deep"]) };
    let function = K::describe::<<P::Depth as Depth>::Next>();
    if let Some(called) = called {
        called.expect(function.identity);
    }
    Site(Resolved::Function(function.into()))
}

impl<Name: Names<K, F>, F, K> Call<Name, F, K> {
    /// The site of the call.
    #[inline]
    pub fn function<P: Position>(&self) -> Site
    where
        K: Kernel,
    {
        function::<P, K>(Some(identity(self.0)))
    }

    /// The same, for a name that may also be something else.
    #[inline]
    pub fn function_or<P: Position, O: FnOnce() -> Site>(&self, _: O) -> Site
    where
        K: Kernel,
    {
        self.function::<P>()
    }
}

impl<const KEY: u64, const LEVEL: u8, T: ?Sized, K> Receiver<KEY, LEVEL, T, K>
where
    (): Defines<KEY, LEVEL, K, T>,
{
    /// The site of an annotated method.
    #[inline]
    pub fn method<P: Position>(&self) -> Site
    where
        K: Kernel,
    {
        function::<P, K>(None)
    }

    /// The same, where the method's name is also that of a builtin.
    #[inline]
    pub fn method_or_builtin<P: Position, A: HasForm>(&self, _: A) -> Site
    where
        K: Kernel,
    {
        function::<P, K>(None)
    }
}

impl<const KEY: u64, L: ?Sized, R: ?Sized, K> Operands<KEY, L, R, K>
where
    (): Operates<KEY, K, L, R>,
{
    /// The site of the operator, or of a conversion that is `called` by name.
    #[inline]
    pub fn operator<P: Position, A: HasForm, B: HasForm>(&self, called: Option<Identity>, _: A, _: B) -> Site
    where
        K: Kernel,
    {
        function::<P, K>(called)
    }
}

const UNANNOTATED: &str = "kernels have no such function; if it is your own, it needs #[differentiate], and \
    arguments that settle its generic parameters";

impl Unfound {
    /// Refuses a call.
    #[inline]
    pub fn function<P: Position>(&self) -> Site {
        const { require(false, P::LABEL, &[UNANNOTATED]) };
        Site(Resolved::Builtin)
    }

    /// What the name is otherwise.
    #[inline]
    pub fn function_or<P: Position, O: FnOnce() -> Site>(&self, otherwise: O) -> Site {
        otherwise()
    }

    /// Refuses a method.
    #[inline]
    pub fn method<P: Position>(&self) -> Site {
        const REASON: &str = "kernels have no such method; if it is your own, it needs #[differentiate] on its `impl` \
            block, and can be neither generic, nor a trait's default, nor behind a generic bound";
        const { require(false, P::LABEL, &[REASON]) };
        Site(Resolved::Builtin)
    }

    /// See [`builtin`].
    #[inline]
    pub fn method_or_builtin<P: Position, A: HasForm>(&self, receiver: A) -> Site {
        builtin::<P, A>(receiver)
    }

    /// The site of an operator on numbers.
    #[inline]
    pub fn operator<P: Position, A: HasForm, B: HasForm>(&self, _: Option<Identity>, _: A, _: B) -> Site {
        const REASON: &str = "it is not on numbers, and is no arithmetic operator with #[differentiate] on its `impl`";
        const { require(matches!((A::FORM, B::FORM), (Form::Number(_), Form::Number(_))), P::LABEL, &[REASON]) };
        Site(Resolved::Builtin)
    }
}

/// The site of a value that is made: by a cast, a constructor or a sum.
#[inline]
pub fn made<P: Position, T: HasForm>(_: T) -> Site {
    const { check_form(&T::FORM, P::LABEL) };
    Site(Resolved::Type(const { &T::FORM }))
}

/// [`made`] for what must be a number.
#[inline]
pub fn number<P: Position, T: HasForm>(form: T) -> Site {
    const { require(!matches!(T::FORM, Form::Array { .. } | Form::Record { .. }), P::LABEL, &["it gives no number"]) };
    made::<P, T>(form)
}

/// [`made`] for a conversion to `T`, which may be an `Option` of `U`. Only std's traits may give anything but an optional real.
#[inline]
pub fn converted<P: Position, T: HasForm, U: HasForm, const IS_OF_STD: bool>(_: T, _: U) -> Site {
    let is_optional = const {
        let is_optional = matches!((T::FORM, U::FORM), (Form::Refused, Form::Number(Ty::F32 | Ty::F64)));
        require(is_optional || IS_OF_STD, P::LABEL, &["it gives no `Option` of `f32` or `f64`"]);
        check_form(if is_optional { &U::FORM } else { &T::FORM }, P::LABEL);
        is_optional
    };
    Site(if is_optional { Resolved::Optional(const { &U::FORM }) } else { Resolved::Type(const { &T::FORM }) })
}

/// The site of an index or a method that kernels know on numbers, arrays, slices and `Option`s.
#[inline]
pub fn builtin<P: Position, T: HasForm>(_: T) -> Site {
    const {
        let is_struct = matches!(T::FORM, Form::Record { name, .. } if !name.is_empty());
        require(!is_struct, P::LABEL, &["on a struct, that takes a method of your own with #[differentiate]"]);
    }
    Site(Resolved::Builtin)
}

/// The site of a row of the rule table.
#[inline]
pub fn rule<R: Rule<N> + 'static, const N: usize>(rule: R) -> Site {
    Site(Resolved::Rule(Row::of(rule)))
}

/// The site of a call of a function of std or of this crate. Panics if what is called only has its name.
pub fn known(called: Identity) -> Site {
    use core::any::type_name_of_val as name;
    let from_fn = name(&core::array::from_fn::<(), 0, fn(usize)>);
    let path = |name: &'static str| name.split('<').next();
    let known = [name(&crate::constant::<()>), name(&core::mem::swap::<()>), name(&core::mem::replace::<()>), from_fn];
    let is_known = known.map(path).contains(&path(called.1));
    assert!(is_known, "a kernel cannot use `{}`, which is named like a builtin: rename it", called.1);
    Site(Resolved::Builtin)
}
