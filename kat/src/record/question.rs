//! What a step asks, and how the model or a device answers it.

use std::slice;

use pqcha_runtime::{Bytes, Completed, Cost, Error, Executor, Refusal, Reply, Request, Scheme};
use pqcha_software::functions::{Job, Outputs, StandardFunction};
use pqcha_software::schemes::algorithm;

use super::chain::Chain;
use super::subject::FunctionId;

/// One call with all its inputs.
#[derive(Clone)]
pub(crate) enum Question {
    Nist(Scheme, Request),
    Job(StandardFunction, Job),
    /// A Monte Carlo chain, which counts as one call.
    Chain(Chain),
}

/// What a call gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    /// Why the input was turned down, if it was. Then there are no outputs.
    pub refusal: Option<Refusal>,
    pub outputs: Outputs,
}

impl Answer {
    /// Returns the output called `name`.
    pub fn output(&self, name: &str) -> Option<&Bytes> {
        self.outputs.iter().find(|(output, _)| *output == name).map(|(_, value)| value)
    }

    /// Returns the output of a function that has just one.
    pub fn only_output(&self) -> Option<&Bytes> {
        self.outputs.first().map(|(_, value)| value)
    }

    fn of_hash(output: Vec<u8>) -> Self {
        Self { refusal: None, outputs: vec![("out", output.into())] }
    }
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { refusal: reply.refusal(), outputs: reply.into_fields() }
    }
}

impl Question {
    /// Returns the function that is called.
    pub fn function(&self) -> FunctionId {
        match self {
            Self::Nist(scheme, request) => FunctionId::Nist(*scheme, request.op()),
            Self::Job(function, _) => FunctionId::Standard(*function),
            Self::Chain(chain) => FunctionId::Standard(StandardFunction::Hash(chain.function)),
        }
    }

    /// Returns the request, if it is a NIST call.
    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Nist(_, request) => Some(request),
            Self::Job(..) | Self::Chain(_) => None,
        }
    }

    /// Returns the first call of a chain, and any other question as it is.
    pub fn first_call(&self) -> Self {
        match self {
            Self::Chain(chain) => {
                Self::Job(StandardFunction::Hash(chain.function), Job::Hash(chain.first_job()))
            }
            _ => self.clone(),
        }
    }

    /// Asks the reference model.
    pub fn ask_model(&self) -> Result<Answer, Error> {
        match self {
            Self::Nist(scheme, request) => algorithm(*scheme).perform(request).map(Answer::from),
            Self::Job(_, job) => Ok(match job.modelled() {
                Ok(outputs) => Answer { refusal: None, outputs },
                Err(refusal) => Answer { refusal: Some(refusal), outputs: Vec::new() },
            }),
            Self::Chain(chain) => chain.follow(|job| Ok(job.modelled())).map(Answer::of_hash),
        }
    }

    /// Asks `questions`, which are of one kind and one function, back to back on one PE instance.
    pub fn ask_all(executor: &Executor, questions: &[&Self]) -> Vec<Result<(Answer, Cost), Error>> {
        let mut requests = Vec::new();
        let mut jobs = Vec::new();
        let mut results = Vec::new();
        for question in questions {
            match question {
                Self::Nist(_, request) => requests.push(request),
                Self::Job(_, job) => jobs.push(job),
                Self::Chain(chain) => results.push(ask_chain(executor, chain)),
            }
        }
        match questions.first() {
            Some(Self::Nist(scheme, _)) => {
                let replies = executor.measure_all(*scheme, &requests).into_iter();
                replies.map(|result| result.map(|(reply, cost)| (reply.into(), cost))).collect()
            }
            Some(Self::Job(function, _)) => ask_jobs(executor, *function, &jobs),
            Some(Self::Chain(_)) | None => results,
        }
    }
}

fn ask_jobs(
    executor: &Executor,
    function: StandardFunction,
    jobs: &[&Job],
) -> Vec<Result<(Answer, Cost), Error>> {
    let (pe, interface) = match FunctionId::Standard(function).find(executor) {
        Ok(found) => found,
        Err(error) => return vec![Err(error); jobs.len()],
    };
    let calls: Vec<_> = jobs.iter().map(|job| job.call(interface)).collect();
    let results = executor.run(pe, interface, &calls).into_iter().zip(jobs);
    results.map(|(result, job)| result.map(|completed| answer_to(job, completed))).collect()
}

fn answer_to(job: &Job, mut completed: Completed) -> (Answer, Cost) {
    let names = job.output_names().iter();
    let outputs = names.filter_map(|&name| Some((name, completed.take(name)?))).collect();
    (Answer { refusal: completed.refusal, outputs }, completed.cost)
}

/// Follows `chain` on the device. The cost is that of its last call.
fn ask_chain(executor: &Executor, chain: &Chain) -> Result<(Answer, Cost), Error> {
    let function = StandardFunction::Hash(chain.function);
    let mut last_cost = Cost::default();
    let output = chain.follow(|job| {
        let job = &Job::Hash(job);
        let (answer, cost) = ask_jobs(executor, function, slice::from_ref(&job)).remove(0)?;
        last_cost = cost;
        Ok::<_, Error>(answer.output("out").map(|output| output.to_vec()).unwrap_or_default())
    })?;
    Ok((Answer::of_hash(output), last_cost))
}
