//! Runs a stream of items on all instances of a PE.
//!
//! Each instance gets two worker threads. While one of them has the instance, the other fetches its
//! last batch and sends its next, so transfers and computing overlap. No worker waits for another's
//! transfer, so one batch can go in while another comes out. tokio's channels carry batches to the
//! workers and results back, so no async task ever blocks.

use std::sync::{Arc, Mutex};
use std::thread;

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::{mpsc, oneshot};

use crate::spec::PeSpec;
use crate::sync::lock;
use crate::{Cost, Error, Executor};

/// The threads that a [`Stage`] or a [`Pipeline`](crate::Pipeline) has for each PE instance.
pub const WORKERS_PER_INSTANCE: usize = 2;

/// The input is read this far ahead: a batch for each worker, and one that waits in the queue.
const BATCHES_IN_FLIGHT_PER_INSTANCE: usize = WORKERS_PER_INSTANCE + 1;

/// One batch of items on its way to a worker.
struct Task<I, O> {
    items: Vec<I>,
    reply_to: oneshot::Sender<Vec<Result<O, Error>>>,
}

/// Runs a stream of items of type `I` on all instances of a PE, and gives a stream of results of type `O`.
///
/// A [`Pipeline`](crate::Pipeline) is a stage for NIST calls. Use a stage itself for any other function
/// of a PE, such as a cipher. Dropping a stage waits for nothing, just as dropping a pipeline does.
pub struct Stage<I, O> {
    executor: Arc<Executor>,
    tasks: mpsc::Sender<Task<I, O>>,
    /// Nothing is sent on this channel. It closes when every worker has ended.
    workers_ended: mpsc::Receiver<()>,
    instances: usize,
}

impl<I: Send + 'static, O: Send + 'static> Stage<I, O> {
    /// Starts the worker threads for `pe`. It needs no tokio runtime.
    ///
    /// The workers call `work` with each batch of items. It runs them on the executor that it is given,
    /// and must return one result for each item, in their order. The [`Calling`](crate::Calling) of
    /// `executor` limits the size of a batch and the number of instances.
    pub fn new(
        executor: &Executor,
        pe: &PeSpec,
        work: impl Fn(&Executor, Vec<I>) -> Vec<Result<O, Error>> + Clone + Send + 'static,
    ) -> Result<Self, Error> {
        let calling = executor.calling();
        let mut instances = executor.device().instances(pe.id)?;
        if instances == 0 {
            return Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id });
        }
        if let Some(limit) = calling.instances {
            instances = instances.min(limit.get());
        }

        let executor = Arc::new(executor.with_calling(calling));
        let (tasks, queue) = mpsc::channel(instances);
        let queue = Arc::new(Mutex::new(queue));
        let (alive, workers_ended) = mpsc::channel(1);
        for _ in 0..WORKERS_PER_INSTANCE * instances {
            let worker = Worker {
                executor: Arc::clone(&executor),
                queue: Arc::clone(&queue),
                _alive: alive.clone(),
            };
            let work = work.clone();
            thread::Builder::new()
                .name(format!("{} pipeline", pe.name))
                .spawn(move || worker.serve(&work))
                .map_err(|error| Error::Device(format!("no thread for a pipeline: {error}")))?;
        }
        Ok(Self { executor, tasks, workers_ended, instances })
    }

    /// Returns how many PE instances the stage uses at once.
    pub fn instances(&self) -> usize {
        self.instances
    }

    /// Returns one result for each item, in their order.
    ///
    /// A batch is made of the items that are ready, so no item waits for later ones. `items` is read
    /// ahead of the results that have been taken by at most three batches for each instance.
    pub fn run(&self, items: impl Stream<Item = I>) -> impl Stream<Item = Result<O, Error>> {
        items
            .ready_chunks(self.executor.calling().batch())
            .map(|batch| self.submit(batch))
            .buffered(BATCHES_IN_FLIGHT_PER_INSTANCE * self.instances)
            .flat_map(stream::iter)
    }

    /// Waits for the workers to end, clears and frees the device memory, and returns what that took.
    pub async fn close(self) -> Result<Cost, Error> {
        let Self { executor, tasks, mut workers_ended, .. } = self;
        drop(tasks);
        workers_ended.recv().await;

        // Clearing blocks, so it gets a thread of its own.
        let (reply_to, reply) = oneshot::channel();
        let executor_to_clear = Arc::clone(&executor);
        let spawned = thread::Builder::new().spawn(move || {
            // Sending fails only if the caller has stopped waiting.
            let _ = reply_to.send(executor_to_clear.give_back());
        });
        match spawned {
            Ok(_) => reply.await.unwrap_or_else(|_| Err(thread_ended())),
            // Blocking the caller's task is better than leaving secrets on the card.
            Err(_) => executor.give_back(),
        }
    }

    /// Hands one batch to the workers, and waits for its results.
    async fn submit(&self, items: Vec<I>) -> Vec<Result<O, Error>> {
        let count = items.len();
        let (reply_to, reply) = oneshot::channel();
        // A task that cannot be sent is dropped here with its `reply_to`, so the wait below fails.
        drop(self.tasks.send(Task { items, reply_to }).await);
        match reply.await {
            Ok(results) => results,
            Err(_) => (0..count).map(|_| Err(thread_ended())).collect(),
        }
    }
}

/// What one worker thread owns.
struct Worker<I, O> {
    executor: Arc<Executor>,
    queue: Arc<Mutex<mpsc::Receiver<Task<I, O>>>>,
    /// This field is dropped last, and so tells [`Stage::close`] that the worker has let go of the executor.
    _alive: mpsc::Sender<()>,
}

impl<I, O> Worker<I, O> {
    /// Runs tasks until the stage is closed or dropped.
    fn serve(self, work: &impl Fn(&Executor, Vec<I>) -> Vec<Result<O, Error>>) {
        while let Some(Task { items, reply_to }) = self.next_task() {
            // The channel is closed if the stream of results has been dropped.
            if !reply_to.is_closed() {
                let _ = reply_to.send(work(&self.executor, items));
            }
        }
    }

    /// Waits for a task. The queue is unlocked again before the task runs.
    fn next_task(&self) -> Option<Task<I, O>> {
        lock(&self.queue).blocking_recv()
    }
}

/// Runs `future` to its end on the calling thread, so that code that is not async can use a [`Stage`].
///
/// # Panics
/// Panics within a tokio runtime, which must not be blocked.
pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .map_err(|error| Error::Device(format!("tokio does not start: {error}")))?;
    Ok(runtime.block_on(future))
}

fn thread_ended() -> Error {
    Error::Device("a thread of the pipeline has ended".into())
}
