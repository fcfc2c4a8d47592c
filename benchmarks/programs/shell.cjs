// What the programs need in a shell, which has no `require`. The set-up of portable.json bundles this with the libraries.
/* global print, readFile */
globalThis.process = { env: {}, argv: ['', '', ...(globalThis.arguments ?? [])] };

const lib = {
  sourceOf: (path) => readFile(`node_modules/${path}`),
  report(value) {
    const text = String(value);
    let digest = 0;
    for (let i = 0; i < text.length; i++) digest = (Math.imul(digest, 31) + text.charCodeAt(i)) | 0;
    print(digest);
  },
  scaled: require('./scaled.cjs'),
};

const modules = {
  './lib.cjs': () => lib,
  '@noble/curves/ed25519': () => require('@noble/curves/ed25519'),
  'date-fns': () => require('date-fns'),
  'fuse.js': () => require('fuse.js'),
  graphql: () => require('graphql'),
  'markdown-it': () => require('markdown-it'),
  mathjs: () => require('mathjs'),
  papaparse: () => require('papaparse'),
  parse5: () => require('parse5'),
  rxjs: () => require('rxjs'),
  three: () => require('three'),
  vue: () => require('vue'),
  zod: () => require('zod'),
};
globalThis.require = (name) => modules[name]();
