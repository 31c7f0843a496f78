//! The compile errors that users see. After changing one, run this with `TRYBUILD=overwrite` and read the diff.

#[test]
fn error_messages() {
    trybuild::TestCases::new().compile_fail("ui-tests/*.rs");
}

/// These show only once code is generated. A case that passes makes trybuild go that far.
#[test]
fn errors_of_a_whole_build() {
    let cases = trybuild::TestCases::new();
    cases.pass("ui-tests/modes/available.rs");
    cases.pass("ui-tests/instantiated/unreached.rs");
    cases.compile_fail("ui-tests/modes/missing_*.rs");
    cases.compile_fail("ui-tests/instantiated/kernel*.rs");
    cases.compile_fail("ui-tests/instantiated/solver.rs");
}
