//! The constants that lowerings give to machine instructions, in a form that is small and free to copy.

use rulec_dsl::{Atom, Bits, Value};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};

/// Equal values have equal constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Number(i32),
    /// The value extends to the width by its sign.
    Bits {
        width: u8,
        value: i32,
    },
    /// An address that only the assembler knows.
    Symbol {
        width: u8,
        id: u32,
    },
    Atom(Atom),
    /// A position in the table. Threads fill that in any order, so it must never be printed or sorted by.
    Other(u32),
}

/// The few values that do not fit in a constant.
#[derive(Default)]
pub struct Constants(Mutex<Table>);

#[derive(Default)]
struct Table {
    values: Vec<Value>,
    positions: FxHashMap<Value, u32>,
}

impl Constants {
    pub fn intern(&self, value: &Value) -> Constant {
        short(value).unwrap_or_else(|| {
            let Table { values, positions } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            Constant::Other(*positions.entry(value.clone()).or_insert_with(|| {
                values.push(value.clone());
                values.len() as u32 - 1
            }))
        })
    }

    pub fn value(&self, constant: Constant) -> Value {
        match constant {
            Constant::Number(number) => Value::Number(number.into()),
            Constant::Bits { width, value } => Bits::from_signed(width.into(), value.into()).into(),
            Constant::Symbol { width, id } => Value::Unknown { id, width: width.into() },
            Constant::Atom(atom) => Value::Atom(atom),
            Constant::Other(position) => {
                self.0.lock().unwrap_or_else(PoisonError::into_inner).values[position as usize].clone()
            }
        }
    }
}

fn short(value: &Value) -> Option<Constant> {
    Some(match *value {
        Value::Number(number) => Constant::Number(number.try_into().ok()?),
        Value::Bits(ref bits) => {
            Constant::Bits { width: bits.width().try_into().ok()?, value: bits.to_i64()?.try_into().ok()? }
        }
        Value::Unknown { id, width } => Constant::Symbol { width: width.try_into().ok()?, id },
        Value::Atom(atom) => Constant::Atom(atom),
        _ => return None,
    })
}
