// `DOMException`.
'use strict';

/** The names that have a code, in the order of the codes. Some have only their constant. */
const LEGACY = `IndexSize:INDEX_SIZE :DOMSTRING_SIZE HierarchyRequest:HIERARCHY_REQUEST WrongDocument:WRONG_DOCUMENT InvalidCharacter:INVALID_CHARACTER
  :NO_DATA_ALLOWED NoModificationAllowed:NO_MODIFICATION_ALLOWED NotFound:NOT_FOUND NotSupported:NOT_SUPPORTED InUseAttribute:INUSE_ATTRIBUTE
  InvalidState:INVALID_STATE Syntax:SYNTAX InvalidModification:INVALID_MODIFICATION Namespace:NAMESPACE InvalidAccess:INVALID_ACCESS :VALIDATION
  TypeMismatch:TYPE_MISMATCH Security:SECURITY Network:NETWORK Abort:ABORT URLMismatch:URL_MISMATCH QuotaExceeded:QUOTA_EXCEEDED Timeout:TIMEOUT
  InvalidNodeType:INVALID_NODE_TYPE DataClone:DATA_CLONE`.split(/\s+/).map((row) => row.split(':'));
const CODES = new Map(LEGACY.map(([name], index) => [name && `${name}Error`, name ? index + 1 : 0]));
let isDomException;

class DOMException extends Error {
  #name;

  static {
    isDomException = (object) => #name in object;
  }

  constructor(message = '', options = 'Error') {
    super(message, typeof options === 'object' ? options : undefined);
    this.#name = `${typeof options === 'object' ? (options?.name ?? 'Error') : options}`;
  }

  get name() {
    return #name in this ? this.#name : 'DOMException';
  }

  get code() {
    return CODES.get(this.name) ?? 0;
  }

  get [Symbol.toStringTag]() {
    return 'DOMException';
  }
}

LEGACY.forEach(([, constant], index) => {
  for (const holder of [DOMException, DOMException.prototype]) Object.defineProperty(holder, `${constant}_ERR`, { value: index + 1, enumerable: true });
});

class QuotaExceededError extends DOMException {
  #quota;
  #requested;

  constructor(message = '', options = undefined) {
    super(message, 'QuotaExceededError');
    [this.#quota, this.#requested] = [options?.quota, options?.requested].map((amount) => (amount === undefined ? null : Number(amount)));
    if (this.#quota < 0 || (this.#requested ?? Infinity) < (this.#quota ?? 0)) throw new RangeError('The quota must lie between zero and what was requested');
  }

  get quota() {
    return this.#quota;
  }

  get requested() {
    return this.#requested;
  }
}

module.exports = { DOMException, QuotaExceededError, isDomException };
