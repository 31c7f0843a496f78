//! nalgebra. Both versions have the same tables, so the operations run on one and the programs on both.

mod geometry;
mod matrices;
mod shared_operands;

#[path = "."]
mod version_0_34 {
    use nalgebra_0_34 as nalgebra;

    mod programs;
}

#[path = "."]
#[allow(clippy::duplicate_mod)]
mod version_0_35 {
    use nalgebra_0_35 as nalgebra;

    mod programs;
}
