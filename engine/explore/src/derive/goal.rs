//! What rules are looked for: patterns, each with the form that its value is wanted in.

use super::moves::{Move, Port};
use super::pattern::Pattern;
use super::{idiom, lift, price};
use rulec_dsl::{Declared, Evaluator, Form, Kind, Library, Opcode, Operation, Ordering, Type};

/// Examples of constants by themselves, from those that one instruction can make to those that none can.
const INTEGERS: [i128; 11] = [
    0,
    5,
    -5,
    0x1234,
    0x1234_0000,
    -0x1235,
    0x1234_5678,
    -0x1234_5678,
    0x1234_5678_9abc,
    0x1234 << 48 | 5,
    0x1234_5678_9abc_def1,
];
/// Zero, 1.5, a large round number and 0.1, by the width of the float.
const FLOATS: [(u32, [i128; 4]); 2] =
    [(32, [0, 0x3fc0_0000, 0x4b40_0000, 0x3dcc_cccd]), (64, [0, 0x3ff8 << 48, 0x4338 << 48, 0x3fb9_9999_9999_999a])];
/// An operation with more type parameters than this has too many instances.
const MAX_GENERICS: usize = 2;

#[derive(Clone)]
pub struct Goal<'a> {
    pub pattern: Pattern,
    pub form: Form,
    /// The move whose meaning it is, and the immediates for which that is so.
    pub origin: Option<(&'a Move, Vec<i128>)>,
}

/// A pattern in each form that a value of its type can be kept in.
pub fn in_own_forms(library: &Library, pattern: Pattern) -> Vec<Goal<'static>> {
    let (ty, home) = (pattern.ty(), library.machine.home(pattern.ty()));
    let forms = match home {
        Some(class) => vec![Form::Register(class)],
        None if ty == Type::VOID => vec![Form::Effect],
        None => price::forms(library)
            .into_iter()
            .filter(|form| ty == Type::BOOL && price::holds(library, *form, ty))
            .collect(),
    };
    forms.into_iter().map(|form| Goal { pattern: pattern.clone(), form, origin: None }).collect()
}

fn legal_types(library: &Library) -> Vec<Type> {
    library.machine.legal_types().map(|(ty, _)| ty).collect()
}

/// Each legal value in each operand that can hold it.
pub fn plain_operands(library: &Library) -> Vec<Goal<'static>> {
    let operands = library.operand_classes.keys().map(Form::Operand);
    let pairs = operands.flat_map(|form| legal_types(library).into_iter().map(move |ty| (form, ty)));
    let held = pairs.filter(|(form, ty)| price::holds(library, *form, *ty));
    held.map(|(form, ty)| Goal { pattern: Pattern::Input(0, ty), form, origin: None }).collect()
}

/// Constants of the scalars and vectors of one kind, in each form that holds them.
pub fn constants(library: &Library, wanted: impl Fn(Type) -> bool) -> Vec<Goal<'static>> {
    let mut goals = Vec::new();
    for ty in legal_types(library).into_iter().chain([Type::BOOL]).filter(|ty| wanted(*ty)) {
        let floats = FLOATS.iter().filter(|(bits, _)| *bits == ty.bits).flat_map(|(_, values)| *values);
        let values: Vec<i128> = if ty.kind == Kind::Float { floats.collect() } else { INTEGERS.to_vec() };
        for form in price::forms(library).into_iter().filter(|form| price::holds(library, *form, ty)) {
            let patterns = values.iter().map(|value| Pattern::Example(ty, *value as u128 & crate::tape::mask(ty.bits)));
            goals.extend(patterns.map(|pattern| Goal { pattern, form, origin: None }));
        }
    }
    goals
}

/// Some operations are only for IR as it is written, or always become others.
fn is_selected(name: &str) -> bool {
    let early = [
        "ptradd",
        "extractelement",
        "insertelement",
        "extractvalue",
        "insertvalue",
        "given",
        "ptrtoint",
        "inttoptr",
        "ucmp",
        "scmp",
    ];
    !(early.contains(&name) || name.starts_with("after_") || name.ends_with("_flushing"))
}

/// Whether the meaning of an operation says all that its lowering must do. That of a symbol's address does not
/// say which relocation reaches it.
fn is_derivable(operation: &Operation) -> bool {
    let has = |wanted: fn(Declared) -> bool| operation.operands.iter().any(|operand| wanted(operand.ty));
    let has_symbol = has(|ty| matches!(ty, Declared::Fixed(Type { kind: Kind::Symbol, .. })));
    let has_mask = has(|ty| matches!(ty, Declared::Fixed(Type::MASK)));
    let is_address = has_symbol && operation.result != Declared::Fixed(Type::VOID);
    !(is_address || has_mask) && operation.generics.len() <= MAX_GENERICS
}

/// Each operation that selection can meet, on inputs of legal types.
pub fn operations(library: &Library) -> Vec<Goal<'static>> {
    let types = [legal_types(library), vec![Type::BOOL]].concat();
    let mut goals = Vec::new();
    for (opcode, operation) in library.operations.iter().filter(|(_, own)| is_selected(&own.name) && is_derivable(own))
    {
        let mut lists = vec![Vec::new()];
        for kind in &operation.generics {
            let fitting = types.iter().filter(|ty| kind.is_none_or(|kind| kind == ty.kind));
            lists = fitting.flat_map(|ty| lists.iter().map(move |list| [&list[..], &[*ty]].concat())).collect();
        }
        // Logic on conditions is done in registers, so a condition is only compared for or extended.
        let converts = operation.generics.len() == 2 && operation.operands.len() == 1 && operation.lanewise;
        lists.retain(|list| {
            !list.contains(&Type::BOOL) || converts && list[0] == Type::BOOL && list[1].kind == Kind::Int
        });
        // The other accesses take a vector only as a group of registers.
        let is_plain = !operation.uses_memory || ["load", "store"].contains(&operation.name.as_str());
        lists.retain(|list| is_plain || list.iter().all(|ty| ty.lanes == 1));
        // An extension of a condition is a `zext` by the time that it is selected.
        lists.retain(|list| operation.name != "anyext" || !list.contains(&Type::BOOL) && list[0].lanes == 1);
        // A mask of one lane is left to the expansions.
        lists.retain(|list| !operation.name.ends_with("_mask") || list.iter().all(|ty| ty.lanes > 1));
        let patterns = lists.iter().flat_map(|list| instances(library, opcode, list));
        goals.extend(patterns.flat_map(|pattern| in_own_forms(library, pattern)));
    }
    goals
}

/// An operation with some types for its parameters, once for each member of its enums.
fn instances(library: &Library, opcode: Opcode, types: &[Type]) -> Vec<Pattern> {
    let operation = &library.operations[opcode];
    let lanes = if operation.lanewise { types.first().map_or(1, |ty| ty.lanes) } else { 1 };
    let resolve = |declared: Declared| match declared {
        Declared::Fixed(ty) if ty.lanes == 1 => Type { lanes, ..ty },
        Declared::Fixed(ty) => ty,
        Declared::Generic(index) => types[index],
        Declared::Enum(_) => Type::ATOM,
    };
    let (ty, operand_types) = (resolve(operation.result), operation.operands.iter().map(|operand| resolve(operand.ty)));
    let has_masks = operand_types.clone().any(|ty| ty.bits == 1 && ty.lanes > 1);
    let is_accepted = Evaluator::default().accepts(library, opcode, ty, operand_types).unwrap_or(false);
    if has_masks || !is_accepted || operation.lanewise && types.iter().any(|ty| ty.lanes != lanes) {
        return Vec::new();
    }
    let mut lists = vec![Vec::new()];
    for (number, operand) in operation.operands.iter().enumerate() {
        let choices = match (operand.ty, resolve(operand.ty)) {
            (Declared::Enum(members), _) => library.enums[members].iter().copied().map(Pattern::Member).collect(),
            // An alignment that suits any access, and a lane that any vector has.
            (_, ty) if operand.constant && ty.kind != Kind::Symbol => {
                let bytes = types.first().map_or(library.machine.word(), |ty| *ty).bytes();
                vec![Pattern::Example(
                    ty,
                    if operation.uses_memory { accessed_bytes(&operation.name, bytes).into() } else { 1 },
                )]
            }
            (_, ty) => vec![Pattern::Input(number, ty)],
        };
        lists = choices
            .iter()
            .flat_map(|choice| lists.iter().map(move |list| [&list[..], std::slice::from_ref(choice)].concat()))
            .collect();
    }
    lists.into_iter().map(|operands| Pattern::Apply { opcode, flags: 0, ty, operands }.renumbered()).collect()
}

/// The narrow accesses end in the number of their bits.
fn accessed_bytes(name: &str, whole: u32) -> u32 {
    name.trim_start_matches(char::is_alphabetic).parse::<u32>().map_or(whole, |bits| bits / 8)
}

/// The meanings of some moves, in the forms of their results. `idle` names the instructions that no rule uses.
pub fn meanings<'a>(library: &Library, moves: impl Iterator<Item = &'a Move>, idle: &[&str]) -> Vec<Goal<'a>> {
    let mut goals = Vec::new();
    // An access with a further result is for windows to use.
    let moves =
        moves.filter(|own| own.ordering == Ordering::Pure || own.template(library).is_some_and(|own| own.results < 2));
    for (own, numbers) in moves.flat_map(|own| lift::immediates(own).into_iter().map(move |numbers| (own, numbers))) {
        let Some((patterns, numbers)) = lift::lift(library, own, numbers) else { continue };
        // Where an instruction that has a use makes a choice, that is its answer to a special input such as a NaN.
        let chooses = |pattern: &Pattern| {
            pattern.nodes().iter().any(|node| node.as_named(library, "select").is_some())
                && !pattern.inputs().contains(&Type::BOOL)
        };
        for pattern in patterns
            .into_iter()
            .filter(|pattern| !chooses(pattern) || own.is_operand() || idle.contains(&own.name.as_str()))
        {
            let all = [vec![pattern.clone()], idiom::variations(library, &pattern)].concat();
            // A constant by itself is no shape.
            let opened =
                all.into_iter().map(|own| own.value().map_or(own.clone(), |value| Pattern::Example(own.ty(), value)));
            goals.extend(opened.map(|pattern| Goal {
                pattern,
                form: own.output,
                origin: Some((own, numbers.clone())),
            }));
        }
    }
    goals
}

/// The meanings of idle instructions with those of their operands inside. A load that differs from another only in its
/// address modes gains nothing on a plain address.
pub fn compositions<'a>(instructions: &[Goal<'a>], operands: &[Goal<'a>], idle: &[&str]) -> Vec<Goal<'a>> {
    let mut goals = Vec::new();
    for (outer, inner) in instructions.iter().flat_map(|outer| operands.iter().map(move |inner| (outer, inner))) {
        let Some(((own, numbers), (_, more))) = outer.origin.as_ref().zip(inner.origin.as_ref()) else { continue };
        if inner.pattern.size() == 0
            || !own.ports.contains(&Port::Held(inner.form))
            || !idle.contains(&own.name.as_str())
        {
            continue;
        }
        for (input, _) in outer.pattern.inputs().iter().enumerate().filter(|(_, ty)| **ty == inner.pattern.ty()) {
            let origin = Some((*own, [&numbers[..], more].concat()));
            goals.push(Goal { pattern: outer.pattern.substituted(input, &inner.pattern), form: outer.form, origin });
        }
    }
    goals
}
