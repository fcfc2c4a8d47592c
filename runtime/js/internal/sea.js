// `node:sea`. No program here is a single executable application, and packages ask.
'use strict';

const { coded } = require('internal/errors');

exports.isSea = () => false;
for (const name of ['getAsset', 'getAssetAsBlob', 'getAssetKeys', 'getRawAsset']) {
  exports[name] = () => {
    throw coded(Error, 'ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION', 'Operation cannot be invoked when not in a single-executable application');
  };
}
