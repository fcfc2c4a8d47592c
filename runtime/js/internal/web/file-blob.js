// `fs.openAsBlob`: a blob that reads its file when it is asked to, and fails if that has changed.
'use strict';

const fs = require('fs');
const { DOMException } = require('internal/dom-exception');
const { checkOptions } = require('internal/errors');
const { blobOf } = require('internal/web/blob');

const stampOf = ({ size, mtimeMs, ino }) => `${size} ${mtimeMs} ${ino}`;
const unreadable = (cause) => new DOMException('The blob could not be read', { name: 'NotReadableError', cause });

class FilePart {
  #file;
  #start;

  constructor(file, start, length) {
    this.#file = file;
    this.#start = start;
    this.length = length;
  }

  subarray(start, end) {
    return new FilePart(this.#file, this.#start + start, Math.min(end, this.length) - start);
  }

  read() {
    const bytes = new Uint8Array(this.length);
    let fd;
    try {
      fd = fs.openSync(this.#file.path);
      if (stampOf(fs.fstatSync(fd)) !== this.#file.stamp) throw new Error('The file has changed');
      for (let at = 0; at < bytes.length; ) {
        const count = fs.readSync(fd, bytes, at, Math.min(bytes.length - at, 2 ** 30), this.#start + at);
        if (count === 0) throw new Error('The file has shrunk');
        at += count;
      }
      return bytes;
    } catch (error) {
      throw unreadable(error);
    } finally {
      if (fd !== undefined) fs.closeSync(fd);
    }
  }
}

exports.openAsBlobSync = (given, options) => {
  const { type = '' } = checkOptions(options, { type: 'string' });
  // The program may change its folder before it reads.
  const path = fs.realpathSync(given, 'buffer');
  const stats = fs.statSync(path);
  return blobOf([new FilePart({ path, stamp: stampOf(stats) }, 0, stats.size)], type);
};

exports.openAsBlob = (path, options) => Promise.resolve(exports.openAsBlobSync(path, options));
