//! A `DIExpression` taken apart into its operations, so that passes can extend it or cut a fragment from it.

use rulec_ir::{Metadata, MetadataValue, Pools};
use smallvec::SmallVec;

const FRAGMENT: &str = "DW_OP_LLVM_fragment";
const STACK_VALUE: &str = "DW_OP_stack_value";
pub(crate) const ARGUMENT: &str = "DW_OP_LLVM_arg";

/// A range of bits within a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fragment {
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Expression {
    /// Words and numbers, without the two endings below.
    pub steps: SmallVec<[MetadataValue; 8]>,
    /// Whether the result is the variable's value rather than its location.
    pub is_value: bool,
    pub fragment: Option<Fragment>,
}

pub(crate) fn word(pools: &Pools, text: &str) -> MetadataValue {
    MetadataValue::Word(pools.name(text))
}

pub(crate) fn is_word(pools: &Pools, value: MetadataValue, text: &str) -> bool {
    matches!(value, MetadataValue::Word(name) if pools[name] == *text.as_bytes())
}

impl Expression {
    pub fn read(pools: &Pools, node: Metadata) -> Expression {
        let mut expression = Expression { steps: pools[node].values().collect(), ..Expression::default() };
        let steps = &mut expression.steps;
        if let [.., operation, MetadataValue::Unsigned(offset), MetadataValue::Unsigned(size)] = steps[..]
            && is_word(pools, operation, FRAGMENT)
        {
            expression.fragment = Some(Fragment { offset, size });
            steps.truncate(steps.len() - 3);
        }
        if steps.last().is_some_and(|&last| is_word(pools, last, STACK_VALUE)) {
            expression.is_value = true;
            steps.pop();
        }
        expression
    }

    pub fn write(&self, pools: &Pools) -> Metadata {
        let value = self.is_value.then(|| word(pools, STACK_VALUE));
        let fragment = self.fragment.into_iter().flat_map(|Fragment { offset, size }| {
            [word(pools, FRAGMENT), MetadataValue::Unsigned(offset), MetadataValue::Unsigned(size)]
        });
        pools.debug_expression(self.steps.iter().copied().chain(value).chain(fragment))
    }

    /// The steps that add a number of bytes to what is on the stack.
    pub fn offset_steps(pools: &Pools, bytes: i64) -> SmallVec<[MetadataValue; 8]> {
        let distance = MetadataValue::Unsigned(bytes.unsigned_abs());
        match bytes {
            0 => SmallVec::new(),
            1.. => SmallVec::from_slice(&[word(pools, "DW_OP_plus_uconst"), distance]),
            _ => SmallVec::from_slice(&[word(pools, "DW_OP_constu"), distance, word(pools, "DW_OP_minus")]),
        }
    }
}
