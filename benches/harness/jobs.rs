//! Measures the time and memory of jobs that are to be compared.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::{Options, Precision, heap};

const TURN: Duration = Duration::from_millis(20);
/// Calls are timed in batches of about this length, beside which reading the clock costs nothing.
const BATCH: Duration = Duration::from_micros(100);

struct Job<'a> {
    label: &'static str,
    call: Box<dyn FnMut() + 'a>,
}

impl Job<'_> {
    fn first_call_peak(&mut self) -> usize {
        rlx_ad::release_memory();
        heap::peak_during(&mut self.call)
    }

    /// The seconds for a call in the fastest batch. There are at least two, since the first finds the caches cold.
    fn take_turn(&mut self) -> f64 {
        let (turn, mut best, mut batches, mut calls) = (Instant::now(), f64::INFINITY, 0, 1);
        while batches < 2 || turn.elapsed() < TURN {
            let start = Instant::now();
            (0..calls).for_each(|_| (self.call)());
            let elapsed = start.elapsed();
            best = best.min(elapsed.as_secs_f64() / f64::from(calls));
            batches += 1;
            if elapsed < BATCH {
                calls *= 2;
            }
        }
        best
    }
}

/// The jobs of one row of a table. Several may have one label, and then the fastest counts.
#[derive(Default)]
pub struct Jobs<'a>(Vec<Job<'a>>);

impl<'a> Jobs<'a> {
    /// Adds a function of `theta`.
    pub fn add<T, R>(&mut self, label: &'static str, theta: &'a [T], mut call: impl FnMut(&[T]) -> R + 'a) {
        self.0.push(Job { label, call: Box::new(move || _ = black_box(call(black_box(theta)))) });
    }

    /// Adds a function of `theta` that fills a buffer as long as it. The buffer does not count as the job's memory.
    pub fn add_with_buffer<T: Precision, R>(
        &mut self,
        label: &'static str,
        theta: &'a [T],
        mut write: impl FnMut(&[T], &mut [T]) -> R + 'a,
    ) {
        let mut buffer = theta.to_vec();
        self.add(label, theta, move |theta| write(theta, black_box(&mut buffer)));
    }

    /// The jobs take turns, so that a slow spell of the machine hits them alike.
    pub fn measure(mut self, options: &Options) -> Figures {
        self.0.retain(|job| options.wants_job(job.label));
        assert!(!self.0.is_empty(), "`--only` names none of this row's jobs");
        let first_turn =
            |job: &mut Job| Figure { label: job.label, peak_bytes: job.first_call_peak(), seconds: job.take_turn() };
        let mut figures: Vec<Figure> = self.0.iter_mut().map(first_turn).collect();
        let start = Instant::now();
        while start.elapsed() < options.duration {
            for (figure, job) in figures.iter_mut().zip(&mut self.0) {
                figure.seconds = figure.seconds.min(job.take_turn());
            }
        }
        Figures(figures)
    }
}

struct Figure {
    label: &'static str,
    seconds: f64,
    peak_bytes: usize,
}

/// What was measured, by label. A job that was not timed gives `None`.
pub struct Figures(Vec<Figure>);

impl Figures {
    fn fastest(&self, label: &str) -> Option<&Figure> {
        self.0.iter().filter(|figure| figure.label == label).min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    /// The time of one call.
    pub fn microseconds(&self, label: &str) -> Option<f64> {
        Some(self.fastest(label)?.seconds * 1e6)
    }

    /// The time of `label` over that of `base`.
    pub fn ratio(&self, label: &str, base: &str) -> Option<f64> {
        Some(self.microseconds(label)? / self.microseconds(base)?)
    }

    /// The peak heap of a first call.
    pub fn peak_kib(&self, label: &str) -> Option<usize> {
        Some(self.fastest(label)?.peak_bytes.div_ceil(1024))
    }
}
