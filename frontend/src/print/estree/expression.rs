//! Expressions, patterns and classes.

use super::{Printed, Printer};
use crate::ast::*;
use crate::{Arena, FunctionKind, Name, Parsed, Span, Text};

impl Printer<'_, '_> {
    pub(super) fn expr(&mut self, expr: &Expr<'_>) -> Printed {
        use ExprKind::*;
        self.check_stack(expr.span)?;
        match expr.kind {
            Hole => return self.null(),
            Null | Boolean(_) | RegExp(_) => self.other_literal(expr),
            Number(value) => return self.property_key(PropertyKey::Number(value)),
            String(text) => return self.property_key(PropertyKey::String(text)),
            BigInt { digits, radix } => return self.property_key(PropertyKey::BigInt { digits, radix }),
            Identifier(ident) => return self.identifier(ident.name),
            Template(template) => return self.template(template),
            TaggedTemplate { tag, template } => {
                self.open("TaggedTemplateExpression").child("tag", tag)?.key("quasi").template(template)?;
            }
            This(_) => _ = self.open("ThisExpression"),
            NewTarget(_) => self.meta_property("new", Name::TARGET)?,
            ImportMeta => self.meta_property("import", Name::META)?,
            Array(elements) => self.open("ArrayExpression").children("elements", elements)?,
            Spread(argument) => _ = self.open("SpreadElement").child("argument", argument)?,
            Object(properties) => self.open("ObjectExpression").key("properties").list(properties, Self::property)?,
            Function(id) if self.unit.function(id).kind() == FunctionKind::Arrow => {
                return self.function("ArrowFunctionExpression", id);
            }
            Function(id) => return self.function("FunctionExpression", id),
            Class(class) => return self.class("ClassExpression", class),
            Member { object, name, optional } => self.member(Some(object), PropertyKey::Name(name), optional)?,
            Index { object, index, optional } => self.member(Some(object), PropertyKey::Computed(index), optional)?,
            PrivateMember { object, name, optional } => {
                self.member(Some(object), PropertyKey::Private(name), optional)?
            }
            SuperMember(member) => self.member(None, member.key, false)?,
            Chain(chain) => _ = self.open("ChainExpression").child("expression", chain)?,
            Call { callee, arguments, optional } => self.call(Some(callee), arguments, optional)?,
            EvalCall { callee, arguments, .. } => self.call(Some(callee), arguments, false)?,
            SuperCall(call) => self.call(None, call.arguments, false)?,
            New { callee, arguments } => {
                self.open("NewExpression").child("callee", callee)?.children("arguments", arguments)?
            }
            NativeCall { name, arguments } => {
                self.open("NativeCallExpression").key("callee").identifier(name)?;
                self.children("arguments", arguments)?;
            }
            ImportCall { specifier, options } => {
                self.open("ImportExpression").child("source", specifier)?.maybe("options", options)?
            }
            Sequence(items) => self.open("SequenceExpression").children("expressions", items)?,
            _ => return self.operation(expr),
        }
        self.close()
    }

    fn operation(&mut self, expr: &Expr<'_>) -> Printed {
        use ExprKind::*;
        match expr.kind {
            Binary { first, rest } => {
                return self.chain("BinaryExpression", first, rest.iter().map(|step| (step.op.as_str(), step.operand)));
            }
            Logical { op, operands } => {
                return self.chain(
                    "LogicalExpression",
                    operands[0],
                    operands[1..].iter().map(|&operand| (op.as_str(), operand)),
                );
            }
            PrivateIn { name, object } => {
                self.open("BinaryExpression").key("left").property_key(PropertyKey::Private(name))?;
                self.word("operator", "in").child("right", object)?
            }
            Unary { op, operand } => self
                .open("UnaryExpression")
                .word("operator", op.as_str())
                .flag("prefix", true)
                .child("argument", operand)?,
            Update { op, prefix, target } => self
                .open("UpdateExpression")
                .word("operator", op.as_str())
                .flag("prefix", prefix)
                .child("argument", target)?,
            Conditional { test, consequent, alternate } => self
                .open("ConditionalExpression")
                .child("test", test)?
                .child("consequent", consequent)?
                .child("alternate", alternate)?,
            Assign { target, value } => self.assignment("", target, value)?,
            CompoundAssign { op, target, value } => self.assignment(op.as_str(), Pattern::Expr(target), value)?,
            LogicalAssign { op, target, value } => self.assignment(op.as_str(), Pattern::Expr(target), value)?,
            Yield(argument) => {
                self.open("YieldExpression").flag("delegate", false).maybe("argument", argument)?;
                self
            }
            YieldStar(argument) => self.open("YieldExpression").flag("delegate", true).child("argument", argument)?,
            Await(argument) => self.open("AwaitExpression").child("argument", argument)?,
            _ => unreachable!("`expr` prints the rest"),
        }
        .close()
    }

    pub(super) fn child(&mut self, key: &str, expr: &Expr<'_>) -> Result<&mut Self, Box<crate::Error>> {
        self.key(key).expr(expr)?;
        Ok(self)
    }

    pub(super) fn maybe(&mut self, key: &str, expr: Option<&Expr<'_>>) -> Printed {
        self.key(key).optional(expr, Self::expr)
    }

    fn children(&mut self, key: &str, exprs: Exprs<'_>) -> Printed {
        self.key(key).list(exprs, Self::expr)
    }

    /// Nests a flat chain to the left.
    fn chain<'e>(
        &mut self,
        kind: &str,
        first: &Expr<'_>,
        mut rest: impl ExactSizeIterator<Item = (&'static str, &'e Expr<'e>)>,
    ) -> Printed {
        for _ in 0..rest.len() {
            self.open(kind).key("left");
        }
        self.expr(first)?;
        rest.try_for_each(|(operator, operand)| self.word("operator", operator).child("right", operand)?.close())
    }

    fn assignment(&mut self, op: &str, target: Pattern<'_>, value: &Expr<'_>) -> Result<&mut Self, Box<crate::Error>> {
        self.open("AssignmentExpression").word("operator", &format!("{op}=")).key("left").pattern(target)?;
        self.child("right", value)
    }

    fn meta_property(&mut self, meta: &str, property: Name) -> Printed {
        self.open("MetaProperty").key("meta").open("Identifier").word("name", meta).close()?;
        self.key("property").identifier(property)
    }

    fn expr_or_super(&mut self, expr: Option<&Expr<'_>>) -> Printed {
        match expr {
            Some(expr) => self.expr(expr),
            None => self.open("Super").close(),
        }
    }

    fn member(&mut self, object: Option<&Expr<'_>>, key: PropertyKey<'_>, optional: bool) -> Printed {
        self.open("MemberExpression").key("object").expr_or_super(object)?;
        self.flag("optional", optional).keyed("property", key)
    }

    fn call(&mut self, callee: Option<&Expr<'_>>, arguments: Exprs<'_>, optional: bool) -> Printed {
        self.open("CallExpression").key("callee").expr_or_super(callee)?;
        self.flag("optional", optional).children("arguments", arguments)
    }

    fn other_literal(&mut self, expr: &Expr<'_>) {
        let raw = self.unit.source.slice(expr.span);
        let json = &mut self.open("Literal").key("value").out.json;
        match expr.kind {
            ExprKind::Boolean(value) => json.boolean(value),
            _ => json.null(),
        }
        json.key("raw").text(raw);
        if let ExprKind::RegExp(regexp) = expr.kind {
            json.key("regex").open_object();
            json.key("pattern").text(regexp.pattern);
            json.key("flags").text(regexp.flags);
            json.close();
        }
    }

    /// Ends a literal whose token is `span`.
    pub(super) fn raw(&mut self, span: Span) -> Printed {
        self.out.literals.pop_if(|next| *next == span);
        self.out.json.key("raw").text(self.unit.source.slice(span));
        self.close()
    }

    pub(super) fn property_key(&mut self, key: PropertyKey<'_>) -> Printed {
        match key {
            PropertyKey::Name(name) => return self.identifier(name),
            PropertyKey::Computed(expr) => return self.expr(expr),
            PropertyKey::Private(ident) => {
                let name = self.unit.names.text(ident.name).to_utf16();
                self.open("PrivateIdentifier").out.json.key("name").text(Text::Utf16(&name[1..]));
                return self.close();
            }
            PropertyKey::String(text) => self.open("Literal").out.json.key("value").text(text),
            PropertyKey::Number(value) if value.is_finite() => {
                self.open("Literal").out.json.key("value").plain(ryu_js::Buffer::new().format(value));
            }
            PropertyKey::Number(_) => self.open("Literal").key("value").null()?,
            PropertyKey::BigInt { digits, radix } => {
                let value =
                    num_bigint::BigUint::parse_bytes(digits.as_bytes(), radix).expect("the lexer checked the digits");
                self.open("Literal").word("bigint", &value.to_string()).key("value").null()?;
            }
        }
        let span = *self.out.literals.last().expect("each literal has a token");
        self.raw(span)
    }

    fn keyed(&mut self, field: &str, key: PropertyKey<'_>) -> Printed {
        self.flag("computed", matches!(key, PropertyKey::Computed(_))).key(field).property_key(key)
    }

    fn template(&mut self, template: &Template<'_>) -> Printed {
        let mut remaining = template.strings.len();
        self.open("TemplateLiteral").children("expressions", template.expressions)?;
        self.key("quasis").list(template.strings, |printer, string| {
            remaining -= 1;
            let json = &mut printer.open("TemplateElement").flag("tail", remaining == 0).out.json;
            json.key("value").open_object();
            json.key("raw").text(string.raw);
            match string.cooked {
                Some(cooked) => json.key("cooked").text(cooked),
                None => json.key("cooked").null(),
            }
            json.close();
            printer.close()
        })?;
        self.close()
    }

    fn open_property(&mut self, key: PropertyKey<'_>, kind: &str, method: bool, shorthand: bool) -> Printed {
        self.open("Property")
            .word("kind", kind)
            .flag("method", method)
            .flag("shorthand", shorthand)
            .keyed("key", key)?;
        self.key("value");
        Ok(())
    }

    fn property(&mut self, property: Property<'_>) -> Printed {
        match property {
            Property::Spread(argument) => _ = self.open("SpreadElement").child("argument", argument)?,
            Property::Value { key, value, .. } | Property::Prototype { key, value } => {
                self.open_property(key, "init", false, matches!(property, Property::Value { shorthand: true, .. }))?;
                self.expr(value)?;
            }
            Property::Method { kind, key, function, .. } => {
                self.open_property(key, accessor_word(kind).unwrap_or("init"), kind == MethodKind::Method, false)?;
                self.function("FunctionExpression", function)?;
            }
        }
        self.close()
    }

    pub(super) fn pattern(&mut self, pattern: Pattern<'_>) -> Printed {
        match pattern {
            Pattern::Identifier(ident) => return self.identifier(ident.name),
            Pattern::Expr(expr) => return self.expr(expr),
            Pattern::Array(array) => {
                self.check_stack(array.span)?;
                self.open("ArrayPattern").key("elements");
                self.list_with_rest(array.elements, array.rest, |printer, element| {
                    printer.optional(element, Self::element)
                })?;
            }
            Pattern::Object(object) => {
                self.check_stack(object.span)?;
                self.open("ObjectPattern").key("properties").list_with_rest(
                    object.properties,
                    object.rest,
                    |printer, property| {
                        printer.open_property(property.key, "init", false, property.shorthand)?;
                        printer.element(property.value)?;
                        printer.close()
                    },
                )?;
            }
        }
        self.close()
    }

    pub(super) fn element(&mut self, element: Element<'_>) -> Printed {
        let Some(default) = element.initializer else { return self.pattern(element.target) };
        self.open("AssignmentPattern").key("left").pattern(element.target)?;
        self.child("right", default)?.close()
    }

    pub(super) fn class(&mut self, kind: &str, class: &Class<'_>) -> Printed {
        self.open(kind).key("id").optional(class.name.map(|ident| ident.name), Self::identifier)?;
        self.maybe("superClass", class.heritage)?;
        // The values of fields and the static blocks are statements of the two initializers.
        let arena = Arena::new();
        let parse = |initializer: Option<FunctionId>| initializer.map(|id| self.parse(&arena, id)).transpose();
        let initializers = [parse(class.instance_initializer)?, parse(class.static_initializer)?];
        let mut steps = initializers.each_ref().map(|initializer| {
            let steps = initializer.iter().flat_map(|unit| unit.body.iter().map(move |step| (unit, step.kind)));
            steps.filter(|(_, step)| !matches!(step, StmtKind::AddBrand { .. }))
        });
        self.key("body").open("ClassBody").key("body").list(class.members, |printer, member| {
            let mut next_step = |is_static| steps[usize::from(is_static)].next().expect("each member has a step");
            match member {
                ClassMember::Constructor { key } => printer.method("constructor", key, false, class.constructor),
                ClassMember::Method { kind, key, is_static, function } => {
                    printer.method(accessor_word(kind).unwrap_or("method"), key, is_static, function)
                }
                ClassMember::Field { key, is_static, .. } => {
                    printer.open("PropertyDefinition").flag("static", is_static).keyed("key", key)?;
                    printer.finish_member(next_step(is_static))
                }
                ClassMember::StaticBlock => printer.open("StaticBlock").finish_member(next_step(true)),
            }
        })?;
        self.close()?;
        self.close()
    }

    fn method(&mut self, kind: &str, key: PropertyKey<'_>, is_static: bool, function: FunctionId) -> Printed {
        self.open("MethodDefinition").word("kind", kind).flag("static", is_static).keyed("key", key)?;
        self.key("value").function("FunctionExpression", function)?;
        self.close()
    }

    fn finish_member(&mut self, (initializer, step): (&Parsed<'_>, StmtKind<'_>)) -> Printed {
        let mut inner = self.inside(initializer);
        match step {
            StmtKind::DefineField { value, .. } => inner.maybe("value", value)?,
            StmtKind::StaticBlock { function, .. } => {
                let arena = Arena::new();
                let block = inner.parse(&arena, function)?;
                inner.inside(&block).key("body").list(block.body, Printer::statement)?;
            }
            _ => unreachable!("an initializer has no other statements"),
        }
        self.close()
    }
}

fn accessor_word(kind: MethodKind) -> Option<&'static str> {
    match kind {
        MethodKind::Method => None,
        MethodKind::Getter => Some("get"),
        MethodKind::Setter => Some("set"),
    }
}
