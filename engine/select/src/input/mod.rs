//! The function that is being translated, and what can be asked about it before anything is built.

mod flushing;
mod phi;
mod types;

use crate::error::{Result, unsupported};
use crate::vocabulary::{Intrinsic, Operations, Vocabulary};
use cranelift_entity::SecondaryMap;
use flushing::FloatVectors;
use phi::WidePhis;
use rulec_dsl::Type;
use rulec_ir::{self as ir, ConstantKind};
use rulec_machine::module::Context;
use rulec_rewrite::Reader;
use rulec_target::Target;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};

/// Copying so many words takes about as much code as a call does, with its arguments and what it makes the caller save.
const FEW_WORDS: u32 = 4;

/// It does not change while the function is translated.
pub(crate) struct Input<'f, 't> {
    pub context: &'f Context<'t>,
    pub vocabulary: &'f Vocabulary<'t>,
    pub operations: &'f Operations,
    pub module: &'t ir::Module,
    pub pools: &'t ir::Pools,
    pub layout: &'f ir::DataLayout,
    pub target: &'t Target,
    pub function: &'f ir::Function,
    /// The integer type that pointers become.
    pub address: Type,
    /// How many operands name each instruction.
    pub uses: SecondaryMap<ir::Instruction, u32>,
    /// The function is `optsize` or `minsize`.
    pub prefers_size: bool,
    wide_phis: WidePhis,
    float_vectors: FloatVectors,
    /// These two are found when they are first needed.
    allows_tail_calls: OnceCell<bool>,
    calls_setjmp: OnceCell<bool>,
    field_positions: RefCell<FxHashMap<ir::Type, Vec<usize>>>,
}

impl<'f, 't> Input<'f, 't> {
    pub fn new(context: &'f Context<'t>, vocabulary: &'f Vocabulary<'t>, function: &'f ir::Function) -> Self {
        let (module, target) = (context.module, context.target);
        let mut uses = SecondaryMap::with_capacity(function.instructions.len());
        uses.resize(function.instructions.len());
        let operands = function.placed_instructions().flat_map(|(_, placed)| &function[placed].operands);
        operands.filter_map(|operand| operand.as_instruction()).for_each(|used| uses[used] += 1);
        Input {
            context,
            vocabulary,
            operations: &vocabulary.operations,
            module,
            pools: &module.pools,
            layout: context.layout,
            target,
            function,
            address: target.machine().address(),
            uses,
            prefers_size: module.prefers_size(function),
            wide_phis: WidePhis::new(function),
            float_vectors: FloatVectors::default(),
            allows_tail_calls: OnceCell::new(),
            calls_setjmp: OnceCell::new(),
            field_positions: RefCell::default(),
        }
    }

    /// The `getelementptr` that gives the address of a load or a store.
    pub(crate) fn indexed_address(&self, access: &ir::InstructionData) -> Option<ir::Instruction> {
        let (ir::Kind::Load(_) | ir::Kind::Store(_)) = access.kind else { return None };
        let pointer = access.operands.last()?.as_instruction()?;
        matches!(self.function[pointer].kind, ir::Kind::GetElementPtr { .. }).then_some(pointer)
    }

    /// The type that a load or a store moves, if rules have it.
    pub(crate) fn accessed_type(&self, access: &ir::InstructionData) -> Option<Type> {
        let is_store = matches!(access.kind, ir::Kind::Store(_));
        self.reader().ty(if is_store { self.type_of(access.operands[0]) } else { access.ty })
    }

    pub(crate) fn called_assembly(&self, data: &ir::InstructionData) -> Option<&'t ir::InlineAssembly> {
        match &self.pools[data.callee()?.as_constant()?].kind {
            ConstantKind::InlineAssembly(assembly) => Some(assembly),
            _ => None,
        }
    }

    /// The longest block of memory that is copied or filled without a call.
    pub(crate) fn inline_memory_limit(&self) -> u32 {
        let most = if self.prefers_size { FEW_WORDS * self.vocabulary.word.bytes() } else { u32::MAX };
        self.target.inline_memory_limit.min(most)
    }

    /// Whether the target keeps the sign of a narrow integer extended.
    pub(crate) fn stays_signed(&self, bits: u32) -> bool {
        self.target.convention.sign_extended.contains(&Type::int(bits))
    }

    pub(crate) fn returns_twice(&self, callee: ir::Value, call: &ir::CallData) -> bool {
        let header = self.module.as_global(callee).and_then(|global| self.module.globals[global].as_function());
        let sets = header.map(|header| header.attributes.function).into_iter().chain([call.attributes.function]);
        sets.flat_map(|set| &self.pools[set]).any(|each| each.name == self.vocabulary.attributes.returns_twice)
    }

    pub(crate) fn called_intrinsic(&self, data: &ir::InstructionData) -> Option<Intrinsic<'t>> {
        match self.pools[data.callee()?.as_constant()?].kind {
            ConstantKind::Global(global) => self.vocabulary.intrinsics[global],
            ConstantKind::Intrinsic(name) => {
                Intrinsic::named(&self.pools[name], &self.target.rules.library, self.operations)
            }
            _ => None,
        }
    }

    /// The value of an integer constant, as unsigned.
    pub(crate) fn literal(&self, value: ir::Value) -> Option<u64> {
        self.pools.as_u64(value.as_constant()?)
    }

    pub(crate) fn unsupported_intrinsic<T>(&self, data: &ir::InstructionData) -> Result<T> {
        let name = String::from_utf8_lossy(self.module.callee_name(data).unwrap_or_default());
        unsupported(format!("the intrinsic `{name}`"))
    }

    pub(crate) fn calls_setjmp(&self) -> bool {
        let returns_twice = |(_, placed): (ir::Block, ir::Instruction)| {
            let data = &self.function[placed];
            data.kind.as_call().is_some_and(|call| self.returns_twice(data.operands[0], &self.pools[call]))
                || matches!(self.called_intrinsic(data), Some(Intrinsic::Registers("eh.sjlj.setjmp")))
        };
        *self.calls_setjmp.get_or_init(|| self.function.placed_instructions().any(returns_twice))
    }

    /// A function that is not optimised keeps its place in backtraces.
    pub(crate) fn allows_tail_calls(&self) -> bool {
        *self
            .allows_tail_calls
            .get_or_init(|| !self.is_set("disable-tail-calls") && self.module.is_optimisable(self.function))
    }

    /// Whether the function has a quoted attribute with the value `true`.
    pub(crate) fn is_set(&self, attribute: &str) -> bool {
        self.setting(attribute) == Some(b"true")
    }

    pub(crate) fn header(&self) -> Option<&'t ir::FunctionHeader> {
        self.module.globals[self.function.global].as_function()
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.header().is_some_and(|header| self.pools.has_attribute(header.attributes.function, name))
    }

    /// The value of an attribute of the function that is a string.
    pub(crate) fn setting(&self, name: &str) -> Option<&'t [u8]> {
        self.pools.string_attribute(self.header()?.attributes.function, name)
    }

    /// Likewise, where the string holds a number.
    pub(crate) fn numeric_setting(&self, name: &str) -> Result<Option<u32>> {
        let parse = |text: &[u8]| match String::from_utf8_lossy(text).parse() {
            Ok(number) => Ok(number),
            Err(_) => unsupported(format!("a `{name}` that is not a number of 32 bits")),
        };
        self.setting(name).map(parse).transpose()
    }

    pub(crate) fn type_of(&self, value: ir::Value) -> ir::Type {
        self.function.value_type(self.pools, value)
    }

    pub(crate) fn is_undefined(&self, value: ir::Value) -> bool {
        let kind = value.as_constant().map(|constant| &self.pools[constant].kind);
        matches!(kind, Some(ConstantKind::Undef | ConstantKind::Poison))
    }

    pub(crate) fn reader(&self) -> Reader<'f> {
        Reader { rules: &self.target.rules, module: self.module, function: self.function }
    }
}
