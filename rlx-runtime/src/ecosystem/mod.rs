//! The types of other crates: their tangents, and tables that give their operations a formula.

#[cfg(feature = "complex")]
pub(crate) mod complex;
#[cfg(feature = "faer-0_24")]
mod faer;
#[cfg(feature = "glam-0_34")]
mod glam;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;

#[cfg(feature = "nalgebra-0_34")]
#[path = "nalgebra"]
mod nalgebra_0_34 {
    use ::nalgebra_0_34 as nalgebra;

    mod blas;
    #[cfg(feature = "std")]
    mod casts;
    mod closures;
    mod complex;
    mod constructors;
    mod decompositions;
    mod edits;
    pub mod functions;
    mod geometry;
    mod matrices;
    mod qr;
    mod spectra;
    mod storage;
    mod strided;
    mod transforms;
    mod types;
    mod views;
}

#[cfg(feature = "nalgebra-0_35")]
#[path = "nalgebra"]
#[allow(clippy::duplicate_mod, reason = "the same tables serve both versions")]
mod nalgebra_0_35 {
    use ::nalgebra_0_35 as nalgebra;

    mod blas;
    #[cfg(feature = "std")]
    mod casts;
    mod closures;
    mod complex;
    mod constructors;
    mod decompositions;
    mod edits;
    pub mod functions;
    mod geometry;
    mod matrices;
    mod qr;
    mod spectra;
    mod storage;
    mod strided;
    mod transforms;
    mod types;
    mod views;
}

/// What generated code names of the crates whose features are on.
pub(crate) mod known {
    #[cfg(feature = "glam-0_34")]
    pub use super::glam::functions as glam_0_34;
    #[cfg(feature = "nalgebra-0_34")]
    pub use super::nalgebra_0_34::functions as nalgebra_0_34;
    #[cfg(feature = "nalgebra-0_35")]
    pub use super::nalgebra_0_35::functions as nalgebra_0_35;
    #[cfg(feature = "ndarray-0_17")]
    pub use super::ndarray::{ArrayData, functions as ndarray_0_17, producers};
    #[cfg(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35"))]
    pub use crate::dense::table::MatrixStorage;
}
