//! The default `ident_t`, which tells the runtime that a call comes from no particular place in the source.

use rulec_ir::{
    Align, Constant, ConstantKind, GlobalData, GlobalKind, Identifier, Linkage, Module, Type, TypeKind, UnnamedAddress,
    Variable,
};

const TEXT: &[u8] = b";unknown;unknown;0;0;;\0";
/// The flag that marks a location as made by a C compiler.
const FROM_C: usize = 2;
const FIELDS: [Type; 5] = [Type::I32, Type::I32, Type::I32, Type::I32, Type::POINTER];

/// Its address. It is added to the module unless it is there.
pub fn default_ident(module: &mut Module) -> Constant {
    let pools = &module.pools;
    let text = pools.constant(pools.array_type(Type::I8, TEXT.len() as u64), ConstantKind::Bytes(TEXT.into()));
    let text = constant_global(module, text, 1);
    let ty = ident_type(module);
    let numbers = [0, FROM_C, 0, TEXT.len() - 1].map(|number| module.pools.int(Type::I32, number));
    let ident = module.pools.constant(ty, ConstantKind::Aggregate(numbers.into_iter().chain([text]).collect()));
    constant_global(module, ident, 8)
}

/// `%struct.ident_t`, or a struct without a name if the module means something else by that.
fn ident_type(module: &mut Module) -> Type {
    let pools = &module.pools;
    let name = Identifier::Named(pools.name("struct.ident_t"));
    let ty = pools.intern_type(TypeKind::Struct { name: Some(name), fields: FIELDS.into(), packed: false });
    let has_name = |other: &&Type| matches!(pools[**other], TypeKind::Struct { name: Some(own), .. } | TypeKind::Opaque(own) if own == name);
    match module.named_types.iter().find(has_name) {
        Some(&other) if other != ty => return pools.struct_type(&FIELDS),
        Some(_) => {}
        None => module.named_types.push(ty),
    }
    ty
}

fn constant_global(module: &mut Module, value: Constant, alignment: u64) -> Constant {
    let is_same = |data: &GlobalData| {
        let holds = |variable: &Variable| variable.is_constant && variable.initializer == Some(value);
        let is_ordinary = data.linkage.is_local() && data.address_space == 0 && data.thread_local.is_none();
        is_ordinary && data.as_variable().is_some_and(holds)
    };
    if let Some((existing, _)) = module.globals.iter().find(|(_, data)| is_same(data)) {
        return module.address_of(existing);
    }
    let following = |data: &GlobalData| if let Identifier::Numbered(number) = data.name { number + 1 } else { 0 };
    let name = Identifier::Numbered(module.globals.values().map(following).max().unwrap_or(0));
    let variable = Variable { initializer: Some(value), is_constant: true, ..Variable::default() };
    let global = module.globals.push(GlobalData {
        linkage: Linkage::Private,
        unnamed_address: Some(UnnamedAddress::Global),
        align: Align::from_bytes(alignment),
        ..GlobalData::new(name, module.pools[value].ty, GlobalKind::Variable(variable))
    });
    module.address_of(global)
}
