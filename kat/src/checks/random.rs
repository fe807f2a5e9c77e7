//! Random cases of a scheme. Each runs all three operations, and the last again on a damaged input.
//!
//! A case is made as the fields of a file, so that it can be saved and replayed if it fails.

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Bytes, Framing, Op, Request, Scheme};
use pqcha_software::Seeded;
use pqcha_software::algorithm::flipped;
use pqcha_software::schemes::algorithm;

use crate::formats::harness::Inputs;
use crate::formats::text::own_record;
use crate::problem::Problem;
use crate::record::Record;

/// Messages are shorter than this, which is more than three blocks of the sponge.
const MESSAGE_BOUND: usize = 500;

/// Contexts are shorter than this.
const CONTEXT_BOUND: usize = 256;

/// The fields of a case, in the order in which they are saved. The optional ones do not stand last,
/// or a saved case could lose them unnoticed.
type Fields = Vec<(&'static str, Bytes)>;

/// What the calls of one batch must have in common.
#[derive(Clone, Copy)]
struct MessageForm {
    message_bytes: usize,
    context_bytes: usize,
    is_hedged: bool,
}

impl MessageForm {
    fn draw(scheme: Scheme, limits: &Limits, random: &mut Seeded) -> Self {
        Self {
            message_bytes: limits.message.nearest(random.below(MESSAGE_BOUND)),
            context_bytes: limits.context.nearest(random.below(CONTEXT_BOUND)),
            is_hedged: random.below(2) == 1 && scheme.shape().is_hedged,
        }
    }
}

pub(super) fn case(scheme: Scheme, limits: &Limits, seed: u64, id: u64) -> Result<Record, Problem> {
    case_with_form(scheme, limits, seed, id, |own_form| own_form)
}

/// Makes a case that is signed as those of an official set are: deterministically, and with no context
/// if `limits` allow that.
pub(super) fn plain_case(scheme: Scheme, limits: &Limits, id: u64) -> Result<Record, Problem> {
    let context_bytes = limits.context.nearest(0);
    let plain = |own_form| MessageForm { context_bytes, is_hedged: false, ..own_form };
    case_with_form(scheme, limits, 0, id, plain)
}

/// Makes a case whose inputs have the lengths of case 0, so that the two can share a start.
pub(super) fn case_for_batch(
    scheme: Scheme,
    limits: &Limits,
    seed: u64,
    id: u64,
) -> Result<Record, Problem> {
    let form = MessageForm::draw(scheme, limits, &mut stream_of_case(scheme, seed, 0));
    case_with_form(scheme, limits, seed, id, |_| form)
}

fn stream_of_case(scheme: Scheme, seed: u64, id: u64) -> Seeded {
    Seeded::new(seed, &format!("random {scheme} {id}"))
}

/// Makes a case. `choose_form` is given the form that the case has drawn, and returns the one to use.
fn case_with_form(
    scheme: Scheme,
    limits: &Limits,
    seed: u64,
    id: u64,
    choose_form: impl FnOnce(MessageForm) -> MessageForm,
) -> Result<Record, Problem> {
    let random = &mut stream_of_case(scheme, seed, id);
    let fields = if scheme.has(Op::Sign) {
        let own_form = MessageForm::draw(scheme, limits, random);
        signature_fields(scheme, choose_form(own_form), random)?
    } else {
        encapsulation_fields(scheme, random)?
    };
    own_record(scheme, id, &fields)
}

fn encapsulation_fields(scheme: Scheme, random: &mut Seeded) -> Result<Fields, Problem> {
    let model = algorithm(scheme);
    let seed = Bytes::from(random.bytes(scheme.shape().seed.bytes()));
    let coins = Bytes::from(random.bytes(scheme.shape().coin_bytes()));
    let values = Inputs::for_encapsulation(seed.clone(), coins.clone()).modelled(model)?;
    let ct = values.get("ct");
    let damaged = flipped(&ct, random.below(8 * ct.len()));
    // The format calls the two halves of any seed `d` and `z`.
    let (d, z) = seed.split_at(seed.len() / 2);
    let mut fields = vec![
        ("d", d.into()),
        ("z", z.into()),
        ("msg", coins),
        ("pk", values.get("pk")),
        ("sk", values.get("sk")),
    ];
    // The file's format has no place for a refusal. A scheme that refuses tests that in its checks.
    if scheme.shape().has_implicit_rejection {
        let rejected = Request::Decaps { sk: values.get("sk"), ct: damaged.clone() };
        fields.push(("ct_n", damaged));
        fields.push(("ss_n", model.output(&rejected, "ss")?));
    }
    fields.push(("ct", ct));
    fields.push(("ss", values.get("ss")));
    Ok(fields)
}

fn signature_fields(
    scheme: Scheme,
    form: MessageForm,
    random: &mut Seeded,
) -> Result<Fields, Problem> {
    let shape = scheme.shape();
    let MessageForm { message_bytes, context_bytes, is_hedged } = form;
    let context = shape.has_contexts.then(|| random.bytes(context_bytes));
    let inputs = Inputs {
        seed: random.bytes(shape.seed.bytes()).into(),
        coins: is_hedged.then(|| random.bytes(shape.coin_bytes()).into()),
        message: random.bytes(message_bytes).into(),
        framing: match &context {
            Some(context) => Framing::pure(context)?,
            None => Framing::raw(),
        },
    };
    let values = inputs.modelled(algorithm(scheme))?;
    let sm = values.get("sm");
    let damaged = flipped(&sm, random.below(8 * sm.len()));

    let mut fields = vec![("xi", inputs.seed), ("msg", inputs.message)];
    if let Some(rnd) = inputs.coins {
        fields.push(("rng", rnd));
    }
    if let Some(context) = context {
        fields.push(("ctx", context.into()));
    }
    fields.extend([
        ("pk", values.get("pk")),
        ("sk", values.get("sk")),
        ("sm_n", damaged),
        ("sm", sm),
    ]);
    Ok(fields)
}
