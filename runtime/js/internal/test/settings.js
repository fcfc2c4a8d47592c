// What the command line says about tests.
'use strict';

const { option } = binding('process');
const process = require('process');
const { checkTimeout } = require('internal/test/definition');
const { toPattern } = require('internal/test/selection');

/** The runner gives this to the process of each file. It is the mark of the lines that are events. */
const MARK_VARIABLE = 'UPSHIFT_TEST_MARK';

/** A process that a test starts is no file of this run, so it does not inherit the mark. */
const mark = process.env[MARK_VARIABLE];
delete process.env[MARK_VARIABLE];

const patternsOf = (name) => option(name).map((pattern) => toPattern(pattern, `--${name}`));

function readSettings() {
  const only = option('test-only');
  return {
    only,
    honoursOnly: only || mark === undefined,
    namePatterns: patternsOf('test-name-pattern'),
    skipPatterns: patternsOf('test-skip-pattern'),
    timeout: checkTimeout(Number(option('test-timeout') ?? 0), '--test-timeout') || Infinity,
    forceExit: option('test-force-exit'),
    globalSetupPath: mark === undefined ? option('test-global-setup') : undefined,
    file: process.argv[1],
  };
}

module.exports = { MARK_VARIABLE, mark, readSettings };
