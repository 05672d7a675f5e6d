//! Sorting what `opt` prints by program, line by line.
//!
//! That is several times cheaper than reading it, and tells which programs need no reading.

use std::borrow::Cow;
use std::rc::Rc;

/// What `opt` printed for one program.
#[derive(Default)]
pub(super) struct Printed {
    /// Its defined functions, without what printing or any run of a pass adds and the reader
    /// ignores. If no pass changed them, this is the text that lowering wrote.
    pub(super) code: String,
    declarations: String,
    /// What belongs to no one program, such as attribute groups.
    pub(super) common: Rc<str>,
    /// All that was printed, if there is no other program.
    pub(super) whole: Option<String>,
}

impl Printed {
    /// What makes a file of the program, together with the common part.
    pub(super) fn own(&self) -> Cow<'_, str> {
        match &self.whole {
            Some(whole) => whole.into(),
            None if self.declarations.is_empty() => self.code.as_str().into(),
            None => [&*self.declarations, &self.code].concat().into(),
        }
    }
}

/// The position of the program that a name belongs to.
pub(super) fn position_in(name: &str) -> Option<usize> {
    name.rsplit_once('.')?.1.parse().ok()
}

/// The output for a single program.
pub(super) fn whole(text: String) -> Printed {
    let code = sort(&text, 1, |_| Some(0)).remove(0).code;
    Printed { code, whole: Some(text), ..Printed::default() }
}

/// The output for each of the programs at `positions`, which ascend.
pub(super) fn split(text: &str, positions: &[usize]) -> Vec<Printed> {
    sort(text, positions.len(), |name| positions.binary_search(&position_in(name)?).ok())
}

fn sort(text: &str, count: usize, owner: impl Fn(&str) -> Option<usize>) -> Vec<Printed> {
    let mut programs: Vec<Printed> = (0..count).map(|_| Printed::default()).collect();
    let (mut common, mut function) = (String::new(), String::new());
    let mut lines = lines(text).filter(|line| !line.is_empty() && !line.starts_with(';'));
    while let Some(line) = lines.next() {
        let is_definition = line.starts_with("define ");
        let has_name = is_definition || line.starts_with("declare ") || line.starts_with('@');
        let name = has_name.then(|| first_name(line)).flatten();
        // The reader knows intrinsics without a declaration, and ignores the list of constructors.
        if name.is_some_and(|name| name.starts_with("llvm.")) {
            continue;
        }
        let program = name.and_then(&owner).map(|index| &mut programs[index]);
        if is_definition {
            function.clear();
            function.extend([line, "\n"]);
            let body = lines.by_ref().take_while(|&line| line != "}");
            body.for_each(|line| push_bare(&mut function, line));
            function += "}\n\n";
            *program.map_or(&mut common, |program| &mut program.code) += &function;
        } else {
            program.map_or(&mut common, |program| &mut program.declarations).extend([line, "\n"]);
        }
    }
    let common: Rc<str> = common.into();
    programs.iter_mut().for_each(|program| program.common = Rc::clone(&common));
    programs
}

/// Several times faster than [`str::lines`].
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// The first global name on a line, without `@` and quotes.
fn first_name(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once('@')?;
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split(['(', ' ']).next(),
    }
}

/// Appends a line of a function without its comment, `tail` marker, attribute group and alignment.
fn push_bare(code: &mut String, line: &str) {
    let first = |byte: u8| line.bytes().position(|other| other == byte);
    let start = match line.as_bytes() {
        [b' ', b' ', b'%', ..] => first(b'=').map_or(0, |at| at + "= ".len()),
        [b' ', b' ', ..] => "  ".len(),
        [b'"', ..] => line.len(),
        _ => {
            *code += first(b':').map_or(line, |colon| &line[..=colon]);
            return code.push('\n');
        }
    };
    let (result, instruction) = line.split_at_checked(start).unwrap_or((line, ""));
    let unmarked = instruction.strip_prefix("tail ").or(instruction.strip_prefix("notail "));
    let mut rest = line;
    if let Some(unmarked) = unmarked {
        *code += result;
        rest = unmarked;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    if unmarked.is_none() && !instruction.starts_with("call ") {
        rest = rest.trim_end_matches(is_digit).strip_suffix(", align ").unwrap_or(rest);
    } else if let Some(hash) = memchr::memchr(b'#', rest.as_bytes())
        && rest[..hash].ends_with(") ")
    {
        *code += &rest[..hash - 1];
        rest = rest[hash + 1..].trim_start_matches(is_digit);
    }
    *code += rest;
    code.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_gets_its_own_lines_without_decoration() {
        let text = "; ModuleID = '<stdin>'\n\n@g.7 = external global ptr\n\
            define void @test.2() {\nbb0:\n  ret void\n}\n\n\
            define void @\"a b.7\"() {\nbb0:      ; preds = %bb0\n  \
              %v0 = load ptr, ptr @g.7, align 8\n  %v1 = tail call ptr @f(ptr %v0) #12, !x !0\n\n  \
              notail call void @f() #1 [ \"b\"() ]\n  br label %bb0\n}\n\
            declare void @llvm.objc.release(ptr) #0\ndeclare ptr @f(ptr)\n!0 = !{}\n";
        let file = |printed: &Printed| format!("{}{}", printed.own(), printed.common);
        let texts: Vec<String> = split(text, &[2, 7]).iter().map(file).collect();
        let common = "declare ptr @f(ptr)\n!0 = !{}\n";
        assert_eq!(texts[0], format!("define void @test.2() {{\nbb0:\n  ret void\n}}\n\n{common}"));
        let second = "@g.7 = external global ptr\ndefine void @\"a b.7\"() {\nbb0:\n  \
            %v0 = load ptr, ptr @g.7\n  %v1 = call ptr @f(ptr %v0), !x !0\n  \
            call void @f() [ \"b\"() ]\n  br label %bb0\n}\n\n";
        assert_eq!(texts[1], format!("{second}{common}"));
    }
}
