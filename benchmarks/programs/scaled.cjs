// A program's argument is the share of its usual work to do, such as 0.05.
module.exports = (count) => Math.ceil(count * (process.argv[2] ?? 1));
