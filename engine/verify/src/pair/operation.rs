//! Applies the definition of an operation to scalars, and adds what LLVM leaves open about floats: the bits of a NaN
//! that arithmetic makes, and the effects of fast-math flags.

use super::execute::Execution;
use super::lane::{Lane, VIEWS, View};
use super::{Modelled, unmodelled};
use crate::solver::{Symbolic, Term};
use rulec_dsl::{Datum, EvaluationError, Kind, Opcode, Primitive, Type, Value, World};
use rulec_ir::Flags;

/// Masks of `is_fpclass`.
pub const NAN: u32 = 0b00_0000_0011;
pub const INFINITE: u32 = 0b10_0000_0100;

/// Makes the default NaN, so that the choice of another can be left to the lane's exact view.
struct DefaultNans<'w, 't>(&'w mut Symbolic<'t>);

impl World for DefaultNans<'_, '_> {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        // This also refuses what cannot be computed.
        let plain = self.0.apply(primitive, operands)?;
        let Primitive::Float(operation) = primitive else { return Ok(plain) };
        let operands = operands.iter().map(|operand| self.0.terms.term(operand)).collect::<Result<Vec<_>, _>>()?;
        Ok(super::symmetry::apply(operation, &operands).map_or(plain, Value::from))
    }

    fn arbitrary(&mut self, width: u32) -> Result<Value, EvaluationError> {
        self.0.arbitrary(width)
    }
}

impl<'t> Execution<'_, 't> {
    /// An operation without flags, by its name.
    pub fn named(&mut self, name: &str, ty: Type, operands: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        self.flagged(name, Flags::empty(), ty, operands)
    }

    pub fn flagged(&mut self, name: &str, flags: Flags, ty: Type, operands: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        match self.setting.library.opcode(name) {
            Some(opcode) => self.operate(opcode, None, flags, ty, operands),
            None => unmodelled(format!("the rules do not define `{name}`")),
        }
    }

    pub fn operate(
        &mut self,
        opcode: Opcode,
        predicate: Option<Value>,
        flags: Flags,
        ty: Type,
        operands: &[Lane<'t>],
    ) -> Modelled<Lane<'t>> {
        let (name, mut operands) = (self.setting.library.operations[opcode].name.as_str(), operands.to_vec());
        // Only here does the sign of a zero operand decide more than the sign of a zero result.
        let reads_sign = matches!(name, "fdiv" | "copysign");
        if reads_sign && flags.contains(Flags::NSZ) {
            operands[1] = self.with_either_zero(operands[1]);
        }
        let keeps_bits = matches!(name, "freeze" | "is_fpclass" | "select" | "fneg" | "fabs" | "copysign");
        if !keeps_bits && operands.iter().any(|lane| lane.ty.kind == Kind::Float) {
            self.require_subnormals()?;
        }
        let mut evaluate = |view: &dyn Fn(usize) -> View| {
            let predicate = predicate.clone().map(|atom| Datum::defined(Type::ATOM, atom));
            let data = operands.iter().enumerate().map(|(index, lane)| lane.datum(view(index)));
            self.evaluate(opcode, flags, ty, &predicate.into_iter().chain(data).collect::<Vec<_>>())
        };
        let lane = match name {
            "freeze" | "is_fpclass" => evaluate(&|_| View::Exact)?,
            _ if keeps_bits => {
                let [exact, any_nan, any_zero] =
                    VIEWS.map(|view| evaluate(&|index| if reads_sign && index == 1 { View::Exact } else { view }));
                let exact = exact?;
                Lane { views: [exact.bits(), any_nan?.bits(), any_zero?.bits()], ..exact }
            }
            _ => {
                let hides_zeros = flags.contains(Flags::NSZ) || ty.kind != Kind::Float;
                let view =
                    |index| if hides_zeros && !(reads_sign && index == 1) { View::AnyZero } else { View::AnyNan };
                let lane = evaluate(&view)?;
                self.with_any_nan(lane, &operands)?
            }
        };
        self.fast_math(lane, if name == "select" { &[] } else { &operands }, flags)
    }

    /// Arithmetic has a meaning only in a function that keeps subnormal floats.
    pub fn require_subnormals(&self) -> Modelled<()> {
        let mode = |name| self.module.pools.string_attribute(self.attributes.function, name);
        let mut modes = ["denormal-fp-math", "denormal-fp-math-f32"].into_iter().filter_map(mode);
        if modes.any(|mode| !matches!(mode, b"ieee" | b"ieee,ieee")) {
            return unmodelled("its `denormal-fp-math` lets it flush subnormal floats");
        }
        Ok(())
    }

    fn evaluate(&mut self, opcode: Opcode, flags: Flags, ty: Type, operands: &[Datum]) -> Modelled<Lane<'t>> {
        let (library, terms) = (self.setting.library, self.setting.terms);
        let operation = &library.operations[opcode];
        let types = operands.iter().map(|operand| operand.ty);
        if operation.operands.len() != operands.len() || !self.evaluator.accepts(library, opcode, ty, types)? {
            return unmodelled(format!("`{}` has no definition for these operands", operation.name));
        }
        // The fast-math flags are applied to all views at once, afterwards.
        let declared = self.setting.dictionary.flags(opcode, flags - Flags::FAST);
        if !(self.setting.dictionary.ir_flags(opcode, declared) | Flags::FAST).contains(flags) {
            return unmodelled(format!("the definition of `{}` lacks one of its flags", operation.name));
        }
        let (flags, world) = (declared, &mut DefaultNans(&mut self.world));
        let (result, undefined) = self.evaluator.operation(library, (opcode, flags, ty), operands, world)?;
        self.forbid(terms.term(&undefined)?, "the operation is not defined on these operands");
        Ok(Lane::new(ty, terms.term(&result.value)?).poisoned_if(terms.term(&result.poison)?))
    }

    /// Where arithmetic gives a NaN, that has any sign and payload. It is signalling only if an operand is.
    pub fn with_any_nan(&mut self, mut lane: Lane<'t>, operands: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        let (terms, Some(fraction)) = (self.setting.terms, lane.ty.fraction_bits()) else { return Ok(lane) };
        if lane.ty.kind == Kind::Float {
            let usual = lane.views[View::AnyNan as usize];
            let chosen = terms.term(&self.world.float_result(usual.into())?)?;
            let signals = |operand: &Lane<'t>| {
                let quiet_bit = operand.ty.fraction_bits().filter(|_| operand.ty.kind == Kind::Float)? - 1;
                Some(operand.bits().is_nan() & !operand.bits().bit(quiet_bit))
            };
            let is_allowed = chosen.bit(fraction - 1) | terms.any(operands.iter().filter_map(signals));
            lane.views[View::Exact as usize] = is_allowed.select(chosen, usual);
        }
        Ok(lane)
    }

    fn with_either_zero(&mut self, mut lane: Lane<'t>) -> Lane<'t> {
        let (unsigned, coarse) = (lane.ty.bits - 1, lane.views[View::AnyZero as usize]);
        let is_zero = coarse.slice(0, unsigned).is_zero();
        let zero = self.world.choose(1).concat(self.setting.terms.number(unsigned, 0));
        lane.views = [is_zero.select(zero, lane.bits()), is_zero.select(zero, coarse), coarse];
        lane
    }

    /// Whether a float is in one of the classes of a mask.
    pub fn is_class(&mut self, lane: Lane<'t>, view: View, mask: u32) -> Modelled<Term<'t>> {
        let mask = Lane::integer(self.setting.terms.number(32, mask.into()));
        Ok(self.named("is_fpclass", Type::BOOL, &[Lane::new(lane.ty, lane.views[view as usize]), mask])?.bits())
    }

    /// Applies `nnan`, `ninf` and `nsz` to a result.
    pub fn fast_math(&mut self, mut result: Lane<'t>, operands: &[Lane<'t>], flags: Flags) -> Modelled<Lane<'t>> {
        let mask = |flag, mask| if flags.contains(flag) { mask } else { 0 };
        let forbidden = mask(Flags::NNAN, NAN) | mask(Flags::NINF, INFINITE);
        for lane in operands.iter().chain(&[result]).filter(|lane| lane.ty.kind == Kind::Float && forbidden != 0) {
            result = result.poisoned_if(self.is_class(*lane, View::AnyZero, forbidden)?);
        }
        if flags.contains(Flags::NNAN) {
            result.views[View::Exact as usize] = result.views[View::AnyNan as usize];
        }
        Ok(if flags.contains(Flags::NSZ) && result.ty.kind == Kind::Float {
            self.with_either_zero(result)
        } else {
            result
        })
    }
}
