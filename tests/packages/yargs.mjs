// yargs parses arguments, and wraps its help by the width of each grapheme, which it finds with Intl.Segmenter.
import yargs from 'yargs';

const parser = yargs([])
  .scriptName('greet')
  .locale('en')
  .wrap(50)
  .version(false)
  .command('hello <name>', '挨拶をする 👩‍👩‍👧‍👦 and say a good deal more than fits on one line')
  .option('times', { alias: 't', type: 'number', default: 1, describe: 'How often, naïvely counted' });
console.log(await parser.getHelp());
console.log(parser.parse(['hello', 'world', '-t', '3']));
