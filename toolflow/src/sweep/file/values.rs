//! Single values of a sweep file, each of which checks itself.

use std::time::Duration;

use pqcha_devices::cores::manifest::ParameterValue;
use pqcha_devices::cores::words::objection;
use pqcha_system::settings::Spanned;
use serde::Deserialize;

/// A list with something in it. Each item is read as an `Option`, which gives its error its own line.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<Spanned<T>>>", bound = "T: Deserialize<'de>")]
pub(crate) struct List<T>(pub Vec<Spanned<T>>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> TryFrom<Vec<Option<Spanned<T>>>> for List<T> {
    type Error = &'static str;

    fn try_from(items: Vec<Option<Spanned<T>>>) -> Result<Self, Self::Error> {
        let items: Vec<_> = items.into_iter().flatten().collect();
        if items.is_empty() { Err("the list is empty") } else { Ok(Self(items)) }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Positive(pub u32);

impl TryFrom<u32> for Positive {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        if number == 0 { Err("must be 1 or more") } else { Ok(Self(number)) }
    }
}

/// A value of a core's parameter.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Parameter {
    /// For titles and results.
    pub text: String,
    pub value: ParameterValue,
}

impl TryFrom<toml::Value> for Parameter {
    type Error = String;

    fn try_from(written: toml::Value) -> Result<Self, String> {
        let written: toml::Value = match written {
            toml::Value::Boolean(flag) => i64::from(flag).into(),
            // A whole number in quotes is that number.
            toml::Value::String(text) => {
                text.parse::<i64>().map_or_else(|_| text.into(), Into::into)
            }
            toml::Value::Integer(number) => number.into(),
            _ => return Err("a parameter is a whole number or a string".into()),
        };
        let text = written.as_str().map_or_else(|| written.to_string(), String::from);
        let value =
            ParameterValue::new(written).map_err(|cause| format!("the parameter {cause}"))?;
        Ok(Self { text, value })
    }
}

/// A length of time.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Span(pub Duration);

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let span = humantime::parse_duration(&text).ok().filter(|span| span.as_secs() > 0);
        // `M` is a month to the parser, and a minute to most people.
        let span = span.filter(|_| !text.contains('M')).map(Self);
        span.ok_or_else(|| format!("`{text}` is no length of time like \"90m\", \"12h\" or \"2d\""))
    }
}

/// Defines a text that `$check` turns into what `sbatch` is given.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Deserialize)]
        #[serde(try_from = "String")]
        pub(super) struct $name(pub String);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                $check(text).map(Self)
            }
        }
    };
}

checked_text!(SlurmName, slurm_name);
checked_text!(Memory, memory);
checked_text!(SlurmTime, slurm_time);
checked_text!(SbatchOption, sbatch_option);

fn slurm_name(name: String) -> Result<String, String> {
    objection(&name, "_-.,+@:")
        .map_or(Ok(name.clone()), |why| Err(format!("the name `{name}` {why}")))
}

fn memory(text: String) -> Result<String, String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let unit = unit.trim().to_uppercase();
    match (
        number.parse::<u32>(),
        unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit),
    ) {
        (Ok(number), unit @ ("M" | "G" | "T")) => Ok(format!("{number}{unit}")),
        _ => Err(format!("`{text}` is no amount of memory like \"32G\" or \"4096M\"")),
    }
}

/// Ours, or the two of Slurm's forms that cannot be misread: `[days-]hours:minutes:seconds`.
fn slurm_time(text: String) -> Result<String, String> {
    let shape: String = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    if matches!(&*shape, "::" | "-::") && text.split(['-', ':']).all(|part| !part.is_empty()) {
        return Ok(text);
    }
    let minutes = Span::try_from(text)?.0.as_secs().div_ceil(60);
    Ok(format!("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60))
}

fn sbatch_option(option: String) -> Result<String, String> {
    let ours = "array chdir dependency error export job-name output parsable test-only wait wrap";
    let name = option.strip_prefix("--").and_then(|it| it.split('=').next()).unwrap_or_default();
    if name.is_empty() || objection(name, "-").is_some() || option.contains(char::is_control) {
        Err(format!("`{option}` is no option like \"--qos=long\""))
    } else if ours.split(' ').any(|taken| taken == name) {
        Err(format!("--{name} cannot be set: pqcha needs it for itself"))
    } else {
        Ok(option)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_memory_reach_sbatch_in_its_own_spelling() {
        let time = |text: &str| slurm_time(text.into()).ok();
        assert_eq!(time("36h 30m").as_deref(), Some("1-12:30:00"));
        assert_eq!(time("10s").as_deref(), Some("0-00:01:00"));
        assert_eq!(time("168:00:00").as_deref(), Some("168:00:00"));
        // Slurm would take these for 12 minutes each.
        assert_eq!([time("12"), time("12:00"), time("12M")], [None, None, None]);
        let memory = |text: &str| memory(text.into()).ok();
        assert_eq!(memory("32 GiB").as_deref(), Some("32G"));
        assert_eq!([memory("32"), memory("G"), memory("1.5G")], [None, None, None]);
    }
}
