//! Passes that turn local variables into SSA values and clean up afterwards.

mod cfg_cleanup;
mod dce;
mod mem2reg;
mod promotion;
mod single_block;
mod single_store;

use super::Family;
use crate::analysis::variables;
use outlive_ir::Form;

pub(super) const FAMILY: Family = Family {
    passes: &[
        &single_block::SingleBlock,
        &single_store::SingleStore,
        &mem2reg::Mem2Reg,
        &dce::Dce,
        &cfg_cleanup::CfgCleanup,
    ],
    audits: &[],
    bugs: &[
        variables::BUGS,
        single_block::BUGS,
        single_store::BUGS,
        promotion::BUGS,
        dce::BUGS,
        cfg_cleanup::BUGS,
    ],
};

const FORMS: &[Form] = &[Form::Ownership, Form::Lowered, Form::Shader];
