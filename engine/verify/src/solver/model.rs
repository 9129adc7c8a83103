//! Values for variables, and what terms come to under them.

use super::Term;
use rulec_dsl::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A variable that has no value here is zero.
#[derive(Clone, Debug, Default)]
pub struct Model<'t> {
    values: FxHashMap<Term<'t>, Bits>,
}

impl<'t> Model<'t> {
    pub fn set(&mut self, variable: Term<'t>, value: Bits) {
        self.values.insert(variable, value);
    }

    pub fn value(&self, term: Term<'t>) -> Bits {
        self.values_of(&term.cone())[&term].clone()
    }

    pub fn holds(&self, condition: Term<'t>) -> bool {
        !self.value(condition).is_zero()
    }

    /// The value of each term of a cone.
    pub(super) fn values_of(&self, cone: &[Term<'t>]) -> FxHashMap<Term<'t>, Bits> {
        let mut values = FxHashMap::with_capacity_and_hasher(cone.len(), Default::default());
        for term in cone {
            let value = self.values.get(term).cloned().or_else(|| term.known()).or_else(|| computed(*term, &values));
            values.insert(*term, value.unwrap_or_else(|| Bits::new(term.width(), 0)));
        }
        values
    }
}

/// What an application gives for the values of its operands.
pub(super) fn computed<'t>(term: Term<'t>, values: &FxHashMap<Term<'t>, Bits>) -> Option<Bits> {
    let (primitive, operands) = term.application()?;
    primitive.apply(&operands.iter().map(|operand| &values[operand]).collect::<SmallVec<[_; 3]>>())
}
