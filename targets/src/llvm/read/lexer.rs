//! The tokens of LLVM IR text.

use super::{Problem, Read};
use logos::Logos;
use std::borrow::Cow;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\f\u{feff}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub(super) enum Kind {
    #[token("\n")]
    Newline,
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    Comment,
    /// A keyword or a type.
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Global,
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// An attribute group, or a debug record.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    /// A comdat, or an entry of a module summary.
    #[regex(r#"[$^]([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    OtherName,
    #[regex(r#""[^"]*""#)]
    String,
    #[regex(r"-?[0-9]+")]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]+")]
    Float,
    #[regex(r"[(\[{<]")]
    Open,
    #[regex(r"[)\]}>]")]
    Close,
    #[regex(r"[,=*|:]|\.\.\.")]
    Punctuation,
    /// What a cursor sees behind its last token.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub line: u32,
    /// Whether it stands in the first column.
    pub is_flush: bool,
}

impl<'s> Token<'s> {
    /// What a name, label or string spells, without its sigil, quotes and escapes.
    pub(super) fn name(&self) -> Cow<'s, str> {
        let written = match self.kind {
            Kind::Label => &self.text[..self.text.len() - 1],
            Kind::Local | Kind::Global | Kind::Metadata | Kind::Hash => &self.text[1..],
            _ => self.text,
        };
        let Some(quoted) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
            return written.into();
        };
        let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
        while let [byte, later @ ..] = rest {
            let digit = |index: usize| char::from(*later.get(index)?).to_digit(16);
            let (byte, length) = match (byte, digit(0), digit(1)) {
                (b'\\', Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
                (b'\\', ..) if later.first() == Some(&b'\\') => (b'\\', 2),
                _ => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        String::from_utf8_lossy(&bytes).into_owned().into()
    }
}

/// The tokens of `text`, whose brackets all match.
pub(super) fn tokenize(text: &str) -> Read<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 5);
    let mut open: Vec<Token> = Vec::new();
    let (mut line, mut line_start) = (1, 0);
    let mut lexer = Kind::lexer(text);
    while let Some(kind) = lexer.next() {
        let (text, span) = (lexer.slice(), lexer.span());
        let Ok(kind) = kind else {
            let message = match text.chars().find(|&c| c == '"').or(text.chars().next()) {
                Some('"') => "this string is not closed".into(),
                other => format!("unexpected character {:?}", other.unwrap_or_default()),
            };
            return Err(Problem::syntax(line, message));
        };
        let token = Token { kind, text, line, is_flush: span.start == line_start };
        match kind {
            Kind::Newline => (line, line_start) = (line + 1, span.end),
            Kind::Open => open.push(token),
            Kind::Close => {
                let pair = [open.pop().map_or("", |opening| opening.text), text];
                if !matches!(pair, ["(", ")"] | ["[", "]"] | ["{", "}"] | ["<", ">"]) {
                    return Err(Problem::syntax(line, format!("unexpected `{text}`")));
                }
            }
            _ if kind == Kind::Comment || text.contains('"') => {
                line += text.matches('\n').count() as u32;
            }
            _ => {}
        }
        if !matches!(kind, Kind::Newline | Kind::Comment) {
            tokens.push(token);
        }
    }
    match open.pop() {
        Some(token) => Err(Problem::syntax(token.line, format!("`{}` is not closed", token.text))),
        None => Ok(tokens),
    }
}
