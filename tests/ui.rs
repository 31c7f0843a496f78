//! The compile errors that users see. After changing one, run this with `TRYBUILD=overwrite` and read the diff.

#[test]
fn error_messages() {
    trybuild::TestCases::new().compile_fail("ui-tests/*.rs");
}
