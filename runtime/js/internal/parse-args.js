// `util.parseArgs`.
'use strict';

const { checkOptions, checkType, coded, invalidType, invalidValue } = require('internal/errors');

function* tokenize(args, options) {
  const longName = (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter;
  const takesValue = (name) => Object.hasOwn(options, name) && options[name].type === 'string';
  let hasEnded = false;
  for (let next = 0; next < args.length; ) {
    const [index, word] = [next, args[next++]];
    const option = (name, rawName, inline) => {
      const value = inline ?? (takesValue(name) && next < args.length ? args[next++] : undefined);
      return { kind: 'option', name, rawName, index, value, inlineValue: value === undefined ? undefined : inline !== undefined };
    };
    if (hasEnded || !/^-./.test(word)) {
      yield { kind: 'positional', index, value: word };
    } else if ((hasEnded = word === '--')) {
      yield { kind: 'option-terminator', index };
    } else if (word.startsWith('--')) {
      const [rawName, inline] = word.split(/=(.*)/s);
      yield option(rawName.slice(2), rawName, inline);
    } else {
      for (let at = 1; at < word.length; at++) {
        const name = longName(word[at]);
        yield option(name, `-${word[at]}`, (takesValue(name) && word.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
}

function check({ name, rawName, value, inlineValue }, option, allowsPositionals) {
  const invalid = (shown, problem) => coded(TypeError, 'ERR_PARSE_ARGS_INVALID_OPTION_VALUE', `Option '${shown}' ${problem}`);
  if (!option) {
    const advice = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw coded(TypeError, 'ERR_PARSE_ARGS_UNKNOWN_OPTION', `Unknown option '${rawName}'${allowsPositionals ? advice : ''}`);
  }
  const spellings = () => `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'string' && value === undefined) throw invalid(`${spellings()} <value>`, 'argument missing');
  if (option.type === 'boolean' && value !== undefined) throw invalid(spellings(), 'does not take an argument');
  if (inlineValue || !/^-./.test(value)) return;
  const example = `'--${name}=-XYZ'${rawName.startsWith('--') ? '' : ` or '${rawName}-XYZ'`}`;
  throw invalid(rawName, `argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\nTo specify an option argument starting with a dash use ${example}.`);
}

function checkDeclaration(name, option) {
  const { type, short, multiple = false, default: usual } = checkType(option, `options.${name}`, 'object');
  if (type !== 'string' && type !== 'boolean') throw invalidType(`options.${name}.type`, "('string|boolean')", type);
  if (short !== undefined && checkType(short, `options.${name}.short`, 'string').length !== 1) throw invalidValue(`options.${name}.short`, short, 'must be a single character');
  checkType(multiple, `options.${name}.multiple`, 'boolean');
  if (usual === undefined) return;
  if (multiple && !Array.isArray(usual)) throw invalidType(`options.${name}.default`, 'an instance of Array', usual);
  if (multiple) usual.forEach((value, index) => checkType(value, `options.${name}.default[${index}]`, type));
  else checkType(usual, `options.${name}.default`, type);
}

/** Code that was given on the command line has no file among the arguments. */
function programArguments() {
  const { argv, execArgv } = require('process');
  return argv.slice(execArgv.some((word) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(word)) ? 1 : 2);
}

module.exports = (config) => {
  const switches = { strict: 'boolean', allowPositionals: 'boolean', allowNegative: 'boolean', tokens: 'boolean' };
  const { args, options = {}, strict = true, allowPositionals = !strict, allowNegative, tokens: wantsTokens } = checkOptions(config, switches);
  for (const [name, option] of Object.entries(options)) checkDeclaration(name, option);
  const tokens = [...tokenize(args ?? programArguments(), options)];
  const values = { __proto__: null };
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === 'positional' && !allowPositionals) {
      throw coded(TypeError, 'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL', `Unexpected argument '${token.value}'. This command does not take positional arguments`);
    }
    if (token.kind === 'positional') positionals.push(token.value);
    if (token.kind !== 'option') continue;
    const isNegated = allowNegative && token.name.startsWith('no-') && token.value === undefined;
    if (isNegated) token.name = token.name.slice('no-'.length);
    const { name } = token;
    const [option, value] = [Object.hasOwn(options, name) && options[name], token.value ?? !isNegated];
    if (strict) check(token, isNegated && option.type !== 'boolean' ? undefined : option, allowPositionals);
    if (name === '__proto__') continue;
    if (option.multiple) (values[name] ??= []).push(value);
    else values[name] = value;
  }
  for (const [name, option] of Object.entries(options)) if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  return wantsTokens ? { values, positionals, tokens } : { values, positionals };
};
