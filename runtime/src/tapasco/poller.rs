//! Lets one thread poll all the long jobs of a card, so that the others can sleep.
//!
//! libtapasco can only poll for an interrupt, and its C interface hides the descriptor on which a thread
//! could sleep. So one CPU core must poll, but one is enough. The thread that has waited longest does it,
//! since its own job is the likeliest to end next. When it leaves, it wakes the next one to take over.

use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::sync::lock;
use crate::{Error, OWN_POLLING_TIME};

/// Jobs are polled without a pause until each has run this long.
const SPIN_TIME: Duration = Duration::from_millis(100);

/// The pause between two polls after [`SPIN_TIME`]. It adds at most 0.2% to the measured wait.
const POLL_PAUSE: Duration = Duration::from_micros(100);

/// Asks once whether a job has ended.
type Poll = Box<dyn FnMut() -> Result<bool, Error> + Send>;

/// The threads that wait for the jobs of one card.
#[derive(Default)]
pub(super) struct Poller {
    /// The waiters in the order of their arrival. The first one polls.
    queue: Mutex<Vec<Arc<Waiter>>>,
}

impl Poller {
    /// Waits for the job that has run since `started`. Returns `false` if `deadline` comes first.
    ///
    /// `poll` says whether the job has ended. Any waiting thread may call it, but never two at once, and
    /// none after it has said yes, after it has failed, or after this function has returned.
    pub fn wait(
        &self,
        started: Instant,
        deadline: Instant,
        mut poll: impl FnMut() -> Result<bool, Error> + Send + 'static,
    ) -> Result<bool, Error> {
        while !poll()? {
            let now = Instant::now();
            if now >= deadline {
                return Ok(false);
            }
            if now - started >= OWN_POLLING_TIME {
                return self.join(started, Box::new(poll)).wait(deadline);
            }
            thread::yield_now();
        }
        Ok(true)
    }

    /// Puts the calling thread at the end of the queue.
    fn join(&self, started: Instant, poll: Poll) -> Place<'_> {
        let state = Mutex::new(JobState::Running(poll));
        let waiter = Arc::new(Waiter { thread: thread::current(), started, state });
        lock(&self.queue).push(Arc::clone(&waiter));
        Place { poller: self, waiter }
    }

    /// Polls every job once, and wakes the threads whose jobs have ended. Returns how long the youngest
    /// job has run.
    fn poll_all(&self) -> Duration {
        // The queue is not locked during the polls, so that threads can join and leave at once.
        let waiters = lock(&self.queue).clone();
        let mut youngest = Duration::MAX;
        for waiter in waiters {
            waiter.poll();
            youngest = youngest.min(waiter.started.elapsed());
        }
        youngest
    }
}

/// A thread, and the job for which it waits.
struct Waiter {
    thread: Thread,
    started: Instant,
    state: Mutex<JobState>,
}

enum JobState {
    Running(Poll),
    /// The job has ended, or polling it has failed.
    Ended(Result<(), Error>),
    /// The thread waits no longer, so nobody may poll its job.
    Left,
}

impl Waiter {
    fn poll(&self) {
        let mut state = lock(&self.state);
        let JobState::Running(poll) = &mut *state else { return };
        let result = match poll() {
            Ok(false) => return,
            Ok(true) => Ok(()),
            Err(error) => Err(error),
        };
        *state = JobState::Ended(result);
        drop(state);
        self.thread.unpark();
    }

    fn is_running(&self) -> bool {
        matches!(*lock(&self.state), JobState::Running(_))
    }

    /// Stops the polling of the job, and says whether it has ended. That is one step, because a poll
    /// consumes the interrupt: an end that went unreported would never be seen again.
    fn leave(&self) -> Result<bool, Error> {
        match std::mem::replace(&mut *lock(&self.state), JobState::Left) {
            JobState::Ended(result) => result.map(|()| true),
            JobState::Running(_) | JobState::Left => Ok(false),
        }
    }
}

/// One thread's place in the queue. Dropping it passes the polling on, also in a panic.
struct Place<'a> {
    poller: &'a Poller,
    waiter: Arc<Waiter>,
}

impl Place<'_> {
    fn wait(self, deadline: Instant) -> Result<bool, Error> {
        while self.waiter.is_running() {
            let Some(time_left) = deadline.checked_duration_since(Instant::now()) else {
                // The polling thread may not have had a CPU core, and that must not look like a hang.
                self.waiter.poll();
                break;
            };
            if self.is_first_of(&lock(&self.poller.queue)) {
                self.poll_and_pause();
            } else {
                thread::park_timeout(time_left);
            }
        }
        self.waiter.leave()
    }

    fn poll_and_pause(&self) {
        let youngest = self.poller.poll_all();
        if !self.waiter.is_running() {
            return;
        }
        if youngest < SPIN_TIME {
            thread::yield_now();
        } else {
            thread::sleep(POLL_PAUSE);
        }
    }

    fn is_first_of(&self, queue: &[Arc<Waiter>]) -> bool {
        queue.first().is_some_and(|first| Arc::ptr_eq(first, &self.waiter))
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        *lock(&self.waiter.state) = JobState::Left;
        let mut queue = lock(&self.poller.queue);
        let was_polling = self.is_first_of(&queue);
        queue.retain(|waiter| !Arc::ptr_eq(waiter, &self.waiter));
        if was_polling && let Some(next) = queue.first() {
            next.thread.unpark();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::thread::{JoinHandle, ThreadId};

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    /// What the polls of a job find, and which threads have made them.
    #[derive(Default)]
    struct Job {
        result: Option<Result<(), Error>>,
        panics: bool,
        polled_by: Vec<ThreadId>,
    }

    /// A thread that waits for a long job.
    struct Waiting {
        job: Arc<Mutex<Job>>,
        thread: JoinHandle<Result<bool, Error>>,
    }

    fn eventually(condition: impl Fn() -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !condition() {
            assert!(Instant::now() < deadline);
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn poll_of(job: &Arc<Mutex<Job>>) -> impl FnMut() -> Result<bool, Error> + use<> {
        let job = Arc::clone(job);
        move || {
            let mut job = lock(&job);
            assert!(!job.panics);
            job.polled_by.push(thread::current().id());
            // Like an interrupt, an end is seen only once.
            job.result.take().map_or(Ok(false), |result| result.map(|()| true))
        }
    }

    impl Waiting {
        /// Starts the thread, and returns when it is in the queue.
        fn start(poller: &Arc<Poller>) -> Self {
            let queued = lock(&poller.queue).len();
            let job = Arc::default();
            let poll = poll_of(&job);
            let shared = Arc::clone(poller);
            let thread = thread::spawn(move || {
                let now = Instant::now();
                // A thread that nobody wakes makes the test fail long before this deadline.
                shared.wait(now - OWN_POLLING_TIME, now + 10 * PATIENCE, poll)
            });
            eventually(|| lock(&poller.queue).len() > queued);
            Self { job, thread }
        }

        /// Returns the threads that make the next polls of the job.
        fn next_pollers(&self) -> HashSet<ThreadId> {
            lock(&self.job).polled_by.clear();
            eventually(|| lock(&self.job).polled_by.len() >= 10);
            lock(&self.job).polled_by.iter().copied().collect()
        }

        fn alone(&self) -> HashSet<ThreadId> {
            HashSet::from([self.thread.thread().id()])
        }

        fn end(self, result: Result<(), Error>) -> Result<bool, Error> {
            lock(&self.job).result = Some(result);
            eventually(|| self.thread.is_finished());
            self.thread.join().unwrap()
        }
    }

    #[test]
    fn only_the_thread_that_has_waited_longest_polls() {
        let poller = Arc::default();
        let [first, second, third] = [(); 3].map(|()| Waiting::start(&poller));
        for waiting in [&first, &second, &third] {
            assert_eq!(waiting.next_pollers(), first.alone());
        }
        assert_eq!(first.end(Ok(())), Ok(true));
        assert_eq!(third.next_pollers(), second.alone());
        assert_eq!(third.end(Ok(())), Ok(true));
        assert_eq!(second.end(Ok(())), Ok(true));
    }

    #[test]
    fn a_failed_poll_is_an_error_of_that_job_alone() {
        let poller = Arc::default();
        let [first, second] = [(); 2].map(|()| Waiting::start(&poller));
        let error = Error::Device("the poll has failed".into());
        assert_eq!(second.end(Err(error.clone())), Err(error));
        assert_eq!(first.end(Ok(())), Ok(true));
    }

    #[test]
    fn a_job_is_not_polled_after_its_deadline() {
        let poller = Arc::default();
        let first = Waiting::start(&poller);
        let job = Arc::default();
        let now = Instant::now();
        let deadline = now + Duration::from_millis(20);
        assert_eq!(poller.wait(now - OWN_POLLING_TIME, deadline, poll_of(&job)), Ok(false));

        // The end of the job is kept for the next wait, although the other thread goes on polling.
        lock(&job).result = Some(Ok(()));
        first.next_pollers();
        assert_eq!(poller.wait(now, now, poll_of(&job)), Ok(true));
        assert_eq!(first.end(Ok(())), Ok(true));
    }

    #[test]
    fn the_next_thread_takes_over_from_one_that_panics() {
        let poller = Arc::default();
        let [first, second] = [(); 2].map(|()| Waiting::start(&poller));
        lock(&first.job).panics = true;
        assert!(first.thread.join().is_err());
        assert_eq!(second.end(Ok(())), Ok(true));
    }
}
