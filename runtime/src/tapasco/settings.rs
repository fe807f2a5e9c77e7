//! Reads libtapasco's settings, which its C interface does not show.

use std::ffi::OsString;
use std::{env, fs};

/// The files from which libtapasco reads its settings, without their extension.
const SETTINGS_FILES: [&str; 2] = ["TapascoConfig", "/etc/tapasco/TapascoConfig"];
const SETTINGS_EXTENSIONS: [&str; 5] = ["toml", "json", "yaml", "yml", "ini"];

/// Returns the value that the user has given `key` of `section`. It looks in the same places as
/// libtapasco, in the same order of precedence.
pub(super) fn setting(section: &str, key: &str) -> Option<OsString> {
    let variable = format!("TAPASCO__{section}__{key}");
    if let Some((_, value)) = env::vars_os().find(|(name, _)| name.eq_ignore_ascii_case(&variable))
    {
        return Some(value);
    }
    for stem in SETTINGS_FILES {
        for extension in SETTINGS_EXTENSIONS {
            if let Ok(settings) = fs::read_to_string(format!("{stem}.{extension}"))
                && let Some(value) = value_in(&settings, key)
            {
                return Some(value.into());
            }
        }
    }
    None
}

/// Finds the value of `key` in the text of a settings file. In each of the formats, a value follows
/// its key on the same line. No two sections have the same key.
fn value_in<'a>(settings: &'a str, key: &str) -> Option<&'a str> {
    let is_comment = |line: &str| line.trim_start().starts_with(['#', ';']);
    let mut lines = settings.lines().filter(|line| !is_comment(line));
    let (_, after_key) = lines.find_map(|line| line.split_once(key))?;
    let after_key = after_key.trim_start_matches(['"', '\'']);
    let from_value = after_key.trim_start_matches([' ', '\t', '=', ':']);
    let value = match from_value.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(['"', '\'']).next()?,
        None => from_value.split(['#', ',', '}']).next()?,
    };
    Some(value.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_file_is_read_from_each_format_of_settings() {
        for settings in [
            "[tlkm]\n# main_driver_file = \"/dev/tlkm\"\nmain_driver_file = \"/host/tlkm\"",
            r#"{"tlkm": {"main_driver_file": "/host/tlkm", "other": 1}}"#,
            "tlkm:\n  main_driver_file: /host/tlkm  # in the container",
        ] {
            assert_eq!(value_in(settings, "main_driver_file"), Some("/host/tlkm"), "{settings}");
        }
        assert_eq!(value_in("[dma]\nread_buffers = 16", "main_driver_file"), None);
    }

    #[test]
    fn a_number_is_read_from_each_format_of_settings() {
        for settings in [
            "[dma]\nread_buffer_size = 4096 # one page",
            r#"{"dma": {"read_buffer_size": 4096, "read_buffers": 1}}"#,
            r#"{"dma": {"read_buffer_size": 4096}}"#,
            "dma:\n  read_buffer_size: 4096",
        ] {
            assert_eq!(value_in(settings, "read_buffer_size"), Some("4096"), "{settings}");
        }
    }
}
