//! Where objects lie, and what holds of all of them.
//!
//! The bounds of an object outside are looked up by its number, so there are as many objects as a run needs. A global
//! gets a number when it is first mentioned, and the two modules of a pair share it by name. What constrains the
//! bounds is kept apart as *facts*, since most proofs need none of them.

use super::lane::Lane;
use super::pointer::split_address;
use super::provenance::{self, ANY, FIRST_LOCAL, by_leaf, number, numbered};
use super::setting::Side;
use super::table::Table;
use super::{Modelled, known, unmodelled};
use crate::solver::{Term, Terms};
use rulec_ir::{Constant, ConstantKind, Global, GlobalKind, Linkage, Module, UnnamedAddress};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Time counts the calls that may write.
pub const TIME_BITS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Layout {
    size: u64,
    /// Whether the definition that the linker takes may be larger.
    may_be_larger: bool,
    align: u64,
    is_constant: bool,
    /// Whether no other global can share its address.
    is_unique: bool,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    /// The index of the side that first mentioned it, in whose module the rest is.
    pub side: usize,
    pub global: Global,
    layout: Layout,
    /// The initializer of a constant, if no other can take its place.
    pub contents: Option<Constant>,
}

pub struct Objects<'a, 't> {
    pub terms: &'t Terms,
    pub sides: [Side<'a>; 2],
    /// The width of an address.
    pub width: u32,
    /// Object `n` is at index `n - 1`.
    symbols: RefCell<Vec<Symbol>>,
    numbers: RefCell<FxHashMap<Vec<u8>, u32>>,
    /// The globals of the source's module and of the target's that are known to agree.
    alike: RefCell<FxHashSet<[Global; 2]>>,
    /// The start and the size of each local object.
    locals: RefCell<FxHashMap<u32, [Term<'t>; 2]>>,
}

fn symbol(module: &Module, side: usize, global: Global) -> Modelled<Symbol> {
    let (Module { pools, layout, .. }, data) = (module, &module.globals[global]);
    // With `local_unnamed_addr`, other modules may still rely on the address.
    let (is_unique, is_sole) = (data.unnamed_address != Some(UnnamedAddress::Global), !module.is_interposable(global));
    let is_plain = known::is_plain_global(pools, data) && data.linkage != Linkage::ExternWeak;
    let (layout, contents) = match &data.kind {
        GlobalKind::Function(_) if is_plain => {
            let align = data.align.map_or(1, |align| align.bytes());
            (Layout { size: 1, may_be_larger: false, align, is_constant: true, is_unique }, None)
        }
        GlobalKind::Variable(variable) if is_plain && !pools.is_scalable(data.value_type) => {
            let ty = Some(data.value_type).filter(|ty| pools.is_sized(*ty));
            let align = data.align.or(ty.map(|ty| layout.abi_align(pools, ty))).map_or(1, |align| align.bytes());
            let (size, is_constant) = (ty.map_or(0, |ty| layout.size(pools, ty)), variable.is_constant);
            let may_be_larger = data.is_declaration() || !is_sole;
            let contents = variable.initializer.filter(|_| is_constant && is_sole && !variable.externally_initialized);
            (Layout { size, may_be_larger, align, is_constant, is_unique }, contents)
        }
        _ => return unmodelled(format!("the model does not know where `{}` is", module.display_global(global))),
    };
    Ok(Symbol { side, global, layout, contents })
}

fn initializer(module: &Module, global: Global) -> Option<Constant> {
    module.globals[global].as_variable()?.initializer
}

/// The text of a global's initializer, and whether each thread has its own. No run depends on these, but a program does.
pub fn definition(module: &Module, global: Global) -> (Option<String>, bool) {
    let text = initializer(module, global).map(|initializer| module.display_constant(initializer));
    (text, module.globals[global].thread_local.is_some())
}

/// The globals that an initializer mentions, in an order that depends only on its text.
fn globals_in(module: &Module, contents: Option<Constant>) -> Vec<Global> {
    let (mut pending, mut globals) = (Vec::from_iter(contents), Vec::new());
    while let Some(constant) = pending.pop() {
        match &module.pools[constant].kind {
            ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                globals.push(*global);
            }
            ConstantKind::Aggregate(members) | ConstantKind::SignedPointer(members) => pending.extend(members),
            ConstantKind::Splat(member) => pending.push(*member),
            ConstantKind::Expression(expression) => pending.extend(&expression.operands),
            _ => {}
        }
    }
    globals
}

/// Whether two ranges of addresses, each from its start to its end, have no byte in common.
pub fn are_apart<'t>([start, end]: [Term<'t>; 2], [other_start, other_end]: [Term<'t>; 2]) -> Term<'t> {
    !(start.below(other_end) & other_start.below(end))
}

impl<'a, 't> Objects<'a, 't> {
    pub fn new(terms: &'t Terms, sides: [Side<'a>; 2]) -> Self {
        let (symbols, numbers, alike, locals) = Default::default();
        Objects { terms, sides, width: sides[0].module.layout.pointer_bits(0), symbols, numbers, alike, locals }
    }

    pub fn word(&self, number: u64) -> Term<'t> {
        self.terms.number(self.width, number as i64)
    }

    pub fn address_of(&self, side: usize, global: Global) -> Modelled<Lane<'t>> {
        let module = self.sides[side].module;
        let own = symbol(module, side, global)?;
        let name = module.pools.symbol(module.globals[global].name).into_owned();
        let object = *self.numbers.borrow_mut().entry(name).or_insert_with(|| {
            self.symbols.borrow_mut().push(own);
            self.symbols.borrow().len() as u32
        });
        let first = self.symbols.borrow()[object as usize - 1];
        if !std::ptr::eq(self.sides[first.side].module, module) {
            self.require_alike(if side == 0 { [global, first.global] } else { [first.global, global] })?;
        }
        if object >= FIRST_LOCAL / 2 {
            return unmodelled("it uses too many globals");
        }
        Ok(self.start_of(object))
    }

    /// The two modules must agree on a global, and on all that can be reached from it through initializers.
    fn require_alike(&self, globals: [Global; 2]) -> Modelled<()> {
        let (mut pending, mut seen) = (vec![globals], FxHashSet::default());
        while let Some(globals) = pending.pop() {
            if self.alike.borrow().contains(&globals) || !seen.insert(globals) {
                continue;
            }
            let [own, other] = [0, 1].map(|side| {
                let (module, global) = (self.sides[side].module, globals[side]);
                let Symbol { layout, contents, .. } = symbol(module, side, global)?;
                let signature = module.globals[global].as_function().map(|header| {
                    let convention = header.convention.map(|name| module.pools.text(name));
                    (convention, module.pools.display_type(module.globals[global].value_type))
                });
                Modelled::Ok((
                    (layout, contents.is_some(), definition(module, global), signature),
                    globals_in(module, initializer(module, global)),
                ))
            });
            let ((own, own_globals), (other, other_globals)) = (own?, other?);
            if own != other {
                let name = self.sides[1].module.display_global(globals[1]);
                return unmodelled(format!("the two modules differ in `{name}`"));
            }
            pending.extend(own_globals.into_iter().zip(other_globals).map(<[Global; 2]>::from));
        }
        self.alike.borrow_mut().extend(seen);
        Ok(())
    }

    /// A pointer to the first byte of a global or a local object.
    pub fn start_of(&self, object: u32) -> Lane<'t> {
        let object = numbered(self.terms, object);
        Lane { provenance: Some(provenance::of_object(object)), ..Lane::integer(self.bounds(object)[0]) }
    }

    pub fn symbol(&self, object: u32) -> Option<Symbol> {
        self.symbols.borrow().get((object as usize).checked_sub(1)?).copied()
    }

    /// The numbers of the globals that have been mentioned.
    pub fn globals(&self) -> impl Iterator<Item = u32> + use<> {
        1..=self.symbols.borrow().len() as u32
    }

    /// Gives a local object an unknown address.
    pub fn place(&self, object: u32, size: Term<'t>, align: u64) {
        let zeros = align.ilog2().min(self.width - 1);
        let high = Table::Placement.at(self.terms, self.width - zeros, &[numbered(self.terms, object)]);
        let start = if zeros == 0 { high } else { high.concat(self.terms.number(zeros, 0)) };
        self.locals.borrow_mut().insert(object, [start, size]);
    }

    /// The size of a global or a local object. A global may be larger.
    pub fn least_size(&self, object: u32) -> Option<Term<'t>> {
        let local = self.locals.borrow().get(&object).map(|[_, size]| *size);
        local.or_else(|| Some(self.word(self.symbol(object)?.layout.size)))
    }

    /// The first address of an object, and the one after its last.
    pub fn bounds(&self, object: Term<'t>) -> [Term<'t>; 2] {
        let of_leaf = |leaf: Term<'t>| match number(leaf) {
            Some(0 | ANY) => [self.word(0); 2],
            Some(local) if let Some(&[start, size]) = self.locals.borrow().get(&local) => [start, start + size],
            _ => [Table::Start, Table::End].map(|table| table.at(self.terms, self.width, &[leaf])),
        };
        [0, 1].map(|end| by_leaf(object, |leaf| of_leaf(leaf)[end]))
    }

    /// How far an address is from the start of a known object, if that is constant.
    pub fn known_offset(&self, object: Term<'t>, address: Term<'t>) -> Option<u64> {
        let (base, offset) = split_address(address);
        (number(object).is_some() && base == self.bounds(object)[0]).then(|| offset.known()?.to_u64())?
    }

    /// Whether so many bytes from a pointer lie within its object. The address after the object's end counts.
    pub fn covers(&self, pointer: Lane<'t>, bytes: Term<'t>) -> Term<'t> {
        let (address, object) = (pointer.bits(), pointer.object());
        let fits = || {
            let (size, bytes) = (self.least_size(number(object)?)?.known()?.to_u64()?, bytes.known()?.to_u64()?);
            Some(self.known_offset(object, address)?.checked_add(bytes)? <= size)
        };
        if fits() == Some(true) {
            return self.terms.truth(true);
        }
        let ([start, end], after) = (self.bounds(object), address + bytes);
        let is_within = !address.below(start) & !after.below(address) & !end.below(after);
        if pointer.is_from_integer().is(0) {
            return is_within;
        }
        let is_allocated = Table::IsAllocated.at(self.terms, 1, &[address, bytes]);
        is_within | pointer.is_from_integer() & !address.is_zero() & is_allocated
    }

    pub fn is_constant(&self, object: u32) -> bool {
        self.symbol(object).is_some_and(|symbol| symbol.layout.is_constant)
    }

    pub fn is_writable(&self, object: Term<'t>) -> Term<'t> {
        by_leaf(object, |leaf| match number(leaf) {
            Some(known) => self.terms.truth(!self.is_constant(known)),
            None => Table::IsWritable.at(self.terms, 1, &[leaf]),
        })
    }

    /// The objects outside that some lookups ask about.
    pub fn mentioned(&self, lookups: &[Term<'t>]) -> Vec<Term<'t>> {
        let tables = [Table::Start, Table::End, Table::Death, Table::IsWritable, Table::IsOnHeap];
        let about_objects = lookups.iter().filter(|lookup| tables.iter().any(|table| table.gives(**lookup)));
        let objects: BTreeSet<_> = about_objects.map(|lookup| lookup.operands()[0]).collect();
        objects.into_iter().collect()
    }

    /// What holds of some objects outside. None holds null or wraps around, or is half as large as the address space.
    pub fn facts(&self, objects: &[Term<'t>]) -> Vec<Term<'t>> {
        let (terms, mut facts) = (self.terms, Vec::new());
        for &object in objects {
            let [start, end] = [Table::Start, Table::End].map(|table| table.at(terms, self.width, &[object]));
            let is_sound = !start.is_zero() & !end.below(start) & !(end - start).sign();
            facts.push(object.is_zero().select(start.is_zero() & end.is_zero(), is_sound));
            for global in self.globals() {
                let (is_it, Some(Symbol { layout, .. })) =
                    (object.equals(object.like(global.into())), self.symbol(global))
                else {
                    continue;
                };
                let (size, least) = (end - start, self.word(layout.size));
                let has_size = if layout.may_be_larger { !size.below(least) } else { end.equals(start + least) };
                let is_aligned = (start & self.word(layout.align - 1)).is_zero();
                let is_writable = Table::IsWritable.at(terms, 1, &[object]).equals(terms.truth(!layout.is_constant));
                let stays = self.never_dies(object) & !Table::IsOnHeap.at(terms, 1, &[object]);
                facts.push(is_it.implies(has_size & is_aligned & is_writable & stays));
            }
        }
        let is_unique = |object| number(object).and_then(|it| self.symbol(it)).map(|it| it.layout.is_unique);
        let may_merge = self.globals().filter(|it| self.symbol(*it).is_some_and(|it| !it.layout.is_unique));
        let may_merge: Vec<_> = may_merge.map(|global| numbered(terms, global)).collect();
        for (first, second, are_apart) in self.separations(objects) {
            if [first, second].iter().any(|object| is_unique(*object) == Some(true)) {
                let is_excused = may_merge.iter().map(|global| first.equals(*global) | second.equals(*global));
                facts.push(are_apart | terms.any(is_excused));
            }
        }
        facts
    }

    fn never_dies(&self, object: Term<'t>) -> Term<'t> {
        (!Table::Death.at(self.terms, TIME_BITS, &[object])).is_zero()
    }

    /// For each two objects, that they are the same or lie apart. That need not hold, since an object may take the
    /// place of one that was freed, but a counterexample must not rest on an overlap.
    pub fn separations(&self, objects: &[Term<'t>]) -> Vec<(Term<'t>, Term<'t>, Term<'t>)> {
        let pairs =
            objects.iter().enumerate().flat_map(|(at, first)| objects[..at].iter().map(move |it| (*first, *it)));
        let apart = |first: Term<'t>, second| first.equals(second) | are_apart(self.bounds(first), self.bounds(second));
        pairs.map(|(first, second)| (first, second, apart(first, second))).collect()
    }
}
