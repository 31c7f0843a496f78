//! The usual force loop: each pair adds its energy and two opposite forces.

pub fn write_grad(theta: &[f64], cutoff: &f64, gradient: &mut [f64], _: &mut Vec<f64>) -> f64 {
    let (atoms, slopes) = (theta.as_chunks::<3>().0, gradient.as_chunks_mut::<3>().0);
    let mut energy = 0.0;
    for (i, atom) in atoms.iter().enumerate() {
        let mut own = [0.0; 3];
        for (other, slope) in atoms[..i].iter().zip(&mut *slopes) {
            let offset = [atom[0] - other[0], atom[1] - other[1], atom[2] - other[2]];
            let r2 = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
            if r2 < cutoff * cutoff {
                let inverse2 = 1.0 / r2;
                let inverse6 = inverse2 * inverse2 * inverse2;
                energy += inverse6 * (inverse6 - 1.0);
                let factor = (24.0 - 48.0 * inverse6) * inverse6 * inverse2;
                for axis in 0..3 {
                    own[axis] += factor * offset[axis];
                    slope[axis] -= factor * offset[axis];
                }
            }
        }
        slopes[i] = own;
    }
    4.0 * energy
}
