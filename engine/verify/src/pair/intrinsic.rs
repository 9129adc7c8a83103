//! Calls of intrinsics. One that is not named here makes a pair undecided.

use super::execute::{Execution, TRAP_BITS};
use super::lane::{Lane, Lanes};
use super::refine::Fault;
use super::rights::Rights;
use super::{Modelled, call, known, unmodelled};
use crate::solver::Term;
use rulec_dsl::Type;
use rulec_ir::{self as ir, AttributeSet, AttributeValue, Flags, InstructionData};
use rulec_rewrite::Dictionary;

/// Those that apply an operation to each lane. Not every operation in `rules/ops` is an intrinsic.
#[rustfmt::skip]
const LANEWISE: &[&str] = &[
    "abs", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "ctlz", "ctpop", "cttz", "fabs", "floor", "fma",
    "fmuladd", "fptosi.sat", "fptoui.sat", "fshl", "fshr", "is.fpclass", "ldexp", "llrint", "llround", "lrint",
    "lround", "maximum", "maximumnum", "maxnum", "minimum", "minimumnum", "minnum", "nearbyint", "ptrmask", "rint",
    "round", "roundeven", "sadd.sat", "scmp", "smax", "smin", "sqrt", "sshl.sat", "ssub.sat", "trunc", "uadd.sat",
    "ucmp", "umax", "umin", "ushl.sat", "usub.sat",
];
/// What follows `vector.reduce.`.
#[rustfmt::skip]
const REDUCTIONS: &[&str] = &[
    "add", "and", "fadd", "fmax", "fmaximum", "fmin", "fminimum", "fmul", "mul", "or", "smax", "smin", "umax", "umin",
    "xor",
];
/// Those whose arguments are metadata, and which do nothing by themselves.
const MARKERS: &[&str] = &["dbg.assign", "dbg.declare", "dbg.label", "dbg.value", "experimental.noalias.scope.decl"];

/// Those that are taken for unknown functions which may do anything to memory.
const UNKNOWN_EFFECTS: &[&str] = &["debugtrap", "prefetch", "sideeffect", "va_copy", "va_end", "va_start"];
/// Those that are taken for unknown functions of their arguments alone.
#[rustfmt::skip]
const UNKNOWN_VALUES: &[&str] = &[
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "frexp", "log", "log10", "log2", "modf",
    "pow", "powi", "sin", "sincos", "sinh", "tan", "tanh",
];

/// A lane that is a constant number.
fn number(lane: &Lane) -> Option<i64> {
    lane.bits().known()?.to_i64()
}

/// The operator of a reduction. Those of integers meant the same when their names began with `experimental.`.
fn reduction(name: &str) -> Option<&str> {
    let former = name.strip_prefix("experimental.vector.reduce.").filter(|operator| !operator.starts_with('f'));
    former.or(name.strip_prefix("vector.reduce.")).filter(|operator| REDUCTIONS.contains(operator))
}

impl<'t> Execution<'_, 't> {
    pub fn call(&mut self, data: &InstructionData, call: ir::Call) -> Modelled<Lanes<'t>> {
        let module = self.module;
        let Some(name) = module.callee_name(data).and_then(ir::intrinsic_base_name) else {
            return self.call_function(data, call);
        };
        let declared = data.callee().and_then(|callee| module.globals[module.as_global(callee)?].as_function());
        let lists = || declared.map(|header| &header.attributes).into_iter().chain([&module.pools[call].attributes]);
        let mut arguments = Vec::new();
        let values = if MARKERS.contains(&name) { &[] } else { data.arguments(&module.pools) };
        for (index, &argument) in values.iter().enumerate() {
            let lanes = self.operand(argument)?;
            arguments.push(self.attributed(lanes, lists().map(|list| list.parameter(index)))?);
        }
        self.bundles(data, call, name)?;
        let zeros = self.zeros(data.ty)?;
        let promises: Vec<_> = lists().map(|list| list.function).collect();
        let is_memory =
            self.memory_intrinsic(name, &arguments, &lists().collect::<Vec<_>>(), module.pools[call].tail)?;
        let outcome = match () {
            () if is_memory => Some(Vec::new()),
            () if UNKNOWN_EFFECTS.contains(&name) || UNKNOWN_VALUES.contains(&name) => {
                Some(self.without_definition(name, data, &arguments.concat())?)
            }
            () => self.intrinsic(name, data.flags, &zeros, &arguments, &promises)?,
        };
        let lanes = match outcome {
            Some(lanes) if lanes.iter().map(|lane| lane.ty).eq(zeros.iter().map(|zero| zero.ty)) => lanes,
            _ => return unmodelled(format!("`llvm.{name}` has no definition")),
        };
        known::call_of_intrinsic(
            &module.pools,
            &module.pools[call],
            declared,
            is_memory || UNKNOWN_EFFECTS.contains(&name),
        )?;
        let never_returns = promises.iter().any(|set| module.pools.has_attribute(*set, "noreturn"));
        self.forbid(self.setting.terms.truth(never_returns), "`noreturn` does not hold");
        let lanes = self.licensed(data, lanes)?;
        let lanes = self.attributed(lanes, lists().map(|list| list.result))?;
        self.annotated(lanes, data.attachments)
    }

    fn without_definition(
        &mut self,
        name: &str,
        data: &InstructionData,
        arguments: &[Lane<'t>],
    ) -> Modelled<Lanes<'t>> {
        let (full_name, terms) = (format!("llvm.{name}"), self.setting.terms);
        if UNKNOWN_EFFECTS.contains(&name) {
            let (pools, site) = (&self.module.pools, call::lists(self.module, data).pop());
            let sets = site.into_iter().flat_map(|list| list.parameters.iter().copied().chain([list.function]));
            let is_limited = !Rights::of(pools, sets)?.contains(Rights::MEMORY | Rights::ESCAPE);
            self.cut_off(terms.truth(is_limited), &format!("its attributes about memory may forbid `{full_name}`"));
            return self.unknown_effect(&full_name, arguments, data.ty);
        }
        self.doubt(terms.truth(true), &format!("`{full_name}` has no definition"), Fault::any);
        let lanes = self.opaque(&full_name, arguments, &[], Rights::RETURN, data.ty)?;
        self.moved(&lanes, arguments, data.flags)
    }

    /// Ends the run. A trap does not return, and LLVM counts it as a write to inaccessible memory.
    fn trap(&mut self, outcome: Term<'t>, of_call: &[AttributeSet]) -> Modelled<Lanes<'t>> {
        let (pools, terms) = (&self.module.pools, self.setting.terms);
        let allows_trap = |value| {
            matches!(value, AttributeValue::Arguments(text) if pools.text(text).split(", ").any(|part| {
                matches!(part, "inaccessiblemem: write" | "inaccessiblemem: readwrite")
            }))
        };
        for &set in of_call.iter().chain([&{ self.attributes.function }]) {
            let mut limits = known::MEMORY_PROMISES.iter().filter_map(|name| pools.attribute(set, name));
            if !limits.all(allows_trap) {
                return unmodelled("it traps, which its attributes about memory may forbid");
            }
            self.forbid(terms.truth(pools.has_attribute(set, "willreturn")), "`willreturn` does not hold");
        }
        (self.trap, self.reached) = (self.guard().select(outcome, self.trap), terms.truth(false));
        Ok(Vec::new())
    }

    /// The operand bundles of `llvm.assume` are attributes that must hold.
    fn bundles(&mut self, data: &InstructionData, call: ir::Call, name: &str) -> Modelled<()> {
        let pools = &self.module.pools;
        let mut rest = data.operands[1 + data.arguments(pools).len()..].iter();
        for bundle in &pools[call].bundles {
            let operands = rest.by_ref().take(bundle.operand_count as usize).map(|value| self.operand(*value));
            let (tag, mut operands) = (pools.text(bundle.tag), operands.collect::<Modelled<Vec<_>>>()?.concat());
            if let ("align", &[pointer, _, offset]) = (&*tag, &operands[..]) {
                let address = pointer.bits() - offset.bits().resize_signed(pointer.ty.bits);
                operands[0] = Lane { views: [address; 3], ..pointer.poisoned_if(offset.poison) };
                operands.truncate(2);
            }
            let value = match (name, &*tag, &operands[..]) {
                ("assume", "ignore" | "cold", _) => continue,
                ("assume", "nonnull" | "noundef", [_]) => AttributeValue::None,
                ("assume", "align" | "dereferenceable", [_, bytes])
                    if let Some(bytes @ 1..) = number(bytes)
                        && (tag != "align" || bytes.count_ones() == 1) =>
                {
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
        promises: &[AttributeSet],
    ) -> Modelled<Option<Lanes<'t>>> {
        let terms = self.setting.terms;
        Ok(Some(match (name, arguments) {
            _ if arguments.iter().any(Vec::is_empty) => return Ok(None),
            ("assume", [condition]) => {
                self.require_defined(condition)?;
                self.forbid(!condition[0].bits(), "the assumption is false");
                Vec::new()
            }
            ("trap", []) => self.trap(terms.number(TRAP_BITS, 1), promises)?,
            ("ubsantrap", [kind]) => self.trap(terms.truth(true).concat(kind[0].bits()), promises)?,
            (_, []) if name == "donothing" || MARKERS.contains(&name) => Vec::new(),
            (
                "expect" | "expect.with.probability" | "ssa.copy" | "threadlocal.address" | "arithmetic.fence",
                [value, ..],
            ) => self.moved(value, &[], flags)?,
            ("is.constant", [value]) if value.iter().all(|lane| lane.bits().known().is_some()) => {
                vec![Lane::integer(terms.truth(true))]
            }
            ("is.constant", _) => return unmodelled("what `llvm.is.constant` gives depends on later passes"),
            ("allow.runtime.check" | "allow.ubsan.check", _) => {
                vec![Lane::integer(self.world.choose(1))]
            }
            (_, [_, _])
                if let Some(operator @ ("sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul")) =
                    name.strip_suffix(".with.overflow") =>
            {
                let (values, flags) = zeros.split_at(zeros.len() / 2);
                let mut half = |zeros, name: &str| {
                    self.lanewise(zeros, arguments, |run, zero, lanes| run.named(name, zero.ty, lanes))
                };
                [half(values, &operator[1..])?, half(flags, &format!("{operator}_overflow"))?].concat()
            }
            _ if let Some(operator) = reduction(name) => {
                return self.reduce(operator, flags, arguments);
            }
            _ if let Some(lanes) = self.rearranged(name, zeros, arguments) => {
                self.moved(&lanes, &arguments.concat(), flags)?
            }
            _ if !LANEWISE.contains(&name) || arguments.is_empty() => return Ok(None),
            _ => self.lanewise(zeros, arguments, |run, zero, lanes| run.on_lane(name, flags, zero.ty, lanes))?,
        }))
    }

    /// Applies the fast-math flags of a phi, or of a call that has no operation to define it. `nnan` and `ninf` also
    /// speak of the operands.
    pub fn moved(&mut self, lanes: &[Lane<'t>], operands: &[Lane<'t>], flags: Flags) -> Modelled<Lanes<'t>> {
        if flags.intersects(Flags::NNAN | Flags::NINF) && operands.len() > 1 {
            return unmodelled("the model does not know which lanes `nnan` and `ninf` poison in this call");
        }
        lanes.iter().map(|lane| self.with_own_choices(|run| run.fast_math(*lane, operands, flags))).collect()
    }

    fn on_lane(&mut self, name: &str, flags: Flags, ty: Type, lanes: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        match (name, lanes) {
            ("abs" | "ctlz" | "cttz", &[value, is_poison]) => {
                let result = self.named(name, ty, &[value])?;
                let is_edge = if name == "abs" { result.bits().sign() } else { value.bits().is_zero() };
                Ok(result.poisoned_if(is_poison.bits() & is_edge))
            }
            ("canonicalize", &[value]) => {
                self.require_subnormals()?;
                let result = self.with_any_nan(value, lanes)?;
                self.fast_math(result, lanes, flags)
            }
            ("ptrmask", &[pointer, _]) => {
                self.observe_address(pointer);
                Ok(Lane { provenance: pointer.provenance, ..self.named("and", ty, lanes)? })
            }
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
        // Only these two take a value to start from.
        if arguments.len() != 1 + usize::from(matches!(operator, "fadd" | "fmul")) {
            return Ok(None);
        }
        let lanes = arguments.concat();
        let (Some(opcode), Some((first, rest))) =
            (Dictionary::intrinsic(self.setting.library, operator), lanes.split_first())
        else {
            return Ok(None);
        };
        let step = |total: Lane<'t>, next: &Lane<'t>| {
            self.with_own_choices(|run| run.operate(opcode, None, flags, total.ty, &[total, *next]))
        };
        let total = rest.iter().try_fold(*first, step)?;
        Ok(Some(if rest.is_empty() { self.moved(&[total], &[], flags)? } else { vec![total] }))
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
