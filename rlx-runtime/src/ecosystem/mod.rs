//! The types of other crates: their tangents, and tables that give their operations a formula.

#[cfg(feature = "complex")]
pub(crate) mod complex;
#[cfg(feature = "glam-0_34")]
mod glam;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;

#[cfg(feature = "nalgebra-0_34")]
#[path = "nalgebra"]
mod nalgebra_0_34 {
    use ::nalgebra_0_34 as nalgebra;

    mod decompositions;
    mod geometry;
    mod matrices;
    mod strided;
    mod types;
    mod views;
}

#[cfg(feature = "nalgebra-0_35")]
#[path = "nalgebra"]
#[allow(clippy::duplicate_mod, reason = "the same tables serve both versions")]
mod nalgebra_0_35 {
    use ::nalgebra_0_35 as nalgebra;

    mod decompositions;
    mod geometry;
    mod matrices;
    mod strided;
    mod types;
    mod views;
}
