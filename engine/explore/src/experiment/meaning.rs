//! Evaluates a meaning into LLVM IR that computes it. Nothing that it writes is poison or undefined.

use num_bigint::BigUint;
use rulec_dsl::{Bits, EvaluationError, FloatOperation, Primitive, Rounding, Value, World};
use std::fmt::Write;

type Evaluated<T = Value> = Result<T, EvaluationError>;

/// An unknown value is the local `%v` with its number. Number 0 is left to the caller.
#[derive(Default)]
pub(super) struct Writer {
    pub text: String,
    last: u32,
}

/// A value of the IR.
#[derive(Clone)]
struct Term {
    name: String,
    width: u32,
}

impl Term {
    fn of(value: &Value) -> Evaluated<Term> {
        match value {
            Value::Bits(bits) => Ok(Term::constant(bits)),
            &Value::Unknown { id, width } => Ok(Term { name: format!("%v{id}"), width }),
            _ => Err(EvaluationError::new("a value has no width")),
        }
    }

    fn constant(bits: &Bits) -> Term {
        Term { name: BigUint::from_bytes_le(&bits.to_bytes()).to_string(), width: bits.width() }
    }

    /// A number of this one's width.
    fn like(&self, number: i64) -> Term {
        Term::constant(&Bits::from_signed(self.width, number))
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "i{} {}", self.width, self.name)
    }
}

fn float_type(width: u32) -> &'static str {
    match width {
        16 => "half",
        32 => "float",
        64 => "double",
        _ => "fp128",
    }
}

impl Writer {
    fn emit(&mut self, width: u32, instruction: impl std::fmt::Display) -> Term {
        self.last += 1;
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "  %v{} = {instruction}", self.last);
        Term { name: format!("%v{}", self.last), width }
    }

    /// The value that was emitted last.
    fn result(&self, term: Term) -> Evaluated {
        Ok(Value::Unknown { id: self.last, width: term.width })
    }

    pub fn leave_unless(&mut self, condition: &Value) -> Evaluated<()> {
        self.text += &format!("  br {}, label %performed, label %end\nperformed:\n", Term::of(condition)?);
        Ok(())
    }

    pub fn load(&mut self, address: &Value, width: u32) -> Evaluated {
        let pointer = self.pointer(address)?;
        let whole = self
            .emit(width.next_multiple_of(8), format!("load i{}, ptr {pointer}, align 1", width.next_multiple_of(8)));
        let value = self.resize("zext", &whole, width);
        self.result(value)
    }

    fn pointer(&mut self, address: &Value) -> Evaluated<String> {
        Ok(self.emit(0, format!("inttoptr {} to ptr", Term::of(address)?)).name)
    }

    fn binary(&mut self, operator: &str, left: &Term, right: &Term) -> Term {
        self.emit(
            if operator.starts_with("icmp") { 1 } else { left.width },
            format!("{operator} {left}, {}", right.name),
        )
    }

    fn select(&mut self, condition: &Term, first: &Term, second: &Term) -> Term {
        self.emit(first.width, format!("select {condition}, {first}, {second}"))
    }

    fn resize(&mut self, extension: &str, value: &Term, width: u32) -> Term {
        let cast = ["trunc", "bitcast", extension][(width.cmp(&value.width) as i8 + 1) as usize];
        self.emit(width, format!("{cast} {value} to i{width}"))
    }

    fn shift(&mut self, operator: &str, value: &Term, amount: &Term) -> Term {
        let (last, zero) = (value.like(i64::from(value.width) - 1), value.like(0));
        let is_short = self.binary("icmp ule", amount, &last);
        let amount = self.select(&is_short, amount, &last);
        let shifted = self.binary(operator, value, &amount);
        if operator == "ashr" { shifted } else { self.select(&is_short, &shifted, &zero) }
    }

    /// Division by zero gives all ones and leaves the whole dividend.
    fn divide(&mut self, operator: &str, dividend: &Term, divisor: &Term) -> Term {
        let by_zero = self.binary("icmp eq", divisor, &divisor.like(0));
        let divisor = self.select(&by_zero, &divisor.like(1), divisor);
        let result = self.binary(operator, dividend, &divisor);
        self.select(&by_zero, &if operator == "udiv" { dividend.like(-1) } else { dividend.clone() }, &result)
    }

    fn divide_signed(&mut self, operator: &str, dividend: &Term, divisor: &Term) -> Term {
        let signs = [dividend, divisor].map(|value| self.binary("icmp slt", value, &value.like(0)));
        let magnitudes = [(dividend, &signs[0]), (divisor, &signs[1])].map(|(value, sign)| self.negate_if(sign, value));
        let result = self.divide(operator, &magnitudes[0], &magnitudes[1]);
        let sign = if operator == "udiv" { self.binary("xor", &signs[0], &signs[1]) } else { signs[0].clone() };
        self.negate_if(&sign, &result)
    }

    fn negate_if(&mut self, condition: &Term, value: &Term) -> Term {
        let negated = self.binary("sub", &value.like(0), value);
        self.select(condition, &negated, value)
    }

    fn concat(&mut self, high: &Term, low: &Term) -> Term {
        let [high_part, low_part] = [high, low].map(|part| self.resize("zext", part, high.width + low.width));
        let shifted = self.binary("shl", &high_part, &high_part.like(low.width.into()));
        self.binary("or", &shifted, &low_part)
    }

    fn float(&mut self, operation: FloatOperation, operands: &[Term]) -> Term {
        let (width, ty) = (operands[0].width, float_type(operands[0].width));
        if let FloatOperation::FromInteger { width, signed } = operation {
            let cast = if signed { "sitofp" } else { "uitofp" };
            return self.float_bits(width, format!("{cast} {} to {}", operands[0], float_type(width)));
        }
        let floats: Vec<_> = operands.iter().map(|bits| self.emit(0, format!("bitcast {bits} to {ty}")).name).collect();
        let (plain, typed) = (floats.join(", "), floats.join(&format!(", {ty} ")));
        let call = |name: &str| format!("call {ty} @llvm.{name}.f{width}({ty} {typed})");
        let instruction = match operation {
            FloatOperation::Add => format!("fadd {ty} {plain}"),
            FloatOperation::Subtract => format!("fsub {ty} {plain}"),
            FloatOperation::Multiply => format!("fmul {ty} {plain}"),
            FloatOperation::Divide => format!("fdiv {ty} {plain}"),
            FloatOperation::Remainder => format!("frem {ty} {plain}"),
            FloatOperation::SquareRoot => call("sqrt"),
            FloatOperation::MultiplyAdd => call("fma"),
            FloatOperation::Round(Rounding::Down) => call("floor"),
            FloatOperation::Round(Rounding::Up) => call("ceil"),
            FloatOperation::Round(Rounding::TowardZero) => call("trunc"),
            FloatOperation::Round(Rounding::NearestEven) => call("roundeven"),
            FloatOperation::Round(Rounding::NearestAway) => call("round"),
            FloatOperation::Less => return self.emit(1, format!("fcmp olt {ty} {plain}")),
            FloatOperation::Equal => return self.emit(1, format!("fcmp oeq {ty} {plain}")),
            FloatOperation::Convert(to) | FloatOperation::FromInteger { width: to, .. } => {
                let cast = ["fptrunc", "bitcast", "fpext"][(to.cmp(&width) as i8 + 1) as usize];
                return self.float_bits(to, format!("{cast} {ty} {plain} to {}", float_type(to)));
            }
            FloatOperation::ToInteger { width: to, signed } => {
                let name = if signed { "fptosi" } else { "fptoui" };
                return self.emit(to, format!("call i{to} @llvm.{name}.sat.i{to}.f{width}({ty} {plain})"));
            }
        };
        self.float_bits(width, instruction)
    }

    fn float_bits(&mut self, width: u32, instruction: String) -> Term {
        let float = self.emit(width, instruction);
        self.emit(width, format!("bitcast {} {} to i{width}", float_type(width), float.name))
    }
}

impl World for Writer {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        let terms = operands.iter().map(|operand| Term::of(operand)).collect::<Evaluated<Vec<_>>>()?;
        let (first, last) = (&terms[0], &terms[terms.len() - 1]);
        let count = |name: &str, rest: &str| format!("call i{0} @llvm.{name}.i{0}({first}{rest})", first.width);
        let term = match primitive {
            Primitive::Add => self.binary("add", first, last),
            Primitive::Subtract => self.binary("sub", first, last),
            Primitive::Multiply => self.binary("mul", first, last),
            Primitive::UnsignedDivide => self.divide("udiv", first, last),
            Primitive::UnsignedRemainder => self.divide("urem", first, last),
            Primitive::SignedDivide => self.divide_signed("udiv", first, last),
            Primitive::SignedRemainder => self.divide_signed("urem", first, last),
            Primitive::And => self.binary("and", first, last),
            Primitive::Or => self.binary("or", first, last),
            Primitive::Xor => self.binary("xor", first, last),
            Primitive::ShiftLeft => self.shift("shl", first, last),
            Primitive::ShiftRight => self.shift("lshr", first, last),
            Primitive::SignedShiftRight => self.shift("ashr", first, last),
            Primitive::Equal => self.binary("icmp eq", first, last),
            Primitive::UnsignedLess => self.binary("icmp ult", first, last),
            Primitive::SignedLess => self.binary("icmp slt", first, last),
            Primitive::Select => self.select(first, &terms[1], last),
            Primitive::Concat => self.concat(first, last),
            Primitive::Slice { low, width } => {
                let shifted = self.binary("lshr", first, &first.like(low.into()));
                self.resize("zext", &shifted, width)
            }
            Primitive::ZeroExtend(width) => self.resize("zext", first, width),
            Primitive::SignExtend(width) => self.resize("sext", first, width),
            Primitive::CountOnes => self.emit(first.width, count("ctpop", "")),
            Primitive::LeadingZeros => self.emit(first.width, count("ctlz", ", i1 false")),
            Primitive::TrailingZeros => self.emit(first.width, count("cttz", ", i1 false")),
            Primitive::Float(operation) => self.float(operation, &terms),
        };
        self.result(term)
    }

    fn arbitrary(&mut self, width: u32) -> Evaluated {
        Ok(Bits::new(width, 0).into())
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Evaluated {
        self.load(address, 8 * bytes)
    }

    fn write(&mut self, address: &Value, value: &Value) -> Evaluated<()> {
        let (pointer, value) = (self.pointer(address)?, Term::of(value)?);
        let whole = self.resize("zext", &value, value.width.next_multiple_of(8));
        self.text += &format!("  store {whole}, ptr {pointer}, align 1\n");
        Ok(())
    }

    fn event(&mut self, _: &[Value]) -> Evaluated<()> {
        Err(EvaluationError::new("its meaning has an `event`"))
    }
}
