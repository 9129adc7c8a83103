//! The operands of inline assembly that lie on the stack of registers for 80-bit floats.
//!
//! The inputs are pushed before the statement, the deepest first. It pops those that are tied or clobbered, and leaves its
//! outputs on top of the others. All of that is popped after it.

use super::constraint::Constraint;
use crate::builder::Builder;
use crate::error::{Result, unsupported};
use crate::legalize::{extended, value};
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;
use rulec_target::Dialect;

/// Each entry starts with its depth.
#[derive(Default)]
pub(super) struct Stacked {
    /// With whether the statement pops it.
    inputs: Vec<(usize, Id, bool)>,
    /// With its place among the constraints.
    outputs: Vec<(usize, usize, ir::Type)>,
}

/// How deep on the stack a constraint puts its operand, if it does.
pub(super) fn depth(dialect: &Dialect, constraints: &[Constraint], constraint: &Constraint) -> Option<usize> {
    let own = constraint.tie.and_then(|tie| constraints.get(tie)).unwrap_or(constraint);
    let name = own.register.filter(|_| !constraint.indirect)?;
    dialect.stack.iter().position(|known| known == name)
}

impl Stacked {
    pub fn add_output(&mut self, depth: usize, number: usize, ty: ir::Type) {
        self.outputs.push((depth, number, ty));
    }

    pub fn add_input(&mut self, builder: &mut Builder, depth: usize, input: ir::Value, is_tied: bool) -> Result {
        let (mut number, ty) = (value::scalar(builder, input)?, builder.input.type_of(input));
        if !is_extended(builder, ty)? {
            number = extended::compute(builder, builder.operations.fpext, (Type::EXTENDED, true), &[(number, false)])?;
        }
        self.inputs.push((depth, number, is_tied));
        Ok(())
    }

    pub fn push(&mut self, builder: &mut Builder, clobbers: &[Constraint]) -> Result {
        self.inputs.sort_by_key(|input| input.0);
        self.outputs.sort_by_key(|output| output.0);
        let depths = (0..).zip(&self.inputs).map(|(own, input)| (own, input.0));
        if depths.chain((0..).zip(&self.outputs).map(|(own, output)| (own, output.0))).any(|(own, depth)| own != depth)
        {
            return unsupported("a gap among the operands on the stack of floats");
        }
        for (own, number, is_popped) in self.inputs.iter_mut().rev() {
            let names = |clobber: &Constraint| depth(&builder.target.dialect, &[], clobber) == Some(*own);
            *is_popped |= clobbers.iter().any(names);
            builder.build(builder.operations.send_extended, Type::VOID, &[*number]);
        }
        Ok(())
    }

    /// Gives each output, after its place among the constraints.
    pub fn pop(&self, builder: &mut Builder) -> Result<Vec<(usize, Id)>> {
        let mut results = Vec::new();
        for &(_, number, ty) in &self.outputs {
            let mut result = builder.build(builder.operations.receive_extended, Type::EXTENDED, &[]);
            if !is_extended(builder, ty)? {
                let narrow = (builder.input.lane_type(ty)?, false);
                result = extended::compute(builder, builder.operations.fptrunc, narrow, &[(result, true)])?;
            }
            results.push((number, result));
        }
        for _ in self.inputs.iter().filter(|input| !input.2) {
            builder.build(builder.operations.receive_extended, Type::EXTENDED, &[]);
        }
        Ok(results)
    }
}

/// Or else a narrower float.
fn is_extended(builder: &Builder, ty: ir::Type) -> Result<bool> {
    match builder.input.pools[ty] {
        ir::TypeKind::Float(ir::FloatKind::Extended) => Ok(true),
        _ if ty == ir::Type::FLOAT || ty == ir::Type::DOUBLE => Ok(false),
        _ => {
            unsupported(format!("an operand of type `{}` on the stack of floats", builder.input.pools.display_type(ty)))
        }
    }
}
