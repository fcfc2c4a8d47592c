// flags: --predictable
// On the virtual clock an operation takes longer on a larger input, in the interpreter and in either tier's code.
const text = (size) => 'abc '.repeat(size).split('').join('');
const numbers = (size) => Array.from({ length: size }, (_, i) => (i * 7919) % size);
const table = (size) => Object.fromEntries(numbers(size).map((n) => [`key${n}`, n]));

const operations = {
  'string indexOf': [text, (s) => s.indexOf('z')],
  toUpperCase: [text, (s) => s.toUpperCase()],
  split: [text, (s) => s.split(' ')],
  encodeURIComponent: [text, (s) => encodeURIComponent(s)],
  'equal strings': [(size) => [text(size), text(size)], (pair) => pair[0] === pair[1]],
  'regular expression': [text, (s) => /^(?:[a-c]+ )*z/.test(s)],
  'array includes': [numbers, (array) => array.includes(-1)],
  slice: [numbers, (array) => array.slice()],
  join: [numbers, (array) => array.join()],
  toSorted: [numbers, (array) => array.toSorted()],
  'new Set': [numbers, (array) => new Set(array)],
  'typed fill': [(size) => new Float64Array(size), (array) => array.fill(1)],
  'Object.entries': [table, (object) => Object.entries(object)],
  'JSON.stringify': [table, (object) => JSON.stringify(object)],
  'JSON.parse': [(size) => JSON.stringify(table(size)), (s) => JSON.parse(s)],
  'BigInt product': [(size) => 3n ** BigInt(size), (n) => n * n],
};

function timeOf(operation, input) {
  const start = performance.now();
  operation(input);
  return performance.now() - start;
}

/** The least of a few, since any one may hold a collection or a compilation. */
const leastTime = (operation, input) => Math.min(...[1, 2, 3, 4].map(() => timeOf(operation, input)));

for (const [name, [make, operation]] of Object.entries(operations)) {
  const small = make(10);
  const large = make(20000);
  for (const tier of ['interpreter', 'maglev', 'turbofan']) {
    if (tier === 'maglev') %OptimizeMaglevOnNextCall(operation);
    if (tier === 'turbofan') %OptimizeFunctionOnNextCall(operation);
    const ratio = leastTime(operation, large) / leastTime(operation, small);
    if (!(ratio > 5)) throw new Error(`${name} in ${tier} takes ${ratio} times as long on a large input`);
  }
}

// A search pays for the way that it has gone, and not for all of its input.
const haystack = text(20000);
const early = leastTime((s) => s.indexOf('c'), haystack);
const never = leastTime((s) => s.indexOf('z'), haystack);
if (!(never > 5 * early)) throw new Error(`a search that ends at once takes ${early} ms, and one to the end ${never} ms`);
