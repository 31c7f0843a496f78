//! Follows a front of the Nagumo equation with diffsol's BDF method, which gets a sparse Jacobian.
//!
//! The argument is the number of cells. The stiffness grows with its square.

use std::cell::RefCell;
use std::f64::consts::SQRT_2;

use anyhow::ensure;
use diffsol::{ConstantOp, NonLinearOp, NonLinearOpJacobian, Op, UnitCallable};
use diffsol::{FaerContext, FaerSparseLU, FaerSparseMat, FaerVec, Matrix, Vector};
use diffsol::{OdeBuilder, OdeEquations, OdeEquationsRef, OdeSolverMethod};
use faer::sparse::{SparseColMat, SymbolicSparseColMat};
use rlx_ad::{SparseMatrix, differentiate};

const LENGTH: f64 = 50.0;
const THRESHOLD: f64 = 0.2;
const END: f64 = 10.0;

#[differentiate(jacobian, sparse)]
fn change(u: &[f64]) -> Vec<f64> {
    let (last, spacing) = (u.len() - 1, LENGTH / u.len() as f64);
    let diffusion = |i: usize| (u[i.saturating_sub(1)] - 2.0 * u[i] + u[last.min(i + 1)]) / (spacing * spacing);
    (0..=last).map(|i| diffusion(i) + u[i] * (1.0 - u[i]) * (u[i] - THRESHOLD)).collect()
}

/// The exact solution on an endless line.
fn front(cells: usize, time: f64) -> Vec<f64> {
    let centre = 0.45 * LENGTH + time * (1.0 - 2.0 * THRESHOLD) / SQRT_2;
    let place = |cell: usize| (cell as f64 + 0.5) * LENGTH / cells as f64;
    (0..cells).map(|cell| 1.0 / (1.0 + ((place(cell) - centre) / SQRT_2).exp())).collect()
}

type State = FaerVec<f64>;
type Sparse = FaerSparseMat<f64>;

struct Nagumo {
    cells: usize,
    jacobian: RefCell<SparseMatrix>,
    context: FaerContext,
}

impl Nagumo {
    fn state(&self, numbers: Vec<f64>) -> State {
        State::from_vec(numbers, self.context)
    }
}

impl NonLinearOp for Nagumo {
    fn call_inplace(&self, u: &State, _time: f64, result: &mut State) {
        *result = self.state(change(&u.clone_as_vec()));
    }
}

impl NonLinearOpJacobian for Nagumo {
    fn jac_mul_inplace(&self, u: &State, _time: f64, tangent: &State, result: &mut State) {
        *result = self.state(jvp_change(&u.clone_as_vec(), &tangent.clone_as_vec()).1);
    }

    fn jacobian_sparsity(&self) -> Option<SymbolicSparseColMat<usize>> {
        Some(SparseColMat::from(&*self.jacobian.borrow()).into_parts().0)
    }

    fn jacobian_inplace(&self, u: &State, _time: f64, result: &mut Sparse) {
        let mut jacobian = self.jacobian.borrow_mut();
        write_sparse_jacobian_change(&u.clone_as_vec(), &mut jacobian);
        result.inner_mut()[0].val_mut().copy_from_slice(jacobian.values());
    }
}

impl ConstantOp for Nagumo {
    fn call_inplace(&self, time: f64, result: &mut State) {
        *result = self.state(front(self.cells, time));
    }
}

impl Op for Nagumo {
    type T = f64;
    type V = State;
    type M = Sparse;
    type C = FaerContext;

    fn context(&self) -> &FaerContext {
        &self.context
    }

    fn nstates(&self) -> usize {
        self.cells
    }

    fn nout(&self) -> usize {
        self.cells
    }

    fn nparams(&self) -> usize {
        0
    }
}

impl<'a> OdeEquationsRef<'a> for Nagumo {
    type Rhs = &'a Self;
    type Init = &'a Self;
    type Mass = UnitCallable<Sparse>;
    type Root = UnitCallable<Sparse>;
    type Out = UnitCallable<Sparse>;
    type Reset = UnitCallable<Sparse>;
}

impl OdeEquations for Nagumo {
    fn rhs(&self) -> &Self {
        self
    }

    fn init(&self) -> &Self {
        self
    }

    fn mass(&self) -> Option<UnitCallable<Sparse>> {
        None
    }

    fn set_params(&mut self, _: &State) {}

    fn get_params(&self, _: &mut State) {}
}

fn main() -> anyhow::Result<()> {
    let cells = solvers::size(20_000, 400)?;
    let jacobian = sparse_jacobian_change(&front(cells, 0.0));
    println!("{cells} states, {} entries, {} colours", jacobian.nonzeros(), jacobian.colours());

    let equations = Nagumo { cells, jacobian: RefCell::new(jacobian), context: FaerContext::default() };
    let problem = OdeBuilder::<Sparse>::new().rtol(1e-7).atol([1e-8]).build_from_eqn(equations)?;
    let mut solver = problem.bdf::<FaerSparseLU<f64>>()?;
    let mut steps = 0;
    while solver.state().t < END {
        solver.step()?;
        steps += 1;
    }

    let found = solver.interpolate(END)?.clone_as_vec();
    let error = found.iter().zip(front(cells, END)).map(|(found, exact)| (found - exact).abs()).fold(0.0, f64::max);
    println!("{steps} steps, and an error of {error:.1e}");
    // With a wrong Jacobian, Newton's method would converge only for steps as short as an explicit method's.
    ensure!(
        error < 1e-5 + 0.02 * (LENGTH / cells as f64).powi(2) && steps < 300,
        "the front is not where it should be"
    );
    Ok(())
}
