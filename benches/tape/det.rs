//! The determinant by expansion along rows.

use reverse::Var;

use super::constant;

fn minor<'t>(a: &[Var<'t>], size: usize, row: usize, columns: u32) -> Var<'t> {
    if row + 1 == size {
        return a[row * size + columns.trailing_zeros() as usize];
    }
    let (mut total, mut positive, mut left) = (constant(a, 0.0), true, columns);
    while left != 0 {
        let column = left.trailing_zeros();
        left &= left - 1;
        let term = a[row * size + column as usize] * minor(a, size, row + 1, columns & !(1 << column));
        total = if positive { total + term } else { total - term };
        positive = !positive;
    }
    total
}

pub fn objective<'t>(theta: &[Var<'t>], size: &usize) -> Var<'t> {
    minor(theta, *size, 0, (1 << *size) - 1)
}
