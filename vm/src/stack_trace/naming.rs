//! A call in V8's words, such as `async Shape.area [as size] (/app.js:3:9)`. Nothing here runs the program.

use super::capture::{Call, Role};
use crate::heap::Gc;
use crate::{FunctionKind, Intrinsic, Kind, Name, NameHint, Object, Origin, PropertyKey, Value, Vm};

fn chain(vm: &Vm, first: Gc<Object>) -> impl Iterator<Item = Gc<Object>> {
    std::iter::successors(Some(first), |object| object.shape(vm).prototype())
}

fn own_value(vm: &Vm, object: Gc<Object>, name: Name) -> Option<Value> {
    Some(object.ordinary_get_own_property(vm, vm.name(name))?.value)
}

fn nonempty(value: Value) -> Option<String> {
    value.as_string().filter(|text| !text.is_empty()).map(|text| text.to_string())
}

fn name_of_function(vm: &Vm, function: Value) -> Option<String> {
    let data = function.as_function()?.data();
    own_value(vm, function.as_object()?, Name::name).and_then(nonempty).or_else(|| nonempty(data.name().into()))
}

fn name_of_class(vm: &Vm, this: Value) -> String {
    let Some(object) = this.as_object() else {
        let primitives = [
            (this.is_string(), "String"),
            (this.is_number(), "Number"),
            (this.as_symbol().is_some(), "Symbol"),
            (this.as_bigint().is_some(), "BigInt"),
        ];
        return primitives.into_iter().find(|row| row.0).map_or("Boolean", |row| row.1).into();
    };
    if object.kind().is_proxy() {
        return "Proxy".into();
    }
    let named = |holder: Gc<Object>| {
        let constructor = own_value(vm, holder, Name::constructor).filter(|_| holder != object);
        let by_constructor = constructor.and_then(|constructor| name_of_function(vm, constructor));
        by_constructor.or_else(|| own_value(vm, holder, Name::SymbolToStringTag).and_then(nonempty))
    };
    name_of_function(vm, this).or_else(|| chain(vm, object).find_map(named)).unwrap_or_else(|| "Object".into())
}

fn name_of_holder(holder: Intrinsic) -> String {
    match holder {
        Intrinsic::Json => "JSON".into(),
        _ => format!("{holder:?}").trim_end_matches("Prototype").into(),
    }
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$'))
}

impl Call {
    pub fn is_builtin(&self) -> bool {
        self.frame.function.user_script().is_none()
    }

    /// For `Promise.all` and its kin, which of its promises it waits for.
    pub fn promise_index(&self) -> Option<u32> {
        (self.is_builtin() && self.role == Role::Waiting).then_some(self.frame.bytecode_offset)
    }

    pub fn is_eval(&self) -> bool {
        self.frame.function.user_script().is_some_and(|(script, _)| script.name == "<anonymous>")
    }

    pub fn is_strict(&self) -> bool {
        !matches!(&self.frame.function.origin, Origin::Source { summary: Some(summary), .. } if !summary.is_strict())
    }

    pub fn function_name(&self, vm: &Vm) -> Option<String> {
        let own = self.closure.and_then(|closure| name_of_function(vm, closure.into()));
        let inferred = || {
            let label = self.frame.function.label().replace(".prototype.", ".");
            Some(label.trim_start_matches("this.").to_owned()).filter(|label| !label.is_empty())
        };
        own.or_else(inferred)
    }

    /// The class of its receiver. Where the frame has not kept that, the class that defines the method.
    pub fn type_name(&self, vm: &Vm) -> Option<String> {
        let function = self.frame.function;
        if matches!(self.role, Role::Plain | Role::Construct) || self.this == Value::NULL {
            return None;
        }
        if !self.this.is_undefined() {
            return (self.this != function.realm.global(vm).into()).then(|| name_of_class(vm, self.this));
        }
        match (function.user_script(), function.name_hint.get()) {
            (None, _) if function.kind == FunctionKind::NativeConstructor => None,
            (None, _) => {
                let is_global =
                    |holder| matches!(holder, Intrinsic::Global | Intrinsic::ParseInt | Intrinsic::ParseFloat);
                vm.library.holder_of(&function.origin).filter(|&holder| !is_global(holder)).map(name_of_holder)
            }
            (Some((script, _)), Some(NameHint::MethodOf(class))) => Some(script.source.slice(class).to_string()),
            (Some(_), _) => match &function.origin {
                Origin::Source { summary: Some(summary), .. }
                    if summary.kind() == upshift_frontend::FunctionKind::Method =>
                {
                    Some("Object".into())
                }
                _ => None,
            },
        }
    }

    /// The key under which its receiver has it, if there is just one.
    pub fn method_name(&self, vm: &Vm) -> Option<String> {
        let name = self.function_name(vm);
        let Some((receiver, closure)) = self.this.as_object().zip(self.closure) else {
            return name.filter(|name| is_identifier(name) && self.type_name(vm).is_some());
        };
        let holds = |holder: Gc<Object>, key: PropertyKey| {
            holder.ordinary_get_own_property(vm, key).is_some_and(|property| match property.accessor() {
                Some(accessor) => [accessor.getter(), accessor.setter()].contains(&closure.into()),
                None => property.value == closure.into(),
            })
        };
        let likely = name.as_deref().and_then(|name| name.rsplit([' ', '.']).next());
        if likely.is_some_and(|likely| chain(vm, receiver).any(|holder| holds(holder, vm.key(likely)))) {
            return likely.map(String::from);
        }
        // Listing the keys of the others could take long, or make every builtin.
        let is_searched = |holder: &Gc<Object>| {
            let is_root = holder.shape(vm).prototype().is_none() && *holder != receiver;
            matches!(holder.kind(), Kind::Object | Kind::Function) && !is_root
        };
        let mut names = Vec::new();
        for holder in chain(vm, receiver).filter(is_searched) {
            let keys = holder.ordinary_own_keys(vm);
            names.extend(
                keys.iter().filter(|&&key| key.as_symbol().is_none() && holds(holder, key)).map(|key| key.to_string()),
            );
        }
        names.dedup();
        names.pop().filter(|_| names.is_empty())
    }

    pub fn file_name(&self, vm: &Vm) -> Option<String> {
        let (script, _) = self.frame.function.user_script()?;
        Some(vm.host().script_url(vm, &script.name).unwrap_or_else(|| script.name.clone()))
    }

    fn title(&self, vm: &Vm) -> Option<String> {
        let name = self.function_name(vm);
        if self.role == Role::Construct {
            return Some(format!("new {}", name.as_deref().unwrap_or("<anonymous>")));
        }
        let Some(class) = self.type_name(vm) else { return name };
        let method = self.method_name(vm);
        let Some(name) = name else { return Some(format!("{class}.{}", method.as_deref().unwrap_or("<anonymous>"))) };
        let alias = method.filter(|method| name.rsplit([' ', '.']).next() != Some(method));
        let alias = alias.map(|method| format!(" [as {method}]")).unwrap_or_default();
        Some(if is_identifier(&name) && name != class { format!("{class}.{name}{alias}") } else { name + &alias })
    }

    pub fn describe(&self, vm: &Vm) -> String {
        let place = match (self.file_name(vm), self.promise_index()) {
            (Some(file), _) => {
                let site = self.frame.site(vm);
                format!("{}:{}:{}", if file.is_empty() { "<anonymous>" } else { &file }, site.line, site.column)
            }
            (None, Some(index)) => format!("index {index}"),
            (None, None) => "<anonymous>".into(),
        };
        let prefix = if self.role == Role::Waiting { "async " } else { "" };
        match self.title(vm) {
            Some(title) => format!("{prefix}{title} ({place})"),
            None => format!("{prefix}{place}"),
        }
    }
}
