//! The adjoint of a minor is known before its value, so one recursion does both sweeps.

fn minor(a: &[f64], size: usize, row: usize, columns: u32, adjoint: f64, gradient: &mut [f64]) -> f64 {
    if row + 1 == size {
        let at = row * size + columns.trailing_zeros() as usize;
        gradient[at] += adjoint;
        return a[at];
    }
    let (mut total, mut sign, mut left) = (0.0, 1.0, columns);
    while left != 0 {
        let column = left.trailing_zeros();
        left &= left - 1;
        let at = row * size + column as usize;
        let factor = sign * a[at];
        let rest = minor(a, size, row + 1, columns & !(1 << column), adjoint * factor, gradient);
        gradient[at] += adjoint * sign * rest;
        total += factor * rest;
        sign = -sign;
    }
    total
}

pub fn write_grad(theta: &[f64], size: &usize, gradient: &mut [f64], _: &mut Vec<f64>) -> f64 {
    gradient.fill(0.0);
    minor(theta, *size, 0, (1 << *size) - 1, 1.0, gradient)
}
