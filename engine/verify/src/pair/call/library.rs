//! The functions of the C library that have a meaning here, and the names of those that LLVM knows more about.

use crate::pair::execute::Execution;
use crate::pair::lane::{Lane, Lanes};
use crate::pair::memory::{Cell, Place, Storage, Version, Write};
use crate::pair::provenance::{self, by_leaf, is_one_that, numbered};
use crate::pair::refine::Fault;
use crate::pair::rights::Rights;
use crate::pair::setting::Side;
use crate::pair::table::Table;
use crate::pair::{Modelled, known, unmodelled};
use crate::solver::Term;
use rulec_dsl::Type;
use rulec_ir::InstructionData;
use std::collections::BTreeMap;

/// `memcmp` and `strlen` of more bytes than this are calls like any other.
const MAX_SCANNED_BYTES: u64 = 64;
/// The narrowest `int` that C allows.
const MIN_INT_BITS: u32 = 16;

/// Each may also end in `f`, `l`, `ll`, `64` or `_unlocked`.
const STANDARD: &str = "abs access acos acosh aligned_alloc asin asinh atan atan2 atanh atof atoi atol bcmp bcopy bzero cabs \
    calloc cbrt ceil chmod chown closedir copysign cos cosh erf exp exp10 exp2 expm1 fabs fclose fdim fdopen feof ferror \
    fflush ffs fgetc fgets fileno floor fls fma fmax fmin fmod fopen fprintf fputc fputs fread free frexp fscanf fseek \
    fstat ftell fwrite getc getchar getenv gets htonl htons hypot ilogb isascii isdigit labs ldexp llabs llrint llround \
    log log10 log1p log2 logb lrint lround lstat malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr \
    memset mkdir modf nan nearbyint nextafter ntohl ntohs open opendir perror posix_memalign pow pread printf putc \
    putchar puts pwrite qsort read readlink realloc realpath remainder remove remquo rename rewind rint rmdir round \
    roundeven scalbn scanf sin sincos sinh snprintf sprintf sqrt sscanf stat stpcpy stpncpy strcasecmp strcat strchr \
    strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen \
    strpbrk strrchr strspn strstr strtod strtof strtok strtol strtoul strxfrm tan tanh tgamma toascii trunc ungetc \
    unlink valloc vfprintf vprintf vsnprintf vsprintf wcslen write";

/// Whether a compiler may know what a function of this name does.
pub fn is_standard(name: &str) -> bool {
    let stems = ["", "f", "l", "ll", "64", "_unlocked"].map(|suffix| name.strip_suffix(suffix));
    let is_reserved = ["__", "_Znw", "_Zna", "_Zdl", "_Zda", "objc_"].iter().any(|prefix| name.starts_with(prefix));
    is_reserved || STANDARD.split_whitespace().any(|known| stems.contains(&Some(known)))
}

/// Whether it belongs to the OpenMP runtime, which a pass of ours knows too.
pub fn is_runtime(name: &str) -> bool {
    name.starts_with("omp_") || name.starts_with("__kmpc_")
}

impl<'t> Execution<'_, 't> {
    /// The result, if the call is one that has a meaning.
    pub(super) fn library_function(
        &mut self,
        data: &InstructionData,
        arguments: &[Lanes<'t>],
        rights: Rights,
    ) -> Modelled<Option<Lanes<'t>>> {
        let (module, width) = (self.module, self.setting.objects.width);
        let is_declared = super::declaration(module, data).is_some_and(|header| !header.is_definition);
        let is_plain = is_declared && !module.call_has_attribute(data, "nobuiltin") && rights.contains(Rights::RETURN);
        if !is_plain || self.setting.is_in_place() || known::disables_builtins(&module.pools, self.attributes.function)
        {
            return Ok(None);
        }
        let mut sets = super::lists(module, data).into_iter().flat_map(|list| &list.parameters);
        if sets.any(|set| known::has_unchecked_claim(&module.pools, *set)) {
            return Ok(None);
        }
        let (arguments, result) = (arguments.concat(), self.zeros(data.ty)?);
        let letter = |lane: &Lane| match lane.ty.kind {
            _ if lane.provenance.is_some() => 'p',
            rulec_dsl::Kind::Float => 'f',
            _ => 'i',
        };
        let signature: String = arguments.iter().map(letter).chain(['>']).chain(result.iter().map(letter)).collect();
        let are_words = |lanes: &[Lane]| lanes.iter().all(|lane| lane.ty.bits == width);
        let may = |needed| rights.contains(needed) && self.rights.contains(needed & (Rights::HIDDEN | Rights::FREE));
        let may_use_pointers = |needed| {
            let of = |index| Rights::of(&module.pools, super::lists(module, data).iter().map(|it| it.parameter(index)));
            may(needed) && (0..arguments.len()).all(|index| of(index).is_ok_and(|it| it.contains(needed)))
        };
        let lane = match (module.callee_name(data).unwrap_or_default(), signature.as_str()) {
            (name @ b"malloc", "i>p") | (name @ b"calloc", "ii>p") if are_words(&arguments) && may(Rights::HIDDEN) => {
                Some(self.allocate_on_heap(&arguments, name == b"calloc")?)
            }
            (b"free", "p>")
                if may_use_pointers(Rights::WRITE_ARGUMENT) && rights.contains(Rights::FREE | Rights::HIDDEN) =>
            {
                return self.free(arguments[0]).map(|()| Some(Vec::new()));
            }
            (name @ (b"memcmp" | b"bcmp"), "ppi>i")
                if result[0].ty.bits >= MIN_INT_BITS && may_use_pointers(Rights::READ_ARGUMENT) =>
            {
                self.compare_bytes(&arguments, result[0].ty, name == b"memcmp")?
            }
            (b"strlen", "p>i") if are_words(&result) && may_use_pointers(Rights::READ_ARGUMENT) => {
                self.string_length(arguments[0])?
            }
            (b"ffs" | b"ffsl" | b"ffsll", "i>i") => {
                let zeros = self.named("cttz", arguments[0].ty, &arguments)?;
                let position = zeros.bits().resize(result[0].ty.bits) + result[0].bits().like(1);
                Some(
                    Lane::integer(arguments[0].bits().is_zero().select(result[0].bits(), position))
                        .poisoned_if(zeros.poison),
                )
            }
            (b"fabs" | b"fabsf", "f>f") if arguments[0].ty == result[0].ty => {
                Some(self.named("fabs", result[0].ty, &arguments)?)
            }
            _ => None,
        };
        Ok(lane.map(|lane| vec![lane]))
    }

    /// The `n`th allocation of the source fails when that of the target does. If the target has none, it need not fail.
    fn allocate_on_heap(&mut self, factors: &[Lane<'t>], is_zeroed: bool) -> Modelled<Lane<'t>> {
        let (objects, terms, target) = (self.setting.objects, self.setting.terms, self.setting.objects.sides[1]);
        let factors = self.defined(factors.to_vec())?;
        let wide = factors.iter().fold(objects.word(1).resize(2 * objects.width), |product, factor| {
            product * factor.bits().resize(product.width())
        });
        let size = factors.iter().fold(objects.word(1), |product, factor| product * factor.bits());
        let is_too_large = !wide.slice(objects.width - 1, objects.width + 1).is_zero();
        let allocates =
            |side: &Side, data: &InstructionData| matches!(side.module.callee_name(data), Some(b"malloc" | b"calloc"));
        let earlier = self.locals.iter().filter(|local| local.storage == Storage::Heap).count();
        let is_unlucky = Table::Fails.at(terms, 1, &[terms.number(32, earlier as i64)])
            & terms.truth(known::instructions(target.function).any(|data| allocates(&target, data)));
        let has_several =
            |side: &Side| known::instructions(side.function).filter(|data| allocates(side, data)).count() > 1;
        if earlier > 0 || objects.sides.iter().any(has_several) {
            self.doubt(is_unlucky, "it matters which of several allocations fails", Fault::any);
        }
        let zeros = self.setting.history.add(Write::Uniform(Cell::of(Lane::integer(terms.number(8, 0)))));
        let contents = if is_zeroed { zeros } else { self.uninitialised() };
        let pointer = self.allocate_aligned(size, contents)?;
        Ok(Lane::zero(terms, (pointer.ty, true)).or_else(is_too_large | is_unlucky, pointer))
    }

    /// C promises only the alignment of the types that fit into an allocation. Most allocators give all the largest.
    fn allocate_aligned(&mut self, size: Term<'t>, contents: Version) -> Modelled<Lane<'t>> {
        let objects = self.setting.objects;
        let largest = if objects.width < 32 { 1 } else { u64::from(objects.width / 4).next_power_of_two() };
        let known = size.known().and_then(|size| size.to_u64());
        let pointer =
            self.allocate(Storage::Heap, size, 1 << known.unwrap_or(1).clamp(1, largest).ilog2(), contents)?;
        let is_aligned = |align: u64| (pointer.bits() & objects.word(align - 1)).is_zero();
        let aligns = (1..=largest.ilog2()).map(|power| 1 << power);
        let fits = size.terms().all(aligns.map(|align| size.below(objects.word(align)) | is_aligned(align)));
        self.facts.extend(provenance::number(pointer.object()).map(|object| (object, fits)));
        self.doubt(!is_aligned(largest), "it matters how a small allocation is aligned", Fault::any);
        Ok(pointer)
    }

    fn free(&mut self, pointer: Lane<'t>) -> Modelled<()> {
        let pointer = self.defined(vec![pointer])?[0];
        let (objects, terms, object) = (self.setting.objects, self.setting.terms, pointer.object());
        self.cut_off(pointer.is_from_integer(), "it frees a pointer that was made from an integer");
        let is_on_heap = by_leaf(object, |leaf| match provenance::number(leaf) {
            Some(known) => terms.truth(self.local(known).is_some_and(|local| local.storage == Storage::Heap)),
            None => Table::IsOnHeap.at(terms, 1, &[leaf]) & objects.is_writable(leaf),
        });
        let (frees, is_outside) = (!pointer.bits().is_zero(), provenance::is_outside(object));
        let is_start = pointer.bits().equals(objects.bounds(object)[0]);
        self.forbid(
            frees & !(is_on_heap & is_start & self.state.is_alive(object)),
            "the pointer is not the start of a live allocation",
        );
        let is_denied = terms.truth(!self.rights.contains(Rights::FREE)) | self.lacks(pointer, Rights::FREE);
        self.cut_off_unclear_access(pointer, Rights::WRITE);
        self.cut_off(frees & is_denied & self.may_be_new(pointer), "`nofree` lets it free what a callee has allocated");
        self.forbid(
            frees & is_outside & (is_denied | !self.may_access(pointer, Rights::WRITE)),
            "`nofree`, `memory` or the like forbids it",
        );
        if !self.rights.contains(Rights::HIDDEN) || self.has_exclusive_parameter() {
            return unmodelled("its attributes about memory may forbid `free`");
        }
        for local in provenance::locals(object) {
            let stays = !(frees & is_one_that(object, |it| it == local));
            self.state.slots.entry(local).and_modify(|slot| slot.is_alive = slot.is_alive & stays);
        }
        self.state.freed.extend((!is_outside.is(0)).then_some([object, self.reached & frees & is_outside]));
        Ok(())
    }

    /// A callee may free those of some local objects that are on the heap.
    pub(super) fn let_callee_free(&mut self, locals: &BTreeMap<u32, Term<'t>>) {
        let (terms, time) = (self.setting.terms, self.state.time);
        for (&local, when) in locals {
            if self.local(local).is_some_and(|local| local.storage == Storage::Heap) {
                let dies = *when & Table::Outcome.nth(u32::from(u16::MAX), terms, 1, &[time, numbered(terms, local)]);
                self.state.slots.entry(local).and_modify(|slot| slot.is_alive = slot.is_alive & !dies);
            }
        }
    }

    fn byte(&self, pointer: Lane<'t>, offset: u64) -> Cell<'t> {
        self.setting.history.read_any(&self.regions(pointer.object()), Place::of(pointer, 1).plus(offset), Type::int(8))
    }

    /// The result is any number of the right sign, or for `bcmp` any but zero if the bytes differ.
    fn compare_bytes(&mut self, arguments: &[Lane<'t>], ty: Type, has_sign: bool) -> Modelled<Option<Lane<'t>>> {
        let (terms, length) = (self.setting.terms, arguments[2]);
        let Some(count @ ..=MAX_SCANNED_BYTES) = length.bits().known().and_then(|bits| bits.to_u64()) else {
            return Ok(None);
        };
        self.require_defined(&[length])?;
        for pointer in arguments[..2].iter().filter(|_| count > 0) {
            self.validate(*pointer, self.setting.objects.word(count), 1, Rights::READ)?;
        }
        let (mut differs, mut is_less, mut poison) = (terms.truth(false), terms.truth(false), terms.truth(false));
        for offset in 0..count {
            let own = self.drawn_from(self.byte(arguments[0], offset))?;
            let other = self.drawn_from(self.byte(arguments[1], offset))?;
            poison = poison | !differs & (own.poison | other.poison);
            is_less = differs.select(is_less, own.bits().below(other.bits()));
            differs = differs | !own.bits().equals(other.bits());
        }
        let any = self.world.choose(ty.bits);
        let signed = if has_sign { is_less.concat(any.slice(0, ty.bits - 1)) } else { any };
        let result = differs.select(signed.is_zero().select(any.like(1), signed), any.like(0));
        Ok(Some(Lane::integer(result).poisoned_if(poison)))
    }

    /// `None` unless all bytes up to the end are known.
    fn string_length(&mut self, pointer: Lane<'t>) -> Modelled<Option<Lane<'t>>> {
        let known = |offset| {
            Some(self.byte(pointer, offset)).filter(|it| it.lane.poison.is(0) && it.blank.is(0))?.lane.bits().known()
        };
        let Some(length) = (0..=MAX_SCANNED_BYTES).map_while(known).position(|byte| byte.is_zero()) else {
            return Ok(None);
        };
        let objects = self.setting.objects;
        self.validate(pointer, objects.word(length as u64 + 1), 1, Rights::READ)?;
        Ok(Some(Lane::integer(objects.word(length as u64))))
    }
}
