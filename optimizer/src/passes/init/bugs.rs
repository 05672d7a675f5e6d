//! The planted bugs of `definite-init` and `predictable-memory`.

crate::planted::bugs! {
    reference: "DIMemoryUseCollector.h", passes: ["definite-init"];
    FLAG_SURVIVES_LOOP "flag-survives-loop":
        "a flag is cleared on entry to the function, not each time its variable is declared",
    CONDITIONAL_ASSIGN_INITIALIZES "conditional-assign-initializes":
        "an assign to an element that is initialized on some paths only releases nothing",
    ESCAPED_SELF_TORN_DOWN "escaped-self-torn-down":
        "a failing initializer frees `self` without testing whether it became complete",
    ESCAPED_BOX_TORN_DOWN "escaped-box-torn-down":
        "a box that is initialized on some paths only is freed even where it has escaped",
    SOMETIMES_IS_ENOUGH "sometimes-initialized-is-enough":
        "a use is accepted if its elements are initialized on some path, not on all",
    MEMBER_STORE_UNCHECKED "member-store-unchecked":
        "a store to a member of a struct is accepted although the struct is uninitialized",
    PARTIAL_STORE_KEEPS_VALUE "partial-store-keeps-value" ["predictable-memory"]:
        "a struct's stored value stays available after a store to one of its members",
    OVERWRITTEN_VALUE_LOST "overwritten-value-lost" ["predictable-memory"]:
        "removing a `store [assign]` to a dead allocation does not release the old value",
}
