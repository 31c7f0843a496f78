//! The macros that declare rules for std's methods and functions.
//!
//! A rule is written as `fn name[generics](parameters) -> Result, Back where [bounds] { body }`, where the generics and
//! the bounds are optional, and `'a` and `M` are in scope. A parameter `value: Type => input` binds the argument and
//! its [`Input`](crate::call::Input). One without `=> input` is held constant.
//!
//! A body runs only if an input is active, so a rule with a single one can use its shadow as it is. It runs std's
//! operation before it touches a shadow, so that std's checks have passed.

use crate::call::NoBack;
use crate::shadow::Shadow;

/// A result that holds no number.
#[inline(always)]
pub(crate) fn answer<R, S: Shadow>(result: R) -> (R, (S, NoBack)) {
    (result, (S::ZERO, NoBack))
}

/// A result that only points into the arguments.
#[inline(always)]
pub(crate) fn view<R, S: Shadow>(result: R, links: S) -> (R, (S, NoBack)) {
    (result, (links, NoBack))
}

/// The list of a rule's inputs, as a type or as a pattern.
macro_rules! inputs {
    (type) => { () };
    (type [$ty:ty] $($rest:tt)*) => {
        (
            $crate::call::Input<impl $crate::call::Role, $crate::shadow::Fixed>,
            $crate::library::declare::inputs!(type $($rest)*),
        )
    };
    (type [$ty:ty => $input:pat_param] $($rest:tt)*) => {
        (
            $crate::call::Input<impl $crate::call::Role, $crate::tangent::ShadowOf<$ty, M>>,
            $crate::library::declare::inputs!(type $($rest)*),
        )
    };
    (let) => { () };
    (let [] $($rest:tt)*) => { (_, $crate::library::declare::inputs!(let $($rest)*)) };
    (let [$input:pat_param] $($rest:tt)*) => { ($input, $crate::library::declare::inputs!(let $($rest)*)) };
}

/// The type of a rule. It is an enum, like the hidden type beside an annotated function, since call sites import from it.
macro_rules! twin {
    ($name:ident) => {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        pub enum $name {
            Rule,
        }
    };
}

/// The rule's type, named as its function is, and its forward sweep.
macro_rules! rule {
    (
        [$($shared:tt)*] $site:tt $tape:tt $name:ident [$($($generics:tt)+)?]
        ($($arg:ident: $ty:ty $(=> $input:pat_param)?),*) $result:ty, $back:ty, [$($bounds:tt)*] $body:block
    ) => {
        $crate::library::declare::twin!($name);

        impl $name {
            /// The forward sweep.
            #[allow(unused_variables, clippy::extra_unused_lifetimes, clippy::multiple_bound_locations)]
            #[allow(clippy::ptr_arg, clippy::type_complexity)]
            #[inline(always)]
            #[track_caller]
            pub fn sweep<'a, $($($generics)+,)? M: $crate::scalar::mode::Mode, $($shared)*>(
                self,
                $site: $crate::call::Site<()>,
                $tape: $crate::memory::Tape<M>,
                ($($arg,)*): ($($ty,)*),
                $crate::library::declare::inputs!(let $([$($input)?])*):
                    $crate::library::declare::inputs!(type $([$ty $(=> $input)?])*),
            ) -> $crate::call::Swept<$result, M, $back>
            where
                $($bounds)*
            $body
        }
    };
}

/// Makes `$rule` the rule of the method `$name`.
macro_rules! register {
    ([$($generics:tt)*] $owner:ty, $level:ident, $takes:ident, $name:ident = $rule:ident) => {
        impl<$($generics)*> $crate::call::Method<
            { $crate::key::key(stringify!($name)) }, $crate::call::$level, $rule, $crate::call::$takes, $owner,
        > for () {
            const RULE: $rule = $rule::Rule;
        }
    };
}

/// Rules for methods of `$owner`, each preceded by how it takes `self`.
macro_rules! methods {
    (
        impl $shared:tt $level:ident for $owner:ty, |$tape:tt|
        $(
            $takes:ident fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $result:ty, $back:ty
            $(where [$($bounds:tt)*])? $body:block
        )*
    ) => {$(
        $crate::library::declare::rule!(
            $shared _ $tape $name [$($($generics)*)?] ($($parameters)*) $result, $back, [$($($bounds)*)?] $body
        );
        $crate::library::declare::register!($shared $owner, $level, $takes, $name = $name);
    )*};
}

/// Rules for functions, which a call site finds by name.
macro_rules! functions {
    (
        impl $shared:tt |$site:tt, $tape:tt|
        $(
            fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $result:ty, $back:ty
            $(where [$($bounds:tt)*])? $body:block
        )*
    ) => {$(
        $crate::library::declare::rule!(
            $shared $site $tape $name [$($($generics)*)?] ($($parameters)*) $result, $back, [$($($bounds)*)?] $body
        );
        $crate::library::declare::by_name!($name);
    )*};
}

/// Lets a call site find the rule `$name`.
macro_rules! by_name {
    ($name:ident) => {
        impl $name {
            /// The rule.
            #[inline(always)]
            pub fn __rlx_rule() -> $crate::call::Found<Self> {
                $crate::call::Found(Self::Rule)
            }
        }
    };
}

pub(crate) use {by_name, functions, inputs, methods, register, rule, twin};
