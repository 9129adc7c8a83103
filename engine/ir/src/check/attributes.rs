//! Checks that attributes, and the attachments that describe a result, fit the types of their values.

use super::{Checked, Checker, require};
use crate::{Attribute, AttributeList, AttributeValue, ErrorKind, InstructionData, Kind, MetadataValue, Type};

impl Checker<'_> {
    /// Checks those of a function or of a call.
    pub fn attribute_list(self, attributes: &AttributeList, result: Type, parameters: &[Type]) -> Checked {
        let sets = attributes.parameters.iter().zip(parameters).chain([(&attributes.result, &result)]);
        for (&set, &ty) in sets {
            self.pools[set].iter().try_for_each(|&attribute| self.attribute(attribute, ty, result))?;
        }
        Ok(())
    }

    fn attribute(self, Attribute { name, value }: Attribute, ty: Type, result: Type) -> Checked {
        let pools = self.pools;
        let (fits, wanted) = match (&pools[name], value) {
            (_, AttributeValue::String(_)) => return Ok(()),
            (b"noundef", _) => (ty != Type::VOID, "of a type that has values"),
            (b"returned", _) => return self.same(ty, result, "a value with `returned`"),
            (b"signext" | b"zeroext" | b"allocalign", _) => (pools.int_width(ty).is_some(), "an integer"),
            (b"range", AttributeValue::Arguments(text)) => {
                let width = pools.text(text).split(' ').next().and_then(|word| word.strip_prefix('i')?.parse().ok());
                (width.is_some() && width == pools.int_width(pools.scalar_type(ty)), "an integer of the range's type")
            }
            (b"nofpclass", _) => (self.is_all_floats(ty), "floating point"),
            (b"align", _) => (self.address_space(ty).is_some(), "a pointer or a vector of pointers"),
            (name, AttributeValue::Type(pointee)) => {
                if name != b"elementtype" {
                    self.sized(pointee, "the type in an attribute")?;
                }
                (pools.address_space(ty).is_some(), "a pointer")
            }
            (name, _) if is_about_pointer(name) => (pools.address_space(ty).is_some(), "a pointer"),
            _ => return Ok(()),
        };
        if fits { Ok(()) } else { self.mismatch(ty, &format!("a value with `{}`", pools.text(name)), wanted) }
    }

    pub fn attachments(self, data: &InstructionData) -> Checked {
        let (pools, ty) = (self.pools, data.ty);
        for attachment in &pools[data.attachments] {
            let mut types = pools[attachment.node].values().map(|value| self.literal_type(value));
            let count = types.len();
            let (fits, wanted) = match &pools[attachment.kind] {
                b"range" => {
                    let is_opaque = matches!(data.kind, Kind::Load(_)) || data.kind.as_call().is_some();
                    require(is_opaque, ErrorKind::Type, "only a load or a call can have `!range`")?;
                    require(count > 0 && count % 2 == 0, ErrorKind::Type, "`!range` must hold pairs of integers")?;
                    (types.all(|own| own == Some(pools.scalar_type(ty))), "an integer of the range's type")
                }
                b"align" | b"dereferenceable" | b"dereferenceable_or_null" => {
                    require(types.eq([Some(Type::I64)]), ErrorKind::Type, "a number of bytes must be one `i64`")?;
                    (pools.address_space(ty).is_some(), "a pointer")
                }
                b"nonnull" => (pools.address_space(ty).is_some(), "a pointer"),
                b"fpmath" => (self.is_all_floats(ty), "floating point"),
                _ => continue,
            };
            if !fits {
                return self.mismatch(ty, &format!("a result with `!{}`", pools.text(attachment.kind)), wanted);
            }
        }
        Ok(())
    }

    /// The type of a field that is an integer literal.
    fn literal_type(self, value: MetadataValue) -> Option<Type> {
        value.as_constant().filter(|&constant| self.pools.as_int(constant).is_some()).map(|it| self.pools[it].ty)
    }
}

#[rustfmt::skip]
fn is_about_pointer(attribute: &[u8]) -> bool {
    matches!(
        attribute,
        b"allocptr" | b"captures" | b"dead_on_return" | b"dead_on_unwind" | b"dereferenceable"
        | b"dereferenceable_or_null" | b"initializes" | b"nest" | b"noalias" | b"nocapture" | b"nonnull" | b"readnone"
        | b"readonly" | b"swifterror" | b"writable" | b"writeonly"
    )
}
