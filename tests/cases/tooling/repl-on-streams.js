// A REPL on a program's own streams joins lines, keeps its context, completes names and takes new commands.
const { PassThrough } = require('stream');
const input = new PassThrough();
const output = new PassThrough().setEncoding('utf8');
const server = require('repl').start({ input, output, prompt: '$ ' });
server.context.given = { length: 2, level: 3 };
server.defineCommand('hello', function (name) {
  this.output.write(`hello ${name}\n`);
  this.displayPrompt();
});
server.on('exit', () => console.log(output.read()));
server.complete('1 + given.le', (error, found) => console.log(found));
input.end('const twice = (n) => {\nreturn 2 * n }\ntwice(given.level)\n_ + 1\n{ a: 1 }\nabsent\nthrow null\n.hello you\n.nothing\n');
