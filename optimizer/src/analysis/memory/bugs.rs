//! The planted bugs of the memory behaviour analysis.

crate::planted::bugs! {
    reference: "MemoryBehavior.cpp", passes: ["audit-memory-behavior"];
    TAKE_ONLY_READS "take-only-reads": "`load [take]` is not counted as a write",
    COPY_ADDR_NEVER_TAKES "copy-addr-never-takes": "`copy_addr [take]` leaves its source alone",
    ASSIGN_RUNS_NO_DEINIT "assign-runs-no-deinit": "an assignment does not release the old value",
    RELEASE_TOUCHES_NOTHING "release-touches-nothing": "a release cannot free escaped memory",
    CALL_IGNORES_ADDRESSES "call-ignores-addresses": "a call leaves its indirect arguments alone",
    READONLY_READS_NOTHING "readonly-reads-nothing": "`[readonly]` is taken for `[readnone]`",
    LET_NEVER_INITIALIZED "let-never-initialized": "not even its initialization writes a `let`",
    LET_OUTLIVES_OWNER "let-outlives-owner": "a `let` property survives the release of its object",
    ANY_ACCESS_FREEZES "any-access-freezes": "a `[modify]` access is an immutable scope too",
    ANY_BORROW_FREEZES "any-borrow-freezes": "a borrow freezes fields that are not `[immutable]`",
    SCOPE_NEVER_ENDS "scope-never-ends": "an immutable scope lasts beyond its end",
    ALIASABLE_IS_EXCLUSIVE "aliasable-is-exclusive": "`@inout_aliasable` is taken for `@inout`",
    REFERENCES_NEVER_EQUAL "references-never-equal": "two values never reference one object",
    STORE_IS_NO_ESCAPE "store-is-no-escape": "a reference is not followed into memory",
}
