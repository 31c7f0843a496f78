//! The compile errors that users see. After changing one, run this with `TRYBUILD=overwrite` and read the diff.

#[test]
fn error_messages() {
    trybuild::TestCases::new().compile_fail("ui-tests/*.rs");
}

/// Whether a mode has its rules is known only once code is generated for it. A passing case makes trybuild go that far.
#[test]
fn errors_of_one_mode() {
    let cases = trybuild::TestCases::new();
    cases.pass("ui-tests/modes/available.rs");
    cases.compile_fail("ui-tests/modes/missing_*.rs");
}

/// These need a whole build. With a case that passes among them, trybuild makes one.
#[test]
fn errors_of_instantiation() {
    let cases = trybuild::TestCases::new();
    cases.pass("ui-tests/instantiated/unreached.rs");
    cases.compile_fail("ui-tests/instantiated/kernel*.rs");
}
