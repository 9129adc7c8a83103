//! IEEE 754 arithmetic as integer arithmetic. Each operation computes a result that is exact, or whose lowest bit
//! records that it is not, and rounds that once.

use super::Term;
use super::expand::magnitude;
use rulec_dsl::{FloatOperation, Primitive, Rounding, Type};

/// Enough for the exponent of any product, and of any integer.
const EXPONENT_WIDTH: u32 = 19;

/// The format that stores its integer bit. It is computed in one that is a bit narrower, and does not.
const EXTENDED: u32 = Type::EXTENDED.bits;
const EXTENDED_FRACTION: u32 = 63;

#[derive(Clone, Copy)]
struct Format {
    width: u32,
    fraction: u32,
}

/// A finite number: `digits` times two to the power `exponent`, with a sign.
#[derive(Clone, Copy)]
struct Number<'t> {
    sign: Term<'t>,
    digits: Term<'t>,
    exponent: Term<'t>,
}

impl Format {
    fn of(width: u32) -> Format {
        let fraction = if width == EXTENDED - 1 { Some(EXTENDED_FRACTION) } else { Type::float(width).fraction_bits() };
        Format { width, fraction: fraction.expect("the evaluator accepts only floats of a known format") }
    }

    fn field_width(self) -> u32 {
        self.width - 1 - self.fraction
    }

    fn bias(self) -> i64 {
        (1 << (self.field_width() - 1)) - 1
    }

    fn with_field<'t>(self, sign: Term<'t>, field: i64) -> Term<'t> {
        let terms = sign.terms();
        sign.concat(terms.number(self.field_width(), field)).concat(terms.number(self.fraction, 0))
    }

    /// The default NaN if `invalid`, or else an infinity if `infinite`, or else the finite result.
    fn unless<'t>(self, invalid: Term<'t>, (infinite, sign): (Term<'t>, Term<'t>), finite: Term<'t>) -> Term<'t> {
        let terms = sign.terms();
        let nan = terms.number(self.field_width() + 1, -1).resize(self.field_width() + 2);
        invalid.select(append_zeros(nan, self.fraction - 1), infinite.select(self.with_field(sign, -1), finite))
    }

    /// The nearest float, with ties to even.
    fn round<'t>(self, number: Number<'t>) -> Term<'t> {
        let number = number.padded((self.fraction + 3).saturating_sub(number.digits.width()));
        let width = number.digits.width();
        // How far the top digit lies above the least normal exponent. No digit moves further up than that.
        let room = number.scaled(i64::from(width) - 2 + self.bias()).exponent;
        let (zero, top) = (room.like(0), append_zeros(room.terms().truth(true), width - 1));
        let raised = number.raised_until(shift(Primitive::ShiftRight, top, room.sign().select(zero, room)));
        let aligned = shift_right_sticky(raised.digits, room.sign().select(-room, zero));
        let (sign, field) = (number.sign, raised.scaled(i64::from(width) - 1 + self.bias()).exponent);
        let dropped = width - self.fraction - 1;
        let up = aligned.bit(dropped - 1) & (aligned.bit(dropped) | !aligned.slice(0, dropped - 1).is_zero());
        let stored_field = aligned.sign().select(field, zero).slice(0, self.field_width());
        let size = stored_field.concat(aligned.slice(dropped, self.fraction)) + up.resize(self.width - 1);
        let huge = field.like(2 * self.bias()).less(field);
        let finite = huge.select(self.with_field(sign, -1), sign.concat(size));
        number.digits.is_zero().select(self.with_field(sign, 0), finite)
    }
}

impl<'t> Term<'t> {
    fn field(self) -> Term<'t> {
        let format = Format::of(self.width());
        self.slice(format.fraction, format.field_width())
    }

    fn fraction(self) -> Term<'t> {
        self.slice(0, Format::of(self.width()).fraction)
    }

    /// All but the sign of a float.
    fn size(self) -> Term<'t> {
        self.slice(0, self.width() - 1)
    }

    /// Whether these bits, which are as wide as a float, are a NaN.
    pub fn is_nan(self) -> Term<'t> {
        let bits = self.implicit();
        (!bits.field()).is_zero() & !bits.fraction().is_zero()
    }

    /// An extended float without its integer bit. It is a NaN if that is clear in a number that is not subnormal.
    fn implicit(self) -> Term<'t> {
        if self.width() != EXTENDED {
            return self;
        }
        let (field, integer) = (self.slice(EXTENDED_FRACTION + 1, 15), self.bit(EXTENDED_FRACTION));
        let stored = field.is_zero().select(integer.resize(15), field);
        let number = self.sign().concat(stored).concat(self.slice(0, EXTENDED_FRACTION));
        (integer | field.is_zero()).select(number, number.like(-1))
    }

    fn explicit(self) -> Term<'t> {
        self.slice(EXTENDED_FRACTION, 16).concat(!self.field().is_zero()).concat(self.fraction())
    }

    fn is_infinite(self) -> Term<'t> {
        (!self.field()).is_zero() & self.fraction().is_zero()
    }

    /// The float that this one was widened from, with a hidden integer bit, or else itself. Which NaN it is may be lost.
    fn unwidened(self) -> Term<'t> {
        match self.application() {
            Some((Primitive::Select, arms)) if arms[0] == arms[1].is_nan() & arms[2].is_nan() => arms[2].unwidened(),
            Some((Primitive::Float(FloatOperation::Convert(width)), from)) if from[0].width() < width => {
                from[0].implicit()
            }
            _ => self,
        }
    }

    /// With as many digits as a format that is at least as wide.
    fn unpacked_for(self, format: Format) -> Number<'t> {
        self.unpacked().padded(format.fraction - Format::of(self.width()).fraction)
    }

    fn unpacked(self) -> Number<'t> {
        let (format, subnormal) = (Format::of(self.width()), self.field().is_zero());
        let field = (self.field() | subnormal.resize(format.field_width())).resize(EXPONENT_WIDTH);
        let exponent = field - field.like(format.bias() + i64::from(format.fraction));
        Number { sign: self.sign(), digits: (!subnormal).concat(self.fraction()), exponent }
    }
}

fn append_zeros(value: Term<'_>, count: u32) -> Term<'_> {
    if count == 0 { value } else { value.concat(value.terms().number(count, 0)) }
}

/// Shifts by an amount of any width.
fn shift<'t>(primitive: Primitive, value: Term<'t>, amount: Term<'t>) -> Term<'t> {
    let width = value.width().max(amount.width());
    value.resize(width).binary(primitive, amount.resize(width)).resize(value.width())
}

/// Shifts right, and sets the lowest bit if any set bit was dropped.
fn shift_right_sticky<'t>(value: Term<'t>, amount: Term<'t>) -> Term<'t> {
    let dropped = value & !shift(Primitive::ShiftLeft, value.like(-1), amount);
    shift(Primitive::ShiftRight, value, amount) | (!dropped.is_zero()).resize(value.width())
}

impl<'t> Number<'t> {
    fn scaled(self, power: i64) -> Number<'t> {
        Number { exponent: self.exponent + self.exponent.like(power), ..self }
    }

    /// The same number with more digits.
    fn padded(self, count: u32) -> Number<'t> {
        Number { digits: append_zeros(self.digits, count), ..self }.scaled(-i64::from(count))
    }

    /// The same number with its top digit set, unless it is zero.
    fn normalized(self) -> Number<'t> {
        self.raised_until(self.digits.like(0))
    }

    /// The same number, with its digits moved up until one of them, or a bit of `stop`, is at the top.
    fn raised_until(self, stop: Term<'t>) -> Number<'t> {
        let (mut digits, mut probe, width) = (self.digits, self.digits | stop, self.digits.width());
        let mut count = self.exponent.like(0);
        for step in (0..width.next_power_of_two().ilog2()).rev().map(|power| 1u32 << power) {
            let empty = probe.slice(width - step, step).is_zero();
            [digits, probe] =
                [digits, probe].map(|bits| empty.select(append_zeros(bits.slice(0, width - step), step), bits));
            count = count | append_zeros(empty, step.ilog2()).resize(EXPONENT_WIDTH);
        }
        Number { digits, exponent: self.exponent - count, ..self }
    }

    /// This number with a further digit, which says whether something smaller is missing.
    fn inexact(self, missing: Term<'t>) -> Number<'t> {
        Number { digits: self.digits.concat(missing), ..self }.scaled(-1)
    }

    fn choose(condition: Term<'t>, then: Number<'t>, otherwise: Number<'t>) -> Number<'t> {
        Number {
            sign: condition.select(then.sign, otherwise.sign),
            digits: condition.select(then.digits, otherwise.digits),
            exponent: condition.select(then.exponent, otherwise.exponent),
        }
    }

    /// Both have as many digits. Of two that are not zero, one with a larger exponent has its top digit set.
    fn plus(self, other: Number<'t>) -> Number<'t> {
        let ordered = self
            .exponent
            .equals(other.exponent)
            .select(self.digits.below(other.digits), self.exponent.less(other.exponent));
        let swap = self.digits.is_zero() | !other.digits.is_zero() & ordered;
        let (large, small) = (Number::choose(swap, other, self).padded(3), Number::choose(swap, self, other).padded(3));
        let width = large.digits.width() + 1;
        let aligned = shift_right_sticky(small.digits, large.exponent - small.exponent).resize(width);
        let digits = large.digits.resize(width) + aligned.negated_if(self.sign ^ other.sign);
        Number { sign: digits.is_zero().select(self.sign & other.sign, large.sign), digits, exponent: large.exponent }
    }

    fn times(self, other: Number<'t>) -> Number<'t> {
        let width = 2 * self.digits.width();
        let digits = self.digits.resize(width) * other.digits.resize(width);
        Number { sign: self.sign ^ other.sign, digits, exponent: self.exponent + other.exponent }
    }

    fn over(self, other: Number<'t>) -> Number<'t> {
        let precision = self.digits.width();
        let (dividend, divisor) = (self.normalized().padded(precision + 2), other.normalized());
        let (a, b) = (dividend.digits, divisor.digits.resize(dividend.digits.width()));
        let (sign, exponent) = (self.sign ^ other.sign, dividend.exponent - divisor.exponent);
        Number { sign, digits: (a / b).resize(precision + 3), exponent }.inexact(!(a % b).is_zero())
    }

    fn remainder(self, other: Number<'t>, format: Format) -> Number<'t> {
        let width = self.digits.width() + 2 * format.bias() as u32;
        let dividend = shift(Primitive::ShiftLeft, self.digits.resize(width), self.exponent - other.exponent);
        let digits = (dividend % other.digits.resize(width)).resize(self.digits.width());
        Number::choose(self.exponent.less(other.exponent), self, Number { digits, exponent: other.exponent, ..self })
    }

    /// Finds the root digit by digit, as long division does.
    fn root(self) -> Number<'t> {
        let length = self.digits.width() + 3;
        let wide = self.normalized().padded(length + 2);
        let square = wide.digits.resize(2 * length) << wide.exponent.bit(0).resize(2 * length);
        let (mut digits, mut rest) = (square.terms().number(1, 0), square.terms().number(2, 0));
        for pair in (0..length).rev().map(|index| square.slice(2 * index, 2)) {
            let trial = digits.concat(pair.like(1));
            let available = rest.concat(pair).resize(trial.width());
            let fits = !available.below(trial);
            (digits, rest) = (digits.concat(fits), fits.select(available - trial, available));
        }
        let exponent = wide.exponent.binary(Primitive::SignedShiftRight, wide.exponent.like(1));
        Number { digits, exponent, ..self }.inexact(!rest.is_zero())
    }
}

/// Operands that were widened from one format keep its digits, and so share gates with arithmetic in that format.
fn unwidened_pair<'t>(a: Term<'t>, b: Term<'t>) -> (Term<'t>, Term<'t>) {
    let (first, second) = (a.unwidened(), b.unwidened());
    if first.width() == second.width() && first.width() < a.width() { (first, second) } else { (a, b) }
}

/// The operands may be of a narrower format than the result, here and in `product`.
fn sum<'t>(format: Format, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let invalid = a.is_nan() | b.is_nan() | a.is_infinite() & b.is_infinite() & (a.sign() ^ b.sign());
    let infinite = (a.is_infinite() | b.is_infinite(), a.is_infinite().select(a.sign(), b.sign()));
    format.unless(invalid, infinite, format.round(a.unpacked_for(format).plus(b.unpacked_for(format))))
}

/// The product, with something added before it is rounded, or without.
fn product<'t>(format: Format, a: Term<'t>, b: Term<'t>, addend: Option<Term<'t>>) -> Term<'t> {
    let exact = a.unpacked().times(b.unpacked());
    let infinite = a.is_infinite() | b.is_infinite();
    let invalid = a.is_nan() | b.is_nan() | infinite & (a.size().is_zero() | b.size().is_zero());
    let Some(c) = addend else { return format.unless(invalid, (infinite, exact.sign), format.round(exact)) };
    let invalid = invalid | c.is_nan() | infinite & c.is_infinite() & (exact.sign ^ c.sign());
    let total = exact.normalized().plus(c.unpacked().normalized().padded(format.fraction + 1));
    format.unless(invalid, (infinite | c.is_infinite(), infinite.select(exact.sign, c.sign())), format.round(total))
}

fn quotient<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let (format, sign) = (Format::of(a.width()), a.sign() ^ b.sign());
    let invalid = a.is_nan() | b.is_nan() | a.is_infinite() & b.is_infinite() | a.size().is_zero() & b.size().is_zero();
    let finite = b.is_infinite().select(format.with_field(sign, 0), format.round(a.unpacked().over(b.unpacked())));
    format.unless(invalid, (a.is_infinite() | b.size().is_zero(), sign), finite)
}

fn remainder<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let (format, invalid) = (Format::of(a.width()), a.is_nan() | b.is_nan() | a.is_infinite() | b.size().is_zero());
    let finite = format.round(a.unpacked().remainder(b.unpacked(), format));
    format.unless(invalid, (invalid, a.sign()), b.is_infinite().select(a, finite))
}

fn less<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let ordered = a.sign().select(!b.sign() | b.size().below(a.size()), !b.sign() & a.size().below(b.size()));
    !a.is_nan() & !b.is_nan() & !(a.size().is_zero() & b.size().is_zero()) & ordered
}

/// Rounds in the bits of the float, where a carry out of the fraction steps the exponent.
fn whole(a: Term<'_>, rounding: Rounding) -> Term<'_> {
    let (format, size, exponent) = (Format::of(a.width()), a.size(), a.unpacked().exponent);
    let (zero, half, one) =
        (size.like(0), format.with_field(a.sign(), format.bias() - 1), format.with_field(a.sign(), format.bias()));
    let mask = !shift(Primitive::ShiftLeft, size.like(-1), -exponent);
    let odd = !(a.unpacked().digits.resize(size.width()) & (mask + size.like(1))).is_zero();
    let (nudge, reaches_one) = match rounding {
        Rounding::TowardZero => (zero, a.terms().truth(false)),
        Rounding::Down => (a.sign().select(mask, zero), a.sign() & !size.is_zero()),
        Rounding::Up => (a.sign().select(zero, mask), !a.sign() & !size.is_zero()),
        Rounding::NearestAway => ((mask >> size.like(1)) + size.like(1), !size.below(half.size())),
        Rounding::NearestEven => ((mask >> size.like(1)) + odd.resize(size.width()), half.size().below(size)),
    };
    let rounded = size.below(one.size()).select(reaches_one.select(one.size(), zero), (size + nudge) & !mask);
    format.unless(a.is_nan(), (a.is_infinite(), a.sign()), exponent.sign().select(a.sign().concat(rounded), a))
}

fn to_integer(a: Term<'_>, width: u32, signed: bool) -> Term<'_> {
    let Number { sign, digits, exponent } = a.unpacked();
    let raised = shift(Primitive::ShiftLeft, digits.resize(width), exponent);
    let size = exponent.sign().select(shift(Primitive::ShiftRight, digits, -exponent).resize(width), raised);
    let limit = i64::from(width) - i64::from(signed) - i64::from(digits.width());
    let (huge, zero) = (a.is_infinite() | exponent.like(limit).less(exponent), size.like(0));
    let result = if signed {
        let largest = size.like(-1) >> size.like(1);
        huge.select(sign.select(!largest, largest), size.negated_if(sign))
    } else {
        sign.select(zero, huge.select(!zero, size))
    };
    a.is_nan().select(zero, result)
}

pub(super) fn expansion<'t>(operation: FloatOperation, operands: &[Term<'t>]) -> Term<'t> {
    use FloatOperation::{Convert, FromInteger, ToInteger};
    let takes_floats = !matches!(operation, FromInteger { .. });
    let operands: Vec<_> = operands.iter().map(|&own| if takes_floats { own.implicit() } else { own }).collect();
    let narrowed = match operation {
        Convert(EXTENDED) => Convert(EXTENDED - 1),
        FromInteger { width: EXTENDED, signed } => FromInteger { width: EXTENDED - 1, signed },
        _ => operation,
    };
    let result = with_hidden_bit(narrowed, &operands);
    if result.width() == EXTENDED - 1 && !matches!(operation, ToInteger { .. }) { result.explicit() } else { result }
}

fn with_hidden_bit<'t>(operation: FloatOperation, operands: &[Term<'t>]) -> Term<'t> {
    let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
    match operation {
        FloatOperation::Add | FloatOperation::Subtract => {
            let (format, (a, b)) = (Format::of(a.width()), unwidened_pair(a, b));
            sum(format, a, if operation == FloatOperation::Add { b } else { (!b.sign()).concat(b.size()) })
        }
        FloatOperation::Multiply => {
            let (format, (a, b)) = (Format::of(a.width()), unwidened_pair(a, b));
            product(format, a, b, None)
        }
        FloatOperation::MultiplyAdd => product(Format::of(a.width()), a, b, Some(operands[2])),
        FloatOperation::Divide => quotient(a, b),
        FloatOperation::Remainder => remainder(a, b),
        FloatOperation::SquareRoot => {
            let (format, invalid) = (Format::of(a.width()), a.is_nan() | a.sign() & !a.size().is_zero());
            format.unless(invalid, (a.is_infinite(), a.sign()), format.round(a.unpacked().root()))
        }
        FloatOperation::Less => less(a, b),
        FloatOperation::Equal => !a.is_nan() & !b.is_nan() & (a.equals(b) | a.size().is_zero() & b.size().is_zero()),
        FloatOperation::Round(rounding) => whole(a, rounding),
        FloatOperation::Convert(width) => {
            let format = Format::of(width);
            format.unless(a.is_nan(), (a.is_infinite(), a.sign()), format.round(a.unpacked()))
        }
        FloatOperation::ToInteger { width, signed } => to_integer(a, width, signed),
        FloatOperation::FromInteger { width, signed } => {
            let (sign, digits) = if signed { (a.sign(), magnitude(a)) } else { (a.terms().truth(false), a) };
            Format::of(width).round(Number { sign, digits, exponent: a.terms().number(EXPONENT_WIDTH, 0) })
        }
    }
}
