//! The special functions of statistics, against a reference of high precision.

use approx::assert_relative_eq;
use rlx_ad::special::*;
use rlx_ad::{Order, differentiate};

#[differentiate(hessian)]
fn function(x: &[f64], which: usize) -> f64 {
    match which {
        0 => ln_normal_cdf(x[0]),
        1 => inverse_normal_cdf(x[0]),
        2 => log_add_exp(x[0], x[1]),
        3 => xlogy(x[0], x[1]),
        4 => ln_beta(x[0], x[1]),
        5 => digamma(x[0]),
        6 => incomplete_gamma(x[0], x[1]),
        _ => incomplete_beta(x[0], x[1], x[2]),
    }
}

#[differentiate(higher_order, wrt(own))]
fn of_one(own: f64, at: &[f64], position: usize, which: usize) -> f64 {
    let mut x = at.to_vec();
    x[position] = own;
    function(&x, which)
}

/// A function, a point, the value, and the first and the third derivative for each operand.
type Row = (usize, &'static [f64], f64, &'static [f64], &'static [f64]);

/// From mpmath, with 110 digits.
#[rustfmt::skip]
const REFERENCE: &[Row] = &[
    (0, &[-10000.0], -50000010.12927891, &[10000.000099999997], &[1.99999976000003e-12]),
    (0, &[-45.0], -1017.2260942419524, &[45.022200328343594], &[2.18186097385369e-05]),
    (0, &[-3.5], -8.366065308344092, &[3.7513912648576997], &[0.023500827274448546]),
    (0, &[0.3], -0.4814101615884812, &[0.6172208536127345], &[0.2514693129707456]),
    (0, &[9.0], -1.1285884059538405e-19, &[1.0279773571668915e-18], &[8.223818857335131e-17]),
    (1, &[1e-80], -18.991635878820208, &[5.250996964181843e+78], &[1.0458795621136767e+239]),
    (1, &[0.02], -2.053748910631823, &[20.653418018055984], &[83129.1067014875]),
    (1, &[0.5001], 0.00025066283008800747, &[2.506628353379053], &[15.749613409242873]),
    (1, &[0.9999], 3.7190164854557084, &[2526.222398425407], &[462087020665.35284]),
    (2, &[900.0, 900.0], 900.6931471805599, &[0.5, 0.5], &[0.0, 0.0]),
    (2, &[-3.0, 40.0], 40.0, &[2.1151310375910805e-19, 1.0], &[2.1151310375910805e-19, -2.1151310375910805e-19]),
    (3, &[0.0, 0.25], 0.0, &[-1.3862943611198906, 0.0], &[0.0, 0.0]),
    (3, &[2.5, 3.0], 2.746530721670274, &[1.0986122886681098, 0.8333333333333334], &[0.0, 0.18518518518518517]),
    (4, &[0.3, 4.5], 0.6682112897592726, &[-4.96337196292925, -0.07197681436958744], &[-75.21916274202015, -0.008182974615131887]),
    (4, &[1000000000.0, 0.5], -9.789267975423506, &[-5.00000000125e-10, -22.686775862967835], &[-1.00000000075e-27, -16.82879664423432]),
    (4, &[200000.0, 30000000.0], -1202797.4296981439, &[-5.017282320260716, -0.006644542829043856], &[-2.4999028557137736e-11, -1.4667973383244453e-17]),
    (5, &[0.01], -100.56088545786868, &[10001.621213528313], &[600000006.2510618]),
    (5, &[-2.4], 2.0903331670591916, &[10.570024863646124], &[283.5247351822411]),
    (5, &[300.0], 5.702114882064637, &[0.0033388950617146778], &[7.444526748513953e-08]),
    (6, &[2.5, 1.25], 0.2235049288766773, &[-0.2226634715441981, 0.3012039877803021], &[-0.031037652050447305, -0.27710766875787796]),
    (6, &[3.0, 8.0], 0.986246032255997, &[-0.017791335986496484, 0.01073480409288038], &[-0.011613241085026933, 0.005702864674342702]),
    (6, &[1.0, 1e-09], 9.999999995e-10, &[-2.1146050161721856e-08, 0.999999999], &[-9.414253781516374e-06, 0.999999999]),
    (6, &[40.0, 2.0], 1.9171583415942736e-37, &[-5.769546756218028e-37, 3.647504112796564e-36], &[-5.1825309942474656e-36, 1.2127951175048576e-33]),
    (6, &[2.0, 90.0], 1.0, &[-3.048339000299464e-37, 7.374611361591464e-38], &[-4.535093131012501e-36, 7.210731109111653e-38]),
    (6, &[5000.0, 5100.0], 0.9206711189223811, &[-0.002082263752376242, 0.002061713301741033], &[-4.0011445454202275e-07, 4.123426603482065e-07]),
    (7, &[2.0, 3.5, 0.3], 0.4117025023425648, &[-0.2571573213147395, 0.12373866026590587, 1.9370771264330184], &[0.02204687409816095, -0.006163152129313455, -31.296314117540266]),
    (7, &[2.0, 3.0, 0.9], 0.9963, &[-0.0037206817498923414, 0.007619564844077965, 0.10799999999999996], &[-0.00035364346922066856, 0.030854739850623487, 16.8]),
    (7, &[0.5, 200.0, 1e-06], 0.01594666298287266, &[-0.13640409647655846, 3.99111753494273e-05, 7972.2737516231355], &[-9.586626670916395, 7.503993310345017e-10, 5980792111904568.0]),
    (7, &[300.0, 500.0, 0.36], 0.19080907125558652, &[-0.012610855017731348, 0.007325003130298491, 16.07417448090276], &[3.925644579961083e-06, -1.7852661789960468e-06, -15074.383463505677]),
    (7, &[60.0, 2.0, 0.01], 6.040000000000008e-119, &[-2.7716227923368106e-118, 2.2265729822009403e-118, 3.6234000000000043e-115], &[-5.83595362522477e-117, 2.6302328562165553e-117, 1.2394956000000014e-107]),
];

#[test]
fn values_and_derivatives_match_the_reference() {
    for &(which, at, value, first, third) in REFERENCE {
        println!("function {which} at {at:?}");
        assert_relative_eq!(function(at, which), value, epsilon = 0.0, max_relative = 1e-12);
        assert_relative_eq!(&grad_function(at, which)[..], first, epsilon = 0.0, max_relative = 1e-11);
        let hessian = hessian_function(at, which);
        for (position, &own) in at.iter().enumerate() {
            let second = nth_grad_of_one(own, at, position, which, Order::<2>);
            assert_relative_eq!(hessian[(position, position)], second, epsilon = 0.0, max_relative = 1e-9);
            let by_series = nth_grad_of_one(own, at, position, which, Order::<3>);
            assert_relative_eq!(by_series, third[position], epsilon = 0.0, max_relative = 1e-8);
        }
    }
}

#[test]
fn the_ends_of_the_domains() {
    let infinity = f64::INFINITY;
    assert_eq!([inverse_normal_cdf(0.0), inverse_normal_cdf(0.5), inverse_normal_cdf(1.0)], [-infinity, 0.0, infinity]);
    assert_eq!(
        [ln_normal_cdf(-infinity), ln_normal_cdf(infinity), log_add_exp(-infinity, -infinity)],
        [-infinity, 0.0, -infinity]
    );
    assert_eq!(grad_function(&[-infinity, 2.0], 2), [0.0, 1.0]);
    assert_eq!((xlogy(0.0, 0.0), grad_function(&[0.0, 0.0], 3)), (0.0, vec![-infinity, 0.0]));
    assert_eq!((incomplete_gamma(1.0, 0.0), grad_function(&[1.0, 0.0], 6)), (0.0, vec![0.0, 1.0]));
    assert_eq!((incomplete_beta(2.0, 3.0, 1.0), grad_function(&[2.0, 3.0, 1.0], 7)), (1.0, vec![0.0; 3]));
    for outside in [
        inverse_normal_cdf(1.5),
        incomplete_gamma(-1.0, 1.0),
        incomplete_beta(1.0, 1.0, 1.5),
        log_add_exp(f64::NAN, 0.0),
    ] {
        assert!(outside.is_nan());
    }
}

#[differentiate(wrt(x), explain)]
fn likelihood(x: &[f64], data: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..data.len() {
        total += ln_normal_cdf(x[0] * data[i]) + log_add_exp(x[1], data[i]) + incomplete_beta(x[0], x[1], data[i]);
    }
    total
}

#[test]
fn a_long_sum_is_that_of_its_terms() {
    assert!(explain_likelihood().contains("tries lanes"));
    let (x, data) = ([1.5, 2.5], Vec::from_iter((1..100).map(|i| f64::from(i) / 100.0)));
    let expected = [0, 1].map(|at| data.iter().map(|&point| grad_likelihood(&x, &[point])[at]).sum::<f64>());
    assert_relative_eq!(&grad_likelihood(&x, &data)[..], &expected[..], max_relative = 1e-13);
}
