//! Writes any text so that pdfLaTeX sets it as text, with no package, and guesses how wide that is.

use crate::table::wrap_text;

/// In running text, a word that is wider than the first of these, in points, may be broken into pieces
/// of the second width.
const WIDEST_WORD: f64 = 110.0;
const WIDEST_PIECE: f64 = 70.0;

/// The letters between U+00C0 and U+017F that LaTeX cannot set in its default font encoding.
const UNSET_LATIN: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

/// The characters that form a ligature with another of their kind.
const DOUBLING: &str = "-',";

/// The signs and Greek letters that LaTeX has in its fonts for mathematics.
#[rustfmt::skip]
const MATHEMATICS: &[(char, &str)] = &[
    ('µ', "\\mu"), ('×', "\\times"), ('÷', "\\div"), ('±', "\\pm"), ('−', "-"), ('·', "\\cdot"),
    ('≤', "\\leq"), ('≥', "\\geq"), ('≈', "\\approx"), ('≠', "\\neq"), ('→', "\\rightarrow"),
    ('∞', "\\infty"), ('°', "^\\circ"), ('²', "^2"), ('³', "^3"),
    ('α', "\\alpha"), ('β', "\\beta"), ('γ', "\\gamma"), ('δ', "\\delta"), ('ε', "\\varepsilon"),
    ('ζ', "\\zeta"), ('η', "\\eta"), ('θ', "\\theta"), ('ι', "\\iota"), ('κ', "\\kappa"),
    ('λ', "\\lambda"), ('μ', "\\mu"), ('ν', "\\nu"), ('ξ', "\\xi"), ('ο', "o"), ('π', "\\pi"),
    ('ρ', "\\rho"), ('ς', "\\varsigma"), ('σ', "\\sigma"), ('τ', "\\tau"), ('υ', "\\upsilon"),
    ('φ', "\\varphi"), ('χ', "\\chi"), ('ψ', "\\psi"), ('ω', "\\omega"),
    ('Γ', "\\Gamma"), ('Δ', "\\Delta"), ('Θ', "\\Theta"), ('Λ', "\\Lambda"), ('Ξ', "\\Xi"), ('Π', "\\Pi"),
    ('Σ', "\\Sigma"), ('Φ', "\\Phi"), ('Ψ', "\\Psi"), ('Ω', "\\Omega"),
];

/// Escapes running `text` for LaTeX, and lets a line end within a long word, such as a path.
///
/// A character that pdfLaTeX cannot set is shown by its code, as `[U+4E2D]`.
pub fn latex_prose(text: &str) -> String {
    let breakable = |word: &str| {
        if text_width(word) <= WIDEST_WORD {
            return latex_text(word);
        }
        let pieces = wrap_text(word, WIDEST_PIECE, width_of);
        pieces.iter().map(|piece| latex_text(piece)).collect::<Vec<_>>().join("\\allowbreak{}")
    };
    text.split(' ').map(breakable).collect::<Vec<_>>().join(" ")
}

/// Escapes `text` for LaTeX.
pub(super) fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            // LaTeX's default font encoding has other signs in the places of these five.
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '`' => escaped += "\\textasciigrave{}",
            '"' => escaped += "\\texttt{\\char34}",
            // At the start of a row, these would be read as options of the command before them.
            '[' | '*' => escaped.extend(['{', character, '}']),
            _ if DOUBLING.contains(character) && escaped.ends_with(character) => {
                escaped.extend(['{', '}', character]);
            }
            _ if is_set_as_it_is(character) => escaped.push(character),
            _ => match formula_for(character) {
                Some(formula) => escaped += &format!("\\ensuremath{{{formula}}}"),
                None => escaped += &format!("{{[}}U+{:04X}]", u32::from(character)),
            },
        }
    }
    escaped
}

fn is_set_as_it_is(character: char) -> bool {
    let is_latin = ('À'..='ſ').contains(&character) && character.is_alphabetic();
    (' '..='~').contains(&character)
        || "–—‘’“”…".contains(character)
        || (is_latin && !UNSET_LATIN.contains(character))
}

fn formula_for(character: char) -> Option<&'static str> {
    let &(_, formula) = MATHEMATICS.iter().find(|&&(sign, _)| sign == character)?;
    Some(formula)
}

pub(super) fn text_width(text: &str) -> f64 {
    text.chars().map(width_of).sum()
}

/// Returns about how many points `character` takes in Computer Modern at 8 points. Times and
/// Libertine, which the IEEE and the ACM use, are narrower.
pub(super) fn width_of(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'f' | '.' | ',' | ':' | ';' | '\'' | '!' | '[' | ']' | '|' => 2.4,
        ' ' | '-' | '_' | 'I' => 2.9,
        'r' | 's' | 't' | '(' | ')' => 3.4,
        'm' | 'w' | '%' | '&' | '#' | '+' | '=' | '<' | '>' | '@' => 6.8,
        'M' | 'W' | '—' | '…' => 8.3,
        'A'..='Z' => 6.1,
        _ if is_set_as_it_is(character) => 4.3,
        _ if formula_for(character).is_some() => 5.5,
        _ => 35.0,
    }
}
