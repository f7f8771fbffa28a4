//! Working memory that threads borrow.

use std::sync::Mutex;

/// Working memory that outlives short jobs: at most one value for each thread.
pub struct Pool<W>(Mutex<Vec<W>>);

impl<W> Pool<W> {
    /// Runs `job` with a value that no other thread is using, or else with a `new` one.
    pub fn lend<T>(&self, new: impl FnOnce() -> W, job: impl FnOnce(&mut W) -> T) -> T {
        let idle = || self.0.lock().expect("no job runs under the lock");
        let spare = idle().pop();
        let mut worker = spare.unwrap_or_else(new);
        let result = job(&mut worker);
        idle().push(worker);
        result
    }

    pub(crate) fn of(workers: Vec<W>) -> Self {
        Self(Mutex::new(workers))
    }

    pub(crate) fn into_workers(self) -> Vec<W> {
        self.0.into_inner().expect("no job runs under the lock")
    }
}

impl<W> Default for Pool<W> {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}
