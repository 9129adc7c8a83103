//! Scalar replacement of aggregates: a function's struct or array variable becomes a variable for each member.
//!
//! The split is by type, and the pieces stay in memory. `plan` decides on a whole tree of pieces for each variable
//! before anything changes, so an instruction is rewritten once however deep the nesting is. With
//! `struct { float a; float b[2]; float c; } s`:
//!
//! ```text
//! %s = OpVariable                       %a  = OpVariable
//!                                       %b1 = OpVariable
//!      OpStore %s %v                    %va = OpCompositeExtract %v 0      OpStore %a  %va
//!                                       %vb = OpCompositeExtract %v 1 1    OpStore %b1 %vb
//! %p = OpAccessChain %s %1 %1
//! %x = OpLoad %p                        %x  = OpLoad %b1
//! %w = OpLoad %s                        %y  = OpLoad %a
//! %y = OpCompositeExtract %w 0
//! ```
//!
//! Nothing reads `b[0]` or `c`, so they get no variable. `pointers` follows the addresses, `values` rewrites whole
//! loads and stores, `debug` the debug instructions, and `variables` declares the pieces that these asked for.

mod access;
mod budget;
mod debug;
mod pieces;
mod plan;
mod pointers;
mod remark;
mod types;
mod values;
mod variables;

pub use remark::Remark;

use crate::debug_info::Marks;
use crate::decorations::Decorations;
use crate::editor::Editor;
use crate::globals::Globals;
use crate::module::Module;
use budget::Budget;
use debug::Dereferences;
use pieces::Pieces;
use pointers::WholeAccesses;
use types::Types;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// An aggregate with more direct members than this stays whole, unless it is 0.
    pub limit: u64,
    pub remarks: bool,
}

pub struct Outcome {
    /// In the byte order of the input.
    pub binary: Vec<u8>,
    /// If asked for: one for each aggregate that is left in a function's variable.
    pub remarks: Vec<Remark>,
}

/// What is known of the module, which every step reads.
struct Facts<'a> {
    module: &'a Module,
    decorations: Decorations<'a>,
    types: Types<'a>,
    marks: Marks<'a>,
}

/// What every step of the rewrite adds to.
struct Output<'a> {
    editor: Editor<'a>,
    globals: Globals,
    /// Those of the current function.
    pieces: Pieces,
}

/// Splits every variable that can be split, in every function.
pub fn run(module: &Module, options: Options) -> Outcome {
    let decorations = Decorations::new(module);
    let facts = Facts { module, types: Types::new(module, &decorations), decorations, marks: Marks::new(module) };
    let globals = Globals::new(module, &facts.decorations);
    let mut output = Output { editor: Editor::new(module), globals, pieces: Pieces::default() };
    let mut budget = Budget::new(module);
    let (mut dereferences, mut remarks) = (Dereferences::default(), Vec::new());
    for function in &module.layout.functions {
        output.pieces = plan::function(&facts, function, options.limit, &mut budget);
        let split = output.pieces.split_variables(module);
        let WholeAccesses { loads, stores, records } = pointers::rewrite(&facts, &mut output, &split);
        debug::rewrite(&facts, &mut output, &mut dereferences, function, records);
        values::rewrite(&facts, &mut output, &loads, &stores);
        variables::declare(&facts, &mut output, &split);
        if options.remarks {
            remarks.extend(remark::explain(&facts, function, &output.pieces));
        }
    }
    Outcome { binary: output.editor.finish(), remarks }
}
