//! Globals: variables, the headers of functions, aliases and ifuncs, with the properties that a linker sees.

use cranelift_entity::entity_impl;
use strum::{EnumString, IntoStaticStr};

use crate::{Align, Attachments, AttributeList, AttributeSet, Constant, Identifier, Name, Span, Type};

/// An index into [`Module::globals`](crate::Module::globals), which is in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Global(u32);
entity_impl!(Global, "global");

#[derive(Clone, Debug)]
pub struct GlobalData {
    /// [`Pools::symbol`](crate::Pools::symbol) gives its bytes.
    pub name: Identifier,
    pub kind: GlobalKind,
    /// The type of what is at the address: a function type for a function.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    /// Whether `dso_local` is written. [`GlobalData::is_dso_local`] adds the cases that imply it.
    pub dso_local: bool,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocalModel>,
    pub unnamed_address: Option<UnnamedAddress>,
    pub section: Option<Name>,
    pub partition: Option<Name>,
    /// The name of one of the module's comdats.
    pub comdat: Option<Name>,
    pub align: Option<Align>,
    /// Here `!dbg` is an attachment like any other.
    pub attachments: Attachments,
    /// Where the name is defined.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(FunctionHeader),
    Alias { target: Constant },
    IFunc { resolver: Constant },
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// `None` for a declaration.
    pub initializer: Option<Constant>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub code_model: Option<Name>,
    /// Keywords such as `no_sanitize_address`.
    pub sanitizer_keywords: Vec<Name>,
    pub attributes: AttributeSet,
}

/// What a caller can know of a function. Its body, if it has one, is a [`Function`](crate::Function).
#[derive(Clone, Debug, Default)]
pub struct FunctionHeader {
    pub is_definition: bool,
    /// The calling convention as it is written (`fastcc`, `cc 10`), or `None` for that of C.
    pub convention: Option<Name>,
    pub attributes: AttributeList,
    pub garbage_collector: Option<Name>,
    pub prefix: Option<Constant>,
    pub prologue: Option<Constant>,
    pub personality: Option<Constant>,
}

impl GlobalData {
    /// A global with external linkage and no other property.
    pub fn new(name: Identifier, value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_address: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Attachments::EMPTY,
            span: Span::default(),
        }
    }

    pub fn as_function(&self) -> Option<&FunctionHeader> {
        if let GlobalKind::Function(header) = &self.kind { Some(header) } else { None }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(header) => !header.is_definition,
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether the symbol resolves within the same linked image.
    pub fn is_dso_local(&self) -> bool {
        let is_hidden = self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak;
        self.dso_local || self.linkage.is_local() || is_hidden
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: Name,
    pub selection: ComdatSelection,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether other modules cannot name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum DllStorage {
    #[strum(serialize = "dllimport")]
    Import,
    #[strum(serialize = "dllexport")]
    Export,
}

/// A plain `thread_local` is general dynamic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ThreadLocalModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum UnnamedAddress {
    #[strum(serialize = "unnamed_addr")]
    Global,
    #[strum(serialize = "local_unnamed_addr")]
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ComdatSelection {
    Any,
    ExactMatch,
    Largest,
    NoDeduplicate,
    SameSize,
}
