//! A stream of items over all instances of a PE.
//!
//! Each instance gets two threads. While one has the instance, the other fetches its last batch and
//! sends its next, so transfers and computing overlap. tokio's channels carry batches to the threads
//! and results back, and no task ever blocks.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::{mpsc, oneshot};

use crate::spec::PeSpec;
use crate::{Cost, Error, Executor};

const THREADS_PER_INSTANCE: usize = 2;

struct Order<I, O> {
    items: Vec<I>,
    reply_to: oneshot::Sender<Vec<Result<O, Error>>>,
}

/// What a [`Pipeline`](crate::Pipeline) is made of, for any function of a PE.
#[doc(hidden)]
pub struct Stage<I, O> {
    executor: Arc<Executor>,
    orders: mpsc::Sender<Order<I, O>>,
    /// Nothing is sent on it. It closes when every thread has ended.
    threads: mpsc::Receiver<()>,
    instances: usize,
}

impl<I: Send + 'static, O: Send + 'static> Stage<I, O> {
    /// `work` gives a result for each item of a batch.
    pub fn new(
        executor: &Executor,
        pe: &PeSpec,
        work: impl Fn(&Executor, Vec<I>) -> Vec<Result<O, Error>> + Clone + Send + 'static,
    ) -> Result<Self, Error> {
        let calling = executor.calling();
        let instances = match executor.device().instances(pe.id)? {
            0 => return Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id }),
            all => calling.instances.map_or(all, |most| all.min(most.get())),
        };
        let executor = Arc::new(executor.with_calling(calling));
        let ((orders, queue), (alive, threads)) = (mpsc::channel(instances), mpsc::channel(1));
        let queue: Arc<Mutex<mpsc::Receiver<Order<I, O>>>> = Arc::new(Mutex::new(queue));
        for _ in 0..THREADS_PER_INSTANCE * instances {
            let (executor, queue, alive, work) =
                (Arc::clone(&executor), Arc::clone(&queue), alive.clone(), work.clone());
            let serve = move || {
                let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).blocking_recv();
                while let Some(Order { items, reply_to }) = next() {
                    if !reply_to.is_closed() {
                        drop(reply_to.send(work(&executor, items)));
                    }
                }
                drop((executor, alive));
            };
            let spawned = thread::Builder::new().name(format!("{} pipeline", pe.name)).spawn(serve);
            spawned.map_err(|error| Error::Device(format!("no thread for a pipeline: {error}")))?;
        }
        Ok(Self { executor, orders, threads, instances })
    }

    pub fn instances(&self) -> usize {
        self.instances
    }

    pub fn run(&self, items: impl Stream<Item = I>) -> impl Stream<Item = Result<O, Error>> {
        items
            .ready_chunks(self.executor.calling().batch())
            .map(|items| self.order(items))
            .buffered((THREADS_PER_INSTANCE + 1) * self.instances)
            .flat_map(stream::iter)
    }

    pub async fn close(self) -> Result<Cost, Error> {
        let Self { executor, orders, mut threads, .. } = self;
        drop(orders);
        threads.recv().await;
        let (done, cleared) = oneshot::channel();
        let clearing = Arc::clone(&executor);
        match thread::Builder::new().spawn(move || drop(done.send(clearing.give_back()))) {
            Ok(_) => cleared.await.unwrap_or_else(|_| Err(lost())),
            // Blocking the caller's task is better than leaving secrets on the card.
            Err(_) => executor.give_back(),
        }
    }

    async fn order(&self, items: Vec<I>) -> Vec<Result<O, Error>> {
        let (count, (reply_to, reply)) = (items.len(), oneshot::channel());
        // An order that cannot be sent is dropped, and its `reply_to` with it.
        drop(self.orders.send(Order { items, reply_to }).await);
        reply.await.unwrap_or_else(|_| (0..count).map(|_| Err(lost())).collect())
    }
}

#[doc(hidden)]
pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let runtime =
        runtime.map_err(|error| Error::Device(format!("tokio does not start: {error}")))?;
    Ok(runtime.block_on(future))
}

fn lost() -> Error {
    Error::Device("a thread of the pipeline has ended".into())
}
