//! Parses the pure operations, which are written much alike as instructions and as constant expressions.

use super::parser::{Parsed, Parser, fail};
use crate::{
    Constant, ConstantKind, ErrorKind, Flags, Indices, InstructionData, Kind, POISON_LANE, Type, TypeKind, Value,
};

pub(super) enum Form<'a> {
    Instruction,
    /// The operands are in parentheses, and each has its type.
    Constant {
        in_range: &'a mut Option<(i64, i64)>,
    },
}

impl Form<'_> {
    fn is_constant(&self) -> bool {
        matches!(self, Self::Constant { .. })
    }
}

impl Parser<'_> {
    /// A pure operation, if one is next.
    #[inline]
    pub fn operation(&mut self, form: &mut Form) -> Parsed<Option<InstructionData>> {
        let keyword = self.token.text;
        let start = self.token.start;
        let (flags, mut data) = match keyword {
            "getelementptr" => (self.flags_after_keyword(), self.element_address(form)?),
            "icmp" | "fcmp" => {
                let flags = self.flags_after_keyword();
                let kind = match keyword {
                    "icmp" => Kind::ICmp(self.keyword("an integer predicate")?),
                    _ => Kind::FCmp(self.keyword("a floating-point predicate")?),
                };
                let mut data = self.pair(kind, form)?;
                data.ty = self.pools.with_scalar_type(data.ty, Type::I1);
                (flags, data)
            }
            _ if let Ok(operator) = keyword.parse() => {
                (self.flags_after_keyword(), self.pair(Kind::Binary(operator), form)?)
            }
            _ if let Ok(operator) = keyword.parse() => {
                let flags = self.flags_after_keyword();
                let [(value, _)] = self.operands(form)?;
                self.expect("to")?;
                (flags, InstructionData::new(Kind::Cast(operator), self.value_type()?, &[value]))
            }
            "select" => {
                let flags = self.flags_after_keyword();
                let [(condition, _), (if_true, ty), (if_false, _)] = self.operands(form)?;
                (flags, InstructionData::new(Kind::Select, ty, &[condition, if_true, if_false]))
            }
            "fneg" => {
                let flags = self.flags_after_keyword();
                let [(value, ty)] = self.operands(form)?;
                (flags, InstructionData::new(Kind::FNeg, ty, &[value]))
            }
            "extractelement" | "insertelement" | "shufflevector" => {
                (self.flags_after_keyword(), self.vector_operation(keyword, form, start)?)
            }
            "extractvalue" | "insertvalue" => (self.flags_after_keyword(), self.aggregate_operation(keyword, form)?),
            _ => return Ok(None),
        };
        if form.is_constant() {
            self.expect(")")?;
        }
        data.flags = flags;
        Ok(Some(data))
    }

    /// Consumes the opcode and the flags after it. The checker decides whether they belong there.
    pub fn flags_after_keyword(&mut self) -> Flags {
        self.advance();
        let mut flags = Flags::empty();
        while let Some(flag) = Flags::from_keyword(self.token.text) {
            flags |= flag;
            self.advance();
        }
        flags
    }

    #[inline]
    fn operand(&mut self, form: &Form) -> Parsed<(Value, Type)> {
        let ty = self.value_type()?;
        Ok((if form.is_constant() { self.constant(ty)?.into() } else { self.value(ty)? }, ty))
    }

    /// The first operands, each with its type.
    fn operands<const COUNT: usize>(&mut self, form: &Form) -> Parsed<[(Value, Type); COUNT]> {
        if form.is_constant() {
            self.expect("(")?;
        }
        let mut operands = [self.operand(form)?; COUNT];
        for operand in &mut operands[1..] {
            self.expect(",")?;
            *operand = self.operand(form)?;
        }
        Ok(operands)
    }

    fn pair(&mut self, kind: Kind, form: &Form) -> Parsed<InstructionData> {
        let [(left, ty)] = self.operands(form)?;
        self.expect(",")?;
        let right = if form.is_constant() { self.typed_constant()?.into() } else { self.value(ty)? };
        Ok(InstructionData::new(kind, ty, &[left, right]))
    }

    fn element_address(&mut self, form: &mut Form) -> Parsed<InstructionData> {
        if let Form::Constant { in_range } = form {
            if self.eat("inrange") {
                self.expect("(")?;
                let start = self.number()?;
                self.expect(",")?;
                **in_range = Some((start, self.number()?));
                self.expect(")")?;
            }
            self.expect("(")?;
        }
        let source = self.value_type()?;
        self.expect(",")?;
        let (base, base_type) = self.operand(form)?;
        let mut data = InstructionData::new(Kind::GetElementPtr { source }, base_type, &[base]);
        while self.eat_operand_comma() {
            // Until LLVM 18 this hint marked an index. Later versions drop that form too.
            self.eat("inrange");
            let (index, index_type) = self.operand(form)?;
            data.operands.push(index);
            if matches!(self.pools[index_type], TypeKind::Vector { .. })
                && matches!(self.pools[data.ty], TypeKind::Pointer { .. })
            {
                data.ty = self.pools.with_scalar_type(index_type, base_type);
            }
        }
        Ok(data)
    }

    fn vector_operation(&mut self, keyword: &str, form: &Form, start: u32) -> Parsed<InstructionData> {
        let [(vector, ty), (second, _)] = self.operands(form)?;
        let TypeKind::Vector { element, .. } = self.pools[ty] else {
            return self.unfit_type(ty, start, &format!("the first operand of `{keyword}`"));
        };
        if keyword == "extractelement" {
            return Ok(InstructionData::new(Kind::ExtractElement, element, &[vector, second]));
        }
        self.expect(",")?;
        if keyword == "insertelement" {
            return Ok(InstructionData::new(Kind::InsertElement, ty, &[vector, second, self.operand(form)?.0]));
        }
        let start = self.token.start;
        let mask = self.typed_constant()?;
        let Some(lanes) = self.mask_lanes(mask) else {
            return fail(ErrorKind::Type, self.span_from(start), "a shuffle mask must be a vector of `i32` literals");
        };
        let ty = self.pools.with_scalar_type(self.pools[mask].ty, element);
        Ok(InstructionData::new(Kind::ShuffleVector(lanes), ty, &[vector, second]))
    }

    fn mask_lanes(&self, mask: Constant) -> Option<Indices> {
        let pools = self.pools;
        let TypeKind::Vector { element: Type::I32, lanes: count, .. } = pools[pools[mask].ty] else { return None };
        let lane = |lane: Constant| match pools[lane].kind {
            _ if pools[lane].ty != Type::I32 => None,
            ConstantKind::Undef | ConstantKind::Poison => Some(POISON_LANE),
            // The checker refuses an index this large, which must not pass for poison.
            _ => Some((pools.as_u64(lane)? as u32).min(POISON_LANE - 1)),
        };
        let lanes = match &pools[mask].kind {
            ConstantKind::Aggregate(members) => members.iter().copied().map(lane).collect::<Option<_>>()?,
            _ => vec![lane(pools.member(mask, 0)?)?; count as usize],
        };
        (lanes.len() == count as usize).then(|| pools.indices(&lanes))
    }

    fn aggregate_operation(&mut self, keyword: &str, form: &Form) -> Parsed<InstructionData> {
        let [(aggregate, ty)] = self.operands(form)?;
        self.expect(",")?;
        let mut inserted = None;
        if keyword == "insertvalue" {
            inserted = Some(self.operand(form)?.0);
            self.expect(",")?;
        }
        let start = self.token.start;
        let mut path = vec![self.number()?];
        while self.eat_operand_comma() {
            path.push(self.number()?);
        }
        let Some(member) = self.pools.indexed_type(ty, &path) else {
            let message = format!("`{}` has no member at these indices", self.pools.display_type(ty));
            return fail(ErrorKind::Type, self.span_from(start), message);
        };
        let path = self.pools.indices(&path);
        Ok(match inserted {
            Some(value) => InstructionData::new(Kind::InsertValue(path), ty, &[aggregate, value]),
            None => InstructionData::new(Kind::ExtractValue(path), member, &[aggregate]),
        })
    }
}
