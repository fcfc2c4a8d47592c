// Passing this process's options on to a child or a worker.
'use strict';

const CODE = /^(-e|-p|-pe|--eval|--print)$/;
/** With these, a child would run our code again, or write to our files. */
const OWN = /^(-i$|--(eval|print|input.type|interactive|events|cpu.time|record.(schedule|listings|slow.paths)|replay.schedule|(save|load).profile)(=|$))/;

/** Without the code of `-e` and `-p`. */
exports.withoutCode = (words) => words.filter((word, index) => !CODE.test(word) && !CODE.test(words[index - 1]) && !/^--(eval|print)=/.test(word));

exports.forChild = (words) => exports.withoutCode(words).filter((word, index, kept) => !OWN.test(word) && !/^--input.type$/.test(kept[index - 1]));
