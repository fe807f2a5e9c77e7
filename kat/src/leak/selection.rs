//! Finds the functions of a core that are to be tested, and the secrets of each.

use std::fmt;
use std::path::PathBuf;

use pqcha_devices::cores::manifest::{Manifest, title};
use pqcha_results::leak::Operation;
use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Cancel, Op, Scheme};
use pqcha_software::Seeded;
use pqcha_software::secrets::{Choice, Description, Secret};

use super::call::AnyCall;
use super::settings::LeakError;
use crate::operand::Given;
use crate::record::{FunctionId, Stated};
use crate::secrets;

/// One function of the core.
pub(super) struct Tested {
    pub interface: Function,
    /// What it is, if the model knows it.
    pub id: Option<FunctionId>,
    /// A call of it, if it is one of the user's own.
    pub own_call: Option<Given>,
    pub secrets: Vec<Secret<AnyCall>>,
    /// The user has named each of `secrets`.
    pub has_named_secrets: bool,
}

impl Tested {
    /// Chooses the fixed value of the secret `name`, for the test of power. A short random input can have the
    /// very weight that others have on average. So one of the user's own is zeros, unless the user gives it.
    pub fn fixed_value(&self, name: &str) -> Choice {
        let is_drawn = self.own_call.as_ref().is_some_and(|given| given.is_drawn(name));
        if is_drawn { Choice::Zeros } else { Choice::REFERENCE }
    }

    /// Tells whether two of its calls can share a start.
    pub fn takes_batches(&self) -> bool {
        self.interface.has_count() && self.interface.most_calls.get() > 1
    }

    /// Names it for a result.
    pub fn operation(&self) -> Operation {
        match self.id {
            Some(id) => {
                Operation { scheme: id.subject().to_string(), op: id.operation().to_string() }
            }
            None => Operation { scheme: self.interface.name.clone(), op: "run".into() },
        }
    }
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operation().fmt(f)
    }
}

/// The functions of one core that are to be tested.
pub struct Selection {
    pub(super) functions: Vec<Tested>,
    /// Why others are left out.
    pub(super) notes: Vec<String>,
}

/// What the user has named. An empty list leaves the choice open.
#[derive(Default)]
pub struct Named {
    /// The schemes.
    pub schemes: Vec<Scheme>,
    /// The operations of those schemes.
    pub ops: Vec<Op>,
    /// The functions that belong to no scheme, the user's own among them.
    pub functions: Vec<String>,
    /// The secrets.
    pub secrets: Vec<String>,
    /// The name and the value of some arguments of a function of the user's own.
    pub arguments: Vec<(String, String)>,
}

impl Selection {
    /// Finds what is `named` in `manifest`, and draws the inputs from `seed`. It needs no build.
    ///
    /// # Errors
    /// It fails if the core lacks something that is named, or if an argument is wrong.
    pub fn new(
        manifest: &Manifest,
        named: &Named,
        seed: u64,
        cancel: &Cancel,
    ) -> Result<Self, LeakError> {
        let mut selection = Self { functions: Vec::new(), notes: Vec::new() };
        for function in named.functions_of(manifest)? {
            let tested = match FunctionId::of(function) {
                Some(id) => known(function, id, seed)?,
                None => match own(function, &named.arguments, seed, cancel) {
                    Ok(tested) => tested,
                    Err(cause) if named.functions.is_empty() && named.arguments.is_empty() => {
                        selection
                            .notes
                            .push(format!("the function {} is not tested: {cause}", function.name));
                        continue;
                    }
                    Err(cause) => return Err(LeakError::Usage(cause)),
                },
            };
            selection.functions.push(tested);
        }
        if !named.arguments.is_empty()
            && selection.functions.iter().all(|tested| tested.id.is_some())
        {
            let cause = "--argument is for a function of your own, and none is tested";
            return Err(LeakError::Usage(cause.into()));
        }
        selection.note_functions_without_secrets();
        selection.keep_secrets(&named.secrets)?;
        Ok(selection)
    }

    /// Lists the files that arguments have come from.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let own_calls = self.functions.iter().filter_map(|tested| tested.own_call.as_ref());
        own_calls.flat_map(|given| given.read.clone()).collect()
    }

    /// Fails if no function has a secret.
    pub fn check_has_secrets(&self) -> Result<(), LeakError> {
        match self.with_secrets().next() {
            Some(_) => Ok(()),
            None => Err(LeakError::nothing_tested(&self.notes)),
        }
    }

    /// Names the function, and fails unless there is exactly one.
    pub fn name_of_only_function(&self) -> Result<String, LeakError> {
        Ok(self.only_function()?.to_string())
    }

    pub(super) fn only_function(&self) -> Result<&Tested, LeakError> {
        match &self.functions[..] {
            [] => Err(LeakError::nothing_tested(&self.notes)),
            [only] => Ok(only),
            several => Err(LeakError::Usage(format!(
                "a SAIF file is of one call, and there are {}\n  \
                 choose one with --scheme and --op, or with --function",
                several.len()
            ))),
        }
    }

    pub(super) fn with_secrets(&self) -> impl Iterator<Item = &Tested> {
        self.functions.iter().filter(|tested| !tested.secrets.is_empty())
    }

    fn note_functions_without_secrets(&mut self) {
        for tested in self.functions.iter().filter(|tested| tested.secrets.is_empty()) {
            self.notes.push(match tested.id {
                Some(_) => format!("{tested} has no secret"),
                None => format!("{tested} is not tested: the manifest marks no input as secret, or that is empty"),
            });
        }
    }

    /// Drops all secrets but those with one of `names`, if any is named.
    fn keep_secrets(&mut self, names: &[String]) -> Result<(), LeakError> {
        let mut known: Vec<_> = self.functions.iter().flat_map(|tested| &tested.secrets).collect();
        known.sort_by_key(|secret| &secret.description.name);
        let mut known: Vec<_> =
            known.iter().map(|secret| secret.description.name.as_str()).collect();
        known.dedup();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            let others = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(LeakError::Usage(format!(
                "there is no secret `{name}`; there are: {others}"
            )));
        }
        for tested in &mut self.functions {
            tested.has_named_secrets = !names.is_empty();
            tested
                .secrets
                .retain(|secret| names.is_empty() || names.contains(&secret.description.name));
        }
        Ok(())
    }
}

impl Named {
    fn functions_of<'a>(&self, manifest: &'a Manifest) -> Result<Vec<&'a Function>, LeakError> {
        let mut own_names = Vec::new();
        for name in &self.functions {
            own_names.push(manifest.function_named(name).map_err(LeakError::Usage)?.0);
        }
        let names_calls = !self.schemes.is_empty() || !self.ops.is_empty();
        let is_named_call = |function: &Function| match FunctionId::of(function) {
            Some(FunctionId::Nist(scheme, op)) => {
                (self.schemes.is_empty() || self.schemes.contains(&scheme))
                    && (self.ops.is_empty() || self.ops.contains(&op))
            }
            _ => false,
        };
        let is_wanted = |function: &&Function| {
            (!names_calls && own_names.is_empty())
                || (names_calls && is_named_call(function))
                || own_names.contains(&title(function))
        };
        let functions: Vec<_> = manifest.pe.functions.iter().filter(is_wanted).collect();

        let ids: Vec<_> =
            functions.iter().filter_map(|function| FunctionId::of(function)).collect();
        let subjects: Vec<_> = ids.iter().map(|id| id.subject().name()).collect();
        let operations: Vec<_> = ids.iter().map(|id| id.operation().name()).collect();
        let schemes = self.schemes.iter().map(|scheme| scheme.name());
        let ops = self.ops.iter().map(|op| op.name());
        let mut missing: Vec<_> = schemes.filter(|name| !subjects.contains(name)).collect();
        missing.extend(ops.filter(|name| !operations.contains(name)));
        if missing.is_empty() {
            return Ok(functions);
        }
        let offered: Vec<_> = manifest.pe.functions.iter().map(title).collect();
        Err(LeakError::Usage(format!(
            "`{}` has no call that fits {}\n  it has: {}",
            manifest.pe.name,
            missing.join(" and "),
            offered.join(", ")
        )))
    }
}

fn known(function: &Function, id: FunctionId, seed: u64) -> Result<Tested, LeakError> {
    let stated =
        Stated { limits: function.limits.clone(), convention: function.convention.clone() };
    let secrets = secrets::of(id, &stated, seed)?.into_iter();
    Ok(Tested {
        interface: function.clone(),
        id: Some(id),
        own_call: None,
        has_named_secrets: false,
        secrets: secrets.map(|secret| secret.map(AnyCall::Known)).collect(),
    })
}

/// The secrets of a function of the user's own are the inputs that its manifest marks so.
fn own(
    function: &Function,
    arguments: &[(String, String)],
    seed: u64,
    cancel: &Cancel,
) -> Result<Tested, String> {
    let random = &mut Seeded::new(seed, "inputs around a secret");
    let given = Given::read_or_draw(function, arguments, cancel, random)?;
    let mut secrets = Vec::new();
    for argument in &function.arguments {
        let (Kind::Input(buffer) | Kind::InOut(buffer)) = &argument.kind else { continue };
        if buffer.secret && given.input(&argument.name).is_some_and(|bytes| !bytes.is_empty()) {
            secrets.push(secret_input(given.clone(), argument.name.clone(), seed));
        }
    }
    Ok(Tested {
        interface: function.clone(),
        id: None,
        own_call: Some(given),
        has_named_secrets: false,
        secrets,
    })
}

/// The reference has the value that `given` holds, so that the user can choose the fixed input.
fn secret_input(given: Given, name: String, seed: u64) -> Secret<AnyCall> {
    let description =
        Description::new(&name, &format!("the input `{name}`"), "the other arguments");
    Secret::new(description, move |choice| {
        let mut call = given.clone();
        if choice != Choice::REFERENCE {
            call.replace_input(&name, |length| {
                choice.bytes(&mut choice.stream(seed, &name), length)
            });
        }
        Ok(Some(AnyCall::Own(call)))
    })
}
