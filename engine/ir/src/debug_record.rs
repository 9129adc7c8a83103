//! Debug records, which say where a source variable is. The older `llvm.dbg.*` calls are read into the same form.

use smallvec::SmallVec;

use crate::{Metadata, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DebugRecord {
    pub kind: RecordKind,
    /// The operands of the expression. They need not dominate the record. There are none for `!{}` or a label.
    pub values: SmallVec<[Value; 2]>,
    /// Whether the values are written as a `!DIArgList`, as several values always are.
    pub is_list: bool,
    /// The `DILocalVariable`, or the `DILabel`.
    pub variable: Metadata,
    /// The `DIExpression`, which is empty for a label.
    pub expression: Metadata,
    /// The `DILocation`.
    pub location: Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    Value,
    Declare,
    DeclareValue,
    /// `address` is `None` for `!{}`.
    Assign {
        id: Metadata,
        address: Option<Value>,
        address_expression: Metadata,
    },
    Label,
}

impl DebugRecord {
    /// Every value that the record names, the address of an assignment included.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let address = if let RecordKind::Assign { address, .. } = self.kind { address } else { None };
        self.values.iter().copied().chain(address)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let address = if let RecordKind::Assign { address, .. } = &mut self.kind { address.as_mut() } else { None };
        self.values.iter_mut().chain(address)
    }
}
