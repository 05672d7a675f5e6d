//! The reader of all of SIL, and its printer.

use outlive_ir::syntax::{Archive, Item, Key, Piece, read};

/// In the printer's own layout.
const MODULE: &str = include_str!("everything.sil");

#[test]
fn what_is_read_prints_as_it_was_written() {
    let module = read(MODULE);
    assert!(!module.items.iter().any(|item| matches!(item, Item::Unreadable(_))), "{module:#?}");
    assert_eq!(module.to_string().trim_end(), MODULE.trim_end());
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_function() {
    let saved = read(&format!("\u{feff}{}", MODULE.replace('\n', "\r\n")));
    assert!(saved.functions().eq(read(MODULE).functions()));
}

#[test]
fn an_unreadable_function_costs_no_other() {
    let module = read("sil @a : $() -> () {\nbb0:\n  %0 = load $<\n\nsil @b : $() -> ()\n");
    let [Item::Unreadable(a), Item::Function(b)] = &module.items[..] else { panic!("{module:?}") };
    assert_eq!((a.name.as_deref(), a.error.line, &*b.name), (Some("a"), 3, "b"));
}

#[test]
fn a_dump_has_the_same_function_between_banners() {
    let dump = "  *** SIL function after  #7, stage Early, pass 3: DCE (dce)\n// f()\nsil @f : $() -> () {\nbb0:\n  unreachable // id: %0\n} // end sil function 'f'\n\n";
    let module = read(&dump.repeat(2));
    assert!(
        matches!(&module.items[..], [Item::Banner(_), Item::Function(a), Item::Banner(_), Item::Function(b)] if a == b)
    );
    assert_eq!(module.functions().next().unwrap().title.as_deref(), Some("f()"));
}

#[test]
fn casts_and_branches_have_types_and_blocks_as_pieces() {
    let module = read(MODULE);
    let body = module.functions().find_map(|it| it.body.as_ref()).unwrap();
    let cast = body.blocks[0].instructions.last().unwrap();
    let parts = cast.iter().filter_map(|piece| match piece {
        Piece::Formal(ty) => Some(ty.to_string()),
        Piece::Block(block) => Some(block.to_string()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(parts), ["[T]", "any P & Q", "1", "2"]);
}

#[test]
fn no_prefix_or_nesting_makes_the_reader_panic() {
    for end in (0..MODULE.len()).filter(|&end| MODULE.is_char_boundary(end)) {
        read(&MODULE[..end]).to_string();
    }
    for deep in ["(", "[", "A<", "@a ", "A.", "A?", "() -> "] {
        let module = read(&format!("sil @f : $A{}", deep.repeat(100_000)));
        assert!(matches!(module.items[..], [Item::Unreadable(_)]), "{deep}");
    }
}

#[test]
fn an_archive_gives_items_by_key_and_refuses_damage() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("syntax.archive");
    let mut bytes = Vec::new();
    Archive::write(MODULE, |_| {}, &mut bytes).unwrap();
    std::fs::write(&path, &bytes).unwrap();
    let archive = Archive::open(&path).unwrap();
    for key in [Key::Symbol("f"), Key::Type("Box"), Key::Tables("Box")] {
        let expected: Vec<Item> =
            read(MODULE).items.into_iter().filter(|item| item.key() == Some(key)).collect();
        assert!(!expected.is_empty() && archive.items(key).unwrap().items == expected, "{key:?}");
    }
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert!(Archive::open(&path).is_err());
}
