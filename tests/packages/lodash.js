const _ = require('lodash');

const rows = _.times(2000, (id) => ({ id, group: `g${id % 7}`, score: (id * 37) % 101 }));
console.log(_(rows).groupBy('group').mapValues((group) => _.round(_.meanBy(group, 'score'), 2)).value());
console.log(_.take(_.orderBy(rows, ['score', 'id'], ['desc', 'asc']), 2), _.isEqual(_.cloneDeep(rows), rows));
console.log(_.template('<%- name %> has <%= n %>')({ name: '<a>', n: 3 }), _.kebabCase('déjà Vu2Go'));
_.debounce(() => console.log('later'), 5)();
