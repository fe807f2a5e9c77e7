//! A stream of requests over all instances of a PE.
//!
//! Each instance gets two threads. While one has the instance, the other fetches its last batch and
//! sends its next, so transfers and computing overlap. tokio's channels carry batches to the threads
//! and results back, and no task ever blocks.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::{mpsc, oneshot};

use crate::{Cost, Error, Executor, Op, Reply, Request, Scheme};

const THREADS_PER_INSTANCE: usize = 2;

type Measured = Result<(Reply, Cost), Error>;

struct Order {
    requests: Vec<Request>,
    reply_to: oneshot::Sender<Vec<Measured>>,
}

/// Runs one operation of one scheme asynchronously, in the executor's [`Calling`](crate::Calling).
///
/// ```
/// use futures_util::{StreamExt, stream};
/// use pqcha_runtime::{Error, Executor, Op, Pipeline, Request, Scheme};
///
/// async fn refused(card: &Executor, requests: Vec<Request>) -> Result<usize, Error> {
///     let pipeline = Pipeline::new(card, Scheme::MlKem768, Op::Encaps)?;
///     let replies = pipeline.run(stream::iter(requests));
///     let count = replies.filter(|reply| std::future::ready(reply.is_err())).count().await;
///     pipeline.close().await?;
///     Ok(count)
/// }
/// ```
///
/// Dropping it, or a stream of it, waits for nothing. Batches that have not begun are dropped, the
/// others end, and the last thread clears and frees the device memory.
pub struct Pipeline {
    executor: Arc<Executor>,
    orders: mpsc::Sender<Order>,
    /// Nothing is sent on it. It closes when every thread has ended.
    threads: mpsc::Receiver<()>,
    instances: usize,
}

impl Pipeline {
    /// Starts the threads. It needs no tokio runtime.
    pub fn new(executor: &Executor, scheme: Scheme, op: Op) -> Result<Self, Error> {
        let (calling, (pe, _)) = (executor.calling(), executor.find(scheme, op)?);
        let instances = match executor.device().instances(pe.id)? {
            0 => return Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id }),
            all => calling.instances.map_or(all, |most| all.min(most.get())),
        };
        let executor = Arc::new(executor.with_calling(calling));
        let ((orders, queue), (alive, threads)) = (mpsc::channel(instances), mpsc::channel(1));
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..THREADS_PER_INSTANCE * instances {
            let (executor, queue, alive) =
                (Arc::clone(&executor), Arc::clone(&queue), alive.clone());
            let work = move || {
                serve(&executor, (scheme, op), &queue);
                drop((executor, alive));
            };
            let spawned = thread::Builder::new().name(format!("{} pipeline", pe.name)).spawn(work);
            spawned.map_err(|error| Error::Device(format!("no thread for a pipeline: {error}")))?;
        }
        Ok(Self { executor, orders, threads, instances })
    }

    /// How many instances it uses at once.
    pub fn instances(&self) -> usize {
        self.instances
    }

    /// One result for each request, in their order. A bad request fails alone.
    ///
    /// A batch is the requests that are ready, so none waits for later ones. The stream is read at
    /// most three batches for each instance ahead of the results that have been taken.
    pub fn run(
        &self,
        requests: impl Stream<Item = Request>,
    ) -> impl Stream<Item = Result<Reply, Error>> {
        self.measure(requests).map(|result| Ok(result?.0))
    }

    /// Like [`run`](Self::run), with what each call took.
    pub fn measure(
        &self,
        requests: impl Stream<Item = Request>,
    ) -> impl Stream<Item = Result<(Reply, Cost), Error>> {
        requests
            .ready_chunks(self.executor.calling().batch())
            .map(|requests| self.order(requests))
            .buffered((THREADS_PER_INSTANCE + 1) * self.instances)
            .flat_map(stream::iter)
    }

    /// [`measure`](Self::measure) for a caller that is not async: `each` gets the results in order.
    ///
    /// # Panics
    /// Within a tokio runtime, which must not be blocked.
    pub fn measure_blocking(
        &self,
        requests: impl IntoIterator<Item = Request>,
        mut each: impl FnMut(Result<(Reply, Cost), Error>),
    ) -> Result<(), Error> {
        let results = self.measure(stream::iter(requests));
        block_on(results.for_each(|result| {
            each(result);
            std::future::ready(())
        }))
    }

    /// Waits for the threads, clears and frees the device memory, and says what that took.
    pub async fn close(self) -> Result<Cost, Error> {
        let Self { executor, orders, mut threads, .. } = self;
        drop(orders);
        threads.recv().await;
        let (done, cleared) = oneshot::channel();
        // If there is no thread to be had, the executor is dropped here, which clears as well.
        let _ = thread::Builder::new().spawn(move || drop(done.send(executor.give_back())));
        cleared.await.unwrap_or_else(|_| Err(lost()))
    }

    /// [`close`](Self::close) for a caller that is not async.
    ///
    /// # Panics
    /// Within a tokio runtime.
    pub fn close_blocking(self) -> Result<Cost, Error> {
        block_on(self.close())?
    }

    async fn order(&self, requests: Vec<Request>) -> Vec<Measured> {
        let (count, (reply_to, reply)) = (requests.len(), oneshot::channel());
        // An order that cannot be sent is dropped, and its `reply_to` with it.
        drop(self.orders.send(Order { requests, reply_to }).await);
        reply.await.unwrap_or_else(|_| vec![Err(lost()); count])
    }
}

fn serve(executor: &Executor, (scheme, op): (Scheme, Op), queue: &Mutex<mpsc::Receiver<Order>>) {
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).blocking_recv();
    while let Some(Order { requests, reply_to }) = next() {
        if !reply_to.is_closed() {
            let requests: Vec<_> = requests.iter().collect();
            drop(reply_to.send(executor.measure_run(scheme, op, &requests)));
        }
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let runtime =
        runtime.map_err(|error| Error::Device(format!("tokio does not start: {error}")))?;
    Ok(runtime.block_on(future))
}

fn lost() -> Error {
    Error::Device("a thread of the pipeline has ended".into())
}
