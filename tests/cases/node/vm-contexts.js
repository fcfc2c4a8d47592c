// A context's global object forwards to its sandbox, and the options of vm take effect.
const vm = require('vm');
function show(name, body) {
  try {
    console.log(name, body());
  } catch (error) {
    console.log(name, error.name, error.code);
  }
}
const sandbox = vm.createContext({});
const run = (code, options) => vm.runInContext(code, sandbox, options);

run('var unset; var declared = 1; function hoisted() {} let lexical = 2; implicit = 3');
show('keys', () => Object.keys(sandbox).sort());
show('deleted by the host', () => delete sandbox.implicit && run('typeof implicit'));
show('deleted inside', () => [run('gone = 1; delete gone'), 'gone' in sandbox]);
show('defined', () => run('Object.defineProperty(this, "fixed", { value: 1 }); fixed = 2') && sandbox.fixed);
show('read-only', () => run('"use strict"; fixed = 2'));
show('undeclared', () => run('"use strict"; missing = 2'));
show('itself', () => (sandbox.self = sandbox) && run('self === globalThis'));
show('builtins', () => [run('Array') === Array, run('[] instanceof Array'), run('Object.keys(this).includes("self")')]);
show('inherited', () => vm.runInNewContext('x', Object.create({ x: 1 })));
show('frozen', () => vm.runInNewContext('var y = 2; x = 3; x + y', Object.freeze({ x: 1 })));
show('plain', () => vm.runInContext('this.x = 1; x', vm.createContext(vm.constants.DONT_CONTEXTIFY)));
show('hot', () => {
  sandbox.count = 0;
  sandbox.bump = () => sandbox.count++;
  run('for (let i = 0; i < 20000; i++) { count++; bump(); }');
  return sandbox.count;
});
show('compileFunction', () => vm.compileFunction('return count + a', ['a'], { parsingContext: sandbox })(1));
show('offsets', () => run('new Error().stack', { filename: 'a.js', lineOffset: 4, columnOffset: 7 }).split('\n')[1]);
for (const code of ['eval("1")', '(0, eval)("1")', 'Function("1")']) {
  show(code, () => vm.runInNewContext(code, {}, { contextCodeGeneration: { strings: false } }));
}

globalThis.spin = function (rounds) {
  let total = 0;
  for (let i = 0; i < rounds; i++) total = (total + i) | 0;
  return total;
};
for (let i = 0; i < 300; i++) globalThis.spin(1000);
const timeout = 20;
show('a loop that was optimized before', () => vm.runInThisContext('spin(Infinity)', { timeout }));
show('catch', () => run('for (;;) try { for (;;); } catch {} finally { continue; }', { timeout }));
show('backtracking', () => run('/^(a+)+$/.test("a".repeat(60) + "b")', { timeout }));
show('in time', () => run('1 + 1', { timeout: 1e6 }));
sandbox.nested = (inner) => run('for (;;);', { timeout: inner });
show('inner limit', () => run(`try { nested(${timeout}) } catch (error) { error.code }`, { timeout: 1e6 }));
show('outer limit', () => run('try { nested(1e6) } catch { "caught" }', { timeout }));
show('no limit of zero', () => run('1', { timeout: 0 }));
const endless = 'Promise.resolve().then(() => { for (;;); })';
show('microtasks', () => vm.runInNewContext(endless, {}, { timeout, microtaskMode: 'afterEvaluate' }));

const apart = vm.createContext({ log: console.log }, { microtaskMode: 'afterEvaluate' });
Promise.resolve().then(() => console.log("the host's microtask"));
vm.runInContext('(async () => { await 1; log("a microtask of the context"); })(); () => Promise.resolve(2).then((n) => log(n))', apart)();
setTimeout(() => {
  console.log('a later task');
  vm.runInContext('', apart);
});
