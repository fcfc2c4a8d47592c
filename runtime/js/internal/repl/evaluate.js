// The REPL's own `eval`.
'use strict';

const vm = require('vm');

const UNFINISHED = /Unexpected end of input|Unterminated (template|comment)/;

/** What an `eval` fails with if more lines may complete the code. */
class Recoverable extends SyntaxError {
  constructor(error) {
    super();
    this.err = error;
  }
}

function boundNames(node) {
  if (node?.type === 'Identifier') return [node.name];
  const parts = node?.declarations ?? node?.properties ?? node?.elements ?? [node?.id ?? node?.left ?? node?.argument ?? node?.value];
  return node ? parts.flatMap(boundNames) : [];
}

/** Code that awaits runs in an async function, which gives its value in an array. What it declares is copied to globals. */
function wrapAwaiting(code) {
  const [tree, lastStart] = binding('script').moduleTree(code);
  const { body } = JSON.parse(tree);
  const names = body.filter((node) => node.type.endsWith('Declaration')).flatMap(boundNames);
  const keep = `Object.assign(globalThis, { ${names.join(', ')} })`;
  const at = body.at(-1)?.type === 'ExpressionStatement' ? lastStart : undefined;
  const text = at === undefined ? `${code}\n;${keep}; return [];` : `${code.slice(0, at)};${keep}; return [(${code.slice(at).replace(/;\s*$/, '')}\n)];`;
  return `(async () => { ${text} })()`;
}

/** Tries the ways to read the code in turn. */
function compile(code, filename, isStrict) {
  const readings = [
    // What looks like both a block and an object is an object.
    /^\s*\{[^]*\}\s*$/.test(code) && (() => ({ text: `(${code})` })),
    () => ({ text: code }),
    /\bawait\b/.test(code) && (() => ({ text: wrapAwaiting(code), awaits: true })),
  ].filter(Boolean);
  // `await (x)` is valid as a call too.
  if (/\bawait\s*[([`+-]/.test(code)) readings.reverse();
  const problems = [];
  for (const read of readings) {
    try {
      const { text, awaits } = read();
      return { awaits, script: new vm.Script(isStrict ? `'use strict'; void 0; ${text}` : text, { filename }) };
    } catch (error) {
      problems.push(error);
    }
  }
  // A backslash at the end of a line goes on with a string.
  const unfinished = problems.find((error) => UNFINISHED.test(error.message) || (/Unterminated string|Invalid or unexpected/.test(error.message) && code.endsWith('\\\n')));
  if (unfinished) throw new Recoverable(unfinished);
  const problem = problems.at(-1);
  throw Object.assign(problem, { stack: `${problem}` });
}

/** `fail` is told what was thrown, which may be `null`. */
function evaluate({ code, context, filename, breakOnSigint, isStrict }, succeed, fail) {
  let value;
  try {
    const { script, awaits } = compile(code, filename, isStrict);
    value = context === globalThis ? script.runInThisContext({ breakOnSigint }) : script.runInContext(context, { breakOnSigint });
    if (awaits) return void value.then(([result]) => succeed(result), fail);
  } catch (error) {
    return fail(error);
  }
  return succeed(value);
}

module.exports = { Recoverable, evaluate };
