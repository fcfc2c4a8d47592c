// Which builtin class a value belongs to, whatever its prototype says.
'use strict';

const { brandOf } = binding('values');

const BOXES = ['Number', 'String', 'Boolean', 'BigInt', 'Symbol'];
const ELEMENTS = 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64'.split(' ');
const tagOf = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;
const branded = (brand) => (value) => brandOf(value) === brand;
const anyOf = (...brands) => (value) => brands.includes(brandOf(value));
const tagged = (...tags) => (value) => typeof value === 'function' && tags.includes(value[Symbol.toStringTag]);

for (const name of 'ArrayBuffer SharedArrayBuffer DataView Date Map Set WeakMap WeakSet Promise Proxy RegExp TypedArray'.split(' ')) exports[`is${name}`] = branded(name);
for (const name of BOXES) exports[`is${name}Object`] = branded(name);
for (const name of ELEMENTS) exports[`is${name}Array`] = (value) => tagOf.call(value) === `${name}Array`;

Object.assign(exports, {
  isAnyArrayBuffer: anyOf('ArrayBuffer', 'SharedArrayBuffer'),
  isArrayBufferView: (value) => ArrayBuffer.isView(value),
  isArgumentsObject: branded('Arguments'),
  isBoxedPrimitive: anyOf(...BOXES),
  isNativeError: branded('Error'),
  isMapIterator: branded('Map Iterator'),
  isSetIterator: branded('Set Iterator'),
  isGeneratorObject: anyOf('Generator', 'AsyncGenerator'),
  isAsyncFunction: tagged('AsyncFunction', 'AsyncGeneratorFunction'),
  isGeneratorFunction: tagged('GeneratorFunction', 'AsyncGeneratorFunction'),
  isModuleNamespaceObject: (value) => value?.[Symbol.toStringTag] === 'Module' && Object.getPrototypeOf(value) === null,
  isKeyObject: (value) => require('internal/key-object').isKeyObject(value),
  isCryptoKey: (value) => require('internal/key-object').isCryptoKey(value),
  isEventTarget: (value) => require('internal/event-target').isEventTarget(value),
  isExternal: branded('External'),
});
