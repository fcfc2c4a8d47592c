// Classes of the web that the library lacks. Packages ask whether values are instances of them.
'use strict';

const NAMES = 'Blob File FormData Headers ReadableStream Request Response TransformStream WritableStream';
require('internal/errors').defineMissing(exports, 'globalThis', NAMES);
