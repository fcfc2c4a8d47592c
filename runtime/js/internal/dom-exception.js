// `DOMException`.
'use strict';

const CODES = {
  IndexSizeError: 1, InvalidCharacterError: 5, NotFoundError: 8, NotSupportedError: 9, InvalidStateError: 11, SyntaxError: 12,
  InvalidAccessError: 15, TypeMismatchError: 17, NetworkError: 19, AbortError: 20, QuotaExceededError: 22, TimeoutError: 23,
  DataCloneError: 25,
};

class DOMException extends Error {
  #name;

  constructor(message = '', options = 'Error') {
    super(message, typeof options === 'object' ? options : undefined);
    this.#name = `${typeof options === 'object' ? (options?.name ?? 'Error') : options}`;
  }

  get name() {
    return #name in this ? this.#name : 'DOMException';
  }

  get code() {
    return CODES[this.name] ?? 0;
  }

  get [Symbol.toStringTag]() {
    return 'DOMException';
  }
}

exports.DOMException = DOMException;
