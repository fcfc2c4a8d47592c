import { marked } from 'marked';

console.log(marked('# Title\n\n*a* **b** `<c>` [d](e "f")\n\n1. one\n   - [x] two\n\n> quote\n\n| a | b |\n| - | -: |\n| é | 😀 |\n'));
