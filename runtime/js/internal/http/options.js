// The options that a server, a request and an agent have in common.
'use strict';

const { checkInteger, checkType, invalidValue, notImplemented } = require('internal/errors');

const PROXY_VARIABLES = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'];

/** Those that say how messages are read and written. */
function readMessageOptions({ maxHeaderSize, insecureHTTPParser, httpValidation, joinDuplicateHeaders, uniqueHeaders }) {
  if (checkType(insecureHTTPParser ?? false, 'options.insecureHTTPParser', 'boolean')) throw notImplemented("The option 'insecureHTTPParser'");
  if (httpValidation === 'relaxed' || httpValidation === 'insecure') throw notImplemented(`The httpValidation '${httpValidation}'`);
  if ((httpValidation ?? 'strict') !== 'strict') throw invalidValue('options.httpValidation', httpValidation, "must be one of: 'strict', 'relaxed', 'insecure'");
  return {
    maxHeaderSize: maxHeaderSize === undefined ? undefined : checkInteger(maxHeaderSize, 'maxHeaderSize', 0),
    maxHeadersCount: null,
    joinDuplicateHeaders: checkType(joinDuplicateHeaders ?? false, 'options.joinDuplicateHeaders', 'boolean'),
    _uniqueHeaders: Array.isArray(uniqueHeaders) ? new Set(uniqueHeaders.flat().map((name) => name.toLowerCase())) : undefined,
  };
}

/** A request that was meant for a proxy must not go out directly. */
function refuseProxy(variables) {
  if (PROXY_VARIABLES.some((name) => variables?.[name])) throw notImplemented('A proxy named by proxyEnv or NODE_USE_ENV_PROXY');
}

function refuseProxyOfEnvironment() {
  if (binding('process').getEnv('NODE_USE_ENV_PROXY') === '1') refuseProxy(require('process').env);
}

module.exports = { readMessageOptions, refuseProxy, refuseProxyOfEnvironment };
