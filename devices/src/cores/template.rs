//! Fills in the templates of generated files.

use minijinja::Environment;
use serde::Serialize;

use crate::cores::error::BuildError;

/// Fills `template` with `values`. Every value is escaped if `file_name` ends in `.xml`. A line that
/// has only a `{% %}` or a `{# #}` leaves nothing behind.
pub(super) fn render(
    file_name: &str,
    template: &str,
    values: impl Serialize,
) -> Result<String, BuildError> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment
        .render_named_str(file_name, template, values)
        .map_err(|error| BuildError::Tool(format!("{file_name} cannot be generated: {error}")))
}

#[cfg(test)]
mod tests {
    use minijinja::context;

    use super::*;

    #[test]
    fn a_value_stays_text_in_xml_and_is_left_alone_in_verilog() {
        let value = "a < b && \"c\"";
        let xml = render("a.xml", "<a>{{ value }}</a>", context! { value }).unwrap();
        assert_eq!(roxmltree::Document::parse(&xml).unwrap().root_element().text(), Some(value));
        assert_eq!(render("a.v", "{{ value }}", context! { value }).unwrap(), value);
    }
}
