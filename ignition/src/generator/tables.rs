//! The constants and sites that operands refer to.

use hashbrown::HashMap;
use upshift_frontend::{Name, Span, Text};

use super::Generator;
use crate::bytecode::{
    CallSiteId, Constant, ConstantId, GlobalAccess, GlobalSite, GlobalSiteId, InnerFunction, ObjectLiteral,
    PropertyAccess, PropertySite, PropertySiteId, SiteName, Str,
};

/// A string that the generator has no copy of yet.
#[derive(Clone, Copy)]
pub(super) enum Word<'a> {
    Name(Name),
    Text(Text<'a>),
    /// ASCII.
    Static(&'static str),
}

impl From<Word<'_>> for Str {
    fn from(word: Word<'_>) -> Str {
        match word {
            Word::Name(name) => Str::Name(name),
            Word::Text(text) => text.into(),
            Word::Static(ascii) => Str::Static(ascii),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum SharedConstant<'a> {
    String(Text<'a>),
    NumberBits(u64),
    Intrinsic(Name),
}

#[derive(Default)]
pub(super) struct Tables<'a> {
    pub constants: Vec<Constant>,
    pub functions: Vec<InnerFunction>,
    pub literals: Vec<ObjectLiteral>,
    pub property_sites: Vec<PropertySite>,
    pub global_sites: Vec<GlobalSite>,
    pub call_sites: Vec<Span>,
    shared_constants: HashMap<SharedConstant<'a>, ConstantId>,
    shared_global_sites: HashMap<GlobalSite, GlobalSiteId>,
}

/// Appends `item`, and returns its index.
pub(super) fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

impl<'a> Generator<'a> {
    pub(super) fn text(&self, word: Word<'a>) -> Text<'a> {
        match word {
            Word::Name(name) => self.parsed.names.text(name),
            Word::Text(text) => text,
            Word::Static(ascii) => Text::Latin1(ascii.as_bytes()),
        }
    }

    /// The text at `span` if it is short enough to quote in a message, else `otherwise`.
    pub(super) fn quote(&self, span: Span, otherwise: &str) -> String {
        match span.range().len() {
            1..=60 => self.parsed.source.slice(span).to_string(),
            _ => otherwise.into(),
        }
    }

    pub(super) fn new_constant(&mut self, constant: Constant) -> ConstantId {
        ConstantId(append(&mut self.tables.constants, constant))
    }

    fn shared_constant(&mut self, key: SharedConstant<'a>, make: impl FnOnce() -> Constant) -> ConstantId {
        let Tables { constants, shared_constants, .. } = &mut self.tables;
        *shared_constants.entry(key).or_insert_with(|| ConstantId(append(constants, make())))
    }

    pub(super) fn string_constant(&mut self, word: Word<'a>) -> ConstantId {
        self.shared_constant(SharedConstant::String(self.text(word)), || Constant::String(word.into()))
    }

    pub(super) fn number_constant(&mut self, value: f64) -> ConstantId {
        self.shared_constant(SharedConstant::NumberBits(value.to_bits()), || Constant::Number(value))
    }

    pub(super) fn intrinsic_constant(&mut self, name: Name) -> ConstantId {
        self.shared_constant(SharedConstant::Intrinsic(name), || Constant::Intrinsic(name))
    }

    pub(super) fn message_constant(&mut self, message: &str) -> ConstantId {
        let units: Vec<u16> = message.encode_utf16().collect();
        self.new_constant(Constant::String(Text::Utf16(&units).into()))
    }

    pub(super) fn property_site(&mut self, name: Option<SiteName>, access: PropertyAccess) -> PropertySiteId {
        PropertySiteId(append(&mut self.tables.property_sites, PropertySite { name, access }))
    }

    pub(super) fn named_site(&mut self, name: Word<'a>, access: PropertyAccess) -> PropertySiteId {
        self.property_site(Some(SiteName::String(name.into())), access)
    }

    pub(super) fn keyed_site(&mut self, access: PropertyAccess) -> PropertySiteId {
        self.property_site(None, access)
    }

    pub(super) fn global_site(&mut self, name: Name, access: GlobalAccess) -> GlobalSiteId {
        let Tables { global_sites, shared_global_sites, .. } = &mut self.tables;
        let site = GlobalSite { name, access };
        *shared_global_sites.entry(site).or_insert_with(|| GlobalSiteId(append(global_sites, site)))
    }

    pub(super) fn call_site(&mut self, callee: Span) -> CallSiteId {
        CallSiteId(append(&mut self.tables.call_sites, callee))
    }

    /// A site for a call that the source does not spell.
    pub(super) fn implicit_call_site(&mut self) -> CallSiteId {
        self.call_site(Span::default())
    }
}
