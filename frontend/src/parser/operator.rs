//! Operators, from the comma down to the unary ones.

use super::*;
use crate::ast::{BinaryOp, BinaryStep, LogicalOp, Pattern, UnaryOp, UpdateOp};

/// Whether `in` is an operator here, which it is not at the top of a `for` loop's head.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum In {
    Allowed,
    Forbidden,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    None,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Exponent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

#[inline(always)]
fn infix(token: T, allow_in: In) -> Option<(Infix, Precedence)> {
    use BinaryOp::*;
    let (op, precedence) = match token {
        T::Coalesce => return Some((Infix::Logical(LogicalOp::Coalesce), Precedence::Coalesce)),
        T::Or => return Some((Infix::Logical(LogicalOp::Or), Precedence::Or)),
        T::And => return Some((Infix::Logical(LogicalOp::And), Precedence::And)),
        T::BitOr => (BitOr, Precedence::BitOr),
        T::BitXor => (BitXor, Precedence::BitXor),
        T::BitAnd => (BitAnd, Precedence::BitAnd),
        T::Eq => (Eq, Precedence::Equality),
        T::NotEq => (NotEq, Precedence::Equality),
        T::StrictEq => (StrictEq, Precedence::Equality),
        T::StrictNotEq => (StrictNotEq, Precedence::Equality),
        T::Lt => (Lt, Precedence::Relational),
        T::LtEq => (LtEq, Precedence::Relational),
        T::Gt => (Gt, Precedence::Relational),
        T::GtEq => (GtEq, Precedence::Relational),
        T::Instanceof => (Instanceof, Precedence::Relational),
        T::In if allow_in == self::In::Allowed => (In, Precedence::Relational),
        T::Shl => (Shl, Precedence::Shift),
        T::Sar => (Sar, Precedence::Shift),
        T::Shr => (Shr, Precedence::Shift),
        T::Plus => (Add, Precedence::Additive),
        T::Minus => (Sub, Precedence::Additive),
        T::Star => (Mul, Precedence::Multiplicative),
        T::Slash => (Div, Precedence::Multiplicative),
        T::Percent => (Rem, Precedence::Multiplicative),
        T::StarStar => (Exp, Precedence::Exponent),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

#[inline]
fn compound_assignment(token: T) -> Option<Infix> {
    Some(Infix::Binary(match token {
        T::AndAssign => return Some(Infix::Logical(LogicalOp::And)),
        T::OrAssign => return Some(Infix::Logical(LogicalOp::Or)),
        T::CoalesceAssign => return Some(Infix::Logical(LogicalOp::Coalesce)),
        T::PlusAssign => BinaryOp::Add,
        T::MinusAssign => BinaryOp::Sub,
        T::StarAssign => BinaryOp::Mul,
        T::SlashAssign => BinaryOp::Div,
        T::PercentAssign => BinaryOp::Rem,
        T::StarStarAssign => BinaryOp::Exp,
        T::ShlAssign => BinaryOp::Shl,
        T::SarAssign => BinaryOp::Sar,
        T::ShrAssign => BinaryOp::Shr,
        T::BitAndAssign => BinaryOp::BitAnd,
        T::BitOrAssign => BinaryOp::BitOr,
        T::BitXorAssign => BinaryOp::BitXor,
        _ => return None,
    }))
}

#[inline]
fn update_op(token: T) -> Option<UpdateOp> {
    match token {
        T::Increment => Some(UpdateOp::Increment),
        T::Decrement => Some(UpdateOp::Decrement),
        _ => None,
    }
}

/// Whether the token can only end an expression.
#[inline]
fn ends_expression(token: T) -> bool {
    matches!(token, T::Comma | T::RParen | T::Semicolon | T::RBracket | T::RBrace | T::Colon | T::End)
}

const BAD_ASSIGNMENT: &str = "Invalid left-hand side in assignment";

impl<'a> Parser<'a, '_, '_> {
    #[inline]
    pub(super) fn expression(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let first = self.assignment(allow_in)?;
        if self.at(T::Comma) { self.sequence(start, first, allow_in) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, start: u32, first: &'a Expr<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        let mut items = self.list();
        items.push(first);
        while self.eat(T::Comma) {
            items.push(self.assignment(allow_in)?);
        }
        Ok(self.expr(start, ExprKind::Sequence(items.into_bump_slice())))
    }

    #[inline]
    pub(super) fn assignment(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let expr = self.assignment_or_pattern(allow_in)?;
        self.not_a_pattern(start)?;
        Ok(expr)
    }

    /// What began at `start` is an expression for good.
    #[inline(always)]
    pub(super) fn not_a_pattern(&mut self, start: u32) -> Parse<()> {
        match self.only_in_pattern.last() {
            Some(&(span, message)) if span.start >= start => fail(span, message),
            _ => Ok(()),
        }
    }

    /// What began at `start` is a pattern.
    pub(super) fn is_a_pattern(&mut self, start: u32) {
        while self.only_in_pattern.pop_if(|(span, _)| span.start >= start).is_some() {}
    }

    /// An assignment expression that, if it is an array or object literal, may yet become a pattern.
    pub(super) fn assignment_or_pattern(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        self.enter()?;
        let expr = self.assignment_inner(allow_in)?;
        self.leave();
        Ok(expr)
    }

    #[inline(always)]
    fn assignment_inner(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let token = self.token();
        let start = token.start;
        if let Some(arrow) = self.skip_saved_arrow() {
            return Ok(arrow);
        }
        let operand = match token.kind {
            T::Identifier if token.is(Name::YIELD) && self.allows(Mode::GENERATOR) => {
                return self.yield_expression(allow_in);
            }
            T::Identifier | T::LParen if !self.at_await() => {
                let head = self.primary_or_arrow(Some(allow_in))?;
                if ends_expression(self.kind()) || self.is_bare_arrow(head) {
                    return Ok(head);
                }
                let expr = self.suffixes(start, head, true)?;
                self.postfix(start, expr)?
            }
            _ => self.operand(Precedence::None, allow_in)?,
        };
        let is_literal = matches!(operand.kind, ExprKind::Array(_) | ExprKind::Object(_)) && !operand.parenthesized;
        if self.at(T::Assign) {
            if is_literal {
                self.is_a_pattern(start);
            }
            self.not_a_pattern(start)?;
            return self.plain_assignment(start, operand, allow_in);
        }
        if is_literal
            && (ends_expression(self.kind())
                || self.at(T::In) && allow_in == In::Forbidden
                || self.token().is(Name::OF))
        {
            return Ok(operand);
        }
        self.not_a_pattern(start)?;
        if ends_expression(self.kind()) {
            return Ok(operand);
        }
        if let Some(op) = compound_assignment(self.kind()) {
            return self.compound_assignment(start, operand, op, allow_in);
        }
        let expr = self.binary(start, operand, Precedence::None, allow_in)?;
        self.not_a_pattern(start)?;
        match self.kind() {
            T::Question => self.conditional(start, expr, allow_in),
            kind if kind == T::Assign || compound_assignment(kind).is_some() => fail(expr.span, BAD_ASSIGNMENT),
            _ => Ok(expr),
        }
    }

    fn plain_assignment(&mut self, start: u32, left: &'a Expr<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        let target = self.assignment_target(left, BAD_ASSIGNMENT)?;
        if let Pattern::Expr(Expr { kind: ExprKind::Member { object, .. }, .. }) = target {
            self.context.this_assignments += u32::from(matches!(object.kind, ExprKind::This(_)));
        }
        self.advance();
        let value = self.assignment(allow_in)?;
        Ok(self.expr(start, ExprKind::Assign { target, value }))
    }

    fn compound_assignment(
        &mut self,
        start: u32,
        target: &'a Expr<'a>,
        op: Infix,
        allow_in: In,
    ) -> Parse<&'a Expr<'a>> {
        self.check_simple_target(target, matches!(op, Infix::Binary(_)), BAD_ASSIGNMENT)?;
        self.advance();
        let value = self.assignment(allow_in)?;
        let kind = match op {
            Infix::Binary(op) => ExprKind::CompoundAssign { op, target, value },
            Infix::Logical(op) => ExprKind::LogicalAssign { op, target, value },
        };
        Ok(self.expr(start, kind))
    }

    fn conditional(&mut self, start: u32, test: &'a Expr<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        self.advance();
        let consequent = self.assignment(In::Allowed)?;
        self.expect(T::Colon)?;
        let alternate = self.assignment(allow_in)?;
        Ok(self.expr(start, ExprKind::Conditional { test, consequent, alternate }))
    }

    /// Consumes `yield` or `await`.
    pub(super) fn suspension(&mut self, in_parameters: &'static str) -> Parse<()> {
        if self.allows(Mode::IN_PARAMETERS) {
            return self.fail_here(in_parameters);
        }
        self.context.last_suspension = Some((self.token().span(), in_parameters));
        self.module.info.has_top_level_await |= self.allows(Mode::MODULE_TOP);
        self.advance();
        Ok(())
    }

    #[inline]
    pub(super) fn at_await(&self) -> bool {
        self.allows(Mode::ASYNC) && self.token().is(Name::AWAIT)
    }

    pub(super) fn consume_await(&mut self) -> Parse<()> {
        self.suspension("Illegal await-expression in formal parameters of an async function")
    }

    fn yield_expression(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.suspension("Yield expression not allowed in formal parameter")?;
        let kind = if self.token().newline_before || ends_expression(self.kind()) || self.at(T::In) {
            ExprKind::Yield(None)
        } else if self.eat(T::Star) {
            ExprKind::YieldStar(self.assignment(allow_in)?)
        } else {
            ExprKind::Yield(Some(self.assignment(allow_in)?))
        };
        Ok(self.expr(start, kind))
    }

    /// Applies to `left` the operators that bind tighter than `floor`.
    fn binary(&mut self, start: u32, mut left: &'a Expr<'a>, floor: Precedence, allow_in: In) -> Parse<&'a Expr<'a>> {
        while let Some((op, precedence)) = infix(self.kind(), allow_in).filter(|&(_, precedence)| precedence > floor) {
            let kind = match op {
                Infix::Logical(op) => self.logical_chain(left, op, precedence, allow_in)?,
                Infix::Binary(_) => self.binary_chain(left, floor, allow_in)?,
            };
            left = self.expr(start, kind);
        }
        Ok(left)
    }

    #[inline]
    fn binary_chain(&mut self, first: &'a Expr<'a>, floor: Precedence, allow_in: In) -> Parse<ExprKind<'a>> {
        let mut rest = self.list();
        while let Some((Infix::Binary(op), precedence)) = infix(self.kind(), allow_in)
            && precedence > floor
        {
            let position = self.start();
            self.advance();
            let operand = match op {
                BinaryOp::Exp => self.nested(|parser| parser.right_operand(Precedence::Multiplicative, allow_in))?,
                _ => self.right_operand(precedence, allow_in)?,
            };
            rest.push(BinaryStep { op, position, operand });
        }
        Ok(ExprKind::Binary { first, rest: rest.into_bump_slice() })
    }

    fn logical_chain(
        &mut self,
        first: &'a Expr<'a>,
        op: LogicalOp,
        precedence: Precedence,
        allow_in: In,
    ) -> Parse<ExprKind<'a>> {
        // `??` does not mix with `||` or `&&` without parentheses.
        if let ExprKind::Logical { op: earlier, .. } = first.kind
            && !first.parenthesized
            && (earlier == LogicalOp::Coalesce || op == LogicalOp::Coalesce)
        {
            return self.unexpected();
        }
        let floor = if op == LogicalOp::Coalesce { Precedence::And } else { precedence };
        let token = self.kind();
        let mut operands = self.list();
        operands.push(first);
        while self.eat(token) {
            operands.push(self.right_operand(floor, allow_in)?);
        }
        Ok(ExprKind::Logical { op, operands: operands.into_bump_slice() })
    }

    fn right_operand(&mut self, floor: Precedence, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let operand = self.operand(floor, allow_in)?;
        self.binary(start, operand, floor, allow_in)
    }

    #[inline]
    fn operand(&mut self, floor: Precedence, allow_in: In) -> Parse<&'a Expr<'a>> {
        if self.at(T::PrivateName) && floor < Precedence::Relational && allow_in == In::Allowed {
            self.private_in()
        } else {
            self.unary()
        }
    }

    fn private_in(&mut self) -> Parse<&'a Expr<'a>> {
        if self.peek().kind != T::In {
            return self.unexpected();
        }
        let name = self.private_reference();
        self.advance();
        let object = self.right_operand(Precedence::Relational, In::Allowed)?;
        Ok(self.expr(name.start, ExprKind::PrivateIn { name, object }))
    }

    fn unary(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let op = match self.kind() {
            T::Not => UnaryOp::Not,
            T::Minus => UnaryOp::Minus,
            T::Plus => UnaryOp::Plus,
            T::Tilde => UnaryOp::BitNot,
            T::Typeof => UnaryOp::Typeof,
            T::Void => UnaryOp::Void,
            T::Delete => UnaryOp::Delete,
            kind if let Some(op) = update_op(kind) => {
                self.advance();
                let target = self.nested(Self::unary)?;
                self.check_simple_target(target, true, "Invalid left-hand side expression in prefix operation")?;
                return Ok(self.expr(start, ExprKind::Update { op, prefix: true, target }));
            }
            T::Identifier if self.at_await() => {
                self.consume_await()?;
                let operand = self.unary_operand(start)?;
                return Ok(self.expr(start, ExprKind::Await(operand)));
            }
            _ => {
                let expr = self.left_hand_side()?;
                return self.postfix(start, expr);
            }
        };
        self.advance();
        let operand = self.unary_operand(start)?;
        if op == UnaryOp::Delete {
            self.check_deletion(operand)?;
        }
        Ok(self.expr(start, ExprKind::Unary { op, operand }))
    }

    fn unary_operand(&mut self, start: u32) -> Parse<&'a Expr<'a>> {
        let operand = self.nested(Self::unary)?;
        if self.at(T::StarStar) {
            const MESSAGE: &str = "Unary operator used immediately before exponentiation expression. \
                Parenthesis must be used to disambiguate operator precedence";
            return fail(Span::new(start, self.token().end), MESSAGE);
        }
        Ok(operand)
    }

    fn check_deletion(&self, operand: &Expr<'_>) -> Parse<()> {
        match operand.kind {
            ExprKind::Identifier(_) if self.is_strict() => {
                fail(operand.span, "Delete of an unqualified identifier in strict mode.")
            }
            ExprKind::PrivateMember { .. } | ExprKind::Chain(Expr { kind: ExprKind::PrivateMember { .. }, .. }) => {
                fail(operand.span, "Private fields can not be deleted")
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn postfix(&mut self, start: u32, target: &'a Expr<'a>) -> Parse<&'a Expr<'a>> {
        let Some(op) = update_op(self.kind()).filter(|_| !self.token().newline_before) else { return Ok(target) };
        self.check_simple_target(target, true, "Invalid left-hand side expression in postfix operation")?;
        self.advance();
        Ok(self.expr(start, ExprKind::Update { op, prefix: false, target }))
    }
}
