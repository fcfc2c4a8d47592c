// The REPL. `node.rs` starts it.
'use strict';

const script = binding('script');
const console = require('console');
const process = require('process');
const { inspect } = require('internal/inspect');

const HELP = '.break  drop the lines so far\n.exit   leave, as Ctrl-D does\n.help   show this';
const UNFINISHED = /Unexpected end of input|Unterminated (template|comment)/;
const colors = binding('process').isTerminal(1);

function boundNames(node) {
  if (node?.type === 'Identifier') return [node.name];
  const parts = node?.declarations ?? node?.properties ?? node?.elements ?? [node?.id ?? node?.left ?? node?.argument ?? node?.value];
  return node ? parts.flatMap(boundNames) : [];
}

/** Code that awaits runs in an async function. What it declares is copied to variables that outlive it. */
function compileAwaiting(code) {
  const [tree, lastStart] = script.moduleTree(code);
  const { body } = JSON.parse(tree);
  const names = body.filter((node) => node.type.endsWith('Declaration')).flatMap(boundNames);
  const keep = `Object.assign(globalThis, { ${names.join(', ')} })`;
  const at = body.at(-1)?.type === 'ExpressionStatement' ? lastStart : undefined;
  const text = at === undefined ? `${code}\n;${keep}; return [];` : `${code.slice(0, at)};${keep}; return [(${code.slice(at).replace(/;\s*$/, '')}\n)];`;
  return script.compileScript(`(async () => { ${text} })()`, 'REPL');
}

/** Gives a function that runs the code, and gives its value in an array. */
function compile(code) {
  const plain = (text) => ((run) => () => [run.call(globalThis)])(script.compileScript(text, 'REPL'));
  const readings = [
    // What looks like both a block and an object is an object.
    /^\s*\{[^]*\}\s*$/.test(code) && (() => plain(`(${code})`)),
    /\bawait\b/.test(code) && (() => compileAwaiting(code)),
  ];
  let problem;
  for (const reading of readings.filter(Boolean)) {
    try {
      return reading();
    } catch (error) {
      problem = error;
    }
  }
  if (UNFINISHED.test(problem?.message)) throw problem;
  return plain(code);
}

const report = (error) => console.log(`Uncaught ${error instanceof Error ? `${error.name}: ${error.message}` : inspect(error, { colors })}`);

exports.start = async () => {
  require('internal/main').runCode('', '[repl]', false);
  const history = process.env.UPSHIFT_REPL_HISTORY ?? `${require('os').homedir()}/.upshift_history`;
  const readLine = (prompt) => new Promise((resolve, reject) => binding('system').readLine(prompt, history, (error, line) => (error ? reject(error) : resolve(line))));
  process.on('uncaughtException', report);
  console.log(`upshift ${process.versions.upshift}. Type .help for more.`);
  for (let code = '', input; (input = await readLine(code ? '... ' : '> ')) && input[0]?.trim() !== '.exit'; ) {
    const command = (input[0] ?? '.break').trim();
    if (command === '.help') console.log(HELP);
    code = command === '.break' || command === '.help' ? '' : `${code}${input[0]}\n`;
    let run;
    try {
      run = code.trim() ? compile(code) : undefined;
      if (run) console.log(inspect((globalThis._ = (await run())[0]), { colors }));
    } catch (error) {
      if (!run && UNFINISHED.test(error.message)) continue;
      report(error);
    }
    code = '';
  }
  process.exit();
};
