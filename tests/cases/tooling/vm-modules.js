// flags: --experimental-vm-modules --no-warnings
// A program links the modules of vm itself, and answers their import().
const vm = require('vm');
(async () => {
  const context = vm.createContext({ log: console.log });
  const counter = new vm.SyntheticModule(['count'], function () { this.setExport('count', 1); }, { context });
  const texts = {
    a: 'import { count } from "counter"; import { b } from "b"; export const a = () => count; log(b(), import.meta.who, (await import("counter")).count)',
    b: 'import { a } from "a"; export const b = () => `b of ${a()}`',
  };
  const options = { context, initializeImportMeta: (meta, module) => (meta.who = module.identifier), importModuleDynamically: () => counter };
  const modules = { counter };
  const find = (name) => (modules[name] ??= new vm.SourceTextModule(texts[name], { ...options, identifier: name }));
  const root = find('a');
  console.log(root.status, root.dependencySpecifiers);
  await root.link(find);
  await root.evaluate();
  // Native code takes an export that has had one value for a constant.
  for (let round = 0; round < 1e6; round++) root.namespace.a();
  counter.setExport('count', 2);
  console.log(root.status, root.namespace.a(), root.hasAsyncGraph());

  const failing = new vm.SourceTextModule('throw new RangeError("no")');
  failing.linkRequests([]);
  failing.instantiate();
  await failing.evaluate().catch(() => console.log(failing.status, failing.error.name));
  await new vm.SourceTextModule('import { absent } from "x"', { context }).link(() => counter).catch((error) => console.log(error.name));
  const script = new vm.Script('import("x", { with: { key: "value" } })', { importModuleDynamically: (name, referrer, { key }) => (console.log(name, referrer === script, key), counter) });
  console.log((await script.runInThisContext()).count);
})();
