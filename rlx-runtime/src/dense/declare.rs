//! The macro for tables of methods.
//!
//! A row reads `ByRef name[generics](parameters) -> Result where [bounds] => N Formula;`, where `N` counts the operands.
//! It starts with how the method takes `self`, with `New` for an associated function, or with `OfTrait`
//! for a method on a value of the trait that is in scope as `Trait`. `'a` is in scope. A parameter
//! `name = Type` is held constant, and is no operand. A formula with fields is written `Type: value`. A method that
//! changes `self` has no result, and `self` is then both its first operand and the formula's result.

/// One of the lists of a rule's parameters, as nested pairs. Each parameter's name also names its role.
macro_rules! nested {
    ($list:ident) => { () };
    (inputs [$arg:ident: $ty:ty] $($rest:tt)*) => {
        ($crate::call::Input<$arg, $crate::tangent::ShadowOf<$ty, M>>, $crate::dense::declare::nested!(inputs $($rest)*))
    };
    (inputs [$arg:ident = $ty:ty] $($rest:tt)*) => {
        ($crate::call::Input<$arg, $crate::shadow::Fixed>, $crate::dense::declare::nested!(inputs $($rest)*))
    };
    (origins [$arg:ident: $ty:ty] $($rest:tt)*) => {
        (
            $crate::dense::Origin<<$ty as $crate::tangent::Differentiable>::ShadowShape, <$arg as $crate::call::Role>::Active, M>,
            $crate::dense::declare::nested!(origins $($rest)*),
        )
    };
    (values [$arg:ident: $ty:ty] $($rest:tt)*) => {
        ($crate::dense::Operand(&$arg), $crate::dense::declare::nested!(values $($rest)*))
    };
    ($list:ident [$arg:ident = $ty:ty] $($rest:tt)*) => {
        ($crate::shadow::Fixed, $crate::dense::declare::nested!($list $($rest)*))
    };
}

/// Rules for the methods of `$owner`, whose numbers are of type `$real`.
macro_rules! formulas {
    (
        impl $shared:tt for $owner:ty, of $real:ty, where $common:tt;
        $(
            $takes:ident $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) $(-> $result:ty)?
            $(where [$($bounds:tt)*])? => $arity:literal $formula:ty $(: $value:expr)?;
        )*
    ) => {$(
        $crate::dense::declare::formulas!(
            @rule $shared $owner, $real, $common $takes $name [$($($generics)*,)?] ($($parameters)*) [$($result)?]
            [$($($bounds)*)?] $arity $formula, [$($value)?]
        );
    )*};
    (
        @rule [$($shared:tt)*] $owner:ty, $real:ty, [$($common:tt)*] $takes:ident $name:ident [$($generics:tt)*]
        ($first:ident $(: $first_ty:ty)? $(= $first_fixed:ty)? $(, $arg:ident $(: $ty:ty)? $(= $fixed:ty)?)*)
        [$($result:ty)?] [$($bounds:tt)*] $arity:literal $formula:ty, [$($value:expr)?]
    ) => {const _: () = {
        use $crate::dense::declare::{formulas, nested};

        $crate::dense::declare::owned_rule!();
        $crate::lanes::vectors::with_lanes!($name);

        #[allow(non_camel_case_types, clippy::type_complexity, clippy::multiple_bound_locations)]
        impl<$($shared)*> Rule<$owner> where $($common)* {
            #[inline(always)]
            #[track_caller]
            #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes, unused_variables)]
            pub fn sweep<'a, $($generics)* M: $crate::scalar::mode::Mode, $first: $crate::call::Role $(, $arg: $crate::call::Role)*>(
                self,
                site: $crate::call::Site<()>,
                tape: $crate::memory::Tape<M>,
                ($first, $($arg,)*): ($($first_ty)? $($first_fixed)?, $($($ty)? $($fixed)?,)*),
                inputs: nested!(inputs [$first $(: $first_ty)? $(= $first_fixed)?] $([$arg $(: $ty)? $(= $fixed)?])*),
            ) -> $crate::call::Swept<
                formulas!(@first $($result,)? ()),
                M,
                $crate::dense::Pulled<
                    $formula,
                    nested!(origins [$first $(: $first_ty)? $(= $first_fixed)?] $([$arg $(: $ty)? $(= $fixed)?])*),
                    <formulas!(@first $($result,)? $($first_ty)?) as $crate::tangent::Differentiable>::ShadowShape,
                    M,
                    $arity,
                >,
            >
            where
                $($first_ty: $crate::dense::Numbers<$real>,)?
                $($($ty: $crate::dense::Numbers<$real>,)?)*
                $($result: $crate::dense::Numbers<$real>,)?
                $($bounds)*
            {
                formulas!(@identify $takes site, $owner, $name);
                $crate::dense::forward_sweep!(tape, {
                    let args = nested!(values [$first $(: $first_ty)? $(= $first_fixed)?] $([$arg $(: $ty)? $(= $fixed)?])*);
                    let formula: $formula = formulas!(@value $($value)?);
                    let application = $crate::dense::Application::<_, _, $real, M, $arity>::new(tape, formula, args, inputs);
                    formulas!(@call application tape inputs $takes $owner, $name $first ($($arg),*) $($result)?)
                })
            }
        }

        formulas!(@register [$($shared)*] $owner, [$($common)*] $takes $name: Rule<$owner> = Rule(::core::marker::PhantomData));
    };};
    (@first $ty:ty $(, $($rest:ty)?)?) => { $ty };
    (@value) => { Default::default() };
    (@value $value:expr) => { $value };
    (@call $application:ident $tape:ident $inputs:ident New $owner:ty, $name:ident $first:ident ($($arg:ident),*) $result:ty) => {
        $application.gives::<$result>(<$owner>::$name($first $(, $arg)*))
    };
    (@call $application:ident $tape:ident $inputs:ident ByMut $owner:ty, $name:ident $first:ident ($($arg:ident),*)) => {{
        let link = $inputs.0.or_constant($tape, &$first);
        $first.$name($($arg),*);
        $application.fills(&$first, link)
    }};
    (@call $application:ident $tape:ident $inputs:ident $takes:ident $owner:ty, $name:ident $first:ident ($($arg:ident),*) $result:ty) => {
        $application.gives::<$result>($first.$name($($arg),*))
    };
    (@register $shared:tt $owner:ty, $common:tt $takes:ident $name:ident) => {
        $crate::dense::declare::formulas!(@register $shared $owner, $common $takes $name: Rule = Rule::Rule);
    };
    (@register $shared:tt $owner:ty, $common:tt New $($rest:tt)*) => {
        $crate::dense::declare::formulas!(@register $shared $owner, $common ByRef $($rest)*);
    };
    (@register $shared:tt $owner:ty, $common:tt OfTrait $($rest:tt)*) => {
        $crate::dense::declare::formulas!(@at FromStd $shared $owner, $common ByValue $($rest)*);
        $crate::dense::declare::formulas!(@scope $shared $owner, $common);
    };
    (@scope [$($shared:tt)*] $owner:ty, [$($common:tt)*]) => {
        impl<$($shared)*> Rule<$owner> where $($common)* {
            pub fn __rlx_opaque(&self, _: &$owner) -> (impl Trait, $crate::call::Settled<$crate::call::NoMore>) {
                $crate::call::anything::<($owner, _)>()
            }
        }
    };
    (@identify OfTrait $site:ident, $owner:ty, $name:ident) => { $site.expect(&<$owner as Trait>::$name) };
    (@identify $($inherent:tt)*) => {};
    (@register $($rest:tt)*) => { $crate::dense::declare::formulas!(@at Inherent $($rest)*); };
    (@at $level:ident [$($shared:tt)*] $owner:ty, [$($common:tt)*] $takes:ident $name:ident: $rule:ty = $value:expr) => {
        impl<$($shared)*> $crate::call::Method<
            { $crate::key::key(stringify!($name)) }, $crate::call::$level, $rule, $crate::call::$takes, $owner,
        > for () where $($common)* {
            const RULE: $rule = $value;
        }
    };
}

/// The list of a written rule's inputs, as a type or as a pattern.
macro_rules! inputs {
    ($form:tt) => { () };
    (type [$ty:ty] $($rest:tt)*) => { $crate::dense::declare::inputs!(@ $crate::shadow::Fixed, $($rest)*) };
    (type [$ty:ty => $input:tt] $($rest:tt)*) => {
        $crate::dense::declare::inputs!(@ $crate::tangent::ShadowOf<$ty, M>, $($rest)*)
    };
    (type [$ty:ty as $input:tt] $($rest:tt)*) => { $crate::dense::declare::inputs!(@ $crate::call::Callback<M>, $($rest)*) };
    (@ $shadow:ty, $($rest:tt)*) => {
        ($crate::call::Input<impl $crate::call::Role, $shadow>, $crate::dense::declare::inputs!(type $($rest)*))
    };
    (let [] $($rest:tt)*) => { (_, $crate::dense::declare::inputs!(let $($rest)*)) };
    (let [$input:tt] $($rest:tt)*) => { ($input, $crate::dense::declare::inputs!(let $($rest)*)) };
}

/// Rules that are written out, as for std's methods. Each has a scope of its own, so that types can share a name.
///
/// A closure is written `name: Type as callback`. A method that is called with generic arguments lists them after the
/// name that takes so many, as in `, given1[To]`. They are not needed, since the original call settles the result.
macro_rules! written {
    (
        impl $shared:tt for $owner:ty, where $common:tt, |$tape:tt|
        $(
            $takes:ident fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $result:ty, $back:ty
            $(, $given:ident $arguments:tt)? $(where [$($bounds:tt)*])? $body:block
        )*
    ) => {$(
        $crate::dense::declare::written!(
            @ $shared $owner, $common $tape $takes $name [$($($generics)*,)?] ($($parameters)*) $result, $back,
            [$($given $arguments)?] [$($($bounds)*)?] $body
        );
    )*};
    (
        @ [$($shared:tt)*] $owner:ty, [$($common:tt)*] $tape:tt $takes:ident $name:ident [$($generics:tt)*]
        ($($arg:ident: $ty:ty $(=> $input:tt)? $(as $callback:tt)?),*) $result:ty, $back:ty,
        [$($given:ident [$($arguments:tt)*])?] [$($bounds:tt)*] $body:block
    ) => {const _: () = {
        $crate::dense::declare::owned_rule!();

        #[allow(clippy::type_complexity, clippy::multiple_bound_locations)]
        impl<$($shared)*> Rule<$owner> where $($common)* {
            $(#[allow(clippy::extra_unused_type_parameters)]
            pub fn $given<$($arguments)*>(self, site: $crate::call::Site<()>) -> $crate::call::Site<()> {
                site
            })?

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes, unused_mut, unused_variables)]
            pub fn sweep<'a, $($generics)* M: $crate::scalar::mode::Mode>(
                self,
                _: $crate::call::Site<()>,
                $tape: $crate::memory::Tape<M>,
                ($(mut $arg,)*): ($($ty,)*),
                $crate::dense::declare::inputs!(let $([$($input)? $($callback)?])*):
                    $crate::dense::declare::inputs!(type $([$ty $(=> $input)? $(as $callback)?])*),
            ) -> $crate::call::Swept<$result, M, $back>
            where $($bounds)*
            $body
        }

        $crate::dense::declare::formulas!(
            @register [$($shared)*] $owner, [$($common)*] $takes $name: Rule<$owner> = Rule(::core::marker::PhantomData)
        );
    };};
}

/// The type of a rule. It names its owner, so that a call settles the arguments which `Owner::name` leaves open.
macro_rules! owned_rule {
    () => {
        pub struct Rule<Owner: ?Sized>(::core::marker::PhantomData<fn(&Owner)>);

        impl<Owner: ?Sized> Clone for Rule<Owner> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<Owner: ?Sized> Copy for Rule<Owner> {}
    };
}

/// Rules for methods whose answer holds no number. So their other arguments, reals too, need no derivative.
macro_rules! queries {
    (
        impl $shared:tt for $owner:ty, where $common:tt;
        $($takes:ident $name:ident $([$($generics:tt)*])? ($($arg:ident: $ty:ty),*) -> $result:ty $(where [$($bounds:tt)*])?;)*
    ) => {
        $crate::dense::declare::written! {
            impl $shared for $owner, where $common, |_|
            $($takes fn $name $([$($generics)*])? (it: $crate::dense::declare::queries!(@ $takes 'a $owner) => _ $(, $arg: $ty => _)*)
                -> $result, $crate::call::NoBack
            where [
                $crate::dense::declare::queries!(@ $takes 'a $owner): $crate::tangent::Differentiable,
                $($ty: $crate::tangent::Differentiable,)*
                $($($bounds)*)?
            ] {
                $crate::library::declare::answer(it.$name($($arg),*))
            })*
        }
    };
    (@ ByRef $lifetime:lifetime $owner:ty) => { &$lifetime $owner };
    (@ ByValue $lifetime:lifetime $owner:ty) => { $owner };
}

/// Rules for methods that give the same table in another precision, from rows of `name: Owner => Result`.
macro_rules! casts {
    ($(
        $name:ident: [$($shared:tt)*] $owner:ty, of $from:ty $([$($generics:tt)*])? => $result:ty, of $to:ty
        $(where [$($bounds:tt)*])?;
    )*) => {$(
        $crate::dense::declare::written! {
            impl [$($shared)*] for $owner, where [], |tape|
            ByValue fn $name $([$($generics)*])? (it: $owner => input) -> $result,
                $crate::dense::Cast<$crate::dense::ShapeOf<$owner>, $crate::dense::ShapeOf<$result>, M>, given1[Given]
            where [$owner: $crate::dense::Numbers<$from>, $result: $crate::dense::Numbers<$to>, $($($bounds)*)?] {
                $crate::dense::cast::<$owner, $result, $from, $to, M>(tape, (it, input.shadow), |it| it.$name())
            }
        }
    )*};
}

/// Offers a crate's free functions as those of a type `Functions`, so that rows can give them rules. Each has its
/// signature, and then one instance of that.
macro_rules! free_functions {
    ($(
        $name:ident [$($generics:tt)*] ($($arg:ident: $ty:ty),*) -> $result:ty $(where [$($bounds:tt)*])?
            $(, as $arguments:ty => $sample:ty)?;
    )*) => {
        /// Has the crate's free functions.
        pub struct Functions;

        $(
            impl Functions {
                #[inline(always)]
                fn $name<$($generics)*>($($arg: $ty),*) -> $result $(where $($bounds)*)? {
                    $name($($arg),*)
                }
            }

            impl $crate::library::known::Sample<{ $crate::key::key(stringify!($name)) }> for Functions {
                type Arguments = $crate::dense::declare::formulas!(@first $($arguments,)? ($($ty,)*));
                type Result = $crate::dense::declare::formulas!(@first $($sample,)? $result);
            }
        )*
    };
}

pub(crate) use {casts, formulas, free_functions, inputs, nested, owned_rule, queries, written};
