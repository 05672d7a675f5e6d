//! A position in text, and the words that SIL and Swift declarations share.

use crate::text::{MAX_NESTING, ParseError};

pub(super) type Read<T> = Result<T, ParseError>;

/// Line ends matter in SIL, so only [`Cursor::skip_lines`] passes one.
#[derive(Clone)]
pub(super) struct Cursor<'s> {
    pub rest: &'s str,
    pub line: u32,
    depth: usize,
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

impl<'s> Cursor<'s> {
    pub fn new(text: &'s str, line: u32) -> Cursor<'s> {
        Cursor { rest: text, line, depth: 0 }
    }

    pub fn fail<T>(&self, expected: &str) -> Read<T> {
        let found: String =
            self.rest.lines().next().unwrap_or("").trim().chars().take(24).collect();
        let found =
            if found.is_empty() { "the end of the line".into() } else { format!("`{found}`") };
        Err(ParseError { line: self.line, message: format!("expected {expected}, found {found}") })
    }

    /// Runs `read` one level deeper, within [`MAX_NESTING`].
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        result
    }

    /// Counts one more level until the enclosing [`Cursor::nested`] ends.
    pub fn deepen(&mut self) -> Read<()> {
        self.depth += 1;
        // A level of a type is up to three levels of the tree, as in `@owned Optional<T>`.
        if self.depth > 3 * MAX_NESTING {
            return Err(ParseError { line: self.line, message: "nested too deeply".into() });
        }
        Ok(())
    }

    /// The next `len` bytes, which hold no line end.
    pub fn take(&mut self, len: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'s str {
        self.take(self.rest.bytes().position(|byte| !test(byte)).unwrap_or(self.rest.len()))
    }

    /// The text between `start` and here.
    pub fn since(&self, start: &'s str) -> &'s str {
        &start[..start.len() - self.rest.len()]
    }

    /// Skips blanks and comments up to the end of the line, and says whether there were any.
    pub fn skip(&mut self) -> bool {
        let before = self.rest.len();
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            if self.rest.starts_with("//") {
                self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if self.rest.starts_with("/*") {
                let comment = self.take(self.rest.find("*/").map_or(self.rest.len(), |at| at + 2));
                self.line += comment.matches('\n').count() as u32;
            } else {
                return self.rest.len() != before;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        while self.peek() == Some(b'\n') {
            self.take(1);
            self.line += 1;
        }
    }

    /// The `//` comment that ends this line, if nothing else is left of it.
    pub fn comment(&self) -> Option<&'s str> {
        Some(self.rest.lines().next()?.trim().strip_prefix("//")?.trim())
    }

    pub fn peek(&mut self) -> Option<u8> {
        self.skip();
        self.rest.bytes().next()
    }

    pub fn at_line_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b'\n'))
    }

    /// Takes `symbol` if it comes next. Otherwise nothing is taken, not even blanks.
    pub fn eat(&mut self, symbol: &str) -> bool {
        let mut ahead = self.clone();
        ahead.skip();
        let found = ahead.eat_adjacent(symbol);
        if found {
            *self = ahead;
        }
        found
    }

    /// [`Cursor::eat`], with no blank before the symbol.
    pub fn eat_adjacent(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, symbol: &str) -> Read<()> {
        if self.eat(symbol) { Ok(()) } else { self.fail(&format!("`{symbol}`")) }
    }

    /// The next word, or nothing.
    pub fn peek_word(&self) -> &'s str {
        let mut ahead = self.clone();
        ahead.skip();
        ahead.take_while(is_word_byte)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    /// An identifier, with its backticks if it has any.
    pub fn word(&mut self) -> Read<&'s str> {
        if self.peek() == Some(b'`') {
            return self.quoted();
        }
        match self.take_while(is_word_byte) {
            "" => self.fail("a name"),
            word => Ok(word),
        }
    }

    pub fn number(&mut self) -> Read<u32> {
        self.skip();
        self.take_while(|byte| byte.is_ascii_digit()).parse().or_else(|_| self.fail("a number"))
    }

    /// From the quotation mark that comes next to its partner, both included.
    pub fn quoted(&mut self) -> Read<&'s str> {
        let bytes = self.rest.as_bytes();
        let mut at = 1;
        while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
            if byte == bytes[0] {
                return Ok(self.take(at + 1));
            }
            at += 1 + usize::from(byte == b'\\');
        }
        self.fail("a closing quotation mark")
    }

    /// The name after an `@`.
    pub fn symbol(&mut self) -> Read<&'s str> {
        self.expect("@")?;
        if self.rest.starts_with('"') {
            return self.quoted();
        }
        match self.take_while(|byte| is_word_byte(byte) || byte == b'.') {
            "" => self.fail("a symbol"),
            name => Ok(name),
        }
    }

    /// From the bracket that comes next to its partner, both included.
    pub fn group(&mut self) -> Read<&'s str> {
        self.skip();
        let start = self.rest;
        let mut open = 0usize;
        loop {
            match self.peek() {
                None => return self.fail("a closing bracket"),
                Some(b'(' | b'[' | b'{') => open += 1,
                Some(b')' | b']' | b'}') => open = open.saturating_sub(1),
                _ => {}
            }
            self.skip_token();
            if open == 0 {
                return Ok(self.since(start));
            }
        }
    }

    /// Passes a string, a word, a line end or one other character.
    pub fn skip_token(&mut self) {
        match self.peek() {
            None => {}
            Some(b'\n') => self.skip_lines(),
            Some(b'"') if self.quoted().is_ok() => {}
            Some(byte) if is_word_byte(byte) => _ = self.take_while(is_word_byte),
            Some(_) => _ = self.take(1),
        }
    }

    /// Passes tokens and whole groups up to one of `stops`, a closing bracket or the line's end.
    pub fn skip_until(&mut self, stops: &[u8]) -> Read<&'s str> {
        self.skip();
        let (start, mut taken) = (self.rest, "");
        loop {
            match self.peek() {
                None | Some(b'\n' | b')' | b']' | b'}') => return Ok(taken),
                Some(byte) if stops.contains(&byte) => return Ok(taken),
                Some(b'(' | b'[' | b'{') => _ = self.group()?,
                Some(_) => self.skip_token(),
            }
            taken = self.since(start);
        }
    }

    /// Items between commas, up to and including `close`. The list may span lines.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(close) {
                return Ok(items);
            }
            if !items.is_empty() {
                if !self.eat(",") {
                    return self.fail(&format!("`,` or `{close}`"));
                }
                self.skip_lines();
            }
            items.push(item(self)?);
        }
    }
}
