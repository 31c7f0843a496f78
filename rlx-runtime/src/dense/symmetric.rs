//! Functions of a symmetric matrix, for the matrices of any library.

use super::Pieces;
use super::formulas::spectral::{Spectral, Whole};
use super::pieces::{Call, Gave};
use crate::library::declare::functions;
use crate::scalar::cast;
use crate::tangent::{Differentiable, Floating};

/// A square matrix of nalgebra, for [`symmetric_function`].
pub trait SymmetricMatrix {
    /// The type of its entries.
    type Entry: Floating;
    /// A matrix of its size that owns them.
    type Owned;
    /// A vector of its length.
    type Values;

    /// The eigenvalues and eigenvectors of the symmetric matrix that has its lower triangle.
    #[doc(hidden)]
    fn spectrum(&self) -> (Self::Values, Self::Owned);
    /// The matrix with these eigenvectors, and with what `function` makes of the eigenvalues.
    #[doc(hidden)]
    fn composed(spectrum: &(Self::Values, Self::Owned), function: impl Fn(Self::Entry) -> Self::Entry) -> Self::Owned;
}

/// Applies `function` to each eigenvalue of a symmetric matrix, of which it reads the lower triangle.
///
/// Unlike the same product of eigenvectors, it has derivatives of every order where eigenvalues repeat.
pub fn symmetric_function<X: SymmetricMatrix>(matrix: &X, function: Spectral) -> X::Owned {
    X::composed(&matrix.spectrum(), |value| cast(function.coefficient(0, cast(value))))
}

functions! {
    impl [X: SymmetricMatrix<Owned: Pieces<X::Entry>, Values: Differentiable> + Pieces<X::Entry>] |site, tape|

    fn symmetric_function(matrix: &X => input, function: Spectral) -> X::Owned, Gave<Whole<Spectral>, (), X::Owned, X::Entry, M, 3> {
        site.expect(&symmetric_function::<X>);
        let (spectrum, mut call) = (matrix.spectrum(), Call::new(tape));
        call.borrowed(matrix, input);
        call.constant(&spectrum.0);
        call.constant(&spectrum.1);
        call.gives(Whole(function), X::composed(&spectrum, |value| cast(function.coefficient(0, cast(value)))), ())
    }
}
