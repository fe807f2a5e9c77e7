//! What a batch asks of the bus, at any size: the executor runs it on a device that does nothing.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use pqcha_runtime::spec::{Kind, PeSpec, register};
use pqcha_runtime::{
    Device, DeviceInfo, Error, Executor, Instance, Options, RegisterWrite, Request,
};

use crate::case::Case;
use crate::sample::{BusPerOp, Sample};

/// The bus operations of a call, in the second of two batches, with or without a count argument.
pub(crate) fn count(
    case: &Case,
    has_count: bool,
    batch: usize,
    requests: &[Request],
) -> Result<BusPerOp, Error> {
    let mut function = case.function.clone();
    function.returns.clear();
    if has_count && !function.has_count() {
        for (name, kind) in
            [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)]
        {
            let next = register(function.arguments.len());
            function = function.with(name, next, kind);
        }
    } else if !has_count {
        let counts = function.arguments.iter_mut().filter(|it| it.kind == Kind::Count);
        counts.for_each(|count| count.kind = Kind::Constant(1));
    }
    let mut options = Options::default();

    options.calling.batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
    let pe = PeSpec::new(&case.pe.name, case.pe.id, vec![function]);
    let executor = Executor::new(Arc::new(Idle), options).with_pes(vec![pe]);

    let requests: Vec<_> = requests.iter().cycle().take(2 * batch).collect();
    let results = executor.measure_all(case.scheme, &requests).into_iter().skip(batch);
    Ok(Sample::of(&results.map(|it| Ok(it?.1)).collect::<Result<Vec<_>, Error>>()?).bus)
}

struct Idle;

impl Device for Idle {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("idle", false)
    }

    fn instances(&self, _: u32) -> Result<usize, Error> {
        Ok(1)
    }

    fn allocate(&self, _: usize) -> Result<u64, Error> {
        Ok(0)
    }

    fn free(&self, _: u64) -> Result<(), Error> {
        Ok(())
    }

    fn copy_in(&self, _: u64, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn copy_out(&self, _: u64, data: &mut [u8]) -> Result<(), Error> {
        data.fill(0);
        Ok(())
    }

    fn acquire(&self, _: u32, _: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        Ok(Some(Box::new(Idle)))
    }
}

impl Instance for Idle {
    fn start(&mut self, _: &[RegisterWrite]) -> Result<(), Error> {
        Ok(())
    }

    fn wait(&mut self, _: Instant) -> Result<bool, Error> {
        Ok(true)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        Ok(0)
    }
}
