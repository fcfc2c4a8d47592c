//! Calls and `new`.

use upshift_frontend::ast::{Expr, ExprKind, Exprs, SuperCall, Template};
use upshift_frontend::{Name, ScopeId, Span, Text};

use super::builder::Argument::{Accumulator, Register};
use super::builder::Held;
use super::literal::is_spread;
use super::place::Key;
use super::{ErrorKind, Generator};
use crate::bytecode::Instr::*;
use crate::bytecode::{Constant, PropertyAccess, Reg, RegList, RuntimeFunction};

#[derive(Clone, Copy)]
struct Callee {
    function: Held,
    receiver: Option<Held>,
    span: Span,
    position: u32,
}

#[derive(Clone, Copy)]
enum Arguments {
    One(Held),
    Two(Held, Held),
    List(RegList),
    /// The elements of the array in this register.
    Array(Reg),
}

impl<'a> Generator<'a> {
    fn callee(&mut self, expr: &'a Expr<'a>) -> Callee {
        let span = expr.span;
        let position = self.focus(expr);
        if let Some(register) = self.local_operand(expr) {
            return Callee { function: self.hold(register), receiver: None, span, position };
        }
        let receiver = self.function_and_receiver(expr);
        Callee { function: self.save().into(), receiver, span, position }
    }

    /// Loads the function, and returns its receiver.
    fn function_and_receiver(&mut self, expr: &'a Expr<'a>) -> Option<Held> {
        use ExprKind::*;
        match expr.kind {
            Identifier(ident) => self.identifier_and_receiver(ident),
            Member { .. } | Index { .. } | PrivateMember { .. } | SuperMember(_) => Some(self.member(expr)),
            Chain(inner @ Expr { kind: Member { .. } | Index { .. } | PrivateMember { .. }, .. }) => {
                let dst = self.new_register();
                let links = |g: &mut Self| {
                    let receiver = g.member(inner);
                    let src = g.held(receiver);
                    g.emit(Mov { src, dst });
                };
                self.chain(links, |g| {
                    g.emit(LdaUndefined {});
                    g.store(dst);
                });
                Some(dst.into())
            }
            _ => {
                self.expr(expr);
                None
            }
        }
    }

    /// Evaluates arguments into a list or an array.
    fn gathered_arguments(&mut self, arguments: Exprs<'a>) -> Arguments {
        if !arguments.iter().any(is_spread) {
            return Arguments::List(self.expr_list(arguments));
        }
        self.with_temporaries(|g| g.array_literal(arguments));
        Arguments::Array(self.save())
    }

    fn arguments(&mut self, arguments: Exprs<'a>) -> Arguments {
        match arguments {
            [only] if !is_spread(only) => Arguments::One(self.operand(only)),
            [first, second] if !arguments.iter().any(is_spread) => {
                Arguments::Two(self.operand(first), self.operand(second))
            }
            _ => self.gathered_arguments(arguments),
        }
    }

    fn emit_call(&mut self, Callee { function, receiver, span, position }: Callee, arguments: Arguments) {
        let callee = self.held(function);
        let site = self.call_site(span);
        let instr = match (receiver.map(|receiver| self.held(receiver)), arguments) {
            (None, Arguments::List(RegList { count: 0, .. })) => Call0 { callee, site },
            (None, Arguments::One(first)) => Call1 { callee, first: self.held(first), site },
            (None, Arguments::Two(first, second)) => {
                Call2 { callee, first: self.held(first), second: self.held(second), site }
            }
            (None, Arguments::List(arguments)) => Call { callee, arguments, site },
            (Some(receiver), Arguments::List(RegList { count: 0, .. })) => CallMethod0 { callee, receiver, site },
            (Some(receiver), Arguments::One(first)) => CallMethod1 { callee, receiver, first: self.held(first), site },
            (Some(receiver), Arguments::Two(first, second)) => {
                CallMethod2 { callee, receiver, first: self.held(first), second: self.held(second), site }
            }
            (Some(receiver), Arguments::List(arguments)) => CallMethod { callee, receiver, arguments, site },
            (receiver, Arguments::Array(array)) => {
                let receiver = receiver.unwrap_or_else(|| self.save_new(LdaUndefined {}));
                CallWithArray { callee, receiver, array, site }
            }
        };
        self.emit_at(position, instr);
    }

    pub(super) fn call_method_without_arguments(&mut self, callee: Reg, receiver: Reg) {
        let site = self.implicit_call_site();
        self.emit(CallMethod0 { callee, receiver, site });
    }

    pub(super) fn call(&mut self, callee: &'a Expr<'a>, arguments: Exprs<'a>, optional: bool) {
        let callee = self.callee(callee);
        if optional {
            self.leave_chain_if_nullish(callee.function);
        }
        let arguments = self.arguments(arguments);
        self.emit_call(callee, arguments);
    }

    pub(super) fn tagged_template(&mut self, tag: &'a Expr<'a>, template: &'a Template<'a>) {
        let callee = self.callee(tag);
        let strings = template.strings.iter().map(|string| (string.cooked.map(Into::into), string.raw.into()));
        let constant = self.new_constant(Constant::Template(strings.collect()));
        let first = self.save_new(LdaConstant { constant });
        self.expr_list(template.expressions);
        self.emit_call(callee, Arguments::List(self.registers_since(first)));
    }

    pub(super) fn eval_call(&mut self, callee: &'a Expr<'a>, arguments: Exprs<'a>, scope: ScopeId) {
        let callee = self.callee(callee);
        let arguments = self.gathered_arguments(arguments);
        let ordinary = self.label();
        let end = self.label();
        let function = self.held(callee.function);
        self.position = callee.position;
        self.call_runtime(RuntimeFunction::IsEval, &[Register(function)]);
        self.jump_if(false, ordinary);
        self.emit(LdaUndefined {});
        match arguments {
            Arguments::List(list) if list.count > 0 => self.load(list.first),
            Arguments::Array(array) => {
                let index = self.save_new(LdaInt { value: 0 });
                let site = self.keyed_site(PropertyAccess::Get);
                self.emit(ArrayNext { array, index, site });
                self.unless(|target| JumpIfNotHole { target }, |g| g.emit(LdaUndefined {}));
            }
            _ => {}
        }
        let source = self.save();
        let constant = self.new_constant(Constant::EvalContext(self.scopes.eval_context(scope)));
        self.emit(LdaConstant { constant });
        self.call_runtime(RuntimeFunction::DirectEval, &[Register(source), Accumulator, Register(self.context)]);
        self.jump(end);
        self.bind(ordinary);
        self.emit_call(callee, arguments);
        self.bind(end);
    }

    /// `new.target` is in the accumulator.
    fn emit_construct(&mut self, callee: Reg, span: Span, arguments: Arguments, position: u32) {
        let site = self.call_site(span);
        let instr = match arguments {
            Arguments::List(arguments) => Construct { callee, arguments, site },
            Arguments::Array(array) => ConstructWithArray { callee, array, site },
            Arguments::One(_) | Arguments::Two(..) => unreachable!("the arguments were gathered"),
        };
        self.emit_at(position, instr);
    }

    pub(super) fn new_expr(&mut self, callee: &'a Expr<'a>, arguments: Exprs<'a>, position: u32) {
        let constructor = self.operand(callee);
        let arguments = self.gathered_arguments(arguments);
        let constructor = self.held(constructor);
        self.load(constructor);
        self.emit_construct(constructor, callee.span, arguments, position);
    }

    pub(super) fn super_call(&mut self, call: &'a SuperCall<'a>, position: u32) {
        self.identifier(call.function);
        let site = self.implicit_call_site();
        let parent = self.save_new(GetPrototype { site });
        let arguments = match self.rest.filter(|_| call.forwards_arguments) {
            Some(rest) => Arguments::Array(rest),
            None => self.gathered_arguments(call.arguments),
        };
        self.identifier(call.new_target);
        self.emit_construct(parent, Span::default(), arguments, position);
        let this = self.variable_of(call.this);
        self.preserving_accumulator(|g, instance| {
            g.load_variable(this);
            g.unless(
                |target| JumpIfHole { target },
                |g| g.throw_reference_error("Super constructor may only be called once"),
            );
            g.load(instance);
            g.store_variable(this);
            g.initialize_instance(instance);
        });
    }

    /// `%name(arguments)`: a few bytecodes, a runtime function, or an intrinsic that linking looks up.
    pub(super) fn native_call(&mut self, name: Name, arguments: Exprs<'a>, span: Span) {
        let text = self.parsed.names.text(name);
        if self.options.only_natives.is_some_and(|natives| !natives.iter().any(|native| text.is(native.name))) {
            return self.fail(ErrorKind::Unsupported, span, &format!("%{text} is not defined"));
        }
        let runtime_function = RuntimeFunction::ALL.iter().copied().find(|function| text.is(function.name()));
        let fits = |function: &RuntimeFunction| {
            arguments.len() == function.arity() || function.is_variadic() && arguments.len() > function.arity()
        };
        match (text, arguments) {
            (Text::Latin1(b"Call"), [function, receiver, arguments @ ..]) => {
                let (span, position) = (function.span, span.start);
                let callee =
                    Callee { function: self.operand(function), receiver: Some(self.operand(receiver)), span, position };
                let arguments = self.arguments(arguments);
                self.emit_call(callee, arguments);
            }
            (Text::Latin1(b"IsObject"), [value]) => {
                let yes = self.label();
                let end = self.label();
                self.expr(value);
                self.emit(JumpIfObject { target: yes });
                self.load_boolean(false);
                self.jump(end);
                self.bind(yes);
                self.load_boolean(true);
                self.bind(end);
            }
            (Text::Latin1(b"DefineElement"), [object, key, value]) => {
                let object = self.operand(object);
                let key = self.operand(key);
                self.expr(value);
                let object = self.held(object);
                self.position = span.start;
                self.put_property(object, Key::Computed(key), PropertyAccess::Define);
            }
            _ if let Some(function) = runtime_function.filter(fits) => {
                let arguments = self.expr_list(arguments);
                self.emit_at(span.start, CallRuntime { function, arguments });
            }
            _ if runtime_function.is_some()
                || ["Call", "IsObject", "DefineElement"].iter().any(|name| text.is(name)) =>
            {
                self.fail(ErrorKind::Unsupported, span, &format!("%{text} has the wrong number of arguments"));
            }
            _ => {
                let constant = self.intrinsic_constant(name);
                let function = self.save_new(LdaConstant { constant }).into();
                let arguments = self.arguments(arguments);
                self.emit_call(Callee { function, receiver: None, span, position: span.start }, arguments);
            }
        }
    }
}
