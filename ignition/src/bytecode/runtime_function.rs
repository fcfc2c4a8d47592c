//! The functions behind `CallRuntime`: operations too rare or too large to deserve a bytecode.
//!
//! Any of them may throw and may run JavaScript. None looks at its caller's registers.

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident),*) $(+ $rest:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum RuntimeFunction {
            $(#[doc = concat!("`", stringify!(($($parameter),*) $(+ $rest)?), "`")] $(#[$doc])* $name,)*
        }

        impl RuntimeFunction {
            pub const ALL: &[RuntimeFunction] = &[$(RuntimeFunction::$name),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// How many arguments it needs.
            pub fn arity(self) -> usize {
                [$(<[&str]>::len(&[$(stringify!($parameter)),*])),*][self as usize]
            }

            /// Whether it takes any number of further arguments.
            pub fn is_variadic(self) -> bool {
                [$(!stringify!($($rest)?).is_empty()),*][self as usize]
            }
        }
    };
}

runtime_functions! {
    ThrowTypeError(message);
    ThrowReferenceError(message);
    ThrowIteratorResultNotObject(result);

    ToObject(value);
    /// An object without a prototype.
    CreateBareObject();
    /// A new object for a [`Constant::RegExp`](super::Constant::RegExp).
    CreateRegExp(literal);
    /// `__proto__: prototype` in an object literal.
    SetLiteralPrototype(object, prototype);
    /// `[leading, ...array]`, for a plain array.
    SpreadArray(array) + leading;
    /// Likewise for a string, a Map or a Set. It gives `undefined` if the iterator is needed.
    SpreadAtOnce(iterable) + leading;
    /// Adds to a literal under construction the elements of a plain array, from `index` on.
    AppendArray(literal, array, index);
    /// A spread in an object literal, unless it comes first, and rest in an object pattern. Returns `target`.
    CopyDataProperties(target, source) + excluded_keys;
    DeleteProperty(object, key, strict);
    /// `super[key]`, where `start` is the prototype of the home object.
    GetSuper(receiver, key, start);
    /// Returns `value`.
    SetSuper(receiver, key, start, value, strict);

    /// Returns `function`. The prefix is a string such as `"get "`.
    SetFunctionName(function, key, prefix);
    /// Links the constructor to its heritage, which is the hole if it has none. Returns its new `prototype`.
    DefineClass(constructor, heritage);
    /// Defines a property that is not enumerable.
    DefineMethod(object, key, function);
    DefineGetter(object, key, function, enumerable);
    DefineSetter(object, key, function, enumerable);
    CreatePrivateSymbol(description);
    /// Makes each element an alias of the context slot with the same index in `slots`, unless that is negative.
    MapArguments(arguments, context, slots);

    /// Throws unless all can be declared. The array alternates names and [`DeclarationKind`](super::DeclarationKind)s.
    CheckGlobalDeclarations(declarations);
    /// Declares all but the functions.
    DeclareGlobals(declarations, deletable);
    DeclareGlobalFunction(name, function, deletable);
    InitializeGlobalLexical(name, value);
    /// Assigns a function in a block to its global `var`, unless a lexical declaration has the name.
    HoistToGlobal(name, function);
    DeleteGlobal(name);
    DeclareEvalVariable(object, name);
    /// Whether the object of a `with`, or of an eval's variables, binds the name.
    HasObjectBinding(object, name);
    GetObjectBinding(object, name, strict);
    /// Returns `value`.
    SetObjectBinding(object, name, value, strict);
    /// Whether this is the running realm's `eval`.
    IsEval(callee);
    /// `scope` is a [`Constant::EvalContext`](super::Constant::EvalContext).
    DirectEval(source, scope, context);

    /// If `next` is the hole, `iterator` is a plain array whose iteration has reached `index`.
    CloseIterator(iterator, next, index);
    /// Likewise, but ignores whatever closing throws or returns.
    CloseIteratorAfterThrow(iterator, next, index);
    GetAsyncIterator(iterable);

    /// The object of a generator or an async generator.
    CreateGenerator(function);
    /// Ends a synchronous generator, and returns its last iterator result.
    FinishGenerator(generator, value);
    /// The generator that runs an async function, with the function's promise.
    CreateAsyncActivation(function);
    /// Arranges for `generator` to be resumed once `value` settles. Returns what the `Suspend` after it returns.
    Await(generator, value);
    /// Returns the async function's promise.
    ResolveAsyncFunction(generator, value);
    /// Returns the async function's promise.
    RejectAsyncFunction(generator, reason);

    /// The resources of one scope's `using` declarations.
    CreateDisposeStack();
    /// Returns `value`.
    AddDisposable(stack, value, is_async);
    /// Adds to the errors that disposal will end by throwing.
    AddDisposeError(stack, error);
    /// Disposes of resources until there is a value to await, and returns that. At the end it returns the hole.
    DisposeNext(stack);

    /// `import(specifier, options)`, relative to the innermost script on the stack.
    ImportCall(specifier, options);
    ImportMeta(module);
}
