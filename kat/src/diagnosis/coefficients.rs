//! Says which coefficients of a lone block's result are wrong.

use pqcha_software::blocks::BlockJob;

/// This many positions are listed.
const POSITIONS_LISTED: usize = 8;

/// Describes how `output` differs from the right results of `job`.
pub(super) fn describe(job: &BlockJob, output: &[u8]) -> Option<String> {
    let wrong = job.wrong_coefficients(output);
    let range = &job.convention.output.range;
    let count = wrong.len();
    let first = wrong.first()?;
    if wrong.iter().all(|coefficient| coefficient.is_congruent) {
        return Some(format!(
            "it is right modulo q, but outside [{}, {}] in {count} of 256 coefficients",
            range.start(),
            range.end()
        ));
    }
    let mut positions = first.position.to_string();
    for coefficient in wrong.iter().take(POSITIONS_LISTED).skip(1) {
        positions += &format!(", {}", coefficient.position);
    }
    let more = if count > POSITIONS_LISTED { " and more" } else { "" };
    Some(format!("it differs in {count} of 256 coefficients: {positions}{more}"))
}
