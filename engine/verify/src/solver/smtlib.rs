//! Writes formulas as SMT-LIB, in the logic of bit vectors alone.

use super::Term;
use super::expand::expansion;
use rulec_dsl::Primitive;
use rustc_hash::FxHashSet;

/// A script that is satisfiable exactly if the formula can be made true for all values of `choices`.
pub fn smtlib<'t>(formula: Term<'t>, choices: &[Term<'t>]) -> String {
    let (bound, free): (Vec<Term>, Vec<Term>) = formula.variables().into_iter().partition(|at| choices.contains(at));
    let declared = |variable: &Term| format!("{} (_ BitVec {})", name(*variable), variable.width());
    let mut script = format!("(set-logic {}BV)\n", if bound.is_empty() { "QF_" } else { "" });
    script.extend(free.iter().map(|variable| format!("(declare-const {})\n", declared(variable))));
    script += "(assert\n";
    if !bound.is_empty() {
        script += &format!(
            "(forall ({})\n",
            bound.iter().map(|choice| format!("({})", declared(choice))).collect::<String>()
        );
    }
    let mut bindings = Vec::new();
    bind(formula, &mut FxHashSet::default(), &mut bindings);
    let closing = ")".repeat(bindings.len() + usize::from(!bound.is_empty()));
    format!("{script}{}(= {} #b1){closing})\n(check-sat)\n", bindings.concat(), name(formula))
}

pub(super) fn name(term: Term) -> String {
    let Some(bytes) = term.known().map(|bits| bits.to_bytes()) else { return format!("t{}", term.index()) };
    let digits: String = bytes.iter().rev().map(|byte| format!("{byte:08b}")).collect();
    format!("#b{}", &digits[digits.len() - term.width() as usize..])
}

fn bind<'t>(root: Term<'t>, bound: &mut FxHashSet<Term<'t>>, bindings: &mut Vec<String>) {
    for term in root.cone() {
        let Some((primitive, operands)) = term.application().filter(|_| bound.insert(term)) else { continue };
        let value = application(primitive, &operands).or_else(|| {
            let expanded = expansion(term)?;
            bind(expanded, bound, bindings);
            Some(name(expanded))
        });
        bindings.extend(value.map(|value| format!("(let (({} {value}))\n", name(term))));
    }
}

fn application(primitive: Primitive, operands: &[Term]) -> Option<String> {
    let names: Vec<String> = operands.iter().map(|operand| name(*operand)).collect();
    let all = names.join(" ");
    let function = match primitive {
        Primitive::Add => "bvadd",
        Primitive::Subtract => "bvsub",
        Primitive::Multiply => "bvmul",
        Primitive::UnsignedDivide => "bvudiv",
        Primitive::SignedDivide => "bvsdiv",
        Primitive::UnsignedRemainder => "bvurem",
        Primitive::SignedRemainder => "bvsrem",
        Primitive::And => "bvand",
        Primitive::Or => "bvor",
        Primitive::Xor => "bvxor",
        Primitive::ShiftLeft => "bvshl",
        Primitive::ShiftRight => "bvlshr",
        Primitive::SignedShiftRight => "bvashr",
        Primitive::Concat => "concat",
        Primitive::Equal => return Some(format!("(ite (= {all}) #b1 #b0)")),
        Primitive::UnsignedLess => return Some(format!("(ite (bvult {all}) #b1 #b0)")),
        Primitive::SignedLess => return Some(format!("(ite (bvslt {all}) #b1 #b0)")),
        Primitive::Select => return Some(format!("(ite (= {} #b1) {} {})", names[0], names[1], names[2])),
        Primitive::Slice { low, width } => &format!("(_ extract {} {low})", low + width - 1),
        Primitive::ZeroExtend(width) => &format!("(_ zero_extend {})", width - operands[0].width()),
        Primitive::SignExtend(width) => &format!("(_ sign_extend {})", width - operands[0].width()),
        _ => return None,
    };
    Some(format!("({function} {all})"))
}
