// `glob`, as a generator: see `operations.js`.
//
// The walk carries to each place the rests of the patterns that have led there, so it reads a folder once at most.
'use strict';

const path = require('path');
const { checkOptions, checkType, invalidType } = require('internal/errors');
const { Dirent, constants: { S_IFDIR, S_IFLNK, S_IFMT } } = require('internal/fs/entries');
const { operations, toPath } = require('internal/fs/operations');
const { isWithin, reach, realPathOf, toRaw } = require('internal/fs/trees');
const { ANY_FOLDERS, compileGlob, isVisible, parseGlob } = require('internal/glob');

/** What is left of a pattern is a chain of `{ part, next }`, which ends in this. */
const END = { part: undefined, next: undefined };
const toChain = (parts) => parts.reduceRight((next, part) => ({ part, next }), END);
const childOf = (place, name) => (place === '.' ? name : place === '/' ? `/${name}` : `${place}/${name}`);

function checkPatterns(patterns, name) {
  if (!Array.isArray(patterns)) return [checkType(patterns, name, 'string')];
  return patterns.map((pattern, index) => checkType(pattern, `${name}[${index}]`, 'string'));
}

/** What cannot be read holds nothing. */
function* unlessFailing(operation) {
  try {
    return yield* operation;
  } catch {
    return undefined;
  }
}

class Walk {
  /** The type of each place that matches. */
  found = new Map();

  constructor({ cwd = '.', exclude, withFileTypes, followSymlinks }) {
    this.root = path.resolve(`${toPath(cwd, 'options.cwd')}`);
    this.withFileTypes = withFileTypes;
    this.followsLinks = followSymlinks;
    if (exclude != null && typeof exclude !== 'function' && !Array.isArray(exclude)) throw invalidType('options.exclude', 'of type function or an instance of Array', exclude);
    this.test = typeof exclude === 'function' ? exclude : undefined;
    this.excluded = Array.isArray(exclude) ? checkPatterns(exclude, 'options.exclude').map((pattern) => this.toExclusion(pattern)) : [];
  }

  toExclusion(pattern) {
    const matches = compileGlob(path.normalize(pattern));
    return (place, type) => matches((pattern[0] === '/' ? this.whole(place) : place) + (type === S_IFDIR ? '/' : ''));
  }

  whole(place) {
    return place[0] === '/' ? place : childOf(this.root, place);
  }

  shown(place, type) {
    if (!this.withFileTypes) return place;
    const whole = path.resolve(this.root, place);
    return new Dirent(path.basename(whole), type, path.dirname(whole));
  }

  /** Under `**`, Node also asks the function about the bare name. */
  excludes(place, type, name) {
    if (this.test === undefined) return this.excluded.some((matches) => matches(place, type));
    return this.test(this.shown(place, type)) || (name !== undefined && name !== place && !this.withFileTypes && this.test(name));
  }

  /** Whether a link leads to a folder that the walk is not inside. */
  *leadsOn(place, link) {
    const raw = toRaw(this.whole(link));
    if (!(yield* reach(raw))?.isDirectory()) return false;
    const target = yield* realPathOf(raw);
    for (let passed = this.whole(place); passed !== path.dirname(passed); passed = path.dirname(passed)) {
      if (isWithin(yield* realPathOf(toRaw(passed)), target)) return false;
    }
    return true;
  }

  *visit(place, type, given) {
    const rests = new Set(given);
    const isFolder = type === S_IFDIR || (type === S_IFLNK && (yield* reach(toRaw(this.whole(place))))?.isDirectory());
    const named = new Map();
    const wild = [];
    for (const rest of rests) {
      const { part, next } = rest;
      if (rest === END) this.found.set(place, type);
      // A final slash asks for a folder, and a link to one is none.
      else if (!isFolder || (part === '' && next === END && type === S_IFLNK && !this.followsLinks)) continue;
      else if (part === '' || part === '.' || part === ANY_FOLDERS) rests.add(next);
      else if (typeof part === 'string') named.getOrInsert(part, []).push(next);
      if (typeof part === 'function' || part === ANY_FOLDERS) wild.push(rest);
    }
    if (wild.length > 0) yield* this.visitEntries(place, wild, named);
    for (const [name, inner] of named) {
      const child = name === '..' ? path.join(place, name) : childOf(place, name);
      const stats = yield* unlessFailing(operations.lstat(this.whole(child)));
      if (stats && !this.excludes(child, stats.mode & S_IFMT)) yield* this.visit(child, stats.mode & S_IFMT, inner);
    }
  }

  /** It takes from `named` the names that it meets. */
  *visitEntries(place, wild, named) {
    const entries = (yield* unlessFailing(scan(this.whole(place)))) ?? [];
    for (let index = 0; index < entries.length; index += 2) {
      const name = entries[index];
      const type = entries[index + 1];
      const child = childOf(place, name);
      const inner = named.get(name) ?? [];
      let isUnderAny = false;
      named.delete(name);
      for (const rest of wild) {
        if (rest.part !== ANY_FOLDERS) {
          if (rest.part(name)) inner.push(rest.next);
        } else if (isVisible(name)) {
          isUnderAny = true;
          if (type === S_IFDIR || (type === S_IFLNK && this.followsLinks && (yield* this.leadsOn(place, child)))) inner.push(rest);
          else if (rest.next === END) inner.push(END);
        }
      }
      if (inner.length > 0 && !this.excludes(child, type, isUnderAny ? name : undefined)) yield* this.visit(child, type, inner);
    }
  }
}

function* scan(folder) {
  return yield ['scandir', folder, false];
}

exports.glob = function* (patterns, options) {
  const walk = new Walk(checkOptions(options, { withFileTypes: 'boolean', followSymlinks: 'boolean' }));
  const alternatives = checkPatterns(patterns, 'patterns').filter(Boolean).flatMap((pattern) => parseGlob(pattern.replaceAll('\\', '/')));
  yield ['await'];
  const { '.': relative = [], '/': absolute = [] } = Object.groupBy(alternatives, (parts) => (parts[0] === '' ? '/' : '.'));
  yield* walk.visit('.', S_IFDIR, relative.map(toChain));
  yield* walk.visit('/', S_IFDIR, absolute.map(toChain));
  return Array.from(walk.found, ([place, type]) => walk.shown(place, type));
};
