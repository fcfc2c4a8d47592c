//! The variables that are properties: globals, those of a `with`, and those that a sloppy eval declares.

use upshift_vm::{Attributes, Descriptor, JsResult, Name, PropertyKey, Value, Vm};

use crate::bytecode::DeclarationKind;
use crate::compile;

/// Calls `each` with the pairs in an array of declarations.
fn for_each_declaration(
    vm: &Vm,
    declarations: Value,
    mut each: impl FnMut(PropertyKey, DeclarationKind) -> JsResult<()>,
) -> JsResult {
    use DeclarationKind::*;
    let declarations = declarations.as_array().and_then(|array| array.dense()).expect("the constant is an array");
    for &[name, kind] in declarations.as_chunks().0 {
        let is_it = |&candidate: &DeclarationKind| kind.as_number() == Some((candidate as i32).into());
        let kind = [Var, HoistedVar, Function, Let, Const].into_iter().find(is_it).expect("a kind follows each name");
        each(name.to_property_key(vm)?, kind)?;
    }
    Ok(Value::UNDEFINED)
}

/// 9.1.1.4.12 HasLexicalDeclaration
fn is_lexical(vm: &Vm, key: PropertyKey) -> bool {
    vm.realm().lexicals(vm).ordinary_get_own_property(vm, key).is_some()
}

/// The checks of 16.1.7 GlobalDeclarationInstantiation and 19.2.1.3 EvalDeclarationInstantiation.
pub fn check_global_declarations(vm: &Vm, declarations: Value) -> JsResult {
    use DeclarationKind::*;
    let global = vm.global();
    for_each_declaration(vm, declarations, |key, kind| {
        let clashes = match kind {
            HoistedVar => false,
            Var | Function => is_lexical(vm, key),
            Let | Const => {
                is_lexical(vm, key) || global.get_own_property(vm, key)?.is_some_and(|own| !own.is_configurable())
            }
        };
        if clashes {
            Err(vm.syntax_error(format_args!("Identifier '{key}' has already been declared")))
        } else {
            Ok(())
        }
    })?;
    for_each_declaration(vm, declarations, |key, kind| match (kind, global.get_own_property(vm, key)?) {
        (Var | Function, None) if !global.is_extensible(vm)? => {
            Err(vm.type_error(format_args!("Cannot add property {key}, object is not extensible")))
        }
        (Function, Some(own)) if !(own.is_configurable() || own.is_writable() && own.is_enumerable()) => {
            Err(vm.type_error(format_args!("Cannot redefine property: {key}")))
        }
        _ => Ok(()),
    })
}

fn variable_attributes(deletable: Value) -> Attributes {
    if deletable == Value::TRUE { Attributes::DEFAULT } else { Attributes::DEFAULT - Attributes::CONFIGURABLE }
}

pub fn declare_globals(vm: &Vm, declarations: Value, deletable: Value) -> JsResult {
    let realm = vm.realm();
    let global = vm.global();
    for_each_declaration(vm, declarations, |key, kind| {
        match kind {
            DeclarationKind::Function => {}
            DeclarationKind::Let => realm.declare_lexical(vm, key, Attributes::WRITABLE),
            DeclarationKind::Const => realm.declare_lexical(vm, key, Attributes::FROZEN),
            DeclarationKind::Var | DeclarationKind::HoistedVar => {
                if !is_lexical(vm, key) && !global.has_own_property(vm, key)? {
                    let variable = Descriptor::data(Value::UNDEFINED, variable_attributes(deletable));
                    global.ordinary_define_own_property(vm, key, &variable)?;
                }
            }
        }
        Ok(())
    })
}

/// 9.1.1.4.17 CreateGlobalFunctionBinding
pub fn declare_global_function(vm: &Vm, name: Value, function: Value, deletable: Value) -> JsResult {
    let global = vm.global();
    let key = name.to_property_key(vm)?;
    // A global object that forwards its properties holds the declaration itself, and passes on the value.
    if global.interceptor(vm, key).is_some() {
        global.ordinary_define_own_property(vm, key, &Descriptor::data(function, variable_attributes(deletable)))?;
        return Value::from(global).set(vm, key, function, false).map(|()| function);
    }
    let descriptor = match global.get_own_property(vm, key)? {
        Some(own) if !own.is_configurable() => Descriptor::only_value(function),
        _ => Descriptor::data(function, variable_attributes(deletable)),
    };
    global.define_or_throw(vm, key, &descriptor)?;
    Ok(function)
}

pub fn initialize_global_lexical(vm: &Vm, name: Value, value: Value) -> JsResult {
    let lexicals = vm.realm().lexicals(vm);
    let key = name.to_property_key(vm)?;
    let binding = lexicals.ordinary_get_own_property(vm, key).expect("the script has declared the name");
    lexicals.put(vm, key, value, binding.attributes);
    Ok(value)
}

pub fn hoist_to_global(vm: &Vm, name: Value, function: Value) -> JsResult {
    let key = name.to_property_key(vm)?;
    if !is_lexical(vm, key) {
        Value::from(vm.global()).set(vm, key, function, false)?;
    }
    Ok(function)
}

/// 9.1.1.4.7 DeleteBinding
pub fn delete_global(vm: &Vm, name: Value) -> JsResult {
    let key = name.to_property_key(vm)?;
    Ok((!is_lexical(vm, key) && vm.global().delete(vm, key)?).into())
}

/// 19.2.1.1 PerformEval
pub fn direct_eval(vm: &Vm, source: Value, scope: Value, context: Value) -> JsResult {
    let Some(source) = source.as_string() else { return Ok(source) };
    compile::direct_eval(vm, source, scope, context)?.call(vm, vm.global().into(), &[])
}

pub fn declare_eval_variable(vm: &Vm, object: Value, name: Value) -> JsResult {
    let object = object.to_object(vm)?;
    let key = name.to_property_key(vm)?;
    if !object.has_own_property(vm, key)? {
        object.put(vm, key, Value::UNDEFINED, Attributes::DEFAULT);
    }
    Ok(Value::UNDEFINED)
}

/// 9.1.1.2.1 HasBinding
pub fn has_object_binding(vm: &Vm, object: Value, name: Value) -> JsResult {
    let object = object.to_object(vm)?;
    let key = name.to_property_key(vm)?;
    if !object.has_property(vm, key)? {
        return Ok(Value::FALSE);
    }
    match object.get(vm, vm.name(Name::SymbolUnscopables))?.as_object() {
        Some(unscopables) => Ok((!unscopables.get(vm, key)?.to_boolean()).into()),
        None => Ok(Value::TRUE),
    }
}

/// 9.1.1.2.6 GetBindingValue
pub fn get_object_binding(vm: &Vm, object: Value, name: Value, strict: Value) -> JsResult {
    let object = object.to_object(vm)?;
    let key = name.to_property_key(vm)?;
    match object.has_property(vm, key)? {
        true => object.get(vm, key),
        false if strict == Value::TRUE => Err(vm.not_defined(key)),
        false => Ok(Value::UNDEFINED),
    }
}

/// 9.1.1.2.5 SetMutableBinding
pub fn set_object_binding(vm: &Vm, object: Value, name: Value, value: Value, strict: Value) -> JsResult {
    let key = name.to_property_key(vm)?;
    let strict = strict == Value::TRUE;
    if !object.to_object(vm)?.has_property(vm, key)? && strict {
        return Err(vm.not_defined(key));
    }
    object.set(vm, key, value, strict)?;
    Ok(value)
}
