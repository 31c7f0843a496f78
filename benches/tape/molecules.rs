//! The Lennard-Jones energy.

use reverse::Var;

use super::constant;

pub fn objective<'t>(theta: &[Var<'t>], cutoff: &f64) -> Var<'t> {
    let atoms = theta.as_chunks::<3>().0;
    let mut energy = constant(theta, 0.0);
    for (i, a) in atoms.iter().enumerate() {
        for b in &atoms[..i] {
            let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
            let r2 = x * x + y * y + z * z;
            if r2.val < cutoff * cutoff {
                let inverse6 = r2.powi(-3);
                energy = energy + 4.0 * (inverse6 * inverse6 - inverse6);
            }
        }
    }
    energy
}
