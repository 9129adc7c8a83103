//! The values of operands.

use super::execute::Execution;
use super::lane::{Lane, Lanes, leaves};
use super::refine::Fault;
use super::{Modelled, unmodelled};
use rulec_ir::{self as ir, ConstantKind};
use rulec_rewrite::Dictionary;

impl<'t> Execution<'_, 't> {
    pub fn operand(&mut self, value: ir::Value) -> Modelled<Lanes<'t>> {
        match value {
            ir::Value::Constant(constant) => self.constant(constant),
            _ => self.observe(value),
        }
    }

    pub fn zeros(&self, ty: ir::Type) -> Modelled<Lanes<'t>> {
        Ok(leaves(self.module, ty)?.into_iter().map(|leaf| Lane::zero(self.setting.terms, leaf)).collect())
    }

    fn address_of(&mut self, global: ir::Global) -> Modelled<Lane<'t>> {
        let (data, other) = (&self.module.globals[global], self.setting.objects.sides[1 - self.role as usize].module);
        let is_private = data.linkage.is_local() && !std::ptr::eq(self.module, other);
        if is_private && other.find_global(self.module.pools.symbol(data.name)).is_none() {
            self.doubt(self.setting.terms.truth(true), "a private global is in only one of the modules", Fault::any);
        }
        self.setting.objects.address_of(self.role as usize, global)
    }

    fn constant(&mut self, constant: ir::Constant) -> Modelled<Lanes<'t>> {
        let module = self.module;
        let (pools, data) = (&module.pools, &module.pools[constant]);
        let zeros = self.zeros(data.ty)?;
        match &data.kind {
            ConstantKind::Null | ConstantKind::Zero => Ok(zeros),
            ConstantKind::Poison => Ok(zeros.into_iter().map(Lane::poisoned).collect()),
            ConstantKind::Undef => {
                zeros.into_iter().map(|zero| Ok(Lane { views: [self.undef(zero.ty.bits)?; 3], ..zero })).collect()
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) | ConstantKind::Bytes(_) => {
                let members = (0..).map_while(|index| pools.member(constant, index));
                Ok(members.map(|member| self.constant(member)).collect::<Modelled<Vec<_>>>()?.concat())
            }
            ConstantKind::Expression(expression) => {
                let operands: Vec<_> = expression.operands.iter().copied().map(ir::Value::from).collect();
                self.compute(expression.kind, expression.flags, data.ty, &operands)
            }
            ConstantKind::Global(global) => self.address_of(*global).map(|address| vec![address]),
            _ if let Some(bits) = Dictionary::bits(pools, constant) => {
                Ok(vec![Lane::new(zeros[0].ty, self.setting.terms.constant(bits))])
            }
            _ => unmodelled(format!("it uses the constant `{}`", module.display_constant(constant))),
        }
    }
}
