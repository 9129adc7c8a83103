//! Aggregates as rules see them: a vector with a lane for each member that is no aggregate, in the order of the text.
//!
//! `{ i32, [2 x ptr] }` has three such *leaves*, so its member `1` is the two lanes from lane 1 on. The lanes are tokens:
//! a rule can move them, but not look into them.

use rulec_dsl::Type;
use rulec_ir::{self as ir, Pools, TypeKind};

/// An aggregate with more leaves is one token.
const MAX_LEAVES: u64 = 256;
/// The lane that stands for a value which rules cannot look into.
const TOKEN: Type = Type::int(8);

fn count(pools: &Pools, ty: ir::Type) -> Option<u64> {
    let count = match &pools[ty] {
        TypeKind::Struct { fields, .. } => fields
            .iter()
            .try_fold(0, |sum, field| Some(sum + count(pools, *field)?.max(1)).filter(|sum| *sum <= MAX_LEAVES))?,
        _ if pools.is_aggregate(ty) => pools.member_count(ty)?.checked_mul(count(pools, pools.member_type(ty, 0)?)?)?,
        _ => 1,
    };
    (1..=MAX_LEAVES).contains(&count).then_some(count)
}

/// The type of a value as a token, or as the tokens of its leaves.
pub(super) fn token_type(pools: &Pools, ty: ir::Type) -> Type {
    Type { lanes: count(pools, ty).unwrap_or(1) as u16, ..TOKEN }
}

/// The position of a member's first leaf.
pub(super) fn first_leaf(pools: &Pools, mut ty: ir::Type, path: &[u32]) -> Option<u64> {
    count(pools, ty)?;
    let mut first = 0;
    for &index in path {
        first += (0..index.into()).map(|earlier| count(pools, pools.member_type(ty, earlier)?)).sum::<Option<u64>>()?;
        ty = pools.member_type(ty, index.into())?;
    }
    Some(first)
}

/// The indices of the member of some type whose leaves start at a position.
pub fn path_to_leaves(pools: &Pools, mut ty: ir::Type, mut first: u64, member: ir::Type) -> Option<Vec<u32>> {
    let mut path = Vec::new();
    while path.is_empty() || ty != member || first > 0 {
        let (aggregate, mut index) = (Some(ty).filter(|ty| pools.is_aggregate(*ty))?, 0);
        loop {
            ty = pools.member_type(aggregate, index.into())?;
            let Some(rest) = first.checked_sub(count(pools, ty)?) else { break };
            (first, index) = (rest, index + 1);
        }
        path.push(index);
    }
    Some(path)
}
