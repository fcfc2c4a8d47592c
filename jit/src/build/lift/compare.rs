//! Comparisons and other tests.

use upshift_ignition::bytecode::{CallSiteId, Feedback, JumpTableId, TypeTag};
use upshift_vm::ic::{Access, Action, Case, Operands};
use upshift_vm::{Comparison, Function, Gc, Known, Name, PropertyCell, Value};

use super::arithmetic::{NUMBER_LIKE, are_int32};
use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Compare, NodeId, Op, Reason, Type};

impl Builder<'_> {
    pub fn compare(&mut self, how: Comparison, left: NodeId, right: NodeId, feedback: Feedback) -> NodeId {
        let Some(seen) = self.operands(feedback, &[left, right]) else { return left };
        if matches!(how, Comparison::Equal | Comparison::StrictEqual)
            && let Some((operand, tag)) = self.type_test(left, right).or_else(|| self.type_test(right, left))
        {
            return self.test_type_of(operand, tag);
        }
        let (compare, ordered) = match how {
            Comparison::Equal | Comparison::StrictEqual => (Compare::Equal, [left, right]),
            Comparison::Less => (Compare::Less, [left, right]),
            Comparison::LessOrEqual => (Compare::LessOrEqual, [left, right]),
            Comparison::Greater => (Compare::Less, [right, left]),
            Comparison::GreaterOrEqual => (Compare::LessOrEqual, [right, left]),
        };
        let generic = |b: &mut Self| {
            if how == Comparison::StrictEqual {
                return b.strictly_equals(ordered, Type::ANY);
            }
            let how = b.word(how as usize);
            b.helper(Helper::Compare, &[how, left, right])
        };
        // The operands that compare as numbers.
        let numeric = match how {
            Comparison::StrictEqual => Operands::NUMBER,
            Comparison::Equal => NUMBER_LIKE - Operands::NULLISH,
            _ => NUMBER_LIKE,
        };
        let on_numbers = |b: &mut Self| b.compare_numbers(compare, ordered, seen & numeric);
        let is_boolean = ordered.iter().any(|&operand| self.ty(operand) == Type::BOOLEAN);
        if seen.are_bigints() {
            self.speculate(false, |b| b.compare_bigints(compare, ordered, seen), generic)
        } else if how != Comparison::StrictEqual
            && seen.contains(Operands::BIGINT)
            && (seen - Operands::BIGINT).intersects(Operands::NUMBER)
        {
            self.speculate(true, |b| b.compare_numerics(compare, ordered), generic)
        } else if seen == Operands::STRING {
            self.speculate(false, |b| b.compare_strings(compare, ordered), generic)
        } else if how == Comparison::StrictEqual && (is_boolean || !numeric.contains(seen)) {
            generic(self)
        } else if numeric.contains(seen) {
            self.speculate_on_numbers(seen, on_numbers, generic)
        } else if how == Comparison::Equal && (Operands::OBJECT | Operands::NULLISH).contains(seen) {
            self.speculate(false, |b| b.compare_references(ordered, Type::of_operands(seen)), generic)
        } else {
            self.speculate(true, on_numbers, generic)
        }
    }

    fn compare_numbers(&mut self, compare: Compare, operands: [NodeId; 2], seen: Operands) -> NodeId {
        if are_int32(seen) {
            let operands = operands.map(|operand| self.int_operand(operand, seen));
            return self.emit(Op::IntCompare(compare), &operands);
        }
        let operands = operands.map(|operand| self.float_operand(operand, seen));
        self.emit(Op::FloatCompare(compare), &operands)
    }

    /// `==` among objects, `null` and `undefined`.
    fn compare_references(&mut self, [left, right]: [NodeId; 2], ty: Type) -> NodeId {
        self.require_type(left, ty);
        self.require_type(right, ty);
        let is_nullish = if ty == Type::OBJECT { self.graph.boolean(false) } else { self.is(left, Type::NULLISH) };
        self.choose(is_nullish, |b| b.is(right, Type::NULLISH), |b| b.emit(Op::Same, &[left, right]))
    }

    pub fn truthy(&mut self, value: NodeId, feedback: Feedback) -> NodeId {
        // Booleans leave no feedback.
        let likely = Type::of_operands(Operands::from_bits_retain(feedback.0)) | Type::BOOLEAN;
        let in_general = |b: &mut Self| b.emit(Op::Truthy { given: Type::ANY, likely }, &[value]);
        match self.known(value) {
            Some(known) => self.graph.boolean(known.to_boolean()),
            None if likely.contains(Type::BIGINT) => self.attempt(|b| b.is_nonzero_bigint(value), in_general),
            None => in_general(self),
        }
    }

    pub fn type_of(&mut self, value: NodeId) -> NodeId {
        let mut arms = Vec::new();
        for tag in [TypeTag::String, TypeTag::Number, TypeTag::Object, TypeTag::Function, TypeTag::Undefined] {
            let is_it = self.test_type_of(value, tag);
            let others = self.branch(is_it, true);
            arms.extend(self.build_arm(|b| b.constant(b.vm.intern(tag.name()))));
            self.flow = others;
        }
        arms.extend(self.build_arm(|b| b.helper(Helper::TypeOf, &[value])));
        let name = self.join(arms);
        if !self.graph[name].op.is_constant() {
            self.type_ofs.insert(name, value);
        }
        name
    }

    /// What it tests to compare the result of a `typeof` with a constant.
    fn type_test(&self, name: NodeId, expected: NodeId) -> Option<(NodeId, TypeTag)> {
        let &operand = self.type_ofs.get(&name)?;
        let expected = self.known(expected)?;
        Some((operand, *TypeTag::ALL.iter().find(|tag| expected == self.vm.intern(tag.name()).into())?))
    }

    pub fn test_type_of(&mut self, value: NodeId, tag: TypeTag) -> NodeId {
        let ty = match tag {
            TypeTag::Undefined => Type::UNDEFINED,
            TypeTag::Object => Type::NULL | Type::ARRAY | Type::OTHER_OBJECT,
            TypeTag::Boolean => Type::BOOLEAN,
            TypeTag::Number => Type::NUMBER,
            TypeTag::BigInt => Type::BIGINT,
            TypeTag::String => Type::STRING,
            TypeTag::Symbol => Type::SYMBOL,
            TypeTag::Function => Type::FUNCTION,
        };
        self.is(value, ty)
    }

    pub fn switch(&mut self, value: NodeId, table: JumpTableId, feedback: Feedback) {
        let Some(seen) = self.operands(feedback, &[value]) else { return };
        let first = self.body().unit.code.jump_tables[table.index()].first;
        let no_case = self.int(first.wrapping_sub(1));
        let generic = |b: &mut Self| b.attempt(|b| b.require_whole(value), |_| no_case);
        let case = self.speculate(seen != Operands::INT32, |b| b.require_int32(value), generic);
        self.jump_through(table, case);
    }

    pub fn instance_of(&mut self, value: NodeId, target: NodeId, site: CallSiteId) -> NodeId {
        if !self.reach_call_site(site) {
            return value;
        }
        let generic = |b: &mut Self| b.helper(Helper::InstanceOf, &[value, target]);
        // `InheritsFrom` can only exit.
        let guess = self.guess_callee(site, target).filter(|guess| guess.is_one_closure() && self.exits() < 2);
        let Some(guess) = guess else { return generic(self) };
        let fast = |b: &mut Self| {
            let constructor = b.require_callee(guess);
            let Some((case, cell)) = constructor.constant().and_then(|function| b.plain_has_instance(function)) else {
                return generic(b);
            };
            b.require_shape(constructor.node(), case.shape);
            let prototype = b.require_prototype(cell);
            let is_object = b.is(value, Type::OBJECT);
            b.choose(is_object, |b| b.emit(Op::InheritsFrom, &[value, prototype]), |b| b.graph.boolean(false))
        };
        self.speculate(false, fast, generic)
    }

    /// If `instanceof function` only searches a prototype chain: how that was found, and the cell of `prototype`.
    fn plain_has_instance(&mut self, function: Gc<Function>) -> Option<(Case, Gc<PropertyCell>)> {
        let vm = self.vm;
        if !function.data().kind.is_constructor()
            || function.bound_captures().is_some()
            || function.object().kind().is_proxy()
        {
            return None;
        }
        let (prototype, _) = function.object().watch_property(vm, vm.name(Name::prototype));
        let case = Case::plan(vm, Access::Get, function.into(), vm.name(Name::SymbolHasInstance), Value::UNDEFINED)?;
        let Action::LoadCell(method) = case.action else { return None };
        let is_builtin = method.value().as_function()?.data().known() == Some(Known::FunctionHasInstance);
        (is_builtin && method.is_constant() && prototype.value().is_object()).then(|| {
            self.assumptions.extend(case.watch.clone());
            self.assume(method.contents.get());
            (case, prototype)
        })
    }

    /// The object that a constructor's `prototype` holds now, as a constant.
    pub fn require_prototype(&mut self, cell: Gc<PropertyCell>) -> NodeId {
        let expected = self.constant(cell.value());
        let actual = self.load_cell(cell, self.vm.name(Name::prototype));
        self.require_same(actual, expected, Reason::WrongCallTarget);
        expected
    }
}
