//! Small random functions that use memory, changes to them, and their text.
//!
//! Addresses have 16 bits, so that a pointer and an `i16` can be loaded from the same bytes.

use rulec_verify::random::Random;
use std::fmt::Write;

pub const HEADER: &str = "target datalayout = \"e-p:16:16\"
@global = global [4 x i8] zeroinitializer, align 2
declare i8 @callee(ptr)
";

/// Of `@global` and of the stack slot.
pub const OBJECT_BYTES: u16 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Byte,
    Word,
    Pointer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Number(u8),
    /// The arguments `%x`, `%p` and `%q`.
    X,
    P,
    Q,
    Global,
    Slot,
    Loaded(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Address {
    pub base: Operand,
    pub offset: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Load {
        name: usize,
        ty: Type,
        from: Address,
        align: u16,
    },
    /// What is left of a load whose value is taken to be known.
    Known {
        name: usize,
        ty: Type,
        value: Operand,
    },
    Store {
        ty: Type,
        value: Operand,
        to: Address,
        align: u16,
    },
    Copy {
        to: Address,
        from: Address,
        length: u16,
        may_overlap: bool,
    },
    Fill {
        to: Address,
        byte: u8,
        length: u16,
    },
    Call {
        name: usize,
        argument: Address,
    },
}

/// It runs only if the argument `%c` is as it wants. One that gives a value wants nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Statement {
    pub only_if: Option<bool>,
    pub action: Action,
}

#[derive(Clone, PartialEq)]
pub struct Program {
    pub statements: Vec<Statement>,
    pub result: Operand,
}

impl Type {
    pub fn bytes(self) -> u16 {
        if self == Type::Byte { 1 } else { 2 }
    }

    fn name(self) -> &'static str {
        ["i8", "i16", "ptr"][self as usize]
    }
}

impl Action {
    fn definition(self) -> Option<(usize, Type)> {
        match self {
            Action::Load { name, ty, .. } | Action::Known { name, ty, .. } => Some((name, ty)),
            Action::Call { name, .. } => Some((name, Type::Byte)),
            _ => None,
        }
    }

    fn operands(self) -> Vec<Operand> {
        match self {
            Action::Load { from: at, .. } | Action::Fill { to: at, .. } | Action::Call { argument: at, .. } => {
                vec![at.base]
            }
            Action::Known { value, .. } => vec![value],
            Action::Store { value, to, .. } => vec![value, to.base],
            Action::Copy { to, from, .. } => vec![to.base, from.base],
        }
    }
}

fn one_of<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len() as u32) as usize]
}

fn operand(random: &mut Random, earlier: &[Statement], ty: Type) -> Operand {
    let mut choices = match ty {
        Type::Byte => vec![Operand::Number(1), Operand::Number(2), Operand::X],
        Type::Word => vec![Operand::Number(1), Operand::Number(2)],
        Type::Pointer => vec![Operand::P, Operand::P, Operand::Q, Operand::Global, Operand::Slot],
    };
    let loaded = earlier.iter().filter_map(|it| it.action.definition()).filter(|(_, own)| *own == ty);
    choices.extend(loaded.flat_map(|(name, _)| [Operand::Loaded(name); 2]));
    one_of(random, &choices)
}

fn statement(random: &mut Random, earlier: &[Statement], name: usize) -> Statement {
    let ty = one_of(random, &[Type::Byte, Type::Byte, Type::Word, Type::Pointer]);
    let [to, from] = [(); 2]
        .map(|()| Address { base: operand(random, earlier, Type::Pointer), offset: one_of(random, &[0, 0, 1, 2]) });
    let (align, length) =
        (if to.offset % 2 == 0 && random.one_in(2) { ty.bytes() } else { 1 }, one_of(random, &[1, 2]));
    let action = match random.below(12) {
        0..4 => Action::Load { name, ty, from: to, align },
        4..9 => Action::Store { ty, value: operand(random, earlier, ty), to, align },
        9 => Action::Copy { to, from, length, may_overlap: random.one_in(2) },
        10 => Action::Fill { to, byte: 1, length },
        _ => Action::Call { name, argument: to },
    };
    Statement { only_if: (action.definition().is_none() && random.one_in(4)).then(|| random.one_in(2)), action }
}

impl Program {
    pub fn random(random: &mut Random) -> Program {
        let mut statements = Vec::new();
        for name in 0..3 + random.below(3) as usize {
            statements.push(statement(random, &statements, name));
        }
        Program { result: operand(random, &statements, Type::Byte), statements }
    }

    /// The program after a step that an optimiser might take, rightly or not.
    pub fn changed(&self, random: &mut Random) -> Program {
        loop {
            let (mut new, at) = (self.clone(), random.below(self.statements.len() as u32) as usize);
            let Statement { only_if, action } = self.statements[at];
            match (random.below(6), action) {
                (0 | 1, _) if at > 0 => new.statements.swap(at - 1, at),
                (2, _) => _ = new.statements.remove(at),
                (3 | 4, Action::Load { name, ty, .. }) => {
                    new.statements[at].action =
                        Action::Known { name, ty, value: operand(random, &self.statements[..at], ty) };
                }
                (3, _) if only_if.is_some() => new.statements[at].only_if = None,
                (4, Action::Copy { to, from, length, may_overlap }) => {
                    new.statements[at].action = Action::Copy { to, from, length, may_overlap: !may_overlap };
                }
                (4, Action::Store { ty, value, to, .. }) => {
                    new.statements[at].action = Action::Store { ty, value, to, align: 2 }
                }
                (5, _) => new.statements.insert(at, statement(random, &self.statements[..at], self.statements.len())),
                _ => {}
            }
            if new != *self && new.defines_before_use() {
                return new;
            }
        }
    }

    fn defines_before_use(&self) -> bool {
        let is_defined = |operand, end: usize| match operand {
            Operand::Loaded(name) => {
                self.statements[..end].iter().any(|it| it.action.definition().is_some_and(|it| it.0 == name))
            }
            _ => true,
        };
        let mut uses = self.statements.iter().enumerate();
        uses.all(|(at, it)| it.action.operands().into_iter().all(|operand| is_defined(operand, at)))
            && is_defined(self.result, self.statements.len())
    }

    pub fn text(&self, name: &str) -> String {
        let mut text = format!("define i8 @{name}(ptr noundef %p, ptr noundef %q, i8 %x, i1 noundef %c) {{\n");
        text += "  %slot = alloca i32, align 2\n  store i32 0, ptr %slot, align 2\n";
        for (at, Statement { only_if, action }) in self.statements.iter().enumerate() {
            let lines = action.text(at);
            _ = match only_if {
                None => writeln!(text, "{lines}"),
                Some(truth) => {
                    let [yes, no] = if *truth { ["then", "after"] } else { ["after", "then"] };
                    writeln!(
                        text,
                        "  br i1 %c, label %{yes}{at}, label %{no}{at}\nthen{at}:\n{lines}\n  br label %after{at}\nafter{at}:"
                    )
                }
            };
        }
        text + &format!("  ret i8 {}\n}}\n", self.result.text())
    }
}

impl Operand {
    fn text(self) -> String {
        match self {
            Operand::Number(number) => number.to_string(),
            Operand::X => "%x".to_owned(),
            Operand::P => "%p".to_owned(),
            Operand::Q => "%q".to_owned(),
            Operand::Global => "@global".to_owned(),
            Operand::Slot => "%slot".to_owned(),
            Operand::Loaded(name) => format!("%v{name}"),
        }
    }
}

impl Action {
    fn text(self, at: usize) -> String {
        let address = |name, it: Address| {
            format!("  %{name}{at} = getelementptr i8, ptr {}, i16 {}\n", it.base.text(), it.offset)
        };
        match self {
            Action::Load { name, ty, from, align } => {
                address("from", from) + &format!("  %v{name} = load {}, ptr %from{at}, align {align}", ty.name())
            }
            Action::Known { name, ty, value } => {
                format!("  %v{name} = bitcast {0} {1} to {0}", ty.name(), value.text())
            }
            Action::Store { ty, value, to, align } => {
                address("to", to) + &format!("  store {} {}, ptr %to{at}, align {align}", ty.name(), value.text())
            }
            Action::Copy { to, from, length, may_overlap } => {
                let name = if may_overlap { "memmove" } else { "memcpy" };
                let call =
                    format!("  call void @llvm.{name}.p0.p0.i16(ptr %to{at}, ptr %from{at}, i16 {length}, i1 false)");
                address("to", to) + &address("from", from) + &call
            }
            Action::Fill { to, byte, length } => {
                address("to", to)
                    + &format!("  call void @llvm.memset.p0.i16(ptr %to{at}, i8 {byte}, i16 {length}, i1 false)")
            }
            Action::Call { name, argument } => {
                address("to", argument) + &format!("  %v{name} = call i8 @callee(ptr %to{at})")
            }
        }
    }
}
