//! Calling conventions as data: pools of registers, and ordered clauses that share them out among arguments.

mod assign;

pub use assign::{Assigner, Assignment, Demand, Item};

use rulec_dsl::{Machine, Register, Type};
use serde::Deserialize;
use std::collections::BTreeMap;

/// The most that LLVM lets an argument ask for.
const MOST_ALIGNMENT: u32 = 1 << 14;

/// The `[convention]` section of a target's description. It is usable once [`Convention::resolve`] has run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Convention {
    /// Stack arguments take a multiple of this many bytes.
    pub stack_slot: u32,
    /// No argument is aligned to more bytes than this.
    pub maximum_alignment: u32,
    /// The sizes in bytes of the vectors that travel whole, smallest first. With none, each lane is an argument.
    #[serde(default)]
    pub vector_sizes: Vec<u32>,
    /// The most floats or vectors of one size that make a homogeneous aggregate.
    #[serde(default)]
    pub homogeneous_members: u32,
    #[serde(default)]
    pub by_reference: ByReference,
    /// Bytes below the stack arguments that every caller provides, and in which a callee may have its home.
    #[serde(default)]
    pub reserved_stack: u32,
    /// The narrow integers whose sign is kept extended from one block to the next.
    #[serde(default, rename = "sign-extended")]
    sign_extended_names: Vec<String>,
    #[serde(skip)]
    pub sign_extended: Vec<Type>,
    /// Likewise those that have zeros above them.
    #[serde(default, rename = "zero-extended")]
    zero_extended_names: Vec<String>,
    #[serde(skip)]
    pub zero_extended: Vec<Type>,
    /// Other compilers do not fill the whole register of a `zeroext` or `signext` value, so its receiver relies on nothing.
    #[serde(default)]
    pub partial_extension: bool,
    /// A short vector keeps the width of its lanes, and leaves the rest of its register unused.
    #[serde(default)]
    pub padded_vectors: bool,
    /// A short vector of one lane travels as a padded vector, and not as a scalar.
    #[serde(default)]
    pub single_lane_vectors: bool,
    /// With any of these entries of `target-features`, longer vectors travel in registers that the target lacks.
    #[serde(default)]
    pub longer_vectors_with: Vec<String>,
    /// How many results of 80-bit floats travel through `send_extended` and `receive_extended`. Without any, that type has
    /// no convention.
    #[serde(default)]
    pub extended_results: u32,
    /// How many slots of its pool a `float` or `double` result may lie in. Further ones are returned as 80-bit floats.
    pub float_results: Option<u32>,
    pub variadic_count: Option<VariadicCount>,
    /// The register in which a function gives back the address that it was given for its result.
    #[serde(rename = "result-address-register")]
    result_address_name: Option<String>,
    #[serde(skip)]
    pub result_address: Option<Register>,
    /// A float in a wider register for floats has ones above it.
    #[serde(default)]
    pub boxed_floats: bool,
    /// A sequentially consistent load has a fence before it too, for other compilers' stores that have none after them.
    #[serde(default)]
    pub fence_before_loads: bool,
    /// The values that a module must give to these flags, if it has them. Others stand for other conventions.
    #[serde(default)]
    pub module_flags: BTreeMap<String, String>,
    /// The fields of a `va_list`.
    #[serde(default = "pointer_list", rename = "variadic-list")]
    pub list: Vec<ListField>,
    pub pools: Vec<Pool>,
    /// The first is the convention of C.
    variants: Vec<Variant>,
}

/// A register that tells a variadic callee how many registers of a pool hold arguments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariadicCount {
    #[serde(rename = "register")]
    register_name: String,
    #[serde(rename = "pool")]
    pool_name: String,
    #[serde(skip)]
    pub place: Option<(Register, usize)>,
}

/// The arguments in whose place the address of a copy travels.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ByReference {
    /// In bytes.
    integers_above: Option<u32>,
    /// Every `byval` argument.
    pub memory: bool,
}

/// Registers that are handed out in order, in slots of equal size. A register may hold several slots.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pool {
    name: String,
    #[serde(rename = "registers")]
    register_names: Vec<String>,
    #[serde(skip)]
    pub registers: Vec<Register>,
    /// In bytes.
    pub slot: u32,
    #[serde(default = "one")]
    pub slots_per_register: u32,
    /// A slot that alignment skipped may go to a later argument.
    #[serde(default)]
    back_fill: bool,
    /// A callee may store these registers directly below its stack arguments, and read both as one block of memory.
    /// The home of each further pool lies below the one before.
    #[serde(default)]
    pub home: bool,
    /// From the first stack argument.
    #[serde(skip)]
    pub home_end: i32,
    /// A variadic callee stores these registers in a *save area* among its locals, after those of the pools before.
    #[serde(default)]
    pub saved: bool,
    /// From the start of the save area.
    #[serde(skip)]
    pub save_offset: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListField {
    pub holds: Holds,
    /// By default, those of a pointer.
    pub bytes: Option<u32>,
    /// By default, the first that has a home or is saved.
    #[serde(rename = "pool")]
    pool_name: Option<String>,
    #[serde(skip)]
    pub pool: Option<usize>,
}

/// What `va_start` puts in a field.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holds {
    /// The address of the first unnamed argument, at home or on the stack.
    Next,
    /// The address of the first unnamed argument on the stack.
    Stack,
    HomeEnd,
    /// From the end of the home to its first unnamed argument.
    HomeOffset,
    SaveArea,
    /// From the start of the save area to the pool's first unnamed argument.
    SaveOffset,
    Zero,
}

fn pointer_list() -> Vec<ListField> {
    vec![ListField { holds: Holds::Next, bytes: None, pool_name: None, pool: None }]
}

fn one() -> u32 {
    1
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Variant {
    /// The calling conventions of the IR that mean this variant.
    #[serde(default)]
    names: Vec<String>,
    /// Library routines whose names start with one of these use this variant.
    #[serde(default)]
    routine_prefixes: Vec<String>,
    /// Every variadic function uses this variant.
    #[serde(default)]
    variadic: bool,
    pub arguments: Vec<Clause>,
    /// A result that does not fit in registers is returned through a hidden first argument.
    pub results: Vec<Clause>,
}

/// Offers the slots of a pool to the items that it matches. An item that no clause takes goes on the stack.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Clause {
    /// With none, every kind matches.
    #[serde(default)]
    kinds: Vec<ItemKind>,
    /// Matches only the declared parameters, or only the arguments beyond them.
    named: Option<bool>,
    #[serde(rename = "pool")]
    pool_name: String,
    #[serde(skip)]
    pub pool: usize,
    #[serde(default)]
    align: SlotAlignment,
    #[serde(default)]
    split: Split,
    #[serde(default)]
    pub overflow: Overflow,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemKind {
    /// Also a pointer, and a float that is wider than any register for floats.
    Integer,
    Float,
    Vector,
    Homogeneous,
    IntegerArray,
    /// A `byval` argument.
    Memory,
    /// An `sret` argument, or the hidden one for a result that registers cannot hold.
    ResultAddress,
    /// An 80-bit float.
    Extended,
}

/// What the position of an item's first slot is a multiple of.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SlotAlignment {
    #[default]
    Slot,
    /// The item's alignment in memory.
    Item,
    /// The size of one member.
    Member,
}

/// When an item may start in the pool's last slots and continue on the stack.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Split {
    #[default]
    Never,
    Always,
    IfStackEmpty,
}

/// What becomes of an item that does not fit.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Overflow {
    /// It goes on the stack, and the pool serves no later item.
    #[default]
    Close,
    NextClause,
}

impl Pool {
    pub fn slots(&self) -> u32 {
        self.registers.len() as u32 * self.slots_per_register
    }

    /// Where a callee stores a slot, as an offset from its first stack argument.
    pub fn home_offset(&self, slot: u32) -> i32 {
        self.home_end - ((self.slots() - slot) * self.slot) as i32
    }
}

impl Convention {
    /// Where a C function finds its only argument, if that is an address. Addresses live in `bank`.
    pub fn first_address(&self, bank: u8) -> Option<Register> {
        let clauses = self.variants.first()?.arguments.iter();
        let mut pools = clauses.filter(|clause| clause.kinds.is_empty() || clause.kinds.contains(&ItemKind::Integer));
        pools.find_map(|clause| self.pools[clause.pool].registers.first().copied().filter(|first| first.bank == bank))
    }

    /// Looks up the names of registers and pools, and checks the numbers.
    pub fn resolve(&mut self, machine: &Machine, has_link: bool) -> Result<(), String> {
        let pool_sizes = self.pools.iter().flat_map(|pool| [pool.slot, pool.slots_per_register]);
        let pool_sizes = pool_sizes.chain(self.list.iter().filter_map(|field| field.bytes));
        let mut sizes = pool_sizes.chain([self.stack_slot]).chain(self.vector_sizes.clone());
        if let Some(size) = sizes.find(|&size| !size.is_power_of_two() || size > 256) {
            return Err(format!("the convention has the size {size}, which is not a power of two up to 256"));
        }
        if !self.maximum_alignment.is_power_of_two() || self.maximum_alignment > MOST_ALIGNMENT {
            return Err(format!("`maximum-alignment` must be a power of two up to {MOST_ALIGNMENT}"));
        }
        if self.variants.is_empty() {
            return Err("the convention has no variant".into());
        }
        if !self.reserved_stack.is_multiple_of(self.maximum_alignment) || self.reserved_stack > 4096 {
            return Err("`reserved-stack` must be a multiple of `maximum-alignment`, up to 4096".into());
        }
        if self.is_referenced(machine.address_bits) {
            return Err("`integers-above` must be at least the size of a pointer".into());
        }
        self.vector_sizes.sort_unstable();
        let narrow = |name: &String| {
            let integer = Type::from_name(name).filter(|ty| *ty == Type::int(ty.bits) && ty.bits < machine.word().bits);
            integer.ok_or_else(|| format!("`{name}` is not an integer that a register extends"))
        };
        self.sign_extended = self.sign_extended_names.iter().map(narrow).collect::<Result<_, _>>()?;
        self.zero_extended = self.zero_extended_names.iter().map(narrow).collect::<Result<_, _>>()?;
        self.result_address = self.result_address_name.as_ref().map(|name| register(machine, name)).transpose()?;
        self.resolve_pools(machine)?;
        let is_beyond = |pool: &&Pool| pool.home && pool.home_offset(0).unsigned_abs() > self.reserved_stack;
        if let Some(pool) = self.pools.iter().find(is_beyond).filter(|_| !has_link) {
            return Err(format!("the return address lies where the pool `{}` would have its home", pool.name));
        }
        let find = |name: &String| {
            let found = self.pools.iter().position(|pool| pool.name == *name);
            found.ok_or_else(|| format!("the convention has no pool `{name}`"))
        };
        for clause in self.variants.iter_mut().flat_map(|each| each.arguments.iter_mut().chain(&mut each.results)) {
            clause.pool = find(&clause.pool_name)?;
        }
        if let Some(count) = &mut self.variadic_count {
            count.place = Some((register(machine, &count.register_name)?, find(&count.pool_name)?));
        }
        for field in &mut self.list {
            let is_saved = matches!(field.holds, Holds::SaveArea | Holds::SaveOffset);
            let suits = |pool: &Pool| if is_saved { pool.saved } else { pool.home };
            let named = field.pool_name.as_ref().map(find).transpose()?;
            let lack = if is_saved { "is not `saved`" } else { "has no home" };
            if let Some(pool) = named.map(|pool| &self.pools[pool]).filter(|pool| !suits(pool)) {
                return Err(format!("`variadic-list` names the pool `{}`, which {lack}", pool.name));
            }
            field.pool = named.or(self.pools.iter().position(suits));
            if is_saved && field.pool.is_none() {
                return Err("`variadic-list` has a save area, but no pool is `saved`".into());
            }
        }
        Ok(())
    }

    /// The registers that carry arguments or results.
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.pools.iter().flat_map(|pool| pool.registers.iter().copied()).chain(self.counter().map(|own| own.0))
    }

    /// The register of the [`VariadicCount`], and its pool.
    pub fn counter(&self) -> Option<(Register, usize)> {
        self.variadic_count.as_ref()?.place
    }

    pub fn save_area_bytes(&self) -> u32 {
        self.pools.iter().rfind(|pool| pool.saved).map_or(0, |last| last.save_offset + last.slots() * last.slot)
    }

    /// Whether an integer of so many bits is passed by reference.
    pub fn is_referenced(&self, bits: u32) -> bool {
        self.by_reference.integers_above.is_some_and(|bytes| bits.div_ceil(8) > bytes)
    }

    fn resolve_pools(&mut self, machine: &Machine) -> Result<(), String> {
        let (mut home_end, mut saved) = (0, 0u32);
        for pool in &mut self.pools {
            pool.registers.clear();
            for name in &pool.register_names {
                pool.registers.extend(registers(machine, name)?);
            }
            if !(1..u64::BITS).contains(&pool.slots()) {
                return Err(format!("the pool `{}` must have between 1 and 63 slots", pool.name));
            }
            if pool.saved {
                pool.save_offset = saved.next_multiple_of(pool.slot);
                saved = pool.save_offset + pool.slots() * pool.slot;
            }
            if pool.home {
                pool.home_end = home_end;
                home_end = pool.home_offset(0) & -(self.maximum_alignment as i32);
            }
        }
        Ok(())
    }

    /// The variant for a convention of the IR, where `None` is that of C.
    pub fn variant(&self, name: Option<&[u8]>, variadic: bool) -> Option<&Variant> {
        let declared = match name {
            // These only permit another convention, and do not demand one.
            None | Some(b"ccc" | b"fastcc" | b"coldcc") => self.variants.first(),
            Some(name) => self.variants.iter().find(|variant| variant.names.iter().any(|own| own.as_bytes() == name)),
        }?;
        Some(self.variants.iter().find(|variant| variadic && variant.variadic).unwrap_or(declared))
    }

    /// Whether some library routines have a convention of their own, and nothing says if this is one of them.
    pub fn is_in_doubt(&self, routine: &str) -> bool {
        let mut prefixes = self.variants.iter().flat_map(|variant| &variant.routine_prefixes).peekable();
        prefixes.peek().is_some() && !prefixes.any(|prefix| routine.starts_with(prefix))
    }

    pub fn routine_variant(&self, routine: &str) -> &Variant {
        let claims = |variant: &&Variant| variant.routine_prefixes.iter().any(|prefix| routine.starts_with(prefix));
        self.variants.iter().find(claims).unwrap_or(&self.variants[0])
    }
}

fn register(machine: &Machine, name: &str) -> Result<Register, String> {
    if let &[register] = registers(machine, name)? {
        Ok(register)
    } else {
        Err(format!("`{name}` is not one register"))
    }
}

fn registers<'m>(machine: &'m Machine, name: &str) -> Result<&'m [Register], String> {
    let found = machine.registers.iter().find(|(known, _)| known == name);
    Ok(&found.ok_or_else(|| format!("the convention names no register `{name}`"))?.1)
}
