//! Loads the gradients that `compare.py` has built with Enzyme.

use std::error::Error;
use std::ffi::c_void;
use std::path::Path;

use libloading::Library;

/// The signature of `write_grad` in `gradient.cpp`.
type WriteGrad = unsafe extern "C" fn(*const f64, usize, *const c_void, *mut f64) -> f64;

/// A workload's gradient, from one shared library.
pub struct Gradient<'a, D> {
    entry: WriteGrad,
    data: &'a D,
    /// Keeps the code loaded.
    _library: Library,
}

impl<D> Gradient<'_, D> {
    /// Overwrites `gradient`, and returns the value.
    pub fn write(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        assert_eq!(theta.len(), gradient.len());
        let data = std::ptr::from_ref(self.data).cast();
        // SAFETY: both slices have this length, and the caller of `load` vouches for the type of the data.
        unsafe { (self.entry)(theta.as_ptr(), theta.len(), data, gradient.as_mut_ptr()) }
    }
}

/// The gradient on `data` of each shared library in `folder`.
///
/// # Safety
///
/// The libraries must come from the workload that `data` belongs to, and from this version of rustc.
pub unsafe fn load<'a, D>(folder: &Path, data: &'a D) -> Result<Vec<Gradient<'a, D>>, Box<dyn Error>> {
    let mut gradients = Vec::new();
    for file in folder.read_dir()? {
        // SAFETY: these libraries have no initialisers.
        let library = unsafe { Library::new(file?.path()) }?;
        // SAFETY: the symbol has this signature.
        let entry = *unsafe { library.get::<WriteGrad>(b"write_grad") }?;
        gradients.push(Gradient { entry, data, _library: library });
    }
    Ok(gradients)
}
