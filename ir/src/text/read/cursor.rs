//! Tokens, and a position among them that can be saved and resumed.

use crate::Unsupported;
use crate::text::ParseError;
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s--[\r\n]]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub(super) enum Token {
    #[regex(r"[A-Za-z_[\x{80}-\x{10FFFF}--\s]][A-Za-z0-9_$[\x{80}-\x{10FFFF}--\s]]*|`[^`\n]+`")]
    Word,
    #[regex(r"%[A-Za-z0-9_$[\x{80}-\x{10FFFF}--\s]]+")]
    Value,
    /// An attribute, or the name of a function or global.
    #[regex(r#"@[A-Za-z0-9_$[\x{80}-\x{10FFFF}--\s]]+|@"[^"\n]*""#)]
    At,
    #[regex(r"-?[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
    #[token("->")]
    Arrow,
    #[regex(r"\r\n|\r|\n")]
    Newline,
    #[token("/*")]
    CommentStart,
    #[regex(r"[!-~]", priority = 0)]
    Punctuation,
    End,
}

/// Why reading stopped.
#[derive(Clone, Debug)]
pub(super) enum Stop {
    /// The text is wrong.
    Invalid(ParseError),
    /// The text may be right, but is outside the subset.
    Unsupported(Unsupported),
    /// An operand's definition has not been read yet.
    Waiting { value: String, line: u32 },
}

pub(super) type Read<T> = Result<T, Box<Stop>>;

pub(super) fn invalid<T>(line: u32, message: impl Into<String>) -> Read<T> {
    Err(Box::new(Stop::Invalid(ParseError { line, message: message.into() })))
}

pub(super) fn unsupported<T>(line: u32, construct: impl Into<String>) -> Read<T> {
    Err(Box::new(Stop::Unsupported(Unsupported::new(construct, line))))
}

impl Stop {
    /// The error to report when reading cannot go on.
    pub(super) fn into_error(self) -> ParseError {
        let (line, message) = match self {
            Stop::Invalid(error) => return error,
            Stop::Unsupported(what) => (what.line, format!("unsupported: {}", what.construct)),
            Stop::Waiting { value, line } => {
                (line, format!("`{value}` is not defined before this use"))
            }
        };
        ParseError { line, message }
    }
}

/// The next token of a text.
#[derive(Clone)]
pub(super) struct Cursor<'s> {
    lexer: logos::Lexer<'s, Token>,
    pub(super) token: Token,
    pub(super) text: &'s str,
    pub(super) line: u32,
    previous_line: u32,
    previous_end: usize,
}

impl<'s> Cursor<'s> {
    pub(super) fn new(source: &'s str) -> Cursor<'s> {
        let lexer = Token::lexer(source);
        let mut cursor = Cursor {
            lexer,
            token: Token::End,
            text: "",
            line: 1,
            previous_line: 0,
            previous_end: 0,
        };
        cursor.advance();
        cursor.previous_line = 0;
        cursor
    }

    /// Moves past the token, and returns its text.
    pub(super) fn advance(&mut self) -> &'s str {
        self.previous_line = self.line;
        self.previous_end = self.lexer.span().end;
        self.token = loop {
            match self.lexer.next() {
                Some(Ok(Token::Newline)) => self.line += 1,
                Some(Ok(Token::CommentStart)) => match self.lexer.remainder().split_once("*/") {
                    Some((comment, _)) => {
                        self.line += comment.matches('\n').count() as u32;
                        self.lexer.bump(comment.len() + 2);
                    }
                    // Taking the rest with it keeps the next `/*` from searching again.
                    None => {
                        self.lexer.bump(self.lexer.remainder().len());
                        break Token::CommentStart;
                    }
                },
                Some(token) => break token.unwrap_or(Token::Punctuation),
                None => break Token::End,
            }
        };
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    /// A cursor at the following token.
    pub(super) fn peek(&self) -> Cursor<'s> {
        let mut next = self.clone();
        next.advance();
        next
    }

    /// The text from the token to the end of its line, unless that is long.
    pub(super) fn short_rest_of_line(&self) -> Option<&'s str> {
        const LONGEST: usize = 256;
        let rest = &self.lexer.source()[self.offset()..];
        let head = &rest[..rest.floor_char_boundary(LONGEST)];
        Some(&head[..head.find('\n')?])
    }

    /// A cursor at the token that follows the `length` bytes from this one, which hold no line end.
    pub(super) fn past(&self, length: usize) -> Cursor<'s> {
        let mut next = self.clone();
        next.lexer.bump(length - self.text.len());
        next.advance();
        next
    }

    /// The token's byte offset.
    pub(super) fn offset(&self) -> usize {
        self.lexer.span().start
    }

    /// The text from `start` to the end of the previous token.
    pub(super) fn since(&self, start: usize) -> &'s str {
        self.lexer.source().get(start..self.previous_end).unwrap_or_default()
    }

    /// Whether the previous token was the last on its line.
    pub(super) fn starts_line(&self) -> bool {
        self.line != self.previous_line || self.token == Token::End
    }

    /// Whether no space precedes the token.
    pub(super) fn is_adjacent(&self) -> bool {
        self.offset() == self.previous_end
    }

    #[inline]
    pub(super) fn at(&self, text: &str) -> bool {
        self.text == text
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    /// Moves past two tokens if both match.
    pub(super) fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        self.at(first) && self.peek().at(second) && self.eat(first) && self.eat(second)
    }

    pub(super) fn expect(&mut self, text: &str) -> Read<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub(super) fn take(&mut self, token: Token, what: &str) -> Read<&'s str> {
        if self.token == token { Ok(self.advance()) } else { self.expected(what) }
    }

    /// A syntax error at the token. What is missing at the end of a line is that line's fault.
    pub(super) fn expected<T>(&self, what: &str) -> Read<T> {
        let line = self.previous_line.max(1);
        match self.token {
            Token::End => invalid(line, format!("expected {what}, found the end of the file")),
            _ if self.starts_line() => {
                invalid(line, format!("expected {what}, found the end of the line"))
            }
            _ => self.unexpected(what),
        }
    }

    /// A syntax error at a token that should begin something.
    pub(super) fn unexpected<T>(&self, what: &str) -> Read<T> {
        let found: String = self.text.chars().take(40).flat_map(char::escape_debug).collect();
        invalid(self.line, format!("expected {what}, found `{found}`"))
    }

    /// An identifier, without backticks. The compiler's own may start with `$`.
    pub(super) fn name(&mut self) -> Read<&'s str> {
        let start = self.offset();
        self.eat("$");
        self.take(Token::Word, "a name")?;
        Ok(self.since(start).trim_matches('`'))
    }

    /// The name of a function or global, without `@`.
    pub(super) fn symbol(&mut self) -> Read<&'s str> {
        Ok(self.take(Token::At, "a name that starts with `@`")?[1..].trim_matches('"'))
    }

    pub(super) fn index(&mut self) -> Read<u32> {
        let Ok(index) = self.text.parse() else { return self.expected("an index") };
        self.advance();
        Ok(index)
    }

    /// Items separated by commas, up to and including `close`.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Moves past one token, or past a whole bracketed group if it opens one.
    pub(super) fn skip_group(&mut self) -> Read<()> {
        let (line, opener) = (self.line, self.text);
        let mut depth = 0usize;
        loop {
            match self.advance().as_bytes() {
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth = depth.saturating_sub(1),
                b"" if depth > 0 => {
                    return invalid(line, format!("this `{opener}` is never closed"));
                }
                _ => {}
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// [`Cursor::skip_group`] for the braces around a function, which are most of a file. Lines of
    /// plain code are passed over without making tokens of them.
    pub(super) fn skip_body(&mut self) -> Read<()> {
        const MATTERS: [bool; 256] = {
            let (mut table, mut bytes) = ([false; 256], b"([{}])\n\r/\"`".as_slice());
            while let [byte, later @ ..] = bytes {
                (table[*byte as usize], bytes) = (true, later);
            }
            table
        };
        let (rest, mut depth, mut lines) = (self.lexer.remainder().as_bytes(), 1usize, 0);
        let mut at = 0;
        while let Some(plain) = rest[at..].iter().position(|&byte| MATTERS[usize::from(byte)]) {
            at += plain + 1;
            match rest[at - 1] {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b'\n' => lines += 1,
                b'/' if rest.get(at) == Some(&b'/') => {
                    at += rest[at..].iter().take_while(|byte| !b"\r\n".contains(byte)).count();
                }
                b'"' => {
                    at += rest[at..].iter().take_while(|byte| !b"\"\\\r\n".contains(byte)).count()
                        + 1;
                    if rest.get(at - 1) != Some(&b'"') {
                        break;
                    }
                }
                _ => break,
            }
            if depth == 0 {
                self.lexer.bump(at);
                self.line += lines;
                self.advance();
                return Ok(());
            }
        }
        self.skip_group()
    }

    /// Moves to the end of the statement: the next line, a `;`, or the enclosing `}`.
    pub(super) fn skip_statement(&mut self) -> Read<()> {
        while !self.starts_line() && !self.at("}") && !self.eat(";") {
            self.skip_group()?;
        }
        Ok(())
    }

    /// An attribute with its arguments, such as `@convention(thin)`.
    pub(super) fn attribute(&mut self) -> Read<&'s str> {
        let start = self.offset();
        self.advance();
        if self.at("(") && self.is_adjacent() {
            self.skip_group()?;
        }
        Ok(self.since(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_skipped_like_any_group() {
        let pieces = [
            "a ", "é", "\n", "\r", "\r\n", "{", "}", "(", "]", "\"", "\\", "@", "`", "/", "*", "//",
        ];
        for number in 0..pieces.len().pow(4) {
            let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
            let text = format!("{{{}\n}} b\n}} c", [0, 1, 2, 3].map(piece).concat());
            let after = |skip: fn(&mut Cursor) -> Read<()>| {
                let mut cursor = Cursor::new(&text);
                skip(&mut cursor).ok()?;
                Some((cursor.offset(), cursor.line, cursor.previous_end, cursor.previous_line))
            };
            assert_eq!(after(|it| it.skip_body()), after(|it| it.skip_group()), "{text:?}");
        }
    }
}
