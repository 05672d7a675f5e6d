//! The planted bugs of destroy hoisting.

crate::planted::bugs! {
    reference: "DestroyHoisting.swift", passes: ["destroy-hoisting"];
    ANY_COPY_WILL_DO "any-copy-will-do": "the copy need not be alive at the destroy",
    FOLLOWS_ONE_OF_MANY "follows-one-of-many": "one part of a destructured copy stands for all",
    FOLLOWS_BRANCHES "follows-branches": "a block argument stands for a copy passed on one edge",
    IGNORES_WRITES "ignores-writes": "a copy in memory is never overwritten",
    WRITES_IN_ONE_BLOCK "writes-in-one-block": "writes are sought in the destroy's block only",
    STORE_NEED_NOT_DOMINATE "store-need-not-dominate": "a store on one path keeps a copy on all",
    IGNORES_BORROWS "ignores-borrows": "a borrow scope does not extend its owner's live range",
    IGNORES_INTERIOR_POINTERS "ignores-interior-pointers": "an address into a box does not need it",
    FORGETS_EXIT_BLOCKS "forgets-exit-blocks": "no destroy is put on edges that leave the range",
    IGNORES_DEAD_ENDS "ignores-dead-ends": "a value that a dead end never destroys is not live there",
    IGNORES_LEXICAL "ignores-lexical" ["destroy-hoisting", "copy-propagation"]:
        "any copy may stand in for a lexical value",
}
