//! Runs a stream of calls on all instances of a PE.
//!
//! `stage` holds the worker threads, which serve any function of a PE. This file puts NIST requests on
//! top of it. The folder uses the executor and the requests.

pub(crate) mod stage;

use futures_util::{Stream, StreamExt, stream};

use self::stage::{Stage, block_on};
use crate::{Cost, Error, Executor, Op, Reply, Request, Scheme};

/// Runs one operation of one scheme asynchronously, on a stream of requests.
///
/// The executor's [`Calling`](crate::Calling) sets the size of a batch and the number of instances.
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
/// Dropping a pipeline, or one of its streams, waits for nothing. Batches that have not begun are
/// dropped, and the others run to their end. The last thread of a dropped pipeline clears and frees the
/// device memory.
pub struct Pipeline {
    stage: Stage<Request, (Reply, Cost)>,
}

impl Pipeline {
    /// Starts the threads that run `op` of `scheme`. This needs no tokio runtime.
    pub fn new(executor: &Executor, scheme: Scheme, op: Op) -> Result<Self, Error> {
        let work = move |executor: &Executor, requests: Vec<Request>| {
            let requests: Vec<&Request> = requests.iter().collect();
            executor.measure_run(scheme, op, &requests)
        };
        let (pe, _function) = executor.find(scheme, op)?;
        let stage = Stage::new(executor, pe, work)?;
        Ok(Self { stage })
    }

    /// Returns how many PE instances the pipeline uses at once.
    pub fn instances(&self) -> usize {
        self.stage.instances()
    }

    /// Returns one result for each request, in their order. A bad request does not affect the others.
    ///
    /// A batch is made of the requests that are ready, so no request waits for later ones. `requests` is
    /// read ahead of the results that have been taken by at most three batches for each instance.
    pub fn run(
        &self,
        requests: impl Stream<Item = Request>,
    ) -> impl Stream<Item = Result<Reply, Error>> {
        self.measure(requests).map(|result| result.map(|(reply, _cost)| reply))
    }

    /// Works like [`run`](Self::run), and also returns what each call took.
    pub fn measure(
        &self,
        requests: impl Stream<Item = Request>,
    ) -> impl Stream<Item = Result<(Reply, Cost), Error>> {
        self.stage.run(requests)
    }

    /// Works like [`measure`](Self::measure), for a caller that is not async. It calls `each` with the
    /// results in order.
    ///
    /// # Panics
    /// Panics within a tokio runtime, which must not be blocked.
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

    /// Waits for the threads to end, clears and frees the device memory, and returns what that took.
    pub async fn close(self) -> Result<Cost, Error> {
        self.stage.close().await
    }

    /// Works like [`close`](Self::close), for a caller that is not async.
    ///
    /// # Panics
    /// Panics within a tokio runtime, which must not be blocked.
    pub fn close_blocking(self) -> Result<Cost, Error> {
        block_on(self.close())?
    }
}
