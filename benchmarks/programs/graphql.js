const { report, scaled } = require('./lib.cjs');
const { buildSchema, graphql } = require('graphql');
const schema = buildSchema(
  'type User { id: ID! name: String friends(first: Int): [User!]! } type Query { user(id: ID!): User }',
);
const user = (id) => ({
  id,
  name: async () => `n${id}`,
  friends: ({ first }) => Array.from({ length: first }, (_, i) => user(id * 3 + i)),
});
(async () => {
  let result;
  for (let i = 0, count = scaled(1500); i < count; i++) {
    const source = `{ user(id: ${i}) { id name friends(first: 8) { id name friends(first: 6) { id name } } } }`;
    result = await graphql({ schema, source, rootValue: { user: ({ id }) => user(Number(id)) } });
  }
  report(JSON.stringify(result));
})();
