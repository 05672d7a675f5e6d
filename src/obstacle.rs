//! Words the reasons why programs were not judged so that equal causes read the same.

/// Of an obstacle's text, so that the list of them stays short.
const MAX_LENGTH: usize = 120;

/// What a diagnostic may quote that is no name from the program.
const KEYWORDS: [&str; 4] = ["let", "self", "self.init", "super.init"];

/// A diagnostic without the function and the variables that it is about.
pub(crate) fn without_names(diagnostic: &str) -> String {
    let after_function = diagnostic.strip_prefix("in @").and_then(|rest| rest.split_once(": "));
    let message = after_function.map_or(diagnostic, |(_, message)| message);
    let is_name = |index: usize, piece| index % 2 == 1 && !KEYWORDS.contains(&piece);
    let pieces = message.split('`').enumerate();
    let pieces = pieces.map(|(index, piece)| if is_name(index, piece) { "NAME" } else { piece });
    Vec::from_iter(pieces).join("`")
}

/// The first line of a message, without the numbers that differ from program to program.
pub(crate) fn generalize(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    let mut general = String::new();
    let (mut in_word, mut in_number) = (false, false);
    for c in line.chars().take(MAX_LENGTH) {
        let was_in_number = std::mem::replace(&mut in_number, c.is_ascii_digit() && !in_word);
        if !in_number {
            in_word = c.is_alphanumeric();
            general.push(c);
        } else if !was_in_number {
            general.push('N');
        }
    }
    general
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_go_and_the_cause_stays() {
        assert_eq!(generalize("%12 is no Int64, line 3\nmore"), "%N is no Int64, line N");
        assert_eq!(without_names("in @f: `a.b` is a `let`"), "`NAME` is a `let`");
        assert_eq!(without_names("`super.init` is called twice"), "`super.init` is called twice");
    }
}
