// Windows paths are taken apart on any system.
const { win32 } = require('node:path');

const paths = ['C:\\a\\b.txt', 'c:/a//b/../c/', 'C:', 'C:a', 'C:\\', '\\a', '\\\\host\\share\\a\\.b', '//host/share', 'a\\b', '..\\a.', ''];
for (const path of paths) {
  const { normalize, isAbsolute, dirname, basename, extname, parse, format } = win32;
  console.log(JSON.stringify([path, normalize(path), isAbsolute(path), dirname(path), basename(path), extname(path), parse(path), format(parse(path))]));
}
console.log(win32.join('C:\\a', '', '..\\b'), win32.join('\\', '\\a'), win32.join('\\\\host', 'share', 'a'));
console.log(win32.resolve('C:\\a', 'b'), win32.resolve('C:\\a', 'D:\\b', '\\c'), win32.resolve('C:\\a', 'D:\\b', 'C:c'));
console.log(win32.relative('C:\\a\\b', 'c:\\A\\C\\D'), win32.relative('C:\\a', 'D:\\b'), win32.relative('C:\\a', 'C:\\a'));
console.log(win32 === require('node:path/win32'));
