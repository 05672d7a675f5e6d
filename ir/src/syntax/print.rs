//! The tree as SIL text.

use super::{
    Body, Element, Function, Generics, Instruction, Item, Location, Method, Module, Name, Piece,
    Relation, Type, Witness, WitnessTable,
};
use std::fmt::{self, Display, Formatter, from_fn};

fn joined<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    from_fn(move |f| {
        let mut items = items.clone().into_iter();
        items.next().map_or(Ok(()), |first| write!(f, "{first}"))?;
        items.try_for_each(|item| write!(f, "{separator}{item}"))
    })
}

/// `<A, B>`, or nothing.
fn angled(types: &[Type]) -> impl Display {
    from_fn(move |f| if types.is_empty() { Ok(()) } else { write!(f, "<{}>", joined(types, ", ")) })
}

/// Each word with a blank after it.
fn words(words: &[Name]) -> impl Display {
    from_fn(move |f| words.iter().try_for_each(|word| write!(f, "{word} ")))
}

/// A signature with a blank after it, or nothing.
fn leading(generics: &Generics) -> impl Display {
    from_fn(move |f| if generics.is_empty() { Ok(()) } else { write!(f, "{generics} ") })
}

fn star(is_address: bool) -> &'static str {
    if is_address { "*" } else { "" }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Named { base: Some(base), name, arguments } => {
                write!(f, "{base}.{name}{}", angled(arguments))
            }
            Type::Named { base: None, name, arguments } => write!(f, "{name}{}", angled(arguments)),
            Type::Tuple(elements) => write!(f, "({})", joined(elements, ", ")),
            Type::Function(function) => {
                write!(f, "{}", leading(&function.generics))?;
                if !function.pattern.is_empty() {
                    write!(f, "@substituted {} ", function.pattern)?;
                }
                write!(f, "({})", joined(&function.parameters, ", "))?;
                function.effects.iter().try_for_each(|effect| write!(f, " {effect}"))?;
                function.thrown.iter().try_for_each(|thrown| write!(f, "({thrown})"))?;
                write!(f, " -> {}", function.result)?;
                if !function.substitutions.is_empty() {
                    write!(f, " for {}", angled(&function.substitutions))?;
                }
                Ok(())
            }
            Type::Attributed(attribute, inner) if **attribute == *"~" => write!(f, "~{inner}"),
            Type::Attributed(attribute, inner) => write!(f, "{attribute} {inner}"),
            Type::Array(element) => write!(f, "[{element}]"),
            Type::Dictionary(pair) => write!(f, "[{} : {}]", pair[0], pair[1]),
            Type::Optional(wrapped, sign) => write!(f, "{wrapped}{sign}"),
            Type::Composition(parts) => write!(f, "{}", joined(parts, " & ")),
            Type::Box { generics, fields, arguments } => {
                let fields = fields.iter().map(|(is_mutable, ty)| {
                    from_fn(move |f| write!(f, "{} {ty}", if *is_mutable { "var" } else { "let" }))
                });
                write!(f, "{}{{ {} }}", leading(generics), joined(fields, ", "))?;
                if arguments.is_empty() { Ok(()) } else { write!(f, " {}", angled(arguments)) }
            }
            Type::Opened(identity, existential) => {
                write!(f, "@opened(\"{identity}\", {existential}) Self")
            }
            Type::Opaque(name, index, arguments) => {
                write!(f, "@_opaqueReturnTypeOf(\"{name}\", {index}) __{}", angled(arguments))
            }
            Type::Pack(elements) => write!(f, "Pack{{{}}}", joined(elements, ", ")),
            Type::Integer(value) => write!(f, "{value}"),
        }
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.label.iter().try_for_each(|label| write!(f, "{label}: "))?;
        write!(f, "{}{}", self.ty, if self.is_variadic { "..." } else { "" })
    }
}

impl Display for Generics {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (depth, level) in self.levels.iter().enumerate() {
            let parameters = level.iter().map(|(name, bound)| {
                from_fn(move |f| {
                    write!(f, "{name}")?;
                    bound.iter().try_for_each(|bound| write!(f, " : {bound}"))
                })
            });
            write!(f, "<{}", joined(parameters, ", "))?;
            let requirements = self.requirements.iter().filter(|(at, _)| *at == depth);
            for (index, (_, requirement)) in requirements.enumerate() {
                let lead = if index == 0 { " where" } else { "," };
                let sign = if requirement.relation == Relation::Equals { "==" } else { ":" };
                write!(f, "{lead} {} {sign} {}", requirement.subject, requirement.bound)?;
            }
            f.write_str(">")?;
        }
        Ok(())
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mark = if self.is_implicit { "* " } else { "" };
        write!(f, "loc {mark}\"{}\":{}:{}", self.file, self.line, self.column)
    }
}

impl Body {
    /// The text of one of its instructions.
    pub fn show<'b>(&'b self, instruction: &'b Instruction) -> impl Display + 'b {
        from_fn(move |f| {
            let names = instruction.results.iter().map(|value| &self.values[value.0 as usize]);
            match instruction.results.len() {
                0 => {}
                1 => write!(f, "%{} = ", joined(names, ""))?,
                _ => write!(f, "(%{}) = ", joined(names, ", %"))?,
            }
            f.write_str(&instruction.mnemonic)?;
            instruction.pieces.iter().try_for_each(|(is_spaced, piece)| {
                f.write_str(if *is_spaced { " " } else { "" })?;
                self.piece(piece, f)
            })
        })
    }

    fn piece(&self, piece: &Piece, f: &mut Formatter<'_>) -> fmt::Result {
        match piece {
            Piece::Value(value) => write!(f, "%{}", self.values[value.0 as usize]),
            Piece::Undef => f.write_str("undef"),
            Piece::Block(block) => f.write_str(&self.blocks[*block as usize].label),
            Piece::Lowered(is_address, ty) => write!(f, "${}{ty}", star(*is_address)),
            Piece::Formal(ty) => ty.fmt(f),
            Piece::Substitutions(types) => write!(f, "<{}>", joined(types, ", ")),
            Piece::Generics(generics) => generics.fmt(f),
            Piece::Symbol(name) => write!(f, "@{name}"),
            Piece::Member(name) => write!(f, "#{name}"),
            Piece::Flag(flag) => write!(f, "[{flag}]"),
            Piece::Word(word) => f.write_str(word),
            Piece::String(text) => write!(f, "\"{text}\""),
            Piece::Location(location) => location.fmt(f),
            Piece::Mark(mark) => mark.fmt(f),
        }
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{{")?;
        self.effects.iter().try_for_each(|effect| writeln!(f, "{effect}"))?;
        for block in &self.blocks {
            let parameters = block.parameters.iter().map(|parameter| {
                from_fn(move |f| {
                    write!(f, "%{} : ", self.values[parameter.value.0 as usize])?;
                    parameter
                        .attributes
                        .iter()
                        .try_for_each(|attribute| write!(f, "@{attribute} "))?;
                    write!(f, "${}{}", star(parameter.is_address), parameter.ty)
                })
            });
            if !block.parameters.is_empty() {
                writeln!(f, "{}({}):", block.label, joined(parameters, ", "))?;
            } else if !block.label.is_empty() {
                writeln!(f, "{}:", block.label)?;
            }
            block.instructions.iter().try_for_each(|it| writeln!(f, "  {}", self.show(it)))?;
        }
        f.write_str("}")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.title.iter().try_for_each(|title| writeln!(f, "// {title}"))?;
        write!(f, "sil {}@{} : ${}", words(&self.attributes), self.name, self.ty)?;
        self.body.iter().try_for_each(|body| write!(f, " {body}"))
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "#{}: ", self.member)?;
        self.ty.iter().try_for_each(|ty| write!(f, "{ty} : "))?;
        match &self.function {
            Some(function) => write!(f, "@{function}")?,
            None => f.write_str("nil")?,
        }
        self.flags.iter().try_for_each(|flag| write!(f, " {flag}"))?;
        self.title.iter().try_for_each(|title| write!(f, "\t// {title}"))
    }
}

impl Display for WitnessTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let WitnessTable { attributes, generics, ty, protocol, module, entries } = self;
        write!(f, "sil_witness_table {}{}", words(attributes), leading(generics))?;
        write!(f, "{ty}: {protocol} module {module}")?;
        let Some(entries) = entries else { return Ok(()) };
        writeln!(f, " {{")?;
        entries.iter().try_for_each(|entry| match entry {
            Witness::Method(method) => writeln!(f, "  method {method}"),
            Witness::AssociatedType(name, ty) => writeln!(f, "  associated_type {name}: {ty}"),
            Witness::Conformance(text) => writeln!(f, "  {text}"),
        })?;
        f.write_str("}")
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Item::Function(function) => function.fmt(f),
            Item::Global(global) => {
                write!(
                    f,
                    "sil_global {}@{} : ${}",
                    words(&global.attributes),
                    global.name,
                    global.ty
                )?;
                global.initializer.iter().try_for_each(|body| write!(f, " = {body}"))
            }
            Item::VTable(table) => {
                let is_specialized =
                    matches!(&table.class, Type::Named { arguments, .. } if !arguments.is_empty());
                let sign = if is_specialized { "$" } else { "" };
                writeln!(f, "sil_vtable {}{sign}{} {{", words(&table.attributes), table.class)?;
                table.methods.iter().try_for_each(|method| writeln!(f, "  {method}"))?;
                f.write_str("}")
            }
            Item::WitnessTable(table) => table.fmt(f),
            Item::Deinit(attributes, ty, function) => {
                write!(f, "sil_moveonlydeinit {}{ty} {{\n  @{function}\n}}", words(attributes))
            }
            Item::Unreadable(unreadable) => f.write_str(&unreadable.text),
            Item::Scope(_, text)
            | Item::Declaration(_, text)
            | Item::Alias(_, text)
            | Item::Banner(text)
            | Item::Other(text) => f.write_str(text),
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| writeln!(f, "{item}\n"))
    }
}
