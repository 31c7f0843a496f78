//! The calls whose outcome the host does not know yet.
//!
//! An item that needs more stack or time than it was given halts the device: all later dispatches return at once. So
//! the buffers stay as that call found them, and the host runs it again with a larger budget, and then the later ones.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::sync::OnceLock;

use super::Error;
use super::call::{Call, Workspace};
use super::device::Device;
use super::status::{FIRST_REPORT, Report};

/// How a call ended. It has failed if one did whose results it used.
pub(super) type Outcome = Arc<OnceLock<Result<(), Error>>>;

/// The host waits rather than get further ahead than this.
const MOST_CALLS: usize = 256;
const MOST_STAGED_WORDS: usize = 64 << 20;
const STATUS_WORDS: usize = 4096;

pub(super) struct Queue {
    pending: Vec<Pending>,
    workspace: Workspace,
    /// The words of the status that pending calls have taken.
    reported: usize,
    /// The words that were uploaded since the device was last idle.
    staged: usize,
}

struct Pending {
    call: Call,
    /// Where its report starts.
    report: usize,
    sources: Vec<Outcome>,
    outcome: Outcome,
}

impl Pending {
    fn inherited(&self) -> Result<(), Error> {
        self.sources.iter().filter_map(|source| source.get().cloned()).collect()
    }

    fn end(&self, result: Result<(), Error>) {
        self.outcome.get_or_init(|| result);
    }
}

impl Queue {
    pub(super) fn new(device: &Device) -> Result<Queue, Error> {
        let workspace = Workspace::new(device.storage(STATUS_WORDS)?);
        Ok(Queue { pending: Vec::new(), workspace, reported: FIRST_REPORT, staged: 0 })
    }

    pub(super) fn dispatches(&self) -> u64 {
        self.workspace.dispatches
    }

    /// Starts `call`, which reads what `sources` wrote. An error is also its `outcome`.
    pub(super) fn push(
        &mut self,
        device: &Device,
        call: Call,
        sources: Vec<Outcome>,
        outcome: Outcome,
    ) -> Result<(), Error> {
        let pending = Pending { call, report: 0, sources, outcome };
        if self.pending.len() == MOST_CALLS || self.reported + pending.call.kernel.report_len() > STATUS_WORDS {
            self.finish(device).inspect_err(|error| pending.end(Err(error.clone())))?;
        }
        self.start(device, pending)
    }

    fn start(&mut self, device: &Device, mut pending: Pending) -> Result<(), Error> {
        pending.report = self.reported;
        let reported = self.reported + pending.call.kernel.report_len();
        let started = pending.inherited().and_then(|()| {
            if reported > STATUS_WORDS {
                return Err(Error::Unsupported("this kernel can fail in too many ways".into()));
            }
            self.reported = reported;
            device.guarded(|| pending.call.submit(device, &mut self.workspace, pending.report))
        });
        if let Err(error) = &started {
            self.workspace.release();
            pending.end(Err(error.clone()));
        }
        // A call that failed half way may still halt the device.
        if self.reported == reported {
            self.pending.push(pending);
        }
        started
    }

    /// Overwrites `buffer` after the pending calls.
    pub(super) fn write(&mut self, device: &Device, buffer: &wgpu::Buffer, words: &[u32]) -> Result<(), Error> {
        // A call that runs again must find the old numbers.
        if self.workspace.may_halt || self.staged > MOST_STAGED_WORDS {
            self.finish(device)?;
        }
        self.staged += words.len();
        device.guarded(|| {
            device.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words));
            device.queue.submit([]);
            Ok(())
        })
    }

    /// Waits until the device is idle.
    pub(super) fn finish(&mut self, device: &Device) -> Result<(), Error> {
        self.settle(device);
        self.staged = 0;
        device.wait()
    }

    /// Gives every call its outcome. That takes no wait if none can fail.
    pub(super) fn settle(&mut self, device: &Device) {
        while !self.pending.is_empty() {
            let (status, pending) = (self.take_status(device), core::mem::take(&mut self.pending));
            match status {
                Ok(status) => self.judge(device, pending, &status),
                Err(error) => pending.iter().for_each(|pending| pending.end(Err(error.clone()))),
            }
        }
    }

    fn take_status(&mut self, device: &Device) -> Result<Vec<u32>, Error> {
        let words = core::mem::replace(&mut self.reported, FIRST_REPORT);
        self.workspace.restart();
        if words == FIRST_REPORT {
            return Ok(Vec::new());
        }
        let status = &self.workspace.status;
        device.guarded(|| {
            let words = device.read(device.encoder(), status.slice(..4 * words as u64), <[u32]>::to_vec);
            let mut commands = device.encoder();
            commands.clear_buffer(status, 0, None);
            device.submit(commands);
            words
        })
    }

    /// Ends the calls that have run, and starts the others again.
    fn judge(&mut self, device: &Device, pending: Vec<Pending>, status: &[u32]) {
        let mut is_halted = false;
        for mut pending in pending {
            let len = pending.call.kernel.report_len();
            let report = (len > 0).then(|| Report(&status[pending.report..][..len]));
            let was_skipped = is_halted;
            is_halted |= report.as_ref().is_some_and(Report::is_outgrown);
            match (pending.inherited(), report) {
                _ if pending.outcome.get().is_some() => {}
                (Err(error), _) => pending.end(Err(error)),
                _ if was_skipped => drop(self.start(device, pending)),
                (_, None) => pending.end(Ok(())),
                (_, Some(report)) if report.is_cut_short() => {
                    pending.end(Err(Error::Fault(format!("`{}` stopped a long loop early", device.info.name))));
                }
                (_, Some(report)) if report.is_outgrown() => {
                    pending.call.grow(device, report.used());
                    drop(self.start(device, pending));
                }
                (_, Some(report)) => {
                    pending.call.kernel.learn(device, report.used());
                    pending.end(report.check(&pending.call.kernel.faults));
                }
            }
        }
    }
}
