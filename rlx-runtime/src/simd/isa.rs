//! Instruction-set levels, and the choice of one for this process.

use core::sync::atomic::{AtomicU8, Ordering};

/// Declares a function that takes thirteen arguments and a job for them, and defines it if there is a body.
macro_rules! run_on {
    ($(#[$attribute:meta])* $name:ident $(= |$job:ident, $call:ident| $body:block)?) => {
        run_on!(@ [$(#[$attribute])*] $name [$($job $call $body)?] a A b B c C d D e E f F g G h H i I j J k K l L m M);
    };
    (@ [$($attribute:tt)*] $name:ident [] $($arg:ident $ty:ident)*) => {
        $($attribute)*
        #[allow(clippy::too_many_arguments)]
        unsafe fn $name<$($ty,)* R>($($arg: $ty,)* job: impl FnOnce($($ty),*) -> R) -> R;
    };
    (@ [$($attribute:tt)*] $name:ident [$job:ident $call:ident $body:block] $($arg:ident $ty:ident)*) => {
        $($attribute)*
        #[allow(clippy::too_many_arguments)]
        unsafe fn $name<$($ty,)* R>($($arg: $ty,)* $job: impl FnOnce($($ty),*) -> R) -> R {
            macro_rules! $call {
                ($function:expr) => { $function($($arg),*) };
                ($function:expr, $last:expr) => { $function($($arg,)* $last) };
            }
            $body
        }
    };
}

/// An instruction-set level, as a zero-sized type that generic code is compiled for.
pub trait Isa: Copy + 'static {
    /// The name shown to people.
    const NAME: &'static str;
    /// Whether code may use `VectorMath` and reorder sums.
    const VECTOR: bool;
    /// Whether `mul_add` is one instruction, not a library call. Always `false` without `std`, where stable Rust has
    /// only the library call.
    const FMA: bool;
    /// The width of its vectors, as far as code may rely on it.
    const BITS: usize = 128;
    /// Whether nearly all processors have a wider level, so that its code should above all be quick to build.
    const IS_LAST_RESORT: bool = false;

    /// Whether this processor has the level: detected with `std`, taken from the build's target features without.
    fn is_supported() -> bool;

    /// Calls `job` in a function compiled for this level. Only inlined code gets the level's instructions, so mark
    /// the closure and what it calls `#[inline(always)]`.
    ///
    /// # Safety
    ///
    /// [`Self::is_supported`] must return `true`.
    #[inline(always)]
    unsafe fn run<R>(job: impl FnOnce() -> R) -> R {
        // SAFETY: the contract is the same.
        unsafe {
            Self::run_on(
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                (),
                #[inline(always)]
                |_, _, _, _, _, _, _, _, _, _, _, _, _| job(),
            )
        }
    }

    /// [`Isa::run`] in a function that is never inlined. Those of each level are in a unit of code generation of their
    /// own, since its type is in a module of its own, so rustc optimises them side by side.
    ///
    /// # Safety
    ///
    /// [`Self::is_supported`] must return `true`.
    unsafe fn run_apart<R>(job: impl FnOnce() -> R) -> R;

    run_on! {
        /// [`Isa::run`] for a job with arguments. As parameters of their own they travel in registers, and the
        /// optimiser knows that a `&mut` among them overlaps nothing else.
        ///
        /// # Safety
        ///
        /// [`Self::is_supported`] must return `true`.
        run_on
    }
}

/// Defines a level that needs nothing beyond the build's own target features.
macro_rules! baseline_level {
    ($(#[$doc:meta])* $level:ident, $name:literal, vector: $vector:expr, fma: $fma:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $level;

        impl Isa for $level {
            const NAME: &'static str = $name;
            const VECTOR: bool = $vector;
            const FMA: bool = cfg!(feature = "std") && $fma;
            const IS_LAST_RESORT: bool =
                cfg!(all(feature = "std", not(debug_assertions), any(target_arch = "x86_64", target_arch = "aarch64")));

            #[inline(always)]
            fn is_supported() -> bool {
                true
            }

            #[inline(never)]
            unsafe fn run_apart<R>(job: impl FnOnce() -> R) -> R {
                job()
            }

            // Everything around this call is always inlined, so here the optimiser decides, and recursion ends.
            run_on!(#[inline] run_on = |job, call| { call!(job) });
        }
    };
}

/// Defines a level from one list of features, so that what is detected and what is enabled cannot differ.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! feature_level {
    ($(#[$doc:meta])* $module:ident::$level:ident, $name:literal, $bits:literal, $detect:ident, [$($feature:tt),+]) => {
        mod $module {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $level;
        }

        pub use $module::$level;

        impl Isa for $level {
            const NAME: &'static str = $name;
            const VECTOR: bool = true;
            const BITS: usize = $bits;
            const FMA: bool = cfg!(feature = "std");

            #[inline]
            fn is_supported() -> bool {
                #[cfg(feature = "std")]
                let found = [$(std::arch::$detect!($feature)),+];
                #[cfg(not(feature = "std"))]
                let found = [$(cfg!(target_feature = $feature)),+];
                !found.contains(&false)
            }

            #[inline(never)]
            $(#[target_feature(enable = $feature)])+
            unsafe fn run_apart<R>(job: impl FnOnce() -> R) -> R {
                job()
            }

            run_on!(#[inline] $(#[target_feature(enable = $feature)])+ run_on = |job, call| { call!(job) });
        }
    };
}

/// The instructions of the level `Base` with the standard library's functions, and sums that keep their order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact<Base = Portable>(Base);

impl<Base: Isa> Isa for Exact<Base> {
    const NAME: &'static str = Base::NAME;
    const VECTOR: bool = false;
    const FMA: bool = Base::FMA;
    const BITS: usize = Base::BITS;
    const IS_LAST_RESORT: bool = Base::IS_LAST_RESORT;

    #[inline(always)]
    fn is_supported() -> bool {
        Base::is_supported()
    }

    #[inline(always)]
    unsafe fn run_apart<R>(job: impl FnOnce() -> R) -> R {
        // SAFETY: both levels are supported together.
        unsafe { Base::run_apart(job) }
    }

    run_on!(
        #[inline(always)]
        run_on = |job, call| {
            // SAFETY: both levels are supported together.
            unsafe { call!(Base::run_on, job) }
        }
    );
}

baseline_level! {
    /// Vector math with the target features of the build.
    Portable, "portable",
    vector: true,
    fma: cfg!(any(target_feature = "fma", all(target_arch = "aarch64", target_feature = "neon")))
}

#[cfg(target_arch = "x86_64")]
feature_level! {
    /// 256-bit vectors: AVX2, FMA, BMI1 and BMI2.
    avx2::Avx2, "AVX2", 256, is_x86_feature_detected, ["avx2", "fma", "bmi1", "bmi2"]
}

#[cfg(target_arch = "x86_64")]
feature_level! {
    /// 512-bit vectors: AVX-512 F, DQ, VL and BW, on top of [`Avx2`].
    avx512::Avx512, "AVX-512", 512, is_x86_feature_detected,
    ["avx512f", "avx512dq", "avx512vl", "avx512bw", "avx2", "fma", "bmi1", "bmi2"]
}

#[cfg(target_arch = "aarch64")]
feature_level! {
    /// 128-bit NEON vectors.
    neon::Neon, "NEON", 128, is_aarch64_feature_detected, ["neon"]
}

/// The widest level of this architecture.
#[cfg(target_arch = "x86_64")]
pub type Widest = Avx512;
/// The level to try when [`Widest`] is not supported.
#[cfg(target_arch = "x86_64")]
pub type Wide = Avx2;

/// The widest level of this architecture.
#[cfg(target_arch = "aarch64")]
pub type Widest = Neon;
/// The level to try when [`Widest`] is not supported.
#[cfg(target_arch = "aarch64")]
pub type Wide = Neon;

/// The widest level of this architecture.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type Widest = Portable;
/// The level to try when [`Widest`] is not supported.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type Wide = Portable;

/// Names one of the types [`Widest`], [`Wide`] and [`Portable`] at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The type [`Widest`].
    Widest = 1,
    /// The type [`Wide`].
    Wide,
    /// The type [`Portable`].
    Portable,
}

/// The discriminant of the chosen level, or 0 before the choice. Threads that race to choose store the same value.
static CHOSEN: AtomicU8 = AtomicU8::new(0);

/// The widest level that the processor supports and `RLX_AD_ISA` allows. The type it names always satisfies
/// `Isa::is_supported`, so it is sound to call `Isa::run` on that type.
///
/// With `std`, the first call reads the environment variable `RLX_AD_ISA`: `avx512`, `neon`, `avx2` or `portable`.
///
/// # Panics
///
/// If `RLX_AD_ISA` holds any other non-empty value.
#[inline]
pub fn level() -> Level {
    match CHOSEN.load(Ordering::Relaxed) {
        1 => Level::Widest,
        2 => Level::Wide,
        3 => Level::Portable,
        _ => choose(),
    }
}

/// The name of the instruction set that [`level`] chose: `"AVX-512"`, `"AVX2"`, `"NEON"` or `"portable"`.
///
/// # Panics
///
/// Like [`level`], if `RLX_AD_ISA` holds an unknown value.
pub fn instruction_set() -> &'static str {
    match level() {
        Level::Widest => Widest::NAME,
        Level::Wide => Wide::NAME,
        Level::Portable => Portable::NAME,
    }
}

#[cold]
fn choose() -> Level {
    #[cfg(feature = "std")]
    let cap = parse_cap(&std::env::var_os("RLX_AD_ISA").unwrap_or_default().to_string_lossy());
    #[cfg(not(feature = "std"))]
    let cap = Level::Widest;

    let level = widest_supported(cap);
    CHOSEN.store(level as u8, Ordering::Relaxed);
    level
}

fn widest_supported(cap: Level) -> Level {
    match cap {
        Level::Widest if Widest::is_supported() => Level::Widest,
        Level::Widest | Level::Wide if Wide::is_supported() => Level::Wide,
        _ => Level::Portable,
    }
}

/// Every name is accepted on every architecture, so that one setting can serve a mixed fleet.
#[cfg(any(feature = "std", test))]
fn parse_cap(value: &str) -> Level {
    match value.to_ascii_lowercase().as_str() {
        "" | "avx512" | "neon" => Level::Widest,
        "avx2" => Level::Wide,
        "portable" => Level::Portable,
        _ => panic!("RLX_AD_ISA is {value:?}, but must be one of avx512, avx2, neon and portable, or unset"),
    }
}

/// Makes the function around it align its frame. Otherwise that spills vectors to places that split cache lines.
#[inline(always)]
pub(crate) fn align_frame() {
    #[repr(align(64))]
    struct CacheLine {
        _byte: u8,
    }

    core::hint::black_box(&core::mem::MaybeUninit::<CacheLine>::uninit());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_supported(level: Level) -> bool {
        match level {
            Level::Widest => Widest::is_supported(),
            Level::Wide => Wide::is_supported(),
            Level::Portable => Portable::is_supported(),
        }
    }

    #[test]
    fn the_cached_level_is_the_chosen_one() {
        let chosen = choose();
        assert_eq!(level(), chosen);
        assert!(is_supported(chosen));
        assert!(["AVX-512", "AVX2", "NEON", "portable"].contains(&instruction_set()));
    }

    #[test]
    fn a_cap_gives_the_widest_supported_level_under_it() {
        let levels = [Level::Widest, Level::Wide, Level::Portable];
        for (name, first) in [("", 0), ("avx512", 0), ("neon", 0), ("avx2", 1), ("AVX2", 1), ("portable", 2)] {
            let expected = levels[first..].iter().copied().find(|&level| is_supported(level));
            assert_eq!(Some(widest_supported(parse_cap(name))), expected, "{name:?}");
        }
    }

    #[test]
    #[should_panic(expected = "RLX_AD_ISA is \"sse9\", but must be one of")]
    fn an_unknown_cap_panics() {
        parse_cap("sse9");
    }
}
