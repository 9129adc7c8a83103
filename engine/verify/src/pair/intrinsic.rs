//! Calls of intrinsics.

use super::execute::Execution;
use super::lane::{Lane, Lanes};
use super::{Modelled, unmodelled};
use rulec_dsl::Type;
use rulec_ir::{self as ir, AttributeValue, Flags, InstructionData};
use rulec_rewrite::Dictionary;

/// A lane that is a constant number.
fn number(lane: &Lane) -> Option<i64> {
    lane.bits().known()?.to_i64()
}

impl<'t> Execution<'_, 't> {
    pub fn call(&mut self, data: &InstructionData, call: ir::Call) -> Modelled<Lanes<'t>> {
        let module = self.setting.module;
        let Some(name) = module.callee_name(data).and_then(ir::intrinsic_base_name) else {
            return unmodelled("it calls a function, which may use memory");
        };
        if name.starts_with("dbg.") || matches!(name, "donothing" | "sideeffect" | "experimental.noalias.scope.decl") {
            return Ok(Vec::new());
        }
        let declared = data.callee().and_then(|callee| module.globals[module.as_global(callee)?].as_function());
        let lists = || declared.map(|header| &header.attributes).into_iter().chain([&module.pools[call].attributes]);
        let mut arguments = Vec::new();
        for (index, &argument) in data.arguments(&module.pools).iter().enumerate() {
            let lanes = self.operand(argument)?;
            arguments.push(lists().try_fold(lanes, |lanes, list| self.attributed(lanes, list.parameter(index)))?);
        }
        self.bundles(data, call, name)?;
        let zeros = self.zeros(data.ty)?;
        let lanes = match self.intrinsic(name, data.flags, &zeros, &arguments)? {
            Some(lanes) if lanes.iter().map(|lane| lane.ty).eq(zeros.iter().map(|zero| zero.ty)) => lanes,
            _ if name.starts_with("mem") || name.starts_with("masked.") => return unmodelled("it uses memory"),
            _ => return unmodelled(format!("`llvm.{name}` has no definition")),
        };
        let lanes = lists().try_fold(lanes, |lanes, list| self.attributed(lanes, list.result))?;
        self.annotated(lanes, data.attachments)
    }

    /// The operand bundles of `llvm.assume` are attributes that must hold.
    fn bundles(&mut self, data: &InstructionData, call: ir::Call, name: &str) -> Modelled<()> {
        let pools = &self.setting.module.pools;
        let mut rest = data.operands[1 + data.arguments(pools).len()..].iter();
        for bundle in &pools[call].bundles {
            let operands = rest.by_ref().take(bundle.operand_count as usize).map(|value| self.operand(*value));
            let (tag, operands) = (pools.text(bundle.tag), operands.collect::<Modelled<Vec<_>>>()?.concat());
            let value = match (name, &*tag, &operands[..]) {
                ("assume", "ignore" | "cold", _) => continue,
                ("assume", "nonnull" | "noundef", [_]) => AttributeValue::None,
                ("assume", "align" | "dereferenceable", [_, bytes]) if let Some(bytes @ 1..) = number(bytes) => {
                    AttributeValue::Int(bytes as u64)
                }
                _ => return unmodelled(format!("it uses the operand bundle \"{tag}\"")),
            };
            let is_kept = self.is_kept(&tag, value, operands[0])?;
            self.require_defined(&[operands[0].poisoned_if(!is_kept)])?;
        }
        Ok(())
    }

    /// `None` if it is not known.
    fn intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        zeros: &[Lane<'t>],
        arguments: &[Lanes<'t>],
    ) -> Modelled<Option<Lanes<'t>>> {
        let terms = self.setting.terms;
        Ok(Some(match (name, arguments) {
            _ if arguments.iter().any(Vec::is_empty) => return Ok(None),
            ("assume", [condition]) => {
                self.require_defined(condition)?;
                self.forbid(!condition[0].bits());
                Vec::new()
            }
            ("trap" | "ubsantrap", _) => {
                (self.traps, self.reached) = (self.traps | self.reached, terms.truth(false));
                Vec::new()
            }
            ("expect" | "expect.with.probability" | "ssa.copy" | "arithmetic.fence", [value, ..]) => value.clone(),
            ("is.constant" | "allow.runtime.check" | "allow.ubsan.check", _) => {
                vec![Lane::integer(self.world.choose(1))]
            }
            (_, [_, _]) if let Some(operator) = name.strip_suffix(".with.overflow") => {
                let (values, flags) = zeros.split_at(zeros.len() / 2);
                let mut half = |zeros, name: &str| {
                    self.lanewise(zeros, arguments, |run, zero, lanes| run.named(name, zero.ty, lanes))
                };
                [half(values, operator.get(1..).unwrap_or_default())?, half(flags, &format!("{operator}_overflow"))?]
                    .concat()
            }
            _ if let Some(operator) = name.strip_prefix("vector.reduce.") => {
                return self.reduce(operator, flags, arguments);
            }
            _ if let Some(lanes) = self.rearranged(name, zeros, arguments) => lanes,
            _ if !self.is_lanewise(name) || arguments.is_empty() => return Ok(None),
            _ => self.lanewise(zeros, arguments, |run, zero, lanes| run.on_lane(name, flags, zero.ty, lanes))?,
        }))
    }

    fn is_lanewise(&self, name: &str) -> bool {
        matches!(name, "canonicalize" | "ptrmask" | "lround" | "llround" | "lrint" | "llrint" | "ldexp")
            || Dictionary::intrinsic(self.setting.library, name).is_some()
    }

    fn on_lane(&mut self, name: &str, flags: Flags, ty: Type, lanes: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        match (name, lanes) {
            ("abs" | "ctlz" | "cttz", &[value, is_poison]) => {
                let result = self.named(name, ty, &[value])?;
                let is_edge = if name == "abs" { result.bits().sign() } else { value.bits().is_zero() };
                Ok(result.poisoned_if(is_poison.bits() & is_edge))
            }
            ("canonicalize", &[value]) => {
                let result = self.with_any_nan(value)?;
                self.fast_math(result, lanes, flags)
            }
            ("ptrmask", &[pointer, _]) => Ok(Lane { provenance: pointer.provenance, ..self.named("and", ty, lanes)? }),
            ("lround" | "llround" | "lrint" | "llrint", &[value]) => {
                let whole = self.flagged(name.trim_start_matches('l'), flags, value.ty, lanes)?;
                let exact = self.named("fptosi", ty, &[whole])?;
                Ok(self.named("freeze", ty, &[exact])?.poisoned_if(whole.poison))
            }
            ("ldexp", &[value, exponent]) => self.scaled(value, exponent, flags),
            _ => match Dictionary::intrinsic(self.setting.library, name) {
                Some(opcode) => self.operate(opcode, None, flags, ty, lanes),
                None => unmodelled(format!("`llvm.{name}` has no definition for these operands")),
            },
        }
    }

    /// `ldexp` multiplies exactly in a wider format, by a power of two that is clamped where more changes nothing.
    fn scaled(&mut self, value: Lane<'t>, exponent: Lane<'t>, flags: Flags) -> Modelled<Lane<'t>> {
        let (wide, fraction, limit) = match value.ty.bits {
            16 | 32 => (Type::float(64), 52, 512),
            64 => (Type::float(128), 112, 4096),
            _ => return unmodelled("`llvm.ldexp` has no definition for this type"),
        };
        let (field, count) = (wide.bits - 1 - fraction, exponent.bits().resize_signed(exponent.ty.bits.max(32)));
        let (least, most) = (count.like(-limit), count.like(limit));
        let clamped = count.less(least).select(least, most.less(count).select(most, count));
        let biased = (clamped + count.like((1 << (field - 1)) - 1)).resize(field + 1);
        let power = Lane::new(wide, biased.concat(self.setting.terms.number(fraction, 0))).poisoned_if(exponent.poison);
        let extended = self.named("fpext", wide, &[value])?;
        let product = self.named("fmul", wide, &[extended, power])?;
        let result = self.named("fptrunc", value.ty, &[product])?;
        self.fast_math(result, &[value], flags)
    }

    fn reduce(&mut self, operator: &str, flags: Flags, arguments: &[Lanes<'t>]) -> Modelled<Option<Lanes<'t>>> {
        let lanes = arguments.concat();
        let (Some(opcode), Some((first, rest))) =
            (Dictionary::intrinsic(self.setting.library, operator), lanes.split_first())
        else {
            return Ok(None);
        };
        let step = |total: Lane<'t>, next: &Lane<'t>| self.operate(opcode, None, flags, total.ty, &[total, *next]);
        Ok(Some(vec![rest.iter().try_fold(*first, step)?]))
    }

    /// The intrinsics that move lanes, or make a vector of a fixed pattern.
    fn rearranged(&self, name: &str, zeros: &[Lane<'t>], arguments: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        let (name, count) = (name.trim_start_matches("experimental."), zeros.len());
        let index = |lanes: &Lanes| usize::try_from(number(&lanes[0])?).ok();
        let numbered = |(index, zero): (usize, &Lane<'t>)| Lane::integer(zero.bits().like(index as i64));
        Some(match (name, arguments) {
            ("stepvector", []) => zeros.iter().enumerate().map(numbered).collect(),
            ("vector.reverse", [lanes]) => lanes.iter().rev().copied().collect(),
            ("vector.extract", [lanes, start]) => lanes.get(index(start)?..)?.get(..count)?.to_vec(),
            ("vector.insert", [lanes, part, start]) => {
                [lanes.get(..index(start)?)?, part, lanes.get(index(start)? + part.len()..)?].concat()
            }
            ("vector.splice" | "vector.splice.left" | "vector.splice.right", [first, second, amount]) => {
                let amount = number(&amount[0])?;
                let start = if name.ends_with("right") { count as i64 - amount } else { amount };
                let start = usize::try_from(if start < 0 { start + count as i64 } else { start }).ok()?;
                [&first[..], second].concat().get(start..)?.get(..count)?.to_vec()
            }
            ("vector.interleave2", [even, odd]) => even.iter().zip(odd).flat_map(|(even, odd)| [*even, *odd]).collect(),
            ("vector.deinterleave2", [lanes]) => {
                [0, 1].iter().flat_map(|&first| lanes[first..].iter().step_by(2)).copied().collect()
            }
            _ => return None,
        })
    }
}
