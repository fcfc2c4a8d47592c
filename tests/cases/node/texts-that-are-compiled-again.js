// What is compiled once for many calls must act as if it were compiled for each.
const vm = require('node:vm');

const often = (action) => Array.from({ length: 3000 }, (_, index) => action(index)).slice(-3);
const areDistinct = (values) => new Set(values).size === values.length;
const indirect = globalThis.eval;

function inFirstScope(x) {
  return eval('x');
}

function inSecondScope(y, x) {
  'use strict';
  return [eval('x'), eval('(function () { return this; })()')];
}

console.log(often(inFirstScope), often((index) => inSecondScope(0, -index)), typeof indirect('(function () { return this; })()'));
console.log(often((index) => new Function('x', 'return () => x')(index)).map((get) => get()));
console.log(often((index) => new Function(index % 2 ? 'a,b' : 'b,a', 'return a - b')(1, 2)));
console.log(often((index) => (index % 2 ? Function : Object.getPrototypeOf(function* () {}).constructor)('return 1')()).map((result) => typeof result));

globalThis.tag = (strings) => strings;
for (const make of [() => indirect('tag`a`'), () => eval('(() => tag`a`)()'), () => new Function('return tag`a`')()]) {
  console.log(areDistinct(often(make)));
}
for (const text of ['[1, 2]', '({ a: [] }).a', '/a/', '(class {})', '(function () {}).prototype']) console.log(areDistinct(often(() => indirect(text))));
const [First, Second] = often(() => indirect('(class { #own; static has(it) { return #own in it; } })'));
console.log(First.has(new First()), First.has(new Second()));

const script = new vm.Script('[count++].constructor');
const contexts = [vm.createContext({ count: 0 }), vm.createContext({ count: 10 })];
console.log(new Set(often((index) => script.runInContext(contexts[index % 2]))).size, contexts);
const placeOf = (options) => /\w+\.js:\d+/.exec(vm.runInThisContext('new Error().stack', options))[0];
console.log([{ filename: 'a.js' }, { filename: 'b.js' }, { filename: 'a.js', lineOffset: 5 }, { filename: 'a.js' }].map(placeOf));

for (let turn = 0; turn < 2; turn++) {
  try {
    console.log(vm.runInThisContext('let once = 1; once'));
  } catch (error) {
    console.log(error.name);
  }
}
