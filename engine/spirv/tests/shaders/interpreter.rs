//! Runs a module of one block that only moves data about. It shares no code with the pass.

use crate::tools::instructions;
use spirv::Op;
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Undefined,
    Number(u32),
    Composite(Vec<Value>),
    /// A variable, and the indexes of a part of it.
    Pointer(u32, Vec<u32>),
}

impl Value {
    fn part(&mut self, path: &[u32]) -> &mut Value {
        match (self, path) {
            (whole, []) => whole,
            (Value::Composite(members), [index, rest @ ..]) => members[*index as usize].part(rest),
            (other, _) => panic!("{other:?} has no parts"),
        }
    }

    fn zeroed(&self) -> Value {
        match self {
            Value::Composite(members) => Value::Composite(members.iter().map(Value::zeroed).collect()),
            _ => Value::Number(0),
        }
    }

    fn number(&self) -> u32 {
        if let Value::Number(number) = self { *number } else { panic!("{self:?} is no number") }
    }

    fn pointer(&self) -> (u32, &[u32]) {
        if let Value::Pointer(variable, path) = self { (*variable, path) } else { panic!("{self:?} is no pointer") }
    }
}

/// The operand of each `OpCopyObject`, which stands for any instruction that looks at a value.
pub fn observe(binary: &[u8]) -> Vec<Value> {
    // A type is kept as its undefined value, and a pointer type as that of its pointee.
    let (mut ids, mut memory, mut seen) = (HashMap::<u32, Value>::new(), HashMap::<u32, Value>::new(), Vec::new());
    for (op, operands) in instructions(binary) {
        let all = |list: &[u32]| list.iter().map(|id| ids[id].clone()).collect::<Vec<_>>();
        let (id, value) = match (op.unwrap(), &operands[..]) {
            (Op::TypeInt, &[id, ..]) => (id, Value::Undefined),
            (Op::TypeVector, &[id, lane, count]) => (id, Value::Composite(all(&vec![lane; count as usize]))),
            (Op::TypeArray, &[id, ty, length]) => {
                (id, Value::Composite(all(&vec![ty; ids[&length].number() as usize])))
            }
            (Op::TypeStruct, &[id, ref members @ ..])
            | (Op::ConstantComposite | Op::CompositeConstruct, &[_, id, ref members @ ..]) => {
                (id, Value::Composite(all(members)))
            }
            (Op::TypePointer, &[id, _, ty]) | (Op::Undef, &[ty, id]) => (id, ids[&ty].clone()),
            (Op::Constant | Op::SpecConstant, &[_, id, number]) => (id, Value::Number(number)),
            (Op::ConstantNull, &[ty, id]) => (id, ids[&ty].zeroed()),
            (Op::Variable, &[ty, id, _, ref initialiser @ ..]) => {
                memory.insert(id, ids[initialiser.first().unwrap_or(&ty)].clone());
                (id, Value::Pointer(id, Vec::new()))
            }
            (Op::AccessChain, &[_, id, base, ref indexes @ ..]) => {
                let (variable, path) = ids[&base].pointer();
                let further = indexes.iter().map(|index| ids[index].number());
                (id, Value::Pointer(variable, path.iter().copied().chain(further).collect()))
            }
            (Op::Load, &[_, id, pointer, ..]) => {
                let (variable, path) = ids[&pointer].pointer();
                (id, memory.get_mut(&variable).unwrap().part(path).clone())
            }
            (Op::Store, &[pointer, value]) => {
                let (variable, path) = ids[&pointer].pointer();
                *memory.get_mut(&variable).unwrap().part(path) = ids[&value].clone();
                continue;
            }
            (Op::CompositeExtract, &[_, id, whole, ref path @ ..]) => (id, ids[&whole].clone().part(path).clone()),
            (Op::CopyObject, &[_, id, value]) => {
                seen.push(ids[&value].clone());
                (id, ids[&value].clone())
            }
            _ => continue,
        };
        ids.insert(id, value);
    }
    seen
}
