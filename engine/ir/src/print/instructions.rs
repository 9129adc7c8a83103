//! Prints instructions.

use super::Printer;
use super::functions::Scope;
use super::locals::LocalNames;
use crate::{
    Access, Block, Call, Flags, Function, Indices, Instruction, InstructionData, Kind, Name, Ordering, POISON_LANE,
    Tail, Type, TypeKind, Value,
};

impl Printer<'_> {
    pub fn instruction(&mut self, function: &Function, names: &LocalNames, instruction: Instruction) {
        let (scope, data) = (Scope { function, names }, &function[instruction]);
        if data.ty != Type::VOID {
            self.local(names.instructions[instruction]).put(" = ");
        }
        if let Some(tail) = data.kind.as_call().and_then(|call| self.pools[call].tail) {
            self.put(tail.into()).put(" ");
        }
        self.opcode(data.kind, data.flags).operands(scope, data).trailing_immediates(data.kind, data.ty);
    }

    /// The opcode, and the keywords that come before any operand.
    pub fn opcode(&mut self, kind: Kind, flags: Flags) -> &mut Self {
        self.put(kind.keyword());
        let is_fast = flags.contains(Flags::FAST);
        self.put_if(is_fast, " fast");
        // LLVM prints `inbounds` and `nusw` before `nuw`.
        let first = flags & (Flags::INBOUNDS | Flags::NUSW);
        let rest = flags - first - if is_fast { Flags::FAST } else { Flags::empty() };
        for (name, _) in first.iter_names().chain(rest.iter_names()) {
            self.put(" ").output.extend(name.bytes().map(|letter| letter.to_ascii_lowercase()));
        }
        match kind {
            Kind::ICmp(predicate) => self.keyword(Some(predicate)),
            Kind::FCmp(predicate) => self.keyword(Some(predicate)),
            Kind::Alloca { in_alloca, swift_error, .. } => {
                self.put_if(in_alloca, " inalloca").put_if(swift_error, " swifterror")
            }
            Kind::Load(access) | Kind::Store(access) => {
                self.put_if(access.ordering.is_some(), " atomic").put_if(access.volatile, " volatile")
            }
            Kind::CmpXchg { access, weak, .. } => self.put_if(weak, " weak").put_if(access.volatile, " volatile"),
            Kind::AtomicRmw { operator, access } => self.put_if(access.volatile, " volatile").keyword(Some(operator)),
            _ => self,
        }
    }

    fn operands(&mut self, scope: Scope, data: &InstructionData) -> &mut Self {
        match (data.kind, &data.operands[..], &data.blocks[..]) {
            (Kind::Binary(_) | Kind::ICmp(_) | Kind::FCmp(_), &[left, right], _) => {
                self.put(" ").typed_value(scope, left).put(", ").value(scope, right)
            }
            (Kind::GetElementPtr { source }, operands, _) => {
                self.put(" ").ty(source).put(", ").typed_values(scope, operands)
            }
            (Kind::Load(_), operands, _) => self.put(" ").ty(data.ty).put(", ").typed_values(scope, operands),
            (Kind::Alloca { allocated, .. }, &[count], _) => {
                self.put(" ").ty(allocated);
                if count == self.pools.int(Type::I32, 1).into() {
                    self
                } else {
                    self.put(", ").typed_value(scope, count)
                }
            }
            (Kind::Phi, ..) => {
                self.put(" ").ty(data.ty).put(" ").separated(data.incoming(), |printer, (value, block)| {
                    printer.put("[ ").value(scope, value).put(", ").local(scope.names.blocks[block]).put(" ]")
                })
            }
            (Kind::Call(call), [_, ..], _) => self.call(scope, data, call),
            (Kind::Invoke(call), [_, ..], &[normal, unwind]) => self
                .call(scope, data, call)
                .put("\n          to ")
                .label(scope, normal)
                .put(" unwind ")
                .label(scope, unwind),
            (Kind::CallBr(call), [_, ..], [next, indirect @ ..]) => {
                self.call(scope, data, call).put("\n          to ").label(scope, *next);
                self.put(" [").labels(scope, indirect).put("]")
            }
            (Kind::Ret, [], _) => self.put(" void"),
            (Kind::Switch, &[value, ..], &[default, ..]) => {
                self.put(" ").typed_value(scope, value).put(", ").label(scope, default).put(" [");
                for (case, target) in data.incoming().skip(1) {
                    self.put("\n    ").typed_value(scope, case).put(", ").label(scope, target);
                }
                self.put("\n  ]")
            }
            (Kind::IndirectBr, operands, targets) => {
                self.put(" ").typed_values(scope, operands).put(", [").labels(scope, targets).put("]")
            }
            (Kind::LandingPad { cleanup }, clauses, _) => {
                self.put(" ").ty(data.ty).put_if(cleanup, "\n          cleanup").clauses(scope, clauses)
            }
            (Kind::CatchPad | Kind::CleanupPad, [parent, arguments @ ..], _) => {
                self.put(" within ").value(scope, *parent).put(" [").typed_values(scope, arguments).put("]")
            }
            (Kind::CatchSwitch { unwinds_to_caller }, &[parent], blocks @ [_, ..]) => {
                let (handlers, unwind) = blocks.split_at(blocks.len() - usize::from(!unwinds_to_caller));
                self.put(" within ")
                    .value(scope, parent)
                    .put(" [")
                    .labels(scope, handlers)
                    .put("]")
                    .unwind(scope, unwind)
            }
            (Kind::CatchRet, &[pad], blocks) => self.put(" from ").value(scope, pad).put(" to ").labels(scope, blocks),
            (Kind::CleanupRet, &[pad], blocks) => self.put(" from ").value(scope, pad).unwind(scope, blocks),
            (_, [], blocks) => self.put_if(!blocks.is_empty(), " ").labels(scope, blocks),
            (_, operands, blocks) => {
                self.put(" ").typed_values(scope, operands).put_if(!blocks.is_empty(), ", ").labels(scope, blocks)
            }
        }
    }

    /// What follows the operands of an instruction or expression whose result has type `ty`.
    pub fn trailing_immediates(&mut self, kind: Kind, ty: Type) -> &mut Self {
        let pools = self.pools;
        match kind {
            Kind::Cast(_) => self.put(" to ").ty(ty),
            Kind::VaArg => self.put(", ").ty(ty),
            Kind::ShuffleVector(mask) => self.put(", ").mask(mask, ty),
            Kind::ExtractValue(path) | Kind::InsertValue(path) => {
                self.put(", ").separated(pools[path].iter().copied(), Self::number)
            }
            Kind::Alloca { align, .. } => {
                self.alignment(", ", align).address_space(", ", pools.address_space(ty).unwrap_or(0), 0)
            }
            Kind::Load(access) | Kind::Store(access) | Kind::AtomicRmw { access, .. } => self.access(access, None),
            Kind::CmpXchg { access, failure, .. } => self.access(access, Some(failure)),
            Kind::Fence { ordering, scope } => self.scope(scope).keyword(Some(ordering)),
            _ => self,
        }
    }

    fn scope(&mut self, scope: Option<Name>) -> &mut Self {
        self.optional_string(" syncscope(", scope).put_if(scope.is_some(), ")")
    }

    fn access(&mut self, access: Access, failure: Option<Ordering>) -> &mut Self {
        self.scope(access.scope).keyword(access.ordering).keyword(failure).alignment(", ", access.align)
    }

    fn mask(&mut self, mask: Indices, result: Type) -> &mut Self {
        let lanes = &self.pools[mask];
        self.ty(self.pools.with_scalar_type(result, Type::I32));
        if lanes.iter().all(|&lane| lane == 0) {
            return self.put(" zeroinitializer");
        }
        if lanes.iter().all(|&lane| lane == POISON_LANE) {
            return self.put(" poison");
        }
        self.put(" <").separated(lanes, |printer, &lane| match lane {
            POISON_LANE => printer.put("i32 poison"),
            _ => printer.put("i32 ").number(lane),
        });
        self.put(">")
    }

    fn clauses(&mut self, scope: Scope, clauses: &[Value]) -> &mut Self {
        for &clause in clauses {
            let is_filter = matches!(self.pools[scope.function.value_type(self.pools, clause)], TypeKind::Array { .. });
            self.put("\n          ").put(if is_filter { "filter " } else { "catch " }).typed_value(scope, clause);
        }
        self
    }

    fn unwind(&mut self, scope: Scope, target: &[Block]) -> &mut Self {
        self.put(" unwind ").put_if(target.is_empty(), "to caller").labels(scope, target)
    }

    fn call(&mut self, scope: Scope, data: &InstructionData, call: Call) -> &mut Self {
        let (pools, module) = (self.pools, self.module());
        let (call, callee, arguments) = (&pools[call], data.operands[0], data.arguments(pools));
        let signature = pools.signature(call.function_type);
        let address_space = pools.address_space(scope.function.value_type(pools, callee)).unwrap_or(0);
        self.convention(call.convention).attributes(call.attributes.result);
        self.address_space(" ", address_space, module.layout.program_address_space());
        self.put(" ").ty(if signature.variadic { call.function_type } else { signature.result });
        self.put(" ").value(scope, callee).put("(");
        self.separated(arguments.iter().enumerate(), |printer, (index, &argument)| {
            printer.ty(scope.function.value_type(pools, argument)).attributes(call.attributes.parameter(index));
            printer.put(" ").value(scope, argument)
        });
        let forwards = call.tail == Some(Tail::MustTail)
            && pools.signature(module.globals[scope.function.global].value_type).variadic;
        self.close_parameters(forwards, arguments.len()).group(call.attributes.function);
        if call.bundles.is_empty() {
            return self;
        }
        let mut rest = &data.operands[1 + arguments.len()..];
        self.put(" [ ").separated(&call.bundles, |printer, bundle| {
            let own = rest.split_off(..bundle.operand_count as usize).unwrap_or_default();
            printer.string(bundle.tag).put("(").typed_values(scope, own).put(")")
        });
        self.put(" ]")
    }
}
