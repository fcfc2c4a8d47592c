// The streams of `process`. Output is written at once and whole, so none is lost at exit.
'use strict';

const system = binding('process');
const { Writable } = require('internal/streams/writable');

/** For a terminal that the program has opened. */
function writeElsewhere(fd, data, callback) {
  try {
    binding('fs').writeAll(undefined, fd, data);
  } catch (error) {
    return callback(error);
  }
  return callback();
}

class Output extends Writable {
  _isStdio = true;

  constructor(fd) {
    super({ decodeStrings: false, autoDestroy: false });
    this.fd = fd;
  }

  _write(chunk, encoding, callback) {
    const data = encoding === 'utf8' || encoding === 'buffer' ? chunk : require('buffer').Buffer.from(chunk, encoding);
    if (this.fd !== 1 && this.fd !== 2) return writeElsewhere(this.fd, data, callback);
    const status = system.print(this.fd, data);
    return callback(status < 0 ? require('internal/system-errors').systemError(status, 'write') : undefined);
  }

  /** Standard output stays open. */
  destroy(error, callback) {
    if (error) binding('loop').nextTick(() => this.emit('error', error));
    callback?.(error);
    return this;
  }
}

exports.Output = Output;
exports.createOutput = (fd) => new (system.isTerminal(fd) ? require('tty').WriteStream : Output)(fd);

exports.createInput = () => {
  const fs = require('fs');
  const stats = fs.fstatSync(0);
  if (!system.isTerminal(0) && !stats.isFIFO() && !stats.isSocket()) return fs.createReadStream(undefined, { fd: 0, autoClose: false });
  const input = system.isTerminal(0) ? new (require('tty').ReadStream)(0) : new (require('net').Socket)({ fd: 0, writable: false, manualStart: true });
  // Input that is paused does not keep the process alive.
  input.on('pause', () => binding('loop').nextTick(() => input.readableFlowing || input._handle?.setReading(false)));
  input.on('resume', () => input._readableState.ended || input._handle?.setReading(true));
  return Object.assign(input, { fd: 0 });
};
