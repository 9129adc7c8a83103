//! One function's e-graph, and what is known about each of its classes.
//!
//! A class is merged with another only while it is new and has no users. So an id that a builder has been given stays
//! canonical, every node comes after its operands, and the e-graph never needs rebuilding.

use crate::facts::Facts;
use crate::firing::Notes;
use crate::memo::{Memo, SharedMemo};
use crate::node::Leaf;
use crate::pattern::{Features, Packed, node_features, value_features};
use crate::sieve::{Grade, Graded};
use crate::terms::Terms;
use crate::timeline::Timeline;
use crate::trace::Trace;
use crate::{Error, Node, Policy, RuleSet, Sort};
use egg::Id;
use rulec_dsl::{AccessKind, Bits, Evaluator, Form, Kind, Ordering, Register, Span, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::num::NonZeroU32;
use std::rc::Rc;

/// The most operations deep that a value made of constants may be, and still be computed again wherever it is used.
const MAX_REMATERIALISED_HEIGHT: u8 = 2;

pub(crate) const MAX_ALTERNATIVES: usize = 4;
/// Enough for most of the graphs that answer one question about the target.
const FEW_CLASSES: usize = 16;

/// What is known about a class.
pub(crate) struct Class {
    /// What users of this class get instead. The class itself, unless it was simplified, expanded or merged.
    pub replacement: Id,
    /// The position of the last skeleton value that the class depends on. On a path of dominators, later is larger.
    pub scope: u32,
    pub height: u8,
    pub ordering: Ordering,
    pub ty: Packed,
    pub grade: Grade,
    /// The first of its own forms that is computed once and kept.
    pub form: Option<Form>,
    /// Those of its node and its alternatives.
    pub features: Features,
    /// Apart, these two take less room than an `Option`.
    word: u64,
    has_word: bool,
    pub uses: u32,
    /// The complement of its [origin](Graph::origin), which takes half the room.
    origin: Option<NonZeroU32>,
    pub sort: Sort,
    /// It is a part of an instruction, so no value of the IR holds it.
    pub is_implicit: bool,
    /// Only a pattern whose root it is may look into it, as its operands may have no lowering of their own.
    pub is_sealed: bool,
    /// Its [context](crate::context) tells something about it.
    pub is_described: bool,
    /// Some node has it as an operand.
    pub has_users: bool,
    /// The classes of some pure nodes that have it as an operand, and that [are found](Graph::find_or_enter) here.
    users: [Option<NonZeroU32>; 2],
    /// One more than the position of its [alternatives](Graph::alternatives).
    alternatives: Option<NonZeroU32>,
}

// A function has several classes for each instruction, and touching their memory is slow, if only to drop them.
const _: () = assert!(size_of::<Class>() <= 80 && !std::mem::needs_drop::<Class>());

impl Class {
    /// A word that tells a constant from the others of its type. It is the value, if that is no wider.
    pub fn word(&self) -> Option<u64> {
        self.has_word.then_some(self.word)
    }

    pub fn graded(&self) -> Graded {
        Graded { ty: self.ty, grade: self.grade }
    }
}

/// Another node that may stand for a class.
pub(crate) struct Alternative {
    pub node: Id,
    /// It is equal to the class, and not merely a refinement of it.
    pub equal: bool,
    /// The inner operations that the class no longer needs if this is chosen.
    pub frees: SmallVec<[Id; 2]>,
}

pub struct Graph<'r> {
    pub rules: &'r RuleSet,
    pub subnormals: crate::Subnormals,
    /// Memory and the lanes of vectors are not in the order that rules take them to be in.
    pub is_big_endian: bool,
    /// Selection goes by size, and cost only breaks ties.
    pub prefers_size: bool,
    /// On IR as it is written, the rules of earlier layers are not used, since a lowering of this one wants the term.
    pub least_layer: usize,
    /// `None` if its terms are to be lowered.
    pub(crate) policy: Option<Policy>,
    /// What has happened to memory so far. It is kept only under a policy.
    pub(crate) timeline: Timeline,
    /// Some constant has lanes that differ.
    pub(crate) has_lanes: bool,
    /// The nodes whose expansions are being added, outermost first.
    pub(crate) expanding: Vec<Node>,
    /// For each class, the node that it was made from.
    nodes: Vec<Node>,
    classes: Vec<Class>,
    alternatives: Vec<SmallVec<[Alternative; 1]>>,
    terms: Terms,
    /// How many nodes have taken a position.
    position: u32,
    origin: Option<u32>,
    /// The shared forms and the grades of the first few types.
    types: SmallVec<[(Packed, Option<Form>, Grade); 12]>,
    constants: Vec<Value>,
    /// The classes of the constants. Most are bits that fit a word, which is far quicker to hash and to compare.
    numbers: FxHashMap<(Packed, u64), Id>,
    other_constants: FxHashMap<(Type, Value), Id>,
    pub(crate) facts: Facts,
    pub(crate) evaluator: RefCell<Evaluator>,
    pub(crate) memo: Rc<RefCell<Memo>>,
    error: RefCell<Option<Error>>,
    pub(crate) trace: Option<Box<Trace>>,
    pub(crate) notes: RefCell<Notes>,
}

impl<'r> Graph<'r> {
    /// A graph whose terms are lowered, or on a machine without registers only made fewer.
    pub fn new(rules: &'r RuleSet) -> Self {
        Graph::with_memo(rules, rules.lend_memo())
    }

    /// Graphs that are in use at the same time learn from each other only if they share a memo of their rules.
    pub fn with_memo(rules: &'r RuleSet, memo: SharedMemo) -> Self {
        Graph {
            rules,
            is_big_endian: false,
            prefers_size: false,
            least_layer: 0,
            policy: rules.library.machine.classes.is_empty().then_some(Policy::InstructionCount),
            timeline: Timeline::default(),
            has_lanes: false,
            expanding: Vec::new(),
            subnormals: Default::default(),
            nodes: Vec::with_capacity(FEW_CLASSES),
            classes: Vec::with_capacity(FEW_CLASSES),
            alternatives: Vec::new(),
            terms: Terms::default(),
            position: 0,
            origin: None,
            types: SmallVec::new(),
            constants: Vec::new(),
            numbers: FxHashMap::default(),
            other_constants: FxHashMap::default(),
            facts: Facts::default(),
            evaluator: RefCell::default(),
            memo: memo.0,
            error: RefCell::default(),
            trace: Trace::start(),
            notes: RefCell::default(),
        }
    }

    /// A graph for IR as it is written.
    pub fn written(rules: &'r RuleSet, policy: Policy) -> Self {
        Graph { policy: Some(policy), ..Graph::new(rules) }
    }

    /// Makes room for about so many classes.
    pub fn reserve(&mut self, classes: usize) {
        self.nodes.reserve(classes);
        self.classes.reserve(classes);
        self.constants.reserve(16 + classes / 12);
        self.numbers.reserve(16 + classes / 12);
    }

    /// A constant. In a vector it fills every lane, unless it is a tuple with a value for each.
    pub fn constant(&mut self, ty: Type, mut value: Value) -> Id {
        if let Value::Tuple(lanes) = &value {
            match lanes.iter().all(|lane| *lane == lanes[0]) {
                true => value = lanes[0].clone(),
                false => self.has_lanes = true,
            }
        }
        let next = Id::from(self.class_count());
        let known = match value {
            Value::Bits(ref bits)
                if bits.width() == ty.bits
                    && let Some(word) = bits.to_u64() =>
            {
                self.numbers.entry((ty.into(), word)).or_insert(next)
            }
            _ => self.other_constants.entry((ty, value.clone())).or_insert(next),
        };
        if *known != next {
            return *known;
        }
        let word = match &value {
            Value::Unknown { id, width } if ty.kind == Kind::Symbol && *width == ty.bits => Some((*id).into()),
            _ if ty.kind == Kind::Symbol => None,
            Value::Bits(bits) if bits.width() > u64::BITS => self.memo.borrow_mut().number(bits),
            Value::Bits(bits) => bits.to_u64(),
            Value::Atom(atom) => Some(atom.as_u32().into()),
            _ => None,
        };
        self.push(&Node::leaf(Leaf::Constant, ty, self.constants.len() as u32), None);
        let class = self.class_mut(next);
        class.features |= value_features(&value);
        (class.word, class.has_word) = (word.unwrap_or(0), word.is_some());
        self.constants.push(value);
        next
    }

    pub fn number(&mut self, ty: Type, number: i64) -> Id {
        self.constant(ty, Bits::from_signed(ty.bits, number).into())
    }

    /// A new value that the skeleton defines at this point, such as a parameter or the result of a call.
    pub fn opaque(&mut self, ty: Type) -> Id {
        self.intern(Node::leaf(Leaf::Opaque, ty, 0), Some(Ordering::Pure)).0
    }

    /// The same, for a value that may be no number.
    pub fn opaque_of_sort(&mut self, ty: Type, sort: Sort) -> Id {
        let id = self.opaque(ty);
        self.class_mut(id).sort = sort;
        id
    }

    /// Adds a node that no rule rewrites, and that no other is found equal to.
    pub fn add_verbatim(&mut self, node: Node) -> Id {
        self.intern(node, Some(Ordering::Pure)).0
    }

    /// Adds a part of an instruction, such as the scaling of an index. No rule rewrites it, but patterns see it.
    pub fn add_implicit(&mut self, mut node: Node) -> Id {
        node.identity = u32::MAX;
        let (id, _) = self.intern(node, None);
        (self.class_mut(id).is_implicit, self.class_mut(id).sort) = (true, self.sort_of(&node));
        id
    }

    /// The value of a register that is never allocated, and does not change.
    pub fn pinned(&mut self, ty: Type, register: Register) -> Id {
        self.intern(Node::leaf(Leaf::Pinned, ty, u32::from(register.bank) << 8 | u32::from(register.index)), None).0
    }

    /// Finds or adds a node, and says whether it is new. With an ordering it takes the next position, and always is.
    pub(crate) fn intern(&mut self, mut node: Node, ordering: Option<Ordering>) -> (Id, bool) {
        let next = Id::from(self.class_count());
        if ordering.is_some() {
            self.position += 1;
            node.identity = self.position;
        } else if let known = self.find_or_enter(node, next)
            && known != next
        {
            return (known, false);
        }
        self.push(&node, ordering);
        (next, true)
    }

    /// The class of a pure node, which is the `next` one unless it has one already.
    ///
    /// Most values have one or two users, so each class has room to note two. A node is looked for at its operands, and only
    /// if their rooms are all taken by others, among the [`Terms`]. For `neg(x)`, `not(x)` and `abs(x)`, `x` notes the first
    /// two, and only the third is hashed.
    fn find_or_enter(&mut self, node: Node, next: Id) -> Id {
        let mut vacant = None;
        for &operand in node.operands() {
            for (room, user) in self.class(operand).users.into_iter().enumerate() {
                match user.map(|user| Id::from(user.get() as usize)) {
                    Some(user) if *self.node(user) == node => return user,
                    Some(_) => {}
                    None => vacant = vacant.or(Some((operand, room))),
                }
            }
        }
        let Some((operand, room)) = vacant else { return self.terms.enter(node, next) };
        self.class_mut(operand).users[room] = NonZeroU32::new(usize::from(next) as u32);
        next
    }

    /// Makes the next class.
    fn push(&mut self, node: &Node, ordering: Option<Ordering>) {
        let (ty, mut scope, mut height) = (Packed::from(node.ty), 0, 0);
        for &operand in node.operands() {
            let operand = self.class_mut(operand);
            (scope, height) = (operand.scope.max(scope), operand.height.saturating_add(1).max(height));
            operand.has_users = true;
        }
        let (_, form, grade) = self.types.iter().find(|own| own.0 == ty).copied().unwrap_or_else(|| {
            let found = (ty, self.rules.shared_form(node.ty), Grade::of(node.ty));
            self.types.extend((self.types.len() < self.types.inline_size()).then_some(found));
            found
        });
        self.classes.push(Class {
            replacement: self.class_count().into(),
            scope: if ordering.is_some() { self.position } else { scope },
            height,
            ordering: ordering.unwrap_or(Ordering::Pure),
            ty,
            grade,
            form,
            features: node_features(node),
            word: 0,
            has_word: false,
            uses: 0,
            origin: self.origin.and_then(|origin| NonZeroU32::new(!origin)),
            sort: Sort::Number,
            is_implicit: false,
            is_sealed: false,
            is_described: false,
            has_users: false,
            users: [None; 2],
            alternatives: None,
        });
        self.nodes.push(*node);
    }

    /// Merges a new class that has no users into another.
    pub(crate) fn merge(&mut self, kept: Id, absorbed: Id) {
        self.terms.join([kept, absorbed].map(|id| *self.node(id)));
        self.class_mut(absorbed).replacement = kept;
    }

    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn class(&self, id: Id) -> &Class {
        &self.classes[usize::from(id)]
    }

    pub(crate) fn class_mut(&mut self, id: Id) -> &mut Class {
        &mut self.classes[usize::from(id)]
    }

    #[inline]
    pub(crate) fn alternatives(&self, id: Id) -> &[Alternative] {
        self.class(id).alternatives.map_or(&[], |number| &self.alternatives[number.get() as usize - 1])
    }

    /// Gives a class one more alternative, unless it has that one or enough.
    pub(crate) fn link(&mut self, id: Id, alternative: Alternative) {
        let known = self.alternatives(id);
        if known.len() == MAX_ALTERNATIVES || known.iter().any(|known| known.node == alternative.node) {
            return;
        }
        self.class_mut(id).features |= node_features(self.node(alternative.node));
        match self.class(id).alternatives {
            Some(number) => self.alternatives[number.get() as usize - 1].push(alternative),
            None => {
                self.alternatives.push([alternative].into());
                self.class_mut(id).alternatives = NonZeroU32::new(self.alternatives.len() as u32);
            }
        }
    }

    /// The node that a class was made from.
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id)]
    }

    pub fn ty(&self, id: Id) -> Type {
        self.node(id).ty
    }

    /// The value of a constant.
    pub fn value(&self, id: Id) -> Option<&Value> {
        let node = self.node(id);
        node.is(Leaf::Constant).then(|| &self.constants[node.identity as usize])
    }

    pub fn is_ordered(&self, id: Id) -> bool {
        self.class(id).ordering > Ordering::Pure
    }

    /// Whether an operation must happen even if its result is not used.
    pub fn has_effect(&self, id: Id) -> bool {
        self.class(id).ordering == Ordering::Writing || self.node(id).access != AccessKind::Plain
    }

    /// Whether a value is so near to a constant that computing it again is better than keeping it.
    pub fn is_rematerialisable(&self, id: Id) -> bool {
        self.class(id).scope == 0 && self.class(id).height <= MAX_REMATERIALISED_HEIGHT
    }

    /// Says how many users the input gives a value, for rules that test `single_use` while the graph is built.
    pub fn note_uses(&mut self, id: Id, uses: u32) {
        self.class_mut(id).uses = self.class(id).uses.saturating_add(uses);
    }

    /// Corrects that number.
    pub fn set_uses(&mut self, id: Id, uses: u32) {
        self.class_mut(id).uses = uses;
    }

    /// Says that something happens here which no access may move across, and that is not in the graph.
    pub fn barrier(&mut self) {
        self.timeline.barrier(self.origin);
    }

    /// Says where the nodes that are added from now on come from.
    pub fn set_origin(&mut self, origin: u32) {
        self.origin = Some(origin);
    }

    /// Says that they come from where a class does.
    pub(crate) fn continue_from(&mut self, id: Id) {
        self.origin = self.origin(id);
    }

    /// What [`Graph::set_origin`] said when a class was added.
    pub fn origin(&self, id: Id) -> Option<u32> {
        self.class(id).origin.map(|complement| !complement.get())
    }

    /// Keeps the first error. Rewriting goes on without the rule, so builders need no error paths.
    pub(crate) fn report(&self, id: Id, rule: Option<Span>, message: impl FnOnce() -> String) {
        let mut error = self.error.borrow_mut();
        error.get_or_insert_with(|| Error { message: message(), origin: self.origin(id), rule, unlowered: None });
    }

    pub(crate) fn report_unlowered(&self, id: Id) {
        if !self.has_failed() {
            let (message, unlowered) = (format!("no rule matches `{}`", self.describe(id, 2)), self.unlowered(id));
            self.error.replace(Some(Error {
                message,
                origin: self.origin(id),
                rule: None,
                unlowered: Some(unlowered.into()),
            }));
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.error.borrow().is_some()
    }

    /// The first error of all rewriting so far.
    pub fn status(&self) -> Result<(), Error> {
        self.error.borrow().clone().map_or(Ok(()), Err)
    }

    /// A class as a pattern would spell it, down to some depth.
    pub fn describe(&self, id: Id, depth: u32) -> String {
        let (node, library) = (self.node(id), &self.rules.library);
        match self.value(id) {
            Some(Value::Bits(bits)) if node.ty.kind == Kind::Int => bits.to_string(),
            Some(mask) if node.ty.kind == Kind::Mask => {
                let sources = crate::Dictionary::sources(mask, u16::MAX / 2).into_iter();
                format!("{:?}", sources.map(|source| source.map_or(-1, i64::from)).collect::<Vec<_>>())
            }
            Some(Value::Tuple(lanes)) if node.ty.kind == Kind::Int => {
                format!("<{}>", lanes.iter().flat_map(Value::bits).map(Bits::to_string).collect::<Vec<_>>().join(", "))
            }
            Some(Value::Atom(atom)) => library.atoms[*atom].clone(),
            Some(_) => format!("#_: {}", node.ty),
            None if node.is_leaf() || depth == 0 => format!("_: {}", node.ty),
            None => {
                let operands: Vec<String> =
                    node.operands().iter().map(|operand| self.describe(*operand, depth - 1)).collect();
                let suffix = if node.ty == Type::VOID { String::new() } else { format!(".{}", node.ty) };
                format!("{}{suffix}({})", library.operations[node.opcode].name, operands.join(", "))
            }
        }
    }
}
