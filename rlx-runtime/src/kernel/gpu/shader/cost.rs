//! A rough count of a program's work, in additions of `f32`.

use crate::kernel::ir::{Binary, Function, Op, Program, Target};

/// That of one pass through a block, without the loops in it.
pub(super) fn of_block(program: &Program, block: usize) -> usize {
    let each = program.blocks[block].iter().map(|&id| {
        let cost = match program[id].op {
            Op::Constant(_) | Op::Length(_) | Op::Exit => 0,
            Op::Function(Function::abs | Function::min | Function::max | Function::mul_add) => 2,
            Op::Binary(Binary::Div | Binary::Rem) | Op::Overflows(Binary::Mul) => 8,
            Op::Item { .. } | Op::Read(_) | Op::Store { .. } | Op::Push | Op::Pop => 16,
            Op::Function(_) | Op::Powi => 32,
            Op::Accumulate(_) => 128,
            _ => 1,
        };
        // Most adapters have few units for doubles.
        if Target::Gpu.words(program[id].ty) == 2 { 8 * cost } else { cost }
    });
    each.sum::<usize>().max(1)
}
