// `readableWebStream` of a `FileHandle`.
'use strict';

const { checkOptions } = require('internal/errors');
const { ignore, invalidState } = require('internal/web/idl');
const { ReadableStream, readableCoreOf } = require('internal/web/streams/readable');

const CHUNK_SIZE = 65536;
const streaming = new WeakSet();

exports.streamOfFile = (handle, options) => {
  const { autoClose } = checkOptions(options, { autoClose: 'boolean' });
  if (handle.fd === -1) throw invalidState('The FileHandle is closed', Error);
  if (streaming.has(handle)) throw invalidState('The FileHandle is locked', Error);
  streaming.add(handle);
  const finish = () => (autoClose ? handle.close() : undefined);
  async function pull(controller) {
    const request = controller.byobRequest;
    const { bytesRead } = await handle.read(request.view, 0, request.view.length, null);
    if (bytesRead === 0) await finish();
    // The stream may have been cancelled meanwhile.
    if (request.view === null) return;
    if (bytesRead === 0) controller.close();
    request.respond(bytesRead);
  }
  const stream = new ReadableStream({ type: 'bytes', autoAllocateChunkSize: CHUNK_SIZE, pull, cancel: finish });
  handle.once?.('close', () => readableCoreOf(stream).cancel().catch(ignore));
  return stream;
};
