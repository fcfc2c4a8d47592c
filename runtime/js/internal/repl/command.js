// The REPL of the command line.
'use strict';

const fs = require('fs');
const process = require('process');
const { REPLServer } = require('internal/repl/server');

const INVALID_OPTION = 9;
const HISTORY_SIZE = 1000;
/** After this first line, the file has the oldest entry first, with its backslashes and line ends escaped. */
const HISTORY_VERSION = '#V2';

function readHistory(file) {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split(/\r?\n/).filter(Boolean) : [];
  const unescape = (line) => line.replace(/\\(.)/g, (_, letter) => (letter === 'n' ? '\n' : letter));
  return (lines[0] === HISTORY_VERSION ? lines.slice(1).map(unescape) : lines).slice(-HISTORY_SIZE).reverse();
}

function remember(file, line) {
  try {
    fs.appendFileSync(file, `${fs.existsSync(file) ? '' : `${HISTORY_VERSION}\n`}${line.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`, { mode: 0o600 });
  } catch {
    // There may be nowhere to keep one.
  }
}

exports.start = () => {
  if (binding('process').option('input-type')) {
    process.stderr.write('Cannot specify --input-type for REPL\n');
    process.exit(INVALID_OPTION);
  }
  const file = process.env.UPSHIFT_REPL_HISTORY ?? `${require('os').homedir()}/.upshift_history`;
  const terminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  process.stdout.write(`Welcome to upshift ${process.versions.upshift}.\nType ".help" for more information.\n`);
  const server = new REPLServer({ terminal, useGlobal: true, breakEvalOnSigint: true, history: terminal ? readHistory(file) : [], historySize: HISTORY_SIZE });
  if (terminal) server.prependListener('line', (line) => line.trim() && remember(file, line));
  server.on('exit', () => process.exit());
  require('repl').repl = server;
  return server;
};
