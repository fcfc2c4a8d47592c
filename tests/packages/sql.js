require('sql.js')().then(({ Database }) => {
  const database = new Database();
  database.run('CREATE TABLE scores (id INTEGER PRIMARY KEY, team TEXT, score REAL); BEGIN');
  const insert = database.prepare('INSERT INTO scores VALUES (?, ?, ?)');
  for (let id = 0; id < 20000; id++) insert.run([id, `équipe ${id % 3}`, (id * 37) % 101]);
  insert.free();
  database.run('COMMIT');
  const copy = new Database(database.export());
  copy.create_function('shout', (text) => text.toUpperCase());
  console.log(copy.exec('SELECT shout(team), count(*), avg(score) FROM scores GROUP BY team')[0].values);
  try {
    copy.exec('SELECT nothing FROM nowhere');
  } catch (error) {
    console.log(error.message);
  }
});
