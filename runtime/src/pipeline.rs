//! A stream of NIST requests over all instances of a PE.

use futures_util::{Stream, StreamExt, stream};

use crate::stage::{Stage, block_on};
use crate::{Cost, Error, Executor, Op, Reply, Request, Scheme};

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
pub struct Pipeline(Stage<Request, (Reply, Cost)>);

impl Pipeline {
    /// Starts the threads. It needs no tokio runtime.
    pub fn new(executor: &Executor, scheme: Scheme, op: Op) -> Result<Self, Error> {
        let work = move |executor: &Executor, requests: Vec<Request>| {
            executor.measure_run(scheme, op, &requests.iter().collect::<Vec<_>>())
        };
        Stage::new(executor, executor.find(scheme, op)?.0, work).map(Self)
    }

    /// How many instances it uses at once.
    pub fn instances(&self) -> usize {
        self.0.instances()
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
        self.0.run(requests)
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
        self.0.close().await
    }

    /// [`close`](Self::close) for a caller that is not async.
    ///
    /// # Panics
    /// Within a tokio runtime.
    pub fn close_blocking(self) -> Result<Cost, Error> {
        block_on(self.close())?
    }
}
