//! The syntax tree of one unit. Nodes live in the caller's arena and are all `Copy`.

use crate::{Name, ScopeId, Span, Text};

/// A function inside the unit: an index into [`crate::Parsed::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// One occurrence of a name in the unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RefId(pub(crate) u32);

/// A use or a declaration of a variable, written or synthetic. [`crate::Scopes::reference`] resolves it.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub id: RefId,
    pub start: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Without the parentheses around it.
    pub span: Span,
    pub parenthesized: bool,
}

pub type Exprs<'a> = &'a [&'a Expr<'a>];

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    /// The digits without prefix, separators or `n`.
    BigInt {
        digits: &'a str,
        radix: u32,
    },
    String(Text<'a>),
    RegExp(&'a RegExp<'a>),
    Template(&'a Template<'a>),
    /// The span's start identifies the site, whose strings object is made once.
    TaggedTemplate {
        tag: &'a Expr<'a>,
        template: &'a Template<'a>,
    },
    Identifier(Ident),
    This(Ident),
    NewTarget(Ident),
    ImportMeta,
    /// Elements may be `Hole` or `Spread`.
    Array(Exprs<'a>),
    /// Only in an array literal.
    Hole,
    /// Only in an array literal or a list of arguments.
    Spread(&'a Expr<'a>),
    Object(&'a [Property<'a>]),
    /// A function expression or an arrow function.
    Function(FunctionId),
    Class(&'a Class<'a>),
    /// `object.name`; `optional` for `?.`, and then a `Chain` is around it.
    Member {
        object: &'a Expr<'a>,
        name: Name,
        optional: bool,
    },
    Index {
        object: &'a Expr<'a>,
        index: &'a Expr<'a>,
        optional: bool,
    },
    /// See [`crate::Scopes::private_member`].
    PrivateMember {
        object: &'a Expr<'a>,
        name: Ident,
        optional: bool,
    },
    /// `#name in object`.
    PrivateIn {
        name: Ident,
        object: &'a Expr<'a>,
    },
    SuperMember(&'a SuperMember<'a>),
    /// The extent of an optional chain: where a nullish `?.` inside jumps to.
    Chain(&'a Expr<'a>),
    Call {
        callee: &'a Expr<'a>,
        arguments: Exprs<'a>,
        optional: bool,
    },
    /// `eval(…)`, direct if the callee (an `Identifier`) is the realm's. See [`crate::Scopes::eval_context`].
    EvalCall {
        callee: &'a Expr<'a>,
        arguments: Exprs<'a>,
        scope: ScopeId,
    },
    SuperCall(&'a SuperCall<'a>),
    New {
        callee: &'a Expr<'a>,
        arguments: Exprs<'a>,
    },
    ImportCall {
        specifier: &'a Expr<'a>,
        options: Option<&'a Expr<'a>>,
    },
    /// `%name(arguments)`, with no spread.
    NativeCall {
        name: Name,
        arguments: Exprs<'a>,
    },
    Unary {
        op: UnaryOp,
        operand: &'a Expr<'a>,
    },
    /// The target is as in [`Pattern::Expr`], or a plain `Identifier`.
    Update {
        op: UpdateOp,
        prefix: bool,
        target: &'a Expr<'a>,
    },
    /// `((first op₁ e₁) op₂ e₂) …`: apply each step in turn to the value so far. `rest` is not empty.
    Binary {
        first: &'a Expr<'a>,
        rest: &'a [BinaryStep<'a>],
    },
    /// Two operands or more.
    Logical {
        op: LogicalOp,
        operands: Exprs<'a>,
    },
    Conditional {
        test: &'a Expr<'a>,
        consequent: &'a Expr<'a>,
        alternate: &'a Expr<'a>,
    },
    Assign {
        target: Pattern<'a>,
        value: &'a Expr<'a>,
    },
    /// The target is as in `Update`.
    CompoundAssign {
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    LogicalAssign {
        op: LogicalOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Sequence(Exprs<'a>),
    Yield(Option<&'a Expr<'a>>),
    YieldStar(&'a Expr<'a>),
    Await(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct BinaryStep<'a> {
    pub op: BinaryOp,
    /// Where the operator is.
    pub position: u32,
    pub operand: &'a Expr<'a>,
}

macro_rules! operators {
    ($($name:ident { $($variant:ident $text:literal)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self { $($name::$variant => $text),* }
            }
        }
    )*};
}

operators! {
    UnaryOp { Minus "-" Plus "+" Not "!" BitNot "~" Typeof "typeof" Void "void" Delete "delete" }
    UpdateOp { Increment "++" Decrement "--" }
    LogicalOp { And "&&" Or "||" Coalesce "??" }
    BinaryOp {
        Add "+" Sub "-" Mul "*" Div "/" Rem "%" Exp "**" Shl "<<" Sar ">>" Shr ">>>" BitAnd "&" BitOr "|" BitXor "^"
        Eq "==" NotEq "!=" StrictEq "===" StrictNotEq "!==" Lt "<" LtEq "<=" Gt ">" GtEq ">="
        In "in" Instanceof "instanceof"
    }
    DeclarationKind { Var "var" Let "let" Const "const" Using "using" AwaitUsing "await using" }
}

#[derive(Clone, Copy, Debug)]
pub struct RegExp<'a> {
    pub pattern: Text<'a>,
    pub flags: Text<'a>,
}

/// There is one more string than there are expressions.
#[derive(Clone, Copy, Debug)]
pub struct Template<'a> {
    pub strings: &'a [TemplateString<'a>],
    pub expressions: Exprs<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateString<'a> {
    /// `None` only in a tagged template, for a malformed escape.
    pub cooked: Option<Text<'a>>,
    pub raw: Text<'a>,
}

/// `super.name` (the key is `Name`) or `super[index]` (`Computed`).
#[derive(Clone, Copy, Debug)]
pub struct SuperMember<'a> {
    pub this: Ident,
    pub home: Ident,
    pub key: PropertyKey<'a>,
}

/// Constructs the prototype of `function`, binds `this` (an error unless it holds the hole), then calls
/// [`crate::Scopes::instance_initializer`].
#[derive(Clone, Copy, Debug)]
pub struct SuperCall<'a> {
    pub this: Ident,
    pub new_target: Ident,
    pub function: Ident,
    pub arguments: Exprs<'a>,
    /// In a default constructor: pass on the frame's own arguments, without iterating.
    pub forwards_arguments: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum PropertyKey<'a> {
    Name(Name),
    /// May spell an array index.
    String(Text<'a>),
    Number(f64),
    BigInt {
        digits: &'a str,
        radix: u32,
    },
    Computed(&'a Expr<'a>),
    /// Only in a class.
    Private(Ident),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug)]
pub enum Property<'a> {
    Value {
        key: PropertyKey<'a>,
        value: &'a Expr<'a>,
        shorthand: bool,
    },
    /// `__proto__: value`, which sets the prototype.
    Prototype {
        key: PropertyKey<'a>,
        value: &'a Expr<'a>,
    },
    /// A method that may use `super` has a `home_scope`, whose one variable is [`Name::HOME`]: enter it, store the
    /// object there, create the closure, and leave it.
    Method {
        kind: MethodKind,
        key: PropertyKey<'a>,
        function: FunctionId,
        home_scope: Option<ScopeId>,
    },
    Spread(&'a Expr<'a>),
}

/// A class. All of it is strict code. To evaluate it:
/// 1. enter `scope`, evaluate `heritage`, and enter `body_scope`, which creates the private symbols and brands;
/// 2. create the constructor and the prototype. Where [`crate::Scopes::find`] has them in `body_scope`, store the
///    prototype in [`Name::HOME`] and the constructor in [`Name::STATIC_HOME`];
/// 3. go through `members` in order;
/// 4. store a closure of `instance_initializer`, if there is one, in [`Name::INITIALIZER`] of `body_scope`;
/// 5. initialize `name` with the constructor;
/// 6. call a closure of `static_initializer` with the constructor as `this`.
#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    /// The constant binding that the class's own code sees.
    pub name: Option<Ident>,
    pub scope: ScopeId,
    pub heritage: Option<&'a Expr<'a>>,
    pub body_scope: ScopeId,
    /// Written or default. Its span is the class's.
    pub constructor: FunctionId,
    pub members: &'a [ClassMember<'a>],
    /// A function of `AddBrand` and `DefineField` statements.
    pub instance_initializer: Option<FunctionId>,
    /// A function of `AddBrand`, `DefineField` and `StaticBlock` statements.
    pub static_initializer: Option<FunctionId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassMember<'a> {
    /// With a private key, store the closure in the variable that [`crate::Scopes::private_member`] gives.
    Method { kind: MethodKind, key: PropertyKey<'a>, is_static: bool, function: FunctionId },
    /// If the key is computed, evaluate it to a property key and store that in `key_variable`. Nothing else to do.
    Field { key: PropertyKey<'a>, is_static: bool, key_variable: Option<Ident> },
    /// Nothing to do: it marks where the constructor was written.
    Constructor { key: PropertyKey<'a> },
    /// Nothing to do: the static initializer runs it.
    StaticBlock,
}

/// What a declaration binds or an assignment writes.
#[derive(Clone, Copy, Debug)]
pub enum Pattern<'a> {
    Identifier(Ident),
    /// Only in assignments: a `Member`, `Index`, `PrivateMember` or `SuperMember`; an `Identifier` in parentheses
    /// (which gives no name to a function); or, in sloppy code, a `Call` or `EvalCall`, which is evaluated and then
    /// throws a `ReferenceError`.
    Expr(&'a Expr<'a>),
    Array(&'a ArrayPattern<'a>),
    Object(&'a ObjectPattern<'a>),
}

/// A target with its default value, or a declared target with its initializer.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub target: Pattern<'a>,
    pub initializer: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct ArrayPattern<'a> {
    pub elements: &'a [Option<Element<'a>>],
    pub rest: Option<Pattern<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ObjectPattern<'a> {
    pub properties: &'a [PatternProperty<'a>],
    pub rest: Option<Pattern<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct PatternProperty<'a> {
    pub key: PropertyKey<'a>,
    pub value: Element<'a>,
    pub shorthand: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

pub type Stmts<'a> = &'a [&'a Stmt<'a>];

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Empty,
    Debugger,
    /// Directives are here too. An arrow function's expression body is a `Return`.
    Expression(&'a Expr<'a>),
    Block(Block<'a>),
    Declaration(Declaration<'a>),
    /// The closure was made on entry to the scope. All that is left is [`crate::Scopes::annex_b_copy`].
    Function(FunctionId),
    Class {
        binding: Ident,
        class: &'a Class<'a>,
    },
    /// `if … else if … else …`, with one arm or more.
    If {
        arms: &'a [IfArm<'a>],
        otherwise: Option<&'a Stmt<'a>>,
    },
    While {
        test: &'a Expr<'a>,
        body: &'a Stmt<'a>,
    },
    DoWhile {
        body: &'a Stmt<'a>,
        test: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    ForEach(&'a ForEach<'a>),
    /// The discriminant is evaluated outside `scope`.
    Switch {
        discriminant: &'a Expr<'a>,
        scope: ScopeId,
        cases: &'a [SwitchCase<'a>],
    },
    Labeled {
        label: Name,
        body: &'a Stmt<'a>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<&'a Expr<'a>>),
    Throw(&'a Expr<'a>),
    Try(&'a Try<'a>),
    /// Evaluate `object`, enter `scope`, and store the object in its variable [`Name::WITH_OBJECT`].
    With {
        object: &'a Expr<'a>,
        scope: ScopeId,
        body: &'a Stmt<'a>,
    },

    /// In a class's initializer: adds the private symbol in this variable to `this`, or throws if it is there.
    AddBrand {
        this: Ident,
        brand: Ident,
    },
    /// In a class's initializer. A computed key is an `Identifier` whose variable holds the property key.
    DefineField {
        this: Ident,
        key: &'a PropertyKey<'a>,
        value: Option<&'a Expr<'a>>,
    },
    /// In a class's static initializer: calls a closure of `function` on `this`.
    StaticBlock {
        this: Ident,
        function: FunctionId,
    },

    /// `export` before a declaration, or `export default` before a function or class declaration: run it.
    /// An anonymous one is bound to [`Name::DEFAULT_EXPORT`], and its `name` is "default".
    Export {
        declaration: &'a Stmt<'a>,
        is_default: bool,
    },
    /// `export default value`: initialize `binding`. An anonymous function is named "default".
    ExportDefault {
        binding: Ident,
        value: &'a Expr<'a>,
    },
    /// Any other import or export: nothing to run.
    ModuleLink(&'a ModuleLink<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub scope: ScopeId,
    pub body: Stmts<'a>,
}

/// `let x;` stores `undefined`; `var x;` does nothing.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    pub declarators: &'a [Element<'a>],
}

/// A function declaration as a body is wrapped in a `Block` with the same span.
#[derive(Clone, Copy, Debug)]
pub struct IfArm<'a> {
    pub test: &'a Expr<'a>,
    pub body: &'a Stmt<'a>,
}

/// `scope` is around the whole loop. If it has a context and `init` declares with `let`, replace the context with a
/// copy after `init` and before each `update`.
#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub scope: ScopeId,
    /// A `Declaration` or an `Expression`.
    pub init: Option<&'a Stmt<'a>>,
    pub test: Option<&'a Expr<'a>>,
    pub update: Option<&'a Expr<'a>>,
    pub body: &'a Stmt<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

/// Enter `scope` once to evaluate `subject` (its variables stay uninitialized) and leave it; then enter it afresh for
/// each iteration, to bind `target` and run `body`.
#[derive(Clone, Copy, Debug)]
pub struct ForEach<'a> {
    pub kind: ForEachKind,
    pub scope: ScopeId,
    /// `None` if `target` is assigned, not declared.
    pub declaration: Option<DeclarationKind>,
    pub target: Pattern<'a>,
    /// Sloppy `for (var x = initializer in …)`: assigned before `subject` is evaluated.
    pub initializer: Option<&'a Expr<'a>>,
    pub subject: &'a Expr<'a>,
    pub body: &'a Stmt<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct SwitchCase<'a> {
    /// `None` for `default`.
    pub test: Option<&'a Expr<'a>>,
    pub body: Stmts<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub block: Block<'a>,
    pub handler: Option<Catch<'a>>,
    pub finalizer: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    /// Holds the parameter, and is around `body`.
    pub scope: ScopeId,
    pub parameter: Option<Pattern<'a>>,
    pub body: Block<'a>,
}

/// An import or export as it was written. Linking reads [`crate::module::ModuleInfo`] instead.
#[derive(Clone, Copy, Debug)]
pub enum ModuleLink<'a> {
    Import {
        specifiers: &'a [ImportSpecifier],
        from: ModuleSource<'a>,
    },
    /// Pairs of a local (or imported) name and an exported name.
    ExportNamed {
        specifiers: &'a [(ModuleName, ModuleName)],
        from: Option<ModuleSource<'a>>,
    },
    ExportAll {
        exported: Option<ModuleName>,
        from: ModuleSource<'a>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum ImportSpecifier {
    Default(Name),
    Namespace(Name),
    Named { imported: ModuleName, local: Name },
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleName {
    pub name: Name,
    pub quoted: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleSource<'a> {
    pub specifier: Name,
    pub attributes: &'a [(ModuleName, Name)],
}
