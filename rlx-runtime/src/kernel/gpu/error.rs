//! What can go wrong on a device.

use alloc::string::String;
use core::fmt;

/// Why a call on a device failed. Each variant holds its whole message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no adapter, or it could not be opened.
    NoAdapter(String),
    /// The device cannot run this kernel, for instance because it has no `f64`.
    Unsupported(String),
    /// Lengths that do not agree, buffers of different devices, or an integer that is too large for a device.
    Arguments(String),
    /// A buffer, or what a loop saves, does not fit in the device's memory or limits.
    OutOfMemory(String),
    /// The device was reset or destroyed. Its buffers are gone.
    DeviceLost(String),
    /// The function would have panicked for an item, or the driver cut a loop short.
    Fault(String),
    /// wgpu or the driver rejected a shader or a command.
    Driver(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::NoAdapter(message)
        | Self::Unsupported(message)
        | Self::Arguments(message)
        | Self::OutOfMemory(message)
        | Self::DeviceLost(message)
        | Self::Fault(message)
        | Self::Driver(message)) = self;
        formatter.write_str(message)
    }
}

impl core::error::Error for Error {}
