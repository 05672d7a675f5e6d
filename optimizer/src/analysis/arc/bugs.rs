//! The planted bugs of the ARC dependence analysis.

crate::planted::bugs! {
    reference: "DependencyAnalysis.cpp", passes: ["arc-pairs"];
    POP_DECREMENTS_NOTHING "pop-decrements-nothing": "popping a pool changes no count",
    CALL_NEEDS_ARGUMENT "call-needs-argument": "a call releases only what it is given",
    DEINIT_IGNORED "deinit-ignored" ["audit-arc-dependence"]:
        "releasing one object cannot release an unrelated one",
    LOAD_IS_UNRELATED "load-is-unrelated" ["audit-arc-dependence"]:
        "a loaded reference is never an argument or an allocation",
    CALL_USES_NOTHING "call-uses-nothing" ["audit-arc-dependence"]:
        "a call does not use its arguments",
    POST_DOMINANCE_UNCHECKED "post-dominance-unchecked": "paths that leave the region are ignored",
    LOOP_REPEATS_DEPENDENCE "loop-repeats-dependence":
        "a dependence that a loop repeats counts as post-dominated",
    POOL_IS_NO_BOUNDARY "pool-is-no-boundary": "an autorelease moves across a pool's push or pop",
    FUSES_ACROSS_POOLS "fuses-across-pools" ["arc-contract"]:
        "a retain fuses with an autorelease in another pool",
}
