// Hooks change what import and require find and read: at once with registerHooks, and on a thread with register.
const run = require('./fixtures/project')({
  'at-once.mjs': `import { registerHooks } from 'node:module';
    registerHooks({
      resolve: (specifier, context, next) => specifier === 'virtual' ? { url: 'made:up', shortCircuit: true } : next(specifier.replace('@', './'), context),
      load(url, context, next) {
        if (url === 'made:up') return { format: 'module', source: 'export default 7', shortCircuit: true };
        const loaded = next(url, context);
        return loaded.source ? { ...loaded, source: String(loaded.source).replace('OLD', 'new') } : loaded;
      },
    });`,
  'hooks.mjs': `let suffix;
    export const initialize = (data) => { suffix = data?.suffix; };
    export async function load(url, context, next) {
      if (url.endsWith('.bad')) throw Object.assign(new Error('refused'), { code: 'ERR_REFUSED' });
      if (!url.endsWith('.txt')) return next(url, context);
      const { source } = await next(url, { format: 'module' });
      return { format: 'module', source: 'export default ' + JSON.stringify(source + (suffix ?? '')) };
    }`,
  'threaded.mjs': 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url, { data: { suffix: "!" } })',
  'unfinished.mjs': 'import { registerHooks } from "node:module"; registerHooks({ resolve: () => ({ url: "node:os" }) }); await import("any")',
  'word.cjs': 'exports.word = "OLD"',
  'uses.mjs': 'import seven from "virtual"; import { word } from "@word.cjs"; console.log(seven, word, import.meta.resolve("virtual"))',
  'uses.cjs': 'console.log(require("@word.cjs").word, require.main === module)',
  'text.mjs': 'import text from "./a.txt"; import { word } from "./word.cjs"; console.log(text, word)',
  'a.txt': 'words',
  'a.bad': '',
});
run(['--import', './at-once.mjs', 'uses.mjs']);
run(['--import', './at-once.mjs', 'uses.cjs']);
run(['--import', './threaded.mjs', 'text.mjs']);
run(['--loader', './hooks.mjs', 'text.mjs']);
run(['--import', './threaded.mjs', '-e', 'import("./a.bad").catch((error) => console.log(error.code))']);
run(['text.mjs']);
run(['unfinished.mjs']);
