//! The keys with which the table of a lone block states its convention. `docs/reference/blocks.md` describes them.

use pqcha_runtime::spec::{Convention, Function, Layout, Order};
use pqcha_software::blocks::Block;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned, plain};
use serde::Deserialize;
use toml::Value;

use crate::cores::manifest::keys::FunctionTable;

const COEFFICIENT_BITS: &str = "coefficient_bits";
const IN_PLACE: &str = "in_place";
const CONVENTION: &str = "convention";

/// The keys that a block's table has beside its registers or its steps.
pub(crate) const BLOCK_KEYS: [&str; 3] = [COEFFICIENT_BITS, IN_PLACE, CONVENTION];

/// `coefficient_bits`, if the result has another width than the inputs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Widths {
    input: u32,
    output: u32,
}

/// The table `convention`. What it leaves out is as in the standard.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConventionKeys {
    factor: Option<Value>,
    root: Option<i64>,
    input_order: Option<Value>,
    output_order: Option<Value>,
    first_on_top: Option<usize>,
    input_range: Option<Vec<i64>>,
    output_range: Option<Vec<i64>>,
}

/// Describes the arguments of `block` under the convention that `table` states. `name` heads the table.
pub(super) fn read_block(
    text: &Settings,
    name: &Spanned<String>,
    block: Block,
    table: &FunctionTable,
) -> Result<Function, FileError> {
    let Some((key, value)) = table.get_key_value(COEFFICIENT_BITS) else {
        let least = block.least_bits();
        let usual = block.default_convention().input.bits;
        let cause = format!("{} needs `{COEFFICIENT_BITS}`", block.name());
        return Err(text.error(name.span(), cause).advise(format!(
            "say how many bits each coefficient takes in the core's words, such as {least} or {usual}"
        )));
    };
    let widths = read_widths(block, value).map_err(|cause| text.error(key.span(), cause))?;
    let mut convention = block.standard_convention(widths.input, widths.output);

    if let Some((key, value)) = table.get_key_value(IN_PLACE) {
        let error = |cause: &str| text.error(key.span(), cause);
        convention.is_in_place = value.as_bool().ok_or_else(|| error("must be true or false"))?;
        if convention.is_in_place && widths.input != widths.output {
            return Err(error("a result in place has the `coefficient_bits` of its input"));
        }
    }
    if let Some((key, value)) = table.get_key_value(CONVENTION) {
        let error = |cause: String| text.error(key.span(), format!("in `{CONVENTION}`, {cause}"));
        apply_keys(block, value, &mut convention).map_err(error)?;
    }
    Ok(block.interface(convention))
}

fn read_widths(block: Block, value: &Value) -> Result<Widths, String> {
    let both = u32::deserialize(value.clone()).map(|bits| Widths { input: bits, output: bits });
    let widths = both.or_else(|_| Widths::deserialize(value.clone())).map_err(|_| {
        format!("`{COEFFICIENT_BITS}` is a number, or a table like {{ input = 12, output = 16 }}")
    })?;
    let least = block.least_bits();
    match [widths.input, widths.output].iter().find(|bits| !(least..=u64::BITS).contains(bits)) {
        Some(bits) => Err(format!(
            "a coefficient modulo {} takes {least} to 64 bits, not {bits}",
            block.modulus()
        )),
        None => Ok(widths),
    }
}

/// Changes `convention` as the table `value` says.
fn apply_keys(block: Block, value: &Value, convention: &mut Convention) -> Result<(), String> {
    if !value.is_table() {
        return Err("write a table such as { factor = \"2^16\" }".into());
    }
    let keys =
        ConventionKeys::deserialize(value.clone()).map_err(|error| plain(error.message()))?;
    match &keys.factor {
        Some(Value::String(text)) => convention.factor = block.parse_factor(text)?,
        Some(number) => convention.factor = block.parse_factor(&number.to_string())?,
        None => {}
    }
    if let Some(root) = keys.root {
        convention.root = block.check_root(root)?;
    }
    if let Some(count) = keys.first_on_top {
        if !count.is_power_of_two() || count > 256 {
            return Err(format!("`first_on_top` is a power of two up to 256, not {count}"));
        }
        convention.first_on_top = count;
    }
    for (side, layout, order, range) in [
        ("input", &mut convention.input, keys.input_order, keys.input_range),
        ("output", &mut convention.output, keys.output_order, keys.output_range),
    ] {
        if let Some(order) = order {
            layout.order = read_order(&order).map_err(|cause| format!("`{side}_order` {cause}"))?;
        }
        if let Some(ends) = range {
            set_range(block, &ends, layout).map_err(|cause| format!("`{side}_range` {cause}"))?;
        }
    }
    Ok(())
}

/// Reads a name or a list of bits. The error is the end of a sentence that begins with the key.
fn read_order(value: &Value) -> Result<Order, String> {
    let named = Order::NAMED.into_iter().find(|(name, _)| value.as_str() == Some(name));
    let listed = Vec::deserialize(value.clone()).ok().and_then(|bits| Order::new(&bits));
    named.map(|(_, order)| order).or(listed).ok_or_else(|| {
        let names = Order::NAMED.map(|(name, _)| format!("\"{name}\"")).join(", ");
        format!("is {names}, or a list of the numbers 0 to 7 in some order")
    })
}

/// Gives `layout` the range with these `ends`. The error is the end of a sentence that begins with the key.
fn set_range(block: Block, ends: &[i64], layout: &mut Layout) -> Result<(), String> {
    let &[least, greatest] = ends else {
        return Err("is a list of the least and the greatest value".into());
    };
    let modulus = block.modulus();
    if greatest < least.saturating_add(i64::from(modulus) - 1) {
        return Err(format!("must hold {modulus} values or more, one for each residue"));
    }
    layout.range = least..=greatest;
    let word = layout.whole_word(layout.is_signed());
    if !word.contains(&least) || !word.contains(&greatest) {
        let bits = layout.bits;
        return Err(format!(
            "does not fit {bits} bits, which hold {} to {}",
            word.start(),
            word.end()
        ));
    }
    Ok(())
}
