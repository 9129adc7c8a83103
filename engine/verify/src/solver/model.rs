//! Values for variables and tables, and what terms come to under them.

use super::Term;
use rulec_dsl::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The keys of a table that have a value.
type Entries = Vec<(Vec<Bits>, Bits)>;

/// A variable or a lookup that has no value here is zero.
#[derive(Clone, Debug, Default)]
pub struct Model<'t> {
    values: FxHashMap<Term<'t>, Bits>,
    /// By their numbers and widths.
    tables: FxHashMap<(u32, u32), Entries>,
}

impl<'t> Model<'t> {
    pub fn set(&mut self, variable: Term<'t>, value: Bits) {
        self.values.insert(variable, value);
    }

    pub(super) fn set_entry(&mut self, table: u32, key: Vec<Bits>, value: Bits) {
        self.tables.entry((table, value.width())).or_default().push((key, value));
    }

    /// Those of the table that a term looks up.
    pub(super) fn entries(&self, lookup: Term<'t>) -> &[(Vec<Bits>, Bits)] {
        lookup.table().and_then(|table| self.tables.get(&(table, lookup.width()))).map_or(&[], Vec::as_slice)
    }

    /// The values of several terms, for which what they share is computed once.
    pub fn values(&self, terms: &[Term<'t>]) -> Vec<Bits> {
        let values = self.values_of(&super::walk::cone(terms, |_| true));
        terms.iter().map(|term| values[term].clone()).collect()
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
            let value = value.or_else(|| {
                let has_key = |key: &[Bits]| term.operands().iter().map(|part| &values[part]).eq(key);
                self.entries(*term).iter().find(|(key, _)| has_key(key)).map(|(_, value)| value.clone())
            });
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
