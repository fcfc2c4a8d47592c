// What the files of wide/ share. Each of those exports, by name, functions that set an operation up and return it.
// An operation takes a counter and gives a number, or a promise of one, that is the same on every engine.
'use strict';

const SIZES = { small: 8, large: 2048 };

const range = (count, make = (index) => index) => Array.from({ length: count }, (_, index) => make(index));
const scatter = (index) => (Math.imul(index + 1, 0x9e3779b1) >>> 12) % 100000;
const numbers = (count) => range(count, scatter);
const names = (count) => range(count, (index) => `${['ash', 'Birch', 'cedar', 'Douglas'][index & 3]}${index.toString(36)}`);

module.exports = {
  range,
  numbers,
  names,
  /** About eight characters for each of `count`: ASCII, Latin-1, or with two bytes a character. */
  prose: (count) => names(count).join(' '),
  accented: (count) => names(count).join(' é'),
  cyrillic: (count) => names(count).join(' ж'),
  bytes: (count) => Buffer.from(numbers(count * 8)),
  users: (count) =>
    names(count).map((name, id) => ({ id, name, active: id % 3 === 0, rating: scatter(id) / 8, tags: ['new', name], home: { floor: id & 7 } })),

  /** Makes NAME-small and NAME-large of each set-up, which takes a size: a power of two. */
  sized: (setUps) =>
    Object.fromEntries(
      Object.entries(setUps).flatMap(([name, setUp]) => Object.entries(SIZES).map(([word, size]) => [`${name}-${word}`, () => setUp(size)])),
    ),

  /** A set-up that makes one input, and gives it to `operation` before the counter. */
  on: (make, operation) => (size) => {
    const input = make(size);
    return (counter) => operation(input, counter);
  },
};
