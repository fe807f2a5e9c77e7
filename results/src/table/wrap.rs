//! Breaks text into lines.

/// Breaks `text` into lines of at most `width`, as `width_of` measures each character.
///
/// Lines end at spaces. A word that is too long for a line is broken behind its last `/`, `_`, `.` or
/// `-` that fits, or else where the line is full.
pub fn wrap_text(text: &str, width: f64, width_of: impl Fn(char) -> f64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = text.trim_matches(' ');
    while !rest.is_empty() {
        let (line, after) = rest.split_at(end_of_line(rest, width, &width_of));
        lines.push(line.trim_end_matches(' ').to_owned());
        rest = after.trim_start_matches(' ');
    }
    lines
}

/// Finds the byte at which the first line of `text` ends. A line has at least one character.
fn end_of_line(text: &str, width: f64, width_of: impl Fn(char) -> f64) -> usize {
    let mut used = 0.0;
    let mut last_space = None;
    let mut last_joint = None;
    for (index, character) in text.char_indices() {
        if character == ' ' {
            last_space = Some(index);
        }
        used += width_of(character);
        if used > width && index > 0 {
            return last_space.or(last_joint).unwrap_or(index);
        }
        if "/_.-".contains(character) {
            last_joint = Some(index + 1);
        }
    }
    text.len()
}
