//! Calls to functions, methods and operators that another crate has annotated.

use upstream::{Spring, running_product, squared_softplus};

use crate::check::{digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3];

gradient_tests! {
    a_function_with_a_private_callee(x) {
        squared_softplus(x[0]) * upstream::squared_softplus(x[1] * x[2])
    }

    a_generic_function_that_mutates_a_slice(x) {
        let mut v = x.to_vec();
        running_product(&mut v);
        digest(&v)
    }

    methods_and_operators_of_a_type_with_private_fields(x) {
        (Spring::new(x[0]) + Spring::new(x[1] * x[1])).energy(x[2])
    }
}

#[test]
fn generated_functions_are_as_public_as_their_originals() {
    assert_eq!(upstream::grad_squared_softplus(0.0), std::f64::consts::LN_2);
    assert_eq!(Spring::new(3.0).grad_energy(2.0).1, 6.0);
}
