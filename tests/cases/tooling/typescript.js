// TypeScript runs with its types removed. Lines and columns stay, and what would need new code is refused.
const { stripTypeScriptTypes } = require('module');
process.removeAllListeners('warning');
for (const code of [
  'const a: number = 1, b = a as unknown as string; b',
  'function f<T>(this: void, a?: T, ...rest: T[]): T { return a!; } f<number>(2)',
  'function f(a: string): void; function f(a: any) { return a } f(3)',
  'abstract class A<T> { abstract x: T; protected static readonly y?: number = 4; [key: string]: any; declare z: 1; m?(): void }\nclass B extends A<1> implements C, D<2> { public override x!: 1; private ["k"] = 5 }\n[B.y, Object.keys(new B)].join()',
  'class A { a = 1\n public ["b"] = 2; get: number\n c() {} }; Object.keys(new A).join()',
  'let f = () => 6\ntype T = 1\n(7)',
  'let a = String as any\n(8)',
  'const f = (a: number): {\n b: number\n} => ({ b: a }); f(9).b',
  'function g() { return <T,\n U>(a: T) => a } g()(10)',
  'namespace N { export type T = 1 } interface I {} declare const c: 1; declare enum E {} 12',
  'let é: "😀" = 13 satisfies number; é',
  'try { throw 14 } catch (error: unknown) { error }',
  'enum E { A }',
  'class A { constructor(private a: number) {} }',
  'namespace N { export const a = 1 }',
  'let a = <number>1',
  'let a: = 1',
]) {
  try {
    const stripped = stripTypeScriptTypes(code);
    console.log(require('vm').runInNewContext(stripped), stripped.length === code.length);
  } catch (error) {
    console.log(error.code);
  }
}
const run = require('./fixtures/project')({
  'main.ts': '\ufeffimport type { T } from "./types.ts";\r\nimport { type U, twice } from "./lib.mts";\r\nimport { half } from "./old.cts";\r\nexport type { T };\r\nconsole.log(twice(half(4)) as T, new Error().stack!.split("\\n")[1]);',
  'lib.mts': 'export type U = 1; export const twice = (n: number) => 2 * n;',
  'old.cts': 'exports.half = (n: number): number => n / 2;',
  'plain.ts': '#!/usr/bin/env node\nconst { twice }: any = require("./lib.mts"); console.log(twice(3), require.main === module);',
  'node_modules/typed/index.ts': '',
});
run(['main.ts']);
run(['plain.ts']);
run(['-p', 'const n: number = 5; n']);
run(['-e', 'require("typed/index.ts")']);
run(['--no-strip-types', 'old.cts']);
