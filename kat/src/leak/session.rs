//! Makes calls on new instances of the core, each with an instrument on it.

use std::num::NonZeroUsize;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::simulation::{Conditions, Instrument, Reading};
use pqcha_devices::{Observed, Target};
use pqcha_results::Simulation;
use pqcha_results::leak::Masks;
use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Cycles, Error};
use pqcha_software::secrets::{Choice, Secret};
use pqcha_system::{Advance, Hint};

use super::call::AnyCall;
use super::selection::Tested;
use super::settings::{LeakError, Settings};
use crate::checks;
use crate::record::{FunctionId, Question, Step};

/// What all tests of one core share.
pub(super) struct Session<'a> {
    pub target: &'a Target,
    pub manifest: &'a Manifest,
    /// The core, with the id that it has in the simulation.
    pub pe: &'a PeSpec,
    /// The conditions that the user has set, with nothing that disturbs the core.
    pub calm: Conditions,
    pub settings: &'a Settings,
    pub progress: &'a (dyn Fn(Advance) + Sync),
}

impl<'a> Session<'a> {
    pub fn new(
        target: &'a Target,
        manifest: &'a Manifest,
        settings: &'a Settings,
        progress: &'a (dyn Fn(Advance) + Sync),
    ) -> Result<Self, LeakError> {
        let pe = target.executor().and_then(|executor| executor.pes().first());
        let (Some(pe), Some(conditions)) = (pe, target.conditions()) else {
            return Err(LeakError::Usage("only a Verilog core can be searched for leaks".into()));
        };
        Ok(Self { target, manifest, pe, calm: conditions.calm(), settings, progress })
    }

    pub fn simulation(&self) -> Simulation {
        Simulation::new(self.calm.latency, None)
    }

    pub fn masks(&self) -> Masks {
        match (self.manifest.takes_randomness(), self.settings.has_masks) {
            (false, _) => Masks::None,
            (true, true) => Masks::On,
            (true, false) => Masks::Off,
        }
    }

    /// Powers up an instance. Those with the same `mask_seed` get the same masks.
    pub fn power_up(
        &self,
        instrument: Instrument,
        conditions: Conditions,
        mask_seed: u64,
        batch: usize,
    ) -> Result<Observed, Error> {
        if self.settings.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mask_seed = self.settings.has_masks.then_some(mask_seed);
        let batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
        self.target.observe(self.pe, instrument, conditions, mask_seed, batch)
    }

    /// Makes `calls` in one start of a new instance, and returns what `instrument` has read.
    pub fn read(
        &self,
        function: &Tested,
        calls: &[&AnyCall],
        instrument: Instrument,
        conditions: Conditions,
    ) -> Result<Reading, Error> {
        let instance = self.power_up(instrument, conditions, self.settings.seed, calls.len())?;
        self.read_on(&instance, function, calls, conditions)
    }

    /// Counts the cycles and the bursts of `call`.
    pub fn cycles_of(&self, function: &Tested, call: &AnyCall) -> Result<Cycles, Error> {
        let reading = self.read(function, &[call], Instrument::Ports, self.calm)?;
        Ok(reading.into_ports().map(|log| log.cycles()).unwrap_or_default())
    }

    /// Makes `calls` in one start of `instance`, and returns what its instrument has read.
    pub fn read_on(
        &self,
        instance: &Observed,
        function: &Tested,
        calls: &[&AnyCall],
        conditions: Conditions,
    ) -> Result<Reading, Error> {
        let made = AnyCall::make_all(instance.executor(), self.pe, &function.interface, calls);
        let reading = instance.take_reading();
        // After a bus error, the core is right to report a failure.
        if conditions.bus_error.is_none() || reading.is_none() {
            made?;
        }
        reading
            .ok_or_else(|| Error::Device(format!("a call of {function} has not reached the core")))
    }

    /// Fails unless the core gives the model's answer to one call of `function`. If that call cannot
    /// be tested, it returns the reason.
    pub fn check_answer(&self, function: &Tested) -> Result<Option<String>, LeakError> {
        let call = typical_call(function, self.settings.seed)?;
        let AnyCall::Known(question) = call else {
            return match self.cycles_of(function, &call) {
                Ok(cycles) if cycles.total == 0 => Ok(Some("its steps take no cycle".into())),
                Ok(_) => Ok(None),
                Err(Error::Unsupported(reason)) => {
                    Ok(Some(format!("{reason}; give its values with --argument")))
                }
                Err(error) => Err(error.into()),
            };
        };
        (self.progress)(Advance::uncounted(format!("{function}: checking an answer")));
        let step = Step::modelled(question)?;
        let instance = self.power_up(Instrument::Ports, self.calm, self.settings.seed, 1)?;
        match Question::ask_all(instance.executor(), &[&step.question]).remove(0) {
            Ok((answer, _)) if step.accepts(&answer) => Ok(None),
            Ok(_) => Err(LeakError::WrongAnswer(format!(
                "`{}` gives a wrong answer for {function}, so it is not searched for leaks\n  \
                 {} says what is wrong",
                self.pe.name,
                step.function().chosen_in(Hint::kat())
            ))),
            Err(Error::Unsupported(reason)) => Ok(Some(reason)),
            Err(error) => Err(error.into()),
        }
    }
}

/// Lists each secret of each of `functions`.
pub(super) fn all_secrets<'a>(functions: &[&'a Tested]) -> Vec<(&'a Tested, &'a Secret<AnyCall>)> {
    let secrets_of =
        |&function: &&'a Tested| function.secrets.iter().map(move |secret| (function, secret));
    functions.iter().flat_map(secrets_of).collect()
}

/// Makes the call in which `secret` has the value `choice`, which it must be able to have.
pub(super) fn call_with(secret: &Secret<AnyCall>, choice: Choice) -> Result<AnyCall, Error> {
    secret.call(choice)?.ok_or_else(|| {
        let name = &secret.description.name;
        Error::Unsupported(format!("no value is found for `{name}`; try another --seed"))
    })
}

/// Makes a call with valid random inputs.
pub(super) fn typical_call(function: &Tested, seed: u64) -> Result<AnyCall, Error> {
    let call = match (function.id, &function.own_call) {
        (_, Some(given)) => Some(AnyCall::Own(given.clone())),
        (Some(FunctionId::Nist(scheme, op)), _) => {
            checks::valid_call(scheme, op, &function.interface.limits, seed).map(AnyCall::Known)
        }
        _ => function
            .secrets
            .first()
            .map(|secret| call_with(secret, Choice::REFERENCE))
            .transpose()?,
    };
    call.ok_or_else(|| Error::Unsupported(format!("the model has no call of {function}")))
}
