//! The planted bugs of the use collector.

crate::planted::bugs! {
    reference: "DIMemoryUseCollector.h", passes: ["audit-memory-uses"];
    INOUT_IS_READ_ONLY "inout-is-read-only" ["predictable-memory"]:
        "an @inout argument is classified like an @in_guaranteed one",
    COPY_SOURCE_IS_NO_USE "copy-source-is-no-use":
        "the source of a copy_addr is not recorded as a load",
    TUPLE_USE_IS_ONE_ELEMENT "tuple-use-is-one-element":
        "a use covers one element even where it is not inside a struct",
    BOX_NEVER_ESCAPES "box-never-escapes" ["predictable-memory"]:
        "handing a box to an unknown user is not recorded as an escape",
    BACK_EDGES_IGNORED "element-flow-ignores-back-edges" ["definite-init"]:
        "the state of an element is not carried around a loop",
}
