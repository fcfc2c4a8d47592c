// The commands that every REPL has. `this` is the server.
'use strict';

const fs = require('fs');

function attempt(server, verb, file, action) {
  try {
    action();
  } catch {
    server.output.write(`Failed to ${verb}: ${file}\n`);
  }
  server.displayPrompt();
}

module.exports = {
  break: {
    help: 'Drop the lines so far',
    action() {
      this.clearBufferedCommand();
      this.displayPrompt();
    },
  },
  clear: {
    help: 'Drop them, and also the local context',
    action() {
      this.clearBufferedCommand();
      if (!this.useGlobal) {
        this.output.write('Clearing context...\n');
        this.resetContext();
      }
      this.displayPrompt();
    },
  },
  exit: {
    help: 'Leave, as Ctrl+D does',
    action() {
      this.close();
    },
  },
  help: {
    help: 'Show this',
    action() {
      const names = Object.keys(this.commands).sort();
      const width = Math.max(...names.map((name) => name.length)) + 3;
      for (const name of names) this.output.write(`${`.${name.padEnd(width)}${this.commands[name].help ?? ''}`.trimEnd()}\n`);
      this.displayPrompt();
    },
  },
  load: {
    help: 'Run a file in this session',
    action(file) {
      attempt(this, 'load', file, () => this._submit(fs.readFileSync(file, 'utf8')));
    },
  },
  save: {
    help: 'Write the code of this session to a file',
    action(file) {
      attempt(this, 'save', file, () => {
        fs.writeFileSync(file, this.lines.join('\n'));
        this.output.write(`Session saved to: ${file}\n`);
      });
    },
  },
};
