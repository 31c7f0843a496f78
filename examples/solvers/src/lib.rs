//! What the examples share.

use anyhow::{Context, ensure};

/// The size of the problem: the program's argument, which has to be at least the `least`, or else the `usual` one.
pub fn size(usual: usize, least: usize) -> anyhow::Result<usize> {
    let Some(argument) = std::env::args().nth(1) else { return Ok(usual) };
    let size = argument.parse().with_context(|| format!("the argument `{argument}` is no size"))?;
    ensure!(size >= least, "the size has to be at least {least}");
    Ok(size)
}
