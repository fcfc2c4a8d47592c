//! The compiler thread under `--predictable`. A job runs at once, but its result waits for the virtual time at which a
//! thread would have finished it.

use std::cmp::Reverse;
use std::time::Duration;

pub struct Timed<R> {
    pub priority: u64,
    pub submitted: Duration,
    pub takes: Duration,
    pub result: R,
}

pub struct VirtualThread<R> {
    /// Oldest first.
    waiting: Vec<Timed<R>>,
    /// When the last job that was taken ended.
    free_at: Duration,
}

impl<R> Default for VirtualThread<R> {
    fn default() -> Self {
        VirtualThread { waiting: Vec::new(), free_at: Duration::ZERO }
    }
}

impl<R> VirtualThread<R> {
    pub fn submit(&mut self, job: Timed<R>) {
        self.waiting.push(job);
    }

    /// Drops a job that has not started by `now`, and says whether that was so. Finished ones have been taken.
    pub fn withdraw(&mut self, now: Duration, is_it: impl Fn(&R) -> bool) -> bool {
        let running = self.next().filter(|&(_, start)| start <= now).map(|(index, _)| index);
        let index = self.waiting.iter().position(|job| is_it(&job.result)).filter(|&index| Some(index) != running);
        index.map(|index| self.waiting.remove(index)).is_some()
    }

    /// The job that the thread runs next, and when it starts. No later submission changes that.
    fn next(&self) -> Option<(usize, Duration)> {
        let start = self.free_at.max(self.waiting.first()?.submitted);
        let known = self.waiting.iter().take_while(|job| job.submitted <= start).enumerate();
        Some((known.min_by_key(|(_, job)| Reverse(job.priority))?.0, start))
    }

    pub fn has_finished(&self, now: impl FnOnce() -> Duration) -> bool {
        self.next().is_some_and(|(index, start)| start + self.waiting[index].takes <= now())
    }

    /// A result that is ready, and how long its job was queued.
    pub fn take_finished(&mut self, now: Duration) -> Option<(R, Duration)> {
        let (index, start) = self.next().filter(|_| self.has_finished(|| now))?;
        let job = self.waiting.remove(index);
        self.free_at = start + job.takes;
        Some((job.result, start - job.submitted))
    }

    /// When every job will have finished.
    pub fn idle_at(&self) -> Duration {
        self.waiting.iter().fold(self.free_at, |free_at, job| free_at.max(job.submitted) + job.takes)
    }
}
